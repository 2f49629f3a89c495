#include "analysis/totals.h"

#include "analysis/owners.h"
#include "analysis/remarks.h"
#include "analysis/tally.h"

static struct cairn_error *add_row(struct cairn_totals *totals, const char *name, uint32_t id, uint32_t function,
				   uint32_t image)
{
	return cairn_vec_push(&totals->rows,
			      (struct cairn_row){ .name = name, .id = id, .function = function, .image = image });
}

static struct cairn_error *group_by_owner(struct cairn_totals *totals, const struct cairn_selection *selection,
					  enum cairn_split kind)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	size_t count = cairn_owner_count(selection->profile, kind);
	for (uint32_t owner = 0; owner < count; owner++) {
		const char *name;
		cairn_text_truncate(&text, 0);
		cairn_owner_name(selection->profile, kind, count, owner, &text);
		CAIRN_TRY(cairn_keep_text(&totals->names, &text, &name));
		CAIRN_TRY(add_row(totals, name, owner, CAIRN_NONE, CAIRN_NONE));
	}
	CAIRN_EACH_SELECTED(sample, selection)
		cairn_cost_add(&totals->rows.items[cairn_owner_of(selection->profile, kind, count, sample)].self,
			       cairn_sample_cost(sample));
	CAIRN_VEC_EACH(row, &totals->rows)
		row->total = row->self;
	return NULL;
}

/* Each of the next three adds rows and sets @keys to the row of each shown frame. */

static struct cairn_error *key_by_function(struct cairn_totals *totals, const struct cairn_display *display,
					   uint32_t *keys)
{
	for (uint32_t id = 0; id < display->no_frames; id++)
		CAIRN_TRY(add_row(totals, cairn_display_name(display, id), id, id, display->functions.items[id].image));
	for (size_t i = 0; i < display->frames.count; i++)
		keys[i] = display->frames.items[i].function;
	return NULL;
}

static struct cairn_error *key_by_line(struct cairn_totals *totals, const struct cairn_display *display, uint32_t *keys)
{
	const struct cairn_profile *profile = display->profile;
	CAIRN_SCOPED(cairn_map) places = { 0 }, rows = { 0 };
	CAIRN_SCOPED(cairn_text) text = { 0 };
	for (size_t i = 0; i < display->frames.count; i++) {
		struct cairn_shown_frame shown = display->frames.items[i];
		const struct cairn_frame *frame = &profile->frames.items[shown.frame];
		const struct cairn_shown_function *function = &display->functions.items[shown.function];
		// A line is the first frame seen on it; the lines of one function have one row each.
		uint32_t line = CAIRN_NONE;
		if (frame->file && frame->line) {
			line = cairn_map_get(&places, cairn_pair(frame->file, frame->line));
			line = line == CAIRN_NONE ? shown.frame : line;
			CAIRN_TRY(cairn_map_put(&places, cairn_pair(frame->file, frame->line), line));
		}
		keys[i] = cairn_map_get(&rows, cairn_pair(shown.function, line));
		if (keys[i] != CAIRN_NONE)
			continue;
		const char *name = function->name;
		if (line != CAIRN_NONE) {
			cairn_text_truncate(&text, 0);
			cairn_text_printf(&text, "%s:%u", cairn_profile_text(profile, frame->file), frame->line);
			CAIRN_TRY(cairn_keep_text(&totals->names, &text, &name));
		}
		keys[i] = (uint32_t)totals->rows.count;
		CAIRN_TRY(cairn_map_put(&rows, cairn_pair(shown.function, line), keys[i]));
		CAIRN_TRY(add_row(totals, name, line, shown.function, function->image));
	}
	return NULL;
}

static struct cairn_error *key_by_image(struct cairn_totals *totals, const struct cairn_display *display,
					uint32_t *keys)
{
	const struct cairn_profile *profile = display->profile;
	for (uint32_t id = 0; id < profile->images.count; id++) {
		const char *name = cairn_base_name(cairn_profile_text(profile, profile->images.items[id].path));
		CAIRN_TRY(add_row(totals, *name ? name : CAIRN_UNKNOWN, id, CAIRN_NONE, id));
	}
	CAIRN_TRY(add_row(totals, CAIRN_UNKNOWN, CAIRN_NONE, CAIRN_NONE, CAIRN_NONE));
	// Markers such as [blocked] are not code of an unknown image, so each has a row.
	CAIRN_AUTO_FREE uint32_t *of_function = NULL;
	CAIRN_TRY_ALLOC(of_function, display->no_frames);
	for (uint32_t id = 0; id < display->no_frames; id++) {
		const struct cairn_shown_function *function = &display->functions.items[id];
		of_function[id] = (uint32_t)CAIRN_MIN(function->image, profile->images.count);
		if (function->flags & CAIRN_FUNCTION_MARKER) {
			of_function[id] = (uint32_t)totals->rows.count;
			CAIRN_TRY(add_row(totals, function->name, CAIRN_NONE, CAIRN_NONE, CAIRN_NONE));
		}
	}
	for (size_t i = 0; i < display->frames.count; i++)
		keys[i] = of_function[display->frames.items[i].function];
	return NULL;
}

