/* 64-bit Arm. DWARF and Linux's perf_regs.h number its registers alike. */
#include <elf.h>

#include "base/cursor.h"
#include "unwind/cpu.h"

#define BIT CAIRN_REGISTER_BIT

enum {
	X0 = 0,
	X12 = 12,
	X16 = 16,
	X17 = 17,
	X19 = 19,
	FP = 29,
	LR = 30,
	SP = 31,
	PC = 32
};

/* In the kernel's signal frame: a register, and the header of the floating-point record that always follows them. */
#define SAVED(number) (312 + 8 * (number))
#define FPSIMD_OFFSET 592
#define FPSIMD_HEADER (UINT64_C(528) << 32 | 0x46508001)

#define NOP 0xd503201f
#define SVC_0 0xd4000001
#define CLEAR_FP 0xd280001d // mov x29, #0
#define CLEAR_FP_BY_XZR 0xaa1f03fd // mov x29, xzr

/* The instruction @back places before @code; 0, which is undefined, if there is none. */
static uint32_t fetch(struct cairn_code_bytes code, size_t back)
{
	if (code.before < 4 * back)
		return 0;
	struct cairn_cursor cur = { .data = code.at - 4 * back, .size = code.after + 4 * back };
	return cairn_cursor_u32(&cur);
}

static int64_t signed_field(uint32_t instruction, unsigned low, unsigned width)
{
	int64_t value = instruction >> low & ((1U << width) - 1);
	return value >> (width - 1) ? value - (INT64_C(1) << width) : value;
}

/* The trampoline is in the vDSO, has no CFI, and is often not at hand; but its frame is unmistakable. */
static bool is_signal_frame(const struct cairn_registers *registers, const struct cairn_stack_copy *stack)
{
	uint64_t header;
	return cairn_register_known(registers, SP) &&
	       cairn_stack_read(stack, registers->values[SP] + FPSIMD_OFFSET, &header) && header == FPSIMD_HEADER;
}

