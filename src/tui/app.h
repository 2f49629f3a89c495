/* What screens work with, and what each provides. A screen is one file, and one row in screens.c. */
#pragma once

#include "tui/list.h"
#include "tui/top.h"

struct tui_app;

/**
 * @state is the screen's own: `size` bytes, zeroed at first. Only `draw` is required. Unless the screen
 * `needs_no_samples`, nothing but `clear` is called while none are selected.
 */
struct tui_screen {
	const char *title;
	const char *hints; // for the last line: "KEY what|KEY what"
	size_t size;
	bool needs_no_samples;
	/** There is a new model, or the threshold has changed: all ids are void. Comes before any other call. */
	struct cairn_error *(*update)(struct tui_app *app, void *state);
	/** The user has come here, with the app's `subject` in mind. */
	struct cairn_error *(*enter)(struct tui_app *app, void *state);
	struct cairn_error *(*draw)(struct tui_app *app, void *state, struct tui_area area);
	/** Gets the keys that mean nothing to the app, with those of vi turned into arrows. */
	struct cairn_error *(*key)(struct tui_app *app, void *state, struct tui_key key);
	/** Go to a match of the app's `search`; with @next, to another one. */
	struct cairn_error *(*find)(struct tui_app *app, void *state, bool next, bool *found);
	/** Undo a step within the screen, if there is one; else Backspace leaves it. */
	bool (*back)(void *state);
	/** The function under the cursor, or CAIRN_NONE. */
	uint32_t (*function)(const struct tui_app *app, const void *state);
	void (*clear)(void *state);
};

/** By enum tui_view. */
extern const struct tui_screen *const tui_screens[TUI_VIEW_COUNT];

enum tui_prompt {
	TUI_PROMPT_NONE,
	TUI_PROMPT_SEARCH,
	TUI_PROMPT_SAVE,
	TUI_PROMPT_REPLACE,
	TUI_PROMPT_MODE,
};

struct tui_place {
	enum tui_view view;
	uint64_t subject;
};

struct tui_app {
	struct tui_options options; // keys change the view, threshold, skiplink and accumulate
	struct tui_canvas canvas;
	struct tui_scope scope;
	struct cairn_profile *profile;
	struct tui_model model;

	struct tui_feed *feed; // NULL for a saved profile
	bool has_ended, is_paused;
	bool is_waiting; // a stream has sent nothing for an interval, so an earlier one is shown
	bool has_dropped; // the profile lacks samples that were shown before
	int64_t rested; // when accumulating may next spend time on a new model

	void *states[TUI_VIEW_COUNT];
	bool is_current[TUI_VIEW_COUNT]; // has had its `update`
	bool is_entered;
	uint64_t subject; // the key of the function that the user last had the cursor on
	CAIRN_VEC(struct tui_place) history;
	struct tui_area tabs[TUI_HELP];

	enum tui_prompt prompt;
	struct cairn_text search, path; // as typed
	struct cairn_text message; // in the last line until the next key
	bool is_alert, should_quit;
};

static inline const struct tui_screen *tui_screen(const struct tui_app *app)
{
	return tui_screens[app->options.view];
}

static inline void *tui_state(const struct tui_app *app)
{
	return app->states[app->options.view];
}

/** Whether the current screen can be called. */
static inline bool tui_is_usable(const struct tui_app *app)
{
	return app->model.selection.rows || tui_screen(app)->needs_no_samples;
}

/** Build the model again after a change of the scope or the profile. */
CAIRN_MUST_USE struct cairn_error *tui_rebuild(struct tui_app *app);

/** Give the current screen the `update` and `enter` that it is owed. */
CAIRN_MUST_USE struct cairn_error *tui_prepare(struct tui_app *app);

/** Go to @view, about @function or with CAIRN_NONE the one under the cursor. Backspace comes back. */
CAIRN_MUST_USE struct cairn_error *tui_go(struct tui_app *app, enum tui_view view, uint32_t function);

/** Undo the last tui_go(), if any. */
void tui_go_back(struct tui_app *app);

void tui_say(struct tui_app *app, const char *format, ...) CAIRN_PRINTF(2, 3);

/** Show at once that something slow has begun. */
void tui_show_busy(struct tui_app *app);

CAIRN_MUST_USE struct cairn_error *tui_handle_key(struct tui_app *app, struct tui_key key);

/** For a key while there is a prompt. */
CAIRN_MUST_USE struct cairn_error *tui_answer_prompt(struct tui_app *app, struct tui_key key);

/** Open the prompt for a file to save to. */
void tui_ask_for_path(struct tui_app *app);

/** Let the screen go to a match of the search, and say if there is none. */
CAIRN_MUST_USE struct cairn_error *tui_find(struct tui_app *app, bool next);

/** Draw the header, the current screen and the last line; or print a frame. */
CAIRN_MUST_USE struct cairn_error *tui_draw(struct tui_app *app);

/* For drawing. */

static inline bool tui_matches(const struct tui_app *app, const char *text)
{
	return app->search.bytes.count && strcasestr(text, cairn_text_get(&app->search));
}

static inline const char *tui_function_name(const struct tui_app *app, uint32_t function)
{
	return function == CAIRN_NONE ? "all" : cairn_display_name(&app->model.display, function);
}

static inline double tui_percent(const struct tui_app *app, struct cairn_cost cost)
{
	return cairn_share(&app->model.selection, cost.weight);
}

/** How the name of @function stands out, if it does. */
int tui_function_ink(const struct tui_app *app, uint32_t function);

/** Add the image of @function as a field. */
void tui_add_image(struct tui_app *app, uint32_t function, size_t width);

/** Add the name of @function, and its image if there is room, in the rest of the line. */
void tui_add_function(struct tui_app *app, uint32_t function);

#define TUI_AMOUNT_WIDTH 10

/** Add @cost as samples, or in the event's unit if there are no counts. tui_amount_title() names the column. */
void tui_add_amount(struct tui_app *app, struct cairn_cost cost);
const char *tui_amount_title(const struct tui_app *app);
