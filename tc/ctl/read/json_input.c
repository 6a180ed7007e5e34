// SPDX-License-Identifier: GPL-2.0
/* JSON as it is copied from a terminal. Each value's memory tag is its line. */

#include <ctype.h>

#include "base/memory.h"
#include "json_input.h"

/* As much as is read between two looks at the memory in use. */
#define CHUNK_MAX	1024

struct feed {
	const char *next;
	struct place at;
	bool within_line;
};

/* Below what may be a script's first lines, a brace or a bracket may be the shell's. */
static bool begins_json(const char *s, bool titled)
{
	if (*s == '[')
		return !titled && strchr("{[\"]", s[1 + strspn(s + 1, "\n ")]);
	return *s == '{' && (titled ? s[1 + strspn(s + 1, "\n ")] == '"' : !isalpha((u8)s[1]));
}

struct excerpt find_json(const struct source *src)
{
	return find_excerpt(src, begins_json);
}

/*
 * jansson keeps no positions. But it allocates a value as soon as it has read it,
 * so if it is fed a line at a time, the tag of that memory can be the line.
 */
static size_t feed_line(void *buffer, size_t size, void *data)
{
	struct feed *feed = data;
	const char *newline;

	if (!feed->within_line && *feed->next) {
		memory_set_tag(++feed->at.line);
		if (is_aside(feed->next))
			feed->next = strchrnul(feed->next, '\n');
	}
	if (!within_memory(&feed->at))
		return -1;

	size = strnlen(feed->next, min_t(size_t, size, CHUNK_MAX));
	newline = memchr(feed->next, '\n', size);
	if (newline)
		size = newline + 1 - feed->next;
	feed->within_line = !newline;
	memcpy(buffer, feed->next, size);
	feed->next += size;
	return size;
}

/* Return: NULL after a refusal. */
json_t *parse_json(const struct source *src)
{
	char *text = only_excerpt(src, find_json(src));
	struct feed feed = { text, src->whole, false };
	json_error_t error;
	json_t *root;

	root = json_load_callback(feed_line, &feed, JSON_REJECT_DUPLICATES, &error);
	release(text);
	if (root)
		return root;

	if (json_error_code(&error) == json_error_stack_overflow)
		refuse_at(&feed.at, "it is nested deeper than the 2048 levels that are allowed; a config_db has 4");
	else if (json_error_code(&error) == json_error_premature_end_of_input)
		refuse_at(&feed.at, "the JSON is cut off; copy the file again");
	else if (json_error_code(&error) == json_error_duplicate_key)
		refuse_at(&feed.at, "%s, which could mean either value; keep one", error.text);
	else
		refuse_at(&feed.at, "this is not JSON: %s", error.text);
	return NULL;
}
