#include "unwind/cfi.h"

#include <dwarf.h>

#include "unwind/expression.h"

/* Frames and offsets are smaller than this, so sums of them fit a rule's fields. */
#define MAX_OFFSET (INT64_C(1) << 29)

/* One row of the CFI table. */
struct row {
	struct cairn_column cfa;
	struct cairn_column columns[CAIRN_UNWIND_REGISTERS];
	size_t count;
};

static bool is_offset(uint64_t value)
{
	return cairn_magnitude((int64_t)value) < MAX_OFFSET;
}

static Dwarf_Frame *find_frame(Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame = NULL;
	return cfi && dwarf_cfi_addrframe(cfi, address, &frame) == 0 ? frame : NULL;
}

static bool has_no_caller(Dwarf_Frame *frame)
{
	Dwarf_Op space[3], *operations;
	size_t count;
	int number = dwarf_frame_info(frame, NULL, NULL, NULL);
	return dwarf_frame_register(frame, number, space, &operations, &count) == 0 && count == 0 && operations;
}

enum cairn_cfi_cover cairn_cfi_cover(Dwarf_CFI *cfi, uint64_t address)
{
	CAIRN_AUTO_FREE Dwarf_Frame *frame = find_frame(cfi, address);
	if (!frame)
		return CAIRN_CFI_NONE;
	return has_no_caller(frame) ? CAIRN_CFI_THREAD_ENTRY : CAIRN_CFI_FUNCTION;
}

static struct cairn_error *keep_expression(struct cairn_unwind_rules *rules, const Dwarf_Op *operations, size_t count,
					   bool is_value, struct cairn_column *column)
{
	if (count > UINT8_MAX || rules->operations.count > INT32_MAX)
		return NULL;
	column->how = is_value ? CAIRN_COLUMN_EXPRESSION : CAIRN_COLUMN_AT_EXPRESSION;
	column->operand = (int32_t)rules->operations.count;
	column->operation_count = count;
	return cairn_vec_append(&rules->operations, operations, count);
}

/* The CFA if it is a register plus a constant, else a lost column. */
static struct cairn_column plain_cfa(Dwarf_Frame *frame)
{
	struct cairn_column cfa = { .number = CAIRN_COLUMN_CFA };
	Dwarf_Op *sum;
	size_t count;
	if (dwarf_frame_cfa(frame, &sum, &count) == 0 && count == 1 && sum->atom == DW_OP_bregx &&
	    sum->number < CAIRN_UNWIND_REGISTERS && is_offset(sum->number2)) {
		cfa.how = CAIRN_COLUMN_SUM;
		cfa.base = sum->number;
		cfa.operand = (int32_t)sum->number2;
	}
	return cfa;
}

static struct cairn_error *read_cfa(struct cairn_unwind_rules *rules, Dwarf_Frame *frame, struct cairn_column *cfa)
{
	Dwarf_Op *operations;
	size_t count;
	*cfa = plain_cfa(frame);
	if (cfa->how == CAIRN_COLUMN_SUM || dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
		return NULL;
	return keep_expression(rules, operations, count, true, cfa);
}

/* Add how to recover register @number, unless it keeps its value. */
static struct cairn_error *read_column(struct cairn_unwind_rules *rules, Dwarf_Frame *frame, unsigned number,
				       struct row *row)
{
	Dwarf_Op space[3], *operations;
	size_t count = 0;
	bool readable = dwarf_frame_register(frame, (int)number, space, &operations, &count) == 0;
	// libdw calls rbx undefined where the CFI does not mention it, so "undefined" cannot be told from "unchanged".
	if (readable && count == 0)
		return NULL;
	struct cairn_column *column = &row->columns[row->count++];
	*column = (struct cairn_column){ .number = number };
	if (!readable)
		return NULL;

	uint64_t operand = operations[count - 1].number;
	if (count == 1 && operations[0].atom == DW_OP_regx && operand < CAIRN_UNWIND_REGISTERS) {
		column->how = CAIRN_COLUMN_IN_REGISTER;
	} else if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
		   operations[1].atom == DW_OP_plus_uconst && is_offset(operand)) {
		column->how = CAIRN_COLUMN_SAVED;
	} else {
		bool is_value = operations[count - 1].atom == DW_OP_stack_value;
		return keep_expression(rules, operations, count - is_value, is_value, column);
	}
	column->operand = (int32_t)operand;
	return NULL;
}

