/* The functions in which samples landed, each with the callers that those samples came through. */
#include "analysis/waits.h"
#include "tui/app.h"

#define WIDE 110
#define BAR_WIDTH 10

struct state {
	struct tui_list list; // of the children of the inverted tree's root
};

static const struct cairn_tree_node *node_at(const struct tui_app *app, size_t row)
{
	const struct cairn_tree_node *nodes = app->model.trees[CAIRN_CALLERS].nodes.items;
	return &nodes[nodes[CAIRN_ROOT].first_child + row];
}

static size_t all_rows(const struct tui_app *app)
{
	return app->model.trees[CAIRN_CALLERS].nodes.items[CAIRN_ROOT].child_count;
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct tui_list *list = &((struct state *)context)->list;
	uint64_t least = cairn_share_threshold(&app->model.selection, app->options.threshold);
	size_t count = 0;
	for (; count < all_rows(app) && node_at(app, count)->magnitude >= least; count++)
		if (app->model.keys[node_at(app, count)->function] == list->chosen)
			list->cursor = count;
	tui_list_resize(list, count);
	return NULL;
}

/* Add number @index of the @count callers of @row, and return whether more may follow. */
static bool add_caller(struct tui_app *app, const struct cairn_tree_node *row, const struct cairn_tree_node *caller,
		       size_t index, size_t count)
{
	struct tui_canvas *canvas = &app->canvas;
	bool is_small = caller->magnitude < cairn_share_threshold(&app->model.selection, app->options.threshold);
	if (index && is_small)
		return false;
	// A share is left out only where it would repeat that of the row.
	char share[16] = "";
	if (caller->magnitude != row->magnitude)
		snprintf(share, sizeof(share), ":%.1f", tui_percent(app, caller->total));
	const char *name = cairn_page_brief(&canvas->page, tui_function_name(app, caller->function), 0);
	size_t width = tui_measure(canvas, name), room = tui_room(canvas), rest = strlen(share) + 4;
	if (width + rest > room && (index || room <= rest + 4)) {
		tui_add(canvas, CAIRN_INK_DIM, "...");
		return false;
	}
	tui_field(canvas, tui_function_ink(app, caller->function), name, CAIRN_MIN(width, room - rest));
	canvas->page.spaces = 0;
	tui_add(canvas, CAIRN_INK_DIM, share);
	tui_spaces(canvas, 1);
	if (is_small && count > 1)
		tui_add(canvas, CAIRN_INK_DIM, "...");
	return true;
}

static struct cairn_error *add_callers(struct tui_app *app, const struct cairn_tree_node *row)
{
	if (!cairn_is_wait(&app->model.display, row->function)) {
		const struct cairn_tree_node *callers = &app->model.trees[CAIRN_CALLERS].nodes.items[row->first_child];
		for (size_t i = 0; i < row->child_count && add_caller(app, row, &callers[i], i, row->child_count); i++)
			continue;
		return NULL;
	}
	CAIRN_AUTO_VEC cairn_edges waiters = { 0 };
	CAIRN_TRY(cairn_find_waiters(&app->model.paths, row->function, &waiters));
	tui_add(&app->canvas, CAIRN_INK_DIM, waiters.count ? "in " : "");
	CAIRN_VEC_EACH(edge, &waiters) {
		struct cairn_tree_node waiter = { .total = edge->cost,
						  .magnitude = cairn_magnitude(edge->cost.weight),
						  .function = edge->caller };
		if (!add_caller(app, row, &waiter, edge - waiters.items, waiters.count))
			break;
	}
	return NULL;
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct tui_list *list = &((struct state *)context)->list;
	struct tui_canvas *canvas = &app->canvas;
	struct cairn_tree *tree = &app->model.trees[CAIRN_CALLERS];
	bool is_wide = area.width >= WIDE && !tui_is_plain(canvas);
	int image_width = area.width >= WIDE ? 20 : 13;
	int name_width = CAIRN_MIN(CAIRN_MAX((area.width - (is_wide ? 2 * BAR_WIDTH : 0)) * 3 / 8, 16), 64);
	tui_line(canvas, tui_cut_top(&area, 1), 0, TUI_INK_HEADING);
	tui_printf(canvas, CAIRN_INK_PLAIN, "  SELF ");
	if (is_wide)
		tui_printf(canvas, CAIRN_INK_PLAIN, "%*s ", BAR_WIDTH + TUI_AMOUNT_WIDTH, tui_amount_title(app));
	tui_printf(canvas, CAIRN_INK_PLAIN, "%-*s %-*s CALLERS", image_width, "IMAGE", name_width, "FUNCTION");
	tui_list_place(list, area);
	TUI_EACH_VISIBLE(row, list)
	{
		CAIRN_TRY(cairn_tree_open(tree, node_at(app, row) - tree->nodes.items));
		const struct cairn_tree_node *node = node_at(app, row);
		tui_list_line(list, canvas, row, true);
		tui_share(canvas, tui_percent(app, node->total));
		if (is_wide) {
			tui_bar(canvas, tui_percent(app, node->total), BAR_WIDTH);
			tui_add_amount(app, node->total);
		}
		tui_add_image(app, node->function, image_width);
		tui_name(canvas, tui_function_ink(app, node->function) ?: CAIRN_INK_BOLD,
			 tui_function_name(app, node->function), name_width);
		CAIRN_TRY(add_callers(app, node));
	}
	if (list->count < all_rows(app) && !tui_is_plain(canvas)) {
		tui_line(canvas, area, (int)(list->count - list->top), CAIRN_INK_PLAIN);
		tui_printf(canvas, CAIRN_INK_DIM, "%*s%s more below %g%%; - lowers the threshold", TUI_SHARE_WIDTH, "",
			   cairn_format_count(all_rows(app) - list->count).text, app->options.threshold);
	}
	return NULL;
}

static uint32_t function(const struct tui_app *app, const void *context)
{
	const struct tui_list *list = &((const struct state *)context)->list;
	return list->count ? node_at(app, list->cursor)->function : CAIRN_NONE;
}

/* In the first row, the cursor stays on whatever is hottest. */
static void choose(const struct tui_app *app, struct state *state)
{
	state->list.chosen = state->list.cursor ? app->model.keys[function(app, state)] : 0;
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (tui_list_move(&state->list, pressed))
		choose(app, state);
	return pressed.code == TUI_ENTER || pressed.code == TUI_RIGHT ? tui_go(app, TUI_FUNCTIONS, CAIRN_NONE) : NULL;
}

static bool matches(const void *app, size_t row)
{
	return tui_matches(app, tui_function_name(app, node_at(app, row)->function));
}

static struct cairn_error *find(struct tui_app *app, void *context, bool next, bool *found)
{
	struct state *state = context;
	*found = tui_list_find(&state->list, next, matches, app);
	choose(app, state);
	return NULL;
}

const struct tui_screen tui_top_screen = {
	.title = "Top",
	.hints = "Enter Explore|a Code",
	.size = sizeof(struct state),
	.update = update,
	.draw = draw,
	.key = key,
	.find = find,
	.function = function,
};
