#include <math.h>

#include "views/diff.h"
#include "views/diff_words.h"
#include "views/json.h"

static void write_cost(struct cairn_json *json, const char *key, const struct cairn_diff *diff, double weight)
{
	cairn_json_real(json, key, weight / pow(10, diff->runs->profile->events.items[0].scale));
}

static void write_change(struct cairn_json *json, const struct cairn_diff *diff, const struct cairn_change *change)
{
	double size = cairn_change_size(change), margin = diff->noise == CAIRN_NOISE_UNKNOWN ? NAN : change->margin;
	write_cost(json, "before", diff, change->self[CAIRN_BEFORE]);
	write_cost(json, "after", diff, change->self[CAIRN_AFTER]);
	write_cost(json, "low", diff, size - margin);
	write_cost(json, "high", diff, size + margin);
	cairn_json_string(json, "verdict", cairn_verdict_name(change->verdict));
	cairn_json_real(json, "percent_of_baseline", cairn_of_baseline(diff, size));
}

static void write_row(struct cairn_json *json, const struct cairn_diff *diff, const struct cairn_change *change)
{
	cairn_json_open(json, NULL, '{');
	cairn_json_function(json, &diff->display, change->function);
	write_change(json, diff, change);
	write_cost(json, "total_before", diff, change->total[CAIRN_BEFORE]);
	write_cost(json, "total_after", diff, change->total[CAIRN_AFTER]);
	cairn_json_bool(json, "new", !change->seen[CAIRN_BEFORE]);
	cairn_json_bool(json, "vanished", !change->seen[CAIRN_AFTER]);
	cairn_json_real(json, "path_share", change->verdict ? change->carried : NAN);
	cairn_json_open(json, "path", '[');
	for (size_t i = change->caller_count; i--;)
		cairn_json_string(json, NULL,
				  cairn_display_name(&diff->display, diff->callers.items[change->first_caller + i]));
	if (change->verdict)
		cairn_json_string(json, NULL, cairn_display_name(&diff->display, change->function));
	cairn_json_close(json, ']');
	cairn_json_close(json, '}');
}

struct cairn_error *cairn_write_diff_json(FILE *out, const struct cairn_diff *diff, size_t limit,
					  const cairn_texts *remarks)
{
	static const char *const noises[] = {
		[CAIRN_NOISE_UNKNOWN] = NULL, [CAIRN_NOISE_SAMPLING] = "sampling", [CAIRN_NOISE_RUNS] = "runs"
	};
	const struct cairn_profile *profile = diff->runs->profile;
	struct cairn_json json = { .out = out };
	cairn_json_open(&json, NULL, '{');
	cairn_json_string(&json, "event", cairn_profile_text(profile, profile->events.items[0].name));
	cairn_json_string(&json, "unit", cairn_profile_text(profile, profile->events.items[0].unit));
	cairn_json_bool(&json, "shares", diff->shares);
	cairn_json_string(&json, "noise", noises[diff->noise]);
	cairn_json_integer(&json, "runs_before", (int64_t)diff->runs->per_side[CAIRN_BEFORE]);
	cairn_json_integer(&json, "runs_after", (int64_t)diff->runs->per_side[CAIRN_AFTER]);
	cairn_json_open(&json, "whole", '{');
	write_change(&json, diff, &diff->whole);
	cairn_json_close(&json, '}');
	cairn_json_open(&json, "rows", '[');
	for (size_t i = 0; i < diff->changes.count && (!limit || i < limit); i++)
		write_row(&json, diff, &diff->changes.items[i]);
	cairn_json_close(&json, ']');
	cairn_json_open(&json, "remarks", '[');
	CAIRN_VEC_EACH(remark, remarks)
		cairn_json_string(&json, NULL, *remark);
	cairn_json_close(&json, ']');
	return cairn_json_finish(&json);
}
