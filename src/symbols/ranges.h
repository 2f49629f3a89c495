/* Ranges of addresses that may nest, and finding the innermost one at an address. */
#pragma once

#include "base/vec.h"

struct cairn_range {
	uint64_t start, end; // end exclusive
	uint32_t value; // the owner's
	uint32_t outer; // set by cairn_ranges_link(): the last earlier range that reaches past `start`, or CAIRN_NONE
};

/** Add ranges, sort, link, then find. */
typedef CAIRN_VEC(struct cairn_range) cairn_ranges;

static inline CAIRN_MUST_USE struct cairn_error *cairn_ranges_add(cairn_ranges *ranges, uint64_t start, uint64_t end,
								  uint32_t value)
{
	return cairn_vec_push(ranges, (struct cairn_range){ start, end, value, CAIRN_NONE });
}

/** Order by start, keeping the order of equal starts. Linear time. */
CAIRN_MUST_USE struct cairn_error *cairn_ranges_sort(cairn_ranges *ranges);

/** Set each `outer` of sorted @ranges. */
void cairn_ranges_link(cairn_ranges *ranges);

/** The last range that holds @address, or NULL. */
struct cairn_range *cairn_ranges_find(const cairn_ranges *ranges, uint64_t address);

/** How many bytes below and above an address are sure to get the same answer. */
struct cairn_reach {
	uint64_t below, above;
};

/** Stop @reach, which may be NULL, from crossing @edge: the first address of something, or the first after it. */
static inline void cairn_reach_clip(struct cairn_reach *reach, uint64_t address, uint64_t edge)
{
	if (reach && edge <= address)
		reach->below = CAIRN_MIN(reach->below, address - edge);
	else if (reach)
		reach->above = CAIRN_MIN(reach->above, edge - address - 1);
}

/** Clip @reach, which may be NULL, to the addresses that lie in just the same ranges as @address. */
void cairn_ranges_clip(const cairn_ranges *ranges, uint64_t address, struct cairn_reach *reach);
