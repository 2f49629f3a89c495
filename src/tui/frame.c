/* What surrounds every screen: the header, the tabs and the last line. */
#include <limits.h>

#include "analysis/mismatch.h"
#include "tui/app.h"

#define PLAIN_WIDTH 120 // only sets the widths of columns

static void describe_state(const struct tui_app *app, struct cairn_text *text)
{
	const struct tui_feed *feed = app->feed;
	if (!feed)
		return;
	if (app->has_ended && feed->status)
		cairn_text_printf(text, "ended with status %d", feed->status);
	else if (app->has_ended)
		cairn_text_printf(text, feed->error ? "failed" : "ended");
	else if (app->options.accumulate)
		cairn_text_printf(text, "accumulating");
	else
		cairn_text_printf(text, "delta %g s", (double)feed->interval / CAIRN_NS_PER_SECOND);
	if (app->has_ended && app->has_dropped)
		cairn_text_printf(text, ", last part only");
	else if (app->is_paused || app->is_waiting)
		cairn_text_printf(text, app->is_paused ? ", paused" : ", no new samples");
}

static void add_counter(struct tui_app *app)
{
	struct tui_canvas *canvas = &app->canvas;
	const struct cairn_selection *selection = &app->model.selection;
	const struct cairn_profile *profile = selection->profile;
	tui_add(canvas, CAIRN_INK_BOLD, cairn_profile_text(profile, profile->events.items[selection->event].name));
	if (app->scope.cpu != CAIRN_NONE)
		tui_printf(canvas, CAIRN_INK_BOLD, " on CPU %u", app->scope.cpu);
	CAIRN_SCOPED(cairn_text) cost = { 0 };
	cairn_add_cost_words(&cost, selection, selection->total);
	canvas->page.line.failed |= cost.failed;
	tui_printf(canvas, CAIRN_INK_PLAIN, ": %s", cairn_text_get(&cost));
	if (cairn_selection_has_counts(selection) && selection->total.count != app->model.event_count)
		tui_printf(canvas, CAIRN_INK_DIM, " (%.1f%% of all)",
			   cairn_percent((int64_t)selection->total.count, app->model.event_count));
}

/* Add @text at the right edge, or in a plain frame after a gap. */
static void add_last(struct tui_canvas *canvas, int ink, const char *text)
{
	size_t room = tui_room(canvas), width = tui_measure(canvas, text);
	if (tui_is_plain(canvas)) {
		tui_spaces(canvas, 2);
		tui_add(canvas, ink, text);
	} else if (room > 8) {
		width = CAIRN_MIN(width, room - 2);
		tui_spaces(canvas, room - width);
		tui_field(canvas, ink, text, width);
	}
}

static struct cairn_error *draw_counter(struct tui_app *app, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	CAIRN_SCOPED(cairn_text) state = { 0 };
	describe_state(app, &state);
	// The state matters more than the end of a long event name.
	struct tui_area left =
		tui_cut_left(&area, CAIRN_MAX(area.width - (state.bytes.count ? (int)state.bytes.count + 2 : 0), 0));
	tui_line(canvas, left, 0, CAIRN_INK_PLAIN);
	if (app->model.events.count)
		add_counter(app);
	else
		tui_add(canvas, CAIRN_INK_BOLD, "cairn top");
	if (tui_is_plain(canvas)) {
		add_last(canvas, CAIRN_INK_PLAIN, cairn_text_get(&state));
	} else {
		add_last(canvas, CAIRN_INK_CYAN, app->options.title);
		tui_line(canvas, area, 0, CAIRN_INK_PLAIN);
		tui_spaces(canvas, 2);
		tui_add(canvas, app->is_paused || app->has_ended ? TUI_INK_ALERT : CAIRN_INK_GREEN,
			cairn_text_get(&state));
	}
	return cairn_text_error(&state);
}

static void draw_quality(struct tui_app *app, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	const struct cairn_quality *quality = &app->model.quality;
	const struct {
		uint64_t count;
		const char *what;
	} doubts[] = { { app->profile->counters[CAIRN_COUNTER_LOST_SAMPLES], "lost, " },
		       { quality->truncated, "truncated, " },
		       { quality->unnamed, "unnamed" } };
	tui_line(canvas, area, 0, CAIRN_INK_PLAIN);
	for (size_t i = 0; i < CAIRN_COUNT(doubts); i++)
		tui_printf(canvas, doubts[i].count ? CAIRN_INK_YELLOW : CAIRN_INK_DIM, "%s %s",
			   cairn_format_count(doubts[i].count).text, doubts[i].what);
	if (app->scope.owner_kind) {
		tui_spaces(canvas, 2);
		tui_printf(canvas, TUI_INK_ALERT, "only %s", cairn_text_get(&app->scope.owner));
	}
	if (quality->warnings.count) {
		tui_printf(canvas, CAIRN_INK_RED, "  %zu warning%s%s", quality->warnings.count,
			   quality->warnings.count == 1 ? "" : "s", tui_is_plain(canvas) ? "" : " (!)");
		tui_printf(canvas, CAIRN_INK_YELLOW, ": %s", quality->warnings.items[0]);
	} else if (!cairn_cost_is_zero(app->model.selection.idle)) {
		tui_add(canvas, CAIRN_INK_DIM, "  threads that never ran need --idle");
	}
}

