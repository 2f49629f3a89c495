/* A thread that must get its turn promptly, and sleeps on a descriptor in between. A zeroed worker is not running. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

struct cairn_worker {
	int wake_fd; // an eventfd for the thread to poll
	_Atomic bool stopping; // the thread returns once it sees this

	bool running;
	pthread_t thread;
	const char *name;
	void (*run)(void *context);
	void *context;
};

/** Call @run on a new thread that takes no signals. */
CAIRN_MUST_USE struct cairn_error *cairn_worker_start(struct cairn_worker *worker, const char *name,
						      void (*run)(void *context), void *context);

/** Make `wake_fd` readable, if the thread is running. */
void cairn_worker_wake(const struct cairn_worker *worker);

/** Wait for the thread to end, if it is running. */
void cairn_worker_stop(struct cairn_worker *worker);
