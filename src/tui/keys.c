/* The keys that mean the same on every screen. */
#include "tui/app.h"

static const double thresholds[] = { 0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20 };

static int plain_meaning(int code)
{
	static const struct {
		int code, meaning;
	} synonyms[] = {
		{ 'k', TUI_UP },
		{ 'j', TUI_DOWN },
		{ 'h', TUI_LEFT },
		{ 'l', TUI_RIGHT },
		{ 'g', TUI_HOME },
		{ 'G', TUI_END },
		{ TUI_F1, '?' },
		{ TUI_F3, 'N' },
		{ TUI_F10, 'q' },
		{ '=', '+' },
		{ TUI_CONTROL('b'), TUI_PAGE_UP },
		{ TUI_CONTROL('f'), TUI_PAGE_DOWN },
	};
	for (size_t i = 0; i < CAIRN_COUNT(synonyms); i++)
		if (synonyms[i].code == code)
			return synonyms[i].meaning;
	return code;
}

static struct cairn_error *rescope(struct tui_app *app)
{
	tui_show_busy(app);
	return tui_rebuild(app);
}

static void step_threshold(struct tui_app *app, bool up)
{
	double now = app->options.threshold;
	for (size_t i = 0; i < CAIRN_COUNT(thresholds); i++) {
		double step = thresholds[up ? CAIRN_COUNT(thresholds) - 1 - i : i];
		if (up ? step > now : step < now)
			app->options.threshold = step;
	}
	app->is_current[TUI_TOP] = app->is_current[TUI_PATHS] = false;
	tui_say(app, "Top and Paths leave out what is below %g%%", app->options.threshold);
}

static struct cairn_error *toggle_merging(struct tui_app *app)
{
	struct tui_scope *scope = &app->scope;
	bool was_merged = scope->cpu == CAIRN_NONE;
	scope->cpu = was_merged ? tui_sampled_cpu(app->profile, app->model.selection.event, 0) : CAIRN_NONE;
	if (was_merged && scope->cpu == CAIRN_NONE) {
		tui_say(app, "No sample says which CPU it is from");
		return NULL;
	}
	tui_say(app, was_merged ? "One CPU at a time: p shows the next" : "All CPUs are merged");
	return rescope(app);
}

static struct cairn_error *next_counter(struct tui_app *app)
{
	if (!app->model.events.count || (app->model.events.count == 1 && app->scope.cpu == CAIRN_NONE)) {
		tui_say(app, "There is no other event; m shows one CPU at a time");
		return NULL;
	}
	tui_next_counter(&app->model, &app->scope);
	return rescope(app);
}

static struct cairn_error *toggle_leaves(struct tui_app *app, enum cairn_leaf_names leaves)
{
	app->scope.leaves = app->scope.leaves == leaves ? CAIRN_LEAVES_BY_FUNCTION : leaves;
	tui_say(app, "Samples count by %s",
		!app->scope.leaves                  ? "function"
		: leaves == CAIRN_LEAVES_BY_ADDRESS ? "address"
						    : "offset in their function");
	return rescope(app);
}

/* Says so if there is nothing to pause or accumulate. */
static bool is_growing(struct tui_app *app)
{
	if (!app->feed || app->has_ended)
		tui_say(app, "No more samples are coming");
	return app->feed && !app->has_ended;
}

static struct cairn_error *escape(struct tui_app *app)
{
	if (app->options.view >= TUI_HELP) {
		tui_go_back(app);
	} else if (app->search.bytes.count) {
		cairn_text_truncate(&app->search, 0);
	} else if (app->scope.owner_kind) {
		app->scope.owner_kind = CAIRN_SPLIT_NONE;
		return rescope(app);
	}
	return NULL;
}

/* The screen that @key asks for, or TUI_VIEW_COUNT. */
static enum tui_view wanted_view(const struct tui_app *app, struct tui_key key)
{
	for (enum tui_view view = 0; view < TUI_HELP; view++)
		if (key.code == '1' + (int)view ||
		    (key.code == TUI_CLICK && tui_area_has(app->tabs[view], key.x, key.y)))
			return view;
	switch (key.code) {
	case 'n':
		return app->options.view + 1 < TUI_HELP ? app->options.view + 1 : TUI_TOP;
	case 'a':
		return TUI_CODE;
	case 't':
		return TUI_THREADS;
	case '?':
		return TUI_HELP;
	case '!':
		return TUI_QUALITY;
	default:
		return TUI_VIEW_COUNT;
	}
}

static struct cairn_error *handle_setting(struct tui_app *app, struct tui_key key)
{
	switch (key.code) {
	case ' ':
		app->is_paused = is_growing(app) && !app->is_paused;
		return NULL;
	case 'c':
		app->prompt = is_growing(app) ? TUI_PROMPT_MODE : TUI_PROMPT_NONE;
		return NULL;
	case 'm':
		return toggle_merging(app);
	case 'p':
		return next_counter(app);
	case 'A':
	case 'I':
		return toggle_leaves(app, key.code == 'A' ? CAIRN_LEAVES_BY_ADDRESS : CAIRN_LEAVES_BY_OFFSET);
	case 'f':
		app->options.skiplink = !app->options.skiplink;
		tui_say(app, app->options.skiplink ? "Paths shows a dot for each function with little cost of its own"
						   : "Paths names every function");
		return NULL;
	case '+':
	case '-':
		step_threshold(app, key.code == '+');
		return NULL;
	default:
		return tui_is_usable(app) && tui_screen(app)->key ? tui_screen(app)->key(app, tui_state(app), key)
								  : NULL;
	}
}

struct cairn_error *tui_handle_key(struct tui_app *app, struct tui_key key)
{
	if (key.code == TUI_UNKNOWN_KEY)
		return NULL;
	cairn_text_truncate(&app->message, 0);
	CAIRN_TRY(tui_prepare(app));
	if (app->prompt)
		return tui_answer_prompt(app, key);
	key.code = plain_meaning(key.code);
	enum tui_view view = wanted_view(app, key);
	if (view != TUI_VIEW_COUNT && view != app->options.view)
		return tui_go(app, view, CAIRN_NONE);
	bool is_overlay = app->options.view >= TUI_HELP;
	if (is_overlay && (view == app->options.view || key.code == 'q' || key.code == TUI_ENTER))
		key.code = TUI_ESCAPE;
	switch (key.code) {
	case 'q':
		app->should_quit = true;
		return NULL;
	case TUI_ESCAPE:
		return escape(app);
	case TUI_BACKSPACE:
		if (!tui_screen(app)->back || !tui_is_usable(app) || !tui_screen(app)->back(tui_state(app)))
			tui_go_back(app);
		return NULL;
	case '/':
		cairn_text_truncate(&app->search, 0);
		app->prompt = TUI_PROMPT_SEARCH;
		return NULL;
	case 'N':
		return tui_find(app, true);
	case 'w':
		tui_ask_for_path(app);
		return NULL;
	case TUI_CONTROL('l'):
		tui_terminal_distrust();
		return NULL;
	default:
		return handle_setting(app, key);
	}
}
