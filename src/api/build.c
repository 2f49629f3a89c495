/* Filling a profile with the caller's own stacks. */
#include <inttypes.h>

#include "api/handles.h"
#include "base/bounds.h"
#include "symbols/demangle.h"

static struct cairn_error *check_change(const struct cairn *profile, size_t depth)
{
	if (!profile->is_built)
		return cairn_error_new(CAIRN_ERROR_USAGE, "a profile that was loaded cannot be changed");
	if (profile->views)
		return cairn_error_new(CAIRN_ERROR_USAGE, "a profile cannot change while it has views: destroy them");
	if (depth > CAIRN_MAX_DEPTH)
		return cairn_error_new(CAIRN_ERROR_DATA, "a stack of more than %" PRIu32 " frames", CAIRN_MAX_DEPTH);
	return NULL;
}

static struct cairn_error *locate_name(struct cairn *profile, const char *name, uint32_t *location)
{
	struct cairn_function row = { .image = CAIRN_NONE };
	CAIRN_TRY(cairn_profile_string(profile->model, name && *name ? name : CAIRN_UNKNOWN, &row.symbol));
	*location = cairn_map_get(&profile->location_of_name, row.symbol);
	if (*location != CAIRN_NONE)
		return NULL;
	uint32_t function;
	CAIRN_TRY(cairn_add_function(profile->model, &row, &function));
	CAIRN_TRY(cairn_profile_plain_location(profile->model, function, location));
	return cairn_map_put(&profile->location_of_name, row.symbol, *location);
}

static struct cairn_error *locate_key(struct cairn *profile, uint64_t key, uint32_t *location)
{
	*location = cairn_map_get(&profile->location_of_key, key);
	if (*location != CAIRN_NONE)
		return NULL;
	char name[sizeof("0x") + 2 * sizeof(key)];
	snprintf(name, sizeof(name), "0x%" PRIx64, key);
	CAIRN_TRY(locate_name(profile, name, location));
	CAIRN_TRY(cairn_vec_resize(&profile->key_of_function, profile->model->functions.count, 0));
	profile->key_of_function.items[cairn_api_function_at(profile, *location)] = key;
	return cairn_map_put(&profile->location_of_key, key, *location);
}

/* Gains and losses keep a row each, because percentages are of the summed absolute weights. */
static struct cairn_error *add_sample(struct cairn *profile, uint32_t stack, int64_t weight)
{
	struct cairn_profile *model = profile->model;
	struct cairn_sample sample = {
		.weight = weight, .count = 1, .stack = stack, .thread = CAIRN_NONE, .cpu = CAIRN_NO_CPU
	};
	uint64_t key = cairn_pair(stack, weight < 0);
	uint32_t row = cairn_map_get(&profile->sample_of_stack, key);
	CAIRN_TRY(cairn_profile_add_sample(model, &sample));
	if (row == CAIRN_NONE) {
		// The sample is in: without this entry its stack only takes another row.
		cairn_error_free(cairn_map_put(&profile->sample_of_stack, key, (uint32_t)model->samples.count - 1));
		return NULL;
	}
	model->samples.count--;
	model->samples.items[row].weight += weight;
	model->samples.items[row].count++;
	return NULL;
}

struct cairn_error *cairn_add_names(struct cairn *profile, const char *const *names, size_t depth, int64_t weight)
{
	CAIRN_TRY(check_change(profile, depth));
	uint32_t stack = CAIRN_ROOT, location;
	while (depth--) {
		CAIRN_TRY(locate_name(profile, names[depth], &location));
		CAIRN_TRY(cairn_stacks_push(&profile->model->stacks, &stack, location));
	}
	return add_sample(profile, stack, weight);
}

struct cairn_error *cairn_add_keys(struct cairn *profile, const uint64_t *keys, size_t depth, int64_t weight)
{
	CAIRN_TRY(check_change(profile, depth));
	uint32_t stack = CAIRN_ROOT, location;
	while (depth--) {
		CAIRN_TRY(locate_key(profile, keys[depth], &location));
		CAIRN_TRY(cairn_stacks_push(&profile->model->stacks, &stack, location));
	}
	return add_sample(profile, stack, weight);
}

/* The key stays the function's symbol. It takes the shown name of the function called @name, which is demangled. */
struct cairn_error *cairn_name_key(struct cairn *profile, uint64_t key, const char *name)
{
	uint32_t keyed, named;
	CAIRN_TRY(check_change(profile, 0));
	CAIRN_TRY(locate_key(profile, key, &keyed));
	CAIRN_TRY(locate_name(profile, name, &named));
	struct cairn_function *functions = profile->model->functions.items;
	functions[cairn_api_function_at(profile, keyed)].name = functions[cairn_api_function_at(profile, named)].name;
	return NULL;
}