static struct cairn_column *find_column(struct row *row, unsigned number)
{
	for (size_t i = 0; i < row->count; i++)
		if (row->columns[i].number == number)
			return &row->columns[i];
	return NULL;
}

/* Has the frame just shrunk? */
static bool is_epilogue(const struct cairn_unwind_cpu *cpu, Dwarf_CFI *cfi, Dwarf_Frame *frame, int32_t cfa_offset)
{
	Dwarf_Addr start;
	dwarf_frame_info(frame, &start, NULL, NULL);
	CAIRN_AUTO_FREE Dwarf_Frame *previous = find_frame(cfi, start - 1);
	if (!previous)
		return false;
	struct cairn_column cfa = plain_cfa(previous);
	return cfa.how != CAIRN_COLUMN_SUM || cfa.base != cpu->sp || cfa.operand > cfa_offset;
}

/*
 * Compilers leave a register's column in place after an epilogue has popped it. Its slot is then below the stack
 * pointer and not in the copy, but the register holds the value again. A slot in the red zone is a different matter.
 */
static void drop_popped(const struct cairn_unwind_cpu *cpu, Dwarf_CFI *cfi, Dwarf_Frame *frame, struct row *row)
{
	if (row->cfa.how != CAIRN_COLUMN_SUM || row->cfa.base != cpu->sp)
		return;
	struct row kept = { .cfa = row->cfa };
	for (size_t i = 0; i < row->count; i++)
		if (row->columns[i].how != CAIRN_COLUMN_SAVED || row->columns[i].operand >= -row->cfa.operand)
			kept.columns[kept.count++] = row->columns[i];
	if (kept.count < row->count && is_epilogue(cpu, cfi, frame, row->cfa.operand))
		*row = kept;
}

static bool is_compact(const struct cairn_column *column)
{
	return !column || (column->how == CAIRN_COLUMN_SAVED && column->operand != CAIRN_RULE_UNCHANGED);
}

static void summarise(const struct cairn_unwind_cpu *cpu, struct row *row, struct cairn_rule *rule)
{
	struct cairn_column *link = find_column(row, cpu->link), *fp = find_column(row, cpu->fp);
	rule->kind = CAIRN_RULE_GENERAL;
	if (row->cfa.how != CAIRN_COLUMN_SUM)
		return;
	// In a function that realigns its stack, gcc's expression for the frame pointer outlives the pop.
	if (fp && fp->how == CAIRN_COLUMN_AT_EXPRESSION && !rule->signal && cairn_cpu_pushes_return(cpu))
		fp->how = CAIRN_COLUMN_LOST;
	if (rule->signal || (row->cfa.base != cpu->sp && row->cfa.base != cpu->fp) || !is_compact(link) ||
	    !is_compact(fp) || find_column(row, cpu->sp))
		return;

	rule->kind = CAIRN_RULE_COMPACT;
	rule->cfa_from_fp = row->cfa.base == cpu->fp;
	rule->cfa_offset = row->cfa.operand;
	rule->return_offset = link ? link->operand : CAIRN_RULE_UNCHANGED;
	rule->fp_offset = fp ? fp->operand : CAIRN_RULE_UNCHANGED;
	// Arm code saves the two together only to make a record, but goes on reckoning the CFA from the stack pointer.
	bool points_at_pair = rule->cfa_from_fp ? rule->fp_offset == -rule->cfa_offset : !cairn_cpu_pushes_return(cpu);
	rule->has_record = link && fp && link->operand == fp->operand + cpu->word_size && points_at_pair;
}

struct cairn_error *cairn_cfi_rule(struct cairn_unwind_rules *rules, Dwarf_CFI *cfi, uint64_t address,
				   struct cairn_rule *rule)
{
	const struct cairn_unwind_cpu *cpu = rules->cpu;
	*rule = (struct cairn_rule){ 0 };
	CAIRN_AUTO_FREE Dwarf_Frame *frame = find_frame(cfi, address);
	if (!frame)
		return NULL;
	if (has_no_caller(frame)) {
		rule->kind = CAIRN_RULE_ENTRY;
		return NULL;
	}
	bool signal = false;
	int link = dwarf_frame_info(frame, NULL, NULL, &signal);
	if (link != cpu->link || rules->columns.count > INT32_MAX)
		return NULL;

