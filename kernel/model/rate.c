// SPDX-License-Identifier: GPL-2.0
/*
 * The rate of a DCQCN flow. A CNP makes the present rate the target, and cuts
 * it by alpha/2, where alpha is a moving average of how often CNPs come. Each
 * period of a timer, and each of a byte counter, then takes the rate half way
 * back to the target. The target stands still at first (fast recovery), rises
 * once either has had rpg_threshold periods (additive increase), and rises
 * faster once both have had more (hyper increase).
 *
 * A ConnectX needs only the timer for hyper increase. It also moves alpha once
 * in each period of a clock that CNPs do not restart: up if any came, else down.
 *
 * No timer runs: the periods that have passed are counted when next it matters.
 */

#include "dcqcn.h"
#include "rate.h"

#define FIXED(rate)	((rate) << LOSSLESS_RATE_SHIFT)
#define ALPHA_ONE	LOSSLESS_RATE_ALPHA_ONE
#define ALPHA(parts)	((parts) * (ALPHA_ONE / LOSSLESS_DCQCN_ONE))

/* After so many halvings, nothing is left of the gap that a rate started with. */
#define STEPS_TO_FORGET	56

/* After so many, a rate is within a sixteenth of its target. */
#define STEPS_AHEAD	4

/* The paper counts a period before it acts on it, and a ConnectX afterwards. */
static u8 first_additive_stage(const struct lossless_dcqcn_config *dc)
{
	return dc->threshold + lossless_dcqcn_is_connectx(dc);
}

static u64 target_step(const struct lossless_rate *r,
		       const struct lossless_dcqcn_config *dc)
{
	u8 additive = first_additive_stage(dc);
	u8 stage = lossless_dcqcn_is_connectx(dc) ? r->time_stage :
						    min(r->time_stage, r->byte_stage);

	if (stage > additive)
		return FIXED(dc->hai_rate);
	if (max(r->time_stage, r->byte_stage) >= additive)
		return FIXED(dc->ai_rate);
	return 0;
}

/* @periods of the timer or the byte counter, whose stage is @stage, have ended. */
static void increase(struct lossless_rate *r, const struct lossless_dcqcn_config *dc,
		     u8 *stage, u64 periods)
{
	u64 top = FIXED(dc->max_rate);

	while (periods) {
		u64 steps = 1, step;

		if (*stage <= first_additive_stage(dc))
			++*stage;
		else if (r->rate == top)
			return;
		else if (periods > STEPS_TO_FORGET)
			steps = periods - STEPS_TO_FORGET;
		periods -= steps;

		step = target_step(r, dc);
		if (steps > 1)
			steps = min(steps, div64_u64(top, step) + 1);
		r->target = min(r->target + steps * step, top);
		r->rate = (r->rate + r->target + 1) / 2;
	}
}

/* Bring the rate up to date with the clock, and with a new configuration. */
void lossless_rate_advance(struct lossless_rate *r,
			   const struct lossless_dcqcn_config *dc, u64 now)
{
	u64 periods;

	if (!r->rate)
		return;
	r->rate = clamp(r->rate, FIXED(dc->min_rate), FIXED(dc->max_rate));
	r->target = clamp(r->target, r->rate, FIXED(dc->max_rate));
	if (now < r->timer_ns + dc->time_reset_ns)
		return;

	periods = div64_u64(now - r->timer_ns, dc->time_reset_ns);
	r->timer_ns += periods * dc->time_reset_ns;
	increase(r, dc, &r->time_stage, periods);
}

/* When a wait that would last until @end_ns at the present rate is over, given
 * that the timer raises the rate meanwhile. Call lossless_rate_advance() first.
 */
u64 lossless_rate_wait_end(const struct lossless_rate *r,
			   const struct lossless_dcqcn_config *dc, u64 end_ns)
{
	struct lossless_rate later = *r;

	for (int step = 0; r->rate && step < STEPS_AHEAD; step++) {
		u64 rise_ns = later.timer_ns + dc->time_reset_ns, before = later.rate;

		if (end_ns <= rise_ns)
			break;
		lossless_rate_advance(&later, dc, rise_ns);
		end_ns = rise_ns + mul_u64_u64_div_u64(end_ns - rise_ns, before, later.rate);
	}
	return end_ns;
}

/* Call lossless_rate_advance() first. @bytes is below 2^20. */
void lossless_rate_sent(struct lossless_rate *r,
			const struct lossless_dcqcn_config *dc, u32 bytes)
{
	if (!r->rate)
		return;
	r->bytes += bytes;
	if (r->bytes < dc->byte_reset)
		return;

	increase(r, dc, &r->byte_stage, r->bytes / dc->byte_reset);
	r->bytes %= dc->byte_reset;
}

static u64 raised(u64 alpha, const struct lossless_dcqcn_config *dc)
{
	u64 kept = ALPHA(dc->alpha_kept);

	return alpha * kept / ALPHA_ONE + (ALPHA_ONE - kept);
}

static u64 alpha_periods(const struct lossless_rate *r,
			 const struct lossless_dcqcn_config *dc, u64 now)
{
	return div64_u64(lossless_excess(now, r->alpha_ns), dc->alpha_period_ns);
}

/* Alpha times (1 - g) for each period without a CNP, by repeated squaring. */
u64 lossless_rate_alpha(const struct lossless_rate *r,
			const struct lossless_dcqcn_config *dc, u64 now)
{
	u64 alpha = r->alpha, kept = ALPHA(dc->alpha_kept), periods;

	if (!r->rate)
		return ALPHA(dc->alpha_initial);

	periods = alpha_periods(r, dc, now);
	if (periods && r->alpha_rises) {
		alpha = raised(alpha, dc);
		periods--;
	}
	for (; periods; periods /= 2) {
		if (periods % 2)
			alpha = alpha * kept / ALPHA_ONE;
		kept = kept * kept / ALPHA_ONE;
	}
	return alpha;
}

static void cut(struct lossless_rate *r, const struct lossless_dcqcn_config *dc)
{
	u64 floor = mul_u64_u64_div_u64(r->rate, dc->min_dec_fac, LOSSLESS_PROBABILITY_ONE);
	u64 loss = mul_u64_u64_div_u64(r->rate, r->alpha, ALPHA(BIT_ULL(dc->gd)));

	if (dc->clamp || r->byte_stage || (dc->clamp_after_time && r->time_stage))
		r->target = r->rate;
	r->rate = max3(r->rate - loss, floor, FIXED(dc->min_rate));
}

static void start_recovery(struct lossless_rate *r, u64 now)
{
	r->cut_ns = now;
	r->timer_ns = now;
	r->bytes = 0;
	r->time_stage = 0;
	r->byte_stage = 0;
}

void lossless_rate_cnp(struct lossless_rate *r,
		       const struct lossless_dcqcn_config *dc, u64 now)
{
	lossless_rate_advance(r, dc, now);
	r->alpha = lossless_rate_alpha(r, dc, now);

	if (!r->rate) {
		r->rate = FIXED(dc->first_rate ?: dc->max_rate);
		r->target = r->rate;
		if (!dc->first_rate)
			cut(r, dc);
		start_recovery(r, now);
		r->alpha_ns = now;
	} else if (now >= r->cut_ns + dc->monitor_ns) {
		cut(r, dc);
		start_recovery(r, now);
	}

	r->alpha_rises = lossless_dcqcn_is_connectx(dc);
	if (r->alpha_rises) {
		r->alpha_ns += alpha_periods(r, dc, now) * dc->alpha_period_ns;
	} else {
		r->alpha = raised(r->alpha, dc);
		r->alpha_ns = now;
	}
}
