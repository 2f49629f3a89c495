/* The reader of perf.data: tells its modes apart, and reads pipe mode. */
#include "formats/perf/perf.h"

#include "formats/perf/file.h"
#include "formats/perf/pump.h"

#define PIPE_HEADER_SIZE 16

static bool is_big_endian(const uint8_t *magic)
{
	return memcmp(magic, "2ELIFREP", 8) == 0 || memcmp(magic, "ELIFFREP", 8) == 0;
}

static bool detect(const uint8_t *head, size_t size)
{
	return size >= 8 &&
	       (memcmp(head, "PERFILE2", 8) == 0 || memcmp(head, "PERFFILE", 8) == 0 || is_big_endian(head));
}

static struct cairn_error *read_source(void *source, void *buffer, size_t capacity, size_t *size)
{
	return cairn_source_read(source, buffer, capacity, size);
}

static struct cairn_error *read_pipe(const struct cairn_import *import, struct cairn_perf_decoder *decoder,
				     bool big_endian)
{
	cairn_source_consume(import->source, PIPE_HEADER_SIZE);
	struct cairn_perf_input input = { .read = read_source, .context = import->source, .offset = PIPE_HEADER_SIZE };
	struct cairn_perf_stream_options options = { .attrs = &decoder->attrs,
						     .big_endian = big_endian,
						     .inputs = &input,
						     .input_count = 1,
						     .pipe_decoder = decoder };
	CAIRN_AUTO(cairn_perf_stream) stream = NULL;
	CAIRN_TRY(cairn_perf_stream_new(&options, &stream));
	CAIRN_TRY(cairn_perf_pump(stream, decoder, big_endian, cairn_source_is_stream(import->source)));
	cairn_profile_count(import->profile, CAIRN_COUNTER_CUT_SHORT,
			    cairn_perf_stream_was_cut(stream) || !decoder->attrs.list.count);
	return NULL;
}

static struct cairn_error *read_perf(const struct cairn_import *import)
{
	struct cairn_cursor header = { 0 };
	CAIRN_TRY(cairn_source_peek(import->source, PIPE_HEADER_SIZE, &header.data, &header.size));
	header.big_endian = is_big_endian(cairn_cursor_take(&header, 8));
	bool is_pipe = cairn_cursor_u64(&header) == PIPE_HEADER_SIZE;

	const struct cairn_load_options *options = import->options;
	CAIRN_SCOPED(cairn_perf_decoder) decoder = {
		.profile = import->profile,
		.options = { .detail = options->detail,
			     .no_inline = options->no_inline,
			     .search = options->search,
			     .in_background = !options->live },
		.recorded_unix_ns = cairn_source_modified(import->source),
	};
	CAIRN_TRY((is_pipe ? read_pipe : cairn_perf_read_file)(import, &decoder, header.big_endian));
	CAIRN_TRY(cairn_perf_start(&decoder));
	return cairn_ingest_finish(decoder.ingest);
}

const struct cairn_reader cairn_perf_reader = {
	.format = "perf.data", .has_magic = true, .live = true, .detect = detect, .read = read_perf
};
