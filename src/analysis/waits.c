#include "analysis/waits.h"

bool cairn_is_system_image(const struct cairn_profile *profile, uint32_t image)
{
	static const char *const libraries[] = { "libc.so", "libc-", "libpthread", "libstdc++", "libc++", "ld-" };
	if (image == CAIRN_NONE)
		return false;
	const struct cairn_image *row = &profile->images.items[image];
	for (size_t i = 0; i < CAIRN_COUNT(libraries); i++)
		if (cairn_starts_with(cairn_base_name(cairn_profile_text(profile, row->path)), libraries[i]))
			return true;
	return row->kind != CAIRN_IMAGE_FILE && row->kind != CAIRN_IMAGE_JIT;
}

static bool is_marker(const struct cairn_display *display, uint32_t function)
{
	return display->functions.items[function].flags & CAIRN_FUNCTION_MARKER;
}

bool cairn_is_wait(const struct cairn_display *display, uint32_t function)
{
	const char *name = cairn_display_name(display, function);
	return is_marker(display, function) && (strcmp(name, CAIRN_BLOCKED) == 0 || strcmp(name, CAIRN_RUNNABLE) == 0);
}

uint32_t cairn_waiter_of(const struct cairn_paths *paths, uint32_t node)
{
	const struct cairn_display *display = paths->selection->display;
	struct cairn_stack_node at = paths->nodes[paths->nodes[node].parent];
	while (at.key != CAIRN_NONE && at.parent != CAIRN_ROOT && !is_marker(display, paths->nodes[at.parent].key) &&
	       cairn_is_system_image(display->profile, display->functions.items[at.key].image))
		at = paths->nodes[at.parent];
	return at.key;
}

struct cairn_error *cairn_find_waiters(const struct cairn_paths *paths, uint32_t wait, cairn_edges *edges)
{
	CAIRN_SCOPED(cairn_map) index = { 0 };
	CAIRN_AUTO_VEC cairn_ids calls = { 0 };
	edges->count = 0;
	CAIRN_TRY(cairn_paths_calls(paths, wait, &calls));
	CAIRN_VEC_EACH(node, &calls) {
		uint32_t waiter = cairn_waiter_of(paths, *node);
		if (waiter == CAIRN_NONE)
			continue;
		if (cairn_map_get(&index, waiter) == CAIRN_NONE) {
			CAIRN_TRY(cairn_map_put(&index, waiter, (uint32_t)edges->count));
			CAIRN_TRY(cairn_vec_push(edges, (struct cairn_edge){ waiter, wait }));
		}
		cairn_cost_add(&edges->items[cairn_map_get(&index, waiter)].cost, cairn_paths_self(paths, *node));
	}
	cairn_edges_sort(edges);
	return NULL;
}
