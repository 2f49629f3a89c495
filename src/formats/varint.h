/* Writing the unsigned LEB128 numbers that cairn_cursor_varint() reads. */
#pragma once

#include "base/vec.h"

#define CAIRN_MAX_VARINT 10

/** Store @value at @out, which has room for CAIRN_MAX_VARINT bytes, and return the byte after it. */
static inline uint8_t *cairn_varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)value | 0x80;
	*out++ = (uint8_t)value;
	return out;
}

static inline CAIRN_MUST_USE struct cairn_error *cairn_varint_append(cairn_bytes *bytes, uint64_t value)
{
	CAIRN_TRY(cairn_vec_reserve(bytes, bytes->count + CAIRN_MAX_VARINT));
	bytes->count = cairn_varint_put(bytes->items + bytes->count, value) - bytes->items;
	return NULL;
}
