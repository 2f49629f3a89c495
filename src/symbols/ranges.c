#include "symbols/ranges.h"

#define DIGIT_BITS 8
#define DIGIT_VALUES (1 << DIGIT_BITS)

static void sort_by_digit(const struct cairn_range *from, struct cairn_range *to, size_t count, unsigned shift)
{
	size_t next[DIGIT_VALUES + 1] = { 0 };
	for (size_t i = 0; i < count; i++)
		next[(from[i].start >> shift) % DIGIT_VALUES + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) % DIGIT_VALUES]++] = from[i];
}

struct cairn_error *cairn_ranges_sort(cairn_ranges *ranges)
{
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < ranges->count; i++) {
		varying |= ranges->items[i].start ^ ranges->items[0].start;
		sorted &= ranges->items[i - 1].start <= ranges->items[i].start;
	}
	if (sorted)
		return NULL;

	CAIRN_AUTO_FREE struct cairn_range *spare = NULL;
	CAIRN_TRY_ALLOC(spare, ranges->count);
	ranges->capacity = ranges->count;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if ((varying >> shift) % DIGIT_VALUES == 0)
			continue;
		struct cairn_range *from = ranges->items;
		sort_by_digit(from, spare, ranges->count, shift);
		ranges->items = spare;
		spare = from;
	}
	return NULL;
}

/* From range @index outwards, the first that reaches past @address. */
static uint32_t first_reaching(const cairn_ranges *ranges, uint32_t index, uint64_t address)
{
	while (index != CAIRN_NONE && ranges->items[index].end <= address)
		index = ranges->items[index].outer;
	return index;
}

void cairn_ranges_link(cairn_ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++)
		ranges->items[i].outer = first_reaching(ranges, i ? i - 1 : CAIRN_NONE, ranges->items[i].start);
}

/* How many ranges start at or before @address. */
static size_t count_started(const cairn_ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct cairn_range *cairn_ranges_find(const cairn_ranges *ranges, uint64_t address)
{
	size_t started = count_started(ranges, address);
	uint32_t index = first_reaching(ranges, started ? started - 1 : CAIRN_NONE, address);
	return index == CAIRN_NONE ? NULL : &ranges->items[index];
}

void cairn_ranges_clip(const cairn_ranges *ranges, uint64_t address, struct cairn_reach *reach)
{
	if (!reach)
		return;
	size_t started = count_started(ranges, address);
	if (started < ranges->count)
		cairn_reach_clip(reach, address, ranges->items[started].start);
	for (uint32_t index = started ? started - 1 : CAIRN_NONE; index != CAIRN_NONE;
	     index = ranges->items[index].outer) {
		cairn_reach_clip(reach, address, ranges->items[index].start);
		cairn_reach_clip(reach, address, ranges->items[index].end);
	}
}
