/* The state of a walk up a stack: one frame's registers, and the memory that they point into. */
#pragma once

#include "base/util.h"

/** Registers go by their DWARF numbers; no CPU needs one from here up. */
#define CAIRN_UNWIND_REGISTERS 33

#define CAIRN_REGISTER_BIT(number) (UINT64_C(1) << (number))

struct cairn_registers {
	uint64_t known; // a bit for each register; the value of any other means nothing
	uint64_t values[CAIRN_UNWIND_REGISTERS];
};

static inline bool cairn_register_known(const struct cairn_registers *registers, uint64_t number)
{
	return number < CAIRN_UNWIND_REGISTERS && registers->known & CAIRN_REGISTER_BIT(number);
}

static inline void cairn_register_set(struct cairn_registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= CAIRN_REGISTER_BIT(number);
}

static inline void cairn_register_forget(struct cairn_registers *registers, unsigned number)
{
	registers->known &= ~CAIRN_REGISTER_BIT(number);
}

struct cairn_stack_copy {
	const uint8_t *bytes;
	uint64_t address, size;
	unsigned word_size; // 4 or 8
};

/** Read the word at @address. False if it is not wholly in the copy. */
static inline bool cairn_stack_read(const struct cairn_stack_copy *stack, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - stack->address;
	if (CAIRN_UNLIKELY(offset >= stack->size || stack->size - offset < stack->word_size))
		return false;
	if (CAIRN_LIKELY(stack->word_size == sizeof(*value))) {
		memcpy(value, stack->bytes + offset, sizeof(*value));
	} else {
		uint32_t narrow;
		memcpy(&narrow, stack->bytes + offset, sizeof(narrow));
		*value = narrow;
	}
	return true;
}
