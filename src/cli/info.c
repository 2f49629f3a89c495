#include "views/info.h"
#include "cli/view.h"

#define DEFAULT_LIMIT 10

struct settings {
	struct cli_view_settings view;
	uint64_t limit;
};

static const struct cli_option options[] = {
	{ "limit", 0, CLI_COUNT, offsetof(struct settings, limit), "N",
	  "show N rows of each table, or all with 0 (default: 10; all in JSON)" },
	{ NULL },
};

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	CAIRN_SCOPED(cairn_summary) summary = { 0 };
	CAIRN_TRY(cairn_summary_init(&summary, view->selection));
	struct cairn_info info = { &summary, view->quality, view->events, settings->limit };
	if (settings->limit == CLI_UNSET)
		info.limit = view->json ? 0 : DEFAULT_LIMIT;
	return view->json ? cairn_write_info_json(view->page->out, &info) : cairn_write_info(view->page, &info);
}

static struct cairn_error *run(struct cli_call *call)
{
	struct settings *settings = call->settings;
	// This describes the file, so it counts idle threads, and needs inlined calls only to match them.
	settings->view.filter.idle = true;
	settings->view.shape.no_inline |= !settings->view.filter.focus.count && !settings->view.filter.ignore.count;
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .all_events = true, .draw = draw });
}

const struct cli_command cli_info = {
	.name = "info",
	.operands = "[FILE...]",
	.summary = "events, processes, threads, CPUs, images and quality",
	.description = "Samples are counted over all events. Shares are of the main event's weight.",
	.examples = {
		{ "cairn info perf.data", "what was recorded, and what can be filtered on" },
		{ "cairn info --json | jq .quality", "how far profile.cairn can be trusted" },
	},
	.groups = { { "Options", options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .limit = CLI_UNSET },
	.run = run,
};
