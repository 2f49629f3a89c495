/* One file to push: its profile, and where and when it was recorded. */
#pragma once

#include <sys/stat.h>

#include "formats/load.h"

/** What the server knows a recording by. */
struct fleet_identity {
	char source[33]; // the hash of its bytes and host, in hex
	bool is_dated; // the file tells its start, so every push of it has the same
	int64_t start_ns; // Unix time
};

struct fleet_recording {
	struct cairn_profile *profile; // with the host as its fact
	struct fleet_identity identity;
	struct stat status; // of the file that was read
};

/** Load @path into the zeroed @recording. @host overrides the file's own, unless it is NULL. */
CAIRN_MUST_USE struct cairn_error *fleet_recording_load(struct fleet_recording *recording, const char *path,
							const char *host, const struct cairn_load_options *options);

void fleet_recording_clear(struct fleet_recording *recording);

/** Whether @path is still the file that had @status, and has not been written since. */
bool fleet_file_is_unchanged(const char *path, const struct stat *status);

/** The nanoseconds from @start, the start of @profile on its own clock, to @sample; 0 without a time. */
static inline uint64_t fleet_sample_offset(const struct cairn_profile *profile, uint64_t start,
					   const struct cairn_sample *sample)
{
	bool has_time = profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES;
	return has_time && sample->time > start ? sample->time - start : 0;
}
