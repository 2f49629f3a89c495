/*
 * The thread for what cannot wait for the session, but may block or cost too much for the draining thread: opening
 * mapped files, peeking at blocked threads, and warming the memory of the samples' queue.
 */
#pragma once

#include "record/peek.h"
#include "record/worker.h"

/** A zeroed scout may be cleared. */
struct cairn_scout {
	struct cairn_queue findings; // file and peek records, for the session

	struct cairn_queue *samples;
	struct cairn_queue errands; // copies of mapping and switch records
	_Atomic uint64_t errands_given, errands_done;
	_Atomic uint64_t given_until, done_until; // the same as times
	struct cairn_worker worker;
	struct cairn_map opened_files;
	size_t copy_budget; // bytes
	uint64_t budget_time; // when that was last renewed
	struct cairn_peeker peeker;
};

/** Peeks copy @stack_size bytes. */
CAIRN_MUST_USE struct cairn_error *cairn_scout_start(struct cairn_scout *scout, struct cairn_queue *samples,
						     size_t stack_size);

/** For the draining thread: have a mapping's file opened, or a switch followed. Dropped if the scout is far behind. */
void cairn_scout_give(struct cairn_scout *scout, const struct perf_event_header *record);

/** For the draining thread: every record up to @time is in the samples' queue, and given if it had to be. */
void cairn_scout_send(struct cairn_scout *scout, uint64_t time);

/** The time up to which the samples' queue and `findings` both have everything. */
uint64_t cairn_scout_time(const struct cairn_scout *scout);

/** End the thread, after the draining one. */
void cairn_scout_stop(struct cairn_scout *scout);

/** Do the errands that were given. Once the thread has ended, any other may call this. */
void cairn_scout_run(struct cairn_scout *scout);

void cairn_scout_clear(struct cairn_scout *scout);