static void draw_tabs(struct tui_app *app, struct tui_area area)
{
	struct tui_canvas *canvas = &app->canvas;
	for (enum tui_view view = 0; view < TUI_HELP; view++) {
		const char *title = tui_screens[view]->title;
		app->tabs[view] = tui_cut_left(&area, (int)strlen(title) + 4);
		tui_line(canvas, app->tabs[view], 0, view == app->options.view ? TUI_INK_LABEL : CAIRN_INK_PLAIN);
		tui_printf(canvas, CAIRN_INK_CYAN, " %d ", view + 1);
		tui_add(canvas, CAIRN_INK_PLAIN, title);
	}
}

static void add_hints(struct tui_canvas *canvas, const char *hints, size_t reserved)
{
	for (const char *at = hints; *at; at += *at == '|') {
		int key = (int)strcspn(at, " "), length = (int)strcspn(at, "|");
		if (tui_room(canvas) < length + 2 + reserved)
			return;
		tui_printf(canvas, CAIRN_INK_BOLD, "%.*s", key, at);
		tui_printf(canvas, TUI_INK_LABEL, "%.*s ", length - key, at + key);
		tui_spaces(canvas, 1);
		at += length;
	}
}

static void add_typed(struct tui_canvas *canvas, const char *label, const struct cairn_text *text)
{
	const char *typed = cairn_text_get(text);
	tui_add(canvas, CAIRN_INK_BOLD, label);
	if (tui_room(canvas) > 2 && tui_measure(canvas, typed) >= tui_room(canvas))
		tui_field(canvas, CAIRN_INK_PLAIN, typed, tui_room(canvas) - 2);
	else
		tui_add(canvas, CAIRN_INK_PLAIN, typed);
	tui_add(canvas, TUI_INK_CURSOR, " ");
	tui_spaces(canvas, 2);
}

static void draw_last_line(struct tui_app *app, struct tui_area area)
{
	static const char always[] = "? Help|q Quit";
	struct tui_canvas *canvas = &app->canvas;
	tui_line(canvas, area, 0, CAIRN_INK_PLAIN);
	if (app->prompt == TUI_PROMPT_SEARCH)
		add_typed(canvas, "Search: ", &app->search);
	else if (app->prompt == TUI_PROMPT_SAVE)
		add_typed(canvas, "Save as: ", &app->path);
	else if (app->prompt == TUI_PROMPT_REPLACE)
		tui_printf(canvas, TUI_INK_ALERT, "Replace %s? (y/n)", cairn_text_get(&app->path));
	else if (app->prompt == TUI_PROMPT_MODE)
		add_hints(canvas, "d Delta: the last interval|a Accumulate: everything from now on", 0);
	if (app->message.bytes.count) {
		tui_add(canvas, app->is_alert ? TUI_INK_ALERT : CAIRN_INK_BOLD, cairn_text_get(&app->message));
	} else if (!app->prompt && app->options.view >= TUI_HELP) {
		add_hints(canvas, "Esc Back|j/k Scroll", 0);
	} else if (!app->prompt) {
		size_t reserved = sizeof(always) + 2;
		add_hints(canvas, app->search.bytes.count ? "N Next match" : "", reserved);
		add_hints(canvas, tui_screen(app)->hints, reserved);
		add_hints(canvas, app->feed && !app->has_ended ? "Space Pause|c Mode" : "", reserved);
		add_hints(canvas, "/ Search|w Save", reserved);
		add_hints(canvas, always, 0);
	}
}

static struct cairn_error *explain_emptiness(struct tui_app *app, struct tui_area area)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	bool is_growing = app->feed && !app->has_ended;
	if (!app->model.events.count)
		cairn_text_printf(&text, is_growing ? "Waiting for samples" : "No samples");
	else if (app->scope.owner_kind)
		cairn_text_printf(&text, "No samples of %s: Esc shows all", cairn_text_get(&app->scope.owner));
	else if (app->scope.cpu != CAIRN_NONE)
		cairn_text_printf(&text, "No samples on this CPU: m merges all");
	else if (!cairn_cost_is_zero(app->model.selection.idle))
		cairn_text_printf(&text, "No thread has run: --idle shows where they wait");
	else if (is_growing && !app->profile->samples.count)
		cairn_text_printf(&text, "No samples in this interval");
	else
		CAIRN_TRY(cairn_explain_mismatch(&app->model.selection, &app->scope.filter, &text));
	tui_paragraph(&app->canvas, area, 1, CAIRN_INK_PLAIN, cairn_text_get(&text));
	return cairn_text_error(&text);
}

struct cairn_error *tui_draw(struct tui_app *app)
{
	struct tui_canvas *canvas = &app->canvas;
	bool is_plain = tui_is_plain(canvas);
	CAIRN_TRY(tui_prepare(app));
	struct tui_area area = is_plain ? (struct tui_area){ 0, 0, PLAIN_WIDTH, INT_MAX } : tui_terminal_erase();
	struct tui_area last = tui_cut_bottom(&area, 1);
	CAIRN_TRY(draw_counter(app, tui_cut_top(&area, 1)));
	draw_quality(app, tui_cut_top(&area, 1));
	if (is_plain)
		tui_line(canvas, area, 0, CAIRN_INK_PLAIN);
	else
		draw_tabs(app, tui_cut_top(&area, 1));
	CAIRN_TRY(tui_is_usable(app) ? tui_screen(app)->draw(app, tui_state(app), area) : explain_emptiness(app, area));
	if (is_plain) {
		tui_end_line(canvas);
		fputs("---\n", canvas->page.out);
		fflush(canvas->page.out);
	} else {
		draw_last_line(app, last);
		tui_terminal_show();
	}
	return cairn_page_error(&canvas->page);
}
