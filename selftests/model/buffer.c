// SPDX-License-Identifier: GPL-2.0
/* Ingress accounts. */

#include "harness.h"
#include "model/account.h"
#include "model/headroom.h"

#define MAX_PACKETS	4096

struct buffer {
	struct lossless_buffer_config cfg;
	struct lossless_account acct;
	struct lossless_charge held[MAX_PACKETS];
	int count;
	u64 pool_free;		/* while this buffer is empty */
};

static void randomise(struct buffer *buf)
{
	buf->cfg = (struct lossless_buffer_config) {
		.reserved = any_scale(0, 50000),
		.alpha = between(0, LOSSLESS_ALPHA_MAX),
		.xoff = between(0, 1) ? any_scale(0, 200000) : LOSSLESS_AUTO32,
		.xon = LOSSLESS_AUTO32,
		.xon_offset = any_scale(0, 50000),
		.headroom = any_scale(9000, 100000),
	};
}

static struct lossless_room room_of(const struct buffer *buf)
{
	expect(buf->acct.shared <= buf->pool_free);
	return (struct lossless_room) { .free = buf->pool_free - buf->acct.shared };
}

static void check_sums(const struct buffer *buf)
{
	u64 bytes = 0, memory = 0;

	for (int i = 0; i < buf->count; i++) {
		bytes += buf->held[i].bytes;
		memory += buf->held[i].memory;
	}
	expect(buf->acct.used == bytes && buf->acct.memory == memory);
	expect(buf->acct.shared + buf->acct.headroom <= bytes);
	expect(buf->acct.xoff || !buf->acct.headroom);
	expect(bytes || !buf->acct.xoff);
}

static void depart(struct buffer *buf)
{
	int i = between(0, buf->count - 1);
	struct lossless_account before = buf->acct;
	struct lossless_room room;

	lossless_account_sub(&buf->acct, buf->held[i]);
	buf->held[i] = buf->held[--buf->count];
	expect(!buf->acct.headroom || buf->acct.shared == before.shared);

	room = room_of(buf);
	if (lossless_account_may_resume(&buf->acct, &buf->cfg, &room))
		buf->acct.xoff = false;
}

/* However options, sizes and departures fall, a sender that stops within the
 * headroom loses nothing, and is let go again in the end.
 */
static void a_sender_that_obeys_loses_nothing(void)
{
	static struct buffer buf;
	u64 since_xoff = 0;

	buf = (struct buffer) { .pool_free = any_scale(0, 1000000) };
	randomise(&buf);

	for (int step = 0; step < 2000; step++) {
		struct lossless_charge charge = { .bytes = any_scale(14, 9000) };
		struct lossless_room room = room_of(&buf);
		u64 headroom = buf.cfg.headroom;

		charge.memory = charge.bytes + any_scale(256, 32768);
		if (!between(0, 200)) {
			randomise(&buf);
			buf.cfg.headroom = headroom;
		}
		if (!buf.acct.xoff)
			since_xoff = 0;

		if (between(0, 2) && since_xoff + charge.bytes <= headroom) {
			expect(lossless_account_add_lossless(&buf.acct, &buf.cfg,
							     &room, charge));
			buf.held[buf.count++] = charge;
			if (buf.acct.xoff)
				since_xoff += charge.bytes;
		} else if (buf.count) {
			depart(&buf);
		}
		check_sums(&buf);
	}

	while (buf.count)
		depart(&buf);
	check_sums(&buf);
}

static void the_short_cut_changes_nothing(void)
{
	struct lossless_charge charge = { .bytes = any_scale(14, 9000) };
	struct lossless_room room = { .free = any_scale(0, 1000000) };
	struct lossless_account before = {}, quick, slow;
	static struct buffer buf;

	randomise(&buf);
	charge.memory = charge.bytes + any_scale(256, 32768);
	before.used = any_scale(0, 50000);
	before.shared = any_scale(0, before.used);
	before.memory = before.used * any_scale(1, 70);
	if (!lossless_account_is_shallow(&before, &buf.cfg, charge))
		return;

	quick = before;
	slow = before;
	lossless_account_hold(&quick, charge);
	expect(between(0, 1) ? lossless_account_add_lossless(&slow, &buf.cfg, &room, charge) :
			       lossless_account_add_lossy(&slow, &buf.cfg, &room, charge));
	expect(slow.used == quick.used && slow.memory == quick.memory);
	expect(slow.shared == quick.shared && !slow.headroom && !slow.xoff);
}

/* The worst that a standard peer can do, after any frame sets off the pause. */
static void automatic_headroom_holds_in_a_full_pool(void)
{
	struct lossless_link link = { .mtu = between(1500, 9000), .ethernet = true };
	struct lossless_config cfg = default_config(), live;
	struct lossless_charge charge = { .bytes = link.mtu + 18 };
	struct lossless_account acct = {};
	struct lossless_room full = {};
	u64 window;

	cfg.speed = any_scale(125000000, 50000000000);
	cfg.buffer[3].reserved = 0;
	lossless_config_resolve(&live, &cfg, &link);
	window = lossless_headroom_window(&live, &link);

	for (u64 n = 1 + window / (charge.bytes + 24); n--; )
		expect(lossless_account_add_lossless(&acct, &live.buffer[3], &full, charge));
}

static void saturated_buffers_share_by_alpha(void)
{
	struct lossless_charge charge = { .bytes = 64, .memory = 64 };
	struct lossless_buffer_config cfg[LOSSLESS_N] = {};
	struct lossless_account acct[LOSSLESS_N] = {};
	u64 pool = between(500000, 1000000), used = 0;
	int count = between(1, LOSSLESS_N);
	double alphas = 0;

	for (int i = 0; i < count; i++) {
		cfg[i].xoff = LOSSLESS_AUTO32;
		cfg[i].alpha = between(LOSSLESS_ALPHA_ONE - 4, LOSSLESS_ALPHA_ONE + 1);
		alphas += ldexp(1, cfg[i].alpha - LOSSLESS_ALPHA_ONE);
	}

	/* Each is offered twice what it may send. */
	for (int step = 0; step < 3 * 20000 * count; step++) {
		struct lossless_room room = { .free = pool - used };
		int i = step / 3 % count;

		used -= acct[i].shared;
		if (step % 3)
			lossless_account_add_lossy(&acct[i], &cfg[i], &room, charge);
		else if (acct[i].used)
			lossless_account_sub(&acct[i], charge);
		used += acct[i].shared;
	}

	for (int i = 0; i < count; i++) {
		double want = ldexp(pool, cfg[i].alpha - LOSSLESS_ALPHA_ONE) /
				   (1 + alphas);

		expect_near(acct[i].used, want, 4 * charge.bytes);
	}
}

const struct property buffer_properties[] = {
	PROPERTY(a_sender_that_obeys_loses_nothing, 500),
	PROPERTY(the_short_cut_changes_nothing, 200000),
	PROPERTY(automatic_headroom_holds_in_a_full_pool, 1000),
	PROPERTY(saturated_buffers_share_by_alpha, 30),
	{}
};
