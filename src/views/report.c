#include "views/report.h"

#include "analysis/owners.h"
#include "analysis/waits.h"
#include "views/grid.h"
#include "views/json.h"

#define BAR_WIDTH 10
#define MAX_WAITERS 8

static const struct {
	const char *title, *plural;
} groups[] = {
	[CAIRN_GROUP_FUNCTION] = { "Function", "functions" }, [CAIRN_GROUP_LINE] = { "Line", "lines" },
	[CAIRN_GROUP_IMAGE] = { "Image", "images" },          [CAIRN_GROUP_PROCESS] = { "Process", "processes" },
	[CAIRN_GROUP_THREAD] = { "Thread", "threads" },       [CAIRN_GROUP_CPU] = { "CPU", "CPUs" },
};

static struct cairn_error *sorted_totals(struct cairn_totals *totals, const struct cairn_selection *selection,
					 const struct cairn_report_options *options, size_t *shown)
{
	CAIRN_TRY(cairn_totals_init(totals, selection, options->group));
	cairn_totals_sort(totals, options->sort);
	*shown = options->limit ? CAIRN_MIN(options->limit, totals->rows.count) : totals->rows.count;
	return NULL;
}

static const char *image_path(const struct cairn_profile *profile, const struct cairn_row *row)
{
	uint32_t path = row->image == CAIRN_NONE ? 0 : profile->images.items[row->image].path;
	return path ? cairn_profile_text(profile, path) : NULL;
}

/* Functions that share a name are neighbours in the display. Say enough of @row to tell it from them. */
static void describe_function(const struct cairn_display *display, const struct cairn_row *row, struct cairn_text *name,
			      const char **image)
{
	cairn_text_truncate(name, 0);
	cairn_text_printf(name, "%s", row->name);
	const char *path = cairn_display_image(display, row->function);
	bool shares_image = false;
	for (int step = -1; step <= 1; step += 2) {
		uint32_t other = row->function + step;
		if (other >= display->no_frames || strcmp(cairn_display_name(display, other), row->name) != 0)
			continue;
		const char *other_path = cairn_display_image(display, other);
		if (display->functions.items[other].image == row->image)
			shares_image = true;
		else if (path && other_path && strcmp(cairn_base_name(path), cairn_base_name(other_path)) == 0)
			*image = path;
	}
	const char *file = cairn_display_file(display, row->function, NULL);
	if (shares_image && file)
		cairn_text_printf(name, " (%s)", cairn_base_name(file));
}

static void add_names(struct cairn_grid *grid, const struct cairn_display *display, enum cairn_group group,
		      const struct cairn_row *row, struct cairn_text *scratch)
{
	const char *path = image_path(display->profile, row), *name = row->name;
	const char *image = path && group != CAIRN_GROUP_IMAGE ? cairn_base_name(path) : path;
	if (group == CAIRN_GROUP_FUNCTION) {
		describe_function(display, row, scratch, &image);
		name = cairn_text_get(scratch);
	} else if (group == CAIRN_GROUP_LINE) {
		name = row->id == CAIRN_NONE ? "?" : grid->page->style.width ? cairn_base_name(name) : name;
	}
	bool is_code = group == CAIRN_GROUP_FUNCTION || group == CAIRN_GROUP_LINE;
	const char *function = group == CAIRN_GROUP_LINE ? cairn_display_name(display, row->function) : name;
	cairn_grid_add(grid, CAIRN_INK_DIM, is_code ? image : NULL);
	cairn_grid_add(grid, CAIRN_INK_PLAIN, group == CAIRN_GROUP_FUNCTION ? NULL : name);
	cairn_grid_add(grid, CAIRN_INK_PLAIN, is_code ? function : NULL);
	cairn_grid_add(grid, CAIRN_INK_DIM, is_code ? NULL : image);
}

