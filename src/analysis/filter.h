/* Which samples count. */
#pragma once

#include "analysis/cost.h"
#include "analysis/display.h"

/**
 * Values are as a user types them. A sample must pass every field that is set; within a field, any item may match.
 * A zeroed filter keeps all but the samples of idle threads.
 */
struct cairn_filter {
	cairn_texts events; // lists of names, separated by commas; a name may hold commas itself
	cairn_texts processes, threads; // likewise
	cairn_texts pids, tids, cpus; // lists of numbers and ranges: "0,2-5"
	cairn_texts labels; // "KEY=VALUE"; a sample must match each key in one of its values
	cairn_texts focus, ignore; // extended regular expressions on the names of frames, hidden ones included
	const char *time; // "FROM,TO" in seconds from the start, TO exclusive; either may be empty
	bool kernel, user;
	/* On the labels of profile/labels.h; a sample without the label passes. */
	uint64_t min_load_latency, min_op_latency;
	bool mmio;
	bool idle; // keep samples in CAIRN_STATE_IDLE
	const bool *only; // a flag for each sample of the profile, for whatever else the caller wants; or NULL
};

/** Find the usage errors that need no profile. */
CAIRN_MUST_USE struct cairn_error *cairn_filter_check(const struct cairn_filter *filter);

/**
 * Replace @events with those that @filter names, in its order. If it names none: all of them with @all, else the main
 * event if there is one. A name may leave out what follows a colon or slash. An unknown name is a usage error.
 */
CAIRN_MUST_USE struct cairn_error *cairn_filter_events(const struct cairn_filter *filter,
						       const struct cairn_profile *profile, bool all,
						       cairn_ids *events);

/** In place of an event: each that the filter names, or all if it names none. */
#define CAIRN_ALL_EVENTS CAIRN_NONE

struct cairn_selection {
	const struct cairn_profile *profile;
	const struct cairn_display *display;
	uint32_t event; // or CAIRN_ALL_EVENTS, and then the weights below mean nothing
	bool *keep; // a flag for each sample of the profile
	size_t rows; // how many of them are set
	struct cairn_cost total;
	uint64_t magnitude; // the sum of absolute weights, which percentages are of
	uint64_t from, to; // the stretch of time that was asked for, in nanoseconds from cairn_start_time()
	struct cairn_cost idle; // what was left out only for being idle
};

/** Select the samples of @event that pass @filter, which may be NULL and is not used after the call. */
CAIRN_MUST_USE struct cairn_error *cairn_select(struct cairn_selection *selection, const struct cairn_display *display,
						const struct cairn_filter *filter, uint32_t event);

void cairn_selection_clear(struct cairn_selection *selection);

/** Loop with @sample pointing at each selected sample. */
#define CAIRN_EACH_SELECTED(sample, selection) \
	CAIRN_VEC_EACH(sample, &(selection)->profile->samples) \
		if ((selection)->keep[sample - (selection)->profile->samples.items])

/** @weight as a percentage of the selection. */
static inline double cairn_share(const struct cairn_selection *selection, int64_t weight)
{
	return cairn_percent(weight, selection->magnitude);
}

/** The least magnitude that is @percent of the selection. */
uint64_t cairn_share_threshold(const struct cairn_selection *selection, double percent);

/** Whether the counts of the selected event mean something. */
bool cairn_selection_has_counts(const struct cairn_selection *selection);

/** The time that --time counts from: the start of the recording, or else its first sample. */
uint64_t cairn_start_time(const struct cairn_profile *profile);
