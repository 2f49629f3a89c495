/* A source gives a few long runs that are each in order, one for each CPU, so merging those beats a general sort. */
#include "ingest/order.h"

static size_t end_of_run(const struct cairn_ordered *items, size_t start, size_t count)
{
	size_t end = CAIRN_MIN(start + 1, count);
	while (end < count && items[end - 1].time <= items[end].time)
		end++;
	return end;
}

/* Merge each run of @from with the next, and return how many runs that leaves. */
static size_t merge_pairs(const struct cairn_ordered *from, struct cairn_ordered *to, size_t count)
{
	size_t runs = 0;
	for (size_t left = 0; left < count; runs++) {
		size_t middle = end_of_run(from, left, count), end = end_of_run(from, middle, count), right = middle;
		while (left < middle || right < end) {
			bool take_left = right == end || (left < middle && from[left].time <= from[right].time);
			*to++ = from[take_left ? left++ : right++];
		}
		left = end;
	}
	return runs;
}

static struct cairn_error *sort(struct cairn_order *order)
{
	size_t count = order->waiting.count;
	if (end_of_run(order->waiting.items, 0, count) == count)
		return NULL;
	CAIRN_TRY(cairn_vec_reserve(&order->scratch, count));
	order->scratch.count = count;
	for (size_t runs = count; runs > 1;) {
		runs = merge_pairs(order->waiting.items, order->scratch.items, count);
		__typeof__(order->waiting) merged = order->scratch;
		order->scratch = order->waiting;
		order->waiting = merged;
	}
	return NULL;
}

struct cairn_error *
cairn_order_release(struct cairn_order *order, uint64_t time,
		    struct cairn_error *(*apply)(void *context, const struct cairn_ordered *ordered), void *context)
{
	CAIRN_TRY(sort(order));
	struct cairn_ordered *items = order->waiting.items;
	struct cairn_error *err = NULL;
	size_t released = 0;
	while (!err && released < order->waiting.count && items[released].time <= time)
		err = apply(context, &items[released++]);
	if (released) {
		order->waiting.count -= released;
		memmove(items, items + released, order->waiting.count * sizeof(*items));
	}
	return err;
}

void cairn_order_clear(struct cairn_order *order)
{
	cairn_vec_clear(&order->waiting);
	cairn_vec_clear(&order->scratch);
	order->latest = 0;
}
