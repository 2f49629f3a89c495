/* Giving the samples of a loaded profile other stacks. The old ones stay in the table, unused. */
#pragma once

#include "profile/profile.h"

enum cairn_leaf_names {
	CAIRN_LEAVES_BY_FUNCTION, // as they are
	CAIRN_LEAVES_BY_ADDRESS, // "hash@0x201a10"
	CAIRN_LEAVES_BY_OFFSET, // "hash+0x10"
};

struct cairn_restack {
	uint32_t depth; // keep only this many locations from the leaf outwards; 0 for all
	enum cairn_leaf_names leaves; // make each sampled address a function; needs CAIRN_DETAIL_ADDRESS
};

CAIRN_MUST_USE struct cairn_error *cairn_profile_restack(struct cairn_profile *profile,
							 const struct cairn_restack *options);
