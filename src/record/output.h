/* Where a recording goes: one .cairn file, or a folder that gets a file for each period. */
#pragma once

#include "base/file.h"
#include "formats/native/writer.h"

/** Set the first group of fields and zero the rest. Errors name the file. */
struct cairn_record_output {
	const char *name; // a file or "-"; with `rotates`, a folder, which is made if it is missing
	bool rotates;
	size_t keep; // how many of the folder's files to keep; 0 for all

	struct cairn_output single; // unless it rotates
	bool has_replaced; // `single` is a regular file that has taken its name, not a stream

	FILE *period; // the current file of the folder
	char *path; // that it has when it is finished
	char *temporary; // its name until then
	bool has_begun; // it has content worth leaving behind

	struct cairn_native_writer *writer;
	uint64_t size; // of the file that was finished last
};

/** Make a file under a temporary name. Whatever has the final name is not touched yet. */
CAIRN_MUST_USE struct cairn_error *cairn_record_output_open(struct cairn_record_output *output);

/**
 * The recording of @profile has started. A single file takes its name now, so that it is there after a crash, and an
 * earlier one becomes FILE.old.
 */
CAIRN_MUST_USE struct cairn_error *cairn_record_output_begin(struct cairn_record_output *output,
							     const struct cairn_profile *profile);

CAIRN_MUST_USE struct cairn_error *cairn_record_output_flush(struct cairn_record_output *output,
							     const struct cairn_profile *profile);

/** Complete the file. One of a folder takes its name now, and the oldest are deleted. Then another may be opened. */
CAIRN_MUST_USE struct cairn_error *cairn_record_output_finish(struct cairn_record_output *output,
							      const struct cairn_profile *profile);

void cairn_record_output_clear(struct cairn_record_output *output);
