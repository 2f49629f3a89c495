/* Adding up self and total cost by any key that a frame has, straight from the profile's stack table. */
#pragma once

#include "analysis/filter.h"

struct cairn_tally {
	struct cairn_cost self, total;
};

/**
 * @keys has a key below @key_count for each entry of the display's `frames`. Set *@out to an array, which the caller
 * frees, with the cost of each key and then, at @key_count, that of the samples without a shown frame.
 */
CAIRN_MUST_USE struct cairn_error *cairn_tally(const struct cairn_selection *selection, const uint32_t *keys,
					       size_t key_count, struct cairn_tally **out);
