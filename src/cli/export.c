#include "views/export.h"
#include "cli/view.h"

struct settings {
	struct cli_view_settings view;
	const char *format;
	struct cairn_export_options options;
	const struct cairn_exporter *exporter;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
	{ "format", 0, CLI_TEXT, FIELD(format), "FORMAT",
	  "what to write, unless the extension of -o implies it: ", .finish_help = cairn_add_exporter_names },
	{ "samples", 0, CLI_FLAG, FIELD(options.samples), NULL, "folded: write counts of samples instead of weights" },
	{ "source", 0, CLI_FLAG, FIELD(options.source), NULL, "html: include the hot lines of the source files" },
	{ "wide-cells", 0, CLI_FLAG, FIELD(options.wide_cells), NULL,
	  "gprof: 64-bit counts, which GNU gprof cannot read" },
	{ "map", 0, CLI_TEXT, FIELD(options.map), "FILE",
	  "gprof: list the files here; they go in the directory of -o" },
	{ NULL },
};

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	const struct cairn_exporter *exporter = settings->exporter;
	if (exporter->is_binary && view->page && view->page->style.width)
		return cairn_error_new(CAIRN_ERROR_USAGE, "%s is a binary format: name a file with -o", exporter->name);
	struct cairn_places places;
	CAIRN_TRY(cli_places(&settings->view, &places));
	struct cairn_export export = {
		.search = &places.search,
		.source_maps = places.source_maps,
		.notes = view->notes,
		.warnings = view->warnings,
		.selection = view->selection,
		.options = &settings->options,
		.main_event = settings->view.filter.events.count ? view->events->items[0]
								 : cairn_profile_main_event(view->selection->profile),
	};
	if (exporter->to_directory)
		export.directory = settings->view.output ? settings->view.output : ".";
	else
		export.out = view->page->out;
	return CAIRN_WATCH_MEMORY(exporter->write(&export));
}

static struct cairn_error *check_options(const struct cairn_export_options *given, const char *format)
{
	const struct {
		const char *option, *format;
		bool is_given;
	} uses[] = {
		{ "--samples", "folded", given->samples },
		{ "--source", "html", given->source },
		{ "--wide-cells", "gprof", given->wide_cells },
		{ "--map", "gprof", given->map != NULL },
	};
	for (size_t i = 0; i < CAIRN_COUNT(uses); i++)
		if (uses[i].is_given && strcmp(uses[i].format, format) != 0)
			return cairn_error_new(CAIRN_ERROR_USAGE, "%s is for %s, not for %s", uses[i].option,
					       uses[i].format, format);
	return NULL;
}

static struct cairn_error *run(struct cli_call *call)
{
	struct settings *settings = call->settings;
	CAIRN_TRY(cairn_find_exporter(settings->format, settings->view.output, &settings->exporter));
	CAIRN_TRY(check_options(&settings->options, settings->exporter->name));
	settings->view.filter.idle |= settings->exporter->keeps_idle;
	for (size_t i = 0; i < CAIRN_MAX(call->operand_count, 1); i++)
		CAIRN_TRY(cli_refuse_overwriting(settings->options.map, call->operands[i] ?: CLI_DEFAULT_PROFILE));
	struct cli_view_plan plan = {
		.settings = &settings->view,
		.detail = settings->options.source ? CAIRN_DETAIL_ADDRESS : settings->exporter->detail,
		.all_events = settings->exporter->all_events,
		.one_event = true,
		.no_output = settings->exporter->to_directory,
		.draw = draw,
	};
	return cli_run_view(call, &plan);
}

const struct cli_command cli_export = {
	.name = "export",
	.operands = "[FILE...]",
	.summary = "write a profile in another format",
	.examples = {
		{ "cairn export --format folded perf.data", "a line for each stack, as flame graph tools read them" },
		{ "cairn export -o callgrind.out", "profile.cairn for KCachegrind" },
	},
	.groups = { { "Options", options }, CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.run = run,
};
