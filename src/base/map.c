#include "base/map.h"

static struct cairn_error *grow(struct cairn_map *map)
{
	struct cairn_map grown = { .count = map->count, .capacity = CAIRN_MAX(map->capacity * 2, 16) };
	CAIRN_TRY_ALLOC(grown.slots, grown.capacity);
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].stored)
			*cairn_map_probe(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return NULL;
}

struct cairn_error *cairn_map_put(struct cairn_map *map, uint64_t key, uint32_t id)
{
	if (map->count >= map->capacity / 2)
		CAIRN_TRY(grow(map));
	struct cairn_map_slot *slot = cairn_map_probe(map, key);
	map->count += !slot->stored;
	*slot = (struct cairn_map_slot){ key, id + 1 };
	return NULL;
}

void cairn_map_remove(struct cairn_map *map, uint64_t key)
{
	if (cairn_map_get(map, key) == CAIRN_NONE)
		return;
	size_t mask = map->capacity - 1, at = (size_t)(cairn_map_probe(map, key) - map->slots);
	map->slots[at].stored = 0;
	map->count--;
	// The hole may cut later keys of this run off from their home slot, so place each of them again.
	for (at = (at + 1) & mask; map->slots[at].stored; at = (at + 1) & mask) {
		struct cairn_map_slot moved = map->slots[at];
		map->slots[at].stored = 0;
		*cairn_map_probe(map, moved.key) = moved;
	}
}

void cairn_map_swap_out(struct cairn_map *map, uint64_t key, uint64_t last_key)
{
	cairn_map_probe(map, last_key)->stored = cairn_map_probe(map, key)->stored;
	cairn_map_remove(map, key);
}

void cairn_map_clear(struct cairn_map *map)
{
	free(map->slots);
	*map = (struct cairn_map){ 0 };
}
