/* pmcstat's reports, drawn by the same views as cairn's own commands. */
#include <sys/stat.h>

#include "cli/pmcstat/request.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "formats/hwpmc/log.h"
#include "views/conversion.h"
#include "views/export.h"
#include "views/hwpmc_dump.h"
#include "views/trees.h"

struct job {
	const struct pmcstat_request *request;
	struct cli_view_settings view;
	struct cairn_conversion *conversion;
};

static void job_clear(struct job *job)
{
	cairn_vec_clear(&job->view.filter.cpus);
	cairn_vec_clear(&job->view.filter.tids);
	cairn_vec_clear(&job->view.debug_dirs);
}

/* A section for each event with samples. */
static struct cairn_error *draw_callgraphs(const struct job *job, const struct cli_view *view)
{
	CAIRN_VEC_EACH(event, view->events) {
		CAIRN_SCOPED(cairn_selection) selection = { 0 };
		CAIRN_TRY(cairn_select(&selection, view->selection->display, &job->view.filter, *event));
		if (selection.rows)
			CAIRN_TRY(cairn_write_callgraph(view->page, &selection, &(struct cairn_tree_options){ 0 }));
	}
	return NULL;
}

static struct cairn_error *draw_callgrind(const struct cli_view *view)
{
	const struct cairn_exporter *exporter;
	CAIRN_TRY(cairn_find_exporter("callgrind", NULL, &exporter));
	return exporter->write(&(struct cairn_export){
		.selection = view->selection,
		.options = &(struct cairn_export_options){ 0 },
		.main_event = cairn_profile_main_event(view->selection->profile),
		.out = view->page->out,
	});
}

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct job *job = view->settings;
	cairn_conversion_count(job->conversion, view->selection);
	switch (job->request->report) {
	case 'G':
		return draw_callgraphs(job, view);
	default:
		return draw_callgrind(view);
	}
}

static bool is_text_output(const struct pmcstat_request *request, const char *file)
{
	return file && (strcmp(file, "-") == 0 || (request->text_output && strcmp(file, request->text_output) == 0));
}

static struct cairn_error *choose_samples(struct job *job)
{
	const struct pmcstat_request *request = job->request;
	struct cli_view_settings *view = &job->view;
	view->sysroot = request->root;
	view->kernel_dir = request->kernel_dir;
	view->output = is_text_output(request, request->report_file) ? request->text_output : request->report_file;
	if (pmcstat_own_kernel_dir(request))
		CAIRN_TRY(cairn_vec_push(&view->debug_dirs, request->kernel_dir));
	if (request->cpus)
		CAIRN_TRY(cairn_vec_push(&view->filter.cpus, request->cpus));
	return request->thread ? cairn_vec_push(&view->filter.tids, request->thread) : NULL;
}

static struct cairn_error *write_statistics(const struct job *job)
{
	const struct pmcstat_request *request = job->request;
	if (!request->verbosity)
		return NULL;
	// They must not end up inside a report, or among the output of a recorded command.
	if (is_text_output(request, request->report_file) || (!request->log && !request->text_output)) {
		cairn_write_conversion(stderr, job->conversion, request->verbosity > 1);
		return NULL;
	}
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, request->text_output));
	cairn_write_conversion(output.file, job->conversion, request->verbosity > 1);
	return cairn_output_commit(&output);
}

static struct cairn_error *write_report(const struct pmcstat_request *request, const char *path)
{
	struct cairn_conversion conversion = { 0 };
	CAIRN_SCOPED(job) job = { request, .conversion = &conversion };
	CAIRN_TRY(choose_samples(&job));
	struct cairn_restack restack = { 0 };
	if (request->report == 'G' || request->report == 'g')
		restack.depth = request->no_chains ? 1 : request->depth;
	if (request->report == 'G')
		restack.leaves = request->leaves;
	struct cli_view_plan plan = {
		.settings = &job.view,
		.detail = request->report == 'G' && !restack.leaves ? CAIRN_DETAIL_FUNCTION : CAIRN_DETAIL_ADDRESS,
		.all_events = true,
		.no_output = request->report == 'g',
		.draw = draw,
	};
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cli_load(&job.view, plan.detail, &path, 1, &profile));
	CAIRN_TRY(cairn_profile_restack(profile, &restack));
	CAIRN_TRY(cli_show_profile(&(struct cli_call){ .settings = &job }, &plan, profile));
	return write_statistics(&job);
}

static struct cairn_error *dump(const char *path, FILE *out)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY(cairn_source_open(path, NULL, &source));
	const uint8_t *head;
	size_t size;
	CAIRN_TRY(cairn_source_peek(source, 2 * sizeof(uint32_t), &head, &size));
	if (!cairn_hwpmc_detect(head, size))
		return cairn_error_new(CAIRN_ERROR_DATA, "not a hwpmc log, so it has no records to list: for any other "
							 "profile choose a report, such as -G - or -a -");
	bool cut_short;
	CAIRN_TRY(cairn_write_hwpmc_dump(out, source, &cut_short));
	if (cut_short)
		cli_warn("the log is cut short: copy it again, or let the recording end by itself");
	return NULL;
}

static struct cairn_error *write_dump(const struct pmcstat_request *request, const char *path)
{
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, request->text_output));
	CAIRN_TRY(cairn_error_wrap(dump(path, output.file), "%s", strcmp(path, "-") == 0 ? "standard input" : path));
	return cairn_output_commit(&output);
}

struct cairn_error *pmcstat_report(const struct pmcstat_request *request, const char *path)
{
	const char *const outputs[] = { request->report_file, request->text_output, request->map_file };
	for (size_t i = 0; i < CAIRN_COUNT(outputs); i++)
		CAIRN_TRY(cli_refuse_overwriting(outputs[i], path));
	return request->report ? write_report(request, path) : write_dump(request, path);
}
