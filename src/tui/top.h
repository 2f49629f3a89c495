/* `cairn top`: screens over a saved profile or a growing one. */
#pragma once

#include "tui/feed.h"
#include "tui/model.h"
#include "views/page.h"

/** The screens; those before TUI_HELP have a tab. */
enum tui_view {
	TUI_TOP,
	TUI_PATHS,
	TUI_FUNCTIONS,
	TUI_TREE,
	TUI_FLAME,
	TUI_CODE,
	TUI_THREADS,
	TUI_HELP,
	TUI_QUALITY,
	TUI_VIEW_COUNT
};

/** Everything is borrowed. */
struct tui_options {
	const char *title; // what is being looked at
	struct cairn_filter filter;
	struct cairn_shape shape;
	struct cairn_search search;
	cairn_texts source_maps; // "OLD=NEW"
	enum tui_view view;
	enum cairn_leaf_names leaves;
	double threshold; // percent
	bool skiplink, accumulate;
	struct cairn_style style; // of the terminal
	FILE *frames; // print plain frames here instead of taking the terminal
	void (*warn)(const char *format, ...) CAIRN_PRINTF(1, 2); // called once the terminal is free again
};

/**
 * Show @profile, or else what comes from the started @feed, until the user or a signal ends that. Plain frames end with
 * their source. Consumes @profile. Call tui_catch_signals() first.
 */
CAIRN_MUST_USE struct cairn_error *tui_run(const struct tui_options *options, struct cairn_profile *profile,
					   struct tui_feed *feed);
