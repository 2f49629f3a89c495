/*
 * A bounded queue of records from one thread to another. It takes no lock: on a busy machine the reader can be off
 * its CPU for longer than the kernel's rings last, and the writer must never wait for it.
 */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "record/records.h"

struct cairn_queue_block;

struct cairn_queue {
	_Atomic size_t blocks_in_use;
	_Atomic(struct cairn_queue_block *) recycled; // a stack, which the writer takes whole
	_Atomic size_t spare_count; // in `recycled` and `spare`

	/* The writer's. */
	struct cairn_queue_block *writing, *spare;

	/* The reader's. */
	struct cairn_queue_block *oldest, *reading;
	size_t offset;
};

CAIRN_MUST_USE struct cairn_error *cairn_queue_init(struct cairn_queue *queue);

/** Only once the writer has stopped. Accepts a zeroed queue. */
void cairn_queue_clear(struct cairn_queue *queue);

/** For the writer: room for a record of up to @size bytes, or NULL if the queue is full. */
void *cairn_queue_reserve(struct cairn_queue *queue, size_t size);

/** For the writer: hand over the record that was put in that room. Its size must be a multiple of 8. */
void cairn_queue_commit(struct cairn_queue *queue, const struct perf_event_header *record);

/** The memory that records take now. */
size_t cairn_queue_backlog(const struct cairn_queue *queue);

/** For the reader: the next record, or NULL. It lasts until a release up to its time. */
const struct perf_event_header *cairn_queue_next(struct cairn_queue *queue);

/** For the reader: all records that it has read and that are no later than @time are done with. */
void cairn_queue_release(struct cairn_queue *queue, uint64_t time);
