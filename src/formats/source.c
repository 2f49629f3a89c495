#include "formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/bounds.h"
#include "base/cursor.h"
#include "base/file.h"

#define BUFFER_SIZE ((size_t)256 << 10)
/* A file that unpacks to less than this may have any ratio. */
#define HARMLESS_SIZE ((uint64_t)64 << 20)
#define TICK_MS 50

struct buffer {
	cairn_bytes bytes;
	size_t position; // of the first byte not yet consumed
};

struct cairn_source {
	int fd; // -1 for memory
	const uint8_t *memory;
	uint64_t size, done; // of the file or memory; the size of a pipe is 0
	off_t first_byte; // where standard input stood
	bool owns_fd, is_stream, ended, was_cut;
	int64_t modified;
	struct cairn_watcher watcher;

	struct buffer plain, packed;
	uint64_t offset, unpacked_size;
	z_stream *gzip;
	ZSTD_DStream *zstd;
	bool inside_frame;
	bool has_copy;
	int copy; // a descriptor
};

static size_t buffered(const struct buffer *buffer)
{
	return buffer->bytes.count - buffer->position;
}

/* Tell the watcher, and keep telling it until a pipe has something to read. */
static struct cairn_error *await_bytes(struct cairn_source *source)
{
	if (!source->watcher.tick)
		return NULL;
	struct pollfd waited = { .fd = source->fd, .events = POLLIN };
	do
		CAIRN_TRY(source->watcher.tick(source->watcher.context, source->done, source->size, &source->ended));
	while (!source->ended && source->is_stream && poll(&waited, 1, TICK_MS) <= 0);
	return NULL;
}

static struct cairn_error *read_raw(struct cairn_source *source, uint8_t *into, size_t capacity, size_t *size)
{
	*size = 0;
	if (!source->ended)
		CAIRN_TRY(await_bytes(source));
	if (source->ended)
		return NULL;
	if (source->fd < 0) {
		*size = CAIRN_MIN(capacity, source->size - source->done);
		if (*size)
			memcpy(into, source->memory + source->done, *size);
	} else {
		ssize_t got;
		while ((got = read(source->fd, into, capacity)) < 0)
			if (errno != EINTR)
				return cairn_error_at(source->done, "%s", strerror(errno));
		*size = got;
	}
	source->done += *size;
	source->ended = !*size;
	source->was_cut |= source->ended && source->done < source->size;
	return NULL;
}

static struct cairn_error *unpack(struct cairn_source *source, uint8_t *into, size_t capacity, size_t *size)
{
	struct buffer *packed = &source->packed;
	const char *failure = NULL;
	size_t used;
	bool frame_ended;
	if (source->zstd) {
		ZSTD_inBuffer in = { packed->bytes.items + packed->position, buffered(packed), 0 };
		ZSTD_outBuffer out = { into, capacity, 0 };
		size_t result = ZSTD_decompressStream(source->zstd, &out, &in);
		failure = ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
		frame_ended = result == 0;
		used = in.pos;
		*size = out.pos;
	} else {
		z_stream *gzip = source->gzip;
		gzip->next_in = packed->bytes.items + packed->position;
		gzip->avail_in = buffered(packed);
		gzip->next_out = into;
		gzip->avail_out = CAIRN_MIN(capacity, UINT32_MAX);
		int result = inflate(gzip, Z_NO_FLUSH);
		if (result == Z_MEM_ERROR)
			return cairn_error_no_memory();
		if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
			failure = gzip->msg ? gzip->msg : zError(result);
		frame_ended = result == Z_STREAM_END;
		used = buffered(packed) - gzip->avail_in;
		*size = gzip->next_out - into;
		if (frame_ended)
			inflateReset(gzip);
	}
	packed->position += used;
	if (used || *size)
		source->inside_frame = !frame_ended;
	if (failure)
		return cairn_error_at(source->done - buffered(packed), "damaged %s data: %s",
				      source->zstd ? "zstd" : "gzip", failure);
	uint64_t packed_size = source->done - buffered(packed);
	source->unpacked_size += *size;
	if (source->unpacked_size > HARMLESS_SIZE && source->unpacked_size / CAIRN_MAX_RATIO > packed_size)
		return cairn_error_at(
			packed_size, "the file unpacks to over %d times its size: if you trust it, decompress it first",
			CAIRN_MAX_RATIO);
	return NULL;
}

