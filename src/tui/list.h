/* A cursor in rows of which only some are visible. */
#pragma once

#include "tui/terminal.h"

struct tui_list {
	size_t count, cursor, top;
	struct tui_area area; // where the rows were last drawn
	/** What the user chose, so that the cursor can stay on it when the rows change; 0 to stay in place. */
	uint64_t chosen;
};

/** Set the number of rows, keeping the cursor on one of them. */
void tui_list_resize(struct tui_list *list, size_t count);

/** Move the cursor if @key is one for that, and tell whether it was. */
bool tui_list_move(struct tui_list *list, struct tui_key key);

/** Put the cursor on @row, and if that is out of sight, bring it to the middle. */
void tui_list_jump(struct tui_list *list, size_t row);

/** Get ready to draw in @area, with the cursor in sight. */
void tui_list_place(struct tui_list *list, struct tui_area area);

/** Loop with @row as each visible row of a placed list. */
#define TUI_EACH_VISIBLE(row, list) \
	for (size_t row = (list)->top; row < (list)->count && row - (list)->top < (size_t)(list)->area.height; row++)

/** Start the line of @row. */
void tui_list_line(const struct tui_list *list, struct tui_canvas *canvas, size_t row, bool has_keys);

/** Jump to the first row that @matches: from the cursor on, or with @next from the row after it, and around. */
bool tui_list_find(struct tui_list *list, bool next, bool (*matches)(const void *context, size_t row),
		   const void *context);
