/*
 * The thread that empties the kernel's rings into a queue, so that nothing is lost while the session loads debug
 * information. It also does the two things that cannot wait: opening mapped files, and peeking at blocked threads.
 */
#pragma once

#include <pthread.h>

#include "record/peek.h"
#include "record/ring.h"

/** Set the first group of fields and zero the rest. */
struct cairn_drain {
	const cairn_rings *rings;
	const struct perf_event_attr *layout; // of every sample
	bool peeks; // at threads that block
	int backlog_fd; // an eventfd, signalled when the reader should not wait for its next turn

	struct cairn_queue queue;
	_Atomic uint64_t drained; // every record up to this time is in the queue

	bool running;
	pthread_t thread;
	int stop_fd;
	struct pollfd *waits;
	struct cairn_map opened_files;
	struct cairn_peeker peeker;
};

CAIRN_MUST_USE struct cairn_error *cairn_drain_start(struct cairn_drain *drain);

/** End the thread. From then on the reader may call cairn_drain_once() itself. */
void cairn_drain_stop(struct cairn_drain *drain);

/** Move what the rings hold to the queue. False if some did not fit. */
bool cairn_drain_once(struct cairn_drain *drain);

void cairn_drain_clear(struct cairn_drain *drain);
