/* What changed between two sets of runs, and whether that is more than noise. docs/diff.md gives the statistics. */
#pragma once

#include "analysis/runs.h"

/** The chance that a comparison of equal things flags anything at all is at most this. */
#define CAIRN_DIFF_ALPHA 0.05

enum cairn_verdict {
	CAIRN_UNCHANGED,
	CAIRN_SLOWER,
	CAIRN_FASTER,
};

/** Where the intervals come from. */
enum cairn_noise {
	CAIRN_NOISE_UNKNOWN, // one run a side and no counts: there are no intervals, and any change has a verdict
	CAIRN_NOISE_SAMPLING,
	CAIRN_NOISE_RUNS,
};

/** Costs are means over a side's runs, as weights of the common event. */
struct cairn_change {
	uint32_t function; // in the display; CAIRN_NONE for the whole
	double self[2], total[2]; // by side
	bool seen[2]; // in any stack of that side
	double margin; // the interval is the change in self cost, plus and minus this
	enum cairn_verdict verdict;
	/* With a verdict: the longest chain of callers under which most of the change lies. */
	uint32_t first_caller, caller_count; // in `callers`, innermost first
	double carried; // that part of the change, as a fraction
	bool path_is_whole; // the chain goes out to the start of the stacks
};

struct cairn_diff {
	const struct cairn_runs *runs;
	bool shares; // every run is scaled to the mean total of those before
	enum cairn_noise noise;
	struct cairn_display display;
	double *factors; // for each run, what its weights are multiplied by to give its part of the mean
	double baseline; // the mean sum of absolute weights before, which percentages are of
	struct cairn_change whole;
	CAIRN_VEC(struct cairn_change) changes; // those with a verdict first, then the larger
	size_t flagged; // how many have a verdict
	cairn_ids callers;
};

/** @runs are finished, have at least one run on each side, and must outlive @diff. */
CAIRN_MUST_USE struct cairn_error *cairn_diff_init(struct cairn_diff *diff, const struct cairn_runs *runs, bool shares);

void cairn_diff_clear(struct cairn_diff *diff);

static inline double cairn_change_size(const struct cairn_change *change)
{
	return change->self[CAIRN_AFTER] - change->self[CAIRN_BEFORE];
}

/** @weight as a percentage of the baseline; not finite if that is 0. */
static inline double cairn_of_baseline(const struct cairn_diff *diff, double weight)
{
	return 100 * weight / diff->baseline;
}

/** The function of a node of the stacks. At the root, one of its own stands for having no caller. */
static inline uint32_t cairn_diff_function_at(const struct cairn_diff *diff, uint32_t node)
{
	if (node == CAIRN_ROOT)
		return diff->display.no_frames;
	size_t count;
	return cairn_display_frames(&diff->display, diff->runs->profile->stacks.nodes.items[node].key, &count)
		->function;
}

/** The worst function, or else the whole, that is slower by over @percent of the baseline; or NULL. */
const struct cairn_change *cairn_diff_regression(const struct cairn_diff *diff, double percent);

/** Fill in the callers of the changes that have a verdict. cairn_diff_init() calls it. */
CAIRN_MUST_USE struct cairn_error *cairn_diff_find_paths(struct cairn_diff *diff);
