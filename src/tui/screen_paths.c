/* The hot call paths, one to a row, and below them the whole of the one under the cursor. */
#include "analysis/hot_paths.h"
#include "analysis/short_name.h"
#include "tui/app.h"

#define MIN_HEIGHT_WITH_DETAIL 12

/* One function of a path. Its text is a name, then "@image" and "(self%)" where they say something. */
struct step {
	uint32_t function;
	size_t name, suffix, width; // two offsets of strings in `words`; columns with the space that follows
};

struct state {
	const struct tui_app *app;
	struct tui_list list;
	cairn_hot_paths paths;
	/* The path that is being drawn, innermost first. */
	CAIRN_VEC(struct step) steps;
	struct cairn_text words;
};

static uint64_t key_of(const struct state *state, size_t row)
{
	const struct tui_model *model = &state->app->model;
	uint64_t key = 0;
	for (uint32_t at = state->paths.items[row].node; at != CAIRN_ROOT; at = model->paths.nodes[at].parent)
		key = tui_path_key(model, key, model->paths.nodes[at].key);
	return key;
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	state->app = app;
	uint64_t least = cairn_share_threshold(&app->model.selection, app->options.threshold);
	CAIRN_TRY(cairn_find_hot_paths(&app->model.paths, least, &state->paths));
	tui_list_resize(&state->list, state->paths.count);
	for (size_t row = 0; row < state->paths.count && state->list.chosen; row++) {
		if (key_of(state, row) == state->list.chosen) {
			state->list.cursor = row;
			break;
		}
	}
	return NULL;
}

static struct cairn_error *add_step(struct tui_app *app, struct state *state, uint32_t node, bool may_skip)
{
	const struct cairn_paths *paths = &app->model.paths;
	uint32_t function = paths->nodes[node].key, caller = paths->nodes[paths->nodes[node].parent].key;
	struct cairn_cost self = cairn_paths_self(paths, node);
	bool is_costly = self.weight && cairn_magnitude(self.weight) >=
						cairn_share_threshold(paths->selection, app->options.threshold);
	bool is_skipped = may_skip && !is_costly;
	struct cairn_text *words = &state->words;
	struct step step = { function, words->bytes.count };
	if (is_skipped || tui_is_plain(&app->canvas))
		cairn_text_printf(words, "%s", is_skipped ? "." : tui_function_name(app, function));
	else
		cairn_short_name(words, tui_function_name(app, function));
	cairn_text_add(words, "", 1);
	step.suffix = words->bytes.count;
	const char *image = tui_image_name(&app->model, function);
	if (!is_skipped && *image && (caller == CAIRN_NONE || strcmp(image, tui_image_name(&app->model, caller)) != 0))
		cairn_text_printf(words, "@%s", image);
	if (is_costly)
		cairn_text_printf(words, "(%.1f%%)", tui_percent(app, self));
	cairn_text_add(words, "", 1);
	CAIRN_TRY(cairn_text_error(words));
	step.width = tui_measure(&app->canvas, words->bytes.items + step.name) +
		     tui_measure(&app->canvas, words->bytes.items + step.suffix) + 1;
	return cairn_vec_push(&state->steps, step);
}

/* Spell the end of the path in @row: the steps that fit in @room columns, and at least one. */
static struct cairn_error *spell(struct tui_app *app, struct state *state, size_t row, size_t room, bool skips,
				 bool *is_whole)
{
	const struct cairn_stack_node *nodes = app->model.paths.nodes;
	state->steps.count = 0;
	cairn_text_truncate(&state->words, 0);
	*is_whole = true;
	size_t used = 0;
	for (uint32_t at = state->paths.items[row].node; at != CAIRN_ROOT && *is_whole; at = nodes[at].parent) {
		CAIRN_TRY(add_step(app, state, at, skips && state->steps.count));
		used += cairn_vec_last(&state->steps)->width;
		*is_whole = used <= room || state->steps.count == 1;
	}
	state->steps.count -= !*is_whole;
	return NULL;
}

static void add_step_text(struct tui_app *app, const struct state *state, size_t index)
{
	const struct step *step = &state->steps.items[index];
	int ink = tui_function_ink(app, step->function);
	tui_add(&app->canvas, ink || index ? ink : CAIRN_INK_BOLD, state->words.bytes.items + step->name);
	tui_add(&app->canvas, CAIRN_INK_DIM, state->words.bytes.items + step->suffix);
	tui_spaces(&app->canvas, 1);
}

