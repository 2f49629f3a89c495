/* Tables for people: columns as wide as their content, and on a terminal narrowed to fit. */
#pragma once

#include "views/page.h"

#define CAIRN_MAX_COLUMNS 10

struct cairn_column {
	const char *title; // NULL leaves the column out; so does having only empty cells
	bool is_number; // aligned right and never cut
	bool is_key; // stays on a narrow terminal, like the first column, when other numbers go
	bool is_function; // a name that does not fit loses its parameters first
	bool is_minor; // gets a third as much room as other text when that is short
	uint32_t bar_width; // if not 0, cells are added with cairn_grid_bar() and drawn only on a terminal with room
};

struct cairn_cell {
	uint32_t text; // in the grid's strings
	uint32_t ink;
	double percent; // of a bar
};

/** Start with only `page`, `columns` and `column_count` set, then add cells row by row. */
struct cairn_grid {
	struct cairn_page *page;
	const struct cairn_column *columns;
	size_t column_count;
	size_t indent;
	CAIRN_VEC(struct cairn_cell) cells;
	struct cairn_strings strings;
	bool failed;
};

/** Add the next cell. @text is raw, and NULL counts as empty. */
void cairn_grid_add(struct cairn_grid *grid, enum cairn_ink ink, const char *text);

/** Add "12.34%" as the next cell. */
void cairn_grid_percent(struct cairn_grid *grid, enum cairn_ink ink, double percent);

/** Add two cells: the share of @weight, coloured by its size if @is_marked, and the weight itself. */
void cairn_grid_cost(struct cairn_grid *grid, const struct cairn_selection *selection, int64_t weight, bool is_marked);

void cairn_grid_bar(struct cairn_grid *grid, enum cairn_ink ink, double percent);

/** Write the titles and the rows. */
CAIRN_MUST_USE struct cairn_error *cairn_grid_print(struct cairn_grid *grid);

void cairn_grid_clear(struct cairn_grid *grid);
