#include "formats/native/chunk.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "base/cursor.h"
#include "formats/native/schema.h"

#define ZSTD_LEVEL 5
#define CHECKED_HEADER_SIZE (CAIRN_CHUNK_HEADER_SIZE - sizeof(uint32_t))

static uint8_t *put_little_endian(uint8_t *out, uint32_t value, size_t width)
{
	for (size_t i = 0; i < width; i++)
		*out++ = (uint8_t)(value >> 8 * i);
	return out;
}

static struct cairn_error *write_bytes(struct cairn_chunk_writer *writer, const void *data, size_t size)
{
	if (fwrite(data, 1, size, writer->file) != size || fflush(writer->file) != 0)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write");
	writer->size += size;
	return NULL;
}

struct cairn_error *cairn_chunk_write_file_header(struct cairn_chunk_writer *writer)
{
	uint8_t header[CAIRN_NATIVE_HEADER_SIZE] = CAIRN_NATIVE_MAGIC;
	uint8_t *minor = put_little_endian(header + CAIRN_NATIVE_MAGIC_SIZE, CAIRN_NATIVE_MAJOR, sizeof(uint16_t));
	put_little_endian(minor, CAIRN_NATIVE_MINOR, sizeof(uint16_t));
	return write_bytes(writer, header, sizeof(header));
}

static struct cairn_error *compress_part(struct cairn_chunk_writer *writer, ZSTD_inBuffer *in, ZSTD_EndDirective end)
{
	cairn_bytes *packed = &writer->packed;
	for (size_t unwritten = 1; unwritten;) {
		CAIRN_TRY(cairn_vec_reserve(packed, packed->count + ZSTD_compressBound(in->size - in->pos)));
		ZSTD_outBuffer out = { packed->items, packed->capacity, packed->count };
		unwritten = ZSTD_compressStream2(writer->zstd, &out, in, end);
		if (ZSTD_isError(unwritten))
			return cairn_error_new(CAIRN_ERROR_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(unwritten));
		packed->count = out.pos;
	}
	return NULL;
}

static struct cairn_error *compress_content(struct cairn_chunk_writer *writer)
{
	if (!writer->zstd && !(writer->zstd = ZSTD_createCCtx()))
		return cairn_error_no_memory();
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(writer->zstd, writer->content.count);
	ZSTD_inBuffer in = { .src = writer->content.items };
	CAIRN_VEC_EACH(end, &writer->breaks) {
		in.size = *end;
		CAIRN_TRY(compress_part(writer, &in, ZSTD_e_flush));
	}
	in.size = writer->content.count;
	return compress_part(writer, &in, ZSTD_e_end);
}

struct cairn_error *cairn_chunk_write(struct cairn_chunk_writer *writer, const char *kind)
{
	CAIRN_TRY(cairn_vec_resize(&writer->packed, CAIRN_CHUNK_HEADER_SIZE, 0));
	if (writer->content.count)
		CAIRN_TRY(compress_content(writer));
	uint8_t *header = writer->packed.items, *field = mempcpy(header, kind, CAIRN_CHUNK_KIND_SIZE);
	size_t size = writer->packed.count - CAIRN_CHUNK_HEADER_SIZE;
	field = put_little_endian(field, size, sizeof(uint32_t));
	field = put_little_endian(field, writer->content.count, sizeof(uint32_t));
	field = put_little_endian(field, libdeflate_crc32(0, header + CAIRN_CHUNK_HEADER_SIZE, size), sizeof(uint32_t));
	put_little_endian(field, libdeflate_crc32(0, header, CHECKED_HEADER_SIZE), sizeof(uint32_t));
	writer->content.count = writer->breaks.count = 0;
	return write_bytes(writer, header, writer->packed.count);
}

void cairn_chunk_writer_clear(struct cairn_chunk_writer *writer)
{
	cairn_vec_clear(&writer->content);
	cairn_vec_clear(&writer->breaks);
	cairn_vec_clear(&writer->packed);
	ZSTD_freeCCtx(CAIRN_MOVE(writer->zstd));
}

struct cairn_error *cairn_chunk_read_file_header(struct cairn_source *source, bool *whole)
{
	struct cairn_cursor cur = { 0 };
	CAIRN_TRY(cairn_source_peek(source, CAIRN_NATIVE_HEADER_SIZE, &cur.data, &cur.size));
	cairn_cursor_take(&cur, CAIRN_NATIVE_MAGIC_SIZE);
	unsigned major = cairn_cursor_u16(&cur), minor = cairn_cursor_u16(&cur);
	*whole = !cur.overrun;
	if (*whole && major != CAIRN_NATIVE_MAJOR)
		return cairn_error_at(
			cairn_source_offset(source) + CAIRN_NATIVE_MAGIC_SIZE,
			"the file has format version %u.%u, and cairn " CAIRN_VERSION " reads version %d: %s", major,
			minor, CAIRN_NATIVE_MAJOR, major ? "open it with a newer cairn" : "its header is damaged");
	cairn_source_consume(source, *whole ? cur.offset : cur.size);
	return NULL;
}

