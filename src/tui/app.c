/* The main loop, and what becomes of the samples that a feed hands over. */
#include "tui/app.h"

#include <stdarg.h>

#include "base/clock.h"
#include "profile/merge.h"

/* Accumulated samples take ever longer to analyse. Resting this many times as long keeps that at 1% of a core. */
#define REST_FACTOR 100
#define MAX_REST_NS (30 * CAIRN_NS_PER_SECOND)
#define MANY_NODES 500000
#define MAX_HISTORY 1000

static void tui_app_clear(struct tui_app *app)
{
	tui_terminal_close();
	for (size_t view = 0; view < TUI_VIEW_COUNT; view++) {
		if (app->states[view] && tui_screens[view]->clear)
			tui_screens[view]->clear(app->states[view]);
		free(app->states[view]);
	}
	tui_model_clear(&app->model);
	cairn_profile_free(app->profile);
	cairn_page_clear(&app->canvas.page);
	cairn_vec_clear(&app->history);
	cairn_text_clear(&app->scope.owner);
	cairn_text_clear(&app->search);
	cairn_text_clear(&app->path);
	cairn_text_clear(&app->message);
}

void tui_say(struct tui_app *app, const char *format, ...)
{
	cairn_text_truncate(&app->message, 0);
	app->is_alert = false;
	va_list args;
	va_start(args, format);
	cairn_text_vprintf(&app->message, format, args);
	va_end(args);
}

void tui_show_busy(struct tui_app *app)
{
	if (app->profile->stacks.nodes.count < MANY_NODES)
		return;
	tui_terminal_write(0, app->canvas.y, TUI_INK_ALERT, " Working... "); // the last line was the last drawn
	tui_terminal_show();
}

struct cairn_error *tui_rebuild(struct tui_app *app)
{
	int64_t start = cairn_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	tui_model_clear(&app->model);
	memset(app->is_current, 0, sizeof(app->is_current));
	CAIRN_AUTO(cairn_error) err = tui_model_init(&app->model, app->profile, &app->scope);
	int64_t rest = (cairn_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) * REST_FACTOR;
	app->rested = cairn_clock_ns(CLOCK_MONOTONIC) + CAIRN_MIN(rest, MAX_REST_NS);
	// A stream may yet announce the event that -e names.
	if (err && err->kind == CAIRN_ERROR_USAGE && app->feed && !app->has_ended && !app->profile->samples.count) {
		tui_model_clear(&app->model);
		return NULL;
	}
	// The main event is the first with samples, which must not change from one interval to the next.
	if (!err && app->model.selection.rows)
		app->scope.event = app->model.selection.event;
	return CAIRN_MOVE(err);
}

struct cairn_error *tui_prepare(struct tui_app *app)
{
	const struct tui_screen *screen = tui_screen(app);
	if (!tui_is_usable(app))
		return NULL;
	if (!app->is_current[app->options.view] && screen->update)
		CAIRN_TRY(screen->update(app, tui_state(app)));
	if (!app->is_entered && screen->enter)
		CAIRN_TRY(screen->enter(app, tui_state(app)));
	app->is_current[app->options.view] = app->is_entered = true;
	return NULL;
}

struct cairn_error *tui_go(struct tui_app *app, enum tui_view view, uint32_t function)
{
	const struct tui_screen *screen = tui_screen(app);
	uint32_t left = tui_is_usable(app) && screen->function ? screen->function(app, tui_state(app)) : CAIRN_NONE;
	// A screen that names the next function has said in `subject` what it is to come back to.
	if (left != CAIRN_NONE && (function == CAIRN_NONE || view != app->options.view))
		app->subject = app->model.keys[left];
	if (app->history.count == MAX_HISTORY)
		memmove(app->history.items, app->history.items + 1, --app->history.count * sizeof(*app->history.items));
	if (app->options.view < TUI_HELP)
		CAIRN_TRY(cairn_vec_push(&app->history, (struct tui_place){ app->options.view, app->subject }));
	if (function != CAIRN_NONE)
		app->subject = app->model.keys[function];
	app->options.view = view;
	app->is_entered = false;
	return NULL;
}

void tui_go_back(struct tui_app *app)
{
	if (!app->history.count)
		return;
	struct tui_place place = app->history.items[--app->history.count];
	app->options.view = place.view;
	app->subject = place.subject;
	app->is_entered = false;
}

