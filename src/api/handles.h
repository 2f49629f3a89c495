/* What lies behind the opaque types of cairn.h. */
#pragma once

#include <cairn.h>
#include <stdatomic.h>

#include "analysis/paths.h"
#include "analysis/totals.h"
#include "api/options.h"

struct cairn {
	struct cairn_profile *model;
	struct cairn_api_options options; // of loading; some exports look for binaries again
	atomic_size_t views; // they borrow the model, which cannot change while there are any

	/* Only in a profile that the caller builds. */
	bool is_built;
	struct cairn_map location_of_key;
	struct cairn_map location_of_name; // by string id
	struct cairn_map sample_of_stack; // by stack and the sign of the weight
	cairn_words key_of_function;
};

struct cairn_view {
	struct cairn *profile;
	struct cairn_api_options options;
	struct cairn_display display;
	struct cairn_selection selection;
	struct cairn_strings warnings;
	struct cairn_totals totals; // indexed by function
	cairn_words keys; // likewise; empty if the profile has none
	struct cairn_paths paths;
};

/** The one number that @view gives for @cost. */
static inline int64_t cairn_api_cost(const struct cairn_view *view, struct cairn_cost cost)
{
	return view->options.export.samples ? (int64_t)cost.count : cost.weight;
}

static inline bool cairn_api_is_function(const struct cairn_view *view, uint32_t function)
{
	return function < view->totals.rows.count;
}

/** The function of the model that a built @profile has at @location. */
static inline uint32_t cairn_api_function_at(const struct cairn *profile, uint32_t location)
{
	const struct cairn_profile *model = profile->model;
	return model->frames.items[model->locations.items[location].frame].function;
}
