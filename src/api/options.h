/* The library's options are text, so that a new one changes neither a layout nor the list of symbols. */
#pragma once

#include "views/export.h"

enum cairn_api_use {
	CAIRN_API_OPEN,
	CAIRN_API_VIEW,
};

struct cairn_api_options {
	const char *sysroot, *kallsyms;
	cairn_texts debug_dirs;
	bool no_lines;

	struct cairn_filter filter;
	struct cairn_shape shape;
	struct cairn_export_options export;

	struct cairn_strings values; // owns all the strings above
};

/** Fill the zeroed @options from @words, which is NULL or ends with NULL. Options of another @use are refused. */
CAIRN_MUST_USE struct cairn_error *cairn_api_options_init(struct cairn_api_options *options, enum cairn_api_use use,
							  const char *const *words);

/** Where @options say that files are. Borrows from them. */
struct cairn_search cairn_api_search(const struct cairn_api_options *options);

void cairn_api_options_clear(struct cairn_api_options *options);
