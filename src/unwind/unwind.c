#include "unwind/unwind.h"

#include "unwind/cfi.h"
#include "unwind/frame_pointer.h"

/* Frames that take no stack: leaves, which can recur only once for each signal. */
#define MAX_EMPTY_FRAMES 64

#define PREFETCH_DISTANCE 2048
#define CACHE_LINE 64

enum outcome {
	STEPPED,
	STUCK,
	ASTRAY, // the registers cannot be trusted, not even to go on by frame pointers
	FINISHED,
	/* A rule may need a register that compact steps do not keep; walk again with all of them. */
	NEEDS_REGISTERS,
};

static void load_register(struct cairn_walk *walk, unsigned number)
{
	const struct cairn_thread_snapshot *snapshot = walk->request->snapshot;
	uint64_t bit = CAIRN_REGISTER_BIT(walk->cpu->perf_bits[number]), value;
	if (!(snapshot->register_mask & bit))
		return;
	size_t index = __builtin_popcountll(snapshot->register_mask & (bit - 1));
	memcpy(&value, snapshot->registers + index * sizeof(value), sizeof(value));
	cairn_register_set(&walk->registers, number, walk->cpu->word_size == sizeof(value) ? value : (uint32_t)value);
}

static void start(struct cairn_walk *walk, bool all_registers)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	const struct cairn_thread_snapshot *snapshot = walk->request->snapshot;
	const uint8_t usual[] = { cpu->pc, cpu->sp, cpu->fp, cpu->link, cpu->result };
	walk->registers = (struct cairn_registers){ 0 };
	for (unsigned i = 0; i < (all_registers ? cpu->register_count : CAIRN_COUNT(usual)); i++)
		load_register(walk, all_registers ? i : usual[i]);
	walk->interrupted = true;
	walk->first_fp = walk->registers.values[cpu->fp];
	walk->stack = (struct cairn_stack_copy){
		.bytes = snapshot->stack,
		.address = walk->registers.values[cpu->sp],
		.size = cairn_register_known(&walk->registers, cpu->sp) ? snapshot->stack_size : 0,
		.word_size = cpu->word_size,
	};
}

static bool compact_cfa(const struct cairn_walk *walk, uint64_t *cfa)
{
	const struct cairn_registers *registers = &walk->registers;
	const struct cairn_rule *rule = &walk->rule;
	unsigned base = rule->cfa_from_fp ? walk->cpu->fp : walk->cpu->sp;
	*cfa = registers->values[base] + rule->cfa_offset;
	if (CAIRN_LIKELY(cairn_register_known(registers, base)))
		return true;
	*cfa = registers->values[walk->cpu->fp] - rule->fp_offset;
	return rule->has_record && !walk->interrupted && cairn_register_known(registers, walk->cpu->fp);
}

/* The usual step, which keeps only the stack pointer, frame pointer and program counter. */
static struct cairn_error *step_compact(struct cairn_walk *walk, enum outcome *outcome)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	const struct cairn_rule *rule = &walk->rule;
	struct cairn_registers *registers = &walk->registers;
	uint64_t cfa, return_address = registers->values[cpu->link];
	*outcome = STUCK;
	if (!compact_cfa(walk, &cfa) || cfa < registers->values[cpu->sp] + !walk->interrupted)
		return NULL;
	if (CAIRN_LIKELY(rule->return_offset != CAIRN_RULE_UNCHANGED)) {
		if (!cairn_stack_read(&walk->stack, cfa + rule->return_offset, &return_address))
			return NULL;
	} else if (cairn_cpu_pushes_return(cpu) || !cairn_register_known(registers, cpu->link)) {
		return NULL;
	}
	if (CAIRN_UNLIKELY(rule->inferred)) {
		bool plausible;
		CAIRN_TRY(cairn_is_return_address(walk, return_address, &plausible));
		if (!plausible)
			return NULL;
	}

	uint64_t fp_bit = CAIRN_REGISTER_BIT(cpu->fp);
	if (rule->fp_offset == CAIRN_RULE_UNCHANGED)
		fp_bit &= registers->known;
	else if (rule->fp_offset == CAIRN_RULE_LOST ||
		 !cairn_stack_read(&walk->stack, cfa + rule->fp_offset, &registers->values[cpu->fp]))
		fp_bit = 0;
	registers->known = fp_bit | CAIRN_REGISTER_BIT(cpu->sp) | CAIRN_REGISTER_BIT(cpu->pc);
	registers->values[cpu->sp] = cfa;
	registers->values[cpu->pc] = return_address;
	if (CAIRN_UNLIKELY(rule->inferred) && rule->has_record && cairn_cpu_pushes_return(cpu))
		cairn_frame_pointer_doubt_sp(walk);
	*outcome = STEPPED;
	return NULL;
}

