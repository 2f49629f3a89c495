/*
 * Most of a stack table is chains of consecutive nodes with neither a branch nor a sample. Cutting it into such chains
 * leaves a tree several times smaller to add up and put in preorder; only the last pass looks at every node.
 */
#include "analysis/tally.h"

#include "analysis/preorder.h"

#define PREFETCH_DISTANCE 16

/* Nodes `first` to `last` of the stack table, each the parent of the next. */
struct chain {
	struct cairn_cost total;
	uint32_t first, last;
	uint32_t end; // the first chain that is not below this one
};

/* Which of 64 nodes end a chain, and how many chains end before them. */
struct cuts {
	uint64_t bits;
	uint32_t before;
};

struct counter {
	const struct cairn_selection *selection;
	const uint32_t *keys;
	size_t key_count;
	struct cairn_tally *tallies;
	struct cuts *cuts;
	size_t count; // of chains
	struct cairn_stack_node *links; // for each chain its parent and its last node
	struct cairn_cost *costs;
	struct chain *ordered;
};

static void counter_clear(struct counter *counter)
{
	free(counter->tallies);
	free(counter->cuts);
	free(counter->links);
	free(counter->costs);
	free(counter->ordered);
}

static void cut_after(struct cuts *cuts, size_t node)
{
	cuts[node / 64].bits |= UINT64_C(1) << node % 64;
}

static uint32_t chain_of(const struct cuts *cuts, uint32_t node)
{
	const struct cuts *word = &cuts[node / 64];
	return word->before + (uint32_t)__builtin_popcountll(word->bits & ((UINT64_C(1) << node % 64) - 1));
}

static struct cairn_error *cut_chains(struct counter *counter)
{
	const struct cairn_stack_node *nodes = counter->selection->profile->stacks.nodes.items;
	size_t node_count = counter->selection->profile->stacks.nodes.count, words = (node_count + 63) / 64;
	CAIRN_TRY_ALLOC(counter->cuts, words);
	struct cuts *cuts = counter->cuts;
	cut_after(cuts, CAIRN_ROOT);
	cut_after(cuts, node_count - 1);
	for (size_t node = 1; node < node_count; node++) {
		if (nodes[node].parent != node - 1) {
			cut_after(cuts, nodes[node].parent);
			cut_after(cuts, node - 1);
		}
	}
	CAIRN_EACH_SELECTED(sample, counter->selection)
		cut_after(cuts, sample->stack);
	for (size_t word = 0; word < words; word++) {
		cuts[word].before = (uint32_t)counter->count;
		counter->count += __builtin_popcountll(cuts[word].bits);
	}

	CAIRN_TRY_ALLOC(counter->links, counter->count);
	struct cairn_stack_node *link = counter->links;
	for (size_t word = 0; word < words; word++) {
		for (uint64_t bits = cuts[word].bits; bits; bits &= bits - 1, link++) {
			link->key = (uint32_t)(word * 64 + __builtin_ctzll(bits));
			link->parent = link->key ? chain_of(cuts, nodes[link[-1].key + 1].parent) : CAIRN_NONE;
		}
	}
	return NULL;
}

/* The key of the innermost shown frame of a chain, or CAIRN_NONE. */
static uint32_t innermost_key(const struct counter *counter, size_t chain)
{
	const struct cairn_display *display = counter->selection->display;
	for (uint32_t node = counter->links[chain].key; node > counter->links[chain - 1].key; node--) {
		const uint32_t *frames = &display->first_frame[display->profile->stacks.nodes.items[node].key];
		if (frames[1] > frames[0])
			return counter->keys[frames[1] - 1];
	}
	return CAIRN_NONE;
}

/* Credit each chain's own samples, and leave in `costs` those at and below it. */
static struct cairn_error *add_self_costs(struct counter *counter)
{
	CAIRN_AUTO_FREE uint32_t *keys = NULL;
	CAIRN_TRY_ALLOC(keys, counter->count);
	CAIRN_TRY_ALLOC(counter->costs, counter->count);
	CAIRN_EACH_SELECTED(sample, counter->selection)
		cairn_cost_add(&counter->costs[chain_of(counter->cuts, sample->stack)], cairn_sample_cost(sample));
	for (size_t chain = 0; chain < counter->count; chain++) {
		keys[chain] = chain ? innermost_key(counter, chain) : (uint32_t)counter->key_count;
		if (keys[chain] == CAIRN_NONE)
			keys[chain] = keys[counter->links[chain].parent];
		cairn_cost_add(&counter->tallies[keys[chain]].self, counter->costs[chain]);
	}
	counter->tallies[counter->key_count].total = counter->tallies[counter->key_count].self;
	for (size_t chain = counter->count - 1; chain > 0; chain--)
		cairn_cost_add(&counter->costs[counter->links[chain].parent], counter->costs[chain]);
	return NULL;
}

static struct cairn_error *order_chains(struct counter *counter)
{
	CAIRN_AUTO_FREE uint32_t *positions = NULL, *ends = NULL;
	CAIRN_TRY_ALLOC(positions, counter->count);
	CAIRN_TRY_ALLOC(ends, counter->count);
	CAIRN_TRY_ALLOC(counter->ordered, counter->count + PREFETCH_DISTANCE);
	cairn_preorder(counter->links, counter->count, positions, ends);
	for (size_t i = 1; i < counter->count; i++)
		counter->ordered[positions[i]] = (struct chain){ counter->costs[i], counter->links[i - 1].key + 1,
								 counter->links[i].key, ends[i] };
	return NULL;
}

static void count_once(struct counter *counter, uint32_t *counted_until, uint32_t key, const struct chain *chain)
{
	if ((size_t)(chain - counter->ordered) >= counted_until[key]) {
		counted_until[key] = chain->end;
		cairn_cost_add(&counter->tallies[key].total, chain->total);
	}
}

static struct cairn_error *add_total_costs(struct counter *counter)
{
	const struct cairn_stack_node *nodes = counter->selection->profile->stacks.nodes.items;
	const uint32_t *first_frame = counter->selection->display->first_frame;
	CAIRN_AUTO_FREE uint32_t *counted_until = NULL;
	CAIRN_TRY_ALLOC(counted_until, counter->key_count);
	for (const struct chain *chain = counter->ordered + 1; chain < counter->ordered + counter->count; chain++) {
		__builtin_prefetch(&nodes[chain[PREFETCH_DISTANCE].first]);
		__builtin_prefetch(&nodes[chain[PREFETCH_DISTANCE].last]);
		for (size_t node = chain->first, last = chain->last; node <= last; node++) {
			const uint32_t *frames = &first_frame[nodes[node].key];
			for (uint32_t frame = frames[0], end = frames[1]; frame < end; frame++)
				count_once(counter, counted_until, counter->keys[frame], chain);
		}
	}
	return NULL;
}

struct cairn_error *cairn_tally(const struct cairn_selection *selection, const uint32_t *keys, size_t key_count,
				struct cairn_tally **out)
{
	CAIRN_SCOPED(counter) counter = { .selection = selection, .keys = keys, .key_count = key_count };
	CAIRN_TRY_ALLOC(counter.tallies, key_count + 1);
	CAIRN_TRY(cut_chains(&counter));
	CAIRN_TRY(add_self_costs(&counter));
	CAIRN_TRY(order_chains(&counter));
	CAIRN_TRY(add_total_costs(&counter));
	*out = CAIRN_MOVE(counter.tallies);
	return NULL;
}
