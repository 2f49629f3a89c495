/* One walk up one stack. */
#pragma once

#include "unwind/rules.h"

struct cairn_walk {
	const struct cairn_unwind_request *request;
	const struct cairn_unwind_cpu *cpu;
	struct cairn_stack_copy stack;
	uint64_t first_fp; // where the kernel began its chain; 0 if unknown

	/* The current frame. If its stack pointer is unknown, the value is still a lower bound. */
	struct cairn_registers registers;
	bool interrupted; // else its address is a return address
	struct cairn_code code;
	struct cairn_rule rule;

	struct cairn_code other_code; // stacks go back and forth between a program and a library
};

/** Make `code` the mapping of the instruction at or before @address. Its `end` is 0 if there is none. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_walk_find_code(struct cairn_walk *walk, uint64_t address)
{
	if (CAIRN_LIKELY(address >= walk->code.start && address < walk->code.end))
		return NULL;
	struct cairn_code other = walk->other_code;
	walk->other_code = walk->code;
	walk->code = other;
	if (address >= other.start && address < other.end)
		return NULL;
	walk->code = (struct cairn_code){ 0 };
	return walk->request->find_code(walk->request->context, address, &walk->code);
}

/** Make `code` the mapping of the return address in *@address, and take any signature off that. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_walk_find_caller(struct cairn_walk *walk, uint64_t *address)
{
	const uint8_t *bits = walk->cpu->address_bits;
	if (CAIRN_LIKELY(!bits))
		return cairn_walk_find_code(walk, *address - 1);
	// A recording does not say how wide addresses were, so take the widest reading that is mapped.
	do {
		*address &= (UINT64_C(1) << *bits) - 1;
		CAIRN_TRY(cairn_walk_find_code(walk, *address - 1));
	} while (!walk->code.end && *++bits);
	return NULL;
}

/** Set `rule` for the frame at @address in `code`. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_walk_find_rule(struct cairn_walk *walk, uint64_t address)
{
	struct cairn_unwind_rules *rules = walk->code.end ? walk->code.rules : NULL;
	if (CAIRN_LIKELY(rules))
		CAIRN_TRY(cairn_rule_find(rules, address - walk->code.bias, walk->interrupted, &walk->rule));
	if (CAIRN_UNLIKELY(!rules || rules->cpu != walk->cpu))
		walk->rule = (struct cairn_rule){ 0 };
	return NULL;
}