/* The next bytes after those in `plain`. */
static struct cairn_error *produce(struct cairn_source *source, uint8_t *into, size_t capacity, size_t *size)
{
	if (!source->gzip && !source->zstd)
		return read_raw(source, into, capacity, size);
	for (struct buffer *packed = &source->packed;;) {
		CAIRN_TRY(unpack(source, into, capacity, size));
		if (*size)
			return NULL;
		if (buffered(packed))
			continue;
		packed->position = 0;
		CAIRN_TRY(read_raw(source, packed->bytes.items, packed->bytes.capacity, &packed->bytes.count));
		if (!packed->bytes.count) {
			source->was_cut |= source->inside_frame;
			return NULL;
		}
	}
}

struct cairn_error *cairn_source_peek(struct cairn_source *source, size_t wanted, const uint8_t **data,
				      size_t *available)
{
	struct buffer *plain = &source->plain;
	if (wanted > CAIRN_MAX_RECORD)
		return cairn_error_at(source->offset, "a record or line is over the limit of %zu MiB",
				      CAIRN_MAX_RECORD >> 20);
	for (size_t size = 1; size && buffered(plain) < wanted; plain->bytes.count += size) {
		if (plain->position) {
			memmove(plain->bytes.items, plain->bytes.items + plain->position, buffered(plain));
			plain->bytes.count -= plain->position;
			plain->position = 0;
		}
		// Grow with the bytes that really come, not with a length that the input merely claims.
		size_t room = plain->bytes.count + BUFFER_SIZE / 2;
		CAIRN_TRY(cairn_vec_reserve(&plain->bytes, CAIRN_MAX(room, BUFFER_SIZE)));
		CAIRN_TRY(produce(source, plain->bytes.items + plain->bytes.count,
				  plain->bytes.capacity - plain->bytes.count, &size));
	}
	*data = plain->bytes.items ? plain->bytes.items + plain->position : (const uint8_t *)"";
	*available = buffered(plain);
	return NULL;
}

void cairn_source_consume(struct cairn_source *source, size_t size)
{
	source->plain.position += size;
	source->offset += size;
}

struct cairn_error *cairn_source_read(struct cairn_source *source, void *buffer, size_t capacity, size_t *size)
{
	struct buffer *plain = &source->plain;
	*size = CAIRN_MIN(capacity, buffered(plain));
	if (*size) {
		memcpy(buffer, plain->bytes.items + plain->position, *size);
		plain->position += *size;
	} else if (capacity) {
		CAIRN_TRY(produce(source, buffer, capacity, size));
	}
	source->offset += *size;
	return NULL;
}

struct cairn_error *cairn_source_read_all(struct cairn_source *source, cairn_bytes *bytes)
{
	for (size_t size = 1; size; bytes->count += size) {
		if (bytes->count > CAIRN_MAX_UNPACKED - BUFFER_SIZE)
			return cairn_error_at(source->offset, "the content is over the limit of 2 GiB");
		CAIRN_TRY(cairn_vec_reserve(bytes, bytes->count + BUFFER_SIZE));
		CAIRN_TRY(cairn_source_read(source, bytes->items + bytes->count, BUFFER_SIZE, &size));
	}
	return NULL;
}

