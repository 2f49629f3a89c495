/* Running code on paper: what the stack pointer, frame pointer and return address become, in terms of their start. */
#pragma once

#include "base/util.h"

/** The registers that a trace follows. */
enum cairn_traced {
	CAIRN_TRACED_SP,
	CAIRN_TRACED_FP,
	CAIRN_TRACED_LINK,
	CAIRN_TRACED_COUNT
};

/** A zeroed term is unknown. */
struct cairn_term {
	enum {
		CAIRN_TERM_UNKNOWN,
		CAIRN_TERM_ZERO,
		CAIRN_TERM_SUM, // what `base` held at the start, plus `offset`
		CAIRN_TERM_LOADED, // the word that was at that address at the start
	} kind;
	enum cairn_traced base;
	int64_t offset;
};

struct cairn_trace {
	uint64_t address; // of the next instruction
	struct cairn_term registers[CAIRN_TRACED_COUNT];
	struct {
		struct cairn_term place, value;
	} stored[CAIRN_TRACED_COUNT]; // where each register was last put on the stack
	bool after_call;
};

/** Where control goes after an instruction. */
enum cairn_flow {
	CAIRN_FLOW_NEXT,
	CAIRN_FLOW_PADDING, // next, but right after a call it suggests that the call does not return
	CAIRN_FLOW_CALL,
	CAIRN_FLOW_BRANCH, // next, or the target
	CAIRN_FLOW_JUMP,
	CAIRN_FLOW_RETURN, // to the link register, perhaps by way of a tail call
	CAIRN_FLOW_LOST, // a trap, a computed jump, or not an instruction
};

static inline struct cairn_term cairn_term_plus(struct cairn_term term, int64_t offset)
{
	if (term.kind != CAIRN_TERM_SUM)
		return (struct cairn_term){ 0 };
	term.offset += offset;
	return term;
}

static inline bool cairn_term_equal(struct cairn_term a, struct cairn_term b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

/** @to = @from + @offset */
static inline void cairn_trace_add(struct cairn_trace *trace, enum cairn_traced to, enum cairn_traced from,
				   int64_t offset)
{
	trace->registers[to] = cairn_term_plus(trace->registers[from], offset);
}

static inline void cairn_trace_forget(struct cairn_trace *trace, enum cairn_traced which)
{
	trace->registers[which] = (struct cairn_term){ 0 };
}

/** Put a register at @offset from the stack pointer. */
static inline void cairn_trace_store(struct cairn_trace *trace, enum cairn_traced which, int64_t offset)
{
	trace->stored[which].place = cairn_term_plus(trace->registers[CAIRN_TRACED_SP], offset);
	trace->stored[which].value = trace->registers[which];
}

/** Fetch a register from @offset from the stack pointer. */
static inline void cairn_trace_load(struct cairn_trace *trace, enum cairn_traced which, int64_t offset)
{
	struct cairn_term place = cairn_term_plus(trace->registers[CAIRN_TRACED_SP], offset);
	if (place.kind == CAIRN_TERM_UNKNOWN)
		cairn_trace_forget(trace, which);
	else if (cairn_term_equal(place, trace->stored[which].place))
		trace->registers[which] = trace->stored[which].value;
	else
		trace->registers[which] = (struct cairn_term){ CAIRN_TERM_LOADED, place.base, place.offset };
}
