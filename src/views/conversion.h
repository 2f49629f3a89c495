/* The statistics that pmcstat prints after a report. */
#pragma once

#include <stdio.h>

#include "analysis/filter.h"

/** A zeroed value has counted nothing. */
struct cairn_conversion {
	uint64_t execs_found, execs_missing;
	uint64_t samples; // of the whole profile
	/* Selected samples that landed in no mapping, in a file that could not be read, and in unnamed code of another.
	 */
	uint64_t unclaimed, unknown_object, unknown_function;
};

void cairn_conversion_count(struct cairn_conversion *conversion, const struct cairn_selection *selection);

/** Lines with a count of 0 are written only with @zeros. */
void cairn_write_conversion(FILE *out, const struct cairn_conversion *conversion, bool zeros);
