/* The DWARF expressions that call frame information may use. */
#pragma once

#include <elfutils/libdw.h>

#include "unwind/frame.h"

struct cairn_expression_inputs {
	const struct cairn_registers *registers;
	const struct cairn_stack_copy *stack;
	uint64_t cfa;
	bool cfa_follows_sp;
};

/** False if the expression is malformed, runs too long, or needs a register or memory that is unknown. */
bool cairn_expression_evaluate(const Dwarf_Op *operations, size_t count, const struct cairn_expression_inputs *inputs,
			       uint64_t *result);
