#include "views/page.h"

#include <math.h>
#include <stdarg.h>
#include <unistr.h>

#include "analysis/short_name.h"

static const char *const escapes[] = {
	[CAIRN_INK_BOLD] = "\033[1m",    [CAIRN_INK_DIM] = "\033[2m",    [CAIRN_INK_RED] = "\033[31m",
	[CAIRN_INK_YELLOW] = "\033[33m", [CAIRN_INK_GREEN] = "\033[32m", [CAIRN_INK_CYAN] = "\033[36m",
};

static const char *ellipsis(const struct cairn_page *page)
{
	return page->style.unicode ? "…" : "~";
}

static void add_string(struct cairn_page *page, const char *text)
{
	cairn_text_add(&page->line, text, strlen(text));
}

size_t cairn_page_room(const struct cairn_page *page)
{
	size_t used = page->column + page->spaces;
	return page->style.width ? page->style.width - CAIRN_MIN(used, page->style.width) : SIZE_MAX;
}

static void write_spaces(struct cairn_page *page)
{
	static const char blanks[] = "                                                                ";
	page->column += page->spaces;
	for (size_t count; (count = CAIRN_MIN(page->spaces, sizeof(blanks) - 1)); page->spaces -= count)
		cairn_text_add(&page->line, blanks, count);
}

static void add_safe(struct cairn_page *page, enum cairn_ink ink, const char *safe)
{
	size_t room = cairn_page_room(page), columns = 0, size = strlen(safe);
	if (page->is_cut || !size || !room)
		return;
	page->is_cut = page->style.width && cairn_text_fit(safe, room, &columns) < size;
	if (page->is_cut)
		size = cairn_text_fit(safe, room - 1, &columns);
	write_spaces(page);
	page->column += columns;
	bool colored = page->style.color && ink != CAIRN_INK_PLAIN;
	add_string(page, colored ? escapes[ink] : "");
	cairn_text_add(&page->line, safe, size);
	add_string(page, page->is_cut ? ellipsis(page) : "");
	add_string(page, colored ? "\033[0m" : "");
}

static const char *make_safe(struct cairn_page *page, const char *text)
{
	cairn_text_truncate(&page->safe, 0);
	cairn_text_add_safe(&page->safe, text);
	return cairn_text_get(&page->safe);
}

void cairn_page_add(struct cairn_page *page, enum cairn_ink ink, const char *text)
{
	add_safe(page, ink, make_safe(page, text));
}

void cairn_page_printf(struct cairn_page *page, enum cairn_ink ink, const char *format, ...)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	va_list args;
	va_start(args, format);
	cairn_text_vprintf(&text, format, args);
	va_end(args);
	page->line.failed |= text.failed;
	cairn_page_add(page, ink, cairn_text_get(&text));
}

size_t cairn_page_measure(struct cairn_page *page, const char *text)
{
	return cairn_text_width(make_safe(page, text));
}

void cairn_page_field(struct cairn_page *page, enum cairn_ink ink, const char *text, size_t width)
{
	const char *safe = make_safe(page, text);
	size_t columns = cairn_text_width(safe);
	if (page->style.width && width && columns > width) {
		// Both ends matter, but paths and scoped names say most at the end.
		size_t tail_width = (width - 1) * 2 / 3, head_columns, skipped;
		size_t head = cairn_text_fit(safe, width - 1 - tail_width, &head_columns);
		const char *tail = safe + cairn_text_fit(safe, columns - tail_width, &skipped);
		if (skipped < columns - tail_width)
			tail += u8_strmblen((const uint8_t *)tail);
		cairn_text_truncate(&page->raw, 0);
		cairn_text_printf(&page->raw, "%.*s%s%s", (int)head, safe, ellipsis(page), tail);
		safe = cairn_text_get(&page->raw);
		columns = cairn_text_width(safe);
	}
	add_safe(page, ink, safe);
	cairn_page_spaces(page, width - CAIRN_MIN(columns, width));
}

const char *cairn_page_brief(struct cairn_page *page, const char *name, size_t room)
{
	if (!page->style.width || cairn_page_measure(page, name) <= room)
		return name;
	cairn_text_truncate(&page->brief, 0);
	cairn_short_name(&page->brief, name);
	return page->brief.failed ? name : cairn_text_get(&page->brief);
}

