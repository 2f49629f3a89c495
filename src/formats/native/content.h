/* The rows of one .cairn file as it stores them: checked, but with the file's own ids and nothing interned. */
#pragma once

#include "formats/native/schema.h"

struct cairn_native_content {
	struct {
		void *items;
		size_t count, capacity;
	} tables[CAIRN_NATIVE_TABLE_COUNT];
	struct cairn_strings texts; // owns what the table of strings points to
	size_t segment_base; // stack 1 of the current segment is the row after this one
	cairn_words values, numbers; // of the block being read
};

/** Prepare a zeroed @content. */
CAIRN_MUST_USE struct cairn_error *cairn_native_content_init(struct cairn_native_content *content);

void cairn_native_content_clear(struct cairn_native_content *content);

/** Add the blocks of rows that one chunk holds. Errors lack an offset. */
CAIRN_MUST_USE struct cairn_error *cairn_native_content_add(struct cairn_native_content *content, const uint8_t *data,
							    size_t size);

/** Stack ids count from 1 again. */
void cairn_native_content_new_segment(struct cairn_native_content *content);

/**
 * Check what only the whole file shows, and let @view borrow the rows. It has no indexes, so it is good only as the
 * source of cairn_profile_merge(), and must not be freed.
 */
CAIRN_MUST_USE struct cairn_error *cairn_native_content_view(const struct cairn_native_content *content,
							     struct cairn_profile *view);
