/* Remembering what a piece of text was found to mean, since profiles repeat the same few over and over. */
#pragma once

#include "base/cursor.h"
#include "base/table.h"

/** A zeroed memo is empty. */
struct cairn_text_memo {
	cairn_words store; // each entry is a word holding its length and value, then its text
	struct cairn_map index; // from the hash of a text to its entry
};

/** The value stored for @text, or CAIRN_NONE. */
static inline uint32_t cairn_text_memo_get(const struct cairn_text_memo *memo, struct cairn_span text)
{
	for (uint64_t hash = cairn_hash(text.text, text.length);; hash++) {
		uint32_t at = cairn_map_get(&memo->index, hash);
		if (at == CAIRN_NONE)
			return at;
		const uint64_t *entry = &memo->store.items[at];
		if (*entry >> 32 == text.length && memcmp(entry + 1, text.text, text.length) == 0)
			return (uint32_t)*entry;
	}
}

/** Store @value for a @text that has none. */
CAIRN_MUST_USE struct cairn_error *cairn_text_memo_put(struct cairn_text_memo *memo, struct cairn_span text,
						       uint32_t value);

void cairn_text_memo_clear(struct cairn_text_memo *memo);
