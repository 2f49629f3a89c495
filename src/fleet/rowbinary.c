#include "fleet/rowbinary.h"

void fleet_put_number(struct cairn_text *row, uint64_t value, size_t size)
{
	uint64_t little = CAIRN_HOST_IS_BIG_ENDIAN ? __builtin_bswap64(value) : value;
	cairn_text_add(row, (const char *)&little, size);
}

void fleet_put_length(struct cairn_text *row, uint64_t length)
{
	for (; length >= 0x80; length >>= 7)
		fleet_put_number(row, length | 0x80, 1);
	fleet_put_number(row, length, 1);
}

void fleet_put_span(struct cairn_text *row, struct cairn_span span)
{
	fleet_put_length(row, span.length);
	cairn_text_add(row, span.text, span.length);
}

void fleet_put_string(struct cairn_text *row, const char *text)
{
	fleet_put_span(row, (struct cairn_span){ text, strlen(text) });
}

struct cairn_cursor fleet_take_numbers(struct cairn_cursor *row, size_t size, uint64_t *count)
{
	uint64_t length = cairn_cursor_varint(row);
	const uint8_t *items = cairn_cursor_take_array(row, length, size);
	*count = row->overrun ? 0 : length;
	return (struct cairn_cursor){ .data = items, .size = *count * size };
}

struct cairn_cursor fleet_take_strings(struct cairn_cursor *row, uint64_t *count)
{
	uint64_t length = cairn_cursor_varint(row);
	struct cairn_cursor items = *row;
	for (uint64_t i = 0; i < length && !row->overrun; i++)
		cairn_cursor_take(row, cairn_cursor_varint(row));
	*count = row->overrun ? 0 : length;
	return items;
}

struct cairn_error *fleet_take_string(struct cairn_cursor *row, struct cairn_profile *profile, uint32_t *id)
{
	struct cairn_span span = cairn_cursor_text(row, cairn_cursor_varint(row));
	return cairn_strings_intern(&profile->strings, span.text, span.length, id);
}

struct cairn_error *fleet_bad_reply(const char *what)
{
	return cairn_error_new(CAIRN_ERROR_DATA,
			       "the server's reply is damaged (%s): check that only `cairn push` writes to its tables",
			       what);
}
