/* Building text, and making untrusted names safe to show. */
#pragma once

#include <stdarg.h>

#include "base/vec.h"

/** A string under construction. A failed allocation is remembered, so check once, with cairn_text_error(). */
struct cairn_text {
	CAIRN_VEC(char) bytes; // followed by a NUL that `count` leaves out
	bool failed;
};

void cairn_text_add(struct cairn_text *text, const char *bytes, size_t length);
void cairn_text_printf(struct cairn_text *text, const char *format, ...) CAIRN_PRINTF(2, 3);
void cairn_text_vprintf(struct cairn_text *text, const char *format, va_list args) CAIRN_PRINTF(2, 0);

/**
 * Add @name as printable UTF-8: each byte of a control character, of a character that reorders or breaks lines,
 * or of invalid UTF-8 becomes \xNN.
 */
void cairn_text_add_safe(struct cairn_text *text, const char *name);

/** Never NULL; lasts until the text changes. */
static inline const char *cairn_text_get(const struct cairn_text *text)
{
	return text->bytes.count ? text->bytes.items : "";
}

/** Shorten to at most @length bytes and keep the memory. */
void cairn_text_truncate(struct cairn_text *text, size_t length);

static inline CAIRN_MUST_USE struct cairn_error *cairn_text_error(const struct cairn_text *text)
{
	return text->failed ? cairn_error_no_memory() : NULL;
}

void cairn_text_clear(struct cairn_text *text);

/** How many bytes of @safe fit in @max_columns terminal columns. Sets *@columns to their width. */
size_t cairn_text_fit(const char *safe, size_t max_columns, size_t *columns);

/** The terminal columns that @safe takes. */
size_t cairn_text_width(const char *safe);
