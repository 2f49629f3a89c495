/* What changed between two sets of runs, as a red and blue flame graph. */
#pragma once

#include <stdio.h>

#include "analysis/diff.h"

/* @remarks are raw lines to show with the graph. The caller checks @out for errors. */
CAIRN_MUST_USE struct cairn_error *cairn_write_diff_svg(FILE *out, const struct cairn_diff *diff,
							const cairn_texts *remarks);
CAIRN_MUST_USE struct cairn_error *cairn_write_diff_html(FILE *out, const struct cairn_diff *diff,
							 const cairn_texts *remarks);

/* Shared by the two. */

/** A path with nothing after keeps its former width if that was at least this part of the whole. */
#define CAIRN_MIN_VANISHED 0.001

struct cairn_comparison {
	const struct cairn_diff *diff;
	struct cairn_selection selection; // of all runs; a sample's thread is its run
	enum cairn_verdict *verdicts; // for each function of the display
	cairn_texts findings; // raw lines: what is compared, and what changed
	const cairn_texts *remarks;
	struct cairn_strings storage;
};

/** Fill the zeroed @comparison, which borrows the other arguments. */
CAIRN_MUST_USE struct cairn_error *cairn_comparison_init(struct cairn_comparison *comparison,
							 const struct cairn_diff *diff, const cairn_texts *remarks);

void cairn_comparison_clear(struct cairn_comparison *comparison);

static inline enum cairn_side cairn_comparison_side(const struct cairn_comparison *comparison,
						    const struct cairn_sample *sample)
{
	return comparison->diff->runs->list.items[sample->thread].side;
}
