/* calltree, callgraph and function, which share their options. */
#include "views/trees.h"
#include "analysis/find.h"
#include "cli/view.h"

#define DEFAULT_PERCENT 0.1

struct settings {
	struct cli_view_settings view;
	double percent; // negative until it is given
	uint64_t depth;
	bool self;
	const char *function;
};

static const struct settings defaults = { .percent = -1 };

static const struct cli_option pruning_options[] = {
	{ "pct", 0, CLI_REAL, offsetof(struct settings, percent), "X",
	  "hide what is below X percent of the total (default: 0.1; 0 in JSON)" },
	{ "depth", 0, CLI_COUNT, offsetof(struct settings, depth), "N", "show N levels (default: all)" },
	{ NULL },
};

static const struct cli_option calltree_options[] = {
	{ "self", 0, CLI_FLAG, offsetof(struct settings, self), NULL, "add each node's self cost" },
	{ NULL },
};

static struct cairn_tree_options tree_options(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	return (struct cairn_tree_options){
		.percent = settings->percent >= 0 ? settings->percent
			   : view->json           ? 0
						  : DEFAULT_PERCENT,
		.depth = (uint32_t)CAIRN_MIN(settings->depth, UINT32_MAX),
		.self = settings->self,
	};
}

static struct cairn_error *draw_calltree(const struct cli_view *view)
{
	struct cairn_tree_options options = tree_options(view);
	if (view->json)
		return cairn_write_tree_json(view->page->out, view->selection, CAIRN_CALLEES, &options);
	// The layout has no place for the event's name.
	if (view->events->count > 1)
		cairn_page_heading(view->page, view->selection);
	return cairn_write_calltree(view->page, view->selection, &options);
}

static struct cairn_error *draw_callgraph(const struct cli_view *view)
{
	struct cairn_tree_options options = tree_options(view);
	return view->json ? cairn_write_tree_json(view->page->out, view->selection, CAIRN_CALLERS, &options)
			  : cairn_write_callgraph(view->page, view->selection, &options);
}

static struct cairn_error *draw_function(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	struct cairn_tree_options options = tree_options(view);
	uint32_t function;
	CAIRN_TRY(cairn_find_function(view->selection, settings->function, &function));
	return view->json ? cairn_write_function_json(view->page->out, view->selection, function, &options)
			  : cairn_write_function(view->page, view->selection, function, &options);
}

static struct cairn_error *run_calltree(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	return cli_run_view(call,
			    &(struct cli_view_plan){ &settings->view, .shows_callers = true, .draw = draw_calltree });
}

static struct cairn_error *run_callgraph(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .ends_blank = true, .shows_callers = true,
							   .draw = draw_callgraph });
}

static struct cairn_error *run_function(struct cli_call *call)
{
	struct settings *settings = call->settings;
	settings->function = call->operands[0];
	if (!settings->function || !*settings->function)
		return cairn_error_new(CAIRN_ERROR_USAGE, "name a function: cairn function NAME [FILE...]");
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .first_file = 1, .shows_callers = true,
							   .draw = draw_function });
}

const struct cli_command cli_calltree = {
	.name = "calltree",
	.operands = "[FILE...]",
	.summary = "the tree of calls, from the outermost functions inwards",
	.description = "Each line gives a function's share of all the cost, on that path and with all that it called.",
	.examples = {
		{ "cairn calltree --pct 2 --self", "the main paths of profile.cairn, with the cost of each function itself" },
		{ "cairn calltree --split thread perf.data", "a tree for each thread" },
	},
	.groups = { { "Options", pruning_options }, { "Options", calltree_options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &defaults,
	.run = run_calltree,
};

const struct cli_command cli_callgraph = {
	.name = "callgraph",
	.operands = "[FILE...]",
	.summary = "the tree of callers, from where samples landed outwards",
	.description = "The layout is that of pmcstat -G. Each line gives a caller's share of the line that it is under, and in brackets its samples.",
	.examples = {
		{ "cairn callgraph --depth 3", "the hot functions of profile.cairn with two levels of callers" },
		{ "cairn callgraph --pct 0 -o graph.txt perf.data", "everything, for tools that read pmcstat -G" },
	},
	.groups = { { "Options", pruning_options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &defaults,
	.run = run_callgraph,
};

const struct cli_command cli_function = {
	.name = "function",
	.operands = "NAME [FILE...]",
	.summary = "one function: its callers and the merged tree of its descendants",
	.description = "NAME may leave out scope and parameters. Among functions of one name, NAME@PLACE picks by image, source file or address. --pct is of the function's own total.",
	.examples = {
		{ "cairn function malloc", "who calls malloc, and where its time goes" },
		{ "cairn function init@parser.c perf.data", "the static function init of parser.c" },
	},
	.groups = { { "Options", pruning_options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &defaults,
	.run = run_function,
};
