/*
 * The call tree and every sample, in a form that deflates well. A node is its function's rank among the callees of its
 * parent's function, which is nearly always small and repeats wherever a call sequence does. Samples follow the order
 * of their nodes, so they need no reference to one.
 */
#include "base/map.h"
#include "formats/varint.h"
#include "views/html_data.h"

/* Times are the one column that does not compress, so a large profile gets two bytes for each. */
#define MANY_ROWS 200000
#define COARSE_TICKS (1 << 14)
#define FINE_TICKS (1 << 21)
#define MIN_TICK 1000

enum node_flag {
	HAS_SAMPLES = 1,
	HAS_CHILDREN = 2,
	IS_LAST_CHILD = 4,
	RANK_UNIT = 8
};

enum section {
	CALLEES,
	NODES,
	ROW_COUNTS,
	TIMES,
	THREADS,
	SERIES,
	WEIGHTS,
	COUNTS,
	SECTION_COUNT
};

#define STATES 4 // of enum cairn_thread_state

struct call {
	uint32_t caller, callee; // the root is the caller after the last function
	uint32_t nodes; // how many have this pair
};

struct packer {
	const struct cairn_html *html;
	struct cairn_paths paths;
	struct cairn_map calls; // by caller and callee: first an index of the pair, then its rank
	uint32_t *first_row; // for each node its first sample, or CAIRN_NONE
	uint32_t *next_row; // for each sample the next of the same node
	cairn_bytes sections[SECTION_COUNT];
};

static void packer_clear(struct packer *packer)
{
	cairn_paths_clear(&packer->paths);
	cairn_map_clear(&packer->calls);
	free(packer->first_row);
	free(packer->next_row);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		cairn_vec_clear(&packer->sections[i]);
}

static struct cairn_error *put_signed(cairn_bytes *bytes, int64_t value)
{
	return cairn_varint_append(bytes, cairn_magnitude(value) << 1 | (value < 0));
}

static struct call call_of(const struct cairn_paths *paths, uint32_t node)
{
	uint32_t parent = paths->nodes[node].parent, root = (uint32_t)paths->selection->display->functions.count;
	return (struct call){ parent == CAIRN_ROOT ? root : paths->nodes[parent].key, paths->nodes[node].key, 0 };
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;
	if (a->caller != b->caller)
		return CAIRN_COMPARE(a->caller, b->caller);
	return a->nodes != b->nodes ? CAIRN_COMPARE(b->nodes, a->nodes) : CAIRN_COMPARE(a->callee, b->callee);
}

static struct cairn_error *rank_callees(struct packer *packer)
{
	CAIRN_AUTO_VEC CAIRN_VEC(struct call) calls = { 0 };
	for (uint32_t node = 1; node < packer->paths.count; node++) {
		struct call call = call_of(&packer->paths, node);
		uint32_t id = cairn_map_get(&packer->calls, cairn_pair(call.caller, call.callee));
		if (id >= calls.count) {
			id = (uint32_t)calls.count;
			CAIRN_TRY(cairn_map_put(&packer->calls, cairn_pair(call.caller, call.callee), id));
			CAIRN_TRY(cairn_vec_push(&calls, call));
		}
		calls.items[id].nodes++;
	}
	cairn_vec_sort(&calls, compare_calls);
	size_t first = 0;
	for (uint32_t caller = 0; caller <= packer->html->selection->display->functions.count; caller++) {
		uint32_t count = 0;
		while (first + count < calls.count && calls.items[first + count].caller == caller)
			count++;
		CAIRN_TRY(cairn_varint_append(&packer->sections[CALLEES], count));
		for (uint32_t rank = 0; rank < count; rank++) {
			uint32_t callee = calls.items[first++].callee;
			CAIRN_TRY(cairn_varint_append(&packer->sections[CALLEES], callee));
			CAIRN_TRY(cairn_map_put(&packer->calls, cairn_pair(caller, callee), rank));
		}
	}
	return NULL;
}

static struct cairn_error *link_rows(struct packer *packer)
{
	size_t count = packer->html->selection->profile->samples.count;
	CAIRN_TRY_ALLOC(packer->first_row, packer->paths.count);
	CAIRN_TRY_ALLOC(packer->next_row, count);
	memset(packer->first_row, 0xff, packer->paths.count * sizeof(*packer->first_row));
	for (size_t i = count; i-- > 0;) {
		uint32_t node = packer->paths.of_sample[i];
		if (node != CAIRN_NONE) {
			packer->next_row[i] = packer->first_row[node];
			packer->first_row[node] = (uint32_t)i;
		}
	}
	return NULL;
}

