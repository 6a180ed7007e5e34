// SPDX-License-Identifier: GPL-2.0
/* DCQCN's rate machine, against the paper's in floating point with real timers. */

#include "harness.h"
#include "model/dcqcn.h"
#include "model/rate.h"

/* In the paper's letters, with rates in bytes per second. */
struct paper {
	double line, least, r_ai, r_hai, g;
	u64 k_ns, timer_ns, byte_counter;
	int f;

	bool limited;
	double rc, rt, alpha;
	u64 alpha_due, timer_due, bytes;
	int t, bc;
};

static void paper_increase(struct paper *p)
{
	if (p->t > p->f && p->bc > p->f)
		p->rt += p->r_hai;
	else if (p->t >= p->f || p->bc >= p->f)
		p->rt += p->r_ai;
	p->rt = fmin(p->rt, p->line);
	p->rc = (p->rt + p->rc) / 2;
}

static void paper_run_timers(struct paper *p, u64 now)
{
	for (; p->limited && p->alpha_due <= now; p->alpha_due += p->k_ns)
		p->alpha *= 1 - p->g;
	for (; p->limited && p->timer_due <= now; p->timer_due += p->timer_ns) {
		p->t++;
		paper_increase(p);
	}
}

static void paper_sent(struct paper *p, u32 bytes)
{
	if (!p->limited)
		return;
	for (p->bytes += bytes; p->bytes >= p->byte_counter; p->bytes -= p->byte_counter) {
		p->bc++;
		paper_increase(p);
	}
}

static void paper_cnp(struct paper *p, u64 now)
{
	p->rt = p->rc;
	p->rc = fmax(p->rc * (1 - p->alpha / 2), p->least);
	p->alpha = (1 - p->g) * p->alpha + p->g;
	p->alpha_due = now + p->k_ns;
	p->timer_due = now + p->timer_ns;
	p->bytes = 0;
	p->t = 0;
	p->bc = 0;
	p->limited = true;
}

/* The paper's figures for 40 Gbit/s, at another speed. */
static struct paper paper_at(u64 speed)
{
	double scale = speed / 5e9;

	return (struct paper) {
		.line = speed, .least = 12.5e6 * scale, .r_ai = 5e6 * scale,
		.r_hai = 25e6 * scale, .g = 1.0 / 256, .k_ns = 275000000000000 / speed,
		.timer_ns = 275000000000000 / speed, .byte_counter = 10000000, .f = 5,
		.rc = speed, .rt = speed, .alpha = 1,
	};
}

static void expect_same(const struct lossless_rate *r, const struct lossless_dcqcn_config *dc,
			const struct paper *p, u64 now)
{
	expect_near(lossless_rate_current(r, dc), p->rc, p->rc / 1000);
	expect_near(lossless_rate_target(r, dc), p->rt, p->rt / 1000);
	expect_near((double)lossless_rate_alpha(r, dc, now) / LOSSLESS_RATE_ALPHA_ONE,
		    p->alpha, 1e-5);
}

static void follow(struct paper *p, const struct lossless_dcqcn_config *dc)
{
	u64 now = between(1, BIT_ULL(50)), cnp_odds = any_scale(1, 300);
	struct lossless_rate r = {};

	for (int event = 0; event < 2000; event++) {
		now += any_scale(0, (between(0, 200) ? 2 : 3000) * p->timer_ns);
		paper_run_timers(p, now);

		if (between(1, cnp_odds) == 1) {
			paper_cnp(p, now);
			lossless_rate_cnp(&r, dc, now);
		} else {
			u32 bytes = any_scale(64, BIT(19));

			paper_sent(p, bytes);
			lossless_rate_advance(&r, dc, now);
			lossless_rate_sent(&r, dc, bytes);
		}
		expect_same(&r, dc, p, now);
	}
}

static void the_defaults_follow_the_paper_at_any_speed(void)
{
	struct lossless_dcqcn_config dc = lossless_dcqcn_defaults;
	u64 speed = any_scale(10, 1600000) * 125000;
	struct paper p = paper_at(speed);

	lossless_dcqcn_resolve(&dc, speed);
	follow(&p, &dc);
}

