#include "analysis/extract.h"

#include <math.h>

#include "profile/merge.h"

/* The source of a merge: the profile with its code and stacks rebuilt. It borrows every other table. */
struct shaper {
	const struct cairn_display *display;
	struct cairn_profile view;
	struct cairn_map nodes; // (root in the view, node in the profile) to node in the view
	cairn_ids innermost; // for each node of the view, the shown function that it ends in
	cairn_ids pending;
};

static void shaper_clear(struct shaper *shaper)
{
	cairn_vec_clear(&shaper->view.strings.texts);
	cairn_table_clear(&shaper->view.functions);
	cairn_table_clear(&shaper->view.frames);
	cairn_table_clear(&shaper->view.locations);
	cairn_stacks_clear(&shaper->view.stacks);
	cairn_vec_clear(&shaper->view.samples);
	cairn_map_clear(&shaper->nodes);
	cairn_vec_clear(&shaper->innermost);
	cairn_vec_clear(&shaper->pending);
}

/* The view's functions are the profile's under their shown names, followed by a marker for each shown function. */
static struct cairn_error *make_functions(struct shaper *shaper)
{
	const struct cairn_display *display = shaper->display;
	const struct cairn_profile *profile = display->profile;
	struct cairn_profile *view = &shaper->view;
	uint32_t first_name = profile->strings.texts.count;
	CAIRN_TRY(cairn_vec_append(&view->strings.texts, profile->strings.texts.items, first_name));
	CAIRN_TRY(cairn_vec_append(&view->functions, profile->functions.items, profile->functions.count));
	for (size_t i = 0; i < profile->functions.count; i++)
		view->functions.items[i].name = first_name + display->of_function[i];
	for (uint32_t i = 0; i < display->functions.count; i++) {
		struct cairn_function marker = { .image = CAIRN_NONE, .flags = CAIRN_FUNCTION_MARKER };
		marker.symbol = marker.name = first_name + i;
		CAIRN_TRY(cairn_vec_push(&view->strings.texts, cairn_display_name(display, i)));
		CAIRN_TRY(cairn_vec_push(&view->functions, marker));
	}
	return NULL;
}

static struct cairn_error *push(struct shaper *shaper, uint32_t *node, uint32_t location, uint32_t innermost)
{
	CAIRN_TRY(cairn_stacks_push(&shaper->view.stacks, node, location));
	return *node == shaper->innermost.count ? cairn_vec_push(&shaper->innermost, innermost) : NULL;
}

static struct cairn_error *push_marker(struct shaper *shaper, uint32_t *node, uint32_t shown)
{
	uint32_t location;
	CAIRN_TRY(cairn_profile_plain_location(&shaper->view, shaper->display->profile->functions.count + shown,
					       &location));
	return push(shaper, node, location, shown);
}

/* Move *@node inwards by what is shown of location @id, which may be nothing. */
static struct cairn_error *push_location(struct shaper *shaper, uint32_t *node, uint32_t id)
{
	const struct cairn_display *display = shaper->display;
	struct cairn_location location = display->profile->locations.items[id];
	location.frame = CAIRN_NONE;
	uint32_t innermost = shaper->innermost.items[*node];
	size_t count;
	const struct cairn_shown_frame *shown = cairn_display_frames(display, id, &count);
	for (size_t i = 0; i < count; i++) {
		if (display->shape.collapse_recursion && shown[i].function == innermost)
			continue;
		struct cairn_frame frame = display->profile->frames.items[shown[i].frame];
		frame.outer = location.frame;
		CAIRN_TRY(cairn_table_intern(&shaper->view.frames, &frame, &location.frame));
		innermost = shown[i].function;
	}
	if (location.frame == CAIRN_NONE)
		return NULL;
	CAIRN_TRY(cairn_table_intern(&shaper->view.locations, &location, &id));
	return push(shaper, node, id, innermost);
}

static struct cairn_error *reshape_sample(struct shaper *shaper, struct cairn_sample *sample)
{
	const struct cairn_stack_node *nodes = shaper->display->profile->stacks.nodes.items;
	uint32_t root = CAIRN_ROOT, owner = cairn_display_split(shaper->display, sample), at = sample->stack;
	if (owner != CAIRN_NONE)
		CAIRN_TRY(push_marker(shaper, &root, owner));
	for (; at != CAIRN_ROOT && cairn_map_get(&shaper->nodes, cairn_pair(root, at)) == CAIRN_NONE;
	     at = nodes[at].parent)
		CAIRN_TRY(cairn_vec_push(&shaper->pending, at));
	sample->stack = at == CAIRN_ROOT ? root : cairn_map_get(&shaper->nodes, cairn_pair(root, at));
	while (shaper->pending.count) {
		at = shaper->pending.items[--shaper->pending.count];
		CAIRN_TRY(push_location(shaper, &sample->stack, nodes[at].key));
		CAIRN_TRY(cairn_map_put(&shaper->nodes, cairn_pair(root, at), sample->stack));
	}
	return sample->stack == CAIRN_ROOT ? push_marker(shaper, &sample->stack, shaper->display->no_frames) : NULL;
}

