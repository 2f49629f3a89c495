/* Where functions begin and end according to .eh_frame, which stripping leaves in place. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/ranges.h"

/** Zero it to start; it is filled on first use. */
struct cairn_eh_bounds {
	bool loaded;
	struct cairn_section frames;
	struct cairn_cursor table; // the linker's sorted pairs of start and entry, relative to `table_base`
	uint64_t table_base;
	cairn_ranges ranges; // every entry, for a file without that table
};

/** Set *@function to the function of @file that holds @address, or to an empty range. Clips @reach. */
CAIRN_MUST_USE struct cairn_error *cairn_eh_bounds_find(struct cairn_eh_bounds *bounds, const struct cairn_elf *file,
							uint64_t address, struct cairn_range *function,
							struct cairn_reach *reach);

void cairn_eh_bounds_clear(struct cairn_eh_bounds *bounds);
