#include "ingest/space.h"

/* The index of the first live region that ends after @address. */
static size_t first_after(const struct cairn_space *space, uint64_t address)
{
	const struct cairn_region *live = space->live.items;
	size_t low = 0, size = space->live.count;
	for (; size > 1; size -= size / 2) // without a branch that cannot be predicted
		low += live[low + size / 2 - 1].end <= address ? size / 2 : 0;
	return low + (size && live[low].end <= address);
}

static struct cairn_error *insert(struct cairn_space *space, size_t at, struct cairn_region region)
{
	CAIRN_TRY(cairn_vec_reserve(&space->live, space->live.count + 1));
	struct cairn_region *slot = &space->live.items[at];
	memmove(slot + 1, slot, (space->live.count++ - at) * sizeof(*slot));
	*slot = region;
	return NULL;
}

/* Make @address a boundary between regions. */
static struct cairn_error *split(struct cairn_space *space, uint64_t address)
{
	size_t at = first_after(space, address);
	if (at == space->live.count || space->live.items[at].start >= address)
		return NULL;
	struct cairn_region upper = space->live.items[at];
	upper.offset += address - upper.start;
	upper.address += address - upper.start;
	upper.start = address;
	CAIRN_TRY(insert(space, at + 1, upper));
	space->live.items[at].end = address;
	return NULL;
}

/* Retire what was in the range at @time. Regions born after it stay; *@next_birth is the earliest of their births. */
static struct cairn_error *vacate(struct cairn_space *space, uint64_t time, uint64_t start, uint64_t end,
				  uint64_t *next_birth)
{
	space->changed = CAIRN_MAX(space->changed, time);
	space->changes++;
	size_t across = first_after(space, end);
	if (across < space->live.count && space->live.items[across].start < end &&
	    space->live.items[across].end_is_guess)
		end = space->live.items[across].end;
	CAIRN_TRY(split(space, start));
	CAIRN_TRY(split(space, end));
	size_t kept = first_after(space, start), last = first_after(space, end);
	CAIRN_TRY(cairn_vec_reserve(&space->retired, space->retired.count + (last - kept)));

	*next_birth = 0;
	struct cairn_region *live = space->live.items;
	for (size_t at = kept; at < last; at++) {
		if (live[at].born > time) {
			*next_birth = *next_birth ? CAIRN_MIN(*next_birth, live[at].born) : live[at].born;
			live[kept++] = live[at];
			continue;
		}
		live[at].died = time;
		if (live[at].born < time)
			space->retired.items[space->retired.count++] = live[at];
	}
	if (kept < last)
		memmove(live + kept, live + last, (space->live.count - last) * sizeof(*live));
	space->live.count -= last - kept;
	return NULL;
}

struct cairn_error *cairn_space_map(struct cairn_space *space, const struct cairn_region *region)
{
	if (region->start >= region->end)
		return NULL;
	// A JIT compiler announces the same memory again each time that it makes it executable.
	const struct cairn_region *known = region->image ? NULL : cairn_space_find(space, region->start, region->born);
	if (known && !known->image && !known->died && known->end >= region->end)
		return NULL;

	struct cairn_region added = *region;
	size_t next = first_after(space, region->start);
	next += next < space->live.count && space->live.items[next].start <= region->start;
	if (region->end_is_guess && next < space->live.count)
		added.end = CAIRN_MIN(added.end, space->live.items[next].start);
	CAIRN_TRY(vacate(space, region->born, region->start, added.end, &added.died));
	if (added.died) // reported late, after its successor
		return cairn_vec_push(&space->retired, added);
	return insert(space, first_after(space, region->start), added);
}

struct cairn_error *cairn_space_unmap(struct cairn_space *space, uint64_t time, uint64_t start, uint64_t end)
{
	uint64_t next_birth;
	return start < end ? vacate(space, time, start, end, &next_birth) : NULL;
}

static bool was_there(const struct cairn_region *region, uint64_t time)
{
	return region->born <= time && (!region->died || time < region->died);
}

struct cairn_region *cairn_space_search(struct cairn_space *space, uint64_t address, uint64_t time, uint16_t *hint)
{
	size_t at = first_after(space, address);
	if (at < space->live.count && space->live.items[at].start <= address && space->live.items[at].born <= time) {
		*hint = (uint16_t)at;
		return &space->live.items[at];
	}
	for (at = time < space->changed ? space->retired.count : 0; at--;) {
		struct cairn_region *region = &space->retired.items[at];
		if (cairn_region_holds(region, address) && was_there(region, time))
			return region;
	}
	return NULL;
}

static struct cairn_error *inherit(struct cairn_space *child, struct cairn_region region, uint64_t time)
{
	if (!was_there(&region, time))
		return NULL;
	region.born = region.died = region.epoch = 0;
	return cairn_space_map(child, &region);
}

struct cairn_error *cairn_space_inherit(struct cairn_space *child, const struct cairn_space *parent, uint64_t time)
{
	CAIRN_VEC_EACH(region, &parent->live)
		CAIRN_TRY(inherit(child, *region, time));
	for (size_t i = 0; time < parent->changed && i < parent->retired.count; i++)
		CAIRN_TRY(inherit(child, parent->retired.items[i], time));
	return NULL;
}

void cairn_space_forget(struct cairn_space *space, uint64_t time)
{
	size_t kept = 0;
	CAIRN_VEC_EACH(region, &space->retired)
		if (region->died >= time)
			space->retired.items[kept++] = *region;
	space->retired.count = kept;
}

void cairn_space_clear(struct cairn_space *space)
{
	cairn_vec_clear(&space->live);
	cairn_vec_clear(&space->retired);
}
