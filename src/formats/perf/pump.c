#include "formats/perf/pump.h"

#include "base/relay.h"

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

/* What the two threads share. */
struct reading {
	struct cairn_perf_stream *stream;
	struct cairn_relay relay;
	struct cairn_perf_batch batches[BATCHES];
	struct cairn_error *error;
};

static void *read_ahead(void *context)
{
	struct reading *reading = context;
	bool is_last = false;
	for (size_t slot; !is_last && cairn_relay_take(&reading->relay, CAIRN_RELAY_FILL, &slot);) {
		struct cairn_perf_batch *batch = &reading->batches[slot];
		do
			reading->error = cairn_perf_stream_next(reading->stream, batch);
		while (!reading->error && !batch->records.count && !batch->is_last);
		if (reading->error)
			break;
		is_last = batch->is_last;
		cairn_relay_pass(&reading->relay, CAIRN_RELAY_FILL);
	}
	cairn_relay_stop(&reading->relay);
	return NULL;
}

static struct cairn_error *apply_relayed(struct reading *reading, struct cairn_perf_decoder *decoder, bool big_endian,
					 const struct cairn_watcher *watcher, uint64_t total_bytes)
{
	bool stop = false;
	for (size_t slot; !stop && cairn_relay_take(&reading->relay, CAIRN_RELAY_EMPTY, &slot);) {
		const struct cairn_perf_batch *batch = &reading->batches[slot];
		CAIRN_TRY(apply_batch(decoder, batch, big_endian));
		if (watcher->tick)
			CAIRN_TRY(watcher->tick(watcher->context, batch->bytes_read, total_bytes, &stop));
		cairn_relay_pass(&reading->relay, CAIRN_RELAY_EMPTY);
	}
	return NULL;
}

struct cairn_error *cairn_perf_pump_ahead(struct cairn_perf_stream *stream, struct cairn_perf_decoder *decoder,
					  bool big_endian, const struct cairn_watcher *watcher, uint64_t total_bytes)
{
	struct reading reading = { .stream = stream, .relay = CAIRN_RELAY(BATCHES) };
	pthread_t reader;
	if (pthread_create(&reader, NULL, read_ahead, &reading) != 0)
		return cairn_perf_pump(stream, decoder, big_endian, false);
	struct cairn_error *err = apply_relayed(&reading, decoder, big_endian, watcher, total_bytes);
	cairn_relay_stop(&reading.relay);
	pthread_join(reader, NULL);
	for (size_t i = 0; i < BATCHES; i++)
		cairn_perf_batch_clear(&reading.batches[i]);
	// An error in applying is at an earlier record than one in reading, whatever the threads' speeds.
	if (err)
		cairn_error_free(reading.error);
	return err ? err : reading.error;
}
