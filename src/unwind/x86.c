/* x86-64 and i386. */
#include <Zydis/Zydis.h>
#include <elf.h>

#include "unwind/cpu.h"

#define BIT CAIRN_REGISTER_BIT

/* Linux's perf_regs.h. */
enum {
	PERF_AX,
	PERF_BX,
	PERF_CX,
	PERF_DX,
	PERF_SI,
	PERF_DI,
	PERF_BP,
	PERF_SP,
	PERF_IP
};
enum {
	PERF_R8 = 16,
	PERF_R9,
	PERF_R10,
	PERF_R11,
	PERF_R12,
	PERF_R13,
	PERF_R14,
	PERF_R15
};

/* DWARF. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP
};
enum {
	EAX,
	ECX,
	EDX,
	EBX,
	ESP,
	EBP,
	ESI,
	EDI,
	EIP
};

static bool ends_with(struct cairn_code_bytes code, const char *bytes, size_t size)
{
	return code.before >= size && memcmp(code.at - size, bytes, size) == 0;
}

static bool is_signal_code(struct cairn_code_bytes code)
{
	static const uint8_t sigreturn[] = { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 }; // mov $15, %rax; syscall
	return code.after >= sizeof(sigreturn) && memcmp(code.at, sigreturn, sizeof(sigreturn)) == 0;
}

/* The size of "ff /2", the indirect call, from its ModRM byte and the one after. */
static size_t indirect_call_size(uint8_t modrm, uint8_t sib)
{
	unsigned mode = modrm >> 6, base = modrm & 7;
	if (mode == 3)
		return 2;
	size_t size = base == 4 ? 3 : 2;
	if (mode == 0)
		return (base == 4 ? sib & 7 : base) == 5 ? size + 4 : size;
	return mode == 1 ? size + 1 : size + 4;
}

static bool follows_call(struct cairn_code_bytes code)
{
	if (code.before >= 5 && code.at[-5] == 0xe8)
		return true;
	for (size_t size = 2; size <= 7 && size <= code.before; size++) {
		const uint8_t *call = code.at - size;
		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    indirect_call_size(call[1], size > 2 ? call[2] : 0) == size)
			return true;
	}
	return false;
}

static bool follows_function(struct cairn_code_bytes code)
{
	static const uint8_t last[] = { 0xc3, 0x90, 0xcc, 0x00 }; // ret, nop, int3, the end of a long nop
	static const uint8_t short_jumps[] = { 0xeb, 0xff }, long_jumps[] = { 0xe8, 0xe9 }; // calls too
	return code.before >= 5 &&
	       (memchr(last, code.at[-1], sizeof(last)) || memchr(short_jumps, code.at[-2], sizeof(short_jumps)) ||
		memchr(long_jumps, code.at[-5], sizeof(long_jumps)));
}

static bool follows_system_call(struct cairn_code_bytes code)
{
	return ends_with(code, "\x0f\x05", 2) || ends_with(code, "\xcd\x80", 2);
}

static bool starts_thread(struct cairn_code_bytes code)
{
	// Go makes a goroutine return into "nop; call goexit1; nop".
	if (ends_with(code, "\x90", 1) && code.after >= 6 && code.at[0] == 0xe8 && code.at[5] == 0x90)
		return true;
	size_t reach = CAIRN_MIN(code.before, 24);
	return memmem(code.at - reach, reach, "\x31\xed", 2) != NULL; // xor %ebp, %ebp
}

/* CAIRN_TRACED_COUNT for any register but the stack and frame pointers. */
static enum cairn_traced traced(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	if (whole == ZYDIS_REGISTER_RSP)
		return CAIRN_TRACED_SP;
	return whole == ZYDIS_REGISTER_RBP ? CAIRN_TRACED_FP : CAIRN_TRACED_COUNT;
}

static enum cairn_traced traced_operand(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? traced(operand->reg.value) : CAIRN_TRACED_COUNT;
}

