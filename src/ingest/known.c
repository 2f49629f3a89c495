#include "ingest/known.h"

static void place(struct cairn_known *known, struct cairn_known_span span)
{
	size_t at = cairn_known_home(known, span.start);
	while (known->spans[at].size)
		at = (at + 1) & (known->span_capacity - 1);
	known->spans[at] = span;
}

static struct cairn_error *grow(struct cairn_known *known)
{
	struct cairn_known grown = *known;
	grown.span_capacity = CAIRN_MAX(known->span_capacity * 2, 64);
	CAIRN_TRY_ALLOC(grown.spans, grown.span_capacity);
	for (size_t i = 0; i < known->span_capacity; i++)
		if (known->spans[i].size)
			place(&grown, known->spans[i]);
	free(known->spans);
	*known = grown;
	return NULL;
}

struct cairn_error *cairn_known_add(struct cairn_known *known, uint64_t address, bool is_return,
				    struct cairn_reach reach, uint32_t location)
{
	if (!reach.below && !reach.above)
		return cairn_map_put(&known->singles, cairn_known_key(address, is_return), location);
	if (known->span_count >= known->span_capacity / 2)
		CAIRN_TRY(grow(known));
	uint64_t mask = (UINT64_C(1) << known->block_bits) - 1;
	uint64_t below = CAIRN_MIN(reach.below, address & mask), above = CAIRN_MIN(reach.above, ~address & mask);
	place(known, (struct cairn_known_span){ address - below, below + above + 1, location });
	known->span_count++;
	return NULL;
}

void cairn_known_clear(struct cairn_known *known)
{
	free(known->spans);
	cairn_map_clear(&known->singles);
	*known = (struct cairn_known){ .block_bits = known->block_bits };
}
