/* DWARF's compilation units by address. Each is walked once, when first needed, into a table of its scopes. */
#pragma once

#include "symbols/debug_sections.h"
#include "symbols/die.h"
#include "symbols/naming.h"
#include "symbols/ranges.h"

/** A function's code, or an inlined call in it. */
struct cairn_scope {
	Dwarf_Die die;
	uint32_t outer; // the scope that it is inlined into, or CAIRN_NONE
	uint32_t function, call_file; // for the user of this table; they start as CAIRN_NONE
};

/** The out-of-line code of functions, by the address of their origin. */
struct cairn_copies {
	cairn_words entries; // the address where each starts
	struct cairn_map index;
};

struct cairn_unit {
	Dwarf_Die die; // of a split unit, the skeleton
	bool walked;
	bool is_link_time; // GCC's optimiser made it from parts of many others
	CAIRN_VEC(struct cairn_scope) scopes;
	cairn_ranges ranges; // values index `scopes`
	struct cairn_copies copies;
	struct cairn_map functions; // for the user of this table
};

/** A zeroed value has no units. */
struct cairn_units {
	const struct cairn_search *search;
	Dwarf *dwarf, *shared_dwarf;
	struct cairn_elf *shared_file;
	uint64_t code_start; // linkers move what they discard to addresses below this
	CAIRN_VEC(struct cairn_unit) list;
	cairn_ranges ranges; // values index `list`
	bool has_link_time_copies;
	struct cairn_copies link_time_copies;
};

/** @file and @search must outlive @units. */
CAIRN_MUST_USE struct cairn_error *cairn_units_open(struct cairn_units *units, const struct cairn_search *search,
						    struct cairn_elf *file);

/** The unit that covers @address, or NULL, and its innermost scope there, or CAIRN_NONE. */
CAIRN_MUST_USE struct cairn_error *cairn_units_find(struct cairn_units *units, uint64_t address,
						    struct cairn_unit **unit, uint32_t *scope);

/** Where the out-of-line copy of the function starts that @unit inlines from @origin; UINT64_MAX if it knows none. */
CAIRN_MUST_USE struct cairn_error *cairn_units_copy(struct cairn_units *units, const struct cairn_unit *unit,
						    const Dwarf_Die *origin, uint64_t *address);

void cairn_units_clear(struct cairn_units *units);
