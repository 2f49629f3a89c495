/* One function: its callers, and the merged tree of its descendants. */
#include "analysis/calls.h"
#include "views/grid.h"
#include "views/outline.h"
#include "views/title.h"

#define STEP 2
#define MAX_LEVELS 100
#define NUMBERS_WIDTH 36 // at most, of the four columns before a descendant

struct study {
	struct cairn_outline outline;
	cairn_edges callers, callees;
	struct cairn_cost self, total;
	uint64_t *calls[2]; // estimates by direction and the other function; or NULL
};

static void study_clear(struct study *study)
{
	cairn_outline_clear(&study->outline);
	cairn_vec_clear(&study->callers);
	cairn_vec_clear(&study->callees);
	free(study->calls[CAIRN_CALLERS]);
	free(study->calls[CAIRN_CALLEES]);
}

static struct cairn_error *estimate_calls(struct study *study, const struct cairn_selection *selection,
					  uint32_t function)
{
	size_t count = selection->display->functions.count;
	CAIRN_AUTO_VEC cairn_sites sites = { 0 };
	CAIRN_TRY(cairn_find_sites_of(selection, function, &sites));
	CAIRN_TRY_ALLOC(study->calls[CAIRN_CALLERS], count);
	CAIRN_TRY_ALLOC(study->calls[CAIRN_CALLEES], count);
	CAIRN_VEC_EACH(site, &sites) {
		if (site->callee == function && site->function != CAIRN_NONE)
			study->calls[CAIRN_CALLERS][site->function] += site->calls;
		if (site->function == function && site->callee != CAIRN_NONE)
			study->calls[CAIRN_CALLEES][site->callee] += site->calls;
	}
	return NULL;
}

/* The estimated calls from or to @other; 0 if there is no estimate. */
static uint64_t calls_of(const struct study *study, enum cairn_direction direction, uint32_t other)
{
	return study->calls[direction] && other != CAIRN_NONE ? study->calls[direction][other] : 0;
}

static struct cairn_error *study_init(struct study *study, const struct cairn_selection *selection, uint32_t function,
				      const struct cairn_tree_options *options)
{
	const struct cairn_paths *paths = &study->outline.paths;
	CAIRN_TRY(cairn_outline_init(&study->outline, selection, CAIRN_CALLEES, function, options));
	study->total = study->outline.tree.nodes.items[CAIRN_ROOT].total;
	for (uint32_t node = 1; node < paths->count; node++)
		if (paths->nodes[node].key == function)
			cairn_cost_add(&study->self, cairn_paths_self(paths, node));
	if (cairn_can_estimate_calls(selection))
		CAIRN_TRY(estimate_calls(study, selection, function));
	CAIRN_TRY(cairn_paths_edges(paths, function, CAIRN_NONE, &study->callees));
	return cairn_paths_edges(paths, CAIRN_NONE, function, &study->callers);
}

static const char *image_name(const struct cairn_display *display, uint32_t function)
{
	const char *path = function == CAIRN_NONE ? NULL : cairn_display_image(display, function);
	return path ? cairn_base_name(path) : NULL;
}

static struct cairn_error *print_callers(struct cairn_page *page, const struct study *study)
{
	static const struct cairn_column columns[] = {
		{ "Total%", .is_number = true }, { "Total", .is_number = true },    { "Est. calls", .is_number = true },
		{ "Image", .is_minor = true },   { "Caller", .is_function = true },
	};
	const struct cairn_selection *selection = study->outline.paths.selection;
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	size_t hidden = 0;
	CAIRN_VEC_EACH(edge, &study->callers) {
		if (cairn_magnitude(edge->cost.weight) < study->outline.pruning.min_magnitude) {
			hidden++;
			continue;
		}
		cairn_grid_cost(&grid, selection, edge->cost.weight, true);
		uint64_t calls = calls_of(study, CAIRN_CALLERS, edge->caller);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, calls ? cairn_format_count(calls).text : NULL);
		cairn_grid_add(&grid, CAIRN_INK_DIM, image_name(selection->display, edge->caller));
		if (edge->caller == CAIRN_NONE)
			cairn_grid_add(&grid, CAIRN_INK_DIM, "(no caller)");
		else
			cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_display_name(selection->display, edge->caller));
	}
	cairn_page_end_line(page);
	CAIRN_TRY(cairn_grid_print(&grid));
	if (study->calls[CAIRN_CALLERS]) {
		cairn_page_add(page, CAIRN_INK_DIM,
			       "Calls are estimated from runs of samples, which misses short ones");
		cairn_page_end_line(page);
	}
	if (hidden) {
		cairn_page_printf(page, CAIRN_INK_DIM, "%s small caller%s left out (--pct 0 shows all)",
				  cairn_format_count(hidden).text, hidden == 1 ? "" : "s");
		cairn_page_end_line(page);
	}
	return NULL;
}

