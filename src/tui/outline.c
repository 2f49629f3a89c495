#include "tui/outline.h"

#include "analysis/hot_paths.h"

#define INDENT 2
#define WIDE 100
#define MIN_NAME_WIDTH 28
#define HOT_PART 20 // a hot path keeps at least one part in this many of the cost that it began with

static const struct cairn_tree_node *node_at(const struct tui_outline *outline, size_t row)
{
	return &outline->tree->nodes.items[outline->rows.items[row].node];
}

static bool is_unfolded(const struct tui_outline *outline, uint64_t key)
{
	return cairn_map_get(&outline->unfolded, key) != CAIRN_NONE;
}

static struct tui_outline_row child_row(const struct tui_outline *outline, uint64_t parent_key, uint32_t node)
{
	uint32_t function = outline->tree->nodes.items[node].function;
	return (struct tui_outline_row){ tui_path_key(&outline->app->model, parent_key, function), node };
}

/* Make the rows again, with the cursor on the chosen one. */
static struct cairn_error *flatten(struct tui_outline *outline)
{
	CAIRN_AUTO_VEC CAIRN_VEC(struct tui_outline_row) pending = { 0 };
	outline->rows.count = 0;
	CAIRN_TRY(cairn_vec_push(&pending, child_row(outline, 0, CAIRN_ROOT)));
	while (pending.count) {
		struct tui_outline_row row = pending.items[--pending.count];
		if (row.node != CAIRN_ROOT) {
			if (row.key == outline->list.chosen)
				outline->list.cursor = outline->rows.count;
			CAIRN_TRY(cairn_vec_push(&outline->rows, row));
			if (!is_unfolded(outline, row.key))
				continue;
		}
		CAIRN_TRY(cairn_tree_open(outline->tree, row.node));
		const struct cairn_tree_node *node = &outline->tree->nodes.items[row.node];
		for (uint32_t i = node->child_count; i-- > 0;)
			CAIRN_TRY(cairn_vec_push(&pending, child_row(outline, row.key, node->first_child + i)));
	}
	tui_list_resize(&outline->list, outline->rows.count);
	return NULL;
}

struct cairn_error *tui_outline_show(struct tui_outline *outline, const struct tui_app *app, struct cairn_tree *tree)
{
	outline->app = app;
	outline->tree = tree;
	outline->found = CAIRN_NONE;
	return flatten(outline);
}

static void choose(struct tui_outline *outline)
{
	outline->list.chosen = outline->rows.count ? outline->rows.items[outline->list.cursor].key : 0;
}

/* Unfold from the cursor along the dearest children, and take the cursor to the end. */
static struct cairn_error *open_hot_path(struct tui_outline *outline)
{
	if (!outline->rows.count)
		return NULL;
	struct tui_outline_row row = outline->rows.items[outline->list.cursor];
	uint64_t least = node_at(outline, outline->list.cursor)->magnitude / HOT_PART;
	for (bool is_first = true;; is_first = false) {
		CAIRN_TRY(cairn_tree_open(outline->tree, row.node));
		const struct cairn_tree_node *nodes = outline->tree->nodes.items, *node = &nodes[row.node];
		if (!node->child_count)
			break;
		// The path ends where more of the cost stays than goes on to any one child, or where it scatters.
		if (!is_first &&
		    nodes[node->first_child].magnitude < CAIRN_MAX(cairn_magnitude(node->self.weight), least))
			break;
		CAIRN_TRY(cairn_map_put(&outline->unfolded, row.key, 0));
		row = child_row(outline, row.key, node->first_child);
	}
	outline->list.chosen = row.key;
	return flatten(outline);
}

static struct cairn_error *set_folding(struct tui_outline *outline, bool unfolds)
{
	choose(outline);
	if (unfolds)
		CAIRN_TRY(cairn_map_put(&outline->unfolded, outline->list.chosen, 0));
	else
		cairn_map_remove(&outline->unfolded, outline->list.chosen);
	return flatten(outline);
}

struct cairn_error *tui_outline_key(struct tui_outline *outline, struct tui_key key)
{
	struct tui_list *list = &outline->list;
	if (!outline->rows.count)
		return NULL;
	size_t row = list->cursor;
	CAIRN_TRY(cairn_tree_open(outline->tree, outline->rows.items[row].node));
	const struct cairn_tree_node *node = node_at(outline, row);
	bool is_open = node->child_count && is_unfolded(outline, outline->rows.items[row].key);
	if (key.code == 'e')
		return open_hot_path(outline);
	if (key.code == TUI_ENTER || key.code == (is_open ? TUI_LEFT : TUI_RIGHT))
		return set_folding(outline, !is_open);
	if (key.code == TUI_RIGHT) {
		list->cursor++;
	} else if (key.code == TUI_LEFT && node->parent != CAIRN_ROOT) {
		while (outline->rows.items[list->cursor].node != node->parent)
			list->cursor--;
	} else if (tui_list_move(list, key) && key.code == TUI_CLICK && list->cursor == row) {
		return set_folding(outline, !is_open);
	}
	choose(outline);
	return NULL;
}

struct cairn_error *tui_find_call(const struct tui_app *app, struct cairn_tree *tree, uint32_t *call, uint32_t *node)
{
	const struct tui_model *model = &app->model;
	CAIRN_AUTO_FREE bool *wanted = NULL;
	CAIRN_TRY_ALLOC(wanted, model->display.functions.count);
	for (uint32_t function = 0; function < model->display.functions.count; function++)
		wanted[function] = tui_matches(app, tui_function_name(app, function));
	*node = *call = cairn_next_hot_call(&model->paths, wanted, *call);
	if (*call == CAIRN_NONE)
		return NULL;
	CAIRN_AUTO_VEC cairn_ids functions = { 0 };
	CAIRN_TRY(cairn_paths_functions(&model->paths, *call, &functions));
	for (*node = CAIRN_ROOT; functions.count; functions.count--) {
		CAIRN_TRY(cairn_tree_open(tree, *node));
		*node = tree->nodes.items[*node].first_child;
		while (tree->nodes.items[*node].function != *cairn_vec_last(&functions))
			++*node;
	}
	return NULL;
}

