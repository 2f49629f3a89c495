#include "analysis/runtime.h"

#include "analysis/code.h"

struct cairn_error *cairn_runtime_init(struct cairn_runtime *runtime, const struct cairn_profile *profile)
{
	*runtime = (struct cairn_runtime){ profile };
	CAIRN_TRY_ALLOC(runtime->next, profile->mappings.count);
	for (uint32_t id = 0; id < profile->mappings.count; id++) {
		uint64_t key = cairn_pair(profile->mappings.items[id].process, profile->mappings.items[id].image);
		runtime->next[id] = cairn_map_get(&runtime->first, key);
		CAIRN_TRY(cairn_map_put(&runtime->first, key, id));
	}
	return NULL;
}

void cairn_runtime_clear(struct cairn_runtime *runtime)
{
	cairn_map_clear(&runtime->first);
	free(CAIRN_MOVE(runtime->next));
}

/* A library may be loaded many times. The last mapping before the sample counts, or failing that the first after it. */
static const struct cairn_mapping *find(const struct cairn_runtime *runtime, uint32_t process, uint64_t time,
					const struct cairn_location *location)
{
	const struct cairn_mapping *best = NULL;
	for (uint32_t id = cairn_map_get(&runtime->first, cairn_pair(process, location->image)); id != CAIRN_NONE;
	     id = runtime->next[id]) {
		const struct cairn_mapping *mapping = &runtime->profile->mappings.items[id];
		if (cairn_location_pc(location) - mapping->address >= mapping->end - mapping->start)
			continue;
		if (!best || (best->time > time ? mapping->time < best->time
						: mapping->time > best->time && mapping->time <= time))
			best = mapping;
	}
	return best;
}

uint64_t cairn_runtime_address(const struct cairn_runtime *runtime, const struct cairn_sample *sample,
			       uint32_t location)
{
	const struct cairn_profile *profile = runtime->profile;
	const struct cairn_location *row = &profile->locations.items[location];
	if (!(row->flags & CAIRN_LOCATION_HAS_ADDRESS))
		return 0;
	const struct cairn_mapping *mapping = NULL;
	if (sample->thread != CAIRN_NONE)
		mapping = find(runtime, profile->threads.items[sample->thread].process, sample->time, row);
	if (!mapping)
		mapping = find(runtime, CAIRN_NONE, sample->time, row);
	return mapping ? row->address - mapping->address + mapping->start : row->address;
}
