/* From an address to its chain of inlined calls, with files and lines. */
#pragma once

#include "symbols/symtab.h"
#include "symbols/units.h"

/** Zero it, open `units` and set `symbols` to start. */
struct cairn_inlines {
	struct cairn_units units;
	struct cairn_symtab *symbols; // borrowed
	CAIRN_VEC(struct cairn_source_function) functions;
	struct cairn_strings strings;
	struct cairn_map paths; // from the address of a name in libdw's tables to its string
	struct cairn_die_parents parents;
	struct cairn_text scratch;
	cairn_ids chain; // scopes, innermost first
};

/**
 * Set *@frame to the innermost frame at @address, which is in @function; that needs only its symbol, bounds, image
 * and flags. Without `inlines` there is one frame, and its line is that of the outermost inlined call.
 * Clips @reach.
 */
CAIRN_MUST_USE struct cairn_error *cairn_inlines_name(struct cairn_inlines *inlines, const struct cairn_naming *naming,
						      uint64_t address, struct cairn_function function, uint32_t *frame,
						      struct cairn_reach *reach);

void cairn_inlines_clear(struct cairn_inlines *inlines);
