/* The wording that the layouts of a comparison share. Text is added raw. */
#pragma once

#include "analysis/diff.h"

/** "slower", "faster" or "unchanged". */
const char *cairn_verdict_name(enum cairn_verdict verdict);

/** "new", "vanished" or NULL. */
const char *cairn_change_presence(const struct cairn_change *change);

/** A cost, in its unit or as a share; with @is_change, signed. */
struct cairn_number cairn_diff_amount(const struct cairn_diff *diff, double weight, bool is_change);

/** The change as a signed percentage of the whole before; empty with shares, where the amount is that already. */
struct cairn_number cairn_diff_relative(const struct cairn_diff *diff, const struct cairn_change *change);

/** "+2 ms to +5 ms", or nothing if the noise is unknown. */
void cairn_diff_add_interval(struct cairn_text *text, const struct cairn_diff *diff, const struct cairn_change *change);

/** What is compared: "cpu-clock: self cost, as means of 5 runs before and 5 after". */
void cairn_diff_add_title(struct cairn_text *text, const struct cairn_diff *diff);

/** How the whole changed, and with what verdict. */
void cairn_diff_add_whole(struct cairn_text *text, const struct cairn_diff *diff);

/** "main > parse > hash", with at most @max_callers; nothing if the change has no callers. */
void cairn_diff_add_path(struct cairn_text *text, const struct cairn_diff *diff, const struct cairn_change *change,
			 size_t max_callers);

/** "2 of 85 functions changed by more than sampling error" */
void cairn_diff_add_count(struct cairn_text *text, const struct cairn_diff *diff);

/** The dearest functions that only @side has, with their total costs; nothing if there are none. */
void cairn_diff_add_only_in(struct cairn_text *text, const struct cairn_diff *diff, enum cairn_side side);
