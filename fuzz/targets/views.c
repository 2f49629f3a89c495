/* What a user may do with a profile that loaded: one choice of shape, filter and view for each run. */
#include "analysis/find.h"
#include "analysis/mismatch.h"
#include "formats/load.h"
#include "profile/merge.h"
#include "targets.h"
#include "views/export.h"
#include "views/info.h"
#include "views/report.h"
#include "views/trees.h"

struct scene {
	struct fuzz_input *input;
	struct cairn_display display;
	struct cairn_filter filter;
	cairn_ids events;
	struct cairn_selection selection;
	struct cairn_quality quality;
	struct cairn_page page;
	char *output;
	size_t output_size;
	bool json;
};

static void scene_clear(struct scene *scene)
{
	if (scene->page.out)
		fclose(scene->page.out);
	free(scene->output);
	cairn_page_clear(&scene->page);
	cairn_quality_clear(&scene->quality);
	cairn_selection_clear(&scene->selection);
	cairn_vec_clear(&scene->events);
	cairn_display_clear(&scene->display);
}

static struct cairn_error *select_samples(struct scene *scene, bool all_events)
{
	const struct cairn_profile *profile = scene->display.profile;
	CAIRN_TRY(cairn_filter_events(&scene->filter, profile, true, &scene->events));
	if (!all_events && !scene->events.count)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events");
	uint32_t event =
		all_events ? CAIRN_ALL_EVENTS : scene->events.items[fuzz_choose(scene->input, scene->events.count)];
	CAIRN_TRY(cairn_select(&scene->selection, &scene->display, &scene->filter, event));
	CAIRN_SCOPED(cairn_text) remark = { 0 };
	if (!scene->selection.rows)
		CAIRN_TRY(cairn_explain_mismatch(&scene->selection, &scene->filter, &remark));
	return cairn_quality_init(&scene->quality, &scene->selection);
}

static struct cairn_error *show_info(struct scene *scene)
{
	CAIRN_TRY(select_samples(scene, true));
	CAIRN_SCOPED(cairn_summary) summary = { 0 };
	CAIRN_TRY(cairn_summary_init(&summary, &scene->selection));
	struct cairn_info info = { &summary, &scene->quality, &scene->events };
	return scene->json ? cairn_write_info_json(scene->page.out, &info) : cairn_write_info(&scene->page, &info);
}

static struct cairn_error *show_report(struct scene *scene)
{
	CAIRN_TRY(select_samples(scene, false));
	struct cairn_report_options options = { .group = fuzz_choose(scene->input, CAIRN_GROUP_CPU + 1) };
	options.sort = fuzz_choose(scene->input, 2);
	return scene->json ? cairn_write_report_json(scene->page.out, &scene->selection, &options)
			   : cairn_write_report(&scene->page, &scene->selection, &options);
}

/* The text of a tree grows with the square of its depth. */
static const struct cairn_tree_options tree_options = { .depth = 100, .self = true };

static struct cairn_error *show_tree(struct scene *scene)
{
	CAIRN_TRY(select_samples(scene, false));
	bool inverted = fuzz_choose(scene->input, 2);
	if (scene->json)
		return cairn_write_tree_json(scene->page.out, &scene->selection,
					     inverted ? CAIRN_CALLERS : CAIRN_CALLEES, &tree_options);
	return (inverted ? cairn_write_callgraph : cairn_write_calltree)(&scene->page, &scene->selection,
									 &tree_options);
}

static struct cairn_error *show_function(struct scene *scene)
{
	CAIRN_TRY(select_samples(scene, false));
	uint32_t function = fuzz_choose(scene->input, scene->display.functions.count);
	CAIRN_TRY(cairn_find_function(&scene->selection, cairn_display_name(&scene->display, function), &function));
	return scene->json ? cairn_write_function_json(scene->page.out, &scene->selection, function, &tree_options)
			   : cairn_write_function(&scene->page, &scene->selection, function, &tree_options);
}

static struct cairn_error *show_export(struct scene *scene)
{
	uint32_t count = 1;
	while (cairn_exporters[count])
		count++;
	const struct cairn_exporter *exporter = cairn_exporters[fuzz_choose(scene->input, count)];
	CAIRN_TRY(select_samples(scene, exporter->all_events));
	CAIRN_TRY(exporter->write(&(struct cairn_export){
		.selection = &scene->selection,
		.options = &(struct cairn_export_options){ 0 },
		.main_event = cairn_profile_main_event(scene->display.profile),
		.out = exporter->to_directory ? NULL : scene->page.out,
		.directory = scene->input->search->sysroot,
	}));
	if (strcmp(exporter->name, "cairn") != 0)
		return NULL;
	fflush(scene->page.out);
	CAIRN_AUTO(cairn_profile) again = NULL;
	struct cairn_load_options options = { .search = *scene->input->search };
	fuzz_require(cairn_load_memory(scene->output, scene->output_size, &options, &again), "reading our own export");
	return NULL;
}

static struct cairn_error *add_to_itself(struct scene *scene)
{
	CAIRN_AUTO(cairn_profile) sum = NULL;
	CAIRN_TRY(cairn_profile_new(&sum));
	struct cairn_merge_options options = { .detail = fuzz_choose(scene->input, 2) };
	CAIRN_TRY(cairn_profile_merge(sum, scene->display.profile, &options));
	return cairn_profile_merge(sum, scene->display.profile, &options);
}

static const char *patterns[] = { "^[a-h]" };
static const cairn_texts pattern = { patterns, 1, 1 };

static struct cairn_shape choose_shape(struct fuzz_input *input)
{
	struct cairn_shape shape = { .hide = fuzz_choose(input, 8) ? (cairn_texts){ 0 } : pattern };
	shape.collapse_recursion = !fuzz_choose(input, 4);
	shape.no_inline = !fuzz_choose(input, 4);
	shape.short_names = !fuzz_choose(input, 4);
	shape.split = fuzz_choose(input, 2) ? CAIRN_SPLIT_NONE : fuzz_choose(input, CAIRN_SPLIT_CPU + 1);
	return shape;
}

static struct cairn_filter choose_filter(struct fuzz_input *input)
{
	const struct cairn_filter filters[] = { { .focus = pattern }, { .time = "0.000001,5" }, { .user = true } };
	return fuzz_choose(input, 4) ? (struct cairn_filter){ .idle = true }
				     : filters[fuzz_choose(input, CAIRN_COUNT(filters))];
}

struct cairn_error *fuzz_show(struct fuzz_input *input, const struct cairn_profile *profile)
{
	static struct cairn_error *(*const views[])(struct scene *) = {
		show_info, show_report, show_tree, show_function, show_export, show_export, add_to_itself,
	};
	CAIRN_SCOPED(scene) scene = { .input = input, .filter = choose_filter(input) };
	struct cairn_shape shape = choose_shape(input);
	CAIRN_TRY(cairn_display_init(&scene.display, profile, &shape));
	scene.json = !fuzz_choose(input, 3);
	if (fuzz_choose(input, 2))
		scene.page.style = (struct cairn_style){ 1 + fuzz_choose(input, 120), .color = true, .unicode = true };
	if (!(scene.page.out = open_memstream(&scene.output, &scene.output_size)))
		return cairn_error_no_memory();
	return views[fuzz_choose(input, CAIRN_COUNT(views))](&scene);
}
