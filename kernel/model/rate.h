/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_MODEL_RATE_H
#define _LOSSLESS_MODEL_RATE_H

#include "config.h"

/* A rate is below 2^38 bytes per second, which leaves room for a fraction. */
#define LOSSLESS_RATE_SHIFT	16
#define LOSSLESS_RATE_ALPHA_ONE	BIT_ULL(31)

/* DCQCN's reaction point, for one flow. All zeros is a flow that has had no
 * CNP: it runs at rpg_max_rate, and nothing below is in use.
 */
struct lossless_rate {
	u64 rate;		/* the paper's Rc, << SHIFT */
	u64 target;		/* Rt, likewise */
	u64 alpha;
	u64 cut_ns;		/* when the rate was last cut */
	u64 timer_ns;		/* when the running rpg_time_reset began */
	u64 alpha_ns;		/* when the running dce_tcp_rtt began */
	u32 bytes;		/* of the running rpg_byte_reset */
	u8 time_stage;		/* periods since the cut, as far as they matter */
	u8 byte_stage;		/* likewise */
	bool alpha_rises;	/* when the running dce_tcp_rtt ends */
};

void lossless_rate_advance(struct lossless_rate *r,
			   const struct lossless_dcqcn_config *dc, u64 now);
u64 lossless_rate_wait_end(const struct lossless_rate *r,
			   const struct lossless_dcqcn_config *dc, u64 end_ns);
void lossless_rate_sent(struct lossless_rate *r,
			const struct lossless_dcqcn_config *dc, u32 bytes);
void lossless_rate_cnp(struct lossless_rate *r,
		       const struct lossless_dcqcn_config *dc, u64 now);
u64 lossless_rate_alpha(const struct lossless_rate *r,
			const struct lossless_dcqcn_config *dc, u64 now);

/* These are as of the last lossless_rate_advance(), in bytes per second. */
static inline u64 lossless_rate_current(const struct lossless_rate *r,
					const struct lossless_dcqcn_config *dc)
{
	return r->rate ? r->rate >> LOSSLESS_RATE_SHIFT : dc->max_rate;
}

static inline u64 lossless_rate_target(const struct lossless_rate *r,
				       const struct lossless_dcqcn_config *dc)
{
	return r->rate ? r->target >> LOSSLESS_RATE_SHIFT : dc->max_rate;
}

#endif /* _LOSSLESS_MODEL_RATE_H */
