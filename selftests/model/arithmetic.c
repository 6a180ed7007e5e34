// SPDX-License-Identifier: GPL-2.0
/* The ramp, pauses, headroom and the table of options. */

#include "harness.h"
#include "model/field.h"
#include "model/headroom.h"
#include "model/pause.h"
#include "model/progress.h"
#include "model/ramp.h"
#include "model/rules.h"

static void long_division_is_exact(void)
{
	u64 c = any_scale(1, BIT_ULL(62)), a = any_scale(0, BIT_ULL(63));
	u64 b = between(0, c), quotient = mul_u64_u64_div_u64(a, b, c);

	expect(a * b - quotient * c < c);
#ifdef __SIZEOF_INT128__
	expect(quotient == (__uint128_t)a * b / c);
#endif
}

static void ramp_is_a_straight_line(void)
{
	struct lossless_ecn_config ecn = {
		.max = any_scale(0, LOSSLESS_SIZE_MAX),
		.probability = any_scale(0, LOSSLESS_PROBABILITY_ONE),
	};
	u64 depth;

	ecn.min = between(0, ecn.max);
	expect(lossless_ramp(&ecn, between(0, ecn.min)) == 0);
	expect(lossless_ramp(&ecn, ecn.max + any_scale(1, BIT_ULL(45))) == BIT_ULL(32));
	if (ecn.min == ecn.max)
		return;

	depth = between(ecn.min, ecn.max);
	expect_near(lossless_ramp(&ecn, depth),
		    0x1p32 * ecn.probability / 1e6 * (depth - ecn.min) /
		    (ecn.max - ecn.min), 1.001);
	ecn.probability = LOSSLESS_PROBABILITY_ONE;
	expect(lossless_ramp(&ecn, ecn.max) == BIT_ULL(32));
}

static void average_follows_its_formula(void)
{
	u64 average = 0, top = any_scale(1, BIT_ULL(40)), idle;
	u8 ewma = between(1, LOSSLESS_EWMA_MAX);
	double want = 0;

	for (int i = 0; i < 2000; i++) {
		u64 depth = between(0, top);

		average = lossless_average_add(average, depth, ewma);
		want += ldexp(depth - want, -ewma);
	}
	expect_near(ldexp(average, -LOSSLESS_AVERAGE_SHIFT), want, 1);

	idle = any_scale(0, U64_MAX - 1);
	want *= exp(-ldexp(idle, -ewma));
	expect_near(ldexp(lossless_average_idle(average, idle, ewma),
			   -LOSSLESS_AVERAGE_SHIFT), want, want * 0.08 + 1);
}

static void pause_time_adds_up(void)
{
	struct lossless_pause pause = {};
	u64 until = 0, total = 0, since = 0;

	for (u64 now = 1; now < 2000; now++) {
		if (!between(0, 9)) {
			if (until <= now)
				since = now;
			until = now + any_scale(0, 40);
			lossless_pause_set(&pause, now, until - now);
		}
		expect(lossless_pause_total_ns(&pause, now) == total);
		expect(pause.since_ns == since);
		total += now < until;
	}
}

static void headroom_covers_the_worst_frame_size(void)
{
	struct lossless_link link = { .mtu = any_scale(68, 9216), .ethernet = true };
	struct lossless_config cfg = default_config(), live;
	double window, worst = 0;
	u64 rest;

	cfg.speed = any_scale(LOSSLESS_RATE_MIN, LOSSLESS_RATE_MAX);
	cfg.cable_cm = any_scale(0, 10000000);
	cfg.response_ns = any_scale(0, NSEC_PER_SEC);
	cfg.overhead = any_scale(0, 1024);
	cfg.cell = any_scale(1, 4096);
	lossless_config_resolve(&live, &cfg, &link);

	window = 2 * (link.mtu + 18 + cfg.overhead) + 60 + cfg.overhead +
		 (cfg.cable_cm / 100.0 * 2 * 5 + cfg.response_ns) * 1e-9 * cfg.speed;
	for (u32 len = 60; len <= link.mtu + 18; len++)
		worst = fmax(worst, ceil((double)len / cfg.cell) * cfg.cell /
				     (len + cfg.overhead));

	/* Two terms of the window are rounded down, and the result up to cells. */
	rest = live.buffer[3].headroom - roundup(link.mtu + 18, cfg.cell);
	expect(rest + 1 >= (window - 2) * worst);
	expect(rest <= window * worst + cfg.cell);
	expect(rest % cfg.cell == 0);
}

static void a_chip_gets_the_standards_response(void)
{
	static const struct { u32 mbit, quanta; } table[] = {
		{ 100, 2 }, { 1000, 2 }, { 2500, 67 }, { 10000, 67 }, { 25000, 80 },
		{ 40000, 118 }, { 50000, 147 }, { 100000, 394 }, { 200000, 453 },
		{ 400000, 905 }, { 800000, 1810 },
	};
	struct lossless_config cfg = default_config(), live;
	struct lossless_link link = { .mtu = 1500, .ethernet = true };

	for (unsigned int i = 0; i < ARRAY_SIZE(table); i++) {
		link.speed = lossless_link_speed(table[i].mbit);
		lossless_config_resolve(&live, &cfg, &link);
		expect_near(live.response_ns,
			    table[i].quanta * 512e3 / table[i].mbit + 0.5, 0.5);
		expect(live.hold_ns == 0);
	}
}

