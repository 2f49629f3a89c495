/*
 * perf copies one CPU's buffer after another, and marks the end of each pass. Once a pass is over, nothing can
 * follow that is earlier than the latest time of the pass before, so that much is released.
 */
#include "formats/perf/stream.h"

#include <ctype.h>
#include <zstd.h>

#include "base/bounds.h"
#include "formats/perf/features.h"

#define BLOCK_SIZE CAIRN_HUGE_PAGE_SIZE
/* Small enough that the bytes are still in the cache when their records are found. */
#define READ_SIZE ((size_t)256 << 10)

/* A sequence of records being cut from blocks: the input itself, or what its compressed records unpack to. */
struct lane {
	struct cairn_perf_block *block;
	size_t position; // of the first byte in the block that is not part of a record already seen
};

struct cairn_perf_stream {
	struct cairn_perf_stream_options options;
	size_t input; // the one being read
	uint64_t offset; // in it, of the plain lane's position
	uint64_t bytes_read;
	struct lane plain, unpacked;
	ZSTD_DStream *zstd;
	uint64_t payload_left; // bytes after the last record that belong to it
	bool keeps_payload;
	cairn_bytes payload;
	bool in_text, stopped, was_cut;

	struct cairn_order order;
	uint64_t previous_round, released; // times
	struct cairn_perf_block *full, *unused; // lists
	struct cairn_perf_batch *batch;
};

static void push_block(struct cairn_perf_block **list, struct cairn_perf_block *block)
{
	block->next = *list;
	*list = block;
}

static struct cairn_perf_block *pop_block(struct cairn_perf_block **list)
{
	struct cairn_perf_block *block = *list;
	*list = block->next;
	return block;
}

static void free_blocks(struct cairn_perf_block **list)
{
	while (*list)
		free(pop_block(list));
}

static size_t unread(const struct lane *lane)
{
	return lane->block ? lane->block->size - lane->position : 0;
}

/* Leave room in the lane's block, moving an unfinished record to a new one if need be. */
static struct cairn_error *make_room(struct cairn_perf_stream *stream, struct lane *lane)
{
	struct cairn_perf_block *old = lane->block, *block;
	if (old && old->size < old->capacity)
		return NULL;
	if (stream->unused) {
		block = pop_block(&stream->unused);
	} else {
		if (!(block = aligned_alloc(BLOCK_SIZE, BLOCK_SIZE)))
			return cairn_error_no_memory();
		cairn_prefer_huge_pages(block, BLOCK_SIZE);
	}
	*block = (struct cairn_perf_block){ .size = unread(lane), .capacity = BLOCK_SIZE - sizeof(*block) };
	if (old) {
		memcpy(block->data, old->data + lane->position, block->size);
		push_block(&stream->full, old);
	}
	*lane = (struct lane){ .block = block };
	return NULL;
}

static struct cairn_error *add_to_batch(void *context, const struct cairn_ordered *ordered)
{
	struct cairn_perf_batch *batch = context;
	return cairn_vec_push(&batch->records, *ordered);
}

static struct cairn_error *release(struct cairn_perf_stream *stream, uint64_t time)
{
	stream->released = time;
	return cairn_order_release(&stream->order, time, add_to_batch, stream->batch);
}

/* A record that is not a compressed one, from either lane. */
static struct cairn_error *take_record(struct cairn_perf_stream *stream, struct lane *lane,
				       const struct cairn_perf_record *record)
{
	if (record->type < CAIRN_PERF_FIRST_TOOL_TYPE) {
		struct cairn_ordered ordered = { cairn_perf_record_time(stream->options.attrs, record),
						 record->body.data, stream->offset };
		if (!ordered.time)
			return add_to_batch(stream->batch, &ordered);
		// A record earlier than those released waits for the next release all the same, and its block with it.
		uint64_t needed_until = CAIRN_MAX(ordered.time, stream->released + 1);
		lane->block->latest = CAIRN_MAX(lane->block->latest, needed_until);
		return cairn_order_add(&stream->order, ordered.time, ordered.record, ordered.tag);
	}
	if (record->type == CAIRN_PERF_FINISHED_ROUND && stream->options.input_count == 1) {
		uint64_t ready = stream->previous_round;
		stream->previous_round = stream->order.latest;
		return release(stream, ready);
	}
	struct cairn_perf_decoder *decoder = stream->options.pipe_decoder;
	return decoder ? cairn_perf_read_header_record(decoder, record) : NULL;
}

