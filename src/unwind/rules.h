/* How to get from a frame to its caller's, for each address of a binary that has been asked about. */
#pragma once

#include "base/map.h"
#include "unwind/cpu.h"
#include "unwind/unwind.h"

enum cairn_rule_kind {
	CAIRN_RULE_NONE, // nothing is known about the frame
	CAIRN_RULE_ENTRY, // it has no caller
	CAIRN_RULE_ENTRY_IF_NO_FP, // likewise, if the frame pointer is zero
	CAIRN_RULE_COMPACT, // the rule itself says where the caller's stack pointer, frame pointer and address are
	CAIRN_RULE_LAST_RESORT, // like a compact one, but a frame pointer that proves sound goes first
	CAIRN_RULE_GENERAL, // only its columns say where the caller is
	CAIRN_RULE_SIGNAL, // a signal trampoline without CFI
};

/* Values of a rule's offsets that are not offsets. */
#define CAIRN_RULE_UNCHANGED 0
#define CAIRN_RULE_LOST INT32_MAX

/** As in DWARF, the CFA is the caller's stack pointer. A zeroed rule is CAIRN_RULE_NONE. */
struct cairn_rule {
	uint8_t kind;
	bool cfa_from_fp : 1; // else from the stack pointer
	bool has_record : 1; // the frame pointer points at the caller's, and the return address follows that
	bool inferred : 1; // from the instructions, for want of CFI
	bool signal : 1; // the caller was interrupted
	bool forks : 1; // a system call that gave zero here has started a thread
	bool throws : 1; // on its way to an exception's handler, the function overwrites its return address
	uint16_t column_count;
	uint32_t first_column;
	int32_t cfa_offset;
	int32_t return_offset, fp_offset; // from the CFA
};

/** The column number of the CFA, which comes first in a rule. */
#define CAIRN_COLUMN_CFA UINT8_MAX

/** How to recover one register. Those without a column are unchanged if they are preserved, else lost. */
struct cairn_column {
	uint8_t number;
	enum __attribute__((packed)) {
		CAIRN_COLUMN_LOST,
		CAIRN_COLUMN_SAVED, // at `operand` from the CFA
		CAIRN_COLUMN_IN_REGISTER, // number `operand`
		CAIRN_COLUMN_SUM, // register `base` plus `operand`
		CAIRN_COLUMN_AT_EXPRESSION, // which starts at operation `operand`
		CAIRN_COLUMN_EXPRESSION,
	} how;
	uint8_t base, operation_count;
	int32_t operand;
};

struct cairn_code_segment {
	uint64_t address, size;
	const uint8_t *bytes;
};

/** The table holds the rules themselves, not ids: each frame then costs one cache miss instead of two. */
struct cairn_rule_slot {
	uint64_t key; // 0 for a free slot
	struct cairn_rule rule;
};

struct cairn_unwind_rules {
	struct cairn_binary *binary;
	struct cairn_rule_slot *slots;
	size_t count, capacity; // the capacity is a power of two
	CAIRN_VEC(struct cairn_column) columns;
	CAIRN_VEC(Dwarf_Op) operations;

	/* Read on first use. */
	bool opened;
	const struct cairn_unwind_cpu *cpu; // NULL if unknown
	Dwarf_CFI *eh_frame; // may be NULL
	CAIRN_VEC(struct cairn_code_segment) segments;
	uint64_t entry_start, entry_end; // the program's first instructions, if they have no CFI
};

static inline uint64_t cairn_rule_key(uint64_t address, bool interrupted)
{
	return address << 2 | (interrupted ? 2 : 1);
}

/** The slot that holds @key, or the free one where it belongs. */
static inline struct cairn_rule_slot *cairn_rule_probe(const struct cairn_unwind_rules *rules, uint64_t key)
{
	size_t mask = rules->capacity - 1, at = cairn_mix(key) & mask;
	while (rules->slots[at].key != key && rules->slots[at].key)
		at = (at + 1) & mask;
	return &rules->slots[at];
}

/** The slow half of cairn_rule_find(). */
CAIRN_MUST_USE struct cairn_error *cairn_rule_make(struct cairn_unwind_rules *rules, uint64_t address, bool interrupted,
						   struct cairn_rule *rule);

/** The rule for a frame that was @interrupted at ELF @address, or else will return to it. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_rule_find(struct cairn_unwind_rules *rules, uint64_t address,
								 bool interrupted, struct cairn_rule *rule)
{
	const struct cairn_rule_slot *slot = cairn_rule_probe(rules, cairn_rule_key(address, interrupted));
	if (CAIRN_UNLIKELY(!slot->key))
		return cairn_rule_make(rules, address, interrupted, rule);
	*rule = slot->rule;
	return NULL;
}

/** Read the binary's headers, unless that has been done. */
CAIRN_MUST_USE struct cairn_error *cairn_rules_open(struct cairn_unwind_rules *rules);

/** The code at ELF @address of opened rules; nothing can be read there if it is not code. */
struct cairn_code_bytes cairn_rules_code(const struct cairn_unwind_rules *rules, uint64_t address);