static struct cairn_error *reveal(struct tui_outline *outline, uint32_t node)
{
	CAIRN_AUTO_VEC cairn_ids chain = { 0 };
	for (; node != CAIRN_NONE; node = outline->tree->nodes.items[node].parent)
		CAIRN_TRY(cairn_vec_push(&chain, node));
	uint64_t key = 0;
	while (chain.count) {
		CAIRN_TRY(cairn_map_put(&outline->unfolded, key, 0));
		key = child_row(outline, key, chain.items[--chain.count]).key;
	}
	outline->list.chosen = key;
	CAIRN_TRY(flatten(outline));
	tui_list_jump(&outline->list, outline->list.cursor);
	return NULL;
}

static bool matches(const void *context, size_t row)
{
	const struct tui_outline *outline = context;
	return tui_matches(outline->app, tui_function_name(outline->app, node_at(outline, row)->function));
}

struct cairn_error *tui_outline_find(struct tui_outline *outline, bool next, bool *found)
{
	if (outline->tree != &outline->app->model.trees[CAIRN_CALLEES]) {
		*found = tui_list_find(&outline->list, next, matches, outline);
		choose(outline);
		return NULL;
	}
	uint32_t node;
	outline->found = next ? outline->found : CAIRN_NONE;
	CAIRN_TRY(tui_find_call(outline->app, outline->tree, &outline->found, &node));
	*found = node != CAIRN_NONE;
	return *found ? reveal(outline, node) : NULL;
}

/* How many levels of indentation to leave out, so that the name under the cursor has room. */
static uint32_t hidden_levels(const struct tui_outline *outline, int width)
{
	uint32_t fitting = (uint32_t)CAIRN_MAX((width - MIN_NAME_WIDTH) / INDENT, 2), step = fitting / 2;
	uint32_t depth = node_at(outline, outline->list.cursor)->depth;
	uint32_t shallowest = depth;
	TUI_EACH_VISIBLE(row, &outline->list)
	shallowest = CAIRN_MIN(shallowest, node_at(outline, row)->depth);
	return CAIRN_MAX(depth <= fitting ? 0 : depth - fitting + step - 1, shallowest - 1) / step * step;
}

static void add_branch(struct tui_outline *outline, struct tui_app *app, size_t row, uint32_t hidden)
{
	struct tui_canvas *canvas = &app->canvas;
	const struct cairn_tree_node *node = node_at(outline, row);
	size_t room = tui_room(canvas), deepest = room - CAIRN_MIN(room, MIN_NAME_WIDTH * 2 / 3);
	size_t indent = node->depth > hidden ? (size_t)(node->depth - hidden - 1) * INDENT : 0;
	// Where indentation cannot tell the depth, a number does.
	if (node->depth <= hidden || indent > deepest) {
		tui_spaces(canvas, CAIRN_MIN(indent, deepest - CAIRN_MIN(deepest, 4)));
		tui_printf(canvas, CAIRN_INK_DIM, "%3u ", node->depth);
	} else {
		tui_spaces(canvas, indent);
	}
	bool is_open = is_unfolded(outline, outline->rows.items[row].key);
	tui_add(canvas, CAIRN_INK_CYAN,
		!node->child_count ? "  "
		: is_open          ? tui_glyph(canvas, "▾ ", "- ")
				   : tui_glyph(canvas, "▸ ", "+ "));
	tui_add_function(app, node->function);
}

struct cairn_error *tui_outline_draw(struct tui_outline *outline, struct tui_app *app, struct tui_area area,
				     const char *title, bool has_keys)
{
	struct tui_canvas *canvas = &app->canvas;
	bool has_self = outline->tree->direction == CAIRN_CALLEES, is_wide = area.width >= WIDE;
	tui_line(canvas, tui_cut_top(&area, 1), 0, has_keys ? TUI_INK_HEADING : TUI_INK_RESTING);
	tui_add(canvas, CAIRN_INK_PLAIN, has_self ? " TOTAL   SELF " : " SHARE ");
	if (is_wide)
		tui_printf(canvas, CAIRN_INK_PLAIN, "%*s ", TUI_AMOUNT_WIDTH - 1, tui_amount_title(app));
	int width = (int)tui_room(canvas);
	tui_add(canvas, CAIRN_INK_PLAIN, title);
	tui_list_place(&outline->list, area);
	uint32_t hidden = outline->rows.count ? hidden_levels(outline, width) : 0;
	TUI_EACH_VISIBLE(row, &outline->list)
	{
		CAIRN_TRY(cairn_tree_open(outline->tree, outline->rows.items[row].node));
		const struct cairn_tree_node *node = node_at(outline, row);
		tui_list_line(&outline->list, canvas, row, has_keys);
		tui_share(canvas, tui_percent(app, node->total));
		if (has_self)
			tui_share(canvas, tui_percent(app, node->self));
		if (is_wide)
			tui_add_amount(app, node->total);
		add_branch(outline, app, row, hidden);
	}
	return NULL;
}

uint32_t tui_outline_function(const struct tui_outline *outline)
{
	return outline->rows.count ? node_at(outline, outline->list.cursor)->function : CAIRN_NONE;
}

void tui_outline_clear(struct tui_outline *outline)
{
	cairn_vec_clear(&outline->rows);
	cairn_map_clear(&outline->unfolded);
}
