#include "analysis/hot_paths.h"

static int compare_paths(const void *left, const void *right)
{
	const struct cairn_hot_path *a = left, *b = right;
	int order = CAIRN_COMPARE(b->magnitude, a->magnitude);
	return order ? order : CAIRN_COMPARE(a->node, b->node);
}

struct cairn_error *cairn_find_hot_paths(const struct cairn_paths *paths, uint64_t min_magnitude,
					 cairn_hot_paths *found)
{
	found->count = 0;
	min_magnitude = CAIRN_MAX(min_magnitude, 1);
	for (uint32_t node = 1; node < paths->count;) {
		struct cairn_hot_path path = { node, paths->total[node], cairn_paths_magnitude(paths, node) };
		if (path.magnitude < min_magnitude) {
			node = paths->end[node];
			continue;
		}
		CAIRN_EACH_CHILD(child, paths, node) {
			if (cairn_paths_magnitude(paths, child) < min_magnitude) {
				path.goes_on = true;
				continue;
			}
			cairn_cost_subtract(&path.cost, paths->total[child]);
			path.magnitude -= cairn_paths_magnitude(paths, child);
		}
		if (path.magnitude >= min_magnitude)
			CAIRN_TRY(cairn_vec_push(found, path));
		node++;
	}
	cairn_vec_sort(found, compare_paths);
	return NULL;
}

static bool precedes(const struct cairn_paths *paths, uint32_t a, uint32_t b)
{
	uint64_t first = cairn_paths_magnitude(paths, a), second = cairn_paths_magnitude(paths, b);
	return first != second ? first > second : a < b;
}

uint32_t cairn_next_hot_call(const struct cairn_paths *paths, const bool *wanted, uint32_t after)
{
	uint32_t dearest = CAIRN_NONE, next = CAIRN_NONE;
	for (uint32_t node = 1; node < paths->count;) {
		if (!wanted[paths->nodes[node].key]) {
			node++;
			continue;
		}
		if (dearest == CAIRN_NONE || precedes(paths, node, dearest))
			dearest = node;
		if (after != CAIRN_NONE && precedes(paths, after, node) &&
		    (next == CAIRN_NONE || precedes(paths, node, next)))
			next = node;
		node = paths->end[node];
	}
	return next == CAIRN_NONE ? dearest : next;
}