/* What a memory operand with no index is relative to. */
static enum cairn_traced traced_base(const ZydisDecodedOperand *operand)
{
	bool plain = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.index == ZYDIS_REGISTER_NONE;
	return plain ? traced(operand->mem.base) : CAIRN_TRACED_COUNT;
}

static void pop(struct cairn_trace *trace, enum cairn_traced which, int word_size)
{
	if (which != CAIRN_TRACED_COUNT)
		cairn_trace_load(trace, which, 0);
	cairn_trace_add(trace, CAIRN_TRACED_SP, CAIRN_TRACED_SP, word_size);
}

/* Follow the ways in which functions set up and take down frames. False for any other instruction. */
static bool move_frame(ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands, struct cairn_trace *trace,
		       int word_size)
{
	enum cairn_traced to = traced_operand(&operands[0]), from = traced_operand(&operands[1]);
	bool whole = to != CAIRN_TRACED_COUNT && operands[0].size == 8 * word_size;
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
		cairn_trace_add(trace, CAIRN_TRACED_SP, CAIRN_TRACED_SP, -word_size);
		if (to == CAIRN_TRACED_FP)
			cairn_trace_store(trace, to, 0);
		return true;
	case ZYDIS_MNEMONIC_POP:
		pop(trace, to, word_size);
		return true;
	case ZYDIS_MNEMONIC_LEAVE:
		cairn_trace_add(trace, CAIRN_TRACED_SP, CAIRN_TRACED_FP, 0);
		pop(trace, CAIRN_TRACED_FP, word_size);
		return true;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		if (!whole || operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
			return false;
		cairn_trace_add(trace, to, to, operands[1].imm.value.s * (mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1));
		return true;
	case ZYDIS_MNEMONIC_LEA:
		if (!whole || traced_base(&operands[1]) == CAIRN_TRACED_COUNT)
			return false;
		cairn_trace_add(trace, to, traced_base(&operands[1]), operands[1].mem.disp.value);
		return true;
	case ZYDIS_MNEMONIC_MOV:
		if (whole && from != CAIRN_TRACED_COUNT)
			cairn_trace_add(trace, to, from, 0);
		else if (whole && to == CAIRN_TRACED_FP && traced_base(&operands[1]) == CAIRN_TRACED_SP)
			cairn_trace_load(trace, to, operands[1].mem.disp.value);
		else if (from == CAIRN_TRACED_FP && traced_base(&operands[0]) == CAIRN_TRACED_SP)
			cairn_trace_store(trace, from, operands[0].mem.disp.value);
		else
			return false;
		return true;
	case ZYDIS_MNEMONIC_XOR:
		if (to != CAIRN_TRACED_FP || from != to)
			return false;
		trace->registers[to] = (struct cairn_term){ .kind = CAIRN_TERM_ZERO };
		return true;
	default:
		return false;
	}
}

static enum cairn_flow jump(const ZydisDecodedOperand *operand, struct cairn_trace *trace, uint64_t *target,
			    int word_size)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		*target = trace->address + operand->imm.value.u;
		return CAIRN_FLOW_JUMP;
	}
	// A jump through the global offset table is a tail call; any other may stay in the function.
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.index != ZYDIS_REGISTER_NONE)
		return CAIRN_FLOW_LOST;
	ZydisRegister base = operand->mem.base;
	if (base != ZYDIS_REGISTER_RIP && base != ZYDIS_REGISTER_EBX && base != ZYDIS_REGISTER_NONE)
		return CAIRN_FLOW_LOST;
	pop(trace, CAIRN_TRACED_LINK, word_size);
	return CAIRN_FLOW_RETURN;
}

