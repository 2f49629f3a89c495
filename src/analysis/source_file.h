/* The text of a source file that a profile names. */
#pragma once

#include "analysis/display.h"
#include "symbols/naming.h"

/** Where binaries and sources are. A zeroed value means this machine's usual places. Everything is borrowed. */
struct cairn_places {
	struct cairn_search search;
	cairn_texts source_maps; // "OLD=NEW"; an OLD of "." stands before every relative path
};

enum cairn_source_state {
	CAIRN_SOURCE_FOUND,
	CAIRN_SOURCE_NEWER, // written after the build, and there is no checksum to tell whether that changed it
	CAIRN_SOURCE_CHANGED,
	CAIRN_SOURCE_MISSING,
	CAIRN_SOURCE_UNREADABLE, // no permission, not a regular file, or not text
};

/** What is known of a file as it was compiled. Zero, or NULL, stands for unknown. */
struct cairn_source_origin {
	const uint8_t *md5;
	int64_t built_unix_ns;
	uint32_t last_line; // it had at least this many
};

struct cairn_source_file {
	const char *path; // as the profile has it; borrowed
	enum cairn_source_state state;
	struct cairn_text text; // a NUL ends each line
	cairn_ids starts; // of each line in `text`
};

/** Fill the zeroed @file, looking under the source maps, the sysroot and then /. Only a lack of memory is an error. */
CAIRN_MUST_USE struct cairn_error *cairn_source_file_load(struct cairn_source_file *file, const char *path,
							  const struct cairn_places *places,
							  const struct cairn_source_origin *origin);

void cairn_source_file_clear(struct cairn_source_file *file);

/** Line @number, from 1, in raw bytes with tabs expanded. NULL if there is no such line. */
static inline const char *cairn_source_file_line(const struct cairn_source_file *file, uint32_t number)
{
	return number && number <= file->starts.count ? file->text.bytes.items + file->starts.items[number - 1] : NULL;
}

/** "found", "newer", "changed", "missing" or "unreadable". */
const char *cairn_source_state_name(enum cairn_source_state state);

/** What is wrong and the fix, as text that goes after the path. NULL for CAIRN_SOURCE_FOUND. */
const char *cairn_source_state_problem(enum cairn_source_state state);
