/* Loading profiles of any supported format, recognised by content. */
#pragma once

#include "formats/source.h"
#include "symbols/naming.h"

/** A zeroed value loads by function, with inlined calls, from this machine's files. */
struct cairn_load_options {
	enum cairn_detail detail;
	bool no_inline; // the caller will not show inlined calls, so a reader may save the work of finding them
	struct cairn_search search;
	struct cairn_watcher watcher; // `tick` may be NULL
	bool live; // the watcher shows samples as they come, so those of a pipe must not be held back to sort them

	/* What a hwpmc log leaves out. Strings are borrowed. */
	const char *kernel_dir; // of a kernel and modules logged by bare name; NULL for /boot/kernel
	const char *const *event_names; // each "NUMBER=NAME"
	size_t event_name_count;
};

/** Load the files at @paths ("-" is standard input) and add them together. */
CAIRN_MUST_USE struct cairn_error *cairn_load(const char *const *paths, size_t count,
					      const struct cairn_load_options *options, struct cairn_profile **out);

/**
 * Load one file into the new @profile, which in a live load the watcher can look at as it fills. Where
 * cairn_format_is_live() says so, the watcher may also reset it.
 */
CAIRN_MUST_USE struct cairn_error *cairn_load_into(struct cairn_profile *profile, const char *path,
						   const struct cairn_load_options *options);

/** Load a profile held in memory. */
CAIRN_MUST_USE struct cairn_error *
cairn_load_memory(const void *data, size_t size, const struct cairn_load_options *options, struct cairn_profile **out);

/** Whether the reader that is filling @profile goes on correctly after a reset of it. */
bool cairn_format_is_live(const struct cairn_profile *profile);
