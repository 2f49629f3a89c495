/* The table of screens, and the pieces that several of them draw. */
#include "tui/app.h"

#define IMAGE_WIDTH 14
#define MIN_WIDTH_WITH_IMAGE 50

extern const struct tui_screen tui_top_screen, tui_paths_screen, tui_functions_screen, tui_tree_screen,
	tui_flame_screen, tui_code_screen, tui_threads_screen, tui_help_screen, tui_quality_screen;

const struct tui_screen *const tui_screens[TUI_VIEW_COUNT] = {
	[TUI_TOP] = &tui_top_screen,         [TUI_PATHS] = &tui_paths_screen, [TUI_FUNCTIONS] = &tui_functions_screen,
	[TUI_TREE] = &tui_tree_screen,       [TUI_FLAME] = &tui_flame_screen, [TUI_CODE] = &tui_code_screen,
	[TUI_THREADS] = &tui_threads_screen, [TUI_HELP] = &tui_help_screen,   [TUI_QUALITY] = &tui_quality_screen,
};

int tui_function_ink(const struct tui_app *app, uint32_t function)
{
	if (function == CAIRN_NONE)
		return CAIRN_INK_PLAIN;
	if (tui_matches(app, tui_function_name(app, function)))
		return TUI_INK_MATCH;
	return app->model.display.functions.items[function].flags & CAIRN_FUNCTION_MARKER ? CAIRN_INK_CYAN
											  : CAIRN_INK_PLAIN;
}

void tui_add_image(struct tui_app *app, uint32_t function, size_t width)
{
	// The version of a library is the first thing to go.
	const char *name = tui_image_name(&app->model, function), *suffix = strstr(name, ".so");
	bool is_shortened = suffix && !tui_is_plain(&app->canvas) && tui_measure(&app->canvas, name) > width;
	CAIRN_AUTO_FREE char *stem = is_shortened ? strndup(name, suffix - name) : NULL;
	tui_field(&app->canvas, CAIRN_INK_DIM, stem ? stem : name, width);
}

void tui_add_function(struct tui_app *app, uint32_t function)
{
	struct tui_canvas *canvas = &app->canvas;
	size_t room = tui_room(canvas);
	bool has_image = room >= MIN_WIDTH_WITH_IMAGE;
	tui_name(canvas, tui_function_ink(app, function), tui_function_name(app, function),
		 has_image ? room - IMAGE_WIDTH - 1 : room);
	if (has_image)
		tui_add_image(app, function, IMAGE_WIDTH);
}

const char *tui_amount_title(const struct tui_app *app)
{
	const struct cairn_selection *selection = &app->model.selection;
	return cairn_event_nanoseconds(selection->profile, selection->event) > 0 ? "TIME"
	       : cairn_selection_has_counts(selection)                           ? "SAMPLES"
										 : "WEIGHT";
}

void tui_add_amount(struct tui_app *app, struct cairn_cost cost)
{
	const struct cairn_selection *selection = &app->model.selection;
	struct cairn_number number = strcmp(tui_amount_title(app), "SAMPLES") == 0
					     ? cairn_format_count(cost.count)
					     : cairn_format_weight(selection->profile, selection->event, cost.weight);
	tui_printf(&app->canvas, CAIRN_INK_DIM, "%*s ", TUI_AMOUNT_WIDTH - 1, number.text);
}
