#include "unwind/infer.h"

#include "unwind/cfi.h"

#define MAX_INSTRUCTIONS 1500
#define MAX_FORK_INSTRUCTIONS 16
#define MAX_ENTRY_INSTRUCTIONS 64
#define MAX_PROLOGUE_INSTRUCTIONS 128
#define MAX_PROLOGUE_DISTANCE 512
#define CALL_ALIGNMENT 16
#define MAX_PENDING 32
#define MAX_TARGETS 256
#define MAX_FRAME_SIZE (1 << 24)
/* More paths that agree add little. */
#define ENOUGH_RETURNS 3

/* A depth-first search of the paths from one address. */
struct search {
	const struct cairn_unwind_rules *rules;
	unsigned budget; // instructions left
	bool after_system_call; // look for a thread's entry instead of a return
	uint64_t goal; // if not 0, look for a call that returns here instead
	struct cairn_trace pending[MAX_PENDING];
	uint64_t targets[MAX_TARGETS]; // of the jumps taken so far
	size_t pending_count, target_count;

	struct cairn_rule rule;
	unsigned returns;
	bool disagree, starts_thread;
};

static struct cairn_term initial(enum cairn_traced which)
{
	return (struct cairn_term){ .kind = CAIRN_TERM_SUM, .base = which };
}

/* Where a register's final value is now, as a rule's offset. */
static int32_t offset_of(const struct cairn_trace *trace, enum cairn_traced which)
{
	struct cairn_term value = trace->registers[which], cfa = trace->registers[CAIRN_TRACED_SP];
	if (cairn_term_equal(value, initial(which)))
		return CAIRN_RULE_UNCHANGED;
	if (value.kind != CAIRN_TERM_LOADED || value.base != cfa.base || value.offset >= cfa.offset || value.offset < 0)
		return CAIRN_RULE_LOST;
	return (int32_t)(value.offset - cfa.offset);
}

static struct cairn_rule rule_at_return(const struct cairn_unwind_cpu *cpu, const struct cairn_trace *trace)
{
	struct cairn_term cfa = trace->registers[CAIRN_TRACED_SP];
	if (cfa.kind != CAIRN_TERM_SUM || cfa.base == CAIRN_TRACED_LINK || cfa.offset < 0 ||
	    cfa.offset > MAX_FRAME_SIZE || offset_of(trace, CAIRN_TRACED_LINK) == CAIRN_RULE_LOST)
		return (struct cairn_rule){ 0 };
	struct cairn_rule rule = { .kind = CAIRN_RULE_COMPACT,
				   .inferred = true,
				   .cfa_from_fp = cfa.base == CAIRN_TRACED_FP,
				   .cfa_offset = (int32_t)cfa.offset,
				   .return_offset = offset_of(trace, CAIRN_TRACED_LINK),
				   .fp_offset = offset_of(trace, CAIRN_TRACED_FP) };
	rule.has_record = rule.cfa_from_fp && rule.fp_offset == -rule.cfa_offset &&
			  rule.return_offset == rule.fp_offset + cpu->word_size;
	return rule;
}

static void note_return(struct search *search, const struct cairn_trace *trace)
{
	if (search->goal)
		return;
	struct cairn_rule rule = rule_at_return(search->rules->cpu, trace), *first = &search->rule;
	if (rule.kind == CAIRN_RULE_NONE)
		return;
	if (search->returns++ == 0)
		*first = rule;
	else if (rule.cfa_from_fp == first->cfa_from_fp)
		search->disagree |= rule.cfa_offset != first->cfa_offset || rule.return_offset != first->return_offset;
}

/* Taking down a frame record settles the matter, however the function then leaves. V8's do so in many odd ways. */
static bool has_left_record(const struct cairn_unwind_cpu *cpu, const struct cairn_trace *trace)
{
	struct cairn_term callers_fp = { .kind = CAIRN_TERM_LOADED, .base = CAIRN_TRACED_FP };
	return cairn_cpu_pushes_return(cpu) && cairn_term_equal(trace->registers[CAIRN_TRACED_FP], callers_fp);
}

static void note_record(struct search *search, struct cairn_trace *trace)
{
	int word_size = search->rules->cpu->word_size;
	trace->registers[CAIRN_TRACED_LINK] = (struct cairn_term){ CAIRN_TERM_LOADED, CAIRN_TRACED_FP, word_size };
	trace->registers[CAIRN_TRACED_SP] = cairn_term_plus(initial(CAIRN_TRACED_FP), 2 * word_size);
	note_return(search, trace);
}

/* Where a register's value from the function's start has been put, as a rule's offset. */
static int32_t saved_offset(const struct cairn_trace *trace, enum cairn_traced which, int cfa_offset)
{
	struct cairn_term place = trace->stored[which].place;
	if (cairn_term_equal(trace->registers[which], initial(which)))
		return CAIRN_RULE_UNCHANGED;
	bool saved = cairn_term_equal(trace->stored[which].value, initial(which)) && place.kind == CAIRN_TERM_SUM &&
		     place.base == CAIRN_TRACED_SP && place.offset < 0 && place.offset > -MAX_FRAME_SIZE;
	return saved ? (int32_t)place.offset - cfa_offset : CAIRN_RULE_LOST;
}

