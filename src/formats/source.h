/* The bytes of one input: a file, a pipe or memory, with gzip and zstd already undone. */
#pragma once

#include "base/vec.h"

struct cairn_source;

/** How far loading has come, and a chance to act while it waits. */
struct cairn_watcher {
	/**
	 * Called on the loading thread before each read, and every 50 ms while a pipe is silent, with the bytes of the
	 * file read so far and its size (0 if unknown). In a live load, the profile is consistent during the call.
	 * Setting *@stop ends the input there.
	 */
	struct cairn_error *(*tick)(void *context, uint64_t done, uint64_t total, bool *stop);
	void *context;
};

/** Open @path, or standard input for "-". @watcher may be NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_source_open(const char *path, const struct cairn_watcher *watcher,
						     struct cairn_source **out);

/** Read @size bytes at @data, which must outlive the source. */
CAIRN_MUST_USE struct cairn_error *cairn_source_from_memory(const void *data, size_t size, struct cairn_source **out);

/** Accepts NULL. */
void cairn_source_free(struct cairn_source *source);
CAIRN_DEFINE_AUTO(cairn_source)

/**
 * Show the next bytes without consuming them: at least @wanted unless the input ends first, and often more.
 * They last until the next peek or read. Refuses a @wanted over CAIRN_MAX_RECORD.
 */
CAIRN_MUST_USE struct cairn_error *cairn_source_peek(struct cairn_source *source, size_t wanted, const uint8_t **data,
						     size_t *available);

/** Consume @size of the bytes that the last peek showed. */
void cairn_source_consume(struct cairn_source *source, size_t size);

/** Copy up to @capacity bytes, waiting only for the first. *@size is 0 at the end. */
CAIRN_MUST_USE struct cairn_error *cairn_source_read(struct cairn_source *source, void *buffer, size_t capacity,
						     size_t *size);

/** Append all that is left to @bytes. Refuses more than CAIRN_MAX_UNPACKED. */
CAIRN_MUST_USE struct cairn_error *cairn_source_read_all(struct cairn_source *source, cairn_bytes *bytes);

/** How many bytes have been consumed, counted after decompression. */
uint64_t cairn_source_offset(const struct cairn_source *source);

/** Whether the input ended inside a compressed stream, or the file shrank while it was read. */
bool cairn_source_was_cut(const struct cairn_source *source);

/** Whether more may arrive later than now, as on a pipe. */
bool cairn_source_is_stream(const struct cairn_source *source);

/** When the file was last written, in Unix nanoseconds; 0 if it is no file. */
int64_t cairn_source_modified(const struct cairn_source *source);

/**
 * For formats that must seek: a borrowed descriptor for pread() on the whole input, of which nothing may have been
 * consumed. Anything but a plain file is first copied to a temporary one. Do not peek or read afterwards.
 */
CAIRN_MUST_USE struct cairn_error *cairn_source_seekable(struct cairn_source *source, int *fd, uint64_t *size);
