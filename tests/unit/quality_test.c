/* Each doubt is said with its share above its threshold, and not below it. */
#include "analysis/quality.h"
#include "support/check.h"

#define SAMPLES 1000
#define MILLISECOND INT64_C(1000000)

enum defect {
	NONE,
	TRUNCATED,
	UNKNOWN_LEAF,
	UNKNOWN_CALLER,
	UNNAMED_LEAF,
	UNNAMED_CALLER
};

struct scenario {
	const char *warning; // part of the only one, or NULL for none
	enum defect defect;
	size_t affected; // of the samples, each a millisecond
	enum cairn_image_problem problem;
	const char *remedy, *stack_limit;
	uint64_t counters[CAIRN_COUNTER_COUNT];
	uint32_t counted_cpus; // all samples are on CPU 0
};

static uint32_t defective_location(struct cairn_profile *profile, const struct scenario *scenario)
{
	struct cairn_location location = { .image = CAIRN_NONE };
	uint32_t id;
	if (scenario->defect == TRUNCATED) {
		assert_ok(cairn_profile_marker(profile, CAIRN_TRUNCATED, &id));
		return id;
	}
	if (scenario->defect >= UNNAMED_LEAF) {
		assert_ok(cairn_profile_image(profile, "/lib/libfoo.so", NULL, CAIRN_IMAGE_FILE, &location.image));
		profile->images.items[location.image].problem = scenario->problem;
		assert_ok(
			cairn_profile_string(profile, scenario->remedy, &profile->images.items[location.image].remedy));
	}
	assert_ok(cairn_profile_unnamed_frame(profile, location.image, &location.frame));
	assert_ok(cairn_table_intern(&profile->locations, &location, &id));
	return id;
}

static void fill(struct cairn_profile *profile, const struct scenario *scenario)
{
	struct cairn_function function = { .image = CAIRN_NONE };
	struct cairn_sample sample = { .weight = MILLISECOND, .count = 1, .thread = CAIRN_NONE };
	uint32_t good, bad = defective_location(profile, scenario), id;
	assert_ok(cairn_profile_string(profile, "work", &function.symbol));
	assert_ok(cairn_profile_function(profile, &function, &id));
	assert_ok(cairn_profile_plain_location(profile, id, &good));
	assert_ok(cairn_profile_event(profile, "cpu-clock", "nanoseconds", CAIRN_EVENT_HAS_COUNTS, &sample.event));
	bool is_leaf = scenario->defect == UNKNOWN_LEAF || scenario->defect == UNNAMED_LEAF;
	for (size_t i = 0; i < SAMPLES; i++) {
		sample.stack = CAIRN_ROOT;
		assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack,
					    i < scenario->affected && !is_leaf ? bad : good));
		assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack,
					    i < scenario->affected && is_leaf ? bad : good));
		assert_ok(cairn_profile_add_sample(profile, &sample));
	}
	memcpy(profile->counters, scenario->counters, sizeof(profile->counters));
	assert_ok(cairn_profile_set_fact(profile, "stack limit", scenario->stack_limit));
	for (uint32_t cpu = 0; cpu < scenario->counted_cpus; cpu++)
		assert_ok(cairn_table_intern(&profile->counted_cpus, &cpu, &id));
}

static const struct scenario scenarios[] = {
	{ NULL },
	{ NULL, TRUNCATED, 49 },
	{ "5.0% of stacks are [truncated]", TRUNCATED, 50 },
	{ "perf_event_max_stack above 127", TRUNCATED, 500, .stack_limit = "127" },
	{ "2.0% of samples are at addresses in no known file", UNKNOWN_LEAF, 20 },
	{ "50% of stacks have [unknown] callers", UNKNOWN_CALLER, 500 },
	{ NULL, UNNAMED_LEAF, 9, CAIRN_IMAGE_NO_SYMBOLS },
	{ "31% of samples are in libfoo.so, which has no symbols: install its debug package or pass --debug-dir",
	  UNNAMED_LEAF, 310, CAIRN_IMAGE_NO_SYMBOLS },
	{ "has no symbols: pass a flag", UNNAMED_LEAF, 310, CAIRN_IMAGE_NO_SYMBOLS, "pass a flag" },
	{ "/lib/libfoo.so, which has changed since the recording", UNNAMED_LEAF, 310, CAIRN_IMAGE_STALE },
	{ NULL, UNNAMED_CALLER, SAMPLES, CAIRN_IMAGE_NO_SYMBOLS }, // like a stripped libc below main
	{ "100% of samples are in or called from /lib/libfoo.so, which was not found", UNNAMED_CALLER, SAMPLES,
	  CAIRN_IMAGE_MISSING },
	{ NULL, .counters[CAIRN_COUNTER_LOST_SAMPLES] = 4 },
	{ "20% of samples (250) were lost", .counters[CAIRN_COUNTER_LOST_SAMPLES] = 250 },
	{ "paused sampling 30 times", .counters[CAIRN_COUNTER_THROTTLES] = 30 },
	{ "cut short", .counters[CAIRN_COUNTER_CUT_SHORT] = 1 },
	{ NULL, .counters[CAIRN_COUNTER_USER_NS] = 1100 * MILLISECOND },
	{ "cover only 1.00 s of 4.00 s of CPU time (25%)", .counters[CAIRN_COUNTER_USER_NS] = 4000 * MILLISECOND },
	{ "50% of the CPU time (1.00 s) was spent in the kernel",
	  .counters = { [CAIRN_COUNTER_USER_NS] = 1000 * MILLISECOND,
			[CAIRN_COUNTER_KERNEL_NS] = 1000 * MILLISECOND,
			[CAIRN_COUNTER_UNSEEN_KERNEL_NS] = 1000 * MILLISECOND } },
	{ NULL, .counted_cpus = 1 },
	{ "2 of 3 CPUs had a counter but no samples (CPU 1, 2)", .counted_cpus = 3 },
};

TEST(warnings_follow_their_thresholds)
{
	for (size_t i = 0; i < CAIRN_COUNT(scenarios); i++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		CAIRN_SCOPED(cairn_display) display = { 0 };
		CAIRN_SCOPED(cairn_selection) selection = { 0 };
		CAIRN_SCOPED(cairn_quality) quality = { 0 };
		assert_ok(cairn_profile_new(&profile));
		fill(profile, &scenarios[i]);
		assert_ok(cairn_display_init(&display, profile, NULL));
		assert_ok(cairn_select(&selection, &display, NULL, 0));
		assert_ok(cairn_quality_init(&quality, &selection));
		const char *wanted = scenarios[i].warning,
			   *got = quality.warnings.count ? quality.warnings.items[0] : "";
		if (quality.warnings.count != (wanted != NULL) || (wanted && !strstr(got, wanted)))
			fail_msg("scenario %zu: %zu warnings, the first being: %s", i, quality.warnings.count, got);
		assert_int_equal(quality.truncated, scenarios[i].defect == TRUNCATED ? scenarios[i].affected : 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(warnings_follow_their_thresholds) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
