#include "formats/pprof/stream.h"

#include "formats/varint.h"

#define BUFFER_SIZE (64 << 10)
#define GZIP_LEVEL 4
#define GZIP_WINDOW (MAX_WBITS + 16)
#define GZIP_MEMORY_LEVEL 8

static struct cairn_error *drain(struct cairn_pprof_stream *stream, int flush)
{
	z_stream *gzip = &stream->gzip;
	if (!stream->gzip_is_open &&
	    deflateInit2(gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return cairn_error_no_memory();
	stream->gzip_is_open = true;
	gzip->next_in = stream->plain.items;
	gzip->avail_in = stream->plain.count;
	do {
		uint8_t packed[BUFFER_SIZE / 4];
		gzip->next_out = packed;
		gzip->avail_out = sizeof(packed);
		deflate(gzip, flush);
		fwrite(packed, 1, sizeof(packed) - gzip->avail_out, stream->file);
	} while (!gzip->avail_out);
	stream->plain.count = 0;
	return NULL;
}

/* A tag, and then the value or the length of what follows. */
static struct cairn_error *begin_field(struct cairn_pprof_stream *stream, enum cairn_pprof_field field,
				       ProtobufCWireType wire_type, uint64_t value)
{
	if (stream->plain.count >= BUFFER_SIZE)
		CAIRN_TRY(drain(stream, Z_NO_FLUSH));
	CAIRN_TRY(cairn_varint_append(&stream->plain, field << 3 | wire_type));
	return cairn_varint_append(&stream->plain, value);
}

struct cairn_error *cairn_pprof_put_string(struct cairn_pprof_stream *stream, const char *text, int64_t *index)
{
	size_t known = stream->strings.texts.count, length = strlen(text);
	uint32_t id;
	CAIRN_TRY(cairn_strings_intern(&stream->strings, text, length, &id));
	*index = id;
	if (id < known)
		return NULL;
	CAIRN_TRY(begin_field(stream, CAIRN_PPROF_STRING, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, length));
	return cairn_vec_append(&stream->plain, text, length);
}

struct cairn_error *cairn_pprof_put_message(struct cairn_pprof_stream *stream, enum cairn_pprof_field field,
					    const ProtobufCMessage *message)
{
	size_t size = protobuf_c_message_get_packed_size(message);
	CAIRN_TRY(begin_field(stream, field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, size));
	CAIRN_TRY(cairn_vec_reserve(&stream->plain, stream->plain.count + size));
	stream->plain.count += protobuf_c_message_pack(message, stream->plain.items + stream->plain.count);
	return NULL;
}

struct cairn_error *cairn_pprof_put_number(struct cairn_pprof_stream *stream, enum cairn_pprof_field field,
					   uint64_t value)
{
	return value ? begin_field(stream, field, PROTOBUF_C_WIRE_TYPE_VARINT, value) : NULL;
}

struct cairn_error *cairn_pprof_stream_finish(struct cairn_pprof_stream *stream)
{
	return drain(stream, Z_FINISH);
}

void cairn_pprof_stream_clear(struct cairn_pprof_stream *stream)
{
	if (stream->gzip_is_open)
		deflateEnd(&stream->gzip);
	cairn_vec_clear(&stream->plain);
	cairn_strings_clear(&stream->strings);
}
