/* What a format's reader provides. Each has one row in readers.c. */
#pragma once

#include "formats/load.h"

/** One file on its way into a profile. */
struct cairn_import {
	struct cairn_profile *profile; // new, apart from its format fact
	struct cairn_source *source; // nothing consumed yet
	const struct cairn_load_options *options;
	const char *directory; // if the user named a directory, of which the source is the file "data"; else NULL
};

/** How much of a file detection sees, if the file is that long. */
#define CAIRN_DETECT_SIZE ((size_t)64 << 10)
/** How much it sees first, so that a slow pipe in a format with a magic number starts at once. */
#define CAIRN_MAGIC_SIZE 8

struct cairn_reader {
	const char *format; // as `cairn info` shows it
	bool has_magic; // `detect` needs only CAIRN_MAGIC_SIZE bytes
	bool live; // keeps no ids across a read of the source without checking the profile's segment and epoch
	bool (*detect)(const uint8_t *head, size_t size);
	/**
	 * Read to the end. Input that stops early is no error: keep what it held and count CAIRN_COUNTER_CUT_SHORT.
	 * Errors give the byte offset or line, but not the file's name.
	 */
	struct cairn_error *(*read)(const struct cairn_import *import);
};

/** In the order of detection; ends with NULL. */
extern const struct cairn_reader *const cairn_readers[];