	struct row row = { 0 };
	CAIRN_TRY(read_cfa(rules, frame, &row.cfa));
	for (unsigned number = 0; number < cpu->register_count; number++) {
		CAIRN_TRY(read_column(rules, frame, number, &row));
		// libdw spells out that the caller's stack pointer is the CFA.
		struct cairn_column *sp = number == cpu->sp ? find_column(&row, number) : NULL;
		if (sp && sp->how == CAIRN_COLUMN_EXPRESSION && sp->operation_count == 1 &&
		    cairn_vec_last(&rules->operations)->atom == DW_OP_call_frame_cfa) {
			rules->operations.count--;
			row.count--;
		}
	}
	drop_popped(cpu, cfi, frame, &row);
	rule->signal = signal;
	// Only to pass an exception to its handler does a function save the register of results.
	rule->throws = !signal && find_column(&row, cpu->result);
	summarise(cpu, &row, rule);

	rule->first_column = rules->columns.count;
	rule->column_count = 1 + row.count;
	CAIRN_TRY(cairn_vec_push(&rules->columns, row.cfa));
	return cairn_vec_append(&rules->columns, row.columns, row.count);
}

static bool read_slot(const struct cairn_unwind_cpu *cpu, const struct cairn_column *column, uint64_t address,
		      const struct cairn_expression_inputs *inputs, uint64_t *value)
{
	const struct cairn_registers *registers = inputs->registers;
	if (cairn_stack_read(inputs->stack, address, value))
		return true;
	// Where the CFA does not follow the stack pointer, no row marks the pops of an epilogue.
	*value = registers->values[column->number];
	return !inputs->cfa_follows_sp && column->number != cpu->link && address < inputs->stack->address &&
	       registers->values[cpu->sp] == inputs->stack->address && cairn_register_known(registers, column->number);
}

static bool recover(const struct cairn_unwind_rules *rules, const struct cairn_column *column,
		    const struct cairn_expression_inputs *inputs, uint64_t *value)
{
	switch (column->how) {
	case CAIRN_COLUMN_SAVED:
		return read_slot(rules->cpu, column, inputs->cfa + column->operand, inputs, value);
	case CAIRN_COLUMN_IN_REGISTER:
		*value = inputs->registers->values[column->operand];
		return cairn_register_known(inputs->registers, column->operand);
	case CAIRN_COLUMN_SUM:
		*value = inputs->registers->values[column->base] + column->operand;
		return cairn_register_known(inputs->registers, column->base);
	case CAIRN_COLUMN_AT_EXPRESSION:
	case CAIRN_COLUMN_EXPRESSION:
		if (!cairn_expression_evaluate(rules->operations.items + column->operand, column->operation_count,
					       inputs, value))
			return false;
		return column->how == CAIRN_COLUMN_EXPRESSION || read_slot(rules->cpu, column, *value, inputs, value);
	default:
		return false;
	}
}

bool cairn_cfi_apply(const struct cairn_unwind_rules *rules, const struct cairn_rule *rule,
		     const struct cairn_stack_copy *stack, struct cairn_registers *registers)
{
	const struct cairn_unwind_cpu *cpu = rules->cpu;
	const struct cairn_column *columns = &rules->columns.items[rule->first_column];
	struct cairn_expression_inputs inputs = { .registers = registers, .stack = stack };
	uint64_t value;
	if (!recover(rules, &columns[0], &inputs, &value))
		return false;
	inputs.cfa = value;
	inputs.cfa_follows_sp = rule->signal || (columns[0].how == CAIRN_COLUMN_SUM && columns[0].base == cpu->sp);

	struct cairn_registers caller = *registers;
	caller.known &= cpu->preserved | (cairn_cpu_pushes_return(cpu) ? 0 : CAIRN_REGISTER_BIT(cpu->link));
	cairn_register_set(&caller, cpu->sp, inputs.cfa);
	for (size_t i = 1; i < rule->column_count; i++) {
		if (recover(rules, &columns[i], &inputs, &value))
			cairn_register_set(&caller, columns[i].number, value);
		else
			cairn_register_forget(&caller, columns[i].number);
	}
	if (!cairn_register_known(&caller, cpu->link) || !cairn_register_known(&caller, cpu->sp))
		return false;
	cairn_register_forget(&caller, cpu->link);
	cairn_register_set(&caller, cpu->pc, caller.values[cpu->link]);
	*registers = caller;
	return true;
}
