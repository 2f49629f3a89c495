/* What a profile holds: facts, events, processes, threads, CPUs, images and quality. */
#pragma once

#include "analysis/quality.h"
#include "analysis/summary.h"
#include "views/page.h"

struct cairn_info {
	const struct cairn_summary *summary;
	const struct cairn_quality *quality;
	const cairn_ids *events; // those to list
	size_t limit; // rows of each table but the events; 0 for all
};

CAIRN_MUST_USE struct cairn_error *cairn_write_info(struct cairn_page *page, const struct cairn_info *info);

CAIRN_MUST_USE struct cairn_error *cairn_write_info_json(FILE *out, const struct cairn_info *info);

/* Shared by the two. */

/** Replace @order with the indexes of the @count @places that have samples, or with @all of every one, dearest first.
 */
CAIRN_MUST_USE struct cairn_error *cairn_info_order(const struct cairn_presence *places, size_t count, bool all,
						    cairn_ids *order);

/** "no symbols", "missing", "stale" or "unreadable"; NULL for an image that is fine. */
const char *cairn_image_problem_name(const struct cairn_image *image);