static void typed_parameters_follow_the_paper(void)
{
	struct lossless_dcqcn_config dc = lossless_dcqcn_defaults;
	u64 speed = any_scale(100000, LOSSLESS_RATE_MAX);
	struct paper p = paper_at(speed);

	dc.min_rate = any_scale(10000, speed);
	dc.ai_rate = any_scale(1, LOSSLESS_RATE_MAX);
	dc.hai_rate = any_scale(1, LOSSLESS_RATE_MAX);
	dc.time_reset_ns = any_scale(1000, NSEC_PER_SEC);
	dc.alpha_period_ns = any_scale(dc.time_reset_ns / 4 + 1000, 4 * dc.time_reset_ns);
	dc.byte_reset = any_scale(2000, LOSSLESS_SIZE_MAX);
	dc.threshold = between(1, 31);
	dc.alpha_kept = between(512, 1023);
	dc.alpha_initial = between(0, 1024);

	p.least = dc.min_rate;
	p.r_ai = dc.ai_rate;
	p.r_hai = dc.hai_rate;
	p.timer_ns = dc.time_reset_ns;
	p.k_ns = dc.alpha_period_ns;
	p.byte_counter = dc.byte_reset;
	p.f = dc.threshold;
	p.g = 1 - dc.alpha_kept / 1024.0;
	p.alpha = dc.alpha_initial / 1024.0;

	lossless_dcqcn_resolve(&dc, speed);
	follow(&p, &dc);
}

/* A ConnectX at its defaults, with real timers; its target stays for a cut that
 * follows another.
 */
static void connectx_increase(struct paper *p)
{
	if (p->t > p->f + 1)
		p->rt += p->r_hai;
	else if (p->t > p->f || p->bc > p->f)
		p->rt += p->r_ai;
	p->rt = fmin(p->rt, p->line);
	p->rc = (p->rt + p->rc) / 2;
}

static void connectx_run_timers(struct paper *p, bool *notified, u64 now)
{
	for (; p->limited && p->alpha_due <= now; p->alpha_due += p->k_ns) {
		p->alpha = (1 - p->g) * p->alpha + p->g * *notified;
		*notified = false;
	}
	for (; p->limited && p->timer_due <= now; p->timer_due += p->timer_ns) {
		p->t++;
		connectx_increase(p);
	}
}

static void connectx_cnp(struct paper *p, u64 *cut_ns, u64 now)
{
	if (!p->limited) {
		p->rc = 0.85 * p->line;
		p->rt = p->rc;
		p->alpha_due = now + p->k_ns;
	} else if (now >= *cut_ns + 4000) {
		if (p->t || p->bc)
			p->rt = p->rc;
		p->rc = fmax(p->rc * (1 - p->alpha / 2), p->least);
	} else {
		return;
	}
	*cut_ns = now;
	p->timer_due = now + p->timer_ns;
	p->bytes = 0;
	p->t = 0;
	p->bc = 0;
	p->limited = true;
}

static void the_preset_follows_a_connectx_at_any_speed(void)
{
	u64 speed = any_scale(1000, 1600000) * 125000, now = between(1, BIT_ULL(50));
	u64 cnp_odds = any_scale(1, 300), longest_ns = any_scale(500, 600000), cut_ns = 0;
	struct paper p = {
		.line = speed, .least = 125000, .r_ai = 625000, .r_hai = 6250000,
		.g = 5.0 / 1024, .k_ns = 1000, .timer_ns = 300000, .byte_counter = 2097088,
		.f = 1, .rc = speed, .rt = speed, .alpha = 1023.0 / 1024,
	};
	struct lossless_dcqcn_config dc = {};
	struct lossless_rate r = {};
	bool notified = false;

	lossless_dcqcn_set_preset(&dc, LOSSLESS_DCQCN_PRESET_CONNECTX);
	lossless_dcqcn_resolve(&dc, speed);

	for (int event = 0; event < 2000; event++) {
		now += any_scale(0, longest_ns);
		connectx_run_timers(&p, &notified, now);

		if (between(1, cnp_odds) == 1) {
			notified = true;
			connectx_cnp(&p, &cut_ns, now);
			lossless_rate_cnp(&r, &dc, now);
		} else {
			u32 bytes = any_scale(64, BIT(19));

			p.bytes += bytes * p.limited;
			if (p.bytes >= p.byte_counter) {
				p.bytes -= p.byte_counter;
				p.bc++;
				connectx_increase(&p);
			}
			lossless_rate_advance(&r, &dc, now);
			lossless_rate_sent(&r, &dc, bytes);
		}
		expect_same(&r, &dc, &p, now);
	}
}