/* The runs of a comparison share no clock. */
static bool has_time(const struct cairn_html *html, const struct cairn_sample *sample)
{
	return !html->comparison && html->selection->profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES;
}

static uint64_t elapsed(const struct cairn_html_clock *clock, const struct cairn_sample *sample)
{
	return sample->time - CAIRN_MIN(sample->time, clock->start);
}

/* The tick is 1, 2 or 5 times a power of ten, so that the ends of a range are short decimal numbers. */
static struct cairn_html_clock choose_clock(const struct cairn_html *html)
{
	const struct cairn_profile *profile = html->selection->profile;
	struct cairn_html_clock clock = { .start = cairn_start_time(profile), .tick = MIN_TICK };
	uint64_t last = 0;
	CAIRN_EACH_SELECTED(sample, html->selection) {
		if (!has_time(html, sample))
			continue;
		uint64_t end = elapsed(&clock, sample);
		if (profile->attributes.items[sample->attributes].state != CAIRN_STATE_RUNNING)
			end += CAIRN_MIN(cairn_magnitude(sample->weight), UINT64_MAX - end);
		last = CAIRN_MAX(last, end);
	}
	uint64_t limit = html->selection->rows > MANY_ROWS ? COARSE_TICKS : FINE_TICKS;
	for (unsigned step = 0; last / clock.tick >= limit; step++)
		clock.tick = step % 3 == 1 ? clock.tick / 2 * 5 : clock.tick * 2;
	clock.ticks = last ? last / clock.tick + 1 : 0;
	return clock;
}

static struct cairn_error *put_rows(struct packer *packer, uint32_t node, const struct cairn_html_clock *clock)
{
	const struct cairn_html *html = packer->html;
	const struct cairn_profile *profile = html->selection->profile;
	uint64_t rows = 0, previous = 0;
	for (uint32_t i = packer->first_row[node]; i != CAIRN_NONE; i = packer->next_row[i], rows++) {
		const struct cairn_sample *sample = &profile->samples.items[i];
		uint64_t tick = has_time(html, sample) ? elapsed(clock, sample) / clock->tick : 0;
		uint64_t series = html->comparison ? cairn_comparison_side(html->comparison, sample) : sample->event;
		// Modulo the number of ticks, which keeps a step back in time as short as any other.
		CAIRN_TRY(cairn_varint_append(&packer->sections[TIMES],
					      tick >= previous ? tick - previous : tick + clock->ticks - previous));
		previous = tick;
		CAIRN_TRY(cairn_varint_append(&packer->sections[THREADS],
					      sample->thread == CAIRN_NONE ? profile->threads.count : sample->thread));
		CAIRN_TRY(cairn_varint_append(&packer->sections[SERIES],
					      series * STATES + profile->attributes.items[sample->attributes].state));
		CAIRN_TRY(put_signed(&packer->sections[WEIGHTS], sample->weight));
		CAIRN_TRY(cairn_varint_append(&packer->sections[COUNTS], sample->count));
	}
	return cairn_varint_append(&packer->sections[ROW_COUNTS], rows);
}

static struct cairn_error *put_nodes(struct packer *packer, const struct cairn_html_clock *clock)
{
	const struct cairn_paths *paths = &packer->paths;
	for (uint32_t node = 1; node < paths->count; node++) {
		struct call call = call_of(paths, node);
		uint64_t token =
			(uint64_t)cairn_map_get(&packer->calls, cairn_pair(call.caller, call.callee)) * RANK_UNIT;
		if (paths->end[node] > node + 1)
			token |= HAS_CHILDREN;
		if (paths->end[node] == paths->end[paths->nodes[node].parent])
			token |= IS_LAST_CHILD;
		if (packer->first_row[node] != CAIRN_NONE) {
			token |= HAS_SAMPLES;
			CAIRN_TRY(put_rows(packer, node, clock));
		}
		CAIRN_TRY(cairn_varint_append(&packer->sections[NODES], token));
	}
	return NULL;
}

struct cairn_error *cairn_html_add_samples(cairn_bytes *bytes, const struct cairn_html *html,
					   struct cairn_html_clock *clock)
{
	CAIRN_SCOPED(packer) packer = { .html = html };
	*clock = choose_clock(html);
	CAIRN_TRY(cairn_paths_init(&packer.paths, html->selection));
	CAIRN_TRY(rank_callees(&packer));
	CAIRN_TRY(link_rows(&packer));
	CAIRN_TRY(put_nodes(&packer, clock));
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		CAIRN_TRY(cairn_varint_append(bytes, packer.sections[i].count));
		CAIRN_TRY(cairn_vec_append(bytes, packer.sections[i].items, packer.sections[i].count));
	}
	return NULL;
}