static struct cairn_error *print_descendants(struct cairn_page *page, struct cairn_outline *outline)
{
	static const struct cairn_column columns[] = {
		{ "Total%", .is_number = true },
		{ "Total", .is_number = true },
		{ "Self%", .is_number = true },
		{ "Self", .is_number = true },
		{ "Descendant" },
	};
	const struct cairn_selection *selection = outline->paths.selection;
	const struct cairn_shown_function *functions = selection->display->functions.items;
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	CAIRN_SCOPED(cairn_text) label = { 0 };
	for (const struct cairn_tree_node *node;;) {
		CAIRN_TRY(cairn_outline_next(outline, &node));
		if (!node)
			break;
		struct cairn_indent indent = cairn_indent(page, node->depth, 2 * STEP, MAX_LEVELS);
		cairn_text_truncate(&label, 0);
		cairn_text_printf(&label, "%*s%s", (int)indent.levels * STEP, "", indent.mark.text);
		size_t room = page->style.width - CAIRN_MIN(page->style.width, NUMBERS_WIDTH + label.bytes.count);
		cairn_text_printf(&label, "%s", cairn_page_brief(page, functions[node->function].name, room));
		const char *image = image_name(selection->display, node->function);
		if (image && node->depth && !functions[node->function].flags &&
		    functions[node->function].image !=
			    functions[outline->tree.nodes.items[node->parent].function].image)
			cairn_text_printf(&label, " @ %s", image);
		cairn_grid_cost(&grid, selection, node->total.weight, false);
		cairn_grid_cost(&grid, selection, node->self.weight, true);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_text_get(&label));
	}
	CAIRN_TRY(cairn_text_error(&label));
	cairn_page_end_line(page);
	return cairn_grid_print(&grid);
}

struct cairn_error *cairn_write_function(struct cairn_page *page, const struct cairn_selection *selection,
					 uint32_t function, const struct cairn_tree_options *options)
{
	CAIRN_SCOPED(study) study = { 0 };
	CAIRN_TRY(study_init(&study, selection, function, options));
	cairn_print_function_title(page, selection, function, study.self, study.total);
	if (study.callers.count) {
		CAIRN_TRY(print_callers(page, &study));
		CAIRN_TRY(print_descendants(page, &study.outline));
	}
	return cairn_page_error(page);
}

static void write_edges(struct cairn_json *json, const struct study *study, enum cairn_direction direction)
{
	const struct cairn_selection *selection = study->outline.paths.selection;
	cairn_json_open(json, direction == CAIRN_CALLERS ? "callers" : "callees", '[');
	CAIRN_VEC_EACH(edge, direction == CAIRN_CALLERS ? &study->callers : &study->callees) {
		if (cairn_magnitude(edge->cost.weight) < study->outline.pruning.min_magnitude)
			continue;
		cairn_json_open(json, NULL, '{');
		uint32_t other = direction == CAIRN_CALLERS ? edge->caller : edge->callee;
		uint64_t calls = calls_of(study, direction, other);
		cairn_json_function(json, selection->display, other);
		cairn_json_costs(json, selection, NULL, edge->cost);
		cairn_json_optional(json, "estimated_calls", calls, (int64_t)calls);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

struct cairn_error *cairn_write_function_json(FILE *out, const struct cairn_selection *selection, uint32_t function,
					      const struct cairn_tree_options *options)
{
	CAIRN_SCOPED(study) study = { 0 };
	CAIRN_TRY(study_init(&study, selection, function, options));
	struct cairn_json json = { .out = out };
	cairn_json_open_view(&json, selection);
	cairn_json_function_title(&json, selection, function, study.self, study.total);
	write_edges(&json, &study, CAIRN_CALLERS);
	write_edges(&json, &study, CAIRN_CALLEES);
	CAIRN_TRY(cairn_outline_write_json(&study.outline, &json, "descendants"));
	return cairn_json_finish(&json);
}
