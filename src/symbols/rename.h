/* Naming, later on, what a profile could not name when it was made. */
#pragma once

#include "symbols/naming.h"

enum cairn_rename_scope {
	CAIRN_RENAME_ALL,
	CAIRN_RENAME_JIT, // only generated code, for which no binary or kernel is looked at
};

/**
 * Try again for each location that has an address and an unnamed function, changing locations, mappings and image
 * problems in place.
 */
CAIRN_MUST_USE struct cairn_error *cairn_name_unnamed(struct cairn_profile *profile, const struct cairn_search *search,
						      enum cairn_rename_scope scope);
