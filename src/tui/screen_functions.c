/* Every function with its self and total cost, and for the chosen one its callers and its tree of descendants. */
#include "tui/outline.h"

#define SIDE_BY_SIDE 120
#define WIDE 70

enum pane {
	FUNCTIONS,
	CALLERS,
	DESCENDANTS,
	PANE_COUNT
};

enum order {
	BY_SELF,
	BY_TOTAL,
	BY_NAME,
	ORDER_COUNT
};

struct state {
	const struct tui_app *app;
	enum pane pane;
	enum order order;
	struct cairn_totals totals; // a sorted copy of the model's rows
	struct tui_list functions;

	uint32_t detailed; // the function that the rest is about, or CAIRN_NONE
	uint64_t detailed_key;
	cairn_edges edges;
	struct tui_list callers;
	struct cairn_tree tree;
	struct tui_outline descendants;
};

static uint32_t listed_function(const struct state *state)
{
	return state->totals.rows.count ? state->totals.rows.items[state->functions.cursor].function : CAIRN_NONE;
}

static int compare_names(const void *left, const void *right)
{
	const struct cairn_row *a = left, *b = right;
	return CAIRN_COMPARE(a->function, b->function);
}

static void go_to_chosen(struct state *state)
{
	uint32_t chosen = tui_function_of(&state->app->model, state->functions.chosen);
	CAIRN_VEC_EACH(row, &state->totals.rows)
		if (row->function == chosen)
			tui_list_jump(&state->functions, row - state->totals.rows.items);
}

static struct cairn_error *sort(struct state *state)
{
	const struct cairn_totals *all = &state->app->model.totals;
	state->totals.rows.count = 0;
	CAIRN_TRY(cairn_vec_append(&state->totals.rows, all->rows.items, all->rows.count));
	cairn_totals_sort(&state->totals, state->order == BY_TOTAL ? CAIRN_SORT_TOTAL : CAIRN_SORT_SELF);
	if (state->order == BY_NAME)
		cairn_vec_sort(&state->totals.rows, compare_names);
	tui_list_resize(&state->functions, state->totals.rows.count);
	go_to_chosen(state);
	return NULL;
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	state->app = app;
	state->detailed = CAIRN_NONE;
	state->edges.count = state->callers.count = state->descendants.rows.count = 0;
	return sort(state);
}

static struct cairn_error *enter(struct tui_app *app, void *context)
{
	struct state *state = context;
	state->functions.chosen = app->subject;
	go_to_chosen(state);
	return NULL;
}

/* Put off until it is needed, so that a held key skips the functions that it passes. */
static struct cairn_error *make_details(struct state *state)
{
	const struct tui_model *model = &state->app->model;
	uint32_t function = listed_function(state);
	if (function == state->detailed)
		return NULL;
	if (model->keys[function] != state->detailed_key)
		state->callers.cursor = state->descendants.list.cursor = state->descendants.list.chosen = 0;
	state->detailed = function;
	state->detailed_key = model->keys[function];
	CAIRN_TRY(cairn_paths_edges(&model->paths, CAIRN_NONE, function, &state->edges));
	tui_list_resize(&state->callers, state->edges.count);
	CAIRN_VEC_EACH(edge, &state->edges)
		if (edge->caller != CAIRN_NONE && model->keys[edge->caller] == state->callers.chosen)
			state->callers.cursor = edge - state->edges.items;
	cairn_tree_clear(&state->tree);
	CAIRN_TRY(cairn_tree_init(&state->tree, &model->paths, CAIRN_CALLEES, function));
	return tui_outline_show(&state->descendants, state->app, &state->tree);
}

static void draw_functions(struct tui_app *app, struct state *state, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	const char *mark = tui_glyph(canvas, "▾", "v");
	bool is_wide = area.width >= WIDE, has_keys = state->pane == FUNCTIONS;
	tui_line(canvas, tui_cut_top(&area, 1), 0, has_keys ? TUI_INK_HEADING : TUI_INK_RESTING);
	tui_printf(canvas, CAIRN_INK_PLAIN, " %sSELF %sTOTAL ", state->order == BY_SELF ? mark : " ",
		   state->order == BY_TOTAL ? mark : " ");
	if (is_wide)
		tui_printf(canvas, CAIRN_INK_PLAIN, "%*s ", TUI_AMOUNT_WIDTH - 1, tui_amount_title(app));
	tui_printf(canvas, CAIRN_INK_PLAIN, "FUNCTION%s", state->order == BY_NAME ? mark : "");
	tui_list_place(&state->functions, area);
	TUI_EACH_VISIBLE(index, &state->functions)
	{
		const struct cairn_row *row = &state->totals.rows.items[index];
		if (index == state->functions.cursor && !has_keys)
			tui_line(canvas, area, (int)(index - state->functions.top), TUI_INK_RESTING);
		else
			tui_list_line(&state->functions, canvas, index, true);
		tui_share(canvas, tui_percent(app, row->self));
		tui_share(canvas, tui_percent(app, row->total));
		if (is_wide)
			tui_add_amount(app, state->order == BY_TOTAL ? row->total : row->self);
		tui_add_function(app, row->function);
	}
}

