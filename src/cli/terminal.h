/* Talking to the user: what a stream can show, and messages on standard error. */
#pragma once

#include "formats/source.h"
#include "views/page.h"

/** Width, colour (unless NO_COLOR is set or TERM is dumb) and Unicode if @out is a terminal; else a zeroed style. */
struct cairn_style cli_style(FILE *out);

/** Write @safe and a newline, going on from @column and breaking at spaces to stay within @width, unless that is 0. */
void cli_wrap(FILE *out, const char *safe, size_t column, size_t width);

/* These write one message to standard error. Arguments may be raw bytes. */
void cli_note(const char *format, ...) CAIRN_PRINTF(1, 2);
void cli_warn(const char *format, ...) CAIRN_PRINTF(1, 2);
void cli_print_error(const struct cairn_error *err);

/** Shows how far loading has come, if standard error is a terminal and a second has passed. */
struct cli_progress {
	int64_t next; // when to draw
	bool is_shown;
};

/** Start the clock. The watcher points at @progress. */
struct cairn_watcher cli_progress_start(struct cli_progress *progress);

/** Erase what was shown. */
void cli_progress_clear(struct cli_progress *progress);
