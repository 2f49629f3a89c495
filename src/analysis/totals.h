/* Self and total cost of each function, line, image, process, thread or CPU. No tree is built for them. */
#pragma once

#include "analysis/filter.h"

enum cairn_group {
	CAIRN_GROUP_FUNCTION,
	CAIRN_GROUP_LINE, // needs CAIRN_DETAIL_ADDRESS; code without lines has a row for each function
	CAIRN_GROUP_IMAGE,
	CAIRN_GROUP_PROCESS,
	CAIRN_GROUP_THREAD,
	CAIRN_GROUP_CPU,
};

/** Strings are raw bytes, and last as long as the totals and the display. */
struct cairn_row {
	struct cairn_cost self; // of the samples that landed here
	struct cairn_cost total; // of those that have it anywhere in their stack, each counted once
	const char *name; // of the function; "file:line"; the image's file name; see cairn_owner_name()
	uint32_t id; // a function of the display, a frame on that line (or CAIRN_NONE), an image, an owner (owners.h)
	uint32_t function; // in the display, for functions and lines; else CAIRN_NONE
	uint32_t image; // or CAIRN_NONE
};

struct cairn_totals {
	/** Until they are sorted, rows of functions are indexed by function, and those of owners by owner. */
	CAIRN_VEC(struct cairn_row) rows;
	struct cairn_strings names;
};

CAIRN_MUST_USE struct cairn_error *cairn_totals_init(struct cairn_totals *totals,
						     const struct cairn_selection *selection, enum cairn_group group);

void cairn_totals_clear(struct cairn_totals *totals);

enum cairn_sort {
	CAIRN_SORT_SELF,
	CAIRN_SORT_TOTAL,
};

/** Drop the rows without cost and put the dearest first. Ties go by the other cost, then by name. */
void cairn_totals_sort(struct cairn_totals *totals, enum cairn_sort sort);
