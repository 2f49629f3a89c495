/* A comparison as text, Markdown or JSON. A @limit of 0 means every function. */
#pragma once

#include "analysis/diff.h"
#include "views/page.h"

CAIRN_MUST_USE struct cairn_error *cairn_write_diff(struct cairn_page *page, const struct cairn_diff *diff,
						    size_t limit);

/** @remarks are raw sentences to put under the table. */
CAIRN_MUST_USE struct cairn_error *cairn_write_diff_markdown(FILE *out, const struct cairn_diff *diff, size_t limit,
							     const cairn_texts *remarks);

CAIRN_MUST_USE struct cairn_error *cairn_write_diff_json(FILE *out, const struct cairn_diff *diff, size_t limit,
							 const cairn_texts *remarks);