/* Set *@record to the lane's next one, or its size to 0 if that is not all there yet. */
static struct cairn_error *peek_record(const struct cairn_perf_stream *stream, const struct lane *lane,
				       struct cairn_perf_record *record)
{
	record->size = 0;
	if (unread(lane) < CAIRN_PERF_RECORD_HEADER_SIZE)
		return NULL;
	*record = cairn_perf_record_at(lane->block->data + lane->position, stream->options.big_endian);
	if (record->size < CAIRN_PERF_RECORD_HEADER_SIZE || record->type > CAIRN_PERF_LAST_TYPE)
		return cairn_error_new(CAIRN_ERROR_DATA, "not a record (type %u, %u bytes): the file is damaged",
				       record->type, record->size);
	if (record->size > unread(lane))
		record->size = 0;
	return NULL;
}

/* All compressed records together are one zstd stream, and the records in it may straddle them. */
static struct cairn_error *unpack(struct cairn_perf_stream *stream, struct cairn_perf_record *packed)
{
	uint64_t size = packed->type == CAIRN_PERF_COMPRESSED2 ? cairn_cursor_u64(&packed->body)
							       : cairn_cursor_left(&packed->body);
	ZSTD_inBuffer in = { cairn_cursor_take(&packed->body, size), size, 0 };
	if (packed->body.overrun)
		return cairn_perf_too_short(packed);
	if (!stream->zstd && !(stream->zstd = ZSTD_createDStream()))
		return cairn_error_no_memory();

	struct lane *lane = &stream->unpacked;
	for (size_t total = 0;;) {
		CAIRN_TRY(make_room(stream, lane));
		ZSTD_outBuffer out = { lane->block->data + lane->block->size, lane->block->capacity - lane->block->size,
				       0 };
		size_t result = ZSTD_decompressStream(stream->zstd, &out, &in);
		if (ZSTD_isError(result))
			return cairn_error_new(CAIRN_ERROR_DATA, "damaged zstd data: %s", ZSTD_getErrorName(result));
		if ((total += out.pos) > CAIRN_MAX_RECORD)
			return cairn_error_new(CAIRN_ERROR_DATA, "a compressed record unpacks to over %zu MiB",
					       CAIRN_MAX_RECORD >> 20);
		lane->block->size += out.pos;
		for (struct cairn_perf_record record;; lane->position += record.size) {
			CAIRN_TRY(peek_record(stream, lane, &record));
			if (!record.size)
				break;
			CAIRN_TRY(take_record(stream, lane, &record));
		}
		if (in.pos == in.size && out.pos < out.size)
			return NULL;
	}
}

static void advance(struct cairn_perf_stream *stream, size_t size)
{
	stream->plain.position += size;
	stream->offset += size;
}

static struct cairn_error *take_payload(struct cairn_perf_stream *stream)
{
	size_t size = CAIRN_MIN(stream->payload_left, unread(&stream->plain));
	if (stream->keeps_payload)
		CAIRN_TRY(cairn_vec_append(&stream->payload, stream->plain.block->data + stream->plain.position, size));
	advance(stream, size);
	if ((stream->payload_left -= size) || !stream->keeps_payload)
		return NULL;
	struct cairn_cursor data = { stream->payload.items, stream->payload.count,
				     .big_endian = stream->options.big_endian };
	stream->payload.count = 0;
	return cairn_perf_read_tracing_data(stream->options.pipe_decoder, data);
}

/* When perf's messages go to the same pipe as its data, lines of text lie between the records. */
static bool skip_text(struct cairn_perf_stream *stream)
{
	const uint8_t *bytes = stream->plain.block->data + stream->plain.position;
	size_t size = unread(&stream->plain), printable = 0;
	while (!stream->in_text && printable < CAIRN_MIN(size, 4) && isprint(bytes[printable]))
		printable++;
	if (!stream->in_text && printable < 4)
		return false;
	const uint8_t *newline = memchr(bytes, '\n', size);
	stream->in_text = !newline;
	advance(stream, newline ? (size_t)(newline + 1 - bytes) : size);
	return true;
}

