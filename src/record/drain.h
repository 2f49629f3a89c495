/*
 * The thread that empties the kernel's rings into a queue, so that nothing is lost while the session loads debug
 * information. Among 200 busy threads it gets under 1% of a CPU, so it does nothing else, and nothing that can block.
 */
#pragma once

#include "record/ring.h"
#include "record/scout.h"

/** Set the first group of fields and zero the rest. */
struct cairn_drain {
	const cairn_rings *rings;
	const struct perf_event_attr *layout; // of every sample
	bool peeks; // have the scout peek at threads that block
	int backlog_fd; // an eventfd, signalled when the reader should not wait for its next turn

	struct cairn_queue queue;
	struct cairn_scout scout;

	struct cairn_worker worker;
	struct pollfd *waits;
};

CAIRN_MUST_USE struct cairn_error *cairn_drain_start(struct cairn_drain *drain);

/** End the thread and its scout. */
void cairn_drain_stop(struct cairn_drain *drain);

/** Once they have ended: do their work for what the rings still hold. False if some did not fit in the queue. */
bool cairn_drain_rest(struct cairn_drain *drain);

void cairn_drain_clear(struct cairn_drain *drain);
