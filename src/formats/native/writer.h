/* Writing .cairn files, all at once or while a profile grows. docs/file-format.md specifies the bytes. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

struct cairn_native_writer;

/** Start a file on @file, which is borrowed and need not be able to seek. */
CAIRN_MUST_USE struct cairn_error *cairn_native_writer_new(FILE *file, struct cairn_native_writer **out);

/** Writes nothing. Accepts NULL. */
void cairn_native_writer_free(struct cairn_native_writer *writer);
CAIRN_DEFINE_AUTO(cairn_native_writer)

/**
 * Append what is new in @profile since the last flush, rows that were changed in place included, and hand it to the
 * kernel. From then on a reader sees it, whatever happens to this process or to later writes.
 *
 * Always pass the same profile. Between flushes, cairn_profile_reset_segment() may drop the samples that were written;
 * cairn_profile_reset() and rescaling an event are not allowed. After one failure every later call fails too.
 * A failed write is a CAIRN_ERROR_WRITE whose message lacks the file's name.
 */
CAIRN_MUST_USE struct cairn_error *cairn_native_flush(struct cairn_native_writer *writer,
						      const struct cairn_profile *profile);

/** Flush once more and mark the file as finished. Without this it reads as cut short. */
CAIRN_MUST_USE struct cairn_error *cairn_native_finish(struct cairn_native_writer *writer,
						       const struct cairn_profile *profile);

/** The bytes written so far. */
uint64_t cairn_native_size(const struct cairn_native_writer *writer);

/** Write all of @profile as one finished file. */
CAIRN_MUST_USE struct cairn_error *cairn_native_write(const struct cairn_profile *profile, FILE *file);