static bool step_general(struct cairn_walk *walk)
{
	struct cairn_registers caller = walk->registers;
	unsigned sp = walk->cpu->sp;
	if (!cairn_cfi_apply(walk->code.rules, &walk->rule, &walk->stack, &caller))
		return false;
	// A signal handler may run on a stack of its own; any other caller is further up.
	if (!walk->rule.signal && caller.values[sp] < walk->registers.values[sp] + !walk->interrupted)
		return false;
	walk->registers = caller;
	return true;
}

static bool step_signal(struct cairn_walk *walk)
{
	const struct cairn_unwind_cpu *cpu = walk->cpu;
	struct cairn_registers saved = { 0 };
	for (unsigned number = 0; number < cpu->register_count; number++) {
		uint64_t value;
		if (!cairn_stack_read(&walk->stack, walk->registers.values[cpu->sp] + cpu->signal_offsets[number],
				      &value))
			return false;
		cairn_register_set(&saved, number, value);
	}
	walk->registers = saved;
	return true;
}

static bool is_zero(const struct cairn_registers *registers, unsigned number)
{
	return cairn_register_known(registers, number) && registers->values[number] == 0;
}

/* Move the registers from the current frame to its caller. They stay as they are unless the outcome is STEPPED. */
static struct cairn_error *step(struct cairn_walk *walk, bool all_registers, enum outcome *outcome)
{
	const struct cairn_rule *rule = &walk->rule;
	bool stepped = false;
	*outcome = FINISHED;
	if (CAIRN_UNLIKELY(rule->forks) && is_zero(&walk->registers, walk->cpu->result))
		return NULL;
	if (CAIRN_LIKELY(rule->kind == CAIRN_RULE_COMPACT)) {
		if (CAIRN_LIKELY(!all_registers) || rule->inferred || !step_general(walk))
			return step_compact(walk, outcome);
		stepped = true;
	} else if (rule->kind == CAIRN_RULE_ENTRY ||
		   (rule->kind == CAIRN_RULE_ENTRY_IF_NO_FP && is_zero(&walk->registers, walk->cpu->fp))) {
		return NULL;
	} else if (rule->kind == CAIRN_RULE_GENERAL) {
		// Any register may be needed, even one that no step has touched since the first frame.
		*outcome = NEEDS_REGISTERS;
		stepped = step_general(walk);
		if (!all_registers && (!stepped || !cairn_register_known(&walk->registers, walk->cpu->fp)))
			return NULL;
	} else if (rule->kind == CAIRN_RULE_SIGNAL) {
		stepped = step_signal(walk);
	} else if (walk->code.end) {
		CAIRN_TRY(cairn_frame_pointer_step(walk, &stepped));
		if (!stepped && rule->kind == CAIRN_RULE_LAST_RESORT)
			return step_compact(walk, outcome);
	}
	*outcome = stepped ? STEPPED : STUCK;
	return NULL;
}

/* Without trustworthy CFI, a signal trampoline may still be told by its frame. */
static bool is_unmarked_signal_frame(const struct cairn_walk *walk)
{
	const struct cairn_rule *rule = &walk->rule;
	return (rule->kind == CAIRN_RULE_NONE || rule->inferred || rule->signal) && walk->cpu->is_signal_frame &&
	       walk->cpu->is_signal_frame(&walk->registers, &walk->stack);
}

/* Find the mapping and rule of the frame that the registers describe, and add it to @chain if it is one. */
static struct cairn_error *enter_frame(struct cairn_walk *walk, cairn_words *chain, enum outcome *outcome)
{
	uint64_t *pc = &walk->registers.values[walk->cpu->pc];
	CAIRN_TRY(walk->interrupted ? cairn_walk_find_code(walk, *pc) : cairn_walk_find_caller(walk, pc));
	CAIRN_TRY(cairn_walk_find_rule(walk, *pc));
	if (CAIRN_UNLIKELY(is_unmarked_signal_frame(walk))) {
		walk->rule = (struct cairn_rule){ .kind = CAIRN_RULE_SIGNAL, .signal = true };
	} else if (CAIRN_UNLIKELY(!walk->code.end) && !walk->interrupted) {
		// Runtimes end a stack with a null record. A lone zero may be the foot of a stack that was switched to.
		*outcome = *pc == 0 && is_zero(&walk->registers, walk->cpu->fp) ? FINISHED : STUCK;
		return NULL;
	}
	// A handler returns to the trampoline's first instruction, so that address must not be stepped back either.
	if (CAIRN_UNLIKELY(walk->interrupted || walk->rule.signal))
		CAIRN_TRY(cairn_vec_push(chain, CAIRN_CHAIN_USER));
	return cairn_vec_push(chain, *pc);
}

