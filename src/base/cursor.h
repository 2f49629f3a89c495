/* Bounded reading of untrusted bytes. */
#pragma once

#include "base/util.h"

#define CAIRN_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/** After an overrun every read gives zero. Check `overrun` once per record, before using its fields. */
struct cairn_cursor {
	const uint8_t *data;
	size_t size, offset; // offset <= size
	bool big_endian;
	bool overrun;
};

static inline size_t cairn_cursor_left(const struct cairn_cursor *cur)
{
	return cur->size - cur->offset;
}

/** Step over @size bytes and return them, or NULL after an overrun. */
static inline const uint8_t *cairn_cursor_take(struct cairn_cursor *cur, uint64_t size)
{
	if (CAIRN_UNLIKELY(cur->overrun || size > cairn_cursor_left(cur))) {
		cur->overrun = true;
		return NULL;
	}
	cur->offset += size;
	return cur->data + cur->offset - size;
}

/** Step over @count items of @size bytes; the product may be anything. */
static inline const uint8_t *cairn_cursor_take_array(struct cairn_cursor *cur, uint64_t count, uint64_t size)
{
	uint64_t total;
	return cairn_cursor_take(cur, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/** Step over @size bytes and return a cursor that reads only them. */
static inline struct cairn_cursor cairn_cursor_part(struct cairn_cursor *cur, uint64_t size)
{
	const uint8_t *data = cairn_cursor_take(cur, size);
	return (struct cairn_cursor){
		.data = data, .size = cur->overrun ? 0 : size, .big_endian = cur->big_endian, .overrun = cur->overrun
	};
}

static inline uint8_t cairn_cursor_u8(struct cairn_cursor *cur)
{
	const uint8_t *byte = cairn_cursor_take(cur, 1);
	return byte ? *byte : 0;
}

#define CAIRN_CURSOR_READER(bits) \
	static inline uint##bits##_t cairn_cursor_u##bits(struct cairn_cursor *cur) \
	{ \
		uint##bits##_t value = 0; \
		const uint8_t *bytes = cairn_cursor_take(cur, sizeof(value)); \
		if (bytes) \
			memcpy(&value, bytes, sizeof(value)); \
		return cur->big_endian == CAIRN_HOST_IS_BIG_ENDIAN ? value : __builtin_bswap##bits(value); \
	}
CAIRN_CURSOR_READER(16)
CAIRN_CURSOR_READER(32)
CAIRN_CURSOR_READER(64)

/** An unsigned LEB128 number; one of more than ten bytes is an overrun. */
static inline uint64_t cairn_cursor_varint(struct cairn_cursor *cur)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cairn_cursor_u8(cur);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return cur->overrun ? 0 : value;
	}
	cur->overrun = true;
	return 0;
}

/** Text that need not end in a NUL. */
struct cairn_span {
	const char *text;
	size_t length;
};

/** Step over a field of @size bytes and return its text up to the first NUL. */
static inline struct cairn_span cairn_cursor_text(struct cairn_cursor *cur, uint64_t size)
{
	const char *text = (const char *)cairn_cursor_take(cur, size);
	return text ? (struct cairn_span){ text, strnlen(text, size) } : (struct cairn_span){ "", 0 };
}

/** Step over a string and its NUL. One without a NUL is an overrun, but is still returned. */
static inline struct cairn_span cairn_cursor_string(struct cairn_cursor *cur)
{
	struct cairn_cursor rest = *cur;
	struct cairn_span text = cairn_cursor_text(&rest, cairn_cursor_left(cur));
	cairn_cursor_take(cur, text.length + 1);
	return text;
}
