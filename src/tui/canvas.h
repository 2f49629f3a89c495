/* Drawing line by line, on the terminal or into a plain frame. All text may be raw bytes. */
#pragma once

#include "views/page.h"

struct tui_area {
	int x, y, width, height;
};

/** These continue enum cairn_ink, and an `int ink` takes either. */
enum tui_ink {
	TUI_INK_HEADING = CAIRN_INK_CYAN + 1,
	TUI_INK_CURSOR,
	TUI_INK_RESTING, // the cursor of a pane that does not have the keys
	TUI_INK_LABEL,
	TUI_INK_MATCH,
	TUI_INK_ALERT,
	TUI_INK_FLAME_KERNEL,
	TUI_INK_FLAME_MARKER,
	TUI_INK_FLAME, // the first of TUI_FLAME_SHADES
};
#define TUI_FLAME_SHADES 8

/** With `page.out` set, lines go there whole and in the order in which they are drawn. */
struct tui_canvas {
	struct cairn_page page;
	int x, y; // where the line starts
	int ink; // of the whole line; unless it is plain, it overrides all others
	bool in_line;
};

static inline bool tui_is_plain(const struct tui_canvas *canvas)
{
	return canvas->page.out != NULL;
}

/** @unicode where the terminal can show it, else @ascii. */
static inline const char *tui_glyph(const struct tui_canvas *canvas, const char *unicode, const char *ascii)
{
	return canvas->page.style.unicode ? unicode : ascii;
}

/** Cut @rows off the top of @area and return them. The other two cut at the bottom and at the left. */
struct tui_area tui_cut_top(struct tui_area *area, int rows);
struct tui_area tui_cut_bottom(struct tui_area *area, int rows);
struct tui_area tui_cut_left(struct tui_area *area, int columns);

static inline bool tui_area_has(struct tui_area area, int x, int y)
{
	return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/** Start line @row of @area, filled with @ink. Nothing is drawn on a line that lies outside. */
void tui_line(struct tui_canvas *canvas, struct tui_area area, int row, int ink);

/** Finish the last line of a plain frame. */
void tui_end_line(struct tui_canvas *canvas);

void tui_add(struct tui_canvas *canvas, int ink, const char *text);
void tui_printf(struct tui_canvas *canvas, int ink, const char *format, ...) CAIRN_PRINTF(3, 4);

/** Add @text in @width columns, followed by a space. */
void tui_field(struct tui_canvas *canvas, int ink, const char *text, size_t width);

/** The same for the name of a function, which first loses its parameters. */
void tui_name(struct tui_canvas *canvas, int ink, const char *name, size_t width);

#define TUI_SHARE_WIDTH 7

/** Add @percent in its colour, in TUI_SHARE_WIDTH columns of which the last is a space. */
void tui_share(struct tui_canvas *canvas, double percent);

/** Add a bar that fills @percent of @width columns, followed by a space. */
void tui_bar(struct tui_canvas *canvas, double percent, size_t width);

static inline void tui_spaces(struct tui_canvas *canvas, size_t count)
{
	cairn_page_spaces(&canvas->page, count);
}

/** The columns left on the line; SIZE_MAX in a plain frame. */
static inline size_t tui_room(const struct tui_canvas *canvas)
{
	return canvas->page.is_cut ? 0 : cairn_page_room(&canvas->page);
}

static inline size_t tui_measure(struct tui_canvas *canvas, const char *text)
{
	return cairn_page_measure(&canvas->page, text);
}

/** Draw @text from line @row of @area on, breaking at spaces, and return the row that follows. */
int tui_paragraph(struct tui_canvas *canvas, struct tui_area area, int row, int ink, const char *text);
