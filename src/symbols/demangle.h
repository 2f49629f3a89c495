/* Turning linker symbols into the names that programmers wrote. */
#pragma once

#include "profile/profile.h"

/** Like cairn_profile_function(), but a new function without a `name` gets its demangled C++ or Rust symbol. */
CAIRN_MUST_USE struct cairn_error *cairn_add_function(struct cairn_profile *profile,
						      const struct cairn_function *function, uint32_t *id);
