// SPDX-License-Identifier: GPL-2.0
/* Collecting faults into findings, one for each cause. */

#include "findings.h"

#define QUOTED_GAPS	3

/* A problem without the names of its ports is the same wherever its cause is. */
static char *cause_of(const struct fault *f, bool *names_b)
{
	const char *a = f->a->label, *b = f->b ? f->b->label : "";
	char *cause = keep_format("%s %s", f->rule, f->problem), *to = cause + strlen(f->rule);
	size_t a_len = strlen(a), b_len = strlen(b);

	*names_b = false;
	for (const char *s = to; *s; ) {
		bool is_a = a_len && !strncmp(s, a, a_len), is_b = b_len && !strncmp(s, b, b_len);

		is_b &= !is_a || b_len > a_len;
		*names_b |= is_b;
		*to++ = is_b ? '\2' : is_a ? '\1' : *s;
		s += is_b ? b_len : is_a ? a_len : 1;
	}
	*to = '\0';
	return cause;
}

/* @i is a DSCP, a PCP or a priority; for PFC it is the priorities in question, as a mask. */
static const struct place *place_of(const struct port *port, enum setting_kind kind, int i)
{
	const struct lossless_config *cfg = &port->cfg;

	switch (kind) {
	case OF_MTU:
		return port->mtu_at;
	case OF_SPEED:
		return port->speed_at;
	case OF_PFC:
		return port->pfc_at[__ffs((cfg->pfc & i) ?: cfg->pfc ?: (u32)i)];
	case OF_TRUST:
		return port->trust_at;
	case OF_DSCP:
		return lossless_trusts_dscp(cfg) ? port->dscp_at[i] : port->trust_at;
	case OF_PCP:
		return port->pcp_at[i];
	case OF_XOFF:
		return port->buffer_at[cfg->prio_buffer[i]];
	case OF_RAMP:
		return port->class_at[cfg->prio_tc[i]];
	case OF_WATCHDOG:
		return port->watchdog_at;
	case OF_REWRITTEN_DSCP:
		return port->rewrite_at[DSCP_HEADER][i];
	case OF_REWRITTEN_PCP:
		return port->rewrite_at[PCP_HEADER][i];
	case OF_LINK_PAUSE:
		return port->pause_at;
	default:
		return NULL;
	}
}

/* The line that set what the last fault is about; or the port's, if none did. */
const struct place *blamed_place(const struct inspection *in, const struct end *end)
{
	const struct place *at = place_of(end->port, in->kind, in->entry);

	return at && at->line ? at : end->at;
}

static void add_site(const struct inspection *in, struct finding *finding, char side,
		     const struct end *end)
{
	const struct place *at = blamed_place(in, end);
	struct text key = text_of("%c%p", side, end->device);
	struct site *site = index_find(&finding->sites, key.s);
	struct port *port;

	if (!site) {
		site = keep(sizeof(*site));
		site->device = end->device;
		site->line = at ? at->line : 0;
		index_add(&finding->sites, key.s, site);
	}
	index_for_each(port, &end->ports)
		if (*port->name && !index_find(&site->ports, port->name))
			index_add(&site->ports, port->name, port);
}

static void add_with_cause(struct inspection *in, struct fault f, const char *cause, bool names_b)
{
	struct finding *finding = index_find(&in->findings, cause);

	in->to_mend = NULL;
	if (index_find(&in->ignored, f.rule))
		return;
	if (finding) {
		release(f.problem);
		f = (struct fault) { .a = f.a, .b = names_b ? f.b : NULL };
		index_add(&finding->others, NULL, memcpy(keep(sizeof(f)), &f, sizeof(f)));
	} else {
		finding = keep(sizeof(*finding));
		finding->first = f;
		finding->cause = keep_string(cause);
		index_add(&in->findings, cause, finding);
	}
	in->to_mend = in->mending ? finding : NULL;
	add_site(in, finding, 'a', f.a);
	if (f.b)
		add_site(in, finding, 'b', f.b);
}

void add_fault_of(struct inspection *in, enum setting_kind kind, int i, struct fault f)
{
	bool names_b;
	char *cause = cause_of(&f, &names_b);

	in->kind = kind;
	in->entry = i;
	add_with_cause(in, f, cause, names_b);
	release(cause);
}

void add_fault(struct inspection *in, struct fault f)
{
	add_fault_of(in, OF_PORT, 0, f);
}

static const struct end *end_of_device(const struct device *dev, const struct note *n)
{
	struct end *end = keep(sizeof(*end));

	end->device = dev;
	end->label = dev->whole.file;
	end->at = n ? &n->at : NULL;
	return end;
}

static char *quote(const struct note *n)
{
	if (!n->at.line)
		return keep_string(n->message);
	if (!n->at.text)
		return keep_format("Line %u: %s", n->at.line, n->message);
	return keep_format("Line %u, \"%.120s\": %s", n->at.line, n->at.text, n->message);
}

/* What a device's reader could not make sense of. */
static void inspect_gaps(struct inspection *in, const struct device *dev)
{
	const char *lines = "", *cause = "";
	const struct note *n, *first = NULL;
	unsigned int count = 0;

	index_for_each(n, &dev->gaps) {
		if (n->kind == NOTE_UNDEFINED) {
			add_with_cause(in, (struct fault) { "undefined", end_of_device(dev, n), NULL,
				keep_format("%s.", quote(n)),
				"The port has none of what that was meant to give it.",
				"Define it, or correct the name." }, n->message, false);
		} else if (++count <= QUOTED_GAPS) {
			first = first ?: n;
			lines = keep_format("%s%s. ", lines, quote(n));
			cause = keep_format("%s %.120s", cause, n->at.text ?: n->message);
		}
	}
	if (count)
		add_with_cause(in, (struct fault) { "not-understood", end_of_device(dev, first), NULL,
			keep_format("%s%u in all may bear on a port's QoS.", lines, count),
			"The other rules judge the ports without them, and may be wrong either way.",
			"Check those lines by hand; \"losslessctl import\" lists them all." },
			keep_format("%s %u", cause, count), false);
}

/* What keeps the rules from seeing all of the fabric. */
void inspect_files(struct inspection *in, const struct fabric *fabric)
{
	const struct device *dev;

	index_for_each(dev, &fabric->unreadable)
		add_fault(in, (struct fault) { "unreadable", end_of_device(dev, dev->refusal), NULL,
			  keep_format("%s.", quote(dev->refusal)),
			  "Neither this device nor its links are checked.",
			  "Mend the file, or take it out of the folder." });
	index_for_each(dev, &fabric->devices)
		inspect_gaps(in, dev);
	index_for_each(dev, &fabric->nics)
		inspect_gaps(in, dev);
	if (fabric->devices.count > 1 && !fabric->n_links)
		add_fault(in, (struct fault) { "no-links",
			  end_of_device(fabric->devices.items[0], NULL), NULL,
			  keep_format("No link is known between the %zu devices.", fabric->devices.count),
			  "Speed, MTU and cables are not compared, and a port without PFC may go unseen.",
			  "Give --link; or check a folder that also has a cable list or the devices' LLDP tables." });
}
