// SPDX-License-Identifier: GPL-2.0
/* YAML as lines of words, so that the tables of a vendor's commands can read it. */

#include <yaml.h>

#include "base/memory.h"
#include "yaml_input.h"

#define DEPTH_MAX	64

struct walk {
	yaml_parser_t parser;
	struct place at;
	char *path[DEPTH_MAX + 2];
	void (*visit)(struct line *line, void *data);
	void *data;
};

/* Return: the type of the next event, with a scalar's text in @text. */
static yaml_event_type_t next_event(struct walk *w, char **text)
{
	yaml_event_type_t type;
	yaml_event_t event;

	if (refused())
		return YAML_NO_EVENT;
	if (!yaml_parser_parse(&w->parser, &event)) {
		w->at.line = w->parser.problem_mark.line + 1;
		refuse_at(&w->at, "this is not YAML: %s", w->parser.problem);
		return YAML_NO_EVENT;
	}
	type = event.type;
	if (type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT)
		w->at.line = event.start_mark.line + 1;
	if (type == YAML_SCALAR_EVENT)
		*text = keep_string((char *)event.data.scalar.value);
	if (type == YAML_ALIAS_EVENT)
		refuse_at(&w->at, "aliases are not followed; write the value out");
	yaml_event_delete(&event);
	return within_memory(&w->at) && !refused() ? type : YAML_NO_EVENT;
}

static void visit_leaf(struct walk *w, int count)
{
	char *words[DEPTH_MAX + 3] = {}, *text = keep_string("");
	struct line line = { .at = w->at, .words = words, .count = count, .complete = true };

	for (int i = 0; i < count; i++) {
		char *longer = keep_format("%s%s%.200s", text, i ? " " : "", w->path[i]);

		release(text);
		text = longer;
		words[i] = w->path[i];
	}
	line.at.text = text;
	report_place(&line.at);
	if (count)
		w->visit(&line, w->data);
	report_place(NULL);
	release(text);
}

/* The node that starts with @type lies under @count keys, and @depth nodes. */
static void walk_node(struct walk *w, yaml_event_type_t type, int count, int depth)
{
	bool empty = true;

	if (depth > DEPTH_MAX) {
		refuse_at(&w->at, "it is nested deeper than the %d levels that are allowed",
			  DEPTH_MAX);
	} else if (type == YAML_SCALAR_EVENT) {
		visit_leaf(w, count + (*w->path[count] && strcmp(w->path[count], "null")));
	} else if (type == YAML_SEQUENCE_START_EVENT) {
		while ((type = next_event(w, &w->path[count])) && type != YAML_SEQUENCE_END_EVENT)
			walk_node(w, type, count, depth + 1);
	} else if (type == YAML_MAPPING_START_EVENT) {
		for (; (type = next_event(w, &w->path[count])) == YAML_SCALAR_EVENT; empty = false)
			walk_node(w, next_event(w, &w->path[count + 1]), count + 1, depth + 1);
		if (type != YAML_MAPPING_END_EVENT)
			refuse_at(&w->at, "a key should be a plain word");
		else if (empty)
			visit_leaf(w, count);
	}
}

static bool begins_list(const char *line, bool titled)
{
	return *line == '-' && strchr("\n ", line[1]);
}

static bool begins_map(const char *line, bool titled)
{
	line += strcspn(line, "\n :");
	return line[strspn(line, " ")] == ':';
}

struct excerpt find_yaml_list(const struct source *src)
{
	return find_excerpt(src, begins_list);
}

struct excerpt find_yaml_map(const struct source *src)
{
	return find_excerpt(src, begins_map);
}

void visit_yaml(const struct source *src, struct excerpt yaml,
		void (*visit)(struct line *line, void *data), void *data)
{
	struct walk w = { .at = src->whole, .visit = visit, .data = data };
	char *text = only_excerpt(src, yaml);
	yaml_event_type_t type;

	yaml_parser_initialize(&w.parser);
	yaml_parser_set_input_string(&w.parser, (u8 *)text, strlen(text));
	while ((type = next_event(&w, &w.path[0])) && type != YAML_STREAM_END_EVENT)
		walk_node(&w, type, 0, 0);
	yaml_parser_delete(&w.parser);
	release(text);
}
