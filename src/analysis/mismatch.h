/* Saying why a selection is empty. */
#pragma once

#include "analysis/filter.h"

/** Add to @text which part of @filter matches none of the samples of the empty @selection's event, and what would. */
CAIRN_MUST_USE struct cairn_error *cairn_explain_mismatch(const struct cairn_selection *selection,
							  const struct cairn_filter *filter, struct cairn_text *text);
