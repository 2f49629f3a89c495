/* Turning registers and a copy of the stack into a call chain. */
#pragma once

#include "base/vec.h"
#include "symbols/binary.h"
#include "unwind/chain.h"

/** How one architecture's registers and frames work. */
struct cairn_unwind_cpu;

/** By the name that uname -m gives; NULL if its stacks cannot be unwound. */
const struct cairn_unwind_cpu *cairn_unwind_cpu_find(const char *arch);

/**
 * The registers that a recorder should ask the kernel for, as a perf_event_attr.sample_regs_user mask: those that
 * compilers and the C library use to describe frames. With fewer, more stacks are truncated, but none is wrong.
 */
uint64_t cairn_unwind_register_mask(const struct cairn_unwind_cpu *cpu);

/** The mask bit of the stack pointer, for a snapshot made without perf_event_open. */
unsigned cairn_unwind_stack_pointer_bit(const struct cairn_unwind_cpu *cpu);

/** Likewise for the program counter; it is above the stack pointer's on every CPU. */
unsigned cairn_unwind_program_counter_bit(const struct cairn_unwind_cpu *cpu);

/** The unwind rules of one binary, each made once for a distinct address. Not thread-safe. */
struct cairn_unwind_rules;

/** Reads nothing before the first use. @binary must outlive the rules. */
CAIRN_MUST_USE struct cairn_error *cairn_unwind_rules_new(struct cairn_binary *binary, struct cairn_unwind_rules **out);

/** Accepts NULL. */
void cairn_unwind_rules_free(struct cairn_unwind_rules *rules);

/** One executable mapping. */
struct cairn_code {
	uint64_t start, end;
	uint64_t bias; // run-time address minus ELF address
	struct cairn_unwind_rules *rules; // NULL for generated code, and for a file that is missing or stale
	bool generated;
};

/** A thread's user-mode state. The arrays are in this machine's byte order and may be unaligned. */
struct cairn_thread_snapshot {
	uint64_t register_mask; // which registers there are, by the bit numbers of Linux's perf_regs.h
	const uint8_t *registers; // a 64-bit value for each set bit, lowest first
	bool is_32_bit;
	const uint8_t *stack; // from the stack pointer upwards
	size_t stack_size;
};

struct cairn_unwind_request {
	const struct cairn_unwind_cpu *cpu;
	const struct cairn_thread_snapshot *snapshot;
	/* The user part of the kernel's frame-pointer chain, less its marker, to go on past the copy; may be empty. */
	const uint64_t *frame_pointer_chain;
	size_t frame_pointer_count;
	/** Describe the mapping that holds @address, or set `end` to 0 if there is none. */
	struct cairn_error *(*find_code)(void *context, uint64_t address, struct cairn_code *code);
	void *context;
};

/**
 * Append the user-mode chain, with its markers, to @chain, and set *@complete if it reaches the thread's entry.
 * Only a lack of memory is an error.
 *
 * The chain has at least the program counter, unless the thread has no user-mode stack: the snapshot has no program
 * counter, or @chain holds kernel frames and the snapshot is of a program that exec has just removed.
 */
CAIRN_MUST_USE struct cairn_error *cairn_unwind(const struct cairn_unwind_request *request, cairn_words *chain,
						bool *complete);
