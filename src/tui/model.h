/* The analyses of one profile that all screens share. They are built once, so that moving about costs little. */
#pragma once

#include "analysis/quality.h"
#include "analysis/totals.h"
#include "analysis/tree.h"
#include "profile/restack.h"

/** Which part of a profile is shown. It outlives the profiles of a live source. */
struct tui_scope {
	struct cairn_filter filter; // borrowed from the command line, like the shape
	struct cairn_shape shape;
	enum cairn_leaf_names leaves;
	uint32_t event; // CAIRN_NONE for the main one, or the first of the filter's
	uint32_t cpu; // CAIRN_NONE merges them
	enum cairn_split owner_kind; // narrows to the process or thread that is called `owner`
	struct cairn_text owner;
};

struct tui_model {
	const struct cairn_profile *profile;
	struct cairn_profile *copy; // is `profile` while leaves are told apart by address
	cairn_ids events; // that the filter allows; if there are none, nothing below is set
	struct cairn_display display;
	struct cairn_selection selection;
	uint64_t event_count; // the samples of the selection's event, selected or not
	struct cairn_quality quality;
	struct cairn_totals totals; // by function, and so indexed
	struct cairn_paths paths;
	struct cairn_tree trees[2]; // by enum cairn_direction, with their roots open
	/* Ids are void in the next model, so screens remember a function by its key, which is never 0. */
	uint64_t *keys;
	struct cairn_map functions; // by key
};

/** Fill the zeroed @model, which must then stay where it is. It borrows @profile. */
CAIRN_MUST_USE struct cairn_error *tui_model_init(struct tui_model *model, const struct cairn_profile *profile,
						  const struct tui_scope *scope);

void tui_model_clear(struct tui_model *model);

/** Select as the model does, but from all processes and threads. */
CAIRN_MUST_USE struct cairn_error *tui_model_select_all(const struct tui_model *model, const struct tui_scope *scope,
							struct cairn_selection *selection);

/** Move @scope on to the next event, or unless CPUs are merged, to the next CPU that has samples of one. */
void tui_next_counter(const struct tui_model *model, struct tui_scope *scope);

/** The lowest CPU from @first on with samples of @event, or CAIRN_NONE. */
uint32_t tui_sampled_cpu(const struct cairn_profile *profile, uint32_t event, uint32_t first);

/** The key of whatever is called @name. */
uint64_t tui_text_key(const char *name);

/** The key of the path that goes on from the one with the key @path, which is 0 at first, to @function. */
static inline uint64_t tui_path_key(const struct tui_model *model, uint64_t path, uint32_t function)
{
	return cairn_mix(path + (function == CAIRN_NONE ? 1 : model->keys[function])) | 1;
}

/** The function with @key, or CAIRN_NONE. */
static inline uint32_t tui_function_of(const struct tui_model *model, uint64_t key)
{
	return cairn_map_get(&model->functions, key);
}

/** The file name of the image of @function, or "". */
const char *tui_image_name(const struct tui_model *model, uint32_t function);