static struct cairn_error *take_plain_record(struct cairn_perf_stream *stream, struct cairn_perf_record *record)
{
	switch (record->type) {
	case CAIRN_PERF_COMPRESSED:
	case CAIRN_PERF_COMPRESSED2:
		return unpack(stream, record);
	case CAIRN_PERF_AUXTRACE:
		stream->payload_left = cairn_cursor_u64(&record->body);
		stream->keeps_payload = false;
		return NULL;
	case CAIRN_PERF_HEADER_TRACING_DATA: // old simpleperf has the payload inside the record
		stream->payload_left = record->size <= 16 ? cairn_cursor_u32(&record->body) : 0;
		stream->keeps_payload = stream->options.pipe_decoder && stream->payload_left <= CAIRN_MAX_RECORD;
		return NULL;
	default:
		return take_record(stream, &stream->plain, record);
	}
}

static struct cairn_error *cut_records(struct cairn_perf_stream *stream)
{
	while (unread(&stream->plain)) {
		if (stream->payload_left) {
			CAIRN_TRY(take_payload(stream));
		} else if (!stream->options.pipe_decoder || !skip_text(stream)) {
			struct cairn_perf_record record;
			struct cairn_error *err = peek_record(stream, &stream->plain, &record);
			if (err && stream->options.is_unfinished) {
				cairn_error_free(err);
				stream->stopped = true;
				return NULL;
			}
			if (err || !record.size)
				return err;
			CAIRN_TRY(take_plain_record(stream, &record));
			advance(stream, record.size);
		}
	}
	return NULL;
}

static void end_input(struct cairn_perf_stream *stream)
{
	stream->was_cut |= unread(&stream->plain) || unread(&stream->unpacked) || stream->payload_left;
	stream->plain.position += unread(&stream->plain);
	stream->unpacked.position += unread(&stream->unpacked);
	stream->payload_left = 0;
	stream->stopped = false;
	ZSTD_freeDStream(CAIRN_MOVE(stream->zstd));
	if (++stream->input < stream->options.input_count)
		stream->offset = stream->options.inputs[stream->input].offset;
}

static struct cairn_error *read_once(struct cairn_perf_stream *stream, const struct cairn_perf_input *input)
{
	CAIRN_TRY(make_room(stream, &stream->plain));
	struct cairn_perf_block *block = stream->plain.block;
	size_t size;
	CAIRN_TRY(input->read(input->context, block->data + block->size,
			      CAIRN_MIN(block->capacity - block->size, READ_SIZE), &size));
	block->size += size;
	stream->bytes_read += size;
	struct cairn_error *err = cut_records(stream);
	if (err)
		return cairn_perf_error_at(err, stream->offset);
	if (!size || stream->stopped)
		end_input(stream);
	return NULL;
}

struct cairn_error *cairn_perf_stream_next(struct cairn_perf_stream *stream, struct cairn_perf_batch *batch)
{
	while (batch->spent)
		push_block(&stream->unused, pop_block(&batch->spent));
	batch->records.count = 0;
	stream->batch = batch;

	const struct cairn_perf_input *input = &stream->options.inputs[stream->input];
	struct cairn_error *err = read_once(stream, input);
	if (err)
		return input->name ? cairn_error_wrap(err, "%s", input->name) : err;
	batch->bytes_read = stream->bytes_read;
	batch->is_last = stream->input == stream->options.input_count;
	if (batch->is_last)
		CAIRN_TRY(release(stream, UINT64_MAX));

	for (struct cairn_perf_block **link = &stream->full; batch->records.count && *link;) {
		if ((*link)->latest <= stream->released)
			push_block(&batch->spent, pop_block(link));
		else
			link = &(*link)->next;
	}
	return NULL;
}

struct cairn_error *cairn_perf_stream_new(const struct cairn_perf_stream_options *options,
					  struct cairn_perf_stream **out)
{
	CAIRN_TRY_ALLOC(*out, 1);
	(*out)->options = *options;
	(*out)->offset = options->inputs[0].offset;
	return NULL;
}

void cairn_perf_stream_free(struct cairn_perf_stream *stream)
{
	if (!stream)
		return;
	free(stream->plain.block);
	free(stream->unpacked.block);
	free_blocks(&stream->full);
	free_blocks(&stream->unused);
	ZSTD_freeDStream(stream->zstd);
	cairn_vec_clear(&stream->payload);
	cairn_order_clear(&stream->order);
	free(stream);
}

bool cairn_perf_stream_was_cut(const struct cairn_perf_stream *stream)
{
	return stream->was_cut;
}

void cairn_perf_batch_clear(struct cairn_perf_batch *batch)
{
	cairn_vec_clear(&batch->records);
	free_blocks(&batch->spent);
}
