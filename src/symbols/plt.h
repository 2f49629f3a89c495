/* The stubs through which code calls other libraries. They have no symbols, so their instructions are read. */
#pragma once

#include "symbols/symtab.h"

/** Zero it to start; it is filled on first use. */
struct cairn_plt {
	bool loaded;
	cairn_ranges ranges; // each section, then its stubs, whose values index `targets`
	CAIRN_VEC(struct cairn_plt_target) targets;
};

/**
 * Set *@stub to the bounds of the stub at @address and the name of the function it leads to. For other code in such a
 * section, the name is empty and the bounds are the section's; elsewhere `end` is 0. @symbols names ifuncs.
 */
CAIRN_MUST_USE struct cairn_error *cairn_plt_find(struct cairn_plt *plt, const struct cairn_elf *file,
						  struct cairn_symtab *symbols, uint64_t address,
						  struct cairn_symbol *stub);

void cairn_plt_clear(struct cairn_plt *plt);
