/* Samples as text, for comparing with what a test expects. */
#pragma once

#include "base/text.h"
#include "profile/profile.h"

/** Replace @text with "PROCESS/THREAD outer;inner" for sample @index, and return it. Inlined calls are left out. */
const char *sample_text(const struct cairn_profile *profile, size_t index, struct cairn_text *text);

/** Fail unless the profile's samples are described by the @count lines of @expected. */
void assert_samples(const struct cairn_profile *profile, const char *const *expected, size_t count);