/* The backlog of 1000 frames, and for a NIC three rings of 4096, at any speed. */
static void headroom_holds_what_software_has_in_flight(void)
{
	struct lossless_config cfg = default_config(), live;
	bool nic = between(0, 1), virtio = nic && between(0, 1);
	struct lossless_link link = {
		.speed = lossless_link_speed(any_scale(10, 800000)),
		.mtu = between(576, 9000),
		.ethernet = true,
	};

	lossless_link_set_device(&link, nic, virtio);
	cfg.rate = any_scale(LOSSLESS_RATE_MIN, link.speed);
	lossless_config_resolve(&live, &cfg, &link);

	expect(live.speed == (nic && !virtio ? link.speed : cfg.rate));
	expect(live.buffer[3].headroom >= (nic ? 13288ULL : 1000ULL) * (link.mtu + 18));
	expect(live.buffer[3].headroom >= 0.1 * live.speed * (link.mtu + 18) / (link.mtu + 42));
	expect(live.detect_ns == 200 * NSEC_PER_MSEC);
	expect(live.dcqcn.max_rate == cfg.rate);
}

static void a_report_is_never_younger_than_its_progress(void)
{
	u32 age_ns = any_scale(0, LOSSLESS_PROGRESS_MAX_NS);
	bool odd = between(0, 1);
	u16 quanta = lossless_report_quanta(age_ns, odd);

	expect(quanta >= 65283 && quanta <= 65534);
	expect(lossless_is_report(quanta, lossless_report_quanta(age_ns, !odd)));
	expect(!lossless_is_report(quanta, quanta));
	expect(!lossless_is_report(65535, quanta));
	expect(!lossless_is_report(any_scale(0, 65282), quanta));
	expect_near(lossless_report_age_ns(quanta), age_ns + 2e6, 2e6);
}

static u64 allowed_value(const struct lossless_field *field)
{
	if ((field->flags & LOSSLESS_FIELD_AUTO) && !between(0, 3))
		return LOSSLESS_AUTO;
	if ((field->flags & LOSSLESS_FIELD_ZERO) && !between(0, 3))
		return 0;
	return any_scale(field->min, field->max);
}

static void every_option_survives_netlink(void)
{
	struct lossless_config sent, received;
	const struct lossless_field *field;
	u64 values[TCA_LOSSLESS_MAX + 1][LOSSLESS_N_DSCP];
	u8 payload[LOSSLESS_N_DSCP];

	lossless_for_each_field(field) {
		expect(field->count && lossless_field_len(field) <= (int)sizeof(payload));
		for (int i = 0; i < field->count; i++) {
			u64 value = between(0, 3) ? allowed_value(field) : LOSSLESS_KEEP;

			values[lossless_field_attr(field)][i] = value;
			lossless_field_set(field, &sent, i, value);
		}
	}
	lossless_for_each_field(field) {
		lossless_field_pack(field, &sent, payload);
		lossless_field_unpack(field, &received, payload);
	}
	lossless_for_each_field(field)
		for (int i = 0; i < field->count; i++)
			expect(lossless_field_get(field, &received, i) ==
			       values[lossless_field_attr(field)][i]);
}

/* On x86 the kernel's division traps if its result does not fit. */
static void automatic_values_fit_at_the_extremes(void)
{
	struct lossless_config cfg = default_config(), live;
	const struct lossless_field *field;
	struct lossless_link link = {
		.speed = lossless_link_speed(any_scale(0, U32_MAX)),
		.mtu = any_scale(0, U32_MAX),
		.ethernet = between(0, 1),
	};

	if (between(0, 3))
		lossless_link_set_device(&link, between(0, 1), between(0, 1));
	lossless_for_each_field(field)
		for (int i = 0; i < field->count; i++)
			lossless_field_set(field, &cfg, i, allowed_value(field));
	lossless_config_resolve(&live, &cfg, &link);

	expect(live.speed >= LOSSLESS_RATE_MIN && live.speed <= LOSSLESS_RATE_MAX);
	expect(live.burst && live.burst <= LOSSLESS_SIZE_MAX);
	expect(lossless_refresh_ns(&live) >= 20 * NSEC_PER_USEC);
	expect_near(lossless_bytes_to_ns(live.burst, live.speed),
		    live.burst * 1e9 / live.speed, 8);
	expect(lossless_headroom(&live, &link) >= 1);
	expect(lossless_headroom(&live, &link) < BIT_ULL(58));
	lossless_for_each_field(field)
		if (field->flags & LOSSLESS_FIELD_IN_FORCE)
			for (int i = 0; i < field->count; i++)
				expect(lossless_field_get(field, &live, i) < BIT_ULL(58));
}

const struct property arithmetic_properties[] = {
	PROPERTY(long_division_is_exact, 100000),
	PROPERTY(ramp_is_a_straight_line, 100000),
	PROPERTY(average_follows_its_formula, 2000),
	PROPERTY(pause_time_adds_up, 500),
	PROPERTY(headroom_covers_the_worst_frame_size, 5000),
	PROPERTY(a_chip_gets_the_standards_response, 1),
	PROPERTY(headroom_holds_what_software_has_in_flight, 5000),
	PROPERTY(a_report_is_never_younger_than_its_progress, 20000),
	PROPERTY(every_option_survives_netlink, 2000),
	PROPERTY(automatic_values_fit_at_the_extremes, 20000),
	{}
};
