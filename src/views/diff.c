/* A comparison for a terminal, and for a pull request. */
#include "views/diff.h"

#include "views/diff_words.h"
#include "views/grid.h"

#define MAX_CALLERS_SHOWN 8

static const char *const only_in[] = { [CAIRN_BEFORE] = "Vanished", [CAIRN_AFTER] = "New" };

static size_t rows_shown(const struct cairn_diff *diff, size_t limit)
{
	return limit ? CAIRN_MIN(limit, diff->changes.count) : diff->changes.count;
}

static enum cairn_ink ink_of(const struct cairn_change *change)
{
	return change->verdict == CAIRN_SLOWER ? CAIRN_INK_RED : change->verdict ? CAIRN_INK_CYAN : CAIRN_INK_DIM;
}

/* A side that never had the function says so instead of a cost of 0. */
static struct cairn_number side_cell(const struct cairn_diff *diff, const struct cairn_change *change,
				     enum cairn_side side)
{
	struct cairn_number number = cairn_diff_amount(diff, change->self[side], false);
	if (!change->seen[side])
		snprintf(number.text, sizeof(number.text), "%s", cairn_change_presence(change));
	return number;
}

static void print_line(struct cairn_page *page, enum cairn_ink ink, struct cairn_text *text)
{
	cairn_page_add(page, ink, cairn_text_get(text));
	cairn_page_end_line(page);
	cairn_text_truncate(text, 0);
}

static struct cairn_error *print_table(struct cairn_page *page, const struct cairn_diff *diff, size_t shown,
				       struct cairn_text *text)
{
	const struct cairn_column columns[] = {
		{ "Verdict", .is_number = true },    { "Change", .is_number = true }, { "Of whole", .is_number = true },
		{ "Interval", .is_number = true },   { "Before", .is_number = true }, { "After", .is_number = true },
		{ "Function", .is_function = true },
	};
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	for (const struct cairn_change *change = diff->changes.items; shown--; change++) {
		enum cairn_ink ink = change->verdict ? CAIRN_INK_PLAIN : CAIRN_INK_DIM;
		bool has_room = !page->style.width || page->style.width >= 100;
		cairn_diff_add_interval(text, diff, change);
		cairn_grid_add(&grid, ink_of(change), cairn_verdict_name(change->verdict));
		cairn_grid_add(&grid, ink_of(change), cairn_diff_amount(diff, cairn_change_size(change), true).text);
		cairn_grid_add(&grid, ink, has_room ? cairn_diff_relative(diff, change).text : NULL);
		cairn_grid_add(&grid, CAIRN_INK_DIM, cairn_text_get(text));
		cairn_grid_add(&grid, ink, side_cell(diff, change, CAIRN_BEFORE).text);
		cairn_grid_add(&grid, ink, side_cell(diff, change, CAIRN_AFTER).text);
		cairn_grid_add(&grid, ink, cairn_display_name(&diff->display, change->function));
		cairn_text_truncate(text, 0);
	}
	return cairn_grid_print(&grid);
}

static void print_paths(struct cairn_page *page, const struct cairn_diff *diff, size_t shown, struct cairn_text *text)
{
	bool has_title = false;
	for (const struct cairn_change *change = diff->changes.items; shown--; change++) {
		if (!change->caller_count)
			continue;
		if (!has_title) {
			cairn_page_end_line(page);
			cairn_page_add(page, CAIRN_INK_BOLD, "Call paths, with their part of each change");
			cairn_page_end_line(page);
		}
		has_title = true;
		cairn_page_printf(page, ink_of(change), "%5.0f%%  ", 100 * change->carried);
		// The outer callers matter least, so they go first when the line is too long.
		for (size_t callers = MAX_CALLERS_SHOWN;
		     callers &&
		     (!text->bytes.count || cairn_page_measure(page, cairn_text_get(text)) > cairn_page_room(page));
		     callers--) {
			cairn_text_truncate(text, 0);
			cairn_diff_add_path(text, diff, change, callers);
		}
		print_line(page, CAIRN_INK_PLAIN, text);
	}
}

struct cairn_error *cairn_write_diff(struct cairn_page *page, const struct cairn_diff *diff, size_t limit)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	cairn_diff_add_title(&text, diff);
	print_line(page, CAIRN_INK_BOLD, &text);
	if (!diff->shares) {
		cairn_diff_add_whole(&text, diff);
		print_line(page, diff->whole.verdict ? ink_of(&diff->whole) : CAIRN_INK_PLAIN, &text);
	}
	cairn_diff_add_count(&text, diff);
	print_line(page, CAIRN_INK_PLAIN, &text);
	cairn_page_end_line(page);
	CAIRN_TRY(print_table(page, diff, rows_shown(diff, limit), &text));
	print_paths(page, diff, rows_shown(diff, limit), &text);

	bool has_gap = false;
	for (int side = CAIRN_AFTER; side >= CAIRN_BEFORE; side--) {
		cairn_diff_add_only_in(&text, diff, side);
		if (!text.bytes.count)
			continue;
		if (!has_gap)
			cairn_page_end_line(page);
		has_gap = true;
		cairn_page_printf(page, CAIRN_INK_BOLD, "%s: ", only_in[side]);
		print_line(page, CAIRN_INK_PLAIN, &text);
	}
	CAIRN_TRY(cairn_text_error(&text));
	return cairn_page_error(page);
}

