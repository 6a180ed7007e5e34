/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOSSLESS_CTL_EXCERPT_H
#define LOSSLESS_CTL_EXCERPT_H

#include "source.h"

/* Whole lines of a source. Where none is found, it is all of them. */
struct excerpt {
	const char *begin, *end;
	bool found;
	bool titled;	/* more than comments and prompts is above it */
};

/* Whether the data begins with @line, which is below a title or not. */
typedef bool excerpt_test(const char *line, bool titled);

bool is_aside(const char *line);
struct excerpt find_excerpt(const struct source *src, excerpt_test *begins);
const char *end_of_content(struct excerpt e);
char *only_excerpt(const struct source *src, struct excerpt e);
char *without_excerpt(const struct source *src, struct excerpt e);

#endif /* LOSSLESS_CTL_EXCERPT_H */
