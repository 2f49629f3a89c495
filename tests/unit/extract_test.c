/* What a part of a recording says about the time that it covers and the samples that it lost. */
#include "analysis/extract.h"
#include "support/check.h"

#define SECOND UINT64_C(1000000000)

/* A part of ten seconds with a sample in each, which lost 50 more and were throttled 20 times. */
static struct cairn_profile *extract(const struct cairn_filter *filter)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	struct cairn_sample sample = { .weight = 1, .count = 1, .thread = CAIRN_NONE };
	uint16_t event;
	assert_ok(cairn_profile_new(&profile));
	assert_ok(cairn_profile_event(profile, "cycles", "count", CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_HAS_TIMES,
				      &event));
	for (unsigned i = 0; i < 10; i++) {
		sample.time = (100 + i) * SECOND + 1;
		assert_ok(cairn_profile_add_sample(profile, &sample));
	}
	profile->start_time = 100 * SECOND;
	profile->start_unix_ns = 5000 * SECOND;
	profile->counters[CAIRN_COUNTER_ELAPSED_NS] = 10 * SECOND;
	profile->counters[CAIRN_COUNTER_LOST_SAMPLES] = 50;
	profile->counters[CAIRN_COUNTER_THROTTLES] = 20;

	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	struct cairn_profile *part = NULL;
	assert_ok(cairn_display_init(&display, profile, NULL));
	assert_ok(cairn_select(&selection, &display, filter, CAIRN_ALL_EVENTS));
	assert_ok(cairn_extract(&selection, &part));
	return part;
}

TEST(a_part_has_its_own_time_and_its_share_of_the_losses)
{
	static const bool two[10] = { [3] = true, [8] = true };
	static const struct {
		struct cairn_filter filter;
		uint64_t start, seconds, samples;
	} cases[] = {
		{ { .time = NULL }, 0, 10, 10 },
		{ { .time = "2,5" }, 2, 3, 3 },
		{ { .time = "6,99" }, 6, 4, 4 },
		{ { .only = two }, 0, 10, 2 },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_AUTO(cairn_profile) part = extract(&cases[i].filter);
		assert_int_equal(part->total_count, cases[i].samples);
		assert_int_equal(part->start_time, (100 + cases[i].start) * SECOND);
		assert_int_equal(part->start_unix_ns, (5000 + cases[i].start) * SECOND);
		assert_int_equal(part->counters[CAIRN_COUNTER_ELAPSED_NS], cases[i].seconds * SECOND);
		assert_int_equal(part->counters[CAIRN_COUNTER_LOST_SAMPLES], 5 * cases[i].samples);
		assert_int_equal(part->counters[CAIRN_COUNTER_THROTTLES], 2 * cases[i].samples);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_part_has_its_own_time_and_its_share_of_the_losses),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
