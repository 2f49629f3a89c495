#include "views/annotate.h"
#include "analysis/find.h"
#include "cli/view.h"

#define DEFAULT_CONTEXT 5

struct settings {
	struct cli_view_settings view;
	bool assembly;
	uint64_t context;
	const char *function;
};

static const struct settings defaults = { .context = CLI_UNSET };

static const struct cli_option options[] = {
	{ "asm", 0, CLI_FLAG, offsetof(struct settings, assembly), NULL, "show instructions under their source lines" },
	{ "context", 'C', CLI_COUNT, offsetof(struct settings, context), "N",
	  "show N lines around each with cost (default: 5; with --asm, all)" },
	{ NULL },
};

static struct cairn_error *warn(const struct cli_view *view, const struct cairn_annotation *annotation)
{
	const struct settings *settings = view->settings;
	const char *name = cairn_display_name(view->selection->display, annotation->function);
	if (cairn_tally_is_zero(&annotation->cost))
		return cairn_remark(view->notes, "none of these samples has %s in its stack", name);
	if (!annotation->line_count && !settings->assembly)
		CAIRN_TRY(cairn_remark(view->warnings,
				       "%s has no source lines: build with -g, or install the debug symbols", name));
	if (annotation->no_code)
		CAIRN_TRY(cairn_remark(view->warnings, "the instructions of %s cannot be shown, because %s", name,
				       annotation->no_code));
	CAIRN_VEC_EACH(file, &annotation->files)
		if (file->source.state != CAIRN_SOURCE_FOUND)
			CAIRN_TRY(cairn_remark(view->warnings, "%s %s", file->source.path,
					       cairn_source_state_problem(file->source.state)));
	return NULL;
}

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct settings *settings = view->settings;
	uint32_t function;
	struct cairn_places places;
	CAIRN_SCOPED(cairn_annotation) annotation = { 0 };
	CAIRN_TRY(cairn_find_function(view->selection, settings->function, &function));
	CAIRN_TRY(cli_places(&settings->view, &places));
	CAIRN_TRY(cairn_annotation_init(&annotation, view->selection, function, &places));
	bool assembly = settings->assembly || (!annotation.line_count && !view->json);
	if (assembly)
		CAIRN_TRY(cairn_annotation_disassemble(&annotation));
	CAIRN_TRY(warn(view, &annotation));
	if (view->json)
		return cairn_write_annotation_json(view->page->out, &annotation, assembly);
	uint32_t context = (uint32_t)CAIRN_MIN(settings->context, UINT32_MAX);
	if (assembly)
		return cairn_write_assembly(view->page, &annotation, context);
	return cairn_write_source(view->page, &annotation, settings->context == CLI_UNSET ? DEFAULT_CONTEXT : context);
}

static struct cairn_error *run(struct cli_call *call)
{
	struct settings *settings = call->settings;
	settings->function = call->operands[0];
	if (!settings->function || !*settings->function)
		return cairn_error_new(CAIRN_ERROR_USAGE, "name a function: cairn annotate NAME [FILE...]");
	return cli_run_view(call, &(struct cli_view_plan){ &settings->view, .first_file = 1,
							   .detail = CAIRN_DETAIL_ADDRESS, .draw = draw });
}

const struct cli_command cli_annotate = {
	.name = "annotate",
	.operands = "NAME [FILE...]",
	.summary = "one function's source or instructions, with the cost of each line",
	.description = "Self is the cost of a line itself, and total includes what it calls. NAME may leave out scope and parameters. Among functions of one name, NAME@PLACE picks by image, source file or address.",
	.examples = {
		{ "cairn annotate parse", "the hot lines of parse in profile.cairn" },
		{ "cairn annotate --asm -C 3 hash perf.data", "the hot instructions of hash" },
		{ "cairn annotate parse --source-map /build=.", "with sources that were built elsewhere" },
	},
	.groups = { { "Options", options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &defaults,
	.run = run,
};
