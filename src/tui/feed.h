/* A source that is still growing. A thread of its own reads it, and hands over what is new once every interval. */
#pragma once

#include <pthread.h>

#include "formats/load.h"
#include "record/session.h"

/** Start with only `interval` set. */
struct tui_feed {
	int64_t interval; // nanoseconds
	int ready[2]; // a pipe, readable when there is something to take
	bool is_started;
	pthread_t thread;

	/* The thread's own. */
	struct cairn_load_options load;
	const struct cairn_session_options *session; // NULL for a stream
	struct cairn_profile *filling;
	int64_t next; // when to hand over
	int64_t names_expire; // when `filling` is next emptied of all but its events

	/* Shared. */
	pthread_mutex_t lock;
	struct cairn_profile *batch;
	struct cairn_error *error;
	bool should_stop, has_ended;
	int status; // of a command that ended by itself
};

/** Read standard input. */
CAIRN_MUST_USE struct cairn_error *tui_feed_stream(struct tui_feed *feed, const struct cairn_load_options *options);

/** Sample until the target ends. Returns once that has begun. @options must outlive the feed. */
CAIRN_MUST_USE struct cairn_error *tui_feed_record(struct tui_feed *feed, const struct cairn_session_options *options);

/** Make `ready` unreadable until there is more, and tell whether the source has ended. */
bool tui_feed_poll(struct tui_feed *feed);

/** All that was handed over since the last call, for the caller to free; or NULL. */
struct cairn_profile *tui_feed_take(struct tui_feed *feed);

/** End the source, and a command with it, and wait for the rest to be handed over. `error` and `status` are then final.
 */
void tui_feed_stop(struct tui_feed *feed);

void tui_feed_clear(struct tui_feed *feed);
