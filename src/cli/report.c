#include "views/report.h"
#include "cli/view.h"

#define DEFAULT_LIMIT 30

struct settings {
	struct cli_view_settings view;
	enum cairn_group group;
	enum cairn_sort sort;
	uint64_t limit;
};

static const char *const sorts[] = { "self", "total", NULL };
static const char *const groups[] = { "function", "line", "image", "process", "thread", "cpu", NULL };

static const struct cli_option options[] = {
	{ "sort", 0, CLI_CHOICE, offsetof(struct settings, sort), "BY", "the cost that orders the rows", sorts },
	{ "group-by", 0, CLI_CHOICE, offsetof(struct settings, group), "WHAT", "what a row is", groups },
	{ "limit", 0, CLI_COUNT, offsetof(struct settings, limit), "N",
	  "show N rows, or all with 0 (default: 30; all in JSON)" },
	{ NULL },
};

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	struct cairn_report_options report = { settings->group, settings->sort, settings->limit };
	if (settings->limit == CLI_UNSET)
		report.limit = view->json ? 0 : DEFAULT_LIMIT;
	return view->json ? cairn_write_report_json(view->page->out, view->selection, &report)
			  : cairn_write_report(view->page, view->selection, &report);
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	enum cairn_detail detail = settings->group == CAIRN_GROUP_LINE ? CAIRN_DETAIL_ADDRESS : CAIRN_DETAIL_FUNCTION;
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .detail = detail, .draw = draw });
}

const struct cli_command cli_report = {
	.name = "report",
	.operands = "[FILE...]",
	.summary = "functions by self and total cost",
	.description = "Self is the cost of the samples that landed in a function. Total adds all that it called, and "
		       "counts a sample once however deep the recursion.",
	.examples = {
		{ "cairn report", "the 30 dearest functions in profile.cairn" },
		{ "cairn report --sort total --focus '^parse' perf.data", "where the time in and around parsing goes" },
		{ "cairn report --group-by line --limit 10", "the ten hottest source lines" },
	},
	.groups = { { "Options", options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .limit = CLI_UNSET },
	.run = run,
};
