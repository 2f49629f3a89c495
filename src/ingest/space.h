/* An address space whose mappings have lifetimes. A zeroed one is empty. */
#pragma once

#include "base/vec.h"

struct cairn_ingest_image;
struct cairn_known;

enum cairn_placement {
	CAIRN_PLACEMENT_PENDING, // only the file offset is known until the image is read
	CAIRN_PLACEMENT_ADDRESS,
	CAIRN_PLACEMENT_OFFSET, // the image is unusable, so `address` is the offset
};

struct cairn_region {
	uint64_t start, end;
	uint64_t offset, address; // of `start`, in the file and in the image's own terms
	uint64_t born, died; // `died` is set only once it is retired
	struct cairn_ingest_image *image; // NULL for generated code
	bool end_is_guess; // it cannot reach past another region, or past a range that is unmapped
	enum cairn_placement placement;
	uint32_t epoch; // in which it was made ready for lookups, with these known locations:
	struct cairn_known *known;
};

struct cairn_space {
	CAIRN_VEC(struct cairn_region) live; // disjoint, by address
	CAIRN_VEC(struct cairn_region) retired;
	uint64_t changed; // the time of the latest change; a lookup no earlier than this sees only `live`
	uint32_t changes; // how many there were
	uint16_t hints[256]; // by a hash of the address, the live region that was last found there
};

/** Add @region from its birth on, in place of whatever it overlaps. */
CAIRN_MUST_USE struct cairn_error *cairn_space_map(struct cairn_space *space, const struct cairn_region *region);

CAIRN_MUST_USE struct cairn_error *cairn_space_unmap(struct cairn_space *space, uint64_t time, uint64_t start,
						     uint64_t end);

static inline bool cairn_region_holds(const struct cairn_region *region, uint64_t address)
{
	return address - region->start < region->end - region->start;
}

/** cairn_space_find() when the @hint is wrong, which it corrects. */
struct cairn_region *cairn_space_search(struct cairn_space *space, uint64_t address, uint64_t time, uint16_t *hint);

/** The region that held @address at @time, or NULL. Lasts until the space changes. */
static inline struct cairn_region *cairn_space_find(struct cairn_space *space, uint64_t address, uint64_t time)
{
	uint16_t *hint = &space->hints[(address >> 18 ^ address >> 28) % CAIRN_COUNT(space->hints)];
	if (*hint < space->live.count) {
		struct cairn_region *region = &space->live.items[*hint];
		if (cairn_region_holds(region, address) && region->born <= time)
			return region;
	}
	return cairn_space_search(space, address, time, hint);
}

/** Give the empty @child what @parent had at @time. */
CAIRN_MUST_USE struct cairn_error *cairn_space_inherit(struct cairn_space *child, const struct cairn_space *parent,
						       uint64_t time);

/** Drop the regions that died before @time. */
void cairn_space_forget(struct cairn_space *space, uint64_t time);

void cairn_space_clear(struct cairn_space *space);
