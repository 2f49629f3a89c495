/* The two screens of plain text: the keys, and the warnings about the profile. */
#include "tui/app.h"

#define COLUMN_WIDTH 40
#define KEY_WIDTH 10

struct state {
	struct tui_list list; // has a row for each line that can be at the top
};

static const struct {
	const char *keys, *meaning; // without keys, a heading
} columns[2][21] = {
	{
		{ NULL, "Screens" },
		{ "1-7 n", "go to one; the next" },
		{ "a", "this function's code" },
		{ "t", "narrow to a process, thread" },
		{ "!", "warnings about the profile" },
		{ "Backspace", "go back; zoom out" },
		{ NULL, "Moving" },
		{ "arrows", "or h j k l, or the mouse" },
		{ "PgUp PgDn", "or Ctrl-B, F, U and D" },
		{ "Home End", "or g and G" },
		{ "/ N", "search; next match" },
		{ "Esc", "end search, then narrowing" },
		{ NULL, "Within a screen" },
		{ "Enter", "explore, walk, fold or zoom" },
		{ "Tab", "next pane; source, assembly" },
		{ "e", "go along the hot path" },
		{ "i", "invert the tree or flame" },
		{ "s", "sort by self, total or name" },
	},
	{
		{ NULL, "Live" },
		{ "Space", "pause or resume" },
		{ "c d", "delta: the last interval" },
		{ "c a", "accumulate from now on" },
		{ NULL, "What counts" },
		{ "p", "next event, or next CPU" },
		{ "m", "CPUs merged or one by one" },
		{ "+ -", "threshold of Top and Paths" },
		{ "f", "skiplink: dots in Paths" },
		{ "A I", "by address; by offset" },
		{ NULL, "Other" },
		{ "w", "save as a .cairn file" },
		{ "Ctrl-L", "draw the screen again" },
		{ "q", "quit" },
		{ NULL, "Numbers are shares of the header's total" },
		{ "SELF", "in the function itself" },
		{ "TOTAL", "with all that it calls" },
	},
};

static void set_length(struct state *state, struct tui_area area, int lines)
{
	state->list.area = area;
	tui_list_resize(&state->list, CAIRN_MAX(lines - area.height, 0) + 1);
}

static struct cairn_error *draw_help(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	struct tui_canvas *canvas = &app->canvas;
	bool is_wide = area.width >= 2 * COLUMN_WIDTH;
	struct tui_area rest = area;
	int line = 0, lines = 0;
	for (size_t column = 0; column < CAIRN_COUNT(columns); column++) {
		struct tui_area part = is_wide ? tui_cut_left(&rest, COLUMN_WIDTH) : area;
		line = is_wide ? 1 : line + 1;
		for (size_t i = 0; columns[column][i].meaning; i++) {
			const char *keys = columns[column][i].keys;
			tui_line(canvas, part, line++ - (int)state->list.cursor, CAIRN_INK_PLAIN);
			if (keys)
				tui_printf(canvas, CAIRN_INK_CYAN, " %-*s", KEY_WIDTH, keys);
			tui_add(canvas, keys ? CAIRN_INK_PLAIN : CAIRN_INK_BOLD, columns[column][i].meaning);
		}
		lines = CAIRN_MAX(lines, line);
	}
	set_length(state, area, lines);
	return NULL;
}

static struct cairn_error *draw_quality(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	int top = (int)state->list.cursor, row = 1 - top;
	CAIRN_VEC_EACH(warning, &app->model.quality.warnings)
		row = tui_paragraph(&app->canvas, area, row, CAIRN_INK_PLAIN, *warning) + 1;
	if (!app->model.quality.warnings.count)
		tui_paragraph(&app->canvas, area, row, CAIRN_INK_PLAIN, "There are no warnings about these samples.");
	set_length(state, area, row + top - 1);
	return NULL;
}

static struct cairn_error *key(struct tui_app *app __attribute__((unused)), void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (pressed.code != TUI_CLICK)
		tui_list_move(&state->list, pressed);
	return NULL;
}

const struct tui_screen tui_help_screen = {
	.title = "Help",
	.size = sizeof(struct state),
	.needs_no_samples = true,
	.draw = draw_help,
	.key = key,
};

const struct tui_screen tui_quality_screen = {
	.title = "Warnings",
	.size = sizeof(struct state),
	.needs_no_samples = true,
	.draw = draw_quality,
	.key = key,
};
