#include "tui/canvas.h"

#include <stdarg.h>

#include "tui/terminal.h"

struct tui_area tui_cut_top(struct tui_area *area, int rows)
{
	struct tui_area part = *area;
	part.height = CAIRN_MIN(rows, area->height);
	area->y += part.height;
	area->height -= part.height;
	return part;
}

struct tui_area tui_cut_bottom(struct tui_area *area, int rows)
{
	struct tui_area part = *area;
	*area = tui_cut_top(&part, CAIRN_MAX(part.height - rows, 0));
	return part;
}

struct tui_area tui_cut_left(struct tui_area *area, int columns)
{
	struct tui_area part = *area;
	part.width = CAIRN_MIN(columns, area->width);
	area->x += part.width;
	area->width -= part.width;
	return part;
}

void tui_end_line(struct tui_canvas *canvas)
{
	if (canvas->in_line && tui_is_plain(canvas))
		cairn_page_end_line(&canvas->page);
	canvas->in_line = false;
}

void tui_line(struct tui_canvas *canvas, struct tui_area area, int row, int ink)
{
	struct cairn_page *page = &canvas->page;
	tui_end_line(canvas);
	canvas->in_line = true;
	if (tui_is_plain(canvas))
		return;
	canvas->x = area.x;
	canvas->y = area.y + row;
	canvas->ink = ink;
	page->column = page->spaces = 0;
	page->style.width = CAIRN_MAX(area.width, 1);
	page->is_cut = row < 0 || row >= area.height || area.width <= 0;
	if (!page->is_cut)
		tui_terminal_fill(canvas->x, canvas->y, area.width, ink);
}

/* On the terminal, the page only lays out each piece. This skips the spaces before it and gives its column. */
static int begin_piece(struct tui_canvas *canvas)
{
	struct cairn_page *page = &canvas->page;
	if (!tui_is_plain(canvas)) {
		page->column += page->spaces;
		page->spaces = 0;
	}
	return canvas->x + (int)page->column;
}

static void end_piece(struct tui_canvas *canvas, int x, int ink)
{
	struct cairn_page *page = &canvas->page;
	if (tui_is_plain(canvas) || !page->line.bytes.count)
		return;
	tui_terminal_write(x, canvas->y, canvas->ink == CAIRN_INK_PLAIN ? ink : canvas->ink,
			   cairn_text_get(&page->line));
	cairn_text_truncate(&page->line, 0);
}

void tui_add(struct tui_canvas *canvas, int ink, const char *text)
{
	int x = begin_piece(canvas);
	cairn_page_add(&canvas->page, CAIRN_INK_PLAIN, text);
	end_piece(canvas, x, ink);
}

void tui_printf(struct tui_canvas *canvas, int ink, const char *format, ...)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	va_list args;
	va_start(args, format);
	cairn_text_vprintf(&text, format, args);
	va_end(args);
	canvas->page.line.failed |= text.failed;
	tui_add(canvas, ink, cairn_text_get(&text));
}

void tui_field(struct tui_canvas *canvas, int ink, const char *text, size_t width)
{
	int x = begin_piece(canvas);
	cairn_page_field(&canvas->page, CAIRN_INK_PLAIN, text, CAIRN_MIN(width, tui_room(canvas)));
	end_piece(canvas, x, ink);
	tui_spaces(canvas, 1);
}

void tui_name(struct tui_canvas *canvas, int ink, const char *name, size_t width)
{
	tui_field(canvas, ink, cairn_page_brief(&canvas->page, name, width), width);
}

void tui_share(struct tui_canvas *canvas, double percent)
{
	// Only -100.0 is too wide for a decimal.
	tui_printf(canvas, percent == 0 ? CAIRN_INK_DIM : cairn_ink_of_share(percent), "%5.*f%%", percent > -99.95,
		   percent);
	tui_spaces(canvas, 1);
}

void tui_bar(struct tui_canvas *canvas, double percent, size_t width)
{
	int x = begin_piece(canvas);
	cairn_page_bar(&canvas->page, CAIRN_INK_PLAIN, percent, width);
	end_piece(canvas, x, cairn_ink_of_share(percent));
	tui_spaces(canvas, 1);
}

int tui_paragraph(struct tui_canvas *canvas, struct tui_area area, int row, int ink, const char *text)
{
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	cairn_text_add_safe(&safe, text);
	canvas->page.line.failed |= safe.failed;
	for (const char *at = cairn_text_get(&safe); *at; at += *at == ' ') {
		size_t columns, length = cairn_text_fit(at, CAIRN_MAX(area.width, 2), &columns);
		const char *space = at[length] ? memrchr(at, ' ', length + 1) : NULL;
		length = space ? (size_t)(space - at) : length;
		tui_line(canvas, area, row++, CAIRN_INK_PLAIN);
		tui_printf(canvas, ink, "%.*s", (int)length, at);
		at += length;
	}
	return row;
}
