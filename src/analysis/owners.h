/* The process, thread or CPU of a sample: its owner. Owners count from 0, and the last stands for "not recorded". */
#pragma once

#include "analysis/display.h"

size_t cairn_owner_count(const struct cairn_profile *profile, enum cairn_split kind);

/** A row of the profile's processes or threads, or a CPU's number. @count is from cairn_owner_count(). */
static inline uint32_t cairn_owner_of(const struct cairn_profile *profile, enum cairn_split kind, size_t count,
				      const struct cairn_sample *sample)
{
	uint32_t owner = kind == CAIRN_SPLIT_CPU ? sample->cpu : sample->thread;
	if (kind == CAIRN_SPLIT_PROCESS && owner != CAIRN_NONE)
		owner = profile->threads.items[owner].process;
	return (uint32_t)CAIRN_MIN(owner, count - 1);
}

/** Add "demo (812)", "worker (812/815)" or "CPU 3" to @name, as raw bytes. */
void cairn_owner_name(const struct cairn_profile *profile, enum cairn_split kind, size_t count, uint32_t owner,
		      struct cairn_text *name);

/** Add a name that holds from one run to the next: "[process demo]", "[thread worker]" or "CPU 3". */
void cairn_owner_lasting_name(const struct cairn_profile *profile, enum cairn_split kind, size_t count, uint32_t owner,
			      struct cairn_text *name);
