/* A flame graph: callees stand on their caller, and each box is as wide as its share. */
#include <math.h>

#include "tui/outline.h"

#define WHEEL_ROWS 3
#define TRUNK_SHARE 0.9

struct box {
	uint32_t node;
	double start; // in columns
	int x, width; // the same, rounded
};

/* A node, with the keys of the functions on its path, innermost first, by which it is found in the next model. */
struct mark {
	uint32_t node;
	cairn_words keys;
};

struct state {
	enum cairn_direction direction;
	struct cairn_tree *tree;
	struct mark cursor, zoom; // the cursor is on the zoomed node, or above or below it
	cairn_words zooms; // earlier zooms, each as its keys and then their number
	uint32_t found; // the node of the paths that a search last led to
	const struct tui_model *model;
	struct tui_area area;
	bool has_begun;
	uint32_t lowest; // the depth of the bottom row
	CAIRN_VEC(struct box) boxes; // by depth, and then from left to right
};

static const struct cairn_tree_node *node_of(const struct state *state, uint32_t node)
{
	return &state->tree->nodes.items[node];
}

static struct cairn_error *set_mark(const struct state *state, struct mark *mark, uint32_t node)
{
	mark->node = node;
	mark->keys.count = 0;
	for (; node != CAIRN_ROOT; node = node_of(state, node)->parent)
		CAIRN_TRY(cairn_vec_push(&mark->keys, state->model->keys[node_of(state, node)->function]));
	return NULL;
}

/* Follow the keys of @mark as far as this tree has them. */
static struct cairn_error *locate(const struct state *state, struct mark *mark)
{
	mark->node = CAIRN_ROOT;
	for (size_t i = mark->keys.count; i-- > 0;) {
		CAIRN_TRY(cairn_tree_open(state->tree, mark->node));
		const struct cairn_tree_node *parent = node_of(state, mark->node);
		uint32_t child = parent->first_child, end = child + parent->child_count;
		while (child < end && state->model->keys[node_of(state, child)->function] != mark->keys.items[i])
			child++;
		if (child == end)
			break;
		mark->node = child;
	}
	return NULL;
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	state->model = &app->model;
	state->tree = &app->model.trees[state->direction];
	state->found = CAIRN_NONE;
	CAIRN_TRY(locate(state, &state->zoom));
	return locate(state, &state->cursor);
}

static struct cairn_error *add_children(struct state *state, struct box parent, double scale)
{
	CAIRN_TRY(cairn_tree_open(state->tree, parent.node));
	const struct cairn_tree_node *node = node_of(state, parent.node);
	double start = parent.start;
	for (uint32_t child = node->first_child; child < node->first_child + node->child_count; child++) {
		double width = (double)node_of(state, child)->magnitude * scale;
		if (width < 0.5)
			break;
		int x = (int)lround(start), end = CAIRN_MIN((int)lround(start + width), parent.x + parent.width);
		if (end > x)
			CAIRN_TRY(cairn_vec_push(&state->boxes, (struct box){ child, start, x, end - x }));
		start += width;
	}
	return NULL;
}

/* Make the boxes that have a column of their own, up to @depth. */
static struct cairn_error *lay_out(struct state *state, uint32_t depth)
{
	const struct cairn_tree_node *zoom = node_of(state, state->zoom.node);
	int width = CAIRN_MAX(state->area.width, 1);
	double scale = zoom->magnitude ? width / (double)zoom->magnitude : 0;
	size_t first = zoom->depth;
	CAIRN_TRY(cairn_vec_resize(&state->boxes, first + 1, 0));
	for (uint32_t node = state->zoom.node; node != CAIRN_NONE; node = node_of(state, node)->parent)
		state->boxes.items[node_of(state, node)->depth] = (struct box){ node, 0, 0, width };
	for (size_t i = first; i < state->boxes.count && node_of(state, state->boxes.items[i].node)->depth < depth; i++)
		CAIRN_TRY(add_children(state, state->boxes.items[i], scale));
	return NULL;
}

