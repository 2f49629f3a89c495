/* From the bytes of a recording to batches of the kernel's records in time order. */
#pragma once

#include "formats/perf/decoder.h"
#include "ingest/order.h"

/** Memory that records lie in. */
struct cairn_perf_block {
	struct cairn_perf_block *next;
	uint64_t latest; // the greatest time among its records
	size_t size, capacity;
	uint8_t data[];
};

/** Records to apply. A zeroed batch is empty. */
struct cairn_perf_batch {
	CAIRN_VEC(struct cairn_ordered) records; // tags are byte offsets
	struct cairn_perf_block *spent; // a list of the blocks that no later batch needs
	uint64_t bytes_read;
	bool is_last;
};

/** One run of records: a pipe, a file's data section, or one file of a directory. */
struct cairn_perf_input {
	/** Read up to @capacity bytes; *@size is 0 at the end. */
	struct cairn_error *(*read)(void *context, void *buffer, size_t capacity, size_t *size);
	void *context;
	uint64_t offset; // of its first byte in its file
	const char *name; // for errors, if it is not the file that the user named
};

struct cairn_perf_stream_options {
	const struct cairn_perf_attrs *attrs;
	bool big_endian;
	const struct cairn_perf_input *inputs; // read one after another and merged by time; must outlive the stream
	size_t input_count;
	struct cairn_perf_decoder *pipe_decoder; // takes a pipe's header records; NULL for a file
	bool is_unfinished; // the writer died, so what follows the last whole record may be anything
};

struct cairn_perf_stream;

CAIRN_MUST_USE struct cairn_error *cairn_perf_stream_new(const struct cairn_perf_stream_options *options,
							 struct cairn_perf_stream **out);

/** Accepts NULL. */
void cairn_perf_stream_free(struct cairn_perf_stream *stream);
CAIRN_DEFINE_AUTO(cairn_perf_stream)

/** Read once, and replace @batch, which must be empty or applied, with the records that this makes ready. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_stream_next(struct cairn_perf_stream *stream,
							  struct cairn_perf_batch *batch);

/** Whether an input ended inside a record. */
bool cairn_perf_stream_was_cut(const struct cairn_perf_stream *stream);

void cairn_perf_batch_clear(struct cairn_perf_batch *batch);
