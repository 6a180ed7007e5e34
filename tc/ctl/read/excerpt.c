// SPDX-License-Identifier: GPL-2.0
/* The JSON or YAML below a title, or within a terminal's log. Their parsers take nothing else. */

#include "base/memory.h"
#include "excerpt.h"
#include "terminal.h"

/* A prompt, or a fence of Markdown. */
static bool is_border(const char *line)
{
	return prompt_length(line) || !strncmp(line, "```", 3);
}

/* A border, a comment or a rule. */
bool is_aside(const char *line)
{
	line += strspn(line, " ");
	return is_border(line) || *line == '#' || *line == '!' || !strncmp(line, "[sudo]", 6) ||
	       !strncmp(line, "//", 2) || !strncmp(line, "---", 3);
}

/* Return: the line without its indentation, or NULL if it is empty or an aside. */
static const char *content_of(const char *line)
{
	line += strspn(line, " ");
	return strchr("\n", *line) || is_aside(line) ? NULL : line;
}

/* A switch's block, a script's here-document and the middle of some data are no title. */
static bool may_be_title(const char *line)
{
	size_t length = strcspn(line, "\n");

	if (line[strspn(line, " ")] == '"' || (*line == ' ' && line[length - 1] == ':'))
		return false;
	return !memchr(line, '{', length) && !memmem(line, length, "<<", 2);
}

/* The first border after which the data neither goes on, indented, nor begins again. */
static const char *find_end(const char *line, excerpt_test *begins)
{
	const char *end = NULL;
	bool at_border = false;

	for (; *line; line = line_after(line)) {
		const char *text = content_of(line);

		if (is_border(line))
			end = end ?: line;
		else if (end && text && ((at_border && text > line) || begins(text, true)))
			end = NULL;
		at_border = is_border(line) || (at_border && !text);
	}
	return end ?: line;
}

struct excerpt find_excerpt(const struct source *src, excerpt_test *begins)
{
	bool titled = false, is_script = !strncmp(src->text, "#!/", 3);

	for (const char *line = src->text; *line && !is_script; line = line_after(line)) {
		const char *text = content_of(line);

		if (text && begins(text, titled))
			return (struct excerpt) { line, find_end(line, begins), true, titled };
		if (text && !may_be_title(line))
			break;
		titled = titled || text;
	}
	return (struct excerpt) { .begin = src->text, .end = strchr(src->text, '\0') };
}

/* Where more of the data can go: before YAML's "...", and whatever else is aside. */
const char *end_of_content(struct excerpt e)
{
	const char *end = e.begin;

	for (const char *line = e.begin; line < e.end; line = line_after(line))
		if (content_of(line) && strncmp(content_of(line), "...", 3))
			end = line_after(line);
	return end;
}

/* A copy of the text in which either the excerpt's own lines or all others are empty. */
static char *part(const struct source *src, struct excerpt e, bool own)
{
	char *copy = keep(strlen(src->text) + 1), *to = copy;

	for (const char *line = src->text; *line; line = line_after(line)) {
		size_t length = strcspn(line, "\n");

		if (own == (line >= e.begin && line < e.end && !is_border(line)))
			to = mempcpy(to, line, length);
		if (line[length])
			*to++ = '\n';
	}
	return copy;
}

char *only_excerpt(const struct source *src, struct excerpt e)
{
	return part(src, e, true);
}

char *without_excerpt(const struct source *src, struct excerpt e)
{
	return part(src, e, false);
}
