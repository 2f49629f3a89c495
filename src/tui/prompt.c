/* Questions in the last line: what to search for, where to save, and which mode. */
#include <unistr.h>

#include "base/file.h"
#include "formats/native/writer.h"
#include "tui/app.h"

/* Returns whether @key is one that edits. */
static bool edit(struct cairn_text *text, struct tui_key key)
{
	const uint8_t *start = (const uint8_t *)cairn_text_get(text);
	if (key.code == TUI_CONTROL('u')) {
		cairn_text_truncate(text, 0);
	} else if (key.code == TUI_BACKSPACE) {
		ucs4_t last;
		const uint8_t *end = u8_prev(&last, start + text->bytes.count, start);
		cairn_text_truncate(text, end ? end - start : 0);
	} else if (key.code >= ' ' && key.code < TUI_UP) {
		uint8_t bytes[4];
		int size = u8_uctomb(bytes, key.code, sizeof(bytes));
		cairn_text_add(text, (const char *)bytes, CAIRN_MAX(size, 0));
	} else {
		return false;
	}
	return true;
}

struct cairn_error *tui_find(struct tui_app *app, bool next)
{
	bool found = false;
	if (!app->search.bytes.count)
		return NULL;
	if (tui_is_usable(app) && tui_screen(app)->find)
		CAIRN_TRY(tui_screen(app)->find(app, tui_state(app), next, &found));
	if (!found)
		tui_say(app, "No match on this screen");
	return NULL;
}

static struct cairn_error *answer_search(struct tui_app *app, struct tui_key key)
{
	if (edit(&app->search, key))
		return tui_find(app, false);
	if (key.code == TUI_F3 || key.code == TUI_DOWN || key.code == '\t')
		return tui_find(app, true);
	if (key.code == TUI_ESCAPE)
		cairn_text_truncate(&app->search, 0);
	app->prompt = TUI_PROMPT_NONE;
	return NULL;
}

void tui_ask_for_path(struct tui_app *app)
{
	cairn_text_truncate(&app->path, 0);
	cairn_text_printf(&app->path, "top.cairn");
	for (unsigned number = 2; !app->path.failed && access(cairn_text_get(&app->path), F_OK) == 0; number++) {
		cairn_text_truncate(&app->path, 0);
		cairn_text_printf(&app->path, "top-%u.cairn", number);
	}
	app->prompt = TUI_PROMPT_SAVE;
}

static struct cairn_error *write_profile(const struct cairn_profile *profile, const char *path)
{
	CAIRN_SCOPED(cairn_output) output = { 0 };
	if (strcmp(path, "-") == 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "standard output is this screen");
	CAIRN_TRY(cairn_output_open(&output, path));
	CAIRN_TRY(cairn_native_write(profile, output.file));
	return cairn_output_commit(&output);
}

/* A failure leaves everything as it was, so that the user can try another place. */
static void save(struct tui_app *app)
{
	const char *path = cairn_text_get(&app->path);
	tui_show_busy(app);
	CAIRN_AUTO(cairn_error) err = write_profile(app->profile, path);
	if (err)
		tui_say(app, "Not saved: %s", err->message);
	else
		tui_say(app, "Saved %s samples as %s%s", cairn_format_count(app->profile->total_count).text, path,
			!app->feed || app->has_ended || app->options.accumulate ? ""
										: " (this interval; c a keeps more)");
	app->is_alert = err != NULL;
}

static void answer_save(struct tui_app *app, struct tui_key key)
{
	if (edit(&app->path, key) || (key.code != TUI_ENTER && key.code != TUI_ESCAPE))
		return;
	app->prompt = TUI_PROMPT_NONE;
	if (key.code == TUI_ESCAPE || !app->path.bytes.count || app->path.failed)
		return;
	if (access(cairn_text_get(&app->path), F_OK) == 0)
		app->prompt = TUI_PROMPT_REPLACE;
	else
		save(app);
}

struct cairn_error *tui_answer_prompt(struct tui_app *app, struct tui_key key)
{
	switch (app->prompt) {
	case TUI_PROMPT_SEARCH:
		return answer_search(app, key);
	case TUI_PROMPT_SAVE:
		answer_save(app, key);
		return NULL;
	case TUI_PROMPT_REPLACE:
		app->prompt = key.code == 'y' ? TUI_PROMPT_NONE : TUI_PROMPT_SAVE;
		if (key.code == 'y')
			save(app);
		return NULL;
	default:
		app->prompt = TUI_PROMPT_NONE;
		if (key.code != TUI_ESCAPE)
			app->options.accumulate = key.code != 'd';
		return NULL;
	}
}
