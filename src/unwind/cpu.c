#include "unwind/cpu.h"

#include "unwind/unwind.h"

static const struct {
	const char *arch;
	const struct cairn_unwind_cpu *cpu;
} cpus[] = {
	{ "x86_64", &cairn_cpu_x86_64 }, { "amd64", &cairn_cpu_x86_64 }, { "aarch64", &cairn_cpu_aarch64 },
	{ "arm64", &cairn_cpu_aarch64 }, { "i386", &cairn_cpu_i386 },    { "i486", &cairn_cpu_i386 },
	{ "i586", &cairn_cpu_i386 },     { "i686", &cairn_cpu_i386 },
};

const struct cairn_unwind_cpu *cairn_unwind_cpu_find(const char *arch)
{
	for (size_t i = 0; i < CAIRN_COUNT(cpus); i++)
		if (strcmp(cpus[i].arch, arch) == 0)
			return cpus[i].cpu;
	return NULL;
}

const struct cairn_unwind_cpu *cairn_unwind_cpu_of_machine(unsigned elf_machine)
{
	for (size_t i = 0; i < CAIRN_COUNT(cpus); i++)
		if (cpus[i].cpu->elf_machine == elf_machine)
			return cpus[i].cpu;
	return NULL;
}

uint64_t cairn_unwind_register_mask(const struct cairn_unwind_cpu *cpu)
{
	return cpu->wanted_perf_mask;
}

unsigned cairn_unwind_stack_pointer_bit(const struct cairn_unwind_cpu *cpu)
{
	return cpu->perf_bits[cpu->sp];
}

unsigned cairn_unwind_program_counter_bit(const struct cairn_unwind_cpu *cpu)
{
	return cpu->perf_bits[cpu->pc];
}