void cairn_page_bar(struct cairn_page *page, enum cairn_ink ink, double percent, size_t width)
{
	static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	size_t eighths = (size_t)lround(fmin(fabs(percent), 100) / 100 * 8 * (double)width);
	eighths = page->style.unicode ? eighths : (eighths + 4) / 8 * 8;
	cairn_text_truncate(&page->raw, 0);
	for (size_t i = 0; i < eighths / 8; i++)
		cairn_text_printf(&page->raw, "%s", page->style.unicode ? "█" : "#");
	cairn_text_printf(&page->raw, "%s", parts[eighths % 8]);
	add_safe(page, ink, cairn_text_get(&page->raw));
	cairn_page_spaces(page, width - (eighths + 7) / 8);
}

void cairn_page_end_line(struct cairn_page *page)
{
	cairn_text_add(&page->line, "\n", 1);
	fwrite(cairn_text_get(&page->line), 1, page->line.bytes.count, page->out);
	cairn_text_truncate(&page->line, 0);
	page->column = page->spaces = 0;
	page->is_cut = false;
}

struct cairn_error *cairn_page_error(const struct cairn_page *page)
{
	return page->line.failed || page->raw.failed || page->safe.failed ? cairn_error_no_memory() : NULL;
}

void cairn_page_clear(struct cairn_page *page)
{
	cairn_text_clear(&page->line);
	cairn_text_clear(&page->raw);
	cairn_text_clear(&page->safe);
	cairn_text_clear(&page->brief);
}

enum cairn_ink cairn_ink_of_share(double percent)
{
	percent = fabs(percent);
	return percent > 10    ? CAIRN_INK_RED
	       : percent > 5   ? CAIRN_INK_YELLOW
	       : percent > 2.5 ? CAIRN_INK_GREEN
			       : CAIRN_INK_PLAIN;
}

/* Whether the selection's weights say more than its counts do. */
static bool has_weights(const struct cairn_selection *selection)
{
	const struct cairn_event *event = &selection->profile->events.items[selection->event];
	return !cairn_selection_has_counts(selection) ||
	       (!(event->flags & CAIRN_EVENT_UNWEIGHTED) &&
		(selection->total.count != (uint64_t)selection->total.weight || event->scale ||
		 selection->total.count != selection->magnitude));
}

void cairn_add_cost_words(struct cairn_text *text, const struct cairn_selection *selection, struct cairn_cost cost)
{
	const struct cairn_profile *profile = selection->profile;
	const struct cairn_event *event = &profile->events.items[selection->event];
	const char *unit = cairn_profile_text(profile, event->unit);
	if (has_weights(selection)) {
		bool is_said = cairn_event_nanoseconds(profile, selection->event) > 0 || !*unit ||
			       strcmp(unit, "bytes") == 0 || strcmp(unit, "count") == 0 ||
			       strcmp(unit, cairn_profile_text(profile, event->name)) == 0;
		cairn_text_printf(text, "%s%s%s", cairn_format_weight(profile, selection->event, cost.weight).text,
				  is_said ? "" : " ", is_said ? "" : unit);
	}
	if (cairn_selection_has_counts(selection))
		cairn_text_printf(text, "%s%s sample%s", has_weights(selection) ? " in " : "",
				  cairn_format_count(cost.count).text, cost.count == 1 ? "" : "s");
}

void cairn_page_heading(struct cairn_page *page, const struct cairn_selection *selection)
{
	const struct cairn_profile *profile = selection->profile;
	CAIRN_SCOPED(cairn_text) cost = { 0 };
	cairn_add_cost_words(&cost, selection, selection->total);
	page->line.failed |= cost.failed;
	cairn_page_add(page, CAIRN_INK_BOLD, cairn_profile_text(profile, profile->events.items[selection->event].name));
	cairn_page_printf(page, CAIRN_INK_PLAIN, ": %s", cairn_text_get(&cost));
	if (selection->magnitude != (uint64_t)selection->total.weight)
		cairn_page_printf(page, CAIRN_INK_PLAIN, "; some weights are negative, so 100%% is %s",
				  cairn_format_weight(profile, selection->event, (int64_t)selection->magnitude).text);
	cairn_page_end_line(page);
}
