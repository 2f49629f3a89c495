/* The registers that AMD's instruction-based sampling puts in front of a sample's call chain. */
#pragma once

#include "formats/hwpmc/log.h"

enum cairn_ibs_kind {
	CAIRN_IBS_NONE = 0,
	CAIRN_IBS_FETCH = 2,
	CAIRN_IBS_OP = 3,
};

/** Something that the hardware says about an instruction. */
struct cairn_ibs_flag {
	const char *name; // NULL ends a list
	uint8_t value, bit; // which of the registers has it, and where
};

struct cairn_ibs {
	enum cairn_ibs_kind kind;
	const struct cairn_ibs_flag *known; // the flags of this kind; fewer than 24
	uint32_t flags; // bit N stands for known[N]
	uint16_t latency; // cycles of the fetch, or of a load that missed the cache
	uint16_t retire_latency; // op: cycles from completion to retirement
	bool is_mmio; // op: a load or store to uncached or write-combining memory
	uint64_t instruction; // the address that was really sampled; each address is 0 unless valid
	uint64_t data, physical; // op: of the memory it used; fetch: `physical` is the instruction's
};

/** Take the extra parts, if any, off the front of the @words of a sample with @flags. False if they run past its end.
 */
bool cairn_ibs_take(const struct cairn_hwpmc_log *log, uint32_t flags, struct cairn_cursor *words,
		    struct cairn_ibs *ibs);
