/* From a call chain to locations. This is the hot loop: every frame of every sample passes through it. */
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
		bool is_return = state & STATE_RETURN;
		if ((regions[depth - 1] = region))
			cairn_known_prefetch(region->known, cairn_named_address(region, entry->address, is_return),
					     is_return);
		state |= STATE_RETURN;
	}
	*shared = depth;
	return NULL;
}

static struct cairn_error *find_location(struct cairn_sighting *sighting, const struct cairn_memo_entry *entry,
					 const struct cairn_region *region, uint32_t *location)
{
	bool is_return = entry->state & STATE_RETURN, in_kernel = entry->state & STATE_KERNEL;
	*location = region ? cairn_known_location(region, entry->address, is_return) : CAIRN_NONE;
	if (CAIRN_LIKELY(*location != CAIRN_NONE))
		return NULL;
	if (region && in_kernel && sighting->ingest->backlog.words)
		return cairn_backlog_add(sighting->ingest, region, entry->address, is_return, location);
	return cairn_locate(sighting, region, entry->address, is_return, in_kernel, location);
}

struct cairn_error *cairn_chain_to_stack(struct cairn_sighting *sighting, struct cairn_memo *memo,
					 const struct cairn_raw_sample *sample, struct cairn_new_stack *stack)
{
	struct cairn_ingest *ingest = sighting->ingest;
	const struct cairn_space *user = &sighting->process->space, *kernel = &ingest->kernel_space;
	bool late = sighting->time < user->changed || sighting->time < kernel->changed;
	uint32_t changes = user->changes + kernel->changes;
	bool reusable = !late && memo->segment == ingest->profile->segment && memo->changes == changes &&
			memo->root == stack->root && memo->truncated == stack->truncated &&
			cairn_stacker_remembers(ingest->stacker, memo->trail);

	size_t length = length_without_end_marks(sample->chain, sample->chain_length);
	size_t shared = 0, comparable = reusable ? CAIRN_MIN(length, memo->entries.count) : 0;
	memo->entries.count = 0;
	CAIRN_TRY(cairn_vec_reserve(&memo->entries, length));
	struct cairn_memo_entry *entries = memo->entries.items;
	while (shared < comparable && entries[shared].address == cairn_chain_at(sample->chain, length - 1 - shared))
		shared++;
	CAIRN_TRY(cairn_vec_reserve(&ingest->regions, length));
	CAIRN_TRY(find_regions(sighting, sample, entries, length, &shared));

	uint32_t kept = shared ? entries[shared - 1].depth : 0, count = 0, *room = stack->room;
	if (!shared && stack->root != CAIRN_NONE)
		room[count++] = stack->root;
	if (!shared && stack->truncated != CAIRN_NONE)
		room[count++] = stack->truncated;
	for (size_t at = shared; at < length; at++) {
		if (entries[at].address < CAIRN_CHAIN_FIRST_MARKER)
			CAIRN_TRY(find_location(sighting, &entries[at], ingest->regions.items[at], &room[count++]));
		entries[at].depth = kept + count;
	}
	stack->kept = kept;
	stack->count = count;
	memo->entries.count = late || sighting->unstable ? 0 : length;
	memo->segment = ingest->profile->segment;
	memo->changes = changes;
	memo->root = stack->root;
	memo->truncated = stack->truncated;
	return NULL;
}