static void draw_callers(struct tui_app *app, struct state *state, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	tui_line(canvas, tui_cut_top(&area, 1), 0, state->pane == CALLERS ? TUI_INK_HEADING : TUI_INK_RESTING);
	tui_add(canvas, CAIRN_INK_PLAIN, " TOTAL CALLERS OF ");
	tui_name(canvas, CAIRN_INK_PLAIN, tui_function_name(app, state->detailed), tui_room(canvas));
	tui_list_place(&state->callers, area);
	TUI_EACH_VISIBLE(row, &state->callers)
	{
		const struct cairn_edge *edge = &state->edges.items[row];
		tui_list_line(&state->callers, canvas, row, state->pane == CALLERS);
		tui_share(canvas, tui_percent(app, edge->cost));
		if (edge->caller == CAIRN_NONE)
			tui_add(canvas, CAIRN_INK_DIM, "(outermost frame)");
		else
			tui_add_function(app, edge->caller);
	}
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	if (!state->totals.rows.count)
		return NULL;
	CAIRN_TRY(make_details(state));
	struct tui_area functions, callers;
	if (area.width >= SIDE_BY_SIDE) {
		functions = tui_cut_left(&area, area.width / 2);
		tui_cut_left(&area, 1);
		callers = tui_cut_top(&area, area.height / 3);
	} else {
		functions = tui_cut_top(&area, (area.height + 1) / 2);
		callers = tui_cut_left(&area, area.width * 2 / 5);
		tui_cut_left(&area, 1);
	}
	draw_functions(app, state, functions);
	draw_callers(app, state, callers);
	return tui_outline_draw(&state->descendants, app, area, "DESCENDANTS", state->pane == DESCENDANTS);
}

static uint32_t function(const struct tui_app *app __attribute__((unused)), const void *context)
{
	const struct state *state = context;
	uint32_t found = CAIRN_NONE;
	if (state->detailed == listed_function(state) && state->pane == CALLERS && state->edges.count)
		found = state->edges.items[state->callers.cursor].caller;
	else if (state->detailed == listed_function(state) && state->pane == DESCENDANTS)
		found = tui_outline_function(&state->descendants);
	return found == CAIRN_NONE ? listed_function(state) : found;
}

static void choose(struct state *state)
{
	const uint64_t *keys = state->app->model.keys;
	state->functions.chosen = keys[listed_function(state)];
	state->callers.chosen = state->pane == CALLERS ? keys[function(state->app, state)] : 0;
}

static void point(struct state *state, struct tui_key mouse)
{
	const struct tui_list *lists[] = { &state->functions, &state->callers, &state->descendants.list };
	for (enum pane pane = 0; pane < PANE_COUNT; pane++)
		if (tui_area_has(lists[pane]->area, mouse.x, mouse.y) ||
		    tui_area_has(lists[pane]->area, mouse.x, mouse.y + 1))
			state->pane = pane;
}

static struct cairn_error *walk(struct tui_app *app, struct state *state)
{
	uint32_t target = function(app, state);
	if (target == listed_function(state))
		return NULL;
	app->subject = app->model.keys[listed_function(state)];
	return tui_go(app, TUI_FUNCTIONS, target);
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	int code = pressed.code;
	if (!state->totals.rows.count)
		return NULL;
	if (code == 's') {
		state->order = (state->order + 1) % ORDER_COUNT;
		state->functions.cursor = state->functions.chosen = 0;
		return sort(state);
	}
	if (tui_is_mouse(pressed))
		point(state, pressed);
	state->pane = code == 'e' ? DESCENDANTS : state->pane;
	if (state->pane != FUNCTIONS)
		CAIRN_TRY(make_details(state));
	bool is_outermost = state->pane != DESCENDANTS;
	if (code == '\t' || (code == TUI_RIGHT && is_outermost) || (code == TUI_ENTER && state->pane == FUNCTIONS))
		state->pane = (state->pane + 1) % PANE_COUNT;
	else if (code == TUI_BACK_TAB || (code == TUI_LEFT && state->pane == CALLERS))
		state->pane = (state->pane + PANE_COUNT - 1) % PANE_COUNT;
	else if (code == TUI_ENTER)
		return walk(app, state);
	else if (state->pane == DESCENDANTS)
		CAIRN_TRY(tui_outline_key(&state->descendants, pressed));
	else
		tui_list_move(state->pane == CALLERS ? &state->callers : &state->functions, pressed);
	choose(state);
	return NULL;
}

static bool matches(const void *context, size_t row)
{
	const struct state *state = context;
	return tui_matches(state->app, state->totals.rows.items[row].name);
}

static struct cairn_error *find(struct tui_app *app __attribute__((unused)), void *context, bool next, bool *found)
{
	struct state *state = context;
	state->pane = FUNCTIONS;
	*found = tui_list_find(&state->functions, next, matches, state);
	if (*found)
		choose(state);
	return NULL;
}

static void clear(void *context)
{
	struct state *state = context;
	cairn_totals_clear(&state->totals);
	cairn_vec_clear(&state->edges);
	cairn_tree_clear(&state->tree);
	tui_outline_clear(&state->descendants);
}

const struct tui_screen tui_functions_screen = {
	.title = "Functions",
	.hints = "Tab Pane|Enter Walk|Bksp Back|s Sort|a Code|e Hot path",
	.size = sizeof(struct state),
	.update = update,
	.enter = enter,
	.draw = draw,
	.key = key,
	.find = find,
	.function = function,
	.clear = clear,
};
