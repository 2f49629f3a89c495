/*
 * fleet_profile make SEED: write a profile that uses every table, with a sample a second from 2026-03-10T12:00:30Z.
 * fleet_profile show FILE...: print what push and pull must keep of these files, as lines of "COUNT WEIGHT WHAT".
 */
#include <inttypes.h>

#include "formats/load.h"
#include "formats/native/writer.h"
#include "support/arbitrary.h"
#include "support/describe.h"

#define START_SECONDS INT64_C(1773144030)
#define SAMPLES 120

static struct cairn_error *make(uint64_t seed)
{
	CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
	uint64_t time = 0;
	arbitrary_samples(profile, &seed, SAMPLES, &time);
	profile->start_time = CAIRN_NS_PER_SECOND;
	profile->start_unix_ns = START_SECONDS * CAIRN_NS_PER_SECOND;
	for (size_t i = 0; i < profile->samples.count; i++)
		profile->samples.items[i].time = profile->start_time + i * CAIRN_NS_PER_SECOND;
	CAIRN_VEC_EACH(event, &profile->events)
		event->flags |= CAIRN_EVENT_HAS_TIMES;
	// As in real profiles, all code at a location is of its image.
	CAIRN_VEC_EACH(location, &profile->locations)
		location->image = 0;
	CAIRN_VEC_EACH(function, &profile->functions)
		function->image = 0;
	return cairn_native_write(profile, stdout);
}

static void forget_what_sums_lack(struct cairn_profile *profile)
{
	CAIRN_VEC_EACH(process, &profile->processes)
		process->pid = CAIRN_NO_PID;
	CAIRN_VEC_EACH(thread, &profile->threads)
		thread->tid = CAIRN_NO_PID;
	CAIRN_VEC_EACH(sample, &profile->samples) {
		sample->time = 0;
		sample->cpu = CAIRN_NO_CPU;
	}
}

static struct cairn_error *show(const char *const *paths, size_t count)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_load(paths, count, &(struct cairn_load_options){ .detail = CAIRN_DETAIL_ADDRESS }, &profile));
	forget_what_sums_lack(profile);
	CAIRN_SCOPED(cairn_text) text = { 0 };
	for (size_t i = 0; i < profile->samples.count; i++) {
		struct cairn_sample *sample = &profile->samples.items[i];
		printf("%" PRIu64 " %" PRId64, sample->count, sample->weight);
		sample->count = sample->weight = 0;
		cairn_text_truncate(&text, 0);
		describe_sample(&text, profile, i);
		printf(" %016" PRIx64 "\n", cairn_hash(cairn_text_get(&text), text.bytes.count));
	}
	for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
		printf("%" PRIu64 " 0 counter-%zu\n", profile->counters[i], i);
	return cairn_text_error(&text);
}

int main(int argc, const char **argv)
{
	if (argc < 3)
		return CAIRN_ERROR_USAGE;
	CAIRN_AUTO(cairn_error) err =
		strcmp(argv[1], "make") == 0 ? make(strtoull(argv[2], NULL, 10)) : show(argv + 2, argc - 2);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	return err ? (int)err->kind : 0;
}