/* The copy is usually out of the cache, and each read depends on the last. Keep @fetched ahead of the walk. */
static void prefetch(const struct cairn_walk *walk, size_t *fetched)
{
	uint64_t wanted = walk->registers.values[walk->cpu->sp] - walk->stack.address + PREFETCH_DISTANCE;
	for (uint64_t end = CAIRN_MIN(wanted, walk->stack.size); *fetched < end; *fetched += CACHE_LINE)
		__builtin_prefetch(walk->stack.bytes + *fetched);
}

static bool stack_holds(const struct cairn_walk *walk, uint64_t from, uint64_t to, uint64_t value)
{
	for (uint64_t word; from < to && cairn_stack_read(&walk->stack, from, &word); from += walk->cpu->word_size)
		if (word == value)
			return true;
	return false;
}

/*
 * A throw ends by copying the registers of the frame that catches over its own saved ones, the return address among
 * them. That address then also lies further up, and differs from the one that the throw keeps in its frame.
 */
static bool has_thrown(const struct cairn_walk *walk, uint64_t frame_start)
{
	uint64_t address = walk->registers.values[walk->cpu->pc], sp = walk->registers.values[walk->cpu->sp];
	return cairn_cpu_pushes_return(walk->cpu) &&
	       !stack_holds(walk, frame_start, sp - walk->cpu->word_size, address) &&
	       stack_holds(walk, sp, UINT64_MAX, address);
}

static struct cairn_error *walk_up(struct cairn_walk *walk, bool all_registers, cairn_words *chain,
				   enum outcome *outcome)
{
	size_t limit = walk->stack.size / walk->cpu->word_size + MAX_EMPTY_FRAMES;
	size_t sure = 0; // the chain's length at a frame that throws, beyond which it may have gone astray
	*outcome = STEPPED;
	for (size_t frames = 0, fetched = 0; frames < limit; frames++) {
		prefetch(walk, &fetched);
		CAIRN_TRY(enter_frame(walk, chain, outcome));
		if (CAIRN_UNLIKELY(*outcome == STUCK && sure)) {
			chain->count = sure;
			*outcome = ASTRAY;
		}
		if (*outcome != STEPPED)
			return NULL;
		uint64_t frame_start = walk->registers.values[walk->cpu->sp];
		CAIRN_TRY(step(walk, all_registers, outcome));
		if (CAIRN_UNLIKELY(walk->rule.throws) && *outcome == STEPPED) {
			sure = chain->count;
			*outcome = has_thrown(walk, frame_start) ? ASTRAY : STEPPED;
		}
		if (*outcome != STEPPED)
			return NULL;
		walk->interrupted = walk->rule.signal;
		if (CAIRN_UNLIKELY(walk->registers.values[walk->cpu->pc] >= CAIRN_CHAIN_FIRST_MARKER))
			break;
	}
	return NULL;
}

/* Part way through exec, the registers still describe the old program, whose memory is gone. */
static struct cairn_error *is_replaced(struct cairn_walk *walk, bool *replaced)
{
	CAIRN_TRY(cairn_walk_find_code(walk, walk->registers.values[walk->cpu->pc]));
	*replaced = !walk->code.end;
	return NULL;
}

struct cairn_error *cairn_unwind(const struct cairn_unwind_request *request, cairn_words *chain, bool *complete)
{
	struct cairn_walk walk = { .request = request, .cpu = request->cpu };
	*complete = false;
	if (request->snapshot->is_32_bit)
		walk.cpu = request->cpu->narrow;
	if (!walk.cpu) // 32-bit Arm has no rules here, but the kernel's chain starts with the program counter
		return request->frame_pointer_count
			       ? cairn_vec_append(chain,
						  ((uint64_t[]){ CAIRN_CHAIN_USER, *request->frame_pointer_chain }), 2)
			       : NULL;

	start(&walk, false);
	*complete = !cairn_register_known(&walk.registers, walk.cpu->pc);
	if (!*complete && chain->count > 0 && request->snapshot->stack_size == 0)
		CAIRN_TRY(is_replaced(&walk, complete));
	if (*complete || walk.registers.values[walk.cpu->pc] >= CAIRN_CHAIN_FIRST_MARKER)
		return NULL;

	size_t first = chain->count;
	enum outcome outcome;
	CAIRN_TRY(walk_up(&walk, false, chain, &outcome));
	if (outcome == NEEDS_REGISTERS) {
		chain->count = first;
		start(&walk, true);
		CAIRN_TRY(walk_up(&walk, true, chain, &outcome));
	}
	*complete = outcome == FINISHED;
	return outcome == STUCK ? cairn_frame_pointer_continue(&walk, chain, complete) : NULL;
}
