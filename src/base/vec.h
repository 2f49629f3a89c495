/* Growable arrays, typed by macro. A zeroed vector is empty; growing one moves its items. */
#pragma once

#include "base/error.h"

#define CAIRN_VEC(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
	}

/** Put before a local vector to free it at the end of its scope: `CAIRN_AUTO_VEC cairn_ids ids = { 0 };` */
#define CAIRN_AUTO_VEC __attribute__((cleanup(cairn_vec_auto_free)))

typedef CAIRN_VEC(uint32_t) cairn_ids;
typedef CAIRN_VEC(uint64_t) cairn_words;
typedef CAIRN_VEC(uint8_t) cairn_bytes;

/** Make *@items_pointer hold at least @wanted items. Use the macros below. */
CAIRN_MUST_USE struct cairn_error *cairn_vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t size);

static inline void cairn_vec_auto_free(void *vec)
{
	void *items;
	memcpy(&items, vec, sizeof(items));
	free(items);
}

/* The next four give an error or NULL. They evaluate @vec more than once. */

/** Make room for @total items in all. */
#define cairn_vec_reserve(vec, total) \
	({ \
		size_t total_ = (total); \
		CAIRN_LIKELY(total_ <= (vec)->capacity) \
		? NULL : cairn_vec_grow(&(vec)->items, &(vec)->capacity, total_, sizeof(*(vec)->items)); \
	})

#define cairn_vec_push(vec, ...) \
	({ \
		__typeof__(*(vec)->items) pushed_ = (__VA_ARGS__); \
		struct cairn_error *push_error_ = cairn_vec_reserve(vec, (vec)->count + 1); \
		if (CAIRN_LIKELY(!push_error_)) \
			(vec)->items[(vec)->count++] = pushed_; \
		push_error_; \
	})

/** Add @added items from @source, which must not point into the vector. */
#define cairn_vec_append(vec, source, added) \
	({ \
		size_t added_ = (added); \
		struct cairn_error *append_error_ = cairn_vec_reserve(vec, (vec)->count + added_); \
		if (!append_error_ && added_) { \
			memcpy((vec)->items + (vec)->count, (source), added_ * sizeof(*(vec)->items)); \
			(vec)->count += added_; \
		} \
		append_error_; \
	})

/** Set the count; every byte of a new item is @byte (0xff makes ids CAIRN_NONE). */
#define cairn_vec_resize(vec, new_count, byte) \
	({ \
		size_t count_ = (new_count); \
		struct cairn_error *resize_error_ = cairn_vec_reserve(vec, count_); \
		if (!resize_error_) { \
			if (count_ > (vec)->count) \
				memset((vec)->items + (vec)->count, (byte), \
				       (count_ - (vec)->count) * sizeof(*(vec)->items)); \
			(vec)->count = count_; \
		} \
		resize_error_; \
	})

#define cairn_vec_last(vec) (&(vec)->items[(vec)->count - 1])

#define cairn_vec_sort(vec, compare) \
	do { \
		if ((vec)->count > 1) \
			qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare); \
	} while (0)

/** Free the items and leave the vector empty. */
#define cairn_vec_clear(vec) \
	do { \
		free((vec)->items); \
		(vec)->items = NULL; \
		(vec)->count = (vec)->capacity = 0; \
	} while (0)

/** Loop with @item pointing at each item. The body must not grow the vector. */
#define CAIRN_VEC_EACH(item, vec) \
	for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
