#include "cli/digest.h"

#include "analysis/waits.h"

static uint32_t function_at(const struct cairn_profile *profile, uint32_t location)
{
	return profile->frames.items[profile->locations.items[location].frame].function;
}

static bool is_marker(const struct cairn_profile *profile, uint32_t location)
{
	return profile->functions.items[function_at(profile, location)].flags & CAIRN_FUNCTION_MARKER;
}

/* Code without a name may get several once its runtime has written a map. */
static bool is_same_function(const struct cairn_profile *profile, uint32_t a, uint32_t b)
{
	uint32_t function = function_at(profile, a);
	return a == b || (function == function_at(profile, b) && !profile->functions.items[function].flags);
}

static bool is_system_code(const struct cairn_profile *profile, uint32_t location)
{
	return cairn_is_system_image(profile, profile->locations.items[location].image);
}

/* @keys are innermost first. */
static void cut_down(const struct cairn_profile *profile, const uint32_t *keys, size_t count, uint32_t *parts)
{
	memset(parts, 0xff, CLI_DIGEST_PARTS * sizeof(*parts));
	size_t at = 0;
	if (count > 1 && is_marker(profile, keys[at]))
		parts[CLI_DIGEST_STATE] = keys[at++];
	if (count > at + 1 && is_marker(profile, keys[count - 1]))
		parts[CLI_DIGEST_TRUNCATED] = keys[--count];
	while (parts[CLI_DIGEST_STATE] != CAIRN_NONE && at + 1 < count && is_system_code(profile, keys[at]))
		at++;
	if (at < count)
		parts[CLI_DIGEST_SUBJECT] = keys[at++];
	while (at < count && is_same_function(profile, keys[at], parts[CLI_DIGEST_SUBJECT]))
		at++;
	if (at < count)
		parts[CLI_DIGEST_CALLER] = keys[at++];
	if (at < count && parts[CLI_DIGEST_TRUNCATED] != CAIRN_NONE)
		parts[CLI_DIGEST_OUTERMOST] = keys[count - 1];
}

struct cairn_error *cli_digest_take(struct cli_digest *digest, struct cairn_profile *profile)
{
	CAIRN_AUTO_VEC cairn_ids keys = { 0 };
	CAIRN_VEC_EACH(sample, &profile->samples) {
		struct cli_digest_row row = { .event = sample->event, .attributes = sample->attributes };
		CAIRN_TRY(cairn_stacks_keys(&profile->stacks, sample->stack, &keys));
		cut_down(profile, keys.items, keys.count, row.locations);
		uint32_t id;
		CAIRN_TRY(cairn_table_intern_by(&digest->rows, &row, offsetof(struct cli_digest_row, cost), &id));
		cairn_cost_add(&digest->rows.items[id].cost, cairn_sample_cost(sample));
	}
	return cairn_profile_reset_segment(profile);
}

struct cairn_error *cli_digest_restore(const struct cli_digest *digest, struct cairn_profile *profile)
{
	CAIRN_VEC_EACH(row, &digest->rows) {
		struct cairn_sample sample = {
			.time = profile->start_time,
			.weight = row->cost.weight,
			.count = row->cost.count,
			.stack = CAIRN_ROOT,
			.thread = CAIRN_NONE,
			.attributes = row->attributes,
			.cpu = CAIRN_NO_CPU,
			.event = row->event,
		};
		for (size_t part = 0; part < CLI_DIGEST_PARTS; part++)
			if (row->locations[part] != CAIRN_NONE)
				CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample.stack, row->locations[part]));
		CAIRN_TRY(cairn_profile_add_sample(profile, &sample));
	}
	return NULL;
}

void cli_digest_clear(struct cli_digest *digest)
{
	cairn_table_clear(&digest->rows);
}
