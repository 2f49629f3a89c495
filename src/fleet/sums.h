/* A recording as rows of the table `sums`: one for each time window and event. */
#pragma once

#include "fleet/encode.h"
#include "fleet/labels.h"
#include "fleet/recording.h"

/**
 * Add the rows of one new push of @recording to @rows, and what they refer to to @dictionaries.
 * Windows are @window seconds long and start at multiples of that.
 */
CAIRN_MUST_USE struct cairn_error *fleet_add_sums(const struct fleet_recording *recording, const fleet_labels *labels,
						  uint32_t window, struct fleet_dictionaries *dictionaries,
						  struct cairn_text *rows);
