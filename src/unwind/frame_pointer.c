#include "unwind/frame_pointer.h"

/* A frame without a rule that seems larger than this is more likely several. */
#define MAX_SEARCHED_FRAME 4096
/* Of a stack frame. */
#define MAX_ALIGNMENT 128
/* No code is mapped in the first page. */
#define LOWEST_CODE 4096

enum evidence {
	NOT_CODE,
	UNREADABLE_CODE,
	GENERATED_CODE,
	AFTER_CALL,
	OTHER_CODE
};

static struct cairn_error *examine(const struct cairn_walk *walk, uint64_t address, enum evidence *evidence)
{
	*evidence = NOT_CODE;
	if (address < LOWEST_CODE)
		return NULL;
	struct cairn_walk probe; // only what finding a mapping needs
	probe.request = walk->request;
	probe.cpu = walk->cpu;
	probe.code = walk->code;
	probe.other_code = walk->other_code;
	CAIRN_TRY(cairn_walk_find_caller(&probe, &address));
	struct cairn_unwind_rules *rules = probe.code.rules;
	if (!probe.code.end)
		return NULL;
	if (!rules) {
		*evidence = probe.code.generated ? GENERATED_CODE : UNREADABLE_CODE;
		return NULL;
	}
	CAIRN_TRY(cairn_rules_open(rules));
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	struct cairn_code_bytes code = cairn_rules_code(rules, address - probe.code.bias);
	// Signal handlers and goroutines are given a return address that no call made.
	bool made_up = (cpu->is_signal_code && cpu->is_signal_code(code)) || cpu->starts_thread(code);
	*evidence = cpu->follows_call(code) || made_up ? AFTER_CALL : OTHER_CODE;
	return NULL;
}

struct cairn_error *cairn_is_return_address(const struct cairn_walk *walk, uint64_t address, bool *plausible)
{
	enum evidence evidence;
	CAIRN_TRY(examine(walk, address, &evidence));
	*plausible = evidence != NOT_CODE && evidence != OTHER_CODE;
	return NULL;
}

/* If the record belongs to a function further up, the return addresses of those between lie below it. */
static struct cairn_error *may_skip_frames(const struct cairn_walk *walk, uint64_t record, uint64_t return_address,
					   bool *doubt)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	uint64_t sp = walk->registers.values[cpu->sp], word;
	*doubt = false;
	if (walk->code.generated) {
		// Runtimes keep frame pointers, and leave stale addresses in their frames. Only a prologue is suspect.
		enum evidence evidence = NOT_CODE;
		if (walk->interrupted && cairn_cpu_pushes_return(cpu) && sp < record &&
		    cairn_stack_read(&walk->stack, sp, &word))
			CAIRN_TRY(examine(walk, word, &evidence));
		*doubt = evidence == AFTER_CALL;
		return NULL;
	}
	// A leaf keeps its return address in the link register, and need have no record.
	if (walk->interrupted && !cairn_cpu_pushes_return(cpu))
		*doubt = !cairn_register_known(&walk->registers, cpu->link) ||
			 walk->registers.values[cpu->link] != return_address;
	*doubt |= record - sp > MAX_SEARCHED_FRAME;
	for (uint64_t slot = sp; slot < record && !*doubt; slot += cpu->word_size)
		if (cairn_stack_read(&walk->stack, slot, &word))
			CAIRN_TRY(cairn_is_return_address(walk, word, doubt));
	return NULL;
}

void cairn_frame_pointer_doubt_sp(struct cairn_walk *walk)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	struct cairn_registers *registers = &walk->registers;
	// Arm puts the record anywhere. On x86, gcc realigns the stack and then makes one with a copy of the address.
	bool doubt = !cairn_cpu_pushes_return(cpu);
	for (uint64_t word, offset = 0; offset < MAX_ALIGNMENT && !doubt; offset += cpu->word_size)
		doubt = cairn_stack_read(&walk->stack, registers->values[cpu->sp] + offset, &word) &&
			word == registers->values[cpu->pc];
	if (doubt)
		cairn_register_forget(registers, cpu->sp);
}

