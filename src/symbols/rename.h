/* Naming, later on, what a profile could not name when it was made. */
#pragma once

#include "symbols/naming.h"

/**
 * Try again for each location that has an address and an unnamed function, changing locations, mappings and image
 * problems in place. Adds the ids of changed locations to @changed unless that is NULL.
 */
CAIRN_MUST_USE struct cairn_error *cairn_name_unnamed(struct cairn_profile *profile, const struct cairn_search *search,
						      cairn_ids *changed);