static enum cairn_flow execute(struct cairn_code_bytes code, struct cairn_trace *trace, uint64_t *target, int word_size)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = { 0 };
	ZydisDecoderInit(&decoder, word_size == 8 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 word_size == 8 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.at, code.after, &instruction, operands)))
		return CAIRN_FLOW_LOST;
	trace->address += instruction.length;

	switch (instruction.mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return CAIRN_FLOW_PADDING;
	case ZYDIS_MNEMONIC_CALL:
		return CAIRN_FLOW_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return jump(&operands[0], trace, target, word_size);
	case ZYDIS_MNEMONIC_RET:
		pop(trace, CAIRN_TRACED_LINK, word_size);
		return CAIRN_FLOW_RETURN;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD2:
		return CAIRN_FLOW_LOST;
	default:
		break;
	}
	if (instruction.meta.category == ZYDIS_CATEGORY_COND_BR && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		*target = trace->address + operands[0].imm.value.u;
		return CAIRN_FLOW_BRANCH;
	}
	if (move_frame(instruction.mnemonic, operands, trace, word_size))
		return CAIRN_FLOW_NEXT;
	for (unsigned i = 0; i < instruction.operand_count; i++) {
		enum cairn_traced written = traced_operand(&operands[i]);
		if (written != CAIRN_TRACED_COUNT && operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			cairn_trace_forget(trace, written);
	}
	return CAIRN_FLOW_NEXT;
}

static enum cairn_flow execute_64(struct cairn_code_bytes code, struct cairn_trace *trace, uint64_t *target)
{
	return execute(code, trace, target, 8);
}

static enum cairn_flow execute_32(struct cairn_code_bytes code, struct cairn_trace *trace, uint64_t *target)
{
	return execute(code, trace, target, 4);
}

const struct cairn_unwind_cpu cairn_cpu_x86_64 = {
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.narrow = &cairn_cpu_i386,
	.register_count = RIP + 1,
	.sp = RSP,
	.fp = RBP,
	.pc = RIP,
	.link = RIP,
	.result = RAX,
	.preserved = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
	.perf_bits = (const uint8_t[]){ PERF_AX, PERF_DX, PERF_CX, PERF_BX, PERF_SI, PERF_DI, PERF_BP, PERF_SP, PERF_R8,
					PERF_R9, PERF_R10, PERF_R11, PERF_R12, PERF_R13, PERF_R14, PERF_R15, PERF_IP },
	// ax: clone. bx: lazy binding. di: vfork. cx, r10, r13: realigned stacks. r11: stack probes.
	.wanted_perf_mask = BIT(PERF_AX) | BIT(PERF_BX) | BIT(PERF_CX) | BIT(PERF_DI) | BIT(PERF_BP) | BIT(PERF_SP) |
			    BIT(PERF_IP) | BIT(PERF_R10) | BIT(PERF_R11) | BIT(PERF_R13),
	.signal_offsets =
		(const uint16_t[]){ 144, 136, 152, 128, 112, 104, 120, 160, 40, 48, 56, 64, 72, 80, 88, 96, 168 },
	.is_signal_code = is_signal_code,
	.follows_call = follows_call,
	.follows_function = follows_function,
	.follows_system_call = follows_system_call,
	.starts_thread = starts_thread,
	.execute = execute_64,
};

const struct cairn_unwind_cpu cairn_cpu_i386 = {
	.elf_machine = EM_386,
	.word_size = 4,
	.narrow = &cairn_cpu_i386,
	.register_count = EIP + 1,
	.sp = ESP,
	.fp = EBP,
	.pc = EIP,
	.link = EIP,
	.result = EAX,
	.preserved = BIT(EBX) | BIT(EBP) | BIT(ESI) | BIT(EDI),
	.perf_bits =
		(const uint8_t[]){ PERF_AX, PERF_CX, PERF_DX, PERF_BX, PERF_SP, PERF_BP, PERF_SI, PERF_DI, PERF_IP },
	.wanted_perf_mask = BIT(PERF_IP + 1) - 1,
	.follows_call = follows_call,
	.follows_function = follows_function,
	.follows_system_call = follows_system_call,
	.starts_thread = starts_thread,
	.execute = execute_32,
};
