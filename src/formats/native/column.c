#include "formats/native/column.h"

#include "formats/varint.h"

/* An id this close below the highest is written relative to it, which takes one byte. */
#define RECENT_IDS 32

static uint64_t zigzag(uint64_t value)
{
	return value << 1 ^ (0 - (value >> 63));
}

static uint64_t unzigzag(uint64_t code)
{
	return code >> 1 ^ (0 - (code & 1));
}

/* What the values so far say about the next. */
struct history {
	uint64_t previous, step, highest;
};

static void remember(struct history *history, uint64_t value)
{
	history->step = value - history->previous;
	history->previous = value;
	history->highest = CAIRN_MAX(history->highest, value);
}

static uint64_t to_code(enum cairn_native_encoding encoding, const struct history *history, uint64_t value)
{
	switch (encoding) {
	case CAIRN_NATIVE_DELTA:
		return zigzag(value - history->previous);
	case CAIRN_NATIVE_STRIDE:
		return zigzag(value - history->previous - history->step);
	case CAIRN_NATIVE_RISING:
		if (value && value + RECENT_IDS >= history->highest)
			return zigzag(value - history->highest) << 1 | 1;
		return value << 1;
	default:
		return value;
	}
}

static uint64_t from_code(enum cairn_native_encoding encoding, const struct history *history, uint64_t code)
{
	switch (encoding) {
	case CAIRN_NATIVE_DELTA:
		return history->previous + unzigzag(code);
	case CAIRN_NATIVE_STRIDE:
		return history->previous + history->step + unzigzag(code);
	case CAIRN_NATIVE_RISING:
		return code & 1 ? history->highest + unzigzag(code >> 1) : code >> 1;
	default:
		return code;
	}
}

struct cairn_error *cairn_native_encode(enum cairn_native_encoding encoding, const uint64_t *values, size_t count,
					cairn_bytes *out)
{
	CAIRN_TRY(cairn_vec_reserve(out, (count + 1) * CAIRN_MAX_VARINT));
	struct history history = { 0 };
	uint8_t *end = out->items;
	for (size_t i = 0; i < count; i++) {
		end = cairn_varint_put(end, to_code(encoding, &history, values[i]));
		remember(&history, values[i]);
	}
	out->count = end - out->items;
	return NULL;
}

bool cairn_native_decode(enum cairn_native_encoding encoding, struct cairn_cursor bytes, uint64_t *values, size_t count)
{
	struct history history = { 0 };
	for (size_t i = 0; i < count; i++) {
		values[i] = from_code(encoding, &history, cairn_cursor_varint(&bytes));
		remember(&history, values[i]);
	}
	return !bytes.overrun && !cairn_cursor_left(&bytes);
}