static bool is_call(uint32_t instruction)
{
	// bl; blr and its authenticating forms
	return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

static bool follows_call(struct cairn_code_bytes code)
{
	return is_call(fetch(code, 1));
}

static bool follows_function(struct cairn_code_bytes code)
{
	uint32_t last = fetch(code, 1);
	// b or bl; ret or br
	return code.before % 4 == 0 && (last == NOP || (last >> 26 & 31) == 5 || (last & 0xfe000000) == 0xd6000000);
}

static bool follows_system_call(struct cairn_code_bytes code)
{
	return fetch(code, 1) == SVC_0;
}

static bool starts_thread(struct cairn_code_bytes code)
{
	for (size_t back = 2; back <= 6; back++)
		if (fetch(code, back) == CLEAR_FP || fetch(code, back) == CLEAR_FP_BY_XZR)
			return true;
	return false;
}

/* CAIRN_TRACED_COUNT for a register that is not followed. Number 31 is the stack pointer only in some instructions. */
static enum cairn_traced traced(unsigned number, bool may_be_sp)
{
	if (number == SP && may_be_sp)
		return CAIRN_TRACED_SP;
	if (number == FP)
		return CAIRN_TRACED_FP;
	return number == LR ? CAIRN_TRACED_LINK : CAIRN_TRACED_COUNT;
}

static void forget(struct cairn_trace *trace, unsigned number, bool may_be_sp)
{
	if (traced(number, may_be_sp) != CAIRN_TRACED_COUNT)
		cairn_trace_forget(trace, traced(number, may_be_sp));
}

/* A load or store of one register or a pair. */
struct transfer {
	unsigned count, numbers[2], base;
	int64_t offset, base_change;
	bool loads, of_words;
};

static bool decode_transfer(uint32_t instruction, struct transfer *transfer)
{
	*transfer = (struct transfer){ .count = 1,
				       .numbers = { instruction & 31, instruction >> 10 & 31 },
				       .base = instruction >> 5 & 31,
				       .loads = instruction >> 22 & 1 };
	bool vector = instruction >> 26 & 1;
	unsigned indexing = 0; // 1: the base moves afterwards, 3: beforehand
	if ((instruction & 0x3a000000) == 0x28000000) { // ldp, stp
		unsigned size = instruction >> 30;
		transfer->count = 2;
		transfer->of_words = size == 2;
		transfer->offset = signed_field(instruction, 15, 7) * (vector ? 4 << size : 4 << size / 2);
		indexing = instruction >> 23 & 3;
	} else if ((instruction & 0x3b200000) == 0x38000000) { // ldr, str with a signed offset
		transfer->of_words = instruction >> 30 == 3;
		transfer->offset = signed_field(instruction, 12, 9);
		indexing = instruction >> 10 & 3;
	} else if ((instruction & 0x3b000000) == 0x39000000) { // with a scaled offset
		transfer->of_words = instruction >> 30 == 3;
		transfer->offset = (instruction >> 10 & 0xfff) << (instruction >> 30);
	} else {
		return false;
	}
	if (vector)
		transfer->count = 0;
	transfer->base_change = indexing & 1 ? transfer->offset : 0;
	if (indexing == 1)
		transfer->offset = 0;
	return true;
}

static void apply_transfer(const struct transfer *transfer, struct cairn_trace *trace)
{
	bool on_stack = transfer->base == SP && transfer->of_words;
	for (unsigned i = 0; i < transfer->count; i++) {
		enum cairn_traced which = traced(transfer->numbers[i], false);
		if (which == CAIRN_TRACED_COUNT)
			continue;
		if (on_stack && transfer->loads)
			cairn_trace_load(trace, which, transfer->offset + 8 * i);
		else if (on_stack)
			cairn_trace_store(trace, which, transfer->offset + 8 * i);
		else if (transfer->loads)
			cairn_trace_forget(trace, which);
	}
	enum cairn_traced base = traced(transfer->base, true);
	if (transfer->base_change && base != CAIRN_TRACED_COUNT)
		cairn_trace_add(trace, base, base, transfer->base_change);
}

static void compute(uint32_t instruction, struct cairn_trace *trace)
{
	enum cairn_traced to = traced(instruction & 31, true), from = traced(instruction >> 5 & 31, true);
	bool adds_constant = (instruction & 0xbf800000) == 0x91000000; // add, sub, and mov to or from sp
	if (adds_constant && to != CAIRN_TRACED_COUNT && from != CAIRN_TRACED_COUNT) {
		int64_t amount = (instruction >> 10 & 0xfff) << (instruction >> 22 & 1 ? 12 : 0);
		cairn_trace_add(trace, to, from, instruction >> 30 & 1 ? -amount : amount);
	} else if (instruction == CLEAR_FP || instruction == CLEAR_FP_BY_XZR) {
		trace->registers[CAIRN_TRACED_FP] = (struct cairn_term){ .kind = CAIRN_TERM_ZERO };
	} else if ((instruction & 0x1c000000) == 0x10000000 || (instruction & 0x0e000000) == 0x0a000000) {
		// Of the integer operations, these can write sp: add or sub of a constant or extended register, and
		// "and".
		forget(trace, instruction & 31,
		       adds_constant || (instruction & 0xbfe00000) == 0x8b200000 || instruction >> 23 == 0x124);
	}
}

static enum cairn_flow execute(struct cairn_code_bytes code, struct cairn_trace *trace, uint64_t *target)
{
	uint32_t instruction = fetch(code, 0);
	uint64_t address = trace->address;
	trace->address += 4;

	if (instruction == NOP)
		return CAIRN_FLOW_PADDING;
	if (instruction >> 16 == 0 || instruction >> 21 == 0x6a1) // udf, brk
		return CAIRN_FLOW_LOST;
	if (is_call(instruction)) {
		cairn_trace_forget(trace, CAIRN_TRACED_LINK);
		return CAIRN_FLOW_CALL;
	}
	if ((instruction & 0xfe000000) == 0xd6000000) { // ret or br; linker stubs make tail calls through x16 and x17
		unsigned through = instruction >> 5 & 31;
		bool returns = (instruction >> 21 & 15) == 2 ? through >= LR : through == X16 || through == X17;
		return returns ? CAIRN_FLOW_RETURN : CAIRN_FLOW_LOST;
	}
	if (instruction >> 26 == 5) { // b
		*target = address + 4 * signed_field(instruction, 0, 26);
		return CAIRN_FLOW_JUMP;
	}
	if (instruction >> 24 == 0x54 || (instruction & 0x7c000000) == 0x34000000) { // b.cond, cbz, tbz
		*target = address + 4 * signed_field(instruction, 5, instruction >> 25 & 1 ? 14 : 19);
		return CAIRN_FLOW_BRANCH;
	}
	struct transfer transfer;
	if (decode_transfer(instruction, &transfer))
		apply_transfer(&transfer, trace);
	else
		compute(instruction, trace);
	return CAIRN_FLOW_NEXT;
}

#define EIGHT(make, first) \
	make(first), make((first) + 1), make((first) + 2), make((first) + 3), make((first) + 4), make((first) + 5), \
		make((first) + 6), make((first) + 7)
#define EACH_REGISTER(make) EIGHT(make, 0), EIGHT(make, 8), EIGHT(make, 16), EIGHT(make, 24), make(PC)
#define ITSELF(number) (number)

const struct cairn_unwind_cpu cairn_cpu_aarch64 = {
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.register_count = PC + 1,
	.sp = SP,
	.fp = FP,
	.pc = PC,
	.link = LR,
	.result = X0,
	.preserved = BIT(FP + 1) - BIT(X19),
	.perf_bits = (const uint8_t[]){ EACH_REGISTER(ITSELF) },
	// x0: clone. x12: stack probes.
	.wanted_perf_mask = BIT(X0) | BIT(X12) | BIT(FP) | BIT(LR) | BIT(SP) | BIT(PC),
	.address_bits = (const uint8_t[]){ 52, 48, 47, 42, 39, 0 },
	.signal_offsets = (const uint16_t[]){ EACH_REGISTER(SAVED) },
	.is_signal_frame = is_signal_frame,
	.follows_call = follows_call,
	.follows_function = follows_function,
	.follows_system_call = follows_system_call,
	.starts_thread = starts_thread,
	.execute = execute,
};