/* The index of the first box that is at least @depth deep. */
static size_t first_box_at(const struct state *state, uint32_t depth)
{
	size_t low = 0, high = state->boxes.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (node_of(state, state->boxes.items[middle].node)->depth < depth)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The box of @node, or else of its nearest ancestor that has one. */
static const struct box *box_of(const struct state *state, uint32_t node)
{
	for (; node != CAIRN_ROOT; node = node_of(state, node)->parent) {
		uint32_t depth = node_of(state, node)->depth;
		for (size_t i = first_box_at(state, depth), end = first_box_at(state, depth + 1); i < end; i++)
			if (state->boxes.items[i].node == node)
				return &state->boxes.items[i];
	}
	return state->boxes.items;
}

static int ink_of(const struct tui_app *app, uint32_t function)
{
	const struct tui_model *model = &app->model;
	int ink = tui_function_ink(app, function);
	if (ink != CAIRN_INK_PLAIN || function == CAIRN_NONE)
		return ink == TUI_INK_MATCH ? ink : TUI_INK_FLAME_MARKER;
	uint32_t image = model->display.functions.items[function].image;
	uint32_t kind = image == CAIRN_NONE ? CAIRN_IMAGE_FILE : model->profile->images.items[image].kind;
	if (kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE)
		return TUI_INK_FLAME_KERNEL;
	return TUI_INK_FLAME + (int)(tui_text_key(tui_function_name(app, function)) / 2 % TUI_FLAME_SHADES);
}

static int row_of(const struct state *state, const struct box *box)
{
	return state->area.height - 1 - ((int)node_of(state, box->node)->depth - (int)state->lowest);
}

static void draw_box(struct tui_app *app, const struct state *state, const struct box *box, bool is_cursor)
{
	struct tui_canvas *canvas = &app->canvas;
	uint32_t function = node_of(state, box->node)->function;
	struct tui_area area = { state->area.x + box->x, state->area.y, box->width, state->area.height };
	tui_line(canvas, area, row_of(state, box), is_cursor ? TUI_INK_CURSOR : ink_of(app, function));
	// Without colours only brackets show where a box ends.
	bool has_color = app->options.style.color;
	tui_add(canvas, CAIRN_INK_PLAIN, has_color ? tui_glyph(canvas, "▏", "|") : box->width > 1 ? "[" : "|");
	size_t room = CAIRN_MAX(box->width - (has_color ? 1 : 2), 0);
	const char *name = cairn_page_brief(&canvas->page, tui_function_name(app, function), room);
	if (room > 1) {
		canvas->page.style.width = room + 1;
		tui_add(canvas, CAIRN_INK_PLAIN, name);
	}
	if (!has_color && box->width > 1) {
		area.x += area.width - 1;
		area.width = 1;
		tui_line(canvas, area, row_of(state, box), canvas->ink);
		tui_add(canvas, CAIRN_INK_PLAIN, "]");
	}
}

static struct cairn_error *draw_caption(struct tui_app *app, struct state *state, struct tui_area area, uint32_t id)
{
	struct tui_canvas *canvas = &app->canvas;
	CAIRN_TRY(cairn_tree_open(state->tree, id));
	const struct cairn_tree_node *node = node_of(state, id);
	tui_line(canvas, area, 0, TUI_INK_HEADING);
	tui_share(canvas, tui_percent(app, node->total));
	if (state->direction == CAIRN_CALLEES)
		tui_printf(canvas, CAIRN_INK_PLAIN, "total, %.1f%% self ", tui_percent(app, node->self));
	else
		tui_add(canvas, CAIRN_INK_PLAIN, "inverted ");
	tui_add(canvas, CAIRN_INK_PLAIN, state->zoom.node == CAIRN_ROOT ? " " : "(zoomed)  ");
	if (node->function == CAIRN_NONE)
		tui_add(canvas, CAIRN_INK_PLAIN, "all");
	else
		tui_add_function(app, node->function);
	return NULL;
}

/* Frames that nearly all stacks share could fill the screen. Then start where they end. */
static struct cairn_error *skip_trunk(struct state *state)
{
	double least = (double)node_of(state, CAIRN_ROOT)->magnitude * TRUNK_SHARE;
	uint32_t top = CAIRN_ROOT;
	for (;; top = node_of(state, top)->first_child) {
		CAIRN_TRY(cairn_tree_open(state->tree, top));
		const struct cairn_tree_node *node = node_of(state, top);
		if (!node->child_count || (double)node_of(state, node->first_child)->magnitude < least)
			break;
	}
	uint32_t depth = node_of(state, top)->depth;
	if (depth <= (uint32_t)state->area.height / 2)
		return NULL;
	state->lowest = depth - CAIRN_MIN(depth, 2);
	return set_mark(state, &state->cursor, top);
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	struct tui_area caption = tui_cut_top(&area, 1);
	state->area = area;
	if (!state->has_begun)
		CAIRN_TRY(skip_trunk(state));
	state->has_begun = true;
	// The cursor keeps some rows above it, where its callees are.
	uint32_t depth = node_of(state, state->cursor.node)->depth, reach = (uint32_t)area.height * 2 / 3;
	state->lowest = CAIRN_MIN(state->lowest, depth - CAIRN_MIN(depth, area.height > 2));
	state->lowest = CAIRN_MAX(state->lowest, depth - CAIRN_MIN(depth, reach));
	CAIRN_TRY(lay_out(state, state->lowest + CAIRN_MAX(area.height, 1) - 1));
	const struct box *cursor = box_of(state, state->cursor.node);
	CAIRN_VEC_EACH(box, &state->boxes)
		if (row_of(state, box) >= 0 && row_of(state, box) < area.height)
			draw_box(app, state, box, box == cursor);
	return draw_caption(app, state, caption, cursor->node);
}

static struct cairn_error *zoom_to(struct state *state, uint32_t node)
{
	if (node == state->zoom.node)
		return NULL;
	CAIRN_TRY(cairn_vec_append(&state->zooms, state->zoom.keys.items, state->zoom.keys.count));
	CAIRN_TRY(cairn_vec_push(&state->zooms, state->zoom.keys.count));
	uint32_t depth = node_of(state, node)->depth;
	state->lowest = depth - CAIRN_MIN(depth, 2);
	return set_mark(state, &state->zoom, node);
}

static bool back(void *context)
{
	struct state *state = context;
	if (!state->zooms.count)
		return false;
	size_t count = state->zooms.items[--state->zooms.count];
	state->zooms.count -= count;
	// The keys were in this vector before, so they fit, and the nodes on their way have mostly been opened.
	state->zoom.keys.count = 0;
	cairn_error_free(cairn_vec_append(&state->zoom.keys, state->zooms.items + state->zooms.count, count));
	cairn_error_free(locate(state, &state->zoom));
	state->lowest = 0;
	return true;
}

/* The box that is up to @rows above @box, through the widest, or for negative @rows below it. */
static const struct box *climb(const struct state *state, const struct box *box, int rows)
{
	for (; rows < 0 && box->node != CAIRN_ROOT; rows++)
		box = box_of(state, node_of(state, box->node)->parent);
	for (const struct box *at = box; rows > 0 && at < state->boxes.items + state->boxes.count; at++) {
		if (node_of(state, at->node)->parent == box->node) {
			box = at;
			rows--;
		}
	}
	return box;
}

static int rows_to_climb(const struct state *state, int code)
{
	int page = CAIRN_MAX(state->area.height / 2, 1);
	switch (code) {
	case TUI_UP:
	case TUI_DOWN:
		return code == TUI_UP ? 1 : -1;
	case TUI_WHEEL_UP:
	case TUI_WHEEL_DOWN:
		return code == TUI_WHEEL_UP ? WHEEL_ROWS : -WHEEL_ROWS;
	case TUI_PAGE_UP:
	case TUI_CONTROL('u'):
		return page;
	case TUI_PAGE_DOWN:
	case TUI_CONTROL('d'):
		return -page;
	case TUI_HOME:
		return INT32_MIN;
	case TUI_END:
	case 'e':
		return INT32_MAX;
	default:
		return 0;
	}
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (pressed.code == 'i') {
		state->direction = state->direction == CAIRN_CALLEES ? CAIRN_CALLERS : CAIRN_CALLEES;
		state->cursor.keys.count = state->zoom.keys.count = state->zooms.count = 0;
		return update(app, state);
	}
	int rows = rows_to_climb(state, pressed.code);
	uint32_t reached = node_of(state, state->cursor.node)->depth + (uint32_t)CAIRN_MAX(rows, 0);
	CAIRN_TRY(lay_out(state, CAIRN_MAX(reached, state->lowest + state->area.height)));
	const struct box *from = box_of(state, state->cursor.node), *to = climb(state, from, rows);
	CAIRN_VEC_EACH(box, &state->boxes) {
		bool is_beside =
			(pressed.code == TUI_LEFT && box + 1 == from) || (pressed.code == TUI_RIGHT && box == from + 1);
		struct tui_area area = { state->area.x + box->x, state->area.y + row_of(state, box), box->width, 1 };
		bool is_clicked = pressed.code == TUI_CLICK && tui_area_has(area, pressed.x, pressed.y) &&
				  tui_area_has(state->area, pressed.x, pressed.y);
		if (is_clicked && box == from)
			CAIRN_TRY(zoom_to(state, box->node));
		if (is_clicked || (is_beside && row_of(state, box) == row_of(state, from)))
			to = box;
	}
	if (pressed.code == TUI_ENTER)
		CAIRN_TRY(zoom_to(state, to->node));
	return set_mark(state, &state->cursor, to->node);
}

/* In the inverted graph, the functions to find are those that stand on the root. */
static uint32_t next_leaf(const struct tui_app *app, const struct state *state, bool next)
{
	const struct cairn_tree_node *root = node_of(state, CAIRN_ROOT);
	bool goes_on = next && node_of(state, state->cursor.node)->depth == 1;
	uint32_t first = goes_on ? state->cursor.node - root->first_child + 1 : 0;
	for (uint32_t step = 0; step < root->child_count; step++) {
		uint32_t node = root->first_child + (first + step) % root->child_count;
		if (tui_matches(app, tui_function_name(app, node_of(state, node)->function)))
			return node;
	}
	return CAIRN_NONE;
}

static struct cairn_error *find(struct tui_app *app, void *context, bool next, bool *found)
{
	struct state *state = context;
	uint32_t node;
	state->found = next ? state->found : CAIRN_NONE;
	if (state->direction == CAIRN_CALLEES)
		CAIRN_TRY(tui_find_call(app, state->tree, &state->found, &node));
	else
		node = next_leaf(app, state, next);
	*found = node != CAIRN_NONE;
	if (!*found)
		return NULL;
	// Zoom no further than it takes to give the match a box.
	uint32_t zoom = node;
	double widest = (double)node_of(state, node)->magnitude * state->area.width / 2;
	while (zoom != CAIRN_ROOT && (double)node_of(state, node_of(state, zoom)->parent)->magnitude <= widest)
		zoom = node_of(state, zoom)->parent;
	state->zooms.count = state->zoom.keys.count = 0;
	state->zoom.node = CAIRN_ROOT;
	CAIRN_TRY(zoom_to(state, zoom));
	return set_mark(state, &state->cursor, node);
}

static uint32_t function(const struct tui_app *app __attribute__((unused)), const void *context)
{
	const struct state *state = context;
	return node_of(state, state->cursor.node)->function;
}

static void clear(void *context)
{
	struct state *state = context;
	cairn_vec_clear(&state->cursor.keys);
	cairn_vec_clear(&state->zoom.keys);
	cairn_vec_clear(&state->zooms);
	cairn_vec_clear(&state->boxes);
}

const struct tui_screen tui_flame_screen = {
	.title = "Flame",
	.hints = "Enter Zoom|Bksp Out|e Hot path|i Invert|a Code",
	.size = sizeof(struct state),
	.update = update,
	.draw = draw,
	.key = key,
	.find = find,
	.back = back,
	.function = function,
	.clear = clear,
};
