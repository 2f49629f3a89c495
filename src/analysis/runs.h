/* Several profiles brought into one, in which functions are equal when their names are, and weights have one unit. */
#pragma once

#include "analysis/filter.h"

enum cairn_side {
	CAIRN_BEFORE,
	CAIRN_AFTER,
};

struct cairn_run {
	enum cairn_side side;
	CAIRN_VEC(struct cairn_sample) samples; // in its own unit; moved into the profile by cairn_runs_finish()
	struct cairn_event event; // with strings of the common profile
	double nanoseconds; // see cairn_event_nanoseconds()
	bool is_wall;
};

/** Start zeroed, add each run, and finish. */
struct cairn_runs {
	struct cairn_profile *profile; // has one event, and for each run a thread with its index
	CAIRN_VEC(struct cairn_run) list;
	/** For each sample of the profile, what the samples merged into it weighed: sum(w^2) / sum(w). 0 if unknown. */
	CAIRN_VEC(double) grains;
	size_t per_side[2];
	bool has_counts; // every run tells how many samples it took
	cairn_texts notes; // what had to be done to make the runs comparable
};

/** Add the stacks of @selection, which is not used afterwards. */
CAIRN_MUST_USE struct cairn_error *cairn_runs_add(struct cairn_runs *runs, enum cairn_side side,
						  const struct cairn_selection *selection);

/** Waits are told apart by who waited. For a @name such as "[blocked] in db" this is "db"; else NULL. */
const char *cairn_runs_waiter(const char *name);

/** Choose the common unit. Events that measure different things are a usage error, unless only @shares matter. */
CAIRN_MUST_USE struct cairn_error *cairn_runs_finish(struct cairn_runs *runs, bool shares);

/** Select one run from a display of the finished profile. */
CAIRN_MUST_USE struct cairn_error *cairn_select_run(struct cairn_selection *selection,
						    const struct cairn_display *display, const struct cairn_runs *runs,
						    size_t run);

void cairn_runs_clear(struct cairn_runs *runs);
