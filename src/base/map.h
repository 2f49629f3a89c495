/* A hash map from 64-bit keys to 32-bit ids. A zeroed map is empty. */
#pragma once

#include "base/error.h"

struct cairn_map_slot {
	uint64_t key;
	uint32_t stored; // the id plus one, so that zeroed memory is a free slot
} __attribute__((packed, aligned(4)));

struct cairn_map {
	struct cairn_map_slot *slots;
	size_t count, capacity; // the capacity is zero or a power of two
};

static inline uint64_t cairn_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/** Spread every bit of @key over the result. */
static inline uint64_t cairn_mix(uint64_t key)
{
	key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return key ^ key >> 32;
}

/** The slot that holds @key, or the free one where it belongs. The map must have slots. */
static inline struct cairn_map_slot *cairn_map_probe(const struct cairn_map *map, uint64_t key)
{
	size_t mask = map->capacity - 1, at = cairn_mix(key) & mask;
	while (map->slots[at].stored && map->slots[at].key != key)
		at = (at + 1) & mask;
	return &map->slots[at];
}

/** The id stored under @key, or CAIRN_NONE. */
static inline uint32_t cairn_map_get(const struct cairn_map *map, uint64_t key)
{
	return map->capacity ? cairn_map_probe(map, key)->stored - 1 : CAIRN_NONE;
}

/** Start fetching the memory that a lookup of @key will need. */
static inline void cairn_map_prefetch(const struct cairn_map *map, uint64_t key)
{
	if (map->capacity)
		__builtin_prefetch(&map->slots[cairn_mix(key) & (map->capacity - 1)]);
}

/** Store or replace. @id must not be CAIRN_NONE. */
CAIRN_MUST_USE struct cairn_error *cairn_map_put(struct cairn_map *map, uint64_t key, uint32_t id);

void cairn_map_remove(struct cairn_map *map, uint64_t key);

/** For a list whose last item, that of @last_key, has taken the place of the item of @key, which may be itself. */
void cairn_map_swap_out(struct cairn_map *map, uint64_t key, uint64_t last_key);

/** Free the slots and leave the map empty. */
void cairn_map_clear(struct cairn_map *map);
