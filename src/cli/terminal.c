#include "cli/terminal.h"

#include <langinfo.h>
#include <stdarg.h>
#include <sys/ioctl.h>

#include "base/clock.h"

#define DEFAULT_WIDTH 80
#define ERASE_LINE "\r\033[K"

static bool takes_escapes(FILE *out)
{
	const char *terminal = getenv("TERM");
	return isatty(fileno(out)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

struct cairn_style cli_style(FILE *out)
{
	if (!isatty(fileno(out)))
		return (struct cairn_style){ 0 };
	struct winsize size = { 0 };
	const char *no_color = getenv("NO_COLOR"), *columns = getenv("COLUMNS");
	long width = columns ? strtol(columns, NULL, 10) : 0;
	if (width <= 0 || width > UINT16_MAX)
		width = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
	return (struct cairn_style){
		.width = width,
		.color = takes_escapes(out) && !(no_color && *no_color),
		.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
	};
}

void cli_wrap(FILE *out, const char *safe, size_t column, size_t width)
{
	while (width > column) {
		size_t columns, size = cairn_text_fit(safe, width - column, &columns);
		if (!safe[size])
			break;
		const char *space = memrchr(safe, ' ', size + 1);
		space = space ? space : strchr(safe, ' ');
		if (!space)
			break;
		fprintf(out, "%.*s\n%*s", (int)(space - safe), safe, (int)column, "");
		safe = space + 1;
	}
	fprintf(out, "%s\n", safe);
}

static void say(const char *label, const char *escape, const char *raw, bool wraps)
{
	struct cairn_style style = cli_style(stderr);
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	cairn_text_add_safe(&safe, raw);
	fflush(stdout);
	fprintf(stderr, "%s%s:%s ", style.color ? escape : "", label, style.color ? "\033[0m" : "");
	cli_wrap(stderr, safe.failed ? "out of memory" : cairn_text_get(&safe), strlen(label) + 2,
		 wraps ? style.width : 0);
}

CAIRN_PRINTF(3, 0) static void say_formatted(const char *label, const char *escape, const char *format, va_list args)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	cairn_text_vprintf(&text, format, args);
	say(label, escape, text.failed ? "out of memory" : cairn_text_get(&text), true);
}

void cli_note(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	say_formatted("note", "\033[36m", format, args);
	va_end(args);
}

void cli_warn(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	say_formatted("warning", "\033[1;33m", format, args);
	va_end(args);
}

void cli_print_error(const struct cairn_error *err)
{
	say("cairn", "\033[1;31m", err->message, false);
}

static struct cairn_error *draw_progress(void *context, uint64_t done, uint64_t total,
					 bool *stop __attribute__((unused)))
{
	struct cli_progress *progress = context;
	int64_t now = cairn_clock_ns(CLOCK_MONOTONIC);
	if (now < progress->next)
		return NULL;
	progress->next = now + CAIRN_NS_PER_SECOND / 10;
	progress->is_shown = true;
	if (total)
		fprintf(stderr, ERASE_LINE "loading: %.0f%% of %.1f MB", cairn_percent((int64_t)done, total),
			(double)total / 1e6);
	else
		fprintf(stderr, ERASE_LINE "loading: %.1f MB", (double)done / 1e6);
	return NULL;
}

struct cairn_watcher cli_progress_start(struct cli_progress *progress)
{
	*progress = (struct cli_progress){ .next = cairn_clock_ns(CLOCK_MONOTONIC) + CAIRN_NS_PER_SECOND };
	return (struct cairn_watcher){ takes_escapes(stderr) ? draw_progress : NULL, progress };
}

void cli_progress_clear(struct cli_progress *progress)
{
	if (progress->is_shown)
		fputs(ERASE_LINE, stderr);
	progress->is_shown = false;
}
