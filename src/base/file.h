/* Opening files named by untrusted input, and writing results without harming what was there. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/**
 * Open @path for reading if it is a regular file; a device or FIFO is never opened.
 * With a @root (else NULL), @path and its symbolic links are resolved inside that directory.
 * Returns the descriptor, or -1 with errno set (EINVAL for another kind of file).
 */
int cairn_open_regular(const char *root, const char *path);

/** Write all of @data to @fd, or return false with errno set. */
bool cairn_write_all(int fd, const void *data, size_t size);

/** Make a file without a name in $TMPDIR, or else /tmp. Returns the descriptor, or -1 with errno set. */
int cairn_open_scratch(void);

/** Whether @path is NULL, "-", or a name of the file or pipe that standard output goes to. A device is not. */
bool cairn_is_standard_output(const char *path);

/** A result on its way to a file or to standard output. Writers ignore stdio's errors; committing reports them. */
struct cairn_output {
	FILE *file;
	char *path; // NULL for standard output
	char *temporary; // what replaces @path on commit; NULL when writing in place, as to a device or pipe
	bool is_named; // @temporary exists; where the system allows, the file has no name before the commit
};

/** @path may stand for standard output. An existing file stays whole until the commit, and passes on its mode. */
CAIRN_MUST_USE struct cairn_error *cairn_output_open(struct cairn_output *output, const char *path);

/** Flush, check for any earlier failure, and move the file into place. */
CAIRN_MUST_USE struct cairn_error *cairn_output_commit(struct cairn_output *output);

/** Move the file into place before it is whole. Writing goes on, and the commit is still needed. */
CAIRN_MUST_USE struct cairn_error *cairn_output_publish(struct cairn_output *output);

/** Discard whatever was not committed. Accepts a zeroed output. */
void cairn_output_clear(struct cairn_output *output);
