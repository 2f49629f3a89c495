/* A profile's whole meaning as text without ids, so that two profiles can be compared. */
#pragma once

#include "base/text.h"
#include "profile/profile.h"

/** Add lines with everything that sample @index refers to, apart from mappings. */
void describe_sample(struct cairn_text *text, const struct cairn_profile *profile, size_t index);

void describe_samples(struct cairn_text *text, const struct cairn_profile *profile);

/** Add a line for each event, mapping, fact but the format, warning and counted CPU, and the counters and start. */
void describe_summary(struct cairn_text *text, const struct cairn_profile *profile);

/** Fail the test, showing the first line that differs, unless the texts are equal. */
void assert_same_text(const char *got, const char *expected);

/** Fail the test unless both have the same summary and samples. */
void assert_same_profile(const struct cairn_profile *got, const struct cairn_profile *expected);
