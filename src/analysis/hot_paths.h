/* The few call paths that account for most samples. Each really ran, and no sample counts for two of them. */
#pragma once

#include "analysis/paths.h"

struct cairn_hot_path {
	uint32_t node; // of the paths: where this one ends
	struct cairn_cost cost; // of the samples that end there, or go on into a callee below the threshold
	uint64_t magnitude; // of the same samples
	bool goes_on; // some of them do go on
};
typedef CAIRN_VEC(struct cairn_hot_path) cairn_hot_paths;

/**
 * Replace the content of @found with the paths that have at least @min_magnitude, dearest first. So that cost which is
 * spread over many cheap callees is not lost, it counts for the last function on their way that reaches the threshold.
 */
CAIRN_MUST_USE struct cairn_error *cairn_find_hot_paths(const struct cairn_paths *paths, uint64_t min_magnitude,
							cairn_hot_paths *found);

/**
 * Among the outermost calls of the functions that are set in @wanted, by falling cost, the one that follows the node
 * @after. That is the dearest if @after is CAIRN_NONE or the last, and CAIRN_NONE if there are none.
 */
uint32_t cairn_next_hot_call(const struct cairn_paths *paths, const bool *wanted, uint32_t after);
