/* Reading the stacks of blocked threads from outside, for waits whose start the kernel did not sample. */
#pragma once

#include "base/map.h"
#include "record/queue.h"

struct cairn_sleeper {
	struct cairn_task task;
	uint64_t time; // of its latest switch
	bool blocked;
};

/** The threads that have switched lately. Zeroed but for `stack_size`, it is empty. */
struct cairn_peeker {
	size_t stack_size;
	CAIRN_VEC(struct cairn_sleeper) threads;
	struct cairn_map index; // by tid
};

/** Note that @task blocked, or ran or was preempted, at @time. Calls may come out of order. */
void cairn_peeker_note(struct cairn_peeker *peeker, struct cairn_task task, uint64_t time, bool blocked);

/** Add a record to @queue for each thread that has been blocked for a while, as many as fit in a short time. */
void cairn_peeker_run(struct cairn_peeker *peeker, struct cairn_queue *queue, uint64_t now);

void cairn_peeker_clear(struct cairn_peeker *peeker);

/** Room for any record that cairn_peek() makes. */
#define CAIRN_PEEK_ROOM ((size_t)UINT16_MAX)

/** Fill @record with up to @stack_size bytes of stack, or with a refusal. False if @task is not blocked. */
bool cairn_peek(struct cairn_task task, size_t stack_size, struct cairn_peek_record *record);