static struct cairn_error *draw_row(struct tui_app *app, struct state *state, size_t row)
{
	struct tui_canvas *canvas = &app->canvas;
	const struct cairn_hot_path *path = &state->paths.items[row];
	tui_list_line(&state->list, canvas, row, true);
	tui_share(canvas, tui_percent(app, path->cost));
	size_t marks = strlen("... ") * (1 + path->goes_on), room = tui_room(canvas);
	bool is_whole;
	CAIRN_TRY(spell(app, state, row, room - CAIRN_MIN(room, marks), app->options.skiplink, &is_whole));
	tui_add(canvas, CAIRN_INK_DIM, is_whole ? "" : "... ");
	for (size_t i = state->steps.count; i-- > 0;)
		add_step_text(app, state, i);
	tui_add(canvas, CAIRN_INK_DIM, path->goes_on ? "..." : "");
	return NULL;
}

static struct cairn_error *draw_detail(struct tui_app *app, struct state *state, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	struct tui_area heading = tui_cut_top(&area, 1);
	bool is_whole;
	CAIRN_TRY(spell(app, state, state->list.cursor, (size_t)area.width * area.height, false, &is_whole));
	// Lines are filled from the inner end, which must be seen, and then drawn from the outer.
	CAIRN_AUTO_VEC cairn_ids ends = { 0 };
	size_t shown = 0;
	while (shown < state->steps.count && ends.count < (size_t)area.height) {
		size_t used = state->steps.items[shown++].width;
		while (shown < state->steps.count && (used += state->steps.items[shown].width) <= (size_t)area.width)
			shown++;
		CAIRN_TRY(cairn_vec_push(&ends, (uint32_t)shown));
	}
	tui_line(canvas, heading, 0, TUI_INK_HEADING);
	tui_add(canvas, CAIRN_INK_PLAIN,
		is_whole && shown == state->steps.count ? "THE WHOLE PATH" : "THE INNER END OF THE PATH");
	for (size_t line = ends.count; line-- > 0;) {
		tui_line(canvas, area, (int)(ends.count - 1 - line), CAIRN_INK_PLAIN);
		for (size_t i = ends.items[line]; i-- > (line ? ends.items[line - 1] : 0);)
			add_step_text(app, state, i);
	}
	return NULL;
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	struct tui_canvas *canvas = &app->canvas;
	tui_line(canvas, tui_cut_top(&area, 1), 0, TUI_INK_HEADING);
	tui_add(canvas, CAIRN_INK_PLAIN, " SHARE CALL PATH");
	if (!state->paths.count) {
		tui_line(canvas, area, 0, CAIRN_INK_PLAIN);
		tui_printf(canvas, CAIRN_INK_DIM, "%*sno path reaches the threshold of %g%%", TUI_SHARE_WIDTH, "",
			   app->options.threshold);
		return NULL;
	}
	if (!tui_is_plain(canvas) && area.height >= MIN_HEIGHT_WITH_DETAIL)
		CAIRN_TRY(draw_detail(app, state, tui_cut_bottom(&area, area.height / 3)));
	tui_list_place(&state->list, area);
	TUI_EACH_VISIBLE(row, &state->list)
	CAIRN_TRY(draw_row(app, state, row));
	return NULL;
}

static uint32_t function(const struct tui_app *app, const void *context)
{
	const struct state *state = context;
	return state->paths.count ? app->model.paths.nodes[state->paths.items[state->list.cursor].node].key
				  : CAIRN_NONE;
}

static void choose(struct state *state)
{
	state->list.chosen = state->list.cursor ? key_of(state, state->list.cursor) : 0;
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (tui_list_move(&state->list, pressed))
		choose(state);
	return pressed.code == TUI_ENTER || pressed.code == TUI_RIGHT ? tui_go(app, TUI_FUNCTIONS, CAIRN_NONE) : NULL;
}

static bool matches(const void *context, size_t row)
{
	const struct state *state = context;
	const struct cairn_stack_node *nodes = state->app->model.paths.nodes;
	for (uint32_t at = state->paths.items[row].node; at != CAIRN_ROOT; at = nodes[at].parent)
		if (tui_matches(state->app, tui_function_name(state->app, nodes[at].key)))
			return true;
	return false;
}

static struct cairn_error *find(struct tui_app *app __attribute__((unused)), void *context, bool next, bool *found)
{
	struct state *state = context;
	*found = tui_list_find(&state->list, next, matches, state);
	choose(state);
	return NULL;
}

static void clear(void *context)
{
	struct state *state = context;
	cairn_vec_clear(&state->paths);
	cairn_vec_clear(&state->steps);
	cairn_text_clear(&state->words);
}

const struct tui_screen tui_paths_screen = {
	.title = "Paths",
	.hints = "Enter Explore|f Skiplink|+/- Threshold",
	.size = sizeof(struct state),
	.update = update,
	.draw = draw,
	.key = key,
	.find = find,
	.function = function,
	.clear = clear,
};
