/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOSSLESS_CTL_JSON_INPUT_H
#define LOSSLESS_CTL_JSON_INPUT_H

#include <jansson.h>

#include "excerpt.h"

struct excerpt find_json(const struct source *src);
json_t *parse_json(const struct source *src);

#endif /* LOSSLESS_CTL_JSON_INPUT_H */
