/* What the page is made from, before compression. web/decode.js reads it. */
#pragma once

#include "analysis/paths.h"
#include "analysis/source_file.h"
#include "views/comparison.h"
#include "views/json.h"

struct cairn_html {
	const struct cairn_selection *selection; // of all events, or that of the comparison
	const struct cairn_comparison *comparison; // or NULL
	uint32_t main_event;
	const struct cairn_places *source; // where to find the hot source lines; NULL leaves them out
};

/** Sample times are whole ticks from the start, and the page filters only by whole ticks, so no range is inexact. */
struct cairn_html_clock {
	uint64_t start, tick; // nanoseconds
	uint64_t ticks; // 0 if no sample has a time
};

/** Append the sections that hold the call tree and the samples to @bytes, and fill @clock. */
CAIRN_MUST_USE struct cairn_error *cairn_html_add_samples(cairn_bytes *bytes, const struct cairn_html *html,
							  struct cairn_html_clock *clock);

/** Write the names, events, threads, notes and source lines as JSON. */
CAIRN_MUST_USE struct cairn_error *cairn_html_write_header(FILE *out, const struct cairn_html *html,
							   const struct cairn_html_clock *clock);

/** Write the key "listings" of that JSON. */
CAIRN_MUST_USE struct cairn_error *cairn_html_write_listings(struct cairn_json *json, const struct cairn_html *html);

/** Write @raw as a terminal would get it, with \xNN for a newline or an invalid byte. NULL becomes "". */
void cairn_html_write_text(struct cairn_json *json, const char *key, const char *raw);

/** The page before and after its data, made from web/ by tools/embed-page. */
extern const unsigned char cairn_html_head[], cairn_html_tail[];
