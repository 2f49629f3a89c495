#include "views/diff.h"

#include "analysis/remarks.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "profile/merge.h"
#include "views/comparison.h"

#define MAX_ROWS 30
#define UNCHANGED_ROWS 5
#define RUNS_TO_FAIL 3
#define REGRESSION_STATUS 1

enum format {
	FORMAT_IMPLIED,
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
	FORMAT_HTML,
	FORMAT_SVG,
};

struct settings {
	struct cli_view_settings view;
	size_t before_count;
	bool shares, markdown;
	double fail_above; // negative if not given
	uint64_t limit;
	enum format format;
};

#define FIELD(name) offsetof(struct settings, name)

static const char *const formats[] = { "", "text", "json", "markdown", "html", "svg", NULL };
static const char *const extensions[] = { "", ".txt", ".json", ".md", ".html", ".svg" };

static const struct cli_option options[] = {
	{ "vs", 0, CLI_MARK, FIELD(before_count), NULL, "ends the profiles before and starts those after" },
	{ "shares", 0, CLI_FLAG, FIELD(shares), NULL, "compare shares of the total, for runs under different load" },
	{ "fail-above", 0, CLI_REAL, FIELD(fail_above), "PCT",
	  "exit 1 if a function or the whole is significantly slower, by over PCT percent of the total before" },
	{ "limit", 0, CLI_COUNT, FIELD(limit), "N",
	  "show N rows, or all with 0 (default: up to 30 changes and 5 more; all in JSON)" },
	{ "format", 0, CLI_CHOICE, FIELD(format), "FORMAT", "the layout, which the extension of -o implies", formats },
	{ "markdown", 0, CLI_FLAG, FIELD(markdown), NULL, "short for --format markdown" },
	{ NULL },
};

struct comparison {
	const struct settings *settings;
	struct cairn_runs runs;
	struct cairn_diff diff;
	struct cairn_strings warnings[2]; // of the run with the most, on each side
	cairn_texts remarks; // the notes, then the warnings
	size_t note_count;
};

static void comparison_clear(struct comparison *comparison)
{
	cairn_diff_clear(&comparison->diff);
	cairn_runs_clear(&comparison->runs);
	cairn_strings_clear(&comparison->warnings[CAIRN_BEFORE]);
	cairn_strings_clear(&comparison->warnings[CAIRN_AFTER]);
	cairn_vec_clear(&comparison->remarks);
}

/* The event of -e, else the one that the first run used, else the profile's main one. */
static struct cairn_error *choose_event(const struct comparison *comparison, const struct cairn_profile *profile,
					uint32_t *event)
{
	const struct cairn_filter *filter = &comparison->settings->view.filter;
	CAIRN_AUTO_VEC cairn_ids events = { 0 };
	CAIRN_TRY(cairn_filter_events(filter, profile, false, &events));
	if (events.count != 1)
		return events.count ? cairn_error_new(CAIRN_ERROR_USAGE, "diff compares one event, but -e names %zu",
						      events.count)
				    : cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events");
	*event = events.items[0];
	const struct cairn_runs *runs = &comparison->runs;
	for (uint32_t i = 0; !filter->events.count && runs->list.count && i < profile->events.count; i++) {
		const char *name = cairn_profile_text(profile, profile->events.items[i].name);
		const char *first = cairn_profile_text(runs->profile, runs->list.items[0].event.name);
		if (cairn_same_event_name(name, first, cairn_profile_text(profile, profile->events.items[i].unit)))
			*event = i;
		if (strcmp(name, first) == 0)
			break;
	}
	return NULL;
}

/* Runs of one program have much the same doubts, so one run speaks for its side. */
static struct cairn_error *keep_warnings(struct cairn_strings *kept, const char *path,
					 const struct cairn_selection *selection)
{
	CAIRN_SCOPED(cairn_quality) quality = { 0 };
	CAIRN_TRY(cairn_quality_init(&quality, selection));
	if (quality.warnings.count <= kept->texts.count)
		return NULL;
	cairn_strings_clear(kept);
	CAIRN_VEC_EACH(warning, &quality.warnings) {
		CAIRN_SCOPED(cairn_text) text = { 0 };
		const char *copy;
		cairn_text_printf(&text, "%s: %s", path, *warning);
		CAIRN_TRY(cairn_keep_text(kept, &text, &copy));
	}
	return NULL;
}

