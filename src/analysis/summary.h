/* What a profile holds: the selected samples of all events, counted by event, process, thread, CPU and image. */
#pragma once

#include "analysis/filter.h"

/** Samples of any event can be counted together, but only the weight of one. */
struct cairn_presence {
	uint64_t rows; // 0 if no selected sample is here
	uint64_t samples;
	int64_t weight; // of the summary's `event`
};

struct cairn_summary {
	const struct cairn_selection *selection;
	uint32_t event; // the profile's main event, or the first that is selected; CAIRN_NONE without events
	uint64_t magnitude; // of that event
	bool has_counts; // some event has
	struct cairn_cost *events;
	/* By owner (owners.h). */
	struct cairn_presence *processes, *threads, *cpus;
	size_t cpu_count; // with the last, for samples without a CPU
	struct cairn_presence *images; // by where samples landed, with a last entry for no image
	uint64_t duration; // nanoseconds; 0 if unknown
};

CAIRN_MUST_USE struct cairn_error *cairn_summary_init(struct cairn_summary *summary,
						      const struct cairn_selection *selection);

void cairn_summary_clear(struct cairn_summary *summary);
