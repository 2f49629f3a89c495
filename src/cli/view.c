#include "cli/view.h"

#include <sys/stat.h>

#include "analysis/mismatch.h"
#include "analysis/remarks.h"
#include "cli/terminal.h"

#define MAX_EVENTS_NOTED 8

/* One run of a view. Remarks wait until the output is complete, and each is made once. */
struct showing {
	const struct cli_call *call;
	const struct cli_view_plan *plan;
	struct cairn_display display;
	cairn_ids events;
	struct cairn_output output;
	struct cairn_page page;
	struct cairn_strings notes, warnings;
	struct cairn_text remark;
};

static void showing_clear(struct showing *showing)
{
	cairn_display_clear(&showing->display);
	cairn_vec_clear(&showing->events);
	cairn_output_clear(&showing->output);
	cairn_page_clear(&showing->page);
	cairn_strings_clear(&showing->notes);
	cairn_strings_clear(&showing->warnings);
	cairn_text_clear(&showing->remark);
}

static struct cairn_error *keep_remark(struct showing *showing, struct cairn_strings *remarks)
{
	const char *kept;
	CAIRN_TRY(cairn_keep_text(remarks, &showing->remark, &kept));
	cairn_text_truncate(&showing->remark, 0);
	return NULL;
}

static struct cairn_error *note_other_events(struct showing *showing)
{
	const struct cairn_profile *profile = showing->display.profile;
	if (showing->plan->all_events || showing->plan->settings->filter.events.count || profile->events.count < 2)
		return NULL;
	CAIRN_AUTO_FREE bool *sampled = NULL;
	CAIRN_TRY_ALLOC(sampled, profile->events.count);
	CAIRN_VEC_EACH(sample, &profile->samples)
		sampled[sample->event] = true;
	size_t others = 0;
	for (uint32_t event = 0; event < profile->events.count; event++)
		if (sampled[event] && event != showing->events.items[0] && ++others <= MAX_EVENTS_NOTED)
			cairn_text_printf(&showing->remark, "%s%s", others > 1 ? ", " : "the profile also has ",
					  cairn_profile_text(profile, profile->events.items[event].name));
	if (!others)
		return NULL;
	if (others > MAX_EVENTS_NOTED)
		cairn_text_printf(&showing->remark, " and %zu more", others - MAX_EVENTS_NOTED);
	cairn_text_printf(&showing->remark, ": choose with -e");
	return keep_remark(showing, &showing->notes);
}

static struct cairn_error *note_missing_callers(struct showing *showing)
{
	const struct cairn_profile *profile = showing->display.profile;
	if (!showing->plan->shows_callers || !profile->samples.count)
		return NULL;
	for (size_t node = 1; node < profile->stacks.nodes.count; node++)
		if (profile->stacks.nodes.items[node].parent != CAIRN_ROOT)
			return NULL;
	cairn_text_printf(&showing->remark,
			  "the samples have no callers: record them with `cairn record` or `perf record -g`");
	return keep_remark(showing, &showing->notes);
}

static struct cairn_error *collect_remarks(struct showing *showing, const struct cairn_selection *selection,
					   const struct cairn_quality *quality)
{
	if (!cairn_cost_is_zero(selection->idle)) {
		cairn_text_printf(&showing->remark, "threads that never ran during the recording are left out");
		if (selection->event != CAIRN_ALL_EVENTS)
			cairn_text_printf(
				&showing->remark, " (%s)",
				cairn_format_weight(selection->profile, selection->event, selection->idle.weight).text);
		cairn_text_printf(&showing->remark, ": --idle shows them");
		CAIRN_TRY(keep_remark(showing, &showing->notes));
	} else if (!selection->rows) {
		CAIRN_TRY(cairn_explain_mismatch(selection, &showing->plan->settings->filter, &showing->remark));
		CAIRN_TRY(keep_remark(showing, &showing->warnings));
	}
	CAIRN_VEC_EACH(warning, &quality->warnings) {
		cairn_text_printf(&showing->remark, "%s", *warning);
		CAIRN_TRY(keep_remark(showing, &showing->warnings));
	}
	return NULL;
}

