/* Turning a column of 64-bit values into bytes that compress well, and back. All arithmetic is modulo 2^64. */
#pragma once

#include "base/cursor.h"
#include "formats/native/schema.h"

/** Replace the content of @out. CAIRN_NATIVE_RISING needs values below 2^62. */
CAIRN_MUST_USE struct cairn_error *cairn_native_encode(enum cairn_native_encoding encoding, const uint64_t *values,
						       size_t count, cairn_bytes *out);

/** Fill @values. Returns whether @bytes held exactly @count of them. */
bool cairn_native_decode(enum cairn_native_encoding encoding, struct cairn_cursor bytes, uint64_t *values,
			 size_t count);
