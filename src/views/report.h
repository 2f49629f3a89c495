/* The table of functions, lines, images, processes, threads or CPUs by cost. */
#pragma once

#include "analysis/totals.h"
#include "views/page.h"

struct cairn_report_options {
	enum cairn_group group;
	enum cairn_sort sort;
	size_t limit; // rows; 0 for all
};

CAIRN_MUST_USE struct cairn_error *cairn_write_report(struct cairn_page *page, const struct cairn_selection *selection,
						      const struct cairn_report_options *options);

CAIRN_MUST_USE struct cairn_error *cairn_write_report_json(FILE *out, const struct cairn_selection *selection,
							   const struct cairn_report_options *options);