static struct cairn_error *add_profile(struct comparison *comparison, enum cairn_side side, const char *path,
				       const struct cairn_profile *profile)
{
	const struct cli_view_settings *view = &comparison->settings->view;
	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	uint32_t event = 0;
	CAIRN_TRY(choose_event(comparison, profile, &event));
	CAIRN_TRY(cairn_display_init(&display, profile, &view->shape));
	CAIRN_TRY(cairn_select(&selection, &display, &view->filter, event));
	// A run that failed at once would otherwise pass as a great speed-up.
	if (!selection.magnitude)
		return cairn_error_new(CAIRN_ERROR_DATA, "%s, so there is nothing to compare",
				       profile->samples.count ? "no sample passes the filters" : "it has no samples");
	CAIRN_TRY(keep_warnings(&comparison->warnings[side], path, &selection));
	return cairn_runs_add(&comparison->runs, side, &selection);
}

static struct cairn_error *collect_remarks(struct comparison *comparison)
{
	const struct cairn_diff *diff = &comparison->diff;
	cairn_texts *remarks = &comparison->remarks;
	CAIRN_TRY(cairn_vec_append(remarks, comparison->runs.notes.items, comparison->runs.notes.count));
	if (diff->noise == CAIRN_NOISE_SAMPLING)
		CAIRN_TRY(cairn_vec_push(remarks,
					 "with one profile a side the intervals cover only sampling error, and "
					 "run-to-run noise is unknown: pass several a side, with --vs between them"));
	if (diff->noise == CAIRN_NOISE_RUNS && comparison->runs.list.count < 2 * RUNS_TO_FAIL)
		CAIRN_TRY(cairn_vec_push(remarks,
					 "so few runs say little about their spread, which makes the intervals "
					 "wide: five a side is better"));
	comparison->note_count = remarks->count;
	if (diff->noise == CAIRN_NOISE_UNKNOWN)
		CAIRN_TRY(cairn_vec_push(
			remarks, "the profiles do not count their samples, so any difference gets a verdict "
				 "and run-to-run noise is unknown: pass several a side, with --vs between them"));
	for (int side = CAIRN_BEFORE; side <= CAIRN_AFTER; side++)
		CAIRN_TRY(cairn_vec_append(remarks, comparison->warnings[side].texts.items,
					   comparison->warnings[side].texts.count));
	return NULL;
}

static enum format choose_format(const struct settings *settings)
{
	if (settings->format || settings->view.json || settings->markdown)
		return settings->format ? settings->format : settings->view.json ? FORMAT_JSON : FORMAT_MARKDOWN;
	for (size_t i = FORMAT_TEXT; settings->view.output && i < CAIRN_COUNT(extensions); i++)
		if (cairn_ends_with(settings->view.output, extensions[i]))
			return i;
	return FORMAT_TEXT;
}

static struct cairn_error *draw(const struct comparison *comparison, FILE *out)
{
	const struct cairn_diff *diff = &comparison->diff;
	enum format format = choose_format(comparison->settings);
	uint64_t limit = comparison->settings->limit;
	if (limit == CLI_UNSET)
		limit = format == FORMAT_JSON ? 0 : CAIRN_MIN(diff->flagged, MAX_ROWS) + UNCHANGED_ROWS;
	CAIRN_SCOPED(cairn_page) page = { out, cli_style(out) };
	switch (format) {
	case FORMAT_JSON:
		return cairn_write_diff_json(out, diff, limit, &comparison->remarks);
	case FORMAT_MARKDOWN:
		return cairn_write_diff_markdown(out, diff, limit, &comparison->remarks);
	case FORMAT_HTML:
		return CAIRN_WATCH_MEMORY(cairn_write_diff_html(out, diff, &comparison->remarks));
	case FORMAT_SVG:
		return cairn_write_diff_svg(out, diff, &comparison->remarks);
	default:
		return cairn_write_diff(&page, diff, limit);
	}
}

