// SPDX-License-Identifier: GPL-2.0
/* losslessctl check: from files and folders to a fabric. */

#include <fts.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "vendor/cabling.h"
#include "vendor/formats.h"

#define CONFIGURATION	".cfg|.conf|.config|.cfg.*|.conf.*|.set|.sh"
#define LAB_RESULTS	"lab-results"
#define NEVER_A_DEVICE	".md|.rst|.html|.pdf|.png|.jpg|.svg|.py|.j2|.xlsx|.bak|.orig|.old|.swp"

#define COPY_IN_PATH	"(^|[^a-z])(archived?|archives|backups?|bak|old|orig|prev|previous|history|copy)([^a-z]|$)|" \
			"(19|20)[0-9]{2}[-_./]?[01][0-9][-_./]?[0-3][0-9]"

/* A device that has been read, and may yet give way to another of its host name. */
struct candidate {
	struct device *dev;
	unsigned int notes;
	bool is_copy, is_named;		/* by its path in a folder; on the command line */
};

struct loader {
	struct fabric *fabric;
	const struct args *args;
	struct index candidates;	/* by their files */
	struct index others;		/* sources that are no configuration */
};

static struct device *new_device(const struct args *args)
{
	struct device *dev = keep(sizeof(*dev));

	memory_new_allowance();
	prepare_device(dev, args);
	dev->for_check = true;
	return dev;
}

