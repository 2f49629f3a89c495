/* Turns at a ring of slots, which one thread fills and another empties. The slots themselves are the caller's. */
#pragma once

#include <pthread.h>

#include "base/util.h"

struct cairn_relay {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t slots;
	size_t filled, emptied; // how many times, ever
	bool stopped;
};

#define CAIRN_RELAY(count) \
	(struct cairn_relay) \
	{ \
		.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .slots = (count) \
	}

enum cairn_relay_side {
	CAIRN_RELAY_FILL,
	CAIRN_RELAY_EMPTY,
};

/** Wait for the side's next *@slot. False once there will be none; what was filled before a stop is still emptied. */
bool cairn_relay_take(struct cairn_relay *relay, enum cairn_relay_side side, size_t *slot);

/** Pass the slot that the side took to the other side. */
void cairn_relay_pass(struct cairn_relay *relay, enum cairn_relay_side side);

/** Either side may stop. */
void cairn_relay_stop(struct cairn_relay *relay);
