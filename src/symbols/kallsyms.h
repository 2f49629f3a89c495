/* The text of /proc/kallsyms as a table of functions. */
#pragma once

#include "base/table.h"
#include "symbols/ranges.h"
#include "symbols/symtab.h"

/** Fill `text` of a zeroed value, then parse. */
struct cairn_kallsyms {
	cairn_bytes text;
	cairn_ranges ranges; // values are the offsets in `text` of the names
	struct cairn_strings modules;
	cairn_words module_starts; // by module: its lowest function
	bool hidden; // there were symbols, but each at address 0
};

/** Lines that are not symbols are skipped. */
CAIRN_MUST_USE struct cairn_error *cairn_kallsyms_parse(struct cairn_kallsyms *symbols);

/** The function at @address, and the name of its module, which is empty for the kernel itself. */
bool cairn_kallsyms_find(const struct cairn_kallsyms *symbols, uint64_t address, struct cairn_symbol *symbol,
			 struct cairn_span *module);

/** The address of the symbol called @name. Linear time, but the usual ones come first. */
bool cairn_kallsyms_address(const struct cairn_kallsyms *symbols, const char *name, uint64_t *address);

/** Where the code of @module starts. */
bool cairn_kallsyms_module_base(const struct cairn_kallsyms *symbols, const char *module, uint64_t *base);

void cairn_kallsyms_clear(struct cairn_kallsyms *symbols);
