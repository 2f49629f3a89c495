/* pmcstat's reports, drawn by the same views as cairn's own commands. */
#include "cli/pmcstat/request.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "formats/hwpmc/log.h"
#include "views/conversion.h"
#include "views/gprof.h"
#include "views/hwpmc_dump.h"
#include "views/stacks.h"
#include "views/trees.h"

struct job {
	const struct pmcstat_request *request;
	struct cli_view_settings view;
	struct cairn_conversion *conversion;
	FILE *text, *map; // for the statistics, and for the list of gprof files or NULL
	struct cairn_output text_output, map_output; // behind those, where they are files of their own
};

static void job_clear(struct job *job)
{
	cairn_vec_clear(&job->view.filter.cpus);
	cairn_vec_clear(&job->view.filter.tids);
	cairn_vec_clear(&job->view.debug_dirs);
	cairn_output_clear(&job->text_output);
	cairn_output_clear(&job->map_output);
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

static struct cairn_error *draw_report(const struct job *job, const struct cli_view *view,
				       const struct cairn_export *export)
{
	const struct cairn_exporter *callgrind;
	switch (job->request->report) {
	case 'G':
		return draw_callgraphs(job, view);
	case 'F':
		CAIRN_TRY(cairn_find_exporter("callgrind", NULL, &callgrind));
		return callgrind->write(export);
	case 'a':
		return cairn_write_stacks(export->out, view->selection);
	case 'm':
		return cairn_write_leaves(export->out, view->selection, view->notes);
	default:
		return NULL;
	}
}

static struct cairn_error *draw(const struct cli_view *view)
{
	const struct job *job = view->settings;
	const struct pmcstat_request *request = job->request;
	cairn_conversion_count(job->conversion, view->selection);
	struct cairn_places places;
	CAIRN_TRY(cli_places(&job->view, &places));
	struct cairn_export export = {
		.selection = view->selection,
		.options = &(struct cairn_export_options){ .wide_cells = request->wide_cells },
		.main_event = cairn_profile_main_event(view->selection->profile),
		.out = view->page ? view->page->out : NULL,
		.directory = request->report == 'g' ? request->directory ?: "." : NULL,
		.search = &places.search,
		.notes = view->notes,
		.warnings = view->warnings,
	};
	CAIRN_TRY(draw_report(job, view, &export));
	return export.directory || job->map ? cairn_write_gprof(&export, job->map) : NULL;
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

static struct cairn_error *open_side_outputs(struct job *job)
{
	const struct pmcstat_request *request = job->request;
	// Other text must not end up inside a report, or among the output of a recorded command.
	job->text = stderr;
	if (!is_text_output(request, request->report_file) && (request->log || request->text_output)) {
		CAIRN_TRY(cairn_output_open(&job->text_output, request->text_output));
		job->text = job->text_output.file;
	}
	if (request->map_file && !is_text_output(request, request->map_file)) {
		CAIRN_TRY(cairn_output_open(&job->map_output, request->map_file));
		job->map = job->map_output.file;
	} else if (request->map_file || (request->report == 'g' && request->verbosity > 1)) {
		job->map = job->text;
	}
	return NULL;
}

static struct cairn_error *finish_side_outputs(struct job *job)
{
	if (job->request->verbosity)
		cairn_write_conversion(job->text, job->conversion, job->request->verbosity > 1);
	if (job->map_output.file)
		CAIRN_TRY(cairn_output_commit(&job->map_output));
	return job->text_output.file ? cairn_output_commit(&job->text_output) : NULL;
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
		.detail = request->report == 'G' && !restack.leaves && !request->map_file ? CAIRN_DETAIL_FUNCTION
											  : CAIRN_DETAIL_ADDRESS,
		.all_events = true,
		.no_output = !request->report_file,
		.draw = draw,
	};
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cli_load(&job.view, plan.detail, &path, 1, &profile));
	CAIRN_TRY(cairn_profile_restack(profile, &restack));
	CAIRN_TRY(open_side_outputs(&job));
	CAIRN_TRY(cli_show_profile(&(struct cli_call){ .settings = &job }, &plan, profile));
	return finish_side_outputs(&job);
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
	return request->report || request->map_file ? write_report(request, path) : write_dump(request, path);
}
