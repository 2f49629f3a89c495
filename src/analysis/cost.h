/* What samples add up to, and how such sums are written. */
#pragma once

#include "profile/profile.h"

/** No sum of one profile's samples overflows either field. */
struct cairn_cost {
	int64_t weight; // in the event's unit and scale
	uint64_t count; // of samples
};

static inline struct cairn_cost cairn_sample_cost(const struct cairn_sample *sample)
{
	return (struct cairn_cost){ sample->weight, sample->count };
}

static inline void cairn_cost_add(struct cairn_cost *sum, struct cairn_cost cost)
{
	sum->weight += cost.weight;
	sum->count += cost.count;
}

static inline void cairn_cost_subtract(struct cairn_cost *sum, struct cairn_cost cost)
{
	sum->weight -= cost.weight;
	sum->count -= cost.count;
}

static inline bool cairn_cost_is_zero(struct cairn_cost cost)
{
	return !cost.weight && !cost.count;
}

/** For sorting: the larger absolute weight comes first, then the larger count. */
static inline int cairn_cost_compare(struct cairn_cost a, struct cairn_cost b)
{
	int order = CAIRN_COMPARE(cairn_magnitude(b.weight), cairn_magnitude(a.weight));
	return order ? order : CAIRN_COMPARE(b.count, a.count);
}

/** @part as a percentage of @whole; 0 if that is 0. */
static inline double cairn_percent(int64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/** Returned by value, so that `cairn_format_count(n).text` can be an argument of printf. */
struct cairn_number {
	char text[32];
};

/** Every digit of @weight / 10^@scale, without trailing zeros: "12.5". Also valid JSON. */
struct cairn_number cairn_format_exact(int64_t weight, uint32_t scale);

/** "1,234,567" */
struct cairn_number cairn_format_count(uint64_t count);

/** Three digits and a unit: "1.23 s", "45.6 ms". */
struct cairn_number cairn_format_duration(double nanoseconds);

/** For people, by the unit and scale of @event: "45.6 ms", "1.50 MiB", "2.41 G", "9,120", "0.25". */
struct cairn_number cairn_format_weight(const struct cairn_profile *profile, uint32_t event, int64_t weight);

/** How many nanoseconds a weight of 1 stands for; 0 if @event does not measure time. */
double cairn_event_nanoseconds(const struct cairn_profile *profile, uint32_t event);
