/* What every source of names shares: where to look for files, and where names go. */
#pragma once

#include "base/cursor.h"
#include "profile/profile.h"
#include "symbols/ranges.h"

/** Where files are. A zeroed value searches this machine's usual places. Strings are borrowed. */
struct cairn_search {
	const char *sysroot; // look for every recorded path under here instead of under /
	const char *const *debug_dirs; // more places for debug files and binaries, by build id or name
	size_t debug_dir_count;
	const char *kallsyms; // a copy of the recorded kernel's /proc/kallsyms
	const cairn_bytes *kallsyms_text; // NULL, or its content if that cannot be read again, as from a pipe
	bool foreign; // recorded on another operating system: this machine's own files are never used
	bool debuginfod; // the user asked for the servers in DEBUGINFOD_URLS
};

/**
 * One request for a name. Sources of names keep no profile ids between requests, so the profile may be reset.
 * Each answers with the innermost frame of the address's inline chain, or CAIRN_NONE if it knows nothing.
 */
struct cairn_naming {
	struct cairn_profile *profile;
	uint32_t image; // that the functions belong to
	bool inlines; // expand inlined calls, and give functions their declaring file
	bool lines; // give each frame its file and line
	struct cairn_reach *reach; // NULL, or zeroed for the source to widen, which spares it most further requests
};

/** Widen the request's reach to everything, for each table consulted to clip. NULL if it has none or wants lines. */
static inline struct cairn_reach *cairn_naming_open_reach(const struct cairn_naming *naming)
{
	if (!naming->reach || naming->lines)
		return NULL;
	*naming->reach = (struct cairn_reach){ UINT64_MAX, UINT64_MAX };
	return naming->reach;
}

/** The frame, with no position, of the function called @symbol that covers @start up to @end. */
CAIRN_MUST_USE struct cairn_error *cairn_naming_frame(const struct cairn_naming *naming, struct cairn_span symbol,
						      uint64_t start, uint64_t end, uint32_t *frame);

/** Say why code of the image has no name. @remedy may be NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_naming_problem(const struct cairn_naming *naming,
							enum cairn_image_problem problem, const char *remedy);

/** Intern @text, cut to the longest name that a profile takes. */
CAIRN_MUST_USE struct cairn_error *cairn_naming_string(const struct cairn_naming *naming, struct cairn_span text,
						       uint32_t *id);
