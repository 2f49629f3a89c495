/* From a location back to the address that it had in the running process. */
#pragma once

#include "profile/profile.h"

struct cairn_runtime {
	const struct cairn_profile *profile;
	struct cairn_map first; // from a process and an image to one of its mappings
	uint32_t *next; // for each mapping another of the same two, or CAIRN_NONE
};

CAIRN_MUST_USE struct cairn_error *cairn_runtime_init(struct cairn_runtime *runtime,
						      const struct cairn_profile *profile);

void cairn_runtime_clear(struct cairn_runtime *runtime);

/** The address of @location in @sample. Where the profile has no mapping for it, the location's own. */
uint64_t cairn_runtime_address(const struct cairn_runtime *runtime, const struct cairn_sample *sample,
			       uint32_t location);
