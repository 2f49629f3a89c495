/*
 * Rules for code without CFI, such as linker stubs, the C runtime's start files and hand-written assembly.
 * Following the instructions to a return shows where the return address is now. Addresses are ELF addresses.
 */
#pragma once

#include "unwind/rules.h"

/** CAIRN_RULE_NONE unless some path from @address returns, and all that do agree. */
struct cairn_rule cairn_infer_rule(const struct cairn_unwind_rules *rules, uint64_t address, bool interrupted);

/** For a return address in a function that never returns: what the prologue before it has done to the stack. */
struct cairn_rule cairn_infer_from_prologue(const struct cairn_unwind_rules *rules, uint64_t address);

/** Does a branch just after @address, which follows a system call, lead to the start of a thread? */
bool cairn_infer_fork(const struct cairn_unwind_rules *rules, uint64_t address);

/** The end of the start-up code without CFI at @entry; @entry itself if there is none. */
uint64_t cairn_infer_entry_end(const struct cairn_unwind_rules *rules, uint64_t entry);
