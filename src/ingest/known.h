/* The locations already made for the addresses of one image. A zeroed value is empty. */
#pragma once

#include "base/map.h"
#include "symbols/naming.h"

/** Addresses that all have one location, which happens when locations stand for whole functions. */
struct cairn_known_span {
	uint64_t start;
	uint32_t size; // 0 in a free slot
	uint32_t location;
};

struct cairn_known {
	/* Hashed by the aligned block that they lie in, so that any address of a span leads to it. */
	struct cairn_known_span *spans;
	size_t span_count, span_capacity; // the capacity is zero or a power of two
	unsigned block_bits;
	struct cairn_map singles;
};

/* In all of these, @address is the one that is named: a return address has been stepped back. */

static inline uint64_t cairn_known_key(uint64_t address, bool is_return)
{
	return address << 1 | is_return;
}

static inline size_t cairn_known_home(const struct cairn_known *known, uint64_t address)
{
	return cairn_mix(address >> known->block_bits) & (known->span_capacity - 1);
}

static inline void cairn_known_prefetch(const struct cairn_known *known, uint64_t address, bool is_return)
{
	if (known->span_count > known->singles.count)
		__builtin_prefetch(&known->spans[cairn_known_home(known, address)]);
	else
		cairn_map_prefetch(&known->singles, cairn_known_key(address, is_return));
}

/** The location, or CAIRN_NONE. */
static inline uint32_t cairn_known_find(const struct cairn_known *known, uint64_t address, bool is_return)
{
	if (known->span_count) {
		size_t mask = known->span_capacity - 1;
		for (size_t at = cairn_known_home(known, address); known->spans[at].size; at = (at + 1) & mask)
			if (address - known->spans[at].start < known->spans[at].size)
				return known->spans[at].location;
	}
	return cairn_map_get(&known->singles, cairn_known_key(address, is_return));
}

/** Remember the location of @address, and of the addresses in @reach whether they are return addresses or not. */
CAIRN_MUST_USE struct cairn_error *cairn_known_add(struct cairn_known *known, uint64_t address, bool is_return,
						   struct cairn_reach reach, uint32_t location);

/** Forget everything but `block_bits`. */
void cairn_known_clear(struct cairn_known *known);
