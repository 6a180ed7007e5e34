/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOSSLESS_CTL_YAML_INPUT_H
#define LOSSLESS_CTL_YAML_INPUT_H

#include "excerpt.h"
#include "lines.h"

struct excerpt find_yaml_list(const struct source *src);
struct excerpt find_yaml_map(const struct source *src);

/* Calls @visit for each leaf, with a line of the keys that lead to it and its value. */
void visit_yaml(const struct source *src, struct excerpt yaml,
		void (*visit)(struct line *line, void *data), void *data);

#endif /* LOSSLESS_CTL_YAML_INPUT_H */
