/* What the views of trees share: making and pruning the tree, indentation, and nodes in JSON. */
#pragma once

#include "views/trees.h"

struct cairn_outline {
	struct cairn_paths paths;
	struct cairn_tree tree;
	struct cairn_pruning pruning;
	uint32_t at; // the node of the walk
};

/** See cairn_tree_init(). The outline must not move afterwards. */
CAIRN_MUST_USE struct cairn_error *cairn_outline_init(struct cairn_outline *outline,
						      const struct cairn_selection *selection,
						      enum cairn_direction direction, uint32_t function,
						      const struct cairn_tree_options *options);

void cairn_outline_clear(struct cairn_outline *outline);

/** Walk once: point *@node at the next one in preorder, root first, or at the end at NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_outline_next(struct cairn_outline *outline,
						      const struct cairn_tree_node **node);

/** Walk, writing the nodes as a flat array, which no depth makes too hard to parse. */
CAIRN_MUST_USE struct cairn_error *cairn_outline_write_json(struct cairn_outline *outline, struct cairn_json *json,
							    const char *key);

/** Indentation starts again after so many levels, or else a deep stack would be mostly spaces. */
struct cairn_indent {
	uint32_t levels;
	struct cairn_number mark; // "<+200> " for the levels left out; else empty
};

/** @max_levels is for files. On a terminal there are as many of @step columns as leave room for names. */
struct cairn_indent cairn_indent(const struct cairn_page *page, uint32_t depth, uint32_t step, uint32_t max_levels);

/** The columns that indentation may take on a terminal. */
size_t cairn_indent_room(const struct cairn_page *page);
