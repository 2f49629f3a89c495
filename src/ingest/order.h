/* Puts a source's records in time order. Records of equal time keep their order. A zeroed queue is empty. */
#pragma once

#include "base/vec.h"

struct cairn_ordered {
	uint64_t time;
	const void *record; // the source keeps it alive until it is released
	uint64_t tag; // for the source's own use, such as a byte offset
};

struct cairn_order {
	CAIRN_VEC(struct cairn_ordered) waiting, scratch;
	uint64_t latest; // the greatest time added so far
};

static inline CAIRN_MUST_USE struct cairn_error *cairn_order_add(struct cairn_order *order, uint64_t time,
								 const void *record, uint64_t tag)
{
	order->latest = CAIRN_MAX(order->latest, time);
	return cairn_vec_push(&order->waiting, (struct cairn_ordered){ time, record, tag });
}

/** Remove the records no later than @time and pass each to @apply, which must not add any. */
CAIRN_MUST_USE struct cairn_error *
cairn_order_release(struct cairn_order *order, uint64_t time,
		    struct cairn_error *(*apply)(void *context, const struct cairn_ordered *ordered), void *context);

void cairn_order_clear(struct cairn_order *order);
