// SPDX-License-Identifier: GPL-2.0
/*
 * DCQCN's presets. The default is that of Zhu et al., SIGCOMM 2015, for
 * 40 Gbit/s. At another speed rates shrink and times stretch by the same factor,
 * so that the loop does the same for every byte sent. The other is that of
 * NVIDIA's ConnectX-4 and later, whose figures are the same at every speed.
 */

#include "dcqcn.h"

#define MBIT(n)		((n) * (1000000ULL / 8))

/* Of the link's speed, after a flow's first CNP. */
#define CONNECTX_FIRST_PERCENT	85

const struct lossless_dcqcn_config lossless_dcqcn_defaults = {
	.cnp_interval_ns	= LOSSLESS_AUTO,
	.cnp_dscp		= 48,
	.cnp_prio		= 6,
	.time_reset_ns		= LOSSLESS_AUTO,
	.byte_reset		= 10000000,
	.threshold		= 5,
	.ai_rate		= LOSSLESS_AUTO,
	.hai_rate		= LOSSLESS_AUTO,
	.min_rate		= LOSSLESS_AUTO,
	.max_rate		= LOSSLESS_AUTO,
	.min_dec_fac		= LOSSLESS_PROBABILITY_ONE / 2,
	.gd			= 11,
	.clamp			= true,
	.clamp_after_time	= true,
	.alpha_kept		= LOSSLESS_DCQCN_ONE - LOSSLESS_DCQCN_ONE / 256,
	.alpha_period_ns	= LOSSLESS_AUTO,
	.alpha_initial		= LOSSLESS_DCQCN_ONE,
};

/* Reset every parameter. Which priorities take part is none of them. */
void lossless_dcqcn_set_preset(struct lossless_dcqcn_config *dc,
			       enum lossless_dcqcn_preset preset)
{
	struct lossless_dcqcn_config old = *dc;

	*dc = lossless_dcqcn_defaults;
	dc->on = old.on;
	dc->np = old.np;
	dc->rp = old.rp;
	dc->preset = preset;
	if (!lossless_dcqcn_is_connectx(dc))
		return;

	dc->byte_reset = 32767 * 64;
	dc->threshold = 1;
	dc->monitor_ns = 4 * NSEC_PER_USEC;
	dc->clamp = false;
	dc->alpha_kept = 1019;
	dc->alpha_initial = 1023;
}

/* What "auto" stands for. */
struct automatic {
	u64 speed;		/* at which these hold; 0 if at any */
	u32 cnp_interval_us;
	u32 time_reset_us;
	u32 alpha_period_us;
	u32 ai_mbit;
	u32 hai_mbit;
	u32 min_mbit;
};

static const struct automatic paper = {
	.speed			= MBIT(40000),
	.cnp_interval_us	= 50,
	.time_reset_us		= 55,
	.alpha_period_us	= 55,
	.ai_mbit		= 40,
	.hai_mbit		= 200,
	.min_mbit		= 100,
};

static const struct automatic connectx = {
	.cnp_interval_us	= 4,
	.time_reset_us		= 300,
	.alpha_period_us	= 1,
	.ai_mbit		= 5,
	.hai_mbit		= 50,
	.min_mbit		= 1,
};

static void scale_time(u64 *ns, u64 us, u64 from, u64 speed)
{
	if (*ns == LOSSLESS_AUTO)
		*ns = div64_u64(us * NSEC_PER_USEC * from, speed);
}

static void scale_rate(u64 *rate, u64 mbit, u64 from, u64 speed, u64 lo, u64 hi)
{
	if (*rate == LOSSLESS_AUTO)
		*rate = clamp(mul_u64_u64_div_u64(MBIT(mbit), speed, from), lo, hi);
}

/* An automatic bound on the rate gives way to the rates that were typed. */
void lossless_dcqcn_resolve(struct lossless_dcqcn_config *dc, u64 speed)
{
	const struct automatic *a = lossless_dcqcn_is_connectx(dc) ? &connectx : &paper;
	u64 from = a->speed ?: speed;

	scale_time(&dc->cnp_interval_ns, a->cnp_interval_us, from, speed);
	scale_time(&dc->time_reset_ns, a->time_reset_us, from, speed);
	scale_time(&dc->alpha_period_ns, a->alpha_period_us, from, speed);
	scale_rate(&dc->ai_rate, a->ai_mbit, from, speed, 1, speed);
	scale_rate(&dc->hai_rate, a->hai_mbit, from, speed, 1, speed);
	scale_rate(&dc->min_rate, a->min_mbit, from, speed, LOSSLESS_RATE_MIN,
		   dc->first_rate ?: min(dc->max_rate, LOSSLESS_RATE_MAX));
	if (dc->max_rate == LOSSLESS_AUTO)
		dc->max_rate = max3(speed, dc->min_rate, dc->first_rate);
	if (lossless_dcqcn_is_connectx(dc) && !dc->first_rate)
		dc->first_rate = min(max(div64_u64(speed * CONNECTX_FIRST_PERCENT, 100),
					 dc->min_rate), dc->max_rate);
}
