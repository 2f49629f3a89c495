#include "views/stacks.h"
#include "cli/view.h"

struct settings {
	struct cli_view_settings view;
	bool leaves;
};

static const struct cli_option options[] = {
	{ "leaves", 0, CLI_FLAG, offsetof(struct settings, leaves), NULL,
	  "only where each sample landed, with its function's bounds, as pmcstat -m" },
	{ NULL },
};

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	return settings->leaves ? cairn_write_leaves(view->page->out, view->selection, view->notes)
				: cairn_write_stacks(view->page->out, view->selection);
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	// The layouts have no place for the event, so several are listed together, and only when asked for.
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .detail = CAIRN_DETAIL_ADDRESS,
							   .all_events = settings->view.filter.events.count > 0,
							   .draw = draw });
}

const struct cli_command cli_stacks = {
	.name = "stacks",
	.operands = "[FILE...]",
	.summary = "every frame of every sample, with file and line",
	.description = "The layout is that of pmcstat -a: a line for each frame, innermost first, with its run-time address, and then a line with two dashes.",
	.examples = {
		{ "cairn stacks --focus '^malloc$'", "the samples of profile.cairn that were in malloc" },
		{ "cairn stacks --leaves perf.data", "a line for each sample" },
	},
	.groups = { { "Options", options }, CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.run = run,
};
