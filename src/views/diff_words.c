#include "views/diff_words.h"

#include <math.h>
#include <stdio.h>

#define MAX_LISTED 5
/* Most functions that only one side has are rare ones that sampling happened to miss on the other. */
#define LEAST_LISTED_PERCENT 1

const char *cairn_verdict_name(enum cairn_verdict verdict)
{
	return verdict == CAIRN_SLOWER ? "slower" : verdict == CAIRN_FASTER ? "faster" : "unchanged";
}

const char *cairn_change_presence(const struct cairn_change *change)
{
	return !change->seen[CAIRN_BEFORE] ? "new" : !change->seen[CAIRN_AFTER] ? "vanished" : NULL;
}

struct cairn_number cairn_diff_amount(const struct cairn_diff *diff, double weight, bool is_change)
{
	struct cairn_number number;
	if (diff->shares) {
		snprintf(number.text, sizeof(number.text), is_change ? "%+.2f pt" : "%.2f%%",
			 cairn_of_baseline(diff, weight));
		return number;
	}
	int64_t rounded = llround(fmax(fmin(weight, 0x1p62), -0x1p62));
	snprintf(number.text, sizeof(number.text), "%s%.30s", is_change && rounded > 0 ? "+" : "",
		 cairn_format_weight(diff->runs->profile, 0, rounded).text);
	return number;
}

struct cairn_number cairn_diff_relative(const struct cairn_diff *diff, const struct cairn_change *change)
{
	struct cairn_number number = { "" };
	double percent = cairn_of_baseline(diff, cairn_change_size(change));
	if (!diff->shares && isfinite(percent))
		snprintf(number.text, sizeof(number.text), "%+.1f%%", percent);
	return number;
}

void cairn_diff_add_interval(struct cairn_text *text, const struct cairn_diff *diff, const struct cairn_change *change)
{
	double size = cairn_change_size(change);
	if (diff->noise != CAIRN_NOISE_UNKNOWN)
		cairn_text_printf(text, "%s to %s", cairn_diff_amount(diff, size - change->margin, true).text,
				  cairn_diff_amount(diff, size + change->margin, true).text);
}

void cairn_diff_add_title(struct cairn_text *text, const struct cairn_diff *diff)
{
	const struct cairn_runs *runs = diff->runs;
	cairn_text_printf(text, "%s: %s", cairn_profile_text(runs->profile, runs->profile->events.items[0].name),
			  diff->shares ? "shares of self cost" : "self cost");
	if (diff->noise == CAIRN_NOISE_RUNS)
		cairn_text_printf(text, ", as means of %zu run%s before and %zu after", runs->per_side[CAIRN_BEFORE],
				  runs->per_side[CAIRN_BEFORE] == 1 ? "" : "s", runs->per_side[CAIRN_AFTER]);
	else
		cairn_text_printf(text, " in one run before and one after");
}

void cairn_diff_add_whole(struct cairn_text *text, const struct cairn_diff *diff)
{
	const struct cairn_change *whole = &diff->whole;
	cairn_text_printf(text, "The whole is %s: from %s to %s", cairn_verdict_name(whole->verdict),
			  cairn_diff_amount(diff, whole->self[CAIRN_BEFORE], false).text,
			  cairn_diff_amount(diff, whole->self[CAIRN_AFTER], false).text);
	if (cairn_diff_relative(diff, whole).text[0])
		cairn_text_printf(text, ", %s", cairn_diff_relative(diff, whole).text);
	if (diff->noise == CAIRN_NOISE_UNKNOWN)
		return;
	cairn_text_printf(text, " (");
	cairn_diff_add_interval(text, diff, whole);
	cairn_text_printf(text, ")");
}

void cairn_diff_add_path(struct cairn_text *text, const struct cairn_diff *diff, const struct cairn_change *change,
			 size_t max_callers)
{
	size_t shown = CAIRN_MIN(change->caller_count, max_callers);
	if (!shown)
		return;
	cairn_text_printf(text, "%s", shown == change->caller_count && change->path_is_whole ? "" : "... > ");
	while (shown--)
		cairn_text_printf(
			text, "%s > ",
			cairn_display_name(&diff->display, diff->callers.items[change->first_caller + shown]));
	cairn_text_printf(text, "%s", cairn_display_name(&diff->display, change->function));
}

void cairn_diff_add_count(struct cairn_text *text, const struct cairn_diff *diff)
{
	cairn_text_printf(text, "%s of %s functions changed%s",
			  diff->flagged ? cairn_format_count(diff->flagged).text : "None",
			  cairn_format_count(diff->changes.count).text,
			  diff->noise == CAIRN_NOISE_RUNS       ? " by more than the runs vary"
			  : diff->noise == CAIRN_NOISE_SAMPLING ? " by more than sampling error"
								: "");
}

void cairn_diff_add_only_in(struct cairn_text *text, const struct cairn_diff *diff, enum cairn_side side)
{
	const struct cairn_change *dearest[MAX_LISTED + 1];
	size_t count = 0;
	CAIRN_VEC_EACH(change, &diff->changes) {
		bool is_rare = cairn_of_baseline(diff, fabs(change->total[side])) < LEAST_LISTED_PERCENT;
		if (change->seen[!side] || (is_rare && !change->verdict))
			continue;
		size_t at = CAIRN_MIN(count, MAX_LISTED);
		for (count++; at && fabs(dearest[at - 1]->total[side]) < fabs(change->total[side]); at--)
			dearest[at] = dearest[at - 1];
		dearest[at] = change;
	}
	for (size_t i = 0; i < CAIRN_MIN(count, MAX_LISTED); i++)
		cairn_text_printf(text, "%s%s (%s)", i ? ", " : "",
				  cairn_display_name(&diff->display, dearest[i]->function),
				  cairn_diff_amount(diff, dearest[i]->total[side], false).text);
	if (count > MAX_LISTED)
		cairn_text_printf(text, " and %s more", cairn_format_count(count - MAX_LISTED).text);
}
