#include "tui/list.h"

#define WHEEL_ROWS 3

void tui_list_resize(struct tui_list *list, size_t count)
{
	list->count = count;
	list->cursor = count ? CAIRN_MIN(list->cursor, count - 1) : 0;
}

static size_t shifted(size_t row, ptrdiff_t by)
{
	return by < 0 && (size_t)-by > row ? 0 : row + by;
}

static void scroll_by(struct tui_list *list, ptrdiff_t rows)
{
	list->top = shifted(list->top, rows);
	list->cursor = shifted(list->cursor, rows);
}

bool tui_list_move(struct tui_list *list, struct tui_key key)
{
	ptrdiff_t page = CAIRN_MAX(list->area.height, 2);
	switch (key.code) {
	case TUI_UP:
	case TUI_DOWN:
		list->cursor = shifted(list->cursor, key.code == TUI_UP ? -1 : 1);
		break;
	case TUI_PAGE_UP:
	case TUI_PAGE_DOWN:
		scroll_by(list, key.code == TUI_PAGE_UP ? -page : page);
		break;
	case TUI_CONTROL('u'):
	case TUI_CONTROL('d'):
		scroll_by(list, (key.code == TUI_CONTROL('u') ? -page : page) / 2);
		break;
	case TUI_WHEEL_UP:
	case TUI_WHEEL_DOWN:
		scroll_by(list, key.code == TUI_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
		break;
	case TUI_HOME:
	case TUI_END:
		list->cursor = key.code == TUI_HOME ? 0 : list->count;
		break;
	case TUI_CLICK:
		if (!tui_area_has(list->area, key.x, key.y))
			return false;
		list->cursor = list->top + (key.y - list->area.y);
		break;
	default:
		return false;
	}
	tui_list_resize(list, list->count);
	return true;
}

void tui_list_jump(struct tui_list *list, size_t row)
{
	list->cursor = row;
	if (list->area.height && (row < list->top || row - list->top >= (size_t)list->area.height))
		list->top = shifted(row, -list->area.height / 2);
}

void tui_list_place(struct tui_list *list, struct tui_area area)
{
	bool is_first = !list->area.height;
	list->area = area;
	if (is_first)
		tui_list_jump(list, list->cursor);
	list->top = CAIRN_MIN(list->top, shifted(list->count, -area.height));
	list->top = CAIRN_MIN(list->top, list->cursor);
	list->top = CAIRN_MAX(list->top, shifted(list->cursor, 1 - CAIRN_MAX(area.height, 1)));
}

void tui_list_line(const struct tui_list *list, struct tui_canvas *canvas, size_t row, bool has_keys)
{
	int ink = has_keys ? TUI_INK_CURSOR : CAIRN_INK_PLAIN;
	tui_line(canvas, list->area, (int)(row - list->top), row == list->cursor ? ink : CAIRN_INK_PLAIN);
}

bool tui_list_find(struct tui_list *list, bool next, bool (*matches)(const void *context, size_t row),
		   const void *context)
{
	for (size_t step = 0; step < list->count; step++) {
		size_t row = (list->cursor + next + step) % list->count;
		if (matches(context, row)) {
			tui_list_jump(list, row);
			return true;
		}
	}
	return false;
}
