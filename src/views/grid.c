#include "views/grid.h"

#include "base/bounds.h"

#define GAP 2
/* In a file, a longer cell pushes the rest of its own row aside instead of widening every row. */
#define MAX_PADDING 64
/* Bars give way before text columns get narrower than this. */
#define COMFORTABLE_WIDTH 36
/* And other columns before they get narrower than this. */
#define READABLE_WIDTH 12
#define MIN_WIDTH 6

static void add_cell(struct cairn_grid *grid, struct cairn_cell cell, const char *text)
{
	size_t length = CAIRN_MIN(strlen(text), CAIRN_MAX_NAME);
	CAIRN_AUTO(cairn_error) err = cairn_strings_intern(&grid->strings, text, length, &cell.text);
	err = err ? err : cairn_vec_push(&grid->cells, cell);
	grid->failed |= err != NULL;
}

void cairn_grid_add(struct cairn_grid *grid, enum cairn_ink ink, const char *text)
{
	add_cell(grid, (struct cairn_cell){ .ink = ink }, text ? text : "");
}

void cairn_grid_percent(struct cairn_grid *grid, enum cairn_ink ink, double percent)
{
	struct cairn_number number;
	snprintf(number.text, sizeof(number.text), "%.2f%%", percent);
	cairn_grid_add(grid, ink, number.text);
}

void cairn_grid_cost(struct cairn_grid *grid, const struct cairn_selection *selection, int64_t weight, bool is_marked)
{
	double share = cairn_share(selection, weight);
	enum cairn_ink ink = weight ? CAIRN_INK_PLAIN : CAIRN_INK_DIM;
	cairn_grid_percent(grid, weight && is_marked ? cairn_ink_of_share(share) : ink, share);
	cairn_grid_add(grid, ink, cairn_format_weight(selection->profile, selection->event, weight).text);
}

void cairn_grid_bar(struct cairn_grid *grid, enum cairn_ink ink, double percent)
{
	add_cell(grid, (struct cairn_cell){ .ink = ink, .percent = percent }, "");
}

static void measure(struct cairn_grid *grid, size_t *widths)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		size_t width = cairn_page_measure(grid->page, grid->strings.texts.items[grid->cells.items[i].text]);
		widths[i % grid->column_count] = CAIRN_MAX(widths[i % grid->column_count], width);
	}
	for (size_t i = 0; i < grid->column_count; i++) {
		const struct cairn_column *column = &grid->columns[i];
		if (column->bar_width)
			widths[i] = grid->page->style.width ? column->bar_width : 0;
		widths[i] = column->title && widths[i] ? CAIRN_MAX(widths[i], strlen(column->title)) : 0;
		if (!grid->page->style.width)
			widths[i] = CAIRN_MIN(widths[i], MAX_PADDING);
	}
}

/* Narrow the widest text columns, down to @least, until the table fits. Returns whether it does. */
static bool narrow(const struct cairn_grid *grid, size_t *widths, size_t least)
{
	for (size_t limit = 3 * grid->page->style.width;; limit--) {
		size_t total = grid->indent;
		for (size_t i = 0; i < grid->column_count; i++) {
			if (!grid->columns[i].is_number && !grid->columns[i].bar_width)
				widths[i] = CAIRN_MIN(
					widths[i], grid->columns[i].is_minor ? CAIRN_MAX(limit / 3, MIN_WIDTH) : limit);
			total += widths[i] ? widths[i] + GAP : 0;
		}
		if (total <= grid->page->style.width + GAP || limit <= least)
			return total <= grid->page->style.width + GAP;
	}
}

static bool would_fit(const struct cairn_grid *grid, const size_t *widths, size_t least)
{
	size_t tried[CAIRN_MAX_COLUMNS];
	memcpy(tried, widths, sizeof(tried));
	return narrow(grid, tried, least);
}

/* Numbers mean nothing without their name, so bars go first, then minor text, then numbers from the right. */
static void fit(const struct cairn_grid *grid, size_t *widths)
{
	if (!would_fit(grid, widths, COMFORTABLE_WIDTH))
		for (size_t i = 0; i < grid->column_count; i++)
			widths[i] = grid->columns[i].bar_width ? 0 : widths[i];
	for (size_t i = 0; i < grid->column_count; i++)
		if (grid->columns[i].is_minor && !would_fit(grid, widths, READABLE_WIDTH))
			widths[i] = 0;
	for (size_t i = grid->column_count - 1; i > 0; i--)
		if (grid->columns[i].is_number && !grid->columns[i].is_key && !would_fit(grid, widths, READABLE_WIDTH))
			widths[i] = 0;
	narrow(grid, widths, MIN_WIDTH);
}

/* @cells is NULL for the titles. */
static void print_row(struct cairn_grid *grid, const size_t *widths, const struct cairn_cell *cells)
{
	struct cairn_page *page = grid->page;
	cairn_page_spaces(page, grid->indent);
	for (size_t i = 0; i < grid->column_count; i++) {
		if (!widths[i])
			continue;
		const char *text = cells ? grid->strings.texts.items[cells[i].text] : grid->columns[i].title;
		enum cairn_ink ink = cells ? cells[i].ink : CAIRN_INK_BOLD;
		if (cells && grid->columns[i].bar_width) {
			cairn_page_bar(page, ink, cells[i].percent, widths[i]);
		} else if (grid->columns[i].is_number) {
			cairn_page_spaces(page, widths[i] - CAIRN_MIN(strlen(text), widths[i]));
			cairn_page_add(page, ink, text);
		} else {
			text = grid->columns[i].is_function ? cairn_page_brief(page, text, widths[i]) : text;
			cairn_page_field(page, ink, text, widths[i]);
		}
		cairn_page_spaces(page, GAP);
	}
	cairn_page_end_line(page);
}

struct cairn_error *cairn_grid_print(struct cairn_grid *grid)
{
	if (grid->failed)
		return cairn_error_no_memory();
	if (!grid->cells.count)
		return NULL;
	size_t widths[CAIRN_MAX_COLUMNS] = { 0 };
	measure(grid, widths);
	if (grid->page->style.width)
		fit(grid, widths);
	print_row(grid, widths, NULL);
	for (size_t i = 0; i < grid->cells.count; i += grid->column_count)
		print_row(grid, widths, &grid->cells.items[i]);
	return cairn_page_error(grid->page);
}

void cairn_grid_clear(struct cairn_grid *grid)
{
	cairn_vec_clear(&grid->cells);
	cairn_strings_clear(&grid->strings);
}
