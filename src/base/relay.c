#include "base/relay.h"

bool cairn_relay_take(struct cairn_relay *relay, enum cairn_relay_side side, size_t *slot)
{
	bool fills = side == CAIRN_RELAY_FILL;
	pthread_mutex_lock(&relay->lock);
	while (!relay->stopped && relay->filled - relay->emptied == (fills ? relay->slots : 0))
		pthread_cond_wait(&relay->changed, &relay->lock);
	bool available = fills ? !relay->stopped : relay->filled > relay->emptied;
	*slot = (fills ? relay->filled : relay->emptied) % relay->slots;
	pthread_mutex_unlock(&relay->lock);
	return available;
}

void cairn_relay_pass(struct cairn_relay *relay, enum cairn_relay_side side)
{
	pthread_mutex_lock(&relay->lock);
	++*(side == CAIRN_RELAY_FILL ? &relay->filled : &relay->emptied);
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_broadcast(&relay->changed);
}

void cairn_relay_stop(struct cairn_relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->stopped = true;
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_broadcast(&relay->changed);
}
