#include "views/comparison.h"

#include "analysis/remarks.h"
#include "views/diff_words.h"

struct cairn_error *cairn_comparison_init(struct cairn_comparison *comparison, const struct cairn_diff *diff,
					  const cairn_texts *remarks)
{
	comparison->diff = diff;
	comparison->remarks = remarks;
	CAIRN_TRY(cairn_select(&comparison->selection, &diff->display, NULL, 0));
	CAIRN_TRY_ALLOC(comparison->verdicts, diff->display.functions.count);
	CAIRN_VEC_EACH(change, &diff->changes)
		comparison->verdicts[change->function] = change->verdict;

	void (*const writers[])(struct cairn_text *, const struct cairn_diff *) = { cairn_diff_add_title,
										    cairn_diff_add_whole,
										    cairn_diff_add_count };
	for (size_t i = 0; i < CAIRN_COUNT(writers); i++) {
		CAIRN_SCOPED(cairn_text) line = { 0 };
		const char *kept;
		writers[i](&line, diff);
		CAIRN_TRY(cairn_keep_text(&comparison->storage, &line, &kept));
		CAIRN_TRY(cairn_vec_push(&comparison->findings, kept));
	}
	return NULL;
}

void cairn_comparison_clear(struct cairn_comparison *comparison)
{
	cairn_selection_clear(&comparison->selection);
	free(CAIRN_MOVE(comparison->verdicts));
	cairn_vec_clear(&comparison->findings);
	cairn_strings_clear(&comparison->storage);
}
