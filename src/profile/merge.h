/* Adding one profile to another. */
#pragma once

#include "profile/profile.h"

struct cairn_merge_options {
	enum cairn_detail detail; // CAIRN_DETAIL_FUNCTION drops addresses and lines on the way
	bool same_run; // both are parts of one recording, so threads with equal ids and names are one thread
	const bool *keep; // one flag for each sample of the source, or NULL for all
	/**
	 * The name of the source, if it is one of several that a user adds up. Events then match as in
	 * cairn_same_event_name(), keep distinct names, and a source that lacks the main event causes a warning.
	 */
	const char *file;
};

/** Whether two names of events in @unit differ only in perf's precision (":ppp") or pprof's suffix ("/unit"). */
bool cairn_same_event_name(const char *a, const char *b, const char *unit);

/**
 * Add the samples of @from to @into, with the rows that they use and the source's events, facts and quality.
 * Events match by name and unit. Where both have a start date, all times go onto the earlier one's clock.
 */
CAIRN_MUST_USE struct cairn_error *cairn_profile_merge(struct cairn_profile *into, const struct cairn_profile *from,
						       const struct cairn_merge_options *options);