/* pzstd starts with a skippable frame, which has any of sixteen magic numbers. */
static bool is_zstd(const uint8_t *head, size_t size)
{
	uint32_t magic = cairn_cursor_u32(&(struct cairn_cursor){ head, size });
	return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static struct cairn_error *detect_compression(struct cairn_source *source)
{
	const uint8_t *head;
	size_t size;
	CAIRN_TRY(cairn_source_peek(source, 4, &head, &size));
	if (is_zstd(head, size)) {
		if (!(source->zstd = ZSTD_createDStream()))
			return cairn_error_no_memory();
	} else if (size >= 3 && memcmp(head, "\x1f\x8b\x08", 3) == 0) {
		CAIRN_TRY_ALLOC(source->gzip, 1);
		if (inflateInit2(source->gzip, MAX_WBITS + 16) != Z_OK)
			return cairn_error_no_memory();
	} else {
		return NULL;
	}
	source->packed = source->plain;
	source->plain = (struct buffer){ 0 };
	return NULL;
}

struct cairn_error *cairn_source_open(const char *path, const struct cairn_watcher *watcher, struct cairn_source **out)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY_ALLOC(source, 1);
	source->owns_fd = strcmp(path, "-") != 0;
	source->fd = source->owns_fd ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct stat status;
	if (source->fd < 0 || fstat(source->fd, &status) < 0)
		return cairn_error_new(errno == EACCES ? CAIRN_ERROR_PERMISSION : CAIRN_ERROR_NO_INPUT, "%s",
				       strerror(errno));
	source->is_stream = !S_ISREG(status.st_mode);
	if (!source->is_stream) {
		source->first_byte = lseek(source->fd, 0, SEEK_CUR);
		source->size = status.st_size - CAIRN_MIN(source->first_byte, status.st_size);
		source->modified = status.st_mtim.tv_sec * CAIRN_NS_PER_SECOND + status.st_mtim.tv_nsec;
	}
	if (watcher)
		source->watcher = *watcher;
	CAIRN_TRY(detect_compression(source));
	*out = CAIRN_MOVE(source);
	return NULL;
}

struct cairn_error *cairn_source_from_memory(const void *data, size_t size, struct cairn_source **out)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY_ALLOC(source, 1);
	*source = (struct cairn_source){ .fd = -1, .memory = data, .size = size };
	CAIRN_TRY(detect_compression(source));
	*out = CAIRN_MOVE(source);
	return NULL;
}

void cairn_source_free(struct cairn_source *source)
{
	if (!source)
		return;
	if (source->owns_fd && source->fd >= 0)
		close(source->fd);
	if (source->gzip)
		inflateEnd(source->gzip);
	if (source->has_copy)
		close(source->copy);
	free(source->gzip);
	ZSTD_freeDStream(source->zstd);
	cairn_vec_clear(&source->plain.bytes);
	cairn_vec_clear(&source->packed.bytes);
	free(source);
}

uint64_t cairn_source_offset(const struct cairn_source *source)
{
	return source->offset;
}

bool cairn_source_was_cut(const struct cairn_source *source)
{
	return source->was_cut;
}

bool cairn_source_is_stream(const struct cairn_source *source)
{
	return source->is_stream;
}

int64_t cairn_source_modified(const struct cairn_source *source)
{
	return source->modified;
}

struct cairn_error *cairn_source_seekable(struct cairn_source *source, int *fd, uint64_t *size)
{
	if (source->fd >= 0 && !source->is_stream && !source->first_byte && !source->gzip && !source->zstd) {
		*fd = source->fd;
		*size = source->size;
		return NULL;
	}
	if ((*fd = source->copy = cairn_open_scratch()) < 0)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot make a temporary copy (TMPDIR chooses the folder)");
	source->has_copy = true;
	for (size_t available = 1; available;) {
		const uint8_t *data;
		CAIRN_TRY(cairn_source_peek(source, 1, &data, &available));
		if (!cairn_write_all(*fd, data, available))
			return cairn_error_errno(CAIRN_ERROR_WRITE,
						 "cannot write a temporary copy (TMPDIR chooses the folder)");
		cairn_source_consume(source, available);
	}
	*size = source->offset;
	return NULL;
}
