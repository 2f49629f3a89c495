#include "formats/hwpmc/names.h"

#include <inttypes.h>

#define CLASS_IBS 0x03

struct named {
	uint32_t number;
	const char *name;
};

static const char *find(const struct named *table, size_t count, uint32_t number)
{
	for (size_t i = 0; i < count; i++)
		if (table[i].number == number)
			return table[i].name;
	return NULL;
}

const char *cairn_hwpmc_cpu_name(uint32_t cpu_type)
{
	static const struct named cpus[] = {
		{ 0x00, "AMD_K7" },
		{ 0x01, "AMD_K8" },
		{ 0x80, "INTEL_P5" },
		{ 0x81, "INTEL_P6" },
		{ 0x82, "INTEL_CL" },
		{ 0x83, "INTEL_PII" },
		{ 0x84, "INTEL_PIII" },
		{ 0x85, "INTEL_PM" },
		{ 0x86, "INTEL_PIV" },
		{ 0x87, "INTEL_CORE" },
		{ 0x88, "INTEL_CORE2" },
		{ 0x89, "INTEL_CORE2EXTREME" },
		{ 0x8a, "INTEL_ATOM" },
		{ 0x8b, "INTEL_COREI7" },
		{ 0x8c, "INTEL_WESTMERE" },
		{ 0x8d, "INTEL_SANDYBRIDGE" },
		{ 0x8e, "INTEL_IVYBRIDGE" },
		{ 0x8f, "INTEL_SANDYBRIDGE_XEON" },
		{ 0x90, "INTEL_IVYBRIDGE_XEON" },
		{ 0x91, "INTEL_HASWELL" },
		{ 0x92, "INTEL_ATOM_SILVERMONT" },
		{ 0x93, "INTEL_NEHALEM_EX" },
		{ 0x94, "INTEL_WESTMERE_EX" },
		{ 0x95, "INTEL_HASWELL_XEON" },
		{ 0x96, "INTEL_BROADWELL" },
		{ 0x97, "INTEL_BROADWELL_XEON" },
		{ 0x98, "INTEL_SKYLAKE" },
		{ 0x99, "INTEL_SKYLAKE_XEON" },
		{ 0x9a, "INTEL_ATOM_GOLDMONT" },
		{ 0x9b, "INTEL_ICELAKE" },
		{ 0x9c, "INTEL_ICELAKE_XEON" },
		{ 0x9d, "INTEL_ALDERLAKE" },
		{ 0x9e, "INTEL_ATOM_GOLDMONT_P" },
		{ 0x9f, "INTEL_ATOM_TREMONT" },
		{ 0xa0, "INTEL_EMERALD_RAPIDS" },
		{ 0xa1, "INTEL_ALDERLAKEN" },
		{ 0xa2, "INTEL_GRANITE_RAPIDS" },
		{ 0xa3, "INTEL_METEOR_LAKE" },
		{ 0x100, "INTEL_XSCALE" },
		{ 0x200, "MIPS_24K" },
		{ 0x201, "MIPS_OCTEON" },
		{ 0x202, "MIPS_74K" },
		{ 0x203, "MIPS_BERI" },
		{ 0x300, "PPC_7450" },
		{ 0x340, "PPC_E500" },
		{ 0x380, "PPC_970" },
		{ 0x390, "PPC_POWER8" },
		{ 0x400, "GENERIC" },
		{ 0x500, "ARMV7_CORTEX_A5" },
		{ 0x501, "ARMV7_CORTEX_A7" },
		{ 0x502, "ARMV7_CORTEX_A8" },
		{ 0x503, "ARMV7_CORTEX_A9" },
		{ 0x504, "ARMV7_CORTEX_A15" },
		{ 0x505, "ARMV7_CORTEX_A17" },
		{ 0x600, "ARMV8_CORTEX_A53" },
		{ 0x601, "ARMV8_CORTEX_A57" },
		{ 0x602, "ARMV8_CORTEX_A76" },
	};
	return find(cpus, CAIRN_COUNT(cpus), cpu_type);
}

const char *cairn_hwpmc_arch(const struct cairn_hwpmc_log *log)
{
	// By the second byte of the CPU type, then by width.
	static const char *const arches[][2] = {
		{ "i386", "x86_64" }, { "arm" }, { "mips", "mips64" }, { "ppc", "ppc64" }, { NULL }, { "arm" },
		{ NULL, "aarch64" },
	};
	if (log->arch || log->cpu_type >> 8 >= CAIRN_COUNT(arches))
		return log->arch;
	return arches[log->cpu_type >> 8][log->width == 8];
}

/* The codes that have kept their meaning through the releases. */
static const char *fixed_event(const struct cairn_hwpmc_log *log, const struct cairn_hwpmc_record *allocation)
{
	static const struct named ibs[] = { { 0x2000, "ibs-fetch" }, { 0x2001, "ibs-op" } };
	static const struct named others[] = {
		{ 0x1000, "TSC" },
		{ 0x2098, "BU_CPU_CLK_UNHALTED" },
		{ 0x20a6, "FR_RETIRED_X86_INSTRUCTIONS" },
		{ 0x10000, "INSTR_RETIRED_ANY" },
		{ 0x10001, "CPU_CLK_UNHALTED_CORE" },
		{ 0x10002, "CPU_CLK_UNHALTED_REF" },
		{ 0x14008, "INSTR_EXECUTED" },
		{ 0x14011, "CLOCK_CYCLES" },
		{ 0x140ff, "CPU_CYCLES" },
		{ 0x14108, "INST_RETIRED" },
		{ 0x14111, "CPU_CYCLES" },
	};
	if (log->layout == CAIRN_HWPMC_V10 && (allocation->flags & CAIRN_HWPMC_TABLE_EVENT))
		return NULL;
	if (log->layout == CAIRN_HWPMC_V10 && (allocation->counter >> 8 & 0xff) == CLASS_IBS)
		return find(ibs, CAIRN_COUNT(ibs), allocation->event);
	return find(others, CAIRN_COUNT(others), allocation->event);
}

void cairn_hwpmc_event_name(const struct cairn_hwpmc_log *log, const struct cairn_hwpmc_record *allocation,
			    struct cairn_text *name)
{
	const char *fixed = fixed_event(log, allocation);
	if (allocation->text.length)
		cairn_text_add(name, allocation->text.text, allocation->text.length);
	else if (fixed)
		cairn_text_printf(name, "%s", fixed);
	else
		cairn_text_printf(name, CAIRN_HWPMC_EVENT_PREFIX "%" PRIu32, allocation->event);
}