/* Consumes @batch. */
static struct cairn_error *adopt(struct tui_app *app, struct cairn_profile *batch, bool adds)
{
	CAIRN_AUTO(cairn_profile) spent = batch;
	if (adds) {
		struct cairn_merge_options options = { .detail = CAIRN_DETAIL_ADDRESS, .same_run = true };
		CAIRN_TRY(cairn_profile_merge(app->profile, batch, &options));
	} else {
		app->has_dropped |= app->profile->samples.count > 0;
		spent = app->profile;
		app->profile = batch;
	}
	return tui_rebuild(app);
}

/* Take from the feed if it is time to, and set *@is_new if that changes what is shown. */
static struct cairn_error *refresh(struct tui_app *app, bool *is_new)
{
	if (!app->feed || app->has_ended)
		return NULL;
	bool has_ended = tui_feed_poll(app->feed), is_plain = tui_is_plain(&app->canvas);
	bool rests = !has_ended && !is_plain && cairn_clock_ns(CLOCK_MONOTONIC) < app->rested;
	if (app->is_paused ? app->options.accumulate || has_ended : app->options.accumulate && rests)
		return NULL;
	CAIRN_AUTO(cairn_profile) batch = tui_feed_take(app->feed);
	app->has_ended = has_ended;
	if (!batch)
		return NULL;
	if (app->is_paused) {
		app->has_dropped = true;
		return NULL;
	}
	*is_new = true;
	// A stream comes in bursts, and on the screen the last moments of any source would be too few to stand alone.
	app->is_waiting = !app->feed->session && !batch->samples.count && !has_ended;
	if (app->is_waiting && !is_plain && app->profile->samples.count && !app->options.accumulate)
		return NULL;
	return adopt(app, CAIRN_MOVE(batch), app->options.accumulate || (has_ended && !is_plain));
}

static int feed_fd(const struct tui_app *app)
{
	return app->feed && !app->has_ended ? app->feed->ready[0] : -1;
}

static bool has_failed(const struct tui_app *app)
{
	return app->has_ended && app->feed->error;
}

static struct cairn_error *print_frames(struct tui_app *app)
{
	if (!app->feed)
		return tui_draw(app);
	while (!app->has_ended && !ferror(app->options.frames)) {
		if (!tui_wait(feed_fd(app)))
			tui_feed_stop(app->feed);
		bool is_new = false;
		CAIRN_TRY(refresh(app, &is_new));
		if (is_new && !(has_failed(app) && !app->profile->samples.count))
			CAIRN_TRY(tui_draw(app));
	}
	return NULL;
}

static struct cairn_error *interact(struct tui_app *app)
{
	CAIRN_TRY(tui_terminal_open(&app->options.style));
	do {
		// Keys that have piled up are all seen to before the next picture.
		for (struct tui_key key; !app->should_quit && tui_terminal_key(&key);) {
			if (!app->is_entered) // what a key does depends on the layout
				CAIRN_TRY(tui_draw(app));
			CAIRN_TRY(tui_handle_key(app, key));
		}
		bool is_new = false;
		CAIRN_TRY(refresh(app, &is_new));
		if (app->should_quit || (has_failed(app) && !app->profile->samples.count))
			break;
		if (is_new && has_failed(app)) {
			tui_say(app, "%s", app->feed->error->message);
			app->is_alert = true;
		}
		CAIRN_TRY(tui_draw(app));
	} while (tui_wait(feed_fd(app)));
	return NULL;
}

struct cairn_error *tui_run(const struct tui_options *options, struct cairn_profile *profile, struct tui_feed *feed)
{
	CAIRN_SCOPED(tui_app) app = {
		.options = *options,
		.canvas.page = { options->frames, { .unicode = !options->frames && options->style.unicode } },
		.scope = { options->filter, options->shape, options->leaves, CAIRN_NONE, CAIRN_NONE },
		.profile = profile,
		.feed = feed,
	};
	for (size_t view = 0; view < TUI_VIEW_COUNT; view++)
		if (!(app.states[view] = cairn_allocate(tui_screens[view]->size, 1)))
			return cairn_error_no_memory();
	if (!profile)
		CAIRN_TRY(cairn_profile_new(&app.profile));
	CAIRN_TRY(tui_rebuild(&app));
	if (!feed && !app.model.events.count)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events, so there is nothing to show");
	if (!options->frames)
		return interact(&app);
	CAIRN_TRY(print_frames(&app));
	if (!has_failed(&app))
		CAIRN_VEC_EACH(warning, &app.model.quality.warnings)
			options->warn("%s", *warning);
	return NULL;
}
