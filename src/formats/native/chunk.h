/* The outer layer of a .cairn file: its header, then chunks that are each compressed and checksummed. */
#pragma once

#include <stdio.h>
#include <zstd.h>

#include "formats/source.h"

#define CAIRN_NATIVE_MAGIC \
	"\x89" \
	"CAIRN\r\n"
#define CAIRN_NATIVE_MAGIC_SIZE 8
#define CAIRN_NATIVE_HEADER_SIZE 12

#define CAIRN_CHUNK_ROWS "ROWS"
#define CAIRN_CHUNK_SEGMENT "SEGM" // stack ids start again
#define CAIRN_CHUNK_END "DONE"
#define CAIRN_CHUNK_KIND_SIZE 4
#define CAIRN_CHUNK_HEADER_SIZE 20
/** Bytes in a chunk, both before and after compression. */
#define CAIRN_CHUNK_MAX_SIZE ((size_t)64 << 20)

/** Set `file` and zero the rest. */
struct cairn_chunk_writer {
	FILE *file;
	uint64_t size; // of the file so far
	cairn_bytes content; // of the next chunk
	CAIRN_VEC(size_t) breaks; // offsets in `content` where its statistics change, so a new zstd block pays
	cairn_bytes packed;
	ZSTD_CCtx *zstd;
};

CAIRN_MUST_USE struct cairn_error *cairn_chunk_write_file_header(struct cairn_chunk_writer *writer);

/** Write the content gathered so far, which may be none, as a chunk of @kind, and flush the stream. */
CAIRN_MUST_USE struct cairn_error *cairn_chunk_write(struct cairn_chunk_writer *writer, const char *kind);

void cairn_chunk_writer_clear(struct cairn_chunk_writer *writer);

/** Set `source` and zero the rest. The other fields describe the chunk last read. */
struct cairn_chunk_reader {
	struct cairn_source *source;
	uint64_t offset;
	char kind[CAIRN_CHUNK_KIND_SIZE + 1];
	const uint8_t *packed; // until the source is read again
	uint32_t packed_size, content_size;
	cairn_bytes content;
	ZSTD_DCtx *zstd;
};

enum cairn_chunk_status {
	CAIRN_CHUNK_WHOLE,
	CAIRN_CHUNK_CUT, // the input ends here or inside this chunk
	CAIRN_CHUNK_DAMAGED_TAIL, // a checksum is wrong, and no chunk follows
};

/** Check the version and step over the header. Clears *@whole if the input ends inside it. */
CAIRN_MUST_USE struct cairn_error *cairn_chunk_read_file_header(struct cairn_source *source, bool *whole);

/** Step over the next chunk and check it. Damage with more chunks after it is an error. */
CAIRN_MUST_USE struct cairn_error *cairn_chunk_read(struct cairn_chunk_reader *reader, enum cairn_chunk_status *status);

/** Decompress the chunk last read into `content`. */
CAIRN_MUST_USE struct cairn_error *cairn_chunk_unpack(struct cairn_chunk_reader *reader);

void cairn_chunk_reader_clear(struct cairn_chunk_reader *reader);
