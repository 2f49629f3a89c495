/* The labels of --label, which say what a push is of. */
#pragma once

#include "cli/command.h"
#include "fleet/sql.h"

struct fleet_label {
	struct cairn_span key, value;
};

/** In the order of their keys. */
typedef CAIRN_VEC(struct fleet_label) fleet_labels;

/** Fill the empty @labels, which borrows from the "KEY=VALUE" @arguments. A key may only recur if @may_repeat. */
CAIRN_MUST_USE struct cairn_error *fleet_parse_labels(const cairn_texts *arguments, bool may_repeat,
						      fleet_labels *labels);

/** Add " AND ..." for rows that have every key of @labels, with one of the values that it has there. */
void fleet_match_labels(struct cairn_text *sql, const fleet_labels *labels);