struct cairn_error *cairn_frame_pointer_step(struct cairn_walk *walk, bool *stepped)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	struct cairn_registers *registers = &walk->registers;
	uint64_t record = registers->values[cpu->fp], sp = registers->values[cpu->sp], callers_fp, return_address;
	*stepped = false;
	if (!cairn_register_known(registers, cpu->fp))
		return NULL;
	// Between "push %rbp" and "mov %rsp, %rbp" the record is in place, but nothing points at it yet.
	if (walk->interrupted && walk->code.generated && cairn_stack_read(&walk->stack, sp, &callers_fp) &&
	    callers_fp == record && cairn_stack_read(&walk->stack, sp + cpu->word_size, &return_address)) {
		bool just_pushed;
		CAIRN_TRY(cairn_is_return_address(walk, return_address, &just_pushed));
		record = just_pushed ? sp : record;
	}
	if (record < sp || record % cpu->word_size || !cairn_stack_read(&walk->stack, record, &callers_fp) ||
	    !cairn_stack_read(&walk->stack, record + cpu->word_size, &return_address))
		return NULL;

	bool plausible, doubt;
	CAIRN_TRY(cairn_is_return_address(walk, return_address, &plausible));
	if (!plausible)
		return NULL;
	CAIRN_TRY(may_skip_frames(walk, record, return_address, &doubt));
	if (doubt)
		return NULL;

	registers->known = 0;
	cairn_register_set(registers, cpu->pc, return_address);
	cairn_register_set(registers, cpu->fp, callers_fp);
	cairn_register_set(registers, cpu->sp, record + 2 * cpu->word_size);
	if (!walk->code.generated || !cairn_cpu_pushes_return(cpu))
		cairn_frame_pointer_doubt_sp(walk);
	*stepped = true;
	return NULL;
}

/*
 * Retrace the kernel's steps through the copy. If they lead to the current frame's record, return the index in its
 * chain of the return address that it read there; else 0.
 */
static size_t find_in_kernel_chain(const struct cairn_walk *walk)
{
	const struct cairn_unwind_request *request = walk->request;
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	uint64_t record = walk->first_fp, wanted = walk->registers.values[cpu->fp];
	if (!record || !cairn_register_known(&walk->registers, cpu->fp) || wanted < walk->registers.values[cpu->sp])
		return 0;
	// The kernel takes signatures off; no CPU puts them in the low half.
	for (size_t index = 1; index < request->frame_pointer_count; index++) {
		uint64_t return_address;
		bool in_copy = cairn_stack_read(&walk->stack, record + cpu->word_size, &return_address);
		if (record == wanted)
			return in_copy ? 0 : index;
		if (!in_copy || (uint32_t)return_address != (uint32_t)request->frame_pointer_chain[index] ||
		    !cairn_stack_read(&walk->stack, record, &record))
			return 0;
	}
	return 0;
}

static bool has_record(const struct cairn_walk *walk)
{
	// An interrupted Arm function may have saved the pair without pointing at it yet.
	if (walk->interrupted && walk->rule.has_record && !walk->rule.cfa_from_fp)
		return walk->registers.values[walk->cpu->fp] ==
		       walk->registers.values[walk->cpu->sp] + walk->rule.cfa_offset + walk->rule.fp_offset;
	return walk->rule.has_record || walk->code.generated;
}

struct cairn_error *cairn_frame_pointer_continue(struct cairn_walk *walk, cairn_words *chain, bool *complete)
{
	const struct cairn_unwind_request *request = walk->request;
	size_t index = find_in_kernel_chain(walk);
	for (; index && index < request->frame_pointer_count && has_record(walk); index++) {
		uint64_t address = request->frame_pointer_chain[index];
		bool plausible;
		CAIRN_TRY(cairn_is_return_address(walk, address, &plausible));
		if (!plausible)
			break;
		walk->interrupted = false;
		CAIRN_TRY(cairn_walk_find_caller(walk, &address));
		CAIRN_TRY(cairn_walk_find_rule(walk, address));
		if (walk->rule.signal)
			CAIRN_TRY(cairn_vec_push(chain, CAIRN_CHAIN_USER));
		CAIRN_TRY(cairn_vec_push(chain, address));
	}
	*complete = walk->rule.kind == CAIRN_RULE_ENTRY;
	return NULL;
}
