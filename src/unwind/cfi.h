/* Rules from DWARF call frame information. */
#pragma once

#include "unwind/rules.h"

/** Set *@rule from what @cfi, which may be NULL, says about ELF @address. Its columns are added to @rules. */
CAIRN_MUST_USE struct cairn_error *cairn_cfi_rule(struct cairn_unwind_rules *rules, Dwarf_CFI *cfi, uint64_t address,
						  struct cairn_rule *rule);

enum cairn_cfi_cover {
	CAIRN_CFI_NONE,
	CAIRN_CFI_FUNCTION,
	CAIRN_CFI_THREAD_ENTRY
};

/** What kind of code @cfi, which may be NULL, describes at ELF @address. */
enum cairn_cfi_cover cairn_cfi_cover(Dwarf_CFI *cfi, uint64_t address);

/**
 * Turn @registers into the caller's by the columns of @rule, with the return address in the program counter.
 * Returns false, and leaves them alone, if that or the CFA depends on something unknown.
 */
bool cairn_cfi_apply(const struct cairn_unwind_rules *rules, const struct cairn_rule *rule,
		     const struct cairn_stack_copy *stack, struct cairn_registers *registers);