/* The trace began at what may be a function's start. If so, the stack is aligned at the call that it has reached. */
static void note_goal(struct search *search, const struct cairn_trace *trace)
{
	const struct cairn_unwind_cpu *cpu = search->rules->cpu;
	struct cairn_term sp = trace->registers[CAIRN_TRACED_SP];
	int pushed = cairn_cpu_pushes_return(cpu) ? cpu->word_size : 0;
	if (sp.kind != CAIRN_TERM_SUM || sp.base != CAIRN_TRACED_SP || sp.offset >= 0 || sp.offset < -MAX_FRAME_SIZE)
		return;
	struct cairn_rule rule = { .kind = CAIRN_RULE_LAST_RESORT,
				   .inferred = true,
				   .cfa_offset = pushed - (int32_t)sp.offset,
				   .return_offset = pushed ? -pushed : saved_offset(trace, CAIRN_TRACED_LINK, 0),
				   .fp_offset = saved_offset(trace, CAIRN_TRACED_FP, pushed) };
	if (rule.cfa_offset % CALL_ALIGNMENT != 0 || rule.return_offset == CAIRN_RULE_LOST)
		return;
	search->disagree |= search->rule.kind != CAIRN_RULE_NONE && search->rule.cfa_offset != rule.cfa_offset;
	search->rule = rule;
}

static void queue_jump(struct search *search, const struct cairn_trace *trace, uint64_t target)
{
	for (size_t i = 0; i < search->target_count; i++)
		if (search->targets[i] == target)
			return;
	if (search->target_count == MAX_TARGETS || search->pending_count == MAX_PENDING)
		return;
	search->targets[search->target_count++] = target;
	search->pending[search->pending_count] = *trace;
	search->pending[search->pending_count++].address = target;
}

static void follow(struct search *search, struct cairn_trace trace)
{
	const struct cairn_unwind_rules *rules = search->rules;
	for (; search->budget > 0; search->budget--) {
		if (search->after_system_call || trace.after_call) {
			enum cairn_cfi_cover cover = cairn_cfi_cover(rules->eh_frame, trace.address);
			search->starts_thread |= cover == CAIRN_CFI_THREAD_ENTRY;
			if (cover != CAIRN_CFI_NONE && trace.after_call)
				return; // the call does not return, and this is the next function
		}
		uint64_t target = 0;
		enum cairn_flow flow = rules->cpu->execute(cairn_rules_code(rules, trace.address), &trace, &target);
		if (flow == CAIRN_FLOW_LOST || (flow == CAIRN_FLOW_PADDING && trace.after_call))
			return;
		if (flow == CAIRN_FLOW_RETURN) {
			note_return(search, &trace);
			return;
		}
		if (has_left_record(rules->cpu, &trace)) {
			note_record(search, &trace);
			return;
		}
		trace.after_call = flow == CAIRN_FLOW_CALL;
		if (trace.after_call && trace.address == search->goal) {
			note_goal(search, &trace);
			return;
		}
		search->starts_thread |= trace.after_call && trace.registers[CAIRN_TRACED_FP].kind == CAIRN_TERM_ZERO;
		if (flow == CAIRN_FLOW_BRANCH || flow == CAIRN_FLOW_JUMP)
			queue_jump(search, &trace, target);
		if (flow == CAIRN_FLOW_JUMP)
			return;
	}
}

static void explore(struct search *search, uint64_t address, bool interrupted)
{
	struct cairn_trace start = { .address = address, .after_call = !interrupted };
	start.registers[CAIRN_TRACED_SP] = initial(CAIRN_TRACED_SP);
	start.registers[CAIRN_TRACED_FP] = initial(CAIRN_TRACED_FP);
	if (interrupted)
		start.registers[CAIRN_TRACED_LINK] = initial(CAIRN_TRACED_LINK);
	follow(search, start);
	while (search->pending_count > 0 && search->returns < ENOUGH_RETURNS)
		follow(search, search->pending[--search->pending_count]);
}

struct cairn_rule cairn_infer_rule(const struct cairn_unwind_rules *rules, uint64_t address, bool interrupted)
{
	struct search search = { .rules = rules, .budget = MAX_INSTRUCTIONS };
	explore(&search, address, interrupted);
	return search.disagree ? (struct cairn_rule){ 0 } : search.rule;
}

struct cairn_rule cairn_infer_from_prologue(const struct cairn_unwind_rules *rules, uint64_t address)
{
	struct search search = { .rules = rules, .goal = address };
	for (uint64_t start = address - 1; address - start <= MAX_PROLOGUE_DISTANCE; start--) {
		if (!rules->cpu->follows_function(cairn_rules_code(rules, start)))
			continue;
		if (cairn_cfi_cover(rules->eh_frame, start) != CAIRN_CFI_NONE)
			break;
		search.budget = MAX_PROLOGUE_INSTRUCTIONS;
		search.target_count = 0;
		explore(&search, start, true);
	}
	return search.disagree ? (struct cairn_rule){ 0 } : search.rule;
}

bool cairn_infer_fork(const struct cairn_unwind_rules *rules, uint64_t address)
{
	struct search search = { .rules = rules, .budget = MAX_FORK_INSTRUCTIONS, .after_system_call = true };
	explore(&search, address, true);
	return search.starts_thread;
}

uint64_t cairn_infer_entry_end(const struct cairn_unwind_rules *rules, uint64_t entry)
{
	struct cairn_trace trace = { .address = entry };
	bool calls = false; // a library's entry is often just its first function, a stub that calls nothing
	for (unsigned i = 0; i < MAX_ENTRY_INSTRUCTIONS; i++) {
		uint64_t address = trace.address, target;
		if (cairn_cfi_cover(rules->eh_frame, address) != CAIRN_CFI_NONE)
			return calls ? address : entry;
		enum cairn_flow flow = rules->cpu->execute(cairn_rules_code(rules, address), &trace, &target);
		if (flow == CAIRN_FLOW_RETURN)
			break;
		if (flow == CAIRN_FLOW_LOST || flow == CAIRN_FLOW_JUMP ||
		    (flow == CAIRN_FLOW_PADDING && trace.after_call))
			return calls ? trace.address : entry;
		trace.after_call = flow == CAIRN_FLOW_CALL;
		calls |= trace.after_call;
	}
	return entry;
}
