/* The lines of a text input, the same however the file was saved, and the reporting of those that make no sense. */
#pragma once

#include "base/scan.h"
#include "formats/reader.h"

/** Where a line starts. */
struct cairn_place {
	uint64_t line; // from 1
	uint64_t offset; // in bytes, after decompression
};

struct cairn_lines {
	struct cairn_span line; // without BOM, line end or trailing blanks; lasts until the next line is read
	struct cairn_place place;
	bool unterminated; // the input ended before this line's newline

	struct cairn_profile *profile;
	struct cairn_source *source; // NULL during detection
	struct cairn_span window; // what the source last showed
	size_t used; // of the window
	uint64_t rejected;
	struct cairn_place last_rejected;
};

/** Start on the @head that detection sees. A last line that may go on beyond it is left out, unless it is the only one.
 */
struct cairn_lines cairn_lines_of_head(const uint8_t *head, size_t size);

/** Move to the next line of a head that is neither blank nor a comment. False at its end, or if it is not text. */
bool cairn_lines_next_of_head(struct cairn_lines *lines);

/**
 * Call @handle for each line of the input, blank ones and comments too. Its errors gain the line's number.
 * @lines starts zeroed.
 */
CAIRN_MUST_USE struct cairn_error *cairn_lines_read(struct cairn_lines *lines, const struct cairn_import *import,
						    struct cairn_error *(*handle)(void *reader), void *reader);

static inline bool cairn_is_comment(struct cairn_span line)
{
	return cairn_span_starts(cairn_span_trim(line), "#");
}

/** Warn that the current line is left out because it is not @expected, as in "a frame". */
CAIRN_MUST_USE struct cairn_error *cairn_lines_reject(struct cairn_lines *lines, const char *expected);

/** Warn about an earlier line: its place, then @problem. Such warnings are limited in number together. */
CAIRN_MUST_USE struct cairn_error *cairn_lines_complain(struct cairn_lines *lines, struct cairn_place place,
							const char *problem);

/** Sum up the warnings beyond that limit. Call it last. */
CAIRN_MUST_USE struct cairn_error *cairn_lines_finish(struct cairn_lines *lines);

/** Record that the input ends in the middle of a record. */
void cairn_lines_cut_short(struct cairn_lines *lines);
