/* Seeded profiles that use every table and the extremes of every field, for property tests. */
#pragma once

#include "profile/profile.h"

/** A new profile with events, facts, counters and a start, but no samples. */
struct cairn_profile *arbitrary_profile(uint64_t *seed);

/** Add @count samples in time order after *@time, which is moved on, with new and old rows of every kind. */
void arbitrary_samples(struct cairn_profile *profile, uint64_t *seed, size_t count, uint64_t *time);