/* A switch may itself be called "backup-1", so its own name is no sign. */
static bool is_copy(const char *path, const char *hostname)
{
	char *rest = keep_string(path), *name;
	regex_t pattern;
	bool found;

	name = *hostname ? strcasestr(basename(rest), hostname) : NULL;
	if (name)
		memset(name, '/', strlen(hostname));
	if (regcomp(&pattern, COPY_IN_PATH, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return refuse("out of memory");
	found = !regexec(&pattern, rest, 0, NULL, 0);
	regfree(&pattern);
	return found;
}

/* @path is that within its folder, or NULL for an operand. */
static void add_candidate(struct loader *l, struct device *dev, const char *path)
{
	struct candidate *c = keep(sizeof(*c));

	*c = (struct candidate) { dev, withdraw_notes(&dev->gaps),
				  path && dev->hostname && is_copy(path, dev->hostname), !path };
	index_add(&l->candidates, dev->whole.file, c);
}

/* "a.json,b.json" is one device, unless a file has that very name. */
static bool load_operand(struct loader *l, const char *operand)
{
	struct device *dev = new_device(l->args);
	char *rest = keep_string(operand);
	struct index paths = {};

	if (index_find(&l->candidates, operand))
		return refuse("%s is given twice; give each device once", operand);
	while (rest)
		index_add(&paths, NULL, strsep(&rest, access(operand, F_OK) ? "," : ""));
	if (refused() || !load_operands(dev, (char **)paths.items, paths.count))
		return false;
	add_candidate(l, dev, NULL);
	return true;
}

static void add_unreadable(struct fabric *fabric, const char *path, const struct note *why)
{
	struct device *dev = keep(sizeof(*dev));

	dev->whole.file = path;
	dev->refusal = why;
	index_add(&fabric->unreadable, NULL, dev);
}

static const char *own_name(const struct candidate *c)
{
	return c->dev->hostname && !is_factory_name(c->dev->hostname) ?
	       lower_case(c->dev->hostname) : NULL;
}

/* Of a folder's files with one host name only one is checked: the first that is no copy. */
static void accept_devices(struct loader *l)
{
	struct index live = {};
	struct candidate *c;

	index_for_each(c, &l->candidates) {
		const char *name = own_name(c);
		const struct candidate *other = name ? index_find(&live, name) : NULL;

		if (name && (!other || (other->is_copy && !c->is_copy)))
			index_add(&live, name, c);
	}
	index_for_each(c, &l->candidates) {
		const struct candidate *taken = own_name(c) ? index_find(&live, own_name(c)) : c;
		struct device *dev = c->dev;
		struct note *why;

		if (taken == c || c->is_named) {
			if (c->notes)
				note(NOTE_WARNING, &dev->whole,
				     "not all of it carries over exactly; \"losslessctl import\" has %u note%s on that",
				     c->notes, c->notes == 1 ? "" : "s");
			add_device(l->fabric, dev);
		} else if (c->is_copy && !taken->is_copy) {
			note(NOTE_WARNING, &dev->whole,
			     "it is taken for an old copy of %s, which is called %s too, and is passed over",
			     taken->dev->whole.file, dev->hostname);
		} else {
			why = keep(sizeof(*why));
			why->at = dev->whole;
			why->message = keep_format("Both %s and %s are called %s, and nothing tells which is live; only the first is checked",
						   taken->dev->whole.file, dev->whole.file,
						   dev->hostname);
			add_unreadable(l->fabric, dev->whole.file, why);
		}
	}
}

/* Without any sign of a dialect, only its name or its words tell that it should have had one. */
static bool looks_like_device(const char *path, const struct source *src)
{
	const char *name = basename(path), *extension = strchr(name, '.');

	for (; extension; extension = strchr(extension + 1, '.'))
		if (is_word(extension, CONFIGURATION) && !is_word(name, "ansible.cfg") &&
		    (!src || !is_word(extension, ".sh")))
			return true;
	return src ? has_evidence(src) : access(path, R_OK);
}

/* One that cannot be read becomes a finding. The first @top bytes of @path are the folder. */
static void load_found(struct loader *l, const char *path, size_t top)
{
	struct device *dev = new_device(l->args);
	const struct note *refusal;
	struct index gaps = {};
	struct source *src;
	bool wanted;

	hold_refusal();
	src = read_source(path);
	wanted = looks_like_device(path, src);
	if (src && wanted) {
		index_add(&dev->sources, NULL, src);
		read_device(dev);
	}
	refusal = take_refusal();

	if (wanted && !refusal)
		return add_candidate(l, dev, path + top);
	withdraw_notes(&gaps);
	if (wanted)
		add_unreadable(l->fabric, path, refusal);
	else if (src && !refusal)
		index_add(&l->others, NULL, src);
	else
		note(NOTE_WARNING, &(struct place) { .file = path },
		     "it is no text, and is passed over");
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static bool load_folder(struct loader *l, char *path)
{
	FTS *tree = fts_open((char *[]) { path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
	FTSENT *e;

	if (!tree)
		return refuse("cannot open %s: %m", path);
	while ((e = fts_read(tree))) {
		if (e->fts_level &&
		    (*e->fts_name == '.' || e->fts_name[e->fts_namelen - 1] == '~' ||
		     !strcmp(e->fts_name, LAB_RESULTS) || is_word(strrchr(e->fts_name, '.'), NEVER_A_DEVICE)))
			fts_set(tree, e, FTS_SKIP);
		else if (e->fts_info == FTS_F || e->fts_info == FTS_DNR || e->fts_info == FTS_NS ||
			 e->fts_info == FTS_SLNONE)
			load_found(l, keep_string(e->fts_path), strlen(path));
	}
	fts_close(tree);
	l->fabric->from_folder = true;
	return true;
}

/* Return: whether it was of any use. */
static bool read_links(struct fabric *fabric, const struct source *src, bool cables)
{
	const struct note *refusal;
	bool used;

	hold_refusal();
	used = cables ? read_cable_list(fabric, src) : read_lldp_tables(fabric, src, NULL);
	refusal = take_refusal();
	if (refusal)
		add_unreadable(fabric, src->whole.file, refusal);
	return used;
}

/* What the devices have seen counts before what was planned, and that before any guess. */
static void find_links(struct loader *l)
{
	struct index rest = {};
	struct source *src;
	struct device *dev;

	index_for_each(dev, &l->fabric->devices)
		index_for_each(src, &dev->sources)
			read_lldp_tables(l->fabric, src, dev);
	index_for_each(src, &l->others)
		if (has_extension(src, ".csv|.tsv") ||
		    !read_links(l->fabric, src, false))
			index_add(&rest, NULL, src);
	index_for_each(src, &rest)
		if (!read_links(l->fabric, src, true))
			note(NOTE_WARNING, &src->whole,
			     "it is no configuration, and is passed over");
	add_known_neighbours(l->fabric);
	guess_links(l->fabric);
	index_for_each(dev, &l->fabric->devices)
		name_neighbours(dev);
}

bool fabric_of_files(struct fabric *fabric, const struct args *args)
{
	struct loader l = { .fabric = fabric, .args = args };
	const char *link;
	struct stat st;

	new_device(args);
	for (int i = 0; i < args->n_operands && !refused(); i++) {
		if (!stat(args->operands[i], &st) && S_ISDIR(st.st_mode))
			load_folder(&l, args->operands[i]);
		else
			load_operand(&l, args->operands[i]);
	}
	memory_new_allowance();
	accept_devices(&l);
	index_for_each(link, &args->links)
		if (refused() || !add_named_link(fabric, link))
			return false;
	if (refused())
		return false;
	find_links(&l);
	sort_out_ports(fabric);
	return true;
}
