#include "formats/perf/pump.h"

#include <pthread.h>

#define BATCHES 3
#define PREFETCH_DISTANCE 4
/* How long a live stream's dead processes are kept for samples that come late. */
#define LATENESS_NS (10 * (uint64_t)CAIRN_NS_PER_SECOND)

static struct cairn_error *apply_batch(struct cairn_perf_decoder *decoder, const struct cairn_perf_batch *batch,
				       bool big_endian)
{
	const struct cairn_ordered *records = batch->records.items;
	for (size_t i = 0, count = batch->records.count; i < count; i++) {
		// The bytes were read a round ago and have left the cache.
		const char *ahead = records[CAIRN_MIN(i + PREFETCH_DISTANCE, count - 1)].record;
		for (size_t line = 0; line < 512; line += 64)
			__builtin_prefetch(ahead + line);
		struct cairn_perf_record record = cairn_perf_record_at(records[i].record, big_endian);
		struct cairn_error *err = cairn_perf_apply(decoder, &record, records[i].time);
		if (err)
			return cairn_perf_error_at(err, records[i].tag);
	}
	return NULL;
}

struct cairn_error *cairn_perf_pump(struct cairn_perf_stream *stream, struct cairn_perf_decoder *decoder,
				    bool big_endian, bool is_live)
{
	CAIRN_SCOPED(cairn_perf_batch) batch = { 0 };
	for (uint64_t forgotten = 0; !batch.is_last;) {
		CAIRN_TRY(cairn_perf_stream_next(stream, &batch));
		CAIRN_TRY(apply_batch(decoder, &batch, big_endian));
		uint64_t now = batch.records.count ? cairn_vec_last(&batch.records)->time : 0;
		if (is_live && now > LATENESS_NS && now - LATENESS_NS > forgotten) {
			cairn_ingest_forget(decoder->ingest, now - LATENESS_NS);
			forgotten = now;
		}
	}
	return NULL;
}

/* A ring of batches between the two threads. */
struct relay {
	struct cairn_perf_stream *stream;
	struct cairn_perf_batch batches[BATCHES];
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, applied; // how many batches, ever
	bool stopped; // by either side
	struct cairn_error *read_error;
};

/* Add one to *@counter, or stop if it is NULL. */
static void announce(struct relay *relay, size_t *counter)
{
	pthread_mutex_lock(&relay->lock);
	if (counter)
		++*counter;
	else
		relay->stopped = true;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
}

/* Wait for a batch to fill, or one to apply. NULL once there will be none. */
static struct cairn_perf_batch *await_batch(struct relay *relay, bool to_fill)
{
	pthread_mutex_lock(&relay->lock);
	while (!relay->stopped && relay->filled - relay->applied == (to_fill ? BATCHES : 0))
		pthread_cond_wait(&relay->changed, &relay->lock);
	bool available = to_fill ? !relay->stopped : relay->filled > relay->applied;
	size_t index = to_fill ? relay->filled : relay->applied;
	pthread_mutex_unlock(&relay->lock);
	return available ? &relay->batches[index % BATCHES] : NULL;
}

static void *read_ahead(void *context)
{
	struct relay *relay = context;
	for (struct cairn_perf_batch *batch; (batch = await_batch(relay, true));) {
		do
			relay->read_error = cairn_perf_stream_next(relay->stream, batch);
		while (!relay->read_error && !batch->records.count && !batch->is_last);
		if (relay->read_error)
			break;
		bool is_last = batch->is_last;
		announce(relay, &relay->filled);
		if (is_last)
			break;
	}
	announce(relay, NULL);
	return NULL;
}

static struct cairn_error *apply_relayed(struct relay *relay, struct cairn_perf_decoder *decoder, bool big_endian,
					 const struct cairn_watcher *watcher, uint64_t total_bytes)
{
	bool stop = false;
	for (struct cairn_perf_batch *batch; !stop && (batch = await_batch(relay, false));) {
		CAIRN_TRY(apply_batch(decoder, batch, big_endian));
		if (watcher->tick)
			CAIRN_TRY(watcher->tick(watcher->context, batch->bytes_read, total_bytes, &stop));
		announce(relay, &relay->applied);
	}
	return NULL;
}

struct cairn_error *cairn_perf_pump_ahead(struct cairn_perf_stream *stream, struct cairn_perf_decoder *decoder,
					  bool big_endian, const struct cairn_watcher *watcher, uint64_t total_bytes)
{
	struct relay relay = { .stream = stream,
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .changed = PTHREAD_COND_INITIALIZER };
	pthread_t reader;
	if (pthread_create(&reader, NULL, read_ahead, &relay) != 0)
		return cairn_perf_pump(stream, decoder, big_endian, false);
	struct cairn_error *err = apply_relayed(&relay, decoder, big_endian, watcher, total_bytes);
	announce(&relay, NULL);
	pthread_join(reader, NULL);
	for (size_t i = 0; i < BATCHES; i++)
		cairn_perf_batch_clear(&relay.batches[i]);
	// An error in applying is at an earlier record than one in reading, whatever the threads' speeds.
	if (err)
		cairn_error_free(relay.read_error);
	return err ? err : relay.read_error;
}
