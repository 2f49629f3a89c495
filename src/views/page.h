/* Writing lines for people: names made safe, and on a terminal, colour and cutting to its width. */
#pragma once

#include <stdio.h>

#include "analysis/filter.h"

/** A zeroed style suits a file. */
struct cairn_style {
	size_t width; // in columns; 0 leaves lines whole
	bool color;
	bool unicode; // bars and rules may use more than ASCII
};

enum cairn_ink {
	CAIRN_INK_PLAIN,
	CAIRN_INK_BOLD,
	CAIRN_INK_DIM,
	CAIRN_INK_RED,
	CAIRN_INK_YELLOW,
	CAIRN_INK_GREEN,
	CAIRN_INK_CYAN,
};

/** Start with only `out` and `style` set. Failures are remembered, so check once, with cairn_page_error(). */
struct cairn_page {
	FILE *out;
	struct cairn_style style;
	struct cairn_text line, raw, safe, brief;
	size_t column, spaces; // the spaces are written only if something follows them
	bool is_cut;
};

/** Add text to the line. Arguments may be raw bytes. */
void cairn_page_printf(struct cairn_page *page, enum cairn_ink ink, const char *format, ...) CAIRN_PRINTF(3, 4);

/** Add the raw @text. */
void cairn_page_add(struct cairn_page *page, enum cairn_ink ink, const char *text);

/** Add the raw @text, padded to @width columns. On a terminal, longer text loses its middle. */
void cairn_page_field(struct cairn_page *page, enum cairn_ink ink, const char *text, size_t width);

/** The function's @name, or if that needs more than @room columns of a terminal, its short form. Lasts one line. */
const char *cairn_page_brief(struct cairn_page *page, const char *name, size_t room);

/** Add a bar that fills @percent of @width columns. */
void cairn_page_bar(struct cairn_page *page, enum cairn_ink ink, double percent, size_t width);

static inline void cairn_page_spaces(struct cairn_page *page, size_t count)
{
	page->spaces += count;
}

/** The columns that the raw @text would take. */
size_t cairn_page_measure(struct cairn_page *page, const char *text);

/** The columns left on the line; SIZE_MAX without a width. */
size_t cairn_page_room(const struct cairn_page *page);

void cairn_page_end_line(struct cairn_page *page);

CAIRN_MUST_USE struct cairn_error *cairn_page_error(const struct cairn_page *page);

void cairn_page_clear(struct cairn_page *page);

/** Red above 10 percent, yellow above 5 and green above 2.5, as in pmcstat. */
enum cairn_ink cairn_ink_of_share(double percent);

/** Write a line such as "cpu-clock: 988 ms in 3,951 samples". */
void cairn_page_heading(struct cairn_page *page, const struct cairn_selection *selection);

/** Add "988 ms in 3,951 samples" to @text, raw, without the part that says nothing for the selection's event. */
void cairn_add_cost_words(struct cairn_text *text, const struct cairn_selection *selection, struct cairn_cost cost);
