/* The selected stacks as one prefix tree of shown functions, with the whole shape applied. */
#pragma once

#include "analysis/filter.h"

/**
 * Nodes are in preorder: a parent comes before its children, and the subtree of n is the nodes from n up to end[n].
 * Only nodes with a selected sample at or below them exist. No sample ends at the root, CAIRN_ROOT.
 * The order of siblings means nothing; tree.h sorts them.
 */
struct cairn_paths {
	const struct cairn_selection *selection;
	size_t count;
	struct cairn_stack_node *nodes; // keys are functions of the display
	uint32_t *end;
	struct cairn_cost *total; // over all events this is a mixture: add up `of_sample` instead
	uint64_t *magnitude; // NULL without negative weights; see cairn_paths_magnitude()
	uint32_t *of_sample; // for each sample of the profile its node, or CAIRN_NONE if it is not selected
	uint32_t *calls, *first_call; // private: the nodes by function, after cairn_paths_index()
};

CAIRN_MUST_USE struct cairn_error *cairn_paths_init(struct cairn_paths *paths, const struct cairn_selection *selection);

void cairn_paths_clear(struct cairn_paths *paths);

/** Make questions about one function quick, for a caller that will ask many. Takes four bytes a node. */
CAIRN_MUST_USE struct cairn_error *cairn_paths_index(struct cairn_paths *paths);

/** Replace the content of @calls with the nodes of @function, in order. That of CAIRN_NONE is the root. */
CAIRN_MUST_USE struct cairn_error *cairn_paths_calls(const struct cairn_paths *paths, uint32_t function,
						     cairn_ids *calls);

/** While going through @calls, which lie far apart: start fetching what comes some way after number @index. */
static inline void cairn_paths_prefetch(const struct cairn_paths *paths, const cairn_ids *calls, size_t index)
{
	const size_t distance = 16;
	if (index + distance >= calls->count)
		return;
	__builtin_prefetch(&paths->nodes[calls->items[index + distance]]);
	__builtin_prefetch(&paths->end[calls->items[index + distance]]);
	__builtin_prefetch(&paths->total[calls->items[index + distance]]);
}

/** Loop with @child as each child of @node. */
#define CAIRN_EACH_CHILD(child, paths, node) \
	for (uint32_t child = (node) + 1; child < (paths)->end[node]; child = (paths)->end[child])

/** The cost of the samples that end at @node. Takes a step for each child. */
struct cairn_cost cairn_paths_self(const struct cairn_paths *paths, uint32_t node);

/** The sum of the absolute weights at and below @node. */
static inline uint64_t cairn_paths_magnitude(const struct cairn_paths *paths, uint32_t node)
{
	return paths->magnitude ? paths->magnitude[node] : (uint64_t)paths->total[node].weight;
}

/** Replace the content of @functions with those on the path to @node, innermost first. */
CAIRN_MUST_USE struct cairn_error *cairn_paths_functions(const struct cairn_paths *paths, uint32_t node,
							 cairn_ids *functions);

/** The samples in which one function calls another directly, each counted once. */
struct cairn_edge {
	uint32_t caller; // CAIRN_NONE where the callee is the outermost frame
	uint32_t callee;
	struct cairn_cost cost;
};
typedef CAIRN_VEC(struct cairn_edge) cairn_edges;

/** Put the dearest first. */
void cairn_edges_sort(cairn_edges *edges);

/**
 * Replace the content of @edges with those from @caller to @callee, dearest first. CAIRN_NONE stands for any function,
 * so (CAIRN_NONE, f) gives the callers of f and (CAIRN_NONE, CAIRN_NONE) the whole graph.
 */
CAIRN_MUST_USE struct cairn_error *cairn_paths_edges(const struct cairn_paths *paths, uint32_t caller, uint32_t callee,
						     cairn_edges *edges);
