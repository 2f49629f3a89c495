/* From a call chain to a stack. This is the hot loop: every frame of every sample passes through it. */
#include "ingest/state.h"

/* How an address is to be read, which depends on the markers before it. */
enum {
	STATE_RETURN = 1,
	STATE_USER = 0 << 1,
	STATE_KERNEL = 1 << 1,
	STATE_ELSEWHERE = 2 << 1,
};

static uint32_t state_after_marker(uint64_t marker)
{
	return marker == CAIRN_CHAIN_USER ? STATE_USER : marker == CAIRN_CHAIN_KERNEL ? STATE_KERNEL : STATE_ELSEWHERE;
}

static struct cairn_space *space_of(const struct cairn_sighting *sighting, uint32_t state)
{
	if (state & STATE_ELSEWHERE)
		return NULL;
	return state & STATE_KERNEL ? &sighting->ingest->kernel_space : &sighting->process->space;
}

/* A frame-pointer walk often ends in a return address of 0, which is no frame. */
static size_t length_without_end_marks(const void *chain, size_t length)
{
	for (; length; length--) {
		uint64_t last = cairn_chain_at(chain, length - 1);
		bool is_return = length > 1 && cairn_chain_at(chain, length - 2) < CAIRN_CHAIN_FIRST_MARKER;
		if (last < CAIRN_CHAIN_FIRST_MARKER && (last || !is_return))
			break;
	}
	return length;
}

/* What the region's known locations call the entry's address. */
static uint64_t named_address(const struct cairn_memo_entry *entry, const struct cairn_region *region)
{
	return entry->address - (entry->state & STATE_RETURN) - region->start + region->address;
}

/*
 * Going from the innermost address outwards, fill in the entries and their regions until the chain joins the previous
 * one: among the *@shared equal addresses, and in the same state. Lowers *@shared to that point.
 */
static struct cairn_error *find_regions(struct cairn_sighting *sighting, const struct cairn_raw_sample *sample,
					struct cairn_memo_entry *entries, size_t length, size_t *shared)
{
	uint32_t state = sample->starts_in_kernel ? STATE_KERNEL : STATE_USER;
	struct cairn_region **regions = sighting->ingest->regions.items;
	struct cairn_space *space = space_of(sighting, state);
	size_t depth = length;
	for (; depth && (depth > *shared || entries[depth - 1].state != state); depth--) {
		struct cairn_memo_entry *entry = &entries[depth - 1];
		*entry = (struct cairn_memo_entry){ cairn_chain_at(sample->chain, length - depth), CAIRN_NONE, state };
		if (entry->address >= CAIRN_CHAIN_FIRST_MARKER) {
			state = state_after_marker(entry->address);
			space = space_of(sighting, state);
			continue;
		}
		uint64_t address = entry->address - (state & STATE_RETURN);
		struct cairn_region *region = space ? cairn_space_find(space, address, sighting->time) : NULL;
		if (region && CAIRN_UNLIKELY(region->epoch != sighting->ingest->epoch))
			CAIRN_TRY(cairn_region_ready(sighting, region, state & STATE_KERNEL));
		// The lookups come in a second pass, so that their cache misses overlap.
		if ((regions[depth - 1] = region))
			cairn_known_prefetch(region->known, named_address(entry, region), state & STATE_RETURN);
		state |= STATE_RETURN;
	}
	*shared = depth;
	return NULL;
}

static struct cairn_error *push_entry(struct cairn_sighting *sighting, const struct cairn_memo_entry *entry,
				      const struct cairn_region *region, uint32_t *stack)
{
	bool is_return = entry->state & STATE_RETURN;
	uint32_t location =
		region ? cairn_known_find(region->known, named_address(entry, region), is_return) : CAIRN_NONE;
	if (CAIRN_UNLIKELY(location == CAIRN_NONE))
		CAIRN_TRY(cairn_locate(sighting, region, entry->address, is_return, entry->state & STATE_KERNEL,
				       &location));
	return cairn_stacks_push(&sighting->ingest->profile->stacks, stack, location);
}

struct cairn_error *cairn_chain_to_stack(struct cairn_sighting *sighting, struct cairn_memo *memo,
					 const struct cairn_raw_sample *sample, uint32_t root, uint32_t *stack)
{
	struct cairn_profile *profile = sighting->ingest->profile;
	const struct cairn_space *user = &sighting->process->space, *kernel = &sighting->ingest->kernel_space;
	bool late = sighting->time < user->changed || sighting->time < kernel->changed;
	uint32_t changes = user->changes + kernel->changes;
	bool reusable = !late && memo->segment == profile->segment && memo->changes == changes && memo->root == root;

	size_t length = length_without_end_marks(sample->chain, sample->chain_length);
	size_t shared = 0, comparable = reusable ? CAIRN_MIN(length, memo->entries.count) : 0;
	memo->entries.count = 0;
	CAIRN_TRY(cairn_vec_reserve(&memo->entries, length));
	struct cairn_memo_entry *entries = memo->entries.items;
	while (shared < comparable && entries[shared].address == cairn_chain_at(sample->chain, length - 1 - shared))
		shared++;
	CAIRN_TRY(cairn_vec_reserve(&sighting->ingest->regions, length));
	CAIRN_TRY(find_regions(sighting, sample, entries, length, &shared));

	uint32_t node = shared ? entries[shared - 1].stack : root;
	for (size_t depth = shared; depth < length; depth++) {
		if (entries[depth].address < CAIRN_CHAIN_FIRST_MARKER)
			CAIRN_TRY(push_entry(sighting, &entries[depth], sighting->ingest->regions.items[depth], &node));
		entries[depth].stack = node;
	}
	*stack = node;
	memo->entries.count = late || sighting->unstable ? 0 : length;
	memo->segment = profile->segment;
	memo->changes = changes;
	memo->root = root;
	return NULL;
}
