/*
 * ClickHouse's RowBinary format: little-endian numbers, and strings and arrays after a LEB128 length.
 * Rows are built in a cairn_text and read through a cursor, so each is checked once, at its end.
 */
#pragma once

#include "base/cursor.h"
#include "base/text.h"
#include "profile/profile.h"

/** Add the low @size bytes of @value. */
void fleet_put_number(struct cairn_text *row, uint64_t value, size_t size);
void fleet_put_length(struct cairn_text *row, uint64_t length);
void fleet_put_span(struct cairn_text *row, struct cairn_span span);
void fleet_put_string(struct cairn_text *row, const char *text);

/** Step over an array of numbers of @size bytes, set *@count, and return a cursor on its items. */
struct cairn_cursor fleet_take_numbers(struct cairn_cursor *row, size_t size, uint64_t *count);

/** The same for an array of strings. */
struct cairn_cursor fleet_take_strings(struct cairn_cursor *row, uint64_t *count);

/** Read a string into @profile. After an overrun it is empty. */
CAIRN_MUST_USE struct cairn_error *fleet_take_string(struct cairn_cursor *row, struct cairn_profile *profile,
						     uint32_t *id);

/** The error for a reply that is not what was asked for; @what names the part. */
CAIRN_MUST_USE struct cairn_error *fleet_bad_reply(const char *what);
