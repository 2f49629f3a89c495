/* Views, their functions, and export. */
#include "analysis/find.h"
#include "analysis/quality.h"
#include "api/handles.h"
#include "base/file.h"

static struct cairn_error *collect_keys(struct cairn_view *view)
{
	const cairn_words *keys = &view->profile->key_of_function;
	CAIRN_TRY(cairn_vec_resize(&view->keys, keys->count ? view->display.functions.count : 0, 0));
	for (size_t function = 0; function < keys->count; function++)
		if (keys->items[function])
			view->keys.items[view->display.of_function[function]] = keys->items[function];
	return NULL;
}

static struct cairn_error *collect_warnings(struct cairn_view *view)
{
	CAIRN_SCOPED(cairn_quality) quality = { 0 };
	CAIRN_TRY(cairn_quality_init(&quality, &view->selection));
	uint32_t id;
	CAIRN_VEC_EACH(warning, &quality.warnings)
		CAIRN_TRY(cairn_strings_intern(&view->warnings, *warning, strlen(*warning), &id));
	return NULL;
}

static struct cairn_error *analyse(struct cairn_view *view, const char *const *options)
{
	const struct cairn_profile *model = view->profile->model;
	const struct cairn_filter *filter = &view->options.filter;
	CAIRN_AUTO_VEC cairn_ids events = { 0 };
	CAIRN_TRY(cairn_api_options_init(&view->options, CAIRN_API_VIEW, options));
	CAIRN_TRY(cairn_filter_events(filter, model, false, &events));
	if (!events.count)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events");
	if (events.count > 1)
		return cairn_error_new(CAIRN_ERROR_USAGE, "a view holds one event, but --events names %zu",
				       events.count);
	CAIRN_TRY(cairn_display_init(&view->display, model, &view->options.shape));
	CAIRN_TRY(cairn_select(&view->selection, &view->display, filter, events.items[0]));
	if (view->options.export.samples && !cairn_selection_has_counts(&view->selection))
		return cairn_error_new(CAIRN_ERROR_USAGE, "--samples: the profile has only weights");
	CAIRN_TRY(collect_warnings(view));
	CAIRN_TRY(cairn_totals_init(&view->totals, &view->selection, CAIRN_GROUP_FUNCTION));
	CAIRN_TRY(collect_keys(view));
	return cairn_paths_init(&view->paths, &view->selection);
}

struct cairn_error *cairn_view_create(const struct cairn *profile, const char *const *options, struct cairn_view **out)
{
	struct cairn_view *view;
	CAIRN_TRY_ALLOC(view, 1);
	view->profile = (struct cairn *)profile; // only its atomic count changes
	view->profile->views++;
	struct cairn_error *err = analyse(view, options);
	if (err)
		cairn_view_destroy(view);
	else
		*out = view;
	return err;
}

void cairn_view_destroy(struct cairn_view *view)
{
	if (!view)
		return;
	cairn_vec_clear(&view->keys);
	cairn_paths_clear(&view->paths);
	cairn_totals_clear(&view->totals);
	cairn_strings_clear(&view->warnings);
	cairn_selection_clear(&view->selection);
	cairn_display_clear(&view->display);
	cairn_api_options_clear(&view->options);
	view->profile->views--;
	free(view);
}

const char *cairn_view_event(const struct cairn_view *view)
{
	return cairn_event_name(view->profile, view->selection.event);
}

const char *cairn_view_unit(const struct cairn_view *view, int *decimals)
{
	const struct cairn_profile *model = view->profile->model;
	const struct cairn_event *event = &model->events.items[view->selection.event];
	bool counts = view->options.export.samples;
	if (decimals)
		*decimals = counts ? 0 : (int)event->scale;
	return counts ? "samples" : cairn_profile_text(model, event->unit);
}

int64_t cairn_view_total(const struct cairn_view *view)
{
	return cairn_api_cost(view, view->selection.total);
}

const char *cairn_view_warning(const struct cairn_view *view, size_t index)
{
	return index < view->warnings.texts.count ? view->warnings.texts.items[index] : NULL;
}

struct cairn_error *cairn_view_export(struct cairn_view *view, const char *format, const char *path)
{
	const struct cairn_exporter *exporter;
	if (!path)
		return cairn_error_new(CAIRN_ERROR_USAGE, "an export needs a path, or \"-\" for standard output");
	CAIRN_TRY(cairn_find_exporter(format, path, &exporter));

	struct cairn_filter filter = view->options.filter;
	filter.idle |= exporter->keeps_idle;
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	CAIRN_TRY(cairn_select(&selection, &view->display, &filter,
			       exporter->all_events ? CAIRN_ALL_EVENTS : view->selection.event));
	struct cairn_search search = cairn_api_search(&view->profile->options);
	struct cairn_export export = {
		.search = &search,
		.warnings = &view->warnings,
		.selection = &selection,
		.options = &view->options.export,
		.main_event = view->selection.event,
	};
	if (exporter->to_directory) {
		export.directory = path;
		return CAIRN_WATCH_MEMORY(exporter->write(&export));
	}
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, path));
	export.out = output.file;
	CAIRN_TRY(CAIRN_WATCH_MEMORY(exporter->write(&export)));
	return cairn_output_commit(&output);
}

struct cairn_error *cairn_find_name(const struct cairn_view *view, const char *name, uint32_t *function)
{
	uint32_t found;
	CAIRN_TRY(cairn_find_function(&view->selection, name, &found));
	*function = found;
	return NULL;
}

uint32_t cairn_find_key(const struct cairn_view *view, uint64_t key)
{
	uint32_t location = cairn_map_get(&view->profile->location_of_key, key);
	if (location == CAIRN_NONE)
		return CAIRN_NO_FUNCTION;
	return view->display.of_function[cairn_api_function_at(view->profile, location)];
}

const char *cairn_function_name(const struct cairn_view *view, uint32_t function)
{
	return cairn_api_is_function(view, function) ? cairn_display_name(&view->display, function) : NULL;
}

const char *cairn_function_image(const struct cairn_view *view, uint32_t function)
{
	return cairn_api_is_function(view, function) ? cairn_display_image(&view->display, function) : NULL;
}

uint64_t cairn_function_key(const struct cairn_view *view, uint32_t function)
{
	return function < view->keys.count ? view->keys.items[function] : 0;
}

int64_t cairn_function_self(const struct cairn_view *view, uint32_t function)
{
	return cairn_api_is_function(view, function) ? cairn_api_cost(view, view->totals.rows.items[function].self) : 0;
}

int64_t cairn_function_total(const struct cairn_view *view, uint32_t function)
{
	return cairn_api_is_function(view, function) ? cairn_api_cost(view, view->totals.rows.items[function].total)
						     : 0;
}
