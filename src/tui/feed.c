#include "tui/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "profile/merge.h"

/* How long a command may take over ending before it is left to itself. */
#define GRACE_NS (2 * CAIRN_NS_PER_SECOND)
#define GRACE_STEP_MS 10
/* Naming the same addresses anew in each interval would be almost half the work. Keeping them for ever would leak. */
#define NAMES_LIFE_NS (30 * CAIRN_NS_PER_SECOND)

static void announce(const struct tui_feed *feed)
{
	// A pipe that is full is readable already.
	ssize_t written __attribute__((unused)) = write(feed->ready[1], "", 1);
}

static bool should_stop(struct tui_feed *feed)
{
	pthread_mutex_lock(&feed->lock);
	bool stop = feed->should_stop;
	pthread_mutex_unlock(&feed->lock);
	return stop;
}

static struct cairn_error *add_to_batch(struct tui_feed *feed)
{
	if (!feed->batch)
		CAIRN_TRY(cairn_profile_new(&feed->batch));
	struct cairn_merge_options options = { .detail = CAIRN_DETAIL_ADDRESS, .same_run = true };
	return cairn_profile_merge(feed->batch, feed->filling, &options);
}

static struct cairn_error *start_afresh(struct tui_feed *feed, int64_t now)
{
	struct cairn_profile *profile = feed->filling;
	// After the first reset, the recorder no longer takes the profile for that of the whole run.
	if (!feed->session || !profile->epoch || now >= feed->names_expire) {
		feed->names_expire = now + NAMES_LIFE_NS;
		return cairn_profile_reset(profile);
	}
	memset(profile->counters, 0, sizeof(profile->counters));
	return cairn_profile_reset_segment(profile);
}

static struct cairn_error *hand_over_if_due(struct tui_feed *feed)
{
	int64_t now = cairn_clock_ns(CLOCK_MONOTONIC);
	if (now < feed->next)
		return NULL;
	feed->next = (now - feed->next < feed->interval ? feed->next : now) + feed->interval;
	// Times count from the first sample of the source, not from that of each batch.
	CAIRN_VEC_EACH(sample, &feed->filling->samples)
		if (!feed->filling->epoch && !feed->filling->start_time)
			feed->filling->start_time = sample->time;
	pthread_mutex_lock(&feed->lock);
	struct cairn_error *err = add_to_batch(feed);
	pthread_mutex_unlock(&feed->lock);
	announce(feed);
	return err ? err : start_afresh(feed, now);
}

/* Consumes @err. What was read before it is still handed over. */
static void finish(struct tui_feed *feed, struct cairn_error *err, int status)
{
	pthread_mutex_lock(&feed->lock);
	struct cairn_error *late = add_to_batch(feed);
	feed->error = err ? err : CAIRN_MOVE(late);
	feed->status = status;
	feed->has_ended = true;
	pthread_mutex_unlock(&feed->lock);
	cairn_error_free(late);
	announce(feed);
}

static struct cairn_error *tick(void *context, uint64_t done, uint64_t total, bool *stop)
{
	(void)done, (void)total;
	struct tui_feed *feed = context;
	*stop = should_stop(feed);
	return cairn_format_is_live(feed->filling) ? hand_over_if_due(feed) : NULL;
}

static void *read_stream(void *context)
{
	struct tui_feed *feed = context;
	struct cairn_error *err = cairn_load_into(feed->filling, "-", &feed->load);
	if (err && should_stop(feed)) // it was cut off by us
		cairn_error_free(CAIRN_MOVE(err));
	finish(feed, err, 0);
	return NULL;
}

