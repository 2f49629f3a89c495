#include "fleet/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/quality.h"
#include "base/clock.h"
#include "fleet/when.h"

bool fleet_file_is_unchanged(const char *path, const struct stat *status)
{
	struct stat now;
	return stat(path, &now) == 0 && now.st_dev == status->st_dev && now.st_ino == status->st_ino &&
	       now.st_size == status->st_size && now.st_mtim.tv_sec == status->st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == status->st_mtim.tv_nsec;
}

/* Bytes are hashed after decompression, so that a compressed copy is the same recording. */
static struct cairn_error *hash_source(struct cairn_source *source, XXH3_state_t *hash)
{
	for (size_t size = 1; size; cairn_source_consume(source, size)) {
		const uint8_t *data;
		CAIRN_TRY(cairn_source_peek(source, 1, &data, &size));
		XXH3_128bits_update(hash, data, size);
	}
	return NULL;
}

/* A pipe can be read only once. */
static struct cairn_error *load_stream(struct fleet_recording *recording, struct cairn_source *source,
				       const struct cairn_load_options *options, XXH3_state_t *hash)
{
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	CAIRN_TRY(cairn_source_read_all(source, &bytes));
	XXH3_128bits_update(hash, bytes.items, bytes.count);
	CAIRN_TRY(cairn_load_memory(bytes.items, bytes.count, options, &recording->profile));
	if (cairn_source_was_cut(source) && !recording->profile->counters[CAIRN_COUNTER_CUT_SHORT])
		cairn_profile_count(recording->profile, CAIRN_COUNTER_CUT_SHORT, 1);
	return NULL;
}

/* Sets *@written to when the input was complete. */
static struct cairn_error *load_and_hash(struct fleet_recording *recording, const char *path,
					 const struct cairn_load_options *options, XXH3_state_t *hash, int64_t *written)
{
	bool is_input = strcmp(path, "-") == 0;
	const char *name = is_input ? "standard input" : path;
	if (!is_input && stat(path, &recording->status) < 0)
		return cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s", path);
	bool is_perf_folder = S_ISDIR(recording->status.st_mode);
	CAIRN_SCOPED(cairn_text) file = { 0 };
	cairn_text_printf(&file, is_perf_folder ? "%s/data" : "%s", path);
	CAIRN_TRY(cairn_text_error(&file));

	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY(cairn_error_wrap(cairn_source_open(cairn_text_get(&file), NULL, &source), "%s", name));
	*written = cairn_source_modified(source);
	if (!is_perf_folder && !S_ISREG(recording->status.st_mode))
		return cairn_error_wrap(load_stream(recording, source, options, hash), "%s", name);
	CAIRN_TRY(cairn_error_wrap(hash_source(source, hash), "%s", name));
	CAIRN_TRY(cairn_load(&path, 1, options, &recording->profile));
	if (!fleet_file_is_unchanged(path, &recording->status))
		return cairn_error_new(CAIRN_ERROR_DATA, "%s: it is still being written: push it when it is complete",
				       path);
	return NULL;
}

static struct cairn_error *find_start(struct fleet_recording *recording, const char *path, int64_t written)
{
	const struct cairn_profile *profile = recording->profile;
	uint64_t start = cairn_start_time(profile), length = 0;
	CAIRN_VEC_EACH(sample, &profile->samples)
		length = CAIRN_MAX(length, fleet_sample_offset(profile, start, sample));
	struct fleet_identity *identity = &recording->identity;
	identity->is_dated = profile->start_unix_ns;
	identity->start_ns = profile->start_unix_ns;
	int64_t end = written ? written : cairn_clock_ns(CLOCK_REALTIME);
	bool overflows = identity->is_dated ? __builtin_add_overflow(identity->start_ns, length, &end)
					    : __builtin_sub_overflow(end, length, &identity->start_ns);
	if (overflows || identity->start_ns < 0 || end / CAIRN_NS_PER_SECOND >= FLEET_END_OF_TIME)
		return cairn_error_new(CAIRN_ERROR_DATA, "%s: its samples are not all from the years 1970 to 2099",
				       path);
	return NULL;
}

/* Sums have no CPUs, so this doubt has to travel as words. */
static struct cairn_error *keep_silent_cpus(struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_text) warning = { 0 };
	CAIRN_TRY(cairn_describe_silent_cpus(profile, &warning));
	return warning.bytes.count ? cairn_profile_warn(profile, "%s", cairn_text_get(&warning)) : NULL;
}

struct cairn_error *fleet_recording_load(struct fleet_recording *recording, const char *path, const char *host,
					 const struct cairn_load_options *options)
{
	XXH3_state_t hash;
	XXH3_128bits_reset(&hash);
	int64_t written = 0;
	CAIRN_TRY(load_and_hash(recording, path, options, &hash, &written));
	if (!recording->profile->events.count)
		return cairn_error_new(CAIRN_ERROR_DATA, "%s: it has no events, so there is nothing to store", path);

	struct utsname here;
	host = host ? host : cairn_profile_fact(recording->profile, CAIRN_FACT_HOST);
	if (!host)
		host = uname(&here) == 0 && *here.nodename ? here.nodename : "unknown";
	CAIRN_TRY(cairn_profile_set_fact(recording->profile, CAIRN_FACT_HOST, host));
	XXH3_128bits_update(&hash, "", 1);
	XXH3_128bits_update(&hash, host, strlen(host));
	XXH128_hash_t source = XXH3_128bits_digest(&hash);
	snprintf(recording->identity.source, sizeof(recording->identity.source), "%016" PRIx64 "%016" PRIx64,
		 source.high64, source.low64);

	CAIRN_TRY(keep_silent_cpus(recording->profile));
	return find_start(recording, path, written);
}

void fleet_recording_clear(struct fleet_recording *recording)
{
	cairn_profile_free(CAIRN_MOVE(recording->profile));
}
