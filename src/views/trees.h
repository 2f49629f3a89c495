/* Trees as text and JSON: top-down, inverted, and around one function. */
#pragma once

#include "analysis/tree.h"
#include "views/json.h"
#include "views/page.h"

/** A zeroed value shows everything. */
struct cairn_tree_options {
	double percent; // hide nodes with less of the total than this
	uint32_t depth; // levels below the root; 0 for all
	bool self; // calltree: add self cost
};

/** Top-down, in the layout of pmc calltree. */
CAIRN_MUST_USE struct cairn_error *cairn_write_calltree(struct cairn_page *page,
							const struct cairn_selection *selection,
							const struct cairn_tree_options *options);

/** Inverted: one section of pmcstat -G. */
CAIRN_MUST_USE struct cairn_error *cairn_write_callgraph(struct cairn_page *page,
							 const struct cairn_selection *selection,
							 const struct cairn_tree_options *options);

CAIRN_MUST_USE struct cairn_error *cairn_write_tree_json(FILE *out, const struct cairn_selection *selection,
							 enum cairn_direction direction,
							 const struct cairn_tree_options *options);

/** The callers and merged descendants of @function. The percentage is of its own total. */
CAIRN_MUST_USE struct cairn_error *cairn_write_function(struct cairn_page *page,
							const struct cairn_selection *selection, uint32_t function,
							const struct cairn_tree_options *options);

CAIRN_MUST_USE struct cairn_error *cairn_write_function_json(FILE *out, const struct cairn_selection *selection,
							     uint32_t function,
							     const struct cairn_tree_options *options);