/* The frames of a split are functions like any other. They take the cost of samples with no other frame. */
static struct cairn_error *add_split_rows(struct cairn_totals *totals, const struct cairn_selection *selection)
{
	const struct cairn_display *display = selection->display;
	const struct cairn_stacks *stacks = &selection->profile->stacks;
	for (uint32_t id = display->no_frames + 1; id < display->functions.count; id++)
		CAIRN_TRY(add_row(totals, cairn_display_name(display, id), id, id, CAIRN_NONE));
	CAIRN_AUTO_FREE bool *has_frames = NULL;
	CAIRN_TRY_ALLOC(has_frames, stacks->nodes.count);
	for (size_t node = 1; node < stacks->nodes.count; node++) {
		size_t count;
		cairn_display_frames(display, stacks->nodes.items[node].key, &count);
		has_frames[node] = count || has_frames[stacks->nodes.items[node].parent];
	}
	CAIRN_EACH_SELECTED(sample, selection) {
		struct cairn_row *row = &totals->rows.items[cairn_display_split(display, sample)];
		cairn_cost_add(&row->total, cairn_sample_cost(sample));
		if (!has_frames[sample->stack])
			cairn_cost_add(&row->self, cairn_sample_cost(sample));
	}
	struct cairn_row *no_frames = &totals->rows.items[display->no_frames];
	no_frames->self = no_frames->total = (struct cairn_cost){ 0 };
	return NULL;
}

static struct cairn_error *group_by_frame(struct cairn_totals *totals, const struct cairn_selection *selection,
					  enum cairn_group group)
{
	const struct cairn_display *display = selection->display;
	CAIRN_AUTO_FREE uint32_t *keys = NULL;
	CAIRN_TRY_ALLOC(keys, display->frames.count);
	CAIRN_TRY(group == CAIRN_GROUP_FUNCTION ? key_by_function(totals, display, keys)
		  : group == CAIRN_GROUP_LINE   ? key_by_line(totals, display, keys)
						: key_by_image(totals, display, keys));
	CAIRN_AUTO_FREE struct cairn_tally *tallies = NULL;
	CAIRN_TRY(cairn_tally(selection, keys, totals->rows.count, &tallies));
	CAIRN_TRY(add_row(totals, CAIRN_NO_FRAMES, group == CAIRN_GROUP_FUNCTION ? display->no_frames : CAIRN_NONE,
			  group == CAIRN_GROUP_IMAGE ? CAIRN_NONE : display->no_frames, CAIRN_NONE));
	for (size_t i = 0; i < totals->rows.count; i++) {
		totals->rows.items[i].self = tallies[i].self;
		totals->rows.items[i].total = tallies[i].total;
	}
	return group == CAIRN_GROUP_FUNCTION && display->shape.split ? add_split_rows(totals, selection) : NULL;
}

struct cairn_error *cairn_totals_init(struct cairn_totals *totals, const struct cairn_selection *selection,
				      enum cairn_group group)
{
	*totals = (struct cairn_totals){ 0 };
	switch (group) {
	case CAIRN_GROUP_PROCESS:
		return group_by_owner(totals, selection, CAIRN_SPLIT_PROCESS);
	case CAIRN_GROUP_THREAD:
		return group_by_owner(totals, selection, CAIRN_SPLIT_THREAD);
	case CAIRN_GROUP_CPU:
		return group_by_owner(totals, selection, CAIRN_SPLIT_CPU);
	default:
		return group_by_frame(totals, selection, group);
	}
}

void cairn_totals_clear(struct cairn_totals *totals)
{
	cairn_vec_clear(&totals->rows);
	cairn_strings_clear(&totals->names);
}

static int compare_names(const struct cairn_row *a, const struct cairn_row *b)
{
	int order = CAIRN_COMPARE(a->function, b->function);
	order = order ? order : strcmp(a->name, b->name);
	return order ? order : CAIRN_COMPARE(a->id, b->id);
}

static int compare_self(const void *left, const void *right)
{
	const struct cairn_row *a = left, *b = right;
	int order = cairn_cost_compare(a->self, b->self);
	order = order ? order : cairn_cost_compare(a->total, b->total);
	return order ? order : compare_names(a, b);
}

static int compare_total(const void *left, const void *right)
{
	const struct cairn_row *a = left, *b = right;
	int order = cairn_cost_compare(a->total, b->total);
	order = order ? order : cairn_cost_compare(a->self, b->self);
	return order ? order : compare_names(a, b);
}

void cairn_totals_sort(struct cairn_totals *totals, enum cairn_sort sort)
{
	size_t kept = 0;
	CAIRN_VEC_EACH(row, &totals->rows)
		if (!cairn_cost_is_zero(row->total) || !cairn_cost_is_zero(row->self))
			totals->rows.items[kept++] = *row;
	totals->rows.count = kept;
	cairn_vec_sort(&totals->rows, sort == CAIRN_SORT_SELF ? compare_self : compare_total);
}
