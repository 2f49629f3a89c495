/* Trees to show: top-down or inverted, of everything or of one function. Children are made when a node is opened. */
#pragma once

#include "analysis/paths.h"

enum cairn_direction {
	CAIRN_CALLEES, // top-down
	CAIRN_CALLERS, // inverted
};

struct cairn_tree_node {
	struct cairn_cost total;
	struct cairn_cost self; // of the stacks that end here, in the tree's direction; known once the node is open
	uint64_t magnitude; // the sum of absolute weights, by which children are sorted and pruned
	uint32_t function; // in the display; CAIRN_NONE at the root of a whole tree
	uint32_t parent; // CAIRN_NONE at the root
	uint32_t depth; // 0 at the root
	uint32_t first_child, child_count; // consecutive nodes, dearest first and then by name; 0 until it is open
	uint32_t first_strand, strand_count; // private
	bool is_open;
};

struct cairn_tree {
	const struct cairn_paths *paths;
	enum cairn_direction direction;
	CAIRN_VEC(struct cairn_tree_node) nodes; // CAIRN_ROOT first; opening a node moves them

	/* Private: the parts of the paths that the unopened nodes stand for. */
	CAIRN_VEC(struct cairn_strand) strands, moved;
	uint32_t *child_of_function; // while a node is being opened; else 0
};

/**
 * Start a tree with only its root. With CAIRN_NONE for @function, the root's children are the outermost functions
 * (CAIRN_CALLEES) or those where samples landed (CAIRN_CALLERS). Otherwise the root is @function with its total cost,
 * and the tree merges what lies below, or above, its outermost call in each stack.
 */
CAIRN_MUST_USE struct cairn_error *cairn_tree_init(struct cairn_tree *tree, const struct cairn_paths *paths,
						   enum cairn_direction direction, uint32_t function);

void cairn_tree_clear(struct cairn_tree *tree);

/** Make the children of @node, unless it is open. Takes a step for each distinct path that it merges. */
CAIRN_MUST_USE struct cairn_error *cairn_tree_open(struct cairn_tree *tree, uint32_t node);

/** Which nodes a walk visits. */
struct cairn_pruning {
	uint64_t min_magnitude; // see cairn_share_threshold()
	uint32_t max_depth; // 0 for any
};

/** Open every node that @pruning keeps. */
CAIRN_MUST_USE struct cairn_error *cairn_tree_grow(struct cairn_tree *tree, const struct cairn_pruning *pruning);

/**
 * Walk a new, or grown, tree once without keeping it: move *@node, at first and at the end CAIRN_NONE, to the next node
 * and open that. Only it and its ancestors and their children can then be used, so memory stays small.
 */
CAIRN_MUST_USE struct cairn_error *cairn_tree_step(struct cairn_tree *tree, uint32_t *node,
						   const struct cairn_pruning *pruning);
