// SPDX-License-Identifier: GPL-2.0
/*
 * A command line with modes, as most switches have. A command belongs to the
 * innermost open mode that knows it, and closes those within. Indentation and
 * separators, where there are any, only choose between modes that both know it.
 */

#include "base/memory.h"
#include "modes.h"

/* Commands in which "qos" can be just a word. */
#define FREE_TEXT							\
	"[no|undo] description|name|alias|cli|show|sh|display|logging|snmp-server|snmp-agent|" \
	"username|vxlan|ntp|sflow|tacacs-server|radius-server|rule|role|feature|lldp|ptp|" \
	"queue-monitor|errdisable|license|echo ..."

/* Those that show a line to be part of the profile above it, even without indentation. */
#define OF_A_PROFILE							\
	"[no|undo] bandwidth|shape|queue-limit|pause|police|priority|congestion-control|set|" \
	"match|weight|cir|pir ..."

void close_blocks(struct cli *cli, int depth)
{
	for (; cli->depth > depth; cli->depth--) {
		struct block *block = &cli->open[cli->depth];
		void *target;

		index_for_each(target, &block->targets)
			overlay_layer(target, block->layer, block->size);
		release(block->targets.items);
		if (block->size)
			release(block->layer);
	}
}

/* Within the mode that @m belongs to. */
struct block *open_block(struct match *m, const struct command *commands, void *layer)
{
	struct cli *cli = m->reader;
	struct block *block = &cli->open[++cli->depth];

	*block = (struct block) {
		.commands = commands,
		.at = m->at,
		.layer = layer,
		.members = 1,
		.indent = m->line->indent,
		.indents = cli->depth == 1 ? cli->indented : m->line->indent > block[-1].indent,
	};
	return block;
}

/* A block that has nothing to do with a port's QoS, whatever its words. */
void open_other(struct match *m)
{
	open_block(m, NULL, NULL)->unrelated = true;
}

/* "banner motd ^C", up to the next such mark. */
void skip_banner(struct match *m)
{
	struct lines *lines = &((struct cli *)m->reader)->lines;
	const char *end;
	char mark[3] = {};

	if (!*m->rest)
		return;
	memcpy(mark, *m->rest, is_word(*m->rest, "^C*") ? 2 : 1);
	if (strstr(strstr(m->at->text, *m->rest) + 1, mark))
		return;
	end = strstr(lines->next, mark);
	if (!end)
		refuse("the file ends within this banner; copy it again");
	for (; end && *lines->next && lines->next <= end; lines->line.at.line++)
		lines->next = line_after(lines->next);
}

void skip_to_eof(struct match *m)
{
	struct cli *cli = m->reader;

	while (next_line(&cli->lines))
		if (matches(m->line, "EOF"))
			return;
	refuse_at(&m->line->at, "the file ends within a banner or comment, without its EOF; copy it again");
}

static bool lies_outside(const struct block *block, const struct line *line)
{
	return line->indent <= block->indent && (block->indents || block->separated);
}

static bool run_in_block(struct cli *cli, int depth, struct match *m)
{
	struct block *block = &cli->open[depth];

	if (!block->commands || !find_command(block->commands, m, 0))
		return false;
	close_blocks(cli, depth);
	block->separated = false;
	m->layer = block->layer;
	m->members = block->members;
	return run_found(m);
}

static bool run_in_modes(struct cli *cli, struct match *m)
{
	int inside = cli->depth;

	while (inside && lies_outside(&cli->open[inside], m->line))
		inside--;
	for (int depth = inside; depth >= 0; depth--)
		if (run_in_block(cli, depth, m))
			return true;
	for (int depth = inside + 1; depth <= cli->depth; depth++)
		if (run_in_block(cli, depth, m))
			return true;
	return false;
}

static void read_line(struct cli *cli, struct line *line)
{
	struct match m = { .line = line, .reader = cli };
	struct block *block = &cli->open[cli->depth];

	if (strchr("!#", *line->at.text) || !strncmp(line->at.text, "//", 2)) {
		for (int depth = 1; depth <= cli->depth; depth++)
			cli->open[depth].separated |= !line->at.text[1];
		if (cli->comment)
			cli->comment(cli, line);
		return;
	}

	cli->last_line = matches(line, "end|return") ? line->at.line : 0;
	if (cli->depth && line->indent > block->indent) {
		block->indents = true;
		cli->indented = true;
	}
	if (!matches(line, "banner|header ..."))
		strip_comment(line, "!#");
	if (block->unrelated && line->indent > block->indent && !matches(line, "comment"))
		return;
	if (matches(line, "exit|quit")) {
		close_blocks(cli, max(cli->depth - 1, 0));
		return;
	}
	if (run_in_modes(cli, &m))
		return;
	for (; cli->depth && block->indents && line->indent <= block->indent; block--)
		close_blocks(cli, cli->depth - 1);
	if (run_command(cli->anywhere, &m, 0))
		return;
	if (block->all_qos && (line->indent > block->indent || matches(line, OF_A_PROFILE)))
		note(NOTE_UNKNOWN, keep_place(line), "this QoS command is not known here");
	else if (!matches(line, FREE_TEXT))
		note_if_stray(line);
}

void read_modes(struct cli *cli, const struct source *src)
{
	struct line *line;

	cli->open[0].members = 1;
	cli->indented = false;
	cli->lines = lines_of(src);
	while ((line = next_line(&cli->lines)))
		read_line(cli, line);
	close_blocks(cli, 0);
}