static struct cairn_error *check_operands(const struct cli_call *call, size_t *before_count)
{
	const struct settings *settings = call->settings;
	*before_count = settings->before_count == SIZE_MAX && call->operand_count == 2 ? 1 : settings->before_count;
	if (!*before_count || *before_count >= call->operand_count)
		return cairn_error_new(CAIRN_ERROR_USAGE, "diff takes two profiles, or BEFORE... --vs AFTER...");
	size_t fewest = CAIRN_MIN(*before_count, call->operand_count - *before_count);
	if (settings->fail_above >= 0 && !settings->shares && fewest < RUNS_TO_FAIL)
		return cairn_error_new(
			CAIRN_ERROR_USAGE,
			"--fail-above needs three profiles a side, or --shares: identical runs often differ by "
			"far more than sampling error");
	for (size_t i = 0; i < call->operand_count; i++)
		CAIRN_TRY(cli_refuse_overwriting(settings->view.output, call->operands[i]));
	return NULL;
}

static int conclude(const struct comparison *comparison)
{
	const struct cairn_diff *diff = &comparison->diff;
	double limit = comparison->settings->fail_above;
	for (size_t i = 0; i < comparison->remarks.count; i++)
		(i < comparison->note_count ? cli_note : cli_warn)("%s", comparison->remarks.items[i]);
	const struct cairn_change *worst = limit >= 0 ? cairn_diff_regression(diff, limit) : NULL;
	if (worst) {
		cli_warn("%s is slower by %.1f%% of the total before, which is over the limit of %g%%",
			 worst == &diff->whole ? "the whole" : cairn_display_name(&diff->display, worst->function),
			 cairn_of_baseline(diff, cairn_change_size(worst)), limit);
		return REGRESSION_STATUS;
	}
	return comparison->settings->view.strict && comparison->remarks.count > comparison->note_count
		       ? CAIRN_ERROR_DATA
		       : 0;
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	size_t before_count;
	CAIRN_TRY(check_operands(call, &before_count));
	CAIRN_SCOPED(comparison) comparison = { .settings = settings };
	for (size_t i = 0; i < call->operand_count; i++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		const char *path = call->operands[i];
		CAIRN_TRY(cli_load(&settings->view, CAIRN_DETAIL_FUNCTION, &path, 1, &profile));
		enum cairn_side side = i < before_count ? CAIRN_BEFORE : CAIRN_AFTER;
		CAIRN_TRY(cairn_error_wrap(add_profile(&comparison, side, path, profile), "%s", path));
	}
	CAIRN_TRY(cairn_runs_finish(&comparison.runs, settings->shares));
	CAIRN_TRY(cairn_diff_init(&comparison.diff, &comparison.runs, settings->shares));
	CAIRN_TRY(collect_remarks(&comparison));

	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, settings->view.output));
	CAIRN_TRY(draw(&comparison, output.file));
	CAIRN_TRY(cairn_output_commit(&output));
	call->status = conclude(&comparison);
	return NULL;
}

const struct cli_command cli_diff = {
	.name = "diff",
	.operands = "BEFORE... --vs AFTER...",
	.summary = "what changed, and whether that is more than noise",
	.description = "Compares the self cost of each function, matched by name. Each file is one run; two files need no "
		       "--vs. Record several runs a side, alternating between the sides, so that their spread is known.",
	.examples = {
		{ "cairn diff old.cairn new.cairn", "a quick look, with sampling error only" },
		{ "cairn diff old-*.cairn --vs new-*.cairn --fail-above 5", "fail a build that is over 5% slower" },
		{ "cairn diff old.cairn new.cairn -o change.html", "a red and blue flame graph" },
	},
	.groups = { { "Options", options }, CLI_JSON_GROUP(struct settings), CLI_VIEW_GROUPS(struct settings) },
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .before_count = SIZE_MAX, .fail_above = -1, .limit = CLI_UNSET },
	.run = run,
};
