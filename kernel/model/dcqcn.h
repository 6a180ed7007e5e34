/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LOSSLESS_MODEL_DCQCN_H
#define _LOSSLESS_MODEL_DCQCN_H

#include "config.h"

extern const struct lossless_dcqcn_config lossless_dcqcn_defaults;

static inline bool lossless_dcqcn_is_connectx(const struct lossless_dcqcn_config *dc)
{
	return dc->preset == LOSSLESS_DCQCN_PRESET_CONNECTX;
}

void lossless_dcqcn_set_preset(struct lossless_dcqcn_config *dc,
			       enum lossless_dcqcn_preset preset);
void lossless_dcqcn_resolve(struct lossless_dcqcn_config *dc, u64 speed);

#endif /* _LOSSLESS_MODEL_DCQCN_H */
