/*
 * The call graph by call site, with estimates of how often each call was made.
 *
 * Sampling cannot count calls. The estimate is the number of unbroken runs of one thread's samples of one event that
 * hold the edge from caller to callee. It is right for calls that, like the pauses between them, outlast the sampling
 * period, and too low for shorter ones.
 */
#pragma once

#include "analysis/filter.h"

/** A place where samples of one event landed, or where they called one function. */
struct cairn_site {
	uint32_t function; // in the display; CAIRN_NONE above the outermost frames
	uint32_t callee; // likewise; CAIRN_NONE where the samples landed
	uint32_t location, frame; // in the profile; CAIRN_NONE for a frame that the display made
	uint32_t event;
	bool is_inlined; // the callee is, at this location
	/** A sample counts only at the call that first enters the callee, so these add up to the callee's total. */
	struct cairn_cost cost;
	struct cairn_cost held; // here a sample counts at the first call from this function to the callee
	uint64_t calls; // the runs of that edge that were first seen here
};

typedef CAIRN_VEC(struct cairn_site) cairn_sites;

/** Fill the empty @sites, in no useful order. Works for one event or all. */
CAIRN_MUST_USE struct cairn_error *cairn_find_sites(const struct cairn_selection *selection, cairn_sites *sites);

/** The same, sooner, for only the calls from and to @function. Their `cost` means nothing. */
CAIRN_MUST_USE struct cairn_error *cairn_find_sites_of(const struct cairn_selection *selection, uint32_t function,
						       cairn_sites *sites);

/** Whether the selected samples are in the order in which they were taken. If not, `calls` means nothing. */
bool cairn_can_estimate_calls(const struct cairn_selection *selection);