/* Bars are relative to the @first row, so that they differ visibly in a flat profile too. */
static void add_costs(struct cairn_grid *grid, const struct cairn_selection *selection, enum cairn_sort sort,
		      const struct cairn_row *row, const struct cairn_row *first)
{
	int64_t weight = sort == CAIRN_SORT_SELF ? row->self.weight : row->total.weight;
	int64_t most = sort == CAIRN_SORT_SELF ? first->self.weight : first->total.weight;
	cairn_grid_cost(grid, selection, row->self.weight, sort == CAIRN_SORT_SELF);
	cairn_grid_cost(grid, selection, row->total.weight, sort == CAIRN_SORT_TOTAL);
	cairn_grid_bar(grid, cairn_ink_of_share(cairn_share(selection, weight)),
		       cairn_percent(weight, cairn_magnitude(most)));
}

static void print_rest(struct cairn_page *page, const struct cairn_selection *selection,
		       const struct cairn_totals *totals, size_t shown, enum cairn_group group)
{
	int64_t rest = 0;
	for (size_t i = shown; i < totals->rows.count; i++)
		rest += totals->rows.items[i].self.weight;
	cairn_page_end_line(page);
	cairn_page_printf(page, CAIRN_INK_DIM, "%zu of %s %s; the rest hold %.2f%% of self cost (--limit 0 shows all)",
			  shown, cairn_format_count(totals->rows.count).text, groups[group].plural,
			  cairn_share(selection, rest));
	cairn_page_end_line(page);
}

/* All waits are in the rows of their markers, which do not say whose they are. */
static struct cairn_error *print_waiters(struct cairn_page *page, const struct cairn_selection *selection,
					 const struct cairn_totals *totals)
{
	const struct cairn_display *display = selection->display;
	CAIRN_SCOPED(cairn_paths) paths = { 0 };
	CAIRN_AUTO_VEC cairn_edges all = { 0 }, edges = { 0 };
	CAIRN_VEC_EACH(row, &totals->rows) {
		if (!cairn_is_wait(display, row->function))
			continue;
		if (!paths.count)
			CAIRN_TRY(cairn_paths_init(&paths, selection));
		CAIRN_TRY(cairn_find_waiters(&paths, row->function, &edges));
		CAIRN_TRY(cairn_vec_append(&all, edges.items, edges.count));
	}
	if (!all.count)
		return NULL;
	cairn_edges_sort(&all);
	const struct cairn_column columns[] = {
		{ "Share", .is_number = true },
		{ "Waited", .is_number = true },
		{ "State" },
		{ "Waiting function", .is_function = true },
	};
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	for (size_t i = 0; i < CAIRN_MIN(all.count, MAX_WAITERS); i++) {
		cairn_grid_cost(&grid, selection, all.items[i].cost.weight, true);
		cairn_grid_add(&grid, CAIRN_INK_DIM, cairn_display_name(display, all.items[i].callee));
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_display_name(display, all.items[i].caller));
	}
	cairn_page_end_line(page);
	CAIRN_TRY(cairn_grid_print(&grid));
	if (all.count > MAX_WAITERS) {
		cairn_page_printf(page, CAIRN_INK_DIM, "and %s more", cairn_format_count(all.count - MAX_WAITERS).text);
		cairn_page_end_line(page);
	}
	return NULL;
}