/* Without the clamp, only a cut that follows an increase lowers the target. */
static void the_clamp_decides_the_target(void)
{
	struct lossless_dcqcn_config dc = lossless_dcqcn_defaults;
	bool timer = between(0, 1), bytes = between(0, 1);
	struct lossless_rate r = {};
	u64 now = 1, before;

	dc.clamp = between(0, 1);
	dc.clamp_after_time = between(0, 1);
	dc.byte_reset = 1000;
	lossless_dcqcn_resolve(&dc, 1000000);

	lossless_rate_cnp(&r, &dc, now);
	now += timer * dc.time_reset_ns;
	lossless_rate_advance(&r, &dc, now);
	lossless_rate_sent(&r, &dc, bytes * dc.byte_reset);
	before = lossless_rate_current(&r, &dc);
	lossless_rate_cnp(&r, &dc, now);

	expect(lossless_rate_target(&r, &dc) ==
	       (dc.clamp || bytes || (timer && dc.clamp_after_time) ? before : 1000000));
}

/* UBSAN watches the arithmetic; the trial's end shows that the work is bounded. */
static void a_rate_keeps_its_bounds_at_the_extremes(void)
{
	struct lossless_dcqcn_config dc = lossless_dcqcn_defaults;
	u64 speed = any_scale(LOSSLESS_RATE_MIN, LOSSLESS_RATE_MAX), now = 1;
	struct lossless_rate r = {};

	lossless_dcqcn_set_preset(&dc, between(0, LOSSLESS_DCQCN_PRESET_CONNECTX));
	dc.ai_rate = between(0, 1) ? LOSSLESS_AUTO : any_scale(1, LOSSLESS_RATE_MAX);
	dc.time_reset_ns = between(0, 1) ? LOSSLESS_AUTO : NSEC_PER_USEC;
	dc.byte_reset = 64;
	dc.min_dec_fac = between(0, LOSSLESS_PROBABILITY_ONE);
	dc.gd = between(10, 15);
	dc.alpha_kept = any_scale(0, 1024);
	lossless_dcqcn_resolve(&dc, speed);

	for (int event = 0; event < 50; event++) {
		u64 before = lossless_rate_current(&r, &dc);

		lossless_rate_cnp(&r, &dc, now);
		/* A first rate takes the place of the first cut. */
		if (event || !dc.first_rate)
			expect(lossless_rate_current(&r, &dc) + 1 >=
			       before * (dc.min_dec_fac / 1e6));
		expect(lossless_rate_current(&r, &dc) >= dc.min_rate);
		expect(lossless_rate_alpha(&r, &dc, now) <= LOSSLESS_RATE_ALPHA_ONE);

		now += between(0, 3) ? 0 : any_scale(0, BIT_ULL(55));
		lossless_rate_advance(&r, &dc, now);
		lossless_rate_sent(&r, &dc, between(0, 3) ? 0 : any_scale(1, BIT(19)));
		expect(lossless_rate_current(&r, &dc) <= lossless_rate_target(&r, &dc));
		expect(lossless_rate_target(&r, &dc) <= max(speed, dc.min_rate));
	}

	lossless_rate_advance(&r, &dc, BIT_ULL(62));
	expect(lossless_rate_current(&r, &dc) == max(speed, dc.min_rate));
}

const struct property rate_properties[] = {
	PROPERTY(the_defaults_follow_the_paper_at_any_speed, 200),
	PROPERTY(typed_parameters_follow_the_paper, 200),
	PROPERTY(the_preset_follows_a_connectx_at_any_speed, 200),
	PROPERTY(the_clamp_decides_the_target, 200),
	PROPERTY(a_rate_keeps_its_bounds_at_the_extremes, 2000),
	{}
};
