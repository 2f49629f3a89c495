/*
 * Numbering a tree so that each subtree is a run of consecutive numbers. One pass in that order then counts a sample
 * once per key, however deep the recursion: a node counts unless it lies before the end of the last that did.
 */
#pragma once

#include "profile/stacks.h"

/**
 * Give each of the @count @nodes its number in @positions, and in the zeroed @ends the number that follows its subtree.
 * Siblings keep their order.
 */
static inline void cairn_preorder(const struct cairn_stack_node *nodes, size_t count, uint32_t *positions,
				  uint32_t *ends)
{
	// Until its turn in the second pass, a node's entry in `ends` counts its descendants.
	for (size_t i = count - 1; i > 0; i--)
		ends[nodes[i].parent] += ends[i] + 1;
	// From then on it is the next free number below that node.
	positions[CAIRN_ROOT] = 0;
	ends[CAIRN_ROOT] = 1;
	for (size_t i = 1; i < count; i++) {
		positions[i] = ends[nodes[i].parent];
		ends[nodes[i].parent] += ends[i] + 1;
		ends[i] = positions[i] + 1;
	}
}
