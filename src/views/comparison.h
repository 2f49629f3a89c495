/* Two sets of samples as one red and blue flame graph. */
#pragma once

#include <stdio.h>

#include "analysis/paths.h"

enum cairn_trend {
	CAIRN_TREND_UNCHANGED,
	CAIRN_TREND_SLOWER,
	CAIRN_TREND_FASTER,
};

struct cairn_comparison {
	/** Of one event each, in one unit and scale, over one display. No sample is in both. */
	const struct cairn_selection *before, *after;
	/** Each side's weights are multiplied by its factor: 1 / runs gives the mean of several. */
	double before_factor, after_factor;
	bool shares; // the factors are 100 / magnitude, so the products are percentages
	/** For each function of the display, or NULL. A change that no slower or faster function carries is pale. */
	const enum cairn_trend *verdicts;
	cairn_texts lines; // raw text to show with the graph
};

/* The caller checks @out for errors. */
CAIRN_MUST_USE struct cairn_error *cairn_write_comparison_svg(FILE *out, const struct cairn_comparison *comparison);
CAIRN_MUST_USE struct cairn_error *cairn_write_comparison_html(FILE *out, const struct cairn_comparison *comparison);

/* Shared by the two. */

/** A path with nothing after keeps its former width if that was at least this part of the whole. */
#define CAIRN_MIN_VANISHED 0.001

/** Fill the zeroed @both with the samples of either side. */
CAIRN_MUST_USE struct cairn_error *cairn_comparison_union(const struct cairn_comparison *comparison,
							  struct cairn_selection *both);
