#include "unwind/expression.h"

#include <dwarf.h>

#define MAX_DEPTH 32
#define MAX_STEPS 1000

/* A failure is remembered, so operations need not check each push and pop. */
struct machine {
	uint64_t stack[MAX_DEPTH];
	size_t depth;
	bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth < MAX_DEPTH)
		machine->stack[machine->depth++] = value;
	else
		machine->failed = true;
}

static uint64_t peek(struct machine *machine, uint64_t below_top)
{
	if (below_top < machine->depth)
		return machine->stack[machine->depth - 1 - below_top];
	machine->failed = true;
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);
	machine->depth -= machine->depth > 0;
	return value;
}

/* Move the top entry below the next @count. */
static void sink(struct machine *machine, size_t count)
{
	uint64_t top = peek(machine, 0);
	peek(machine, count);
	if (machine->failed)
		return;
	uint64_t *lowest = &machine->stack[machine->depth - 1 - count];
	memmove(lowest + 1, lowest, count * sizeof(*lowest));
	*lowest = top;
}

static uint64_t combine(struct machine *machine, unsigned atom, uint64_t a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (int64_t)a >> CAIRN_MIN(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	case DW_OP_le:
		return (int64_t)a <= (int64_t)b;
	case DW_OP_gt:
		return (int64_t)a > (int64_t)b;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	case DW_OP_div:
		if (b == 0)
			break;
		return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
	case DW_OP_mod:
		if (b == 0)
			break;
		return a % b;
	default:
		break;
	}
	machine->failed = true;
	return 0;
}

static void push_register(struct machine *machine, const struct cairn_registers *registers, uint64_t number,
			  uint64_t offset)
{
	if (cairn_register_known(registers, number))
		push(machine, registers->values[number] + offset);
	else
		machine->failed = true;
}

static void operate(struct machine *machine, const Dwarf_Op *operation, const struct cairn_expression_inputs *inputs)
{
	uint64_t value = 0;
	switch (operation->atom) {
	case DW_OP_nop:
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		push(machine, operation->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(machine, operation->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(machine, inputs->registers, operation->atom - DW_OP_breg0, operation->number);
		break;
	case DW_OP_bregx:
		push_register(machine, inputs->registers, operation->number, operation->number2);
		break;
	case DW_OP_call_frame_cfa:
		push(machine, inputs->cfa);
		break;
	case DW_OP_deref:
		if (!cairn_stack_read(inputs->stack, pop(machine), &value))
			machine->failed = true;
		push(machine, value);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(machine, peek(machine, operation->atom == DW_OP_over));
		break;
	case DW_OP_pick:
		push(machine, peek(machine, operation->number));
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(machine, operation->atom == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_plus_uconst:
		push(machine, pop(machine) + operation->number);
		break;
	case DW_OP_abs:
		push(machine, cairn_magnitude((int64_t)pop(machine)));
		break;
	case DW_OP_neg:
		push(machine, 0 - pop(machine));
		break;
	case DW_OP_not:
		push(machine, ~pop(machine));
		break;
	default:
		value = pop(machine);
		push(machine, combine(machine, operation->atom, pop(machine), value));
	}
}

/* The index of the operation that @jump leads to; @count for the end. */
static size_t jump_target(const Dwarf_Op *operations, size_t count, const Dwarf_Op *jump)
{
	const unsigned jump_size = 3;
	uint64_t offset = jump->offset + jump_size + (int16_t)jump->number;
	size_t index = 0;
	while (index < count && operations[index].offset != offset)
		index++;
	return index;
}

bool cairn_expression_evaluate(const Dwarf_Op *operations, size_t count, const struct cairn_expression_inputs *inputs,
			       uint64_t *result)
{
	struct machine machine = { 0 };
	for (size_t next = 0, steps = 0; next < count; steps++) {
		if (machine.failed || steps == MAX_STEPS)
			return false;
		const Dwarf_Op *operation = &operations[next++];
		if (operation->atom != DW_OP_skip && operation->atom != DW_OP_bra)
			operate(&machine, operation, inputs);
		else if (operation->atom == DW_OP_skip || pop(&machine))
			next = jump_target(operations, count, operation);
	}
	*result = pop(&machine);
	if (inputs->stack->word_size == sizeof(uint32_t))
		*result = (uint32_t)*result;
	return !machine.failed;
}
