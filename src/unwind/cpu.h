/* What the unwinder needs to know about a CPU. Each has a file that fills in this table. */
#pragma once

#include "unwind/frame.h"
#include "unwind/trace.h"

/** A place in a binary's code. */
struct cairn_code_bytes {
	const uint8_t *at;
	size_t before, after; // how many bytes may be read below `at`, and from it
};

struct cairn_unwind_cpu {
	uint16_t elf_machine;
	uint8_t word_size;
	const struct cairn_unwind_cpu *narrow; // for its 32-bit processes; may be NULL

	/* DWARF register numbers. */
	uint8_t register_count;
	uint8_t sp, fp, pc;
	uint8_t link; // holds the return address; the same as `pc` where a call pushes it
	uint8_t result; // of a system call
	uint64_t preserved; // a bit for each register that a function must give back unchanged

	const uint8_t *perf_bits; // by DWARF number
	uint64_t wanted_perf_mask;

	/* Address sizes, widest first and ending in 0, above which a return address may carry a signature; or NULL. */
	const uint8_t *address_bits;

	/* Where the kernel saves each register for a signal handler, from the trampoline's stack pointer. */
	const uint16_t *signal_offsets;
	/** Is this the trampoline that a signal handler returns to? May be NULL. */
	bool (*is_signal_code)(struct cairn_code_bytes code);
	/** The same question for the frame with these registers, when its code cannot be read. May be NULL. */
	bool (*is_signal_frame)(const struct cairn_registers *registers, const struct cairn_stack_copy *stack);

	bool (*follows_call)(struct cairn_code_bytes code);
	/** Could what comes before be the end of a function, or the padding after one? */
	bool (*follows_function)(struct cairn_code_bytes code);
	bool (*follows_system_call)(struct cairn_code_bytes code);
	/** Does the code around this return address look like the start of a thread, which has no caller? */
	bool (*starts_thread)(struct cairn_code_bytes code);
	/** Apply the instruction at @trace's address to it, and move it to the next. Sets *@target for a jump. */
	enum cairn_flow (*execute)(struct cairn_code_bytes code, struct cairn_trace *trace, uint64_t *target);
};

static inline bool cairn_cpu_pushes_return(const struct cairn_unwind_cpu *cpu)
{
	return cpu->link == cpu->pc;
}

extern const struct cairn_unwind_cpu cairn_cpu_x86_64, cairn_cpu_i386, cairn_cpu_aarch64;

/** By an ELF header's e_machine; NULL if its stacks cannot be unwound. */
const struct cairn_unwind_cpu *cairn_unwind_cpu_of_machine(unsigned elf_machine);
