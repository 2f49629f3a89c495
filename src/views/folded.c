/* Folded stacks: a line for each distinct stack of bare names, outermost first, in order of name. */
#include "analysis/paths.h"
#include "base/bounds.h"
#include "views/export.h"

/* A node of the paths that waits to be written. Those with one depth and name make up one stack. */
struct visit {
	uint32_t node, name;
	size_t prefix_length; // of the line before its name
};

struct folder {
	struct cairn_paths paths;
	struct cairn_strings names; // only to number them
	struct cairn_text spellings; // as they are written, each ending in a NUL
	CAIRN_VEC(size_t) starts; // in those, by number
	uint32_t *name_of; // for each function; ids follow the display's order
	CAIRN_VEC(struct visit) pending, children;
	struct cairn_text line;
};

static void folder_clear(struct folder *folder)
{
	cairn_paths_clear(&folder->paths);
	cairn_strings_clear(&folder->names);
	cairn_text_clear(&folder->spellings);
	cairn_vec_clear(&folder->starts);
	free(folder->name_of);
	cairn_vec_clear(&folder->pending);
	cairn_vec_clear(&folder->children);
	cairn_text_clear(&folder->line);
}

/* The format has no escapes: ';' would split a frame, and a line that starts with '#' or a space reads differently. */
static struct cairn_error *make_names(struct folder *folder, const struct cairn_display *display)
{
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	CAIRN_TRY_ALLOC(folder->name_of, display->functions.count);
	for (uint32_t i = 0; i < display->functions.count; i++) {
		const char *name = cairn_display_name(display, i);
		cairn_text_truncate(&safe, 0);
		if (*name == '#' || *name == ' ')
			cairn_text_printf(&safe, "\\x%02x", *name++);
		cairn_text_add_safe(&safe, name);
		CAIRN_TRY(cairn_text_error(&safe));
		CAIRN_VEC_EACH(byte, &safe.bytes)
			*byte = *byte == ';' ? ':' : *byte;
		// Escapes can make a name too long to intern, but then the raw one tells it apart as well.
		const char *key =
			safe.bytes.count > CAIRN_MAX_NAME ? cairn_display_name(display, i) : cairn_text_get(&safe);
		CAIRN_TRY(cairn_strings_intern(&folder->names, key, strlen(key), &folder->name_of[i]));
		if (folder->name_of[i] == folder->starts.count) {
			CAIRN_TRY(cairn_vec_push(&folder->starts, folder->spellings.bytes.count));
			cairn_text_add(&folder->spellings, cairn_text_get(&safe), safe.bytes.count + 1);
		}
	}
	return cairn_text_error(&folder->spellings);
}

static int compare_visits(const void *left, const void *right)
{
	const struct visit *a = left, *b = right;
	return CAIRN_COMPARE(b->name, a->name);
}

/* Take the next stack's nodes from the end of `pending`, put their children there, and give their own cost. */
static struct cairn_error *descend(struct folder *folder, struct cairn_cost *self)
{
	const struct cairn_paths *paths = &folder->paths;
	struct visit first = *cairn_vec_last(&folder->pending);
	folder->children.count = 0;
	while (folder->pending.count && cairn_vec_last(&folder->pending)->name == first.name &&
	       cairn_vec_last(&folder->pending)->prefix_length == first.prefix_length) {
		uint32_t node = folder->pending.items[--folder->pending.count].node;
		cairn_cost_add(self, cairn_paths_self(paths, node));
		CAIRN_EACH_CHILD(child, paths, node) {
			struct visit visit = { child, folder->name_of[paths->nodes[child].key],
					       folder->line.bytes.count };
			CAIRN_TRY(cairn_vec_push(&folder->children, visit));
		}
	}
	cairn_vec_sort(&folder->children, compare_visits);
	return cairn_vec_append(&folder->pending, folder->children.items, folder->children.count);
}

static struct cairn_error *write_folded(const struct cairn_export *export)
{
	const struct cairn_selection *selection = export->selection;
	if (export->options->samples && !cairn_selection_has_counts(selection))
		return cairn_error_new(CAIRN_ERROR_USAGE, "this event has weights but no counts: leave out --samples");
	CAIRN_SCOPED(folder) folder = { 0 };
	CAIRN_TRY(cairn_paths_init(&folder.paths, selection));
	CAIRN_TRY(make_names(&folder, selection->display));
	uint32_t scale = export->options->samples ? 0 : selection->profile->events.items[selection->event].scale;

	CAIRN_TRY(cairn_vec_push(&folder.pending, (struct visit){ CAIRN_ROOT, CAIRN_NONE, 0 }));
	while (folder.pending.count) {
		struct visit visit = *cairn_vec_last(&folder.pending);
		cairn_text_truncate(&folder.line, visit.prefix_length);
		if (visit.node != CAIRN_ROOT) {
			const char *name = cairn_text_get(&folder.spellings) + folder.starts.items[visit.name];
			cairn_text_add(&folder.line, name, strlen(name));
			cairn_text_add(&folder.line, ";", 1);
			CAIRN_TRY(cairn_text_error(&folder.line));
		}
		struct cairn_cost self = { 0 };
		CAIRN_TRY(descend(&folder, &self));
		int64_t value = export->options->samples ? (int64_t)self.count : self.weight;
		if (value) {
			fwrite(cairn_text_get(&folder.line), 1, folder.line.bytes.count - 1, export->out);
			fprintf(export->out, " %s\n", cairn_format_exact(value, scale).text);
		}
	}
	return NULL;
}

const struct cairn_exporter cairn_folded_exporter = {
	.name = "folded",
	.extensions = { ".folded", ".collapsed" },
	.write = write_folded,
};