struct cairn_error *cairn_write_report(struct cairn_page *page, const struct cairn_selection *selection,
				       const struct cairn_report_options *options)
{
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	size_t shown;
	CAIRN_TRY(sorted_totals(&totals, selection, options, &shown));

	bool has_total = options->group <= CAIRN_GROUP_IMAGE;
	const struct cairn_column columns[] = {
		{ has_total ? "Self%" : "Share", .is_number = true },
		{ has_total ? "Self" : "Cost", .is_number = true },
		{ has_total ? "Total%" : NULL, .is_number = true, .is_key = options->sort == CAIRN_SORT_TOTAL },
		{ has_total ? "Total" : NULL, .is_number = true },
		{ "", .bar_width = BAR_WIDTH },
		{ "Image", .is_minor = true },
		{ groups[options->group].title },
		{ "Function", .is_function = true },
		{ "Path" },
	};
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	CAIRN_SCOPED(cairn_text) scratch = { 0 };
	for (size_t i = 0; i < shown; i++) {
		add_costs(&grid, selection, options->sort, &totals.rows.items[i], totals.rows.items);
		add_names(&grid, selection->display, options->group, &totals.rows.items[i], &scratch);
	}
	CAIRN_TRY(cairn_text_error(&scratch));
	cairn_page_heading(page, selection);
	if (shown)
		cairn_page_end_line(page);
	CAIRN_TRY(cairn_grid_print(&grid));
	if (shown < totals.rows.count)
		print_rest(page, selection, &totals, shown, options->group);
	if (options->group == CAIRN_GROUP_FUNCTION)
		CAIRN_TRY(print_waiters(page, selection, &totals));
	return cairn_page_error(page);
}

static void write_place(struct cairn_json *json, const struct cairn_display *display, enum cairn_group group,
			const struct cairn_row *row)
{
	uint32_t line = 0;
	const char *file = NULL;
	if (group == CAIRN_GROUP_FUNCTION) {
		file = cairn_display_file(display, row->function, &line);
	} else {
		cairn_json_string(json, "function", cairn_display_name(display, row->function));
		if (row->id != CAIRN_NONE) {
			file = cairn_profile_text(display->profile, display->profile->frames.items[row->id].file);
			line = display->profile->frames.items[row->id].line;
		}
	}
	cairn_json_string(json, "file", file);
	cairn_json_optional(json, "line", line, line);
}

static void write_task(struct cairn_json *json, const struct cairn_profile *profile, enum cairn_group group,
		       uint32_t owner)
{
	int32_t tid = CAIRN_NO_PID;
	if (group == CAIRN_GROUP_THREAD) {
		tid = owner < profile->threads.count ? profile->threads.items[owner].tid : tid;
		owner = owner < profile->threads.count ? profile->threads.items[owner].process : CAIRN_NONE;
	}
	int32_t pid = owner < profile->processes.count ? profile->processes.items[owner].pid : CAIRN_NO_PID;
	cairn_json_optional(json, "pid", pid != CAIRN_NO_PID, pid);
	if (group == CAIRN_GROUP_THREAD)
		cairn_json_optional(json, "tid", tid != CAIRN_NO_PID, tid);
}

struct cairn_error *cairn_write_report_json(FILE *out, const struct cairn_selection *selection,
					    const struct cairn_report_options *options)
{
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	size_t shown;
	CAIRN_TRY(sorted_totals(&totals, selection, options, &shown));
	size_t cpus =
		options->group == CAIRN_GROUP_CPU ? cairn_owner_count(selection->profile, CAIRN_SPLIT_CPU) - 1 : 0;

	struct cairn_json json = { .out = out };
	cairn_json_open_view(&json, selection);
	cairn_json_open(&json, "rows", '[');
	for (size_t i = 0; i < shown; i++) {
		const struct cairn_row *row = &totals.rows.items[i];
		cairn_json_open(&json, NULL, '{');
		cairn_json_string(&json, "name", row->name);
		cairn_json_string(&json, "image", image_path(selection->profile, row));
		cairn_json_costs(&json, selection, &row->self, row->total);
		if (options->group == CAIRN_GROUP_FUNCTION || options->group == CAIRN_GROUP_LINE)
			write_place(&json, selection->display, options->group, row);
		else if (options->group == CAIRN_GROUP_CPU)
			cairn_json_optional(&json, "cpu", row->id < cpus, row->id);
		else if (options->group != CAIRN_GROUP_IMAGE)
			write_task(&json, selection->profile, options->group, row->id);
		cairn_json_close(&json, '}');
	}
	cairn_json_close(&json, ']');
	return cairn_json_finish(&json);
}
