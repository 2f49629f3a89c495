/* A tree as rows that fold. What is unfolded is kept by the keys of paths, and so survives a new model. */
#pragma once

#include "tui/app.h"

struct tui_outline_row {
	uint64_t key; // of the path
	uint32_t node;
};

struct tui_outline {
	const struct tui_app *app;
	struct cairn_tree *tree; // borrowed; its root has no row
	struct tui_list list;
	CAIRN_VEC(struct tui_outline_row) rows;
	struct cairn_map unfolded;
	uint32_t found; // the node of the paths that a search last led to
};

/** Show @tree, which takes the place of any before it. */
CAIRN_MUST_USE struct cairn_error *tui_outline_show(struct tui_outline *outline, const struct tui_app *app,
						    struct cairn_tree *tree);

/** Moving, Left, Right, and e for the hot path. Enter folds or unfolds. */
CAIRN_MUST_USE struct cairn_error *tui_outline_key(struct tui_outline *outline, struct tui_key key);

/** A whole top-down tree is unfolded to the match; any other is searched as far as it is unfolded. */
CAIRN_MUST_USE struct cairn_error *tui_outline_find(struct tui_outline *outline, bool next, bool *found);

/** Draw the rows under a heading that calls them @title. */
CAIRN_MUST_USE struct cairn_error *tui_outline_draw(struct tui_outline *outline, struct tui_app *app,
						    struct tui_area area, const char *title, bool has_keys);

/** The function under the cursor, or CAIRN_NONE. */
uint32_t tui_outline_function(const struct tui_outline *outline);

void tui_outline_clear(struct tui_outline *outline);

/**
 * Move *@call to the next call of a function that matches the search (see cairn_next_hot_call()), and set *@node to
 * its place in the model's top-down tree. Both are CAIRN_NONE if there is none.
 */
CAIRN_MUST_USE struct cairn_error *tui_find_call(const struct tui_app *app, struct cairn_tree *tree, uint32_t *call,
						 uint32_t *node);
