/* The whole call tree, top-down or inverted. */
#include "tui/outline.h"

struct state {
	struct tui_outline outlines[2]; // by direction
	enum cairn_direction direction;
};

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	return tui_outline_show(&state->outlines[state->direction], app, &app->model.trees[state->direction]);
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	return tui_outline_draw(&state->outlines[state->direction], app, area,
				state->direction == CAIRN_CALLEES ? "TOP-DOWN: FUNCTIONS AND WHAT THEY CALL"
								  : "INVERTED: FUNCTIONS AND WHAT CALLED THEM",
				true);
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (pressed.code != 'i')
		return tui_outline_key(&state->outlines[state->direction], pressed);
	state->direction = state->direction == CAIRN_CALLEES ? CAIRN_CALLERS : CAIRN_CALLEES;
	return update(app, state);
}

static struct cairn_error *find(struct tui_app *app __attribute__((unused)), void *context, bool next, bool *found)
{
	struct state *state = context;
	return tui_outline_find(&state->outlines[state->direction], next, found);
}

static uint32_t function(const struct tui_app *app __attribute__((unused)), const void *context)
{
	const struct state *state = context;
	return tui_outline_function(&state->outlines[state->direction]);
}

static void clear(void *context)
{
	struct state *state = context;
	for (size_t i = 0; i < CAIRN_COUNT(state->outlines); i++)
		tui_outline_clear(&state->outlines[i]);
}

const struct tui_screen tui_tree_screen = {
	.title = "Tree",
	.hints = "Enter Fold|e Hot path|i Invert|a Code",
	.size = sizeof(struct state),
	.update = update,
	.draw = draw,
	.key = key,
	.find = find,
	.function = function,
	.clear = clear,
};
