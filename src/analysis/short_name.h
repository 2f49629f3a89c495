/* Shortening the names of functions. */
#pragma once

#include "base/text.h"

/** Add the C++ or Rust @name to @text without its return type, template arguments and parameters. */
void cairn_short_name(struct cairn_text *text, const char *name);
