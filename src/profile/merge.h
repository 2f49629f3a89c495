/* Adding one profile to another. */
#pragma once

#include "profile/profile.h"

struct cairn_merge_options {
	enum cairn_detail detail; // CAIRN_DETAIL_FUNCTION drops addresses and lines on the way
	bool same_run; // both are parts of one recording, so threads with equal ids and names are one thread
	const bool *keep; // one flag for each sample of the source, or NULL for all
};

/**
 * Add the samples of @from to @into, with the rows that they use and the source's events, facts and quality.
 * Events match by name and unit. Where both have a start date, all times go onto the earlier one's clock.
 */
CAIRN_MUST_USE struct cairn_error *cairn_profile_merge(struct cairn_profile *into, const struct cairn_profile *from,
						       const struct cairn_merge_options *options);