struct markdown {
	FILE *out;
	struct cairn_text raw, safe;
};

static void markdown_clear(struct markdown *markdown)
{
	cairn_text_clear(&markdown->raw);
	cairn_text_clear(&markdown->safe);
}

/* Write `raw` as a code span, the one place where Markdown makes no link, mention or markup of it, and empty it. */
static void put_code(struct markdown *markdown, bool in_table)
{
	cairn_text_truncate(&markdown->safe, 0);
	cairn_text_add_safe(&markdown->safe, cairn_text_get(&markdown->raw));
	cairn_text_truncate(&markdown->raw, 0);
	const char *text = cairn_text_get(&markdown->safe);
	if (!*text)
		return;
	size_t fence = 1;
	for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
		fence = CAIRN_MAX(fence, strspn(run, "`") + 1);
	for (size_t i = 0; i < fence; i++)
		fputc('`', markdown->out);
	fputs(fence > 1 ? " " : "", markdown->out);
	for (const char *at = text; *at; at++) {
		// Some renderers pair backslashes up, so one before a bar would undo the bar's escape.
		if (in_table && *at == '|')
			fputs(at > text && at[-1] == '\\' ? " \\" : "\\", markdown->out);
		fputc(*at, markdown->out);
	}
	fputs(fence > 1 ? " " : "", markdown->out);
	while (fence--)
		fputc('`', markdown->out);
}

/* Write `raw`, which holds only our own words and numbers, and empty it. */
static void put_plain(struct markdown *markdown, const char *end)
{
	fprintf(markdown->out, "%s%s", cairn_text_get(&markdown->raw), end);
	cairn_text_truncate(&markdown->raw, 0);
}

/* Write `raw` as it is if it has no character that means something, else as code. */
static void put_sentence(struct markdown *markdown)
{
	const char *text = cairn_text_get(&markdown->raw);
	if (text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789 ,:-")])
		put_code(markdown, false);
	else
		put_plain(markdown, "");
}

static void put_row(struct markdown *markdown, const struct cairn_diff *diff, const struct cairn_change *change)
{
	fprintf(markdown->out, change->verdict ? "| **%s** | " : "| %s | ", cairn_verdict_name(change->verdict));
	cairn_text_printf(&markdown->raw, "%s", cairn_display_name(&diff->display, change->function));
	put_code(markdown, true);
	cairn_text_printf(&markdown->raw, " | %s | ", cairn_diff_amount(diff, cairn_change_size(change), true).text);
	cairn_diff_add_interval(&markdown->raw, diff, change);
	cairn_text_printf(&markdown->raw, " | %s | %s", side_cell(diff, change, CAIRN_BEFORE).text,
			  side_cell(diff, change, CAIRN_AFTER).text);
	put_plain(markdown, " | ");
	if (change->caller_count)
		fprintf(markdown->out, "%.0f%% in ", 100 * change->carried);
	cairn_diff_add_path(&markdown->raw, diff, change, MAX_CALLERS_SHOWN / 2);
	put_code(markdown, true);
	fputs(" |\n", markdown->out);
}

struct cairn_error *cairn_write_diff_markdown(FILE *out, const struct cairn_diff *diff, size_t limit,
					      const cairn_texts *remarks)
{
	CAIRN_SCOPED(markdown) markdown = { .out = out };
	cairn_diff_add_title(&markdown.raw, diff);
	put_sentence(&markdown);
	fputs("\n\n", out);
	if (!diff->shares) {
		cairn_diff_add_whole(&markdown.raw, diff);
		put_plain(&markdown, ". ");
	}
	cairn_diff_add_count(&markdown.raw, diff);
	put_plain(&markdown, ".\n\n| Verdict | Function | Change | Interval | Before | After | Call path |\n"
			     "|---|---|--:|--:|--:|--:|---|\n");
	for (size_t i = 0; i < rows_shown(diff, limit); i++)
		put_row(&markdown, diff, &diff->changes.items[i]);
	for (int side = CAIRN_AFTER; side >= CAIRN_BEFORE; side--) {
		cairn_diff_add_only_in(&markdown.raw, diff, side);
		if (!markdown.raw.bytes.count)
			continue;
		fprintf(out, "\n%s: ", only_in[side]);
		put_code(&markdown, false);
		fputc('\n', out);
	}
	CAIRN_VEC_EACH(remark, remarks) {
		fputs("\n> ", out);
		cairn_text_printf(&markdown.raw, "%s", *remark);
		put_sentence(&markdown);
		fputc('\n', out);
	}
	CAIRN_TRY(cairn_text_error(&markdown.raw));
	return cairn_text_error(&markdown.safe);
}
