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
	uint8_t *memory; // only what is in use, or kept warm, is resident
	struct cairn_queue_block *blocks;
	size_t block_count;
	_Atomic size_t used_count, warm_count;

	/* The writer's. */
	struct cairn_queue_block *writing;

	/* The reader's. */
	struct cairn_queue_block *oldest, *reading;
	size_t offset;
};

/** Make a queue that holds at most @megabytes. */
CAIRN_MUST_USE struct cairn_error *cairn_queue_init(struct cairn_queue *queue, size_t megabytes);

/** Only once the writer has stopped. Accepts a zeroed queue. */
void cairn_queue_clear(struct cairn_queue *queue);

/** For the writer: room for a record of up to @size bytes, or NULL if the queue is full. */
void *cairn_queue_reserve(struct cairn_queue *queue, size_t size);

/** For the writer: hand over the record that was put in that room. Its size must be a multiple of 8. */
void cairn_queue_commit(struct cairn_queue *queue, const struct perf_event_header *record);

/** The memory that records take now. */
size_t cairn_queue_backlog(const struct cairn_queue *queue);

/** Whether the writer may soon need memory that is not resident. Its page faults cost ten times what copying does. */
bool cairn_queue_runs_cold(const struct cairn_queue *queue);

/** For any other thread: take some of those faults in the writer's place. */
void cairn_queue_warm(struct cairn_queue *queue);

/** For the reader: the next record, or NULL. It lasts until a release up to its time. */
const struct perf_event_header *cairn_queue_next(struct cairn_queue *queue);

/** For the reader: all records that it has read and that are no later than @time are done with. */
void cairn_queue_release(struct cairn_queue *queue, uint64_t time);