static bool checksum_matches(const uint8_t *data, size_t size, uint32_t checksum)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	return checksum || !libdeflate_crc32(0, data, size); // or no mutation would reach the tables
#else
	return libdeflate_crc32(0, data, size) == checksum;
#endif
}

static bool is_chunk_header(const uint8_t *data)
{
	for (size_t i = 0; i < CAIRN_CHUNK_KIND_SIZE; i++)
		if (data[i] < 'A' || data[i] > 'Z')
			return false;
	struct cairn_cursor cur = { .data = data, .size = CAIRN_CHUNK_HEADER_SIZE, .offset = CHECKED_HEADER_SIZE };
	return checksum_matches(data, CHECKED_HEADER_SIZE, cairn_cursor_u32(&cur));
}

/* A crash leaves rubbish only at the end of a file. Anywhere else, later chunks would refer to rows that are lost. */
static struct cairn_error *judge_damage(struct cairn_chunk_reader *reader, enum cairn_chunk_status *status)
{
	*status = CAIRN_CHUNK_DAMAGED_TAIL;
	for (;;) {
		const uint8_t *data;
		size_t size, at = 0;
		CAIRN_TRY(cairn_source_peek(reader->source, CAIRN_CHUNK_HEADER_SIZE, &data, &size));
		if (size < CAIRN_CHUNK_HEADER_SIZE)
			return NULL;
		for (; at <= size - CAIRN_CHUNK_HEADER_SIZE; at++)
			if (is_chunk_header(data + at))
				return cairn_error_at(
					reader->offset,
					"the chunk here is damaged (wrong checksum): copy the file again, "
					"or keep what comes before with `head -c %" PRIu64 "`",
					reader->offset);
		cairn_source_consume(reader->source, at);
	}
}

struct cairn_error *cairn_chunk_read(struct cairn_chunk_reader *reader, enum cairn_chunk_status *status)
{
	*status = CAIRN_CHUNK_CUT;
	reader->offset = cairn_source_offset(reader->source);
	struct cairn_cursor cur = { 0 };
	CAIRN_TRY(cairn_source_peek(reader->source, CAIRN_CHUNK_HEADER_SIZE, &cur.data, &cur.size));
	if (cur.size < CAIRN_CHUNK_HEADER_SIZE)
		return NULL;
	if (!is_chunk_header(cur.data))
		return judge_damage(reader, status);
	memcpy(reader->kind, cur.data, CAIRN_CHUNK_KIND_SIZE);
	cur.offset = CAIRN_CHUNK_KIND_SIZE;
	reader->packed_size = cairn_cursor_u32(&cur);
	reader->content_size = cairn_cursor_u32(&cur);
	uint32_t checksum = cairn_cursor_u32(&cur);
	if (reader->packed_size > CAIRN_CHUNK_MAX_SIZE || reader->content_size > CAIRN_CHUNK_MAX_SIZE)
		return cairn_error_at(reader->offset, "a chunk is over the limit of %zu MiB",
				      CAIRN_CHUNK_MAX_SIZE >> 20);
	cairn_source_consume(reader->source, CAIRN_CHUNK_HEADER_SIZE);

	size_t available;
	CAIRN_TRY(cairn_source_peek(reader->source, reader->packed_size, &reader->packed, &available));
	if (available < reader->packed_size)
		return NULL;
	if (!checksum_matches(reader->packed, reader->packed_size, checksum))
		return judge_damage(reader, status);
	cairn_source_consume(reader->source, reader->packed_size);
	*status = CAIRN_CHUNK_WHOLE;
	return NULL;
}

struct cairn_error *cairn_chunk_unpack(struct cairn_chunk_reader *reader)
{
	if (!reader->zstd && !(reader->zstd = ZSTD_createDCtx()))
		return cairn_error_no_memory();
	CAIRN_TRY(cairn_vec_reserve(&reader->content, reader->content_size + 1));
	size_t size = ZSTD_decompressDCtx(reader->zstd, reader->content.items, reader->content_size, reader->packed,
					  reader->packed_size);
	if (size != reader->content_size)
		return cairn_error_at(reader->offset, "the chunk here does not decompress: %s",
				      ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it is shorter than it says");
	reader->content.count = size;
	return NULL;
}

void cairn_chunk_reader_clear(struct cairn_chunk_reader *reader)
{
	cairn_vec_clear(&reader->content);
	ZSTD_freeDCtx(CAIRN_MOVE(reader->zstd));
}