static struct cairn_error *merge_reshaped(struct cairn_profile *into, const struct cairn_selection *selection)
{
	struct cairn_profile view = *selection->profile, empty = { 0 };
	view.strings = empty.strings;
	view.functions = empty.functions;
	view.frames = empty.frames;
	view.locations = empty.locations;
	view.stacks = empty.stacks;
	view.samples = empty.samples;
	CAIRN_SCOPED(shaper) shaper = { selection->display, view };
	CAIRN_TRY(make_functions(&shaper));
	CAIRN_TRY(cairn_stacks_reset(&shaper.view.stacks));
	CAIRN_TRY(cairn_vec_push(&shaper.innermost, CAIRN_NONE));
	CAIRN_EACH_SELECTED(sample, selection) {
		CAIRN_TRY(cairn_vec_push(&shaper.view.samples, *sample));
		CAIRN_TRY(reshape_sample(&shaper, cairn_vec_last(&shaper.view.samples)));
	}
	return cairn_profile_merge(into, &shaper.view, &(struct cairn_merge_options){ .detail = CAIRN_DETAIL_ADDRESS });
}

/* Counters describe the whole recording. Compared with a part of it, they would report samples as missing. */
static void reduce_counters(struct cairn_profile *copy, const struct cairn_selection *selection)
{
	copy->counters[CAIRN_COUNTER_USER_NS] = copy->counters[CAIRN_COUNTER_KERNEL_NS] = 0;
	copy->counters[CAIRN_COUNTER_UNSEEN_KERNEL_NS] = 0;
	cairn_table_clear(&copy->counted_cpus);
	// Nothing tells where the losses were, so the part gets its share.
	const enum cairn_counter losses[] = { CAIRN_COUNTER_LOST_SAMPLES, CAIRN_COUNTER_THROTTLES };
	uint64_t all = selection->profile->total_count;
	for (size_t i = 0; all && i < CAIRN_COUNT(losses); i++) {
		uint64_t *counter = &copy->counters[losses[i]];
		uint64_t share = (uint64_t)round((double)*counter * (double)selection->total.count / (double)all);
		*counter = CAIRN_MIN(*counter, share);
	}
}

/* Make the copy start and end with the stretch of time that was selected. */
static void clip_time(struct cairn_profile *copy, const struct cairn_selection *selection)
{
	uint64_t *elapsed = &copy->counters[CAIRN_COUNTER_ELAPSED_NS];
	*elapsed = CAIRN_MIN(*elapsed, selection->to) - CAIRN_MIN(*elapsed, selection->from);
	// A date without a start time is that of the first sample, which may be gone.
	bool has_moved = selection->from || selection->rows < selection->profile->samples.count;
	if (!has_moved || !selection->rows || !(copy->start_time || copy->start_unix_ns))
		return;
	copy->start_time = cairn_start_time(selection->profile) + selection->from;
	if (copy->start_unix_ns && __builtin_add_overflow(copy->start_unix_ns, selection->from, &copy->start_unix_ns))
		copy->start_unix_ns = 0;
}

struct cairn_error *cairn_extract(const struct cairn_selection *selection, struct cairn_profile **out)
{
	const struct cairn_shape *shape = &selection->display->shape;
	struct cairn_merge_options selected = { .detail = CAIRN_DETAIL_ADDRESS, .keep = selection->keep };
	CAIRN_AUTO(cairn_profile) copy = NULL;
	CAIRN_TRY(cairn_profile_new(&copy));
	if (shape->hide.count || shape->collapse_recursion || shape->no_inline || shape->no_demangle ||
	    shape->short_names || shape->split)
		CAIRN_TRY(merge_reshaped(copy, selection));
	else
		CAIRN_TRY(cairn_profile_merge(copy, selection->profile, &selected));
	if (selection->rows < selection->profile->samples.count)
		reduce_counters(copy, selection);
	clip_time(copy, selection);
	*out = CAIRN_MOVE(copy);
	return NULL;
}
