/* Finding the function that a user names. */
#pragma once

#include "analysis/filter.h"

/**
 * Set *@function to the one that @name means: a name as shown, a symbol, or a name without its parameters or scope.
 * "NAME@PLACE" picks by the end of an image's or source file's path, a build id or a start address. Of equally good
 * matches, those in the selected samples come first.
 * No match, or several, is a usage error that says what to type instead.
 */
CAIRN_MUST_USE struct cairn_error *cairn_find_function(const struct cairn_selection *selection, const char *name,
						       uint32_t *function);
