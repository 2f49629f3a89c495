/* Turning linker symbols into the names that programmers wrote. */
#pragma once

#include "base/text.h"
#include "profile/profile.h"

/** Fill the empty @name. False, and @name is of no use, if @symbol is not mangled or its name is too long. */
bool cairn_demangle(const char *symbol, bool with_parameters, struct cairn_text *name);

/** Like cairn_profile_function(), but a new function without a `name` gets its demangled C++ or Rust symbol. */
CAIRN_MUST_USE struct cairn_error *cairn_add_function(struct cairn_profile *profile,
						      const struct cairn_function *function, uint32_t *id);
