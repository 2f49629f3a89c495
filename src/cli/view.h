/* What the commands that look at profiles share: their options, loading, output and closing remarks. */
#pragma once

#include "analysis/quality.h"
#include "analysis/remarks.h"
#include "analysis/source_file.h"
#include "base/file.h"
#include "cli/command.h"
#include "formats/load.h"
#include "views/page.h"

#define CLI_DEFAULT_PROFILE "profile.cairn"

/** A count whose option was not given. */
#define CLI_UNSET UINT64_MAX

struct cli_view_settings {
	struct cairn_filter filter;
	struct cairn_shape shape;
	const char *sysroot, *kallsyms, *kernel_dir;
	cairn_texts event_names; // "NUMBER=NAME"
	cairn_texts debug_dirs;
	cairn_texts source_maps; // "OLD=NEW"
	bool debuginfod;
	const char *output;
	bool json, strict;
};

/* Tables for a cli_view_settings. */
extern const struct cli_option cli_json_options[], cli_output_options[], cli_filter_options[], cli_shape_options[],
	cli_search_options[];

/** Groups for a command whose settings, of @type, have a cli_view_settings called `view`. */
// clang-format off
#define CLI_VIEW_GROUPS(type) \
	{ "Options", cli_output_options, offsetof(type, view) }, \
	{ "Which samples", cli_filter_options, offsetof(type, view) }, \
	{ "How stacks are shown", cli_shape_options, offsetof(type, view) }, \
	{ "Where files are", cli_search_options, offsetof(type, view) }
#define CLI_JSON_GROUP(type) { "Options", cli_json_options, offsetof(type, view) }
// clang-format on

/** Find the mistakes in @settings that need no profile, and fill @options, which borrows from them. */
CAIRN_MUST_USE struct cairn_error *cli_load_options(const struct cli_view_settings *settings, enum cairn_detail detail,
						    struct cairn_load_options *options);

/** Fill @places, which borrows from @settings. */
CAIRN_MUST_USE struct cairn_error *cli_places(const struct cli_view_settings *settings, struct cairn_places *places);

/** Load and add up @paths, or the default profile if @count is 0, with progress on a terminal. */
CAIRN_MUST_USE struct cairn_error *cli_load(const struct cli_view_settings *settings, enum cairn_detail detail,
					    const char *const *paths, size_t count, struct cairn_profile **out);

/** A usage error if @output, which may be NULL, is the file @input. */
CAIRN_MUST_USE struct cairn_error *cli_refuse_overwriting(const char *output, const char *input);

/** What a command draws from. */
struct cli_view {
	const void *settings; // the command's own
	const struct cairn_selection *selection;
	const struct cairn_quality *quality;
	const cairn_ids *events; // all that are drawn: with `all_events` those of the selection
	bool json;
	struct cairn_page *page; // for text, and page->out for anything else; NULL with `no_output`
	struct cairn_strings *notes, *warnings; // for cairn_remark(); they are printed after the output
};

struct cli_view_plan {
	const struct cli_view_settings *settings;
	size_t first_file; // the operands before it are not files
	enum cairn_detail detail;
	bool all_events; // draw once, from a selection of CAIRN_ALL_EVENTS; else once for each event of -e
	bool one_event; // refuse several in -e
	bool no_output; // the command writes its own files
	bool shows_callers; // so a profile without any deserves a note
	bool ends_blank; // the drawing ends with an empty line, so none is put between events
	struct cairn_error *(*draw)(const struct cli_view *view);
};

/** Load the operands, select, draw, commit the output, and end with the notes and warnings. */
CAIRN_MUST_USE struct cairn_error *cli_run_view(struct cli_call *call, const struct cli_view_plan *plan);

/** The same for a profile that is already loaded. */
CAIRN_MUST_USE struct cairn_error *cli_show_profile(struct cli_call *call, const struct cli_view_plan *plan,
						    const struct cairn_profile *profile);
