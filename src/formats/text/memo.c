#include "formats/text/memo.h"

struct cairn_error *cairn_text_memo_put(struct cairn_text_memo *memo, struct cairn_span text, uint32_t value)
{
	size_t at = memo->store.count;
	if (at >= CAIRN_NONE || text.length > UINT32_MAX)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than 32 GiB of distinct frames");
	CAIRN_TRY(cairn_vec_resize(&memo->store, at + 2 + text.length / sizeof(uint64_t), 0));
	memo->store.items[at] = cairn_pair((uint32_t)text.length, value);
	memcpy(&memo->store.items[at + 1], text.text, text.length);

	uint64_t hash = cairn_hash(text.text, text.length);
	while (cairn_map_get(&memo->index, hash) != CAIRN_NONE)
		hash++;
	return cairn_map_put(&memo->index, hash, (uint32_t)at);
}

void cairn_text_memo_clear(struct cairn_text_memo *memo)
{
	cairn_vec_clear(&memo->store);
	cairn_map_clear(&memo->index);
}
