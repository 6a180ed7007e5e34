/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOSSLESS_CTL_SOURCE_H
#define LOSSLESS_CTL_SOURCE_H

#include "base/memory.h"
#include "base/report.h"
#include "base/scan.h"

#define SOURCE_MAX_MIB	16

/* A file as plain UTF-8, with its lines where they were. */
struct source {
	struct place whole;
	char *text;
	const struct hardware *hardware;	/* of a running NIC, whose text is empty; or NULL */
};

/* These return NULL after a refusal. */
struct source *read_source(const char *path);
struct source *make_source(const char *name, const void *data, size_t size);
struct source *hardware_source(const char *name, const struct hardware *hardware);

/* A running NIC is in no file. */
static inline bool has_extension(const struct source *src, const char *choices)
{
	return src->whole.file && is_word(strrchr(src->whole.file, '.'), choices);
}

static inline const char *line_after(const char *line)
{
	line = strchrnul(line, '\n');
	return line + !!*line;
}

static inline const char *margin_of(const char *line)
{
	return keep_format("%*s", (int)strspn(line, " "), "");
}

#endif /* LOSSLESS_CTL_SOURCE_H */
