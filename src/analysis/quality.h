/* What makes the numbers of a selection doubtful, and how to fix it. */
#pragma once

#include "analysis/filter.h"

struct cairn_quality {
	/* Selected samples, of all selected events. */
	uint64_t truncated; // whose stack hangs under [truncated]
	uint64_t unnamed; // that landed in code without a name
	/** The gravest first, each "what is doubtful: the fix" in raw bytes. A clean profile has none. */
	cairn_texts warnings;
	struct cairn_strings storage;
};

/** Works for one event or all. */
CAIRN_MUST_USE struct cairn_error *cairn_quality_init(struct cairn_quality *quality,
						      const struct cairn_selection *selection);

void cairn_quality_clear(struct cairn_quality *quality);

/** Add the warning about CPUs that had a counter but no samples to @warning, if there are any. */
CAIRN_MUST_USE struct cairn_error *cairn_describe_silent_cpus(const struct cairn_profile *profile,
							      struct cairn_text *warning);
