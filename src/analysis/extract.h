/* A selection as a profile of its own, for the formats that hold whole profiles. */
#pragma once

#include "analysis/filter.h"

/**
 * Make a profile of the selected samples, with all their detail and with stacks in the shape of the display.
 * Events keep their ids.
 */
CAIRN_MUST_USE struct cairn_error *cairn_extract(const struct cairn_selection *selection, struct cairn_profile **out);