static struct cairn_error *start(struct tui_feed *feed, void *(*run)(void *))
{
	CAIRN_TRY(cairn_profile_new(&feed->filling));
	if (pipe2(feed->ready, O_CLOEXEC | O_NONBLOCK) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot make a pipe");
	feed->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	feed->next = cairn_clock_ns(CLOCK_MONOTONIC) + feed->interval;
	errno = pthread_create(&feed->thread, NULL, run, feed);
	feed->is_started = errno == 0;
	return feed->is_started ? NULL : cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start a thread");
}

struct cairn_error *tui_feed_stream(struct tui_feed *feed, const struct cairn_load_options *options)
{
	feed->load = *options;
	feed->load.live = true;
	feed->load.watcher = (struct cairn_watcher){ tick, feed };
	return start(feed, read_stream);
}

#if CAIRN_CAN_RECORD

static struct cairn_error *sample(struct tui_feed *feed, struct cairn_session *session)
{
	feed->next = cairn_clock_ns(CLOCK_MONOTONIC) + feed->interval;
	while (!cairn_session_has_ended(session) && !should_stop(feed)) {
		int64_t left = (feed->next - cairn_clock_ns(CLOCK_MONOTONIC)) / (CAIRN_NS_PER_SECOND / 1000) + 1;
		poll(&(struct pollfd){ cairn_session_fd(session), POLLIN }, 1,
		     (int)CAIRN_MAX(CAIRN_MIN(left, CAIRN_SESSION_STEP_MS), 0));
		CAIRN_TRY(cairn_session_step(session, CAIRN_SESSION_NO_LIMIT));
		if (!cairn_session_has_ended(session))
			CAIRN_TRY(hand_over_if_due(feed));
	}
	return cairn_session_stop(session);
}

static void dismiss(struct cairn_command *command)
{
	if (cairn_command_poll(command))
		return;
	// Without a terminal it leads a process group, which no key could end.
	kill(getpgid(command->pid) == command->pid ? -command->pid : command->pid, SIGTERM);
	int64_t end = cairn_clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
	while (!cairn_command_poll(command) && cairn_clock_ns(CLOCK_MONOTONIC) < end)
		poll(NULL, 0, GRACE_STEP_MS);
}

static void *record(void *context)
{
	struct tui_feed *feed = context;
	CAIRN_AUTO(cairn_session) session = NULL;
	struct cairn_error *err = cairn_session_new(feed->filling, feed->session, &session);
	err = err ? err : cairn_session_start(session);
	if (!err) {
		announce(feed);
		err = sample(feed, session);
	}
	struct cairn_command *command = session ? cairn_session_command(session) : NULL;
	int status = command && command->ended ? command->status : 0;
	if (command)
		dismiss(command);
	finish(feed, err, status);
	return NULL;
}

struct cairn_error *tui_feed_record(struct tui_feed *feed, const struct cairn_session_options *options)
{
	feed->session = options;
	CAIRN_TRY(start(feed, record));
	while (poll(&(struct pollfd){ feed->ready[0], POLLIN }, 1, -1) < 0 && errno == EINTR)
		continue;
	pthread_mutex_lock(&feed->lock);
	struct cairn_error *err = CAIRN_MOVE(feed->error);
	pthread_mutex_unlock(&feed->lock);
	return err;
}

#endif

bool tui_feed_poll(struct tui_feed *feed)
{
	for (char bytes[64]; read(feed->ready[0], bytes, sizeof(bytes)) > 0;)
		continue;
	pthread_mutex_lock(&feed->lock);
	bool has_ended = feed->has_ended;
	pthread_mutex_unlock(&feed->lock);
	return has_ended;
}

struct cairn_profile *tui_feed_take(struct tui_feed *feed)
{
	pthread_mutex_lock(&feed->lock);
	struct cairn_profile *batch = CAIRN_MOVE(feed->batch);
	pthread_mutex_unlock(&feed->lock);
	return batch;
}

void tui_feed_stop(struct tui_feed *feed)
{
	if (!feed->is_started)
		return;
	pthread_mutex_lock(&feed->lock);
	feed->should_stop = true;
	pthread_mutex_unlock(&feed->lock);
	pthread_join(feed->thread, NULL);
	feed->is_started = false;
}

void tui_feed_clear(struct tui_feed *feed)
{
	tui_feed_stop(feed);
	if (feed->ready[1]) {
		close(feed->ready[0]);
		close(feed->ready[1]);
	}
	cairn_profile_free(feed->filling);
	cairn_profile_free(feed->batch);
	cairn_error_free(feed->error);
	*feed = (struct tui_feed){ 0 };
}