static struct cairn_error *draw_event(struct showing *showing, uint32_t event)
{
	const struct cli_view_plan *plan = showing->plan;
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	CAIRN_SCOPED(cairn_quality) quality = { 0 };
	CAIRN_TRY(cairn_select(&selection, &showing->display, &plan->settings->filter, event));
	CAIRN_TRY(cairn_quality_init(&quality, &selection));
	CAIRN_TRY(plan->draw(&(struct cli_view){
		.settings = showing->call->settings,
		.selection = &selection,
		.quality = &quality,
		.events = &showing->events,
		.json = plan->settings->json,
		.page = plan->no_output ? NULL : &showing->page,
		.notes = &showing->notes,
		.warnings = &showing->warnings,
	}));
	return collect_remarks(showing, &selection, &quality);
}

static struct cairn_error *draw_events(struct showing *showing)
{
	if (showing->plan->all_events)
		return draw_event(showing, CAIRN_ALL_EVENTS);
	if (!showing->events.count && showing->display.profile->counters[CAIRN_COUNTER_CUT_SHORT])
		return cairn_error_new(CAIRN_ERROR_DATA,
				       "the input is cut short before its first sample: copy or record it again");
	if (!showing->events.count)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events, so there is nothing to show");
	if (showing->events.count > 1 && showing->plan->one_event)
		return cairn_error_new(CAIRN_ERROR_USAGE, "this output holds one event, but -e names %zu",
				       showing->events.count);
	CAIRN_VEC_EACH(event, &showing->events) {
		if (event != showing->events.items && !showing->plan->settings->json && !showing->plan->ends_blank &&
		    showing->page.out)
			cairn_page_end_line(&showing->page);
		CAIRN_TRY(draw_event(showing, *event));
	}
	return NULL;
}

struct cairn_error *cli_show_profile(struct cli_call *call, const struct cli_view_plan *plan,
				     const struct cairn_profile *profile)
{
	const struct cli_view_settings *settings = plan->settings;
	CAIRN_SCOPED(showing) showing = { .call = call, .plan = plan };
	CAIRN_TRY(cairn_filter_events(&settings->filter, profile, plan->all_events, &showing.events));
	CAIRN_TRY(cairn_display_init(&showing.display, profile, &settings->shape));
	CAIRN_TRY(note_other_events(&showing));
	CAIRN_TRY(note_missing_callers(&showing));
	if (!plan->no_output) {
		CAIRN_TRY(cairn_output_open(&showing.output, settings->output));
		showing.page = (struct cairn_page){ showing.output.file, cli_style(showing.output.file) };
	}
	CAIRN_TRY(draw_events(&showing));
	if (!plan->no_output)
		CAIRN_TRY(cairn_output_commit(&showing.output));

	if (showing.page.style.width && isatty(STDERR_FILENO) &&
	    (showing.notes.texts.count || showing.warnings.texts.count))
		fputc('\n', stderr);
	CAIRN_VEC_EACH(note, &showing.notes.texts)
		cli_note("%s", *note);
	CAIRN_VEC_EACH(warning, &showing.warnings.texts)
		cli_warn("%s", *warning);
	if (settings->strict && showing.warnings.texts.count)
		call->status = CAIRN_ERROR_DATA;
	return NULL;
}

struct cairn_error *cli_refuse_overwriting(const char *output, const char *input)
{
	struct stat written, read;
	if (output && stat(output, &written) == 0 && stat(input, &read) == 0 && S_ISREG(read.st_mode) &&
	    written.st_dev == read.st_dev && written.st_ino == read.st_ino)
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "writing %s would replace the profile that is read: choose another name",
				       output);
	return NULL;
}

struct cairn_error *cli_run_view(struct cli_call *call, const struct cli_view_plan *plan)
{
	const char *const *paths = call->operands + plan->first_file;
	size_t count = call->operand_count - plan->first_file;
	if (plan->first_file && !count && access(CLI_DEFAULT_PROFILE, F_OK) < 0 && access(call->operands[0], F_OK) == 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "name a function before the file: cairn %s NAME %s",
				       call->argv[0], call->operands[0]);
	for (size_t i = 0; i < CAIRN_MAX(count, 1); i++)
		CAIRN_TRY(cli_refuse_overwriting(plan->settings->output, count ? paths[i] : CLI_DEFAULT_PROFILE));
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cli_load(plan->settings, plan->detail, paths, count, &profile));
	return cli_show_profile(call, plan, profile);
}
