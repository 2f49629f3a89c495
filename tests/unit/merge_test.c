#include "profile/merge.h"
#include "support/arbitrary.h"
#include "support/check.h"
#include "support/describe.h"

static const struct cairn_merge_options by_address = { .detail = CAIRN_DETAIL_ADDRESS };

static struct cairn_profile *copy_of(const struct cairn_profile *from, const struct cairn_merge_options *options)
{
	struct cairn_profile *copy = NULL;
	assert_ok(cairn_profile_new(&copy));
	assert_ok(cairn_profile_merge(copy, from, options));
	return copy;
}

static struct cairn_profile *undated(uint64_t seed, size_t samples)
{
	uint64_t time = 1;
	struct cairn_profile *profile = arbitrary_profile(&seed);
	arbitrary_samples(profile, &seed, samples, &time);
	profile->start_unix_ns = 0;
	return profile;
}

TEST(merging_into_nothing_copies_everything)
{
	for (uint64_t round = 0; round < 100; round++) {
		uint64_t seed = round, time = round % 2;
		CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
		arbitrary_samples(profile, &seed, round, &time);
		CAIRN_AUTO(cairn_profile) copy = copy_of(profile, &by_address);
		assert_same_profile(copy, profile);
		assert_int_equal(copy->stacks.nodes.count, profile->stacks.nodes.count);
	}
}

static void rescale_like(struct cairn_profile *profile, struct cairn_profile *model)
{
	CAIRN_VEC_EACH(event, &profile->events) {
		uint16_t id;
		assert_ok(cairn_profile_event(model, cairn_profile_text(profile, event->name), "count", 0, &id));
		assert_ok(cairn_profile_rescale(profile, event - profile->events.items, model->events.items[id].scale));
	}
}

/* Equal functions would take their name and line from the first profile. */
static void make_functions_distinct(struct cairn_profile *profile, uint64_t offset)
{
	CAIRN_VEC_EACH(function, &profile->functions)
		function->end += offset;
}

TEST(a_sum_has_the_samples_of_both_at_the_finer_scale)
{
	for (uint64_t round = 0; round < 100; round++) {
		CAIRN_AUTO(cairn_profile) first = undated(round, 40);
		CAIRN_AUTO(cairn_profile) second = undated(round + 1000, 40);
		make_functions_distinct(second, UINT64_C(1) << 62);
		CAIRN_AUTO(cairn_profile) sum = copy_of(first, &by_address);
		assert_ok(cairn_profile_merge(sum, second, &by_address));
		assert_int_equal(sum->threads.count, first->threads.count + second->threads.count);
		assert_int_equal(sum->total_count, first->total_count + second->total_count);
		for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
			assert_int_equal(sum->counters[i], first->counters[i] + second->counters[i]);

		CAIRN_SCOPED(cairn_text) got = { 0 }, expected = { 0 };
		rescale_like(first, sum);
		rescale_like(second, sum);
		describe_samples(&expected, first);
		describe_samples(&expected, second);
		describe_samples(&got, sum);
		assert_same_text(cairn_text_get(&got), cairn_text_get(&expected));
		assert_int_equal(sum->total_magnitude, first->total_magnitude + second->total_magnitude);
	}
}

TEST(parts_of_one_run_add_up_to_the_whole)
{
	for (uint64_t round = 0; round < 50; round++) {
		CAIRN_AUTO(cairn_profile) whole = undated(round, 60);
		CAIRN_AUTO(cairn_profile) sum = NULL;
		assert_ok(cairn_profile_new(&sum));
		for (size_t part = 0; part < 3; part++) {
			bool keep[60];
			for (size_t i = 0; i < CAIRN_COUNT(keep); i++)
				keep[i] = i / 20 == part;
			assert_ok(cairn_profile_merge(
				sum, whole, &(struct cairn_merge_options){ CAIRN_DETAIL_ADDRESS, true, keep }));
		}
		CAIRN_SCOPED(cairn_text) got = { 0 }, expected = { 0 };
		describe_samples(&got, sum);
		describe_samples(&expected, whole);
		assert_same_text(cairn_text_get(&got), cairn_text_get(&expected));
		assert_int_equal(sum->threads.count, whole->threads.count);
		assert_int_equal(sum->locations.count, whole->locations.count);
		assert_int_equal(sum->stacks.nodes.count, whole->stacks.nodes.count);
	}
}

TEST(function_detail_drops_only_addresses_and_lines)
{
	CAIRN_AUTO(cairn_profile) profile = undated(7, 300);
	CAIRN_AUTO(cairn_profile) coarse = copy_of(profile, &(struct cairn_merge_options){ 0 });
	CAIRN_VEC_EACH(frame, &profile->frames)
		frame->file = frame->line = 0;
	CAIRN_VEC_EACH(location, &profile->locations)
		location->address = location->flags = 0;
	assert_same_profile(coarse, profile);
}

struct clocked {
	uint64_t start_time;
	int64_t start_unix_ns;
	uint64_t sample_time;
};

static struct cairn_profile *one_sample(struct clocked clocked, int64_t weight)
{
	struct cairn_profile *profile = NULL;
	assert_ok(cairn_profile_new(&profile));
	struct cairn_sample sample = { .time = clocked.sample_time, .weight = weight, .thread = CAIRN_NONE };
	assert_ok(cairn_profile_event(profile, "cycles", "count", CAIRN_EVENT_HAS_TIMES, &sample.event));
	assert_ok(cairn_profile_add_sample(profile, &sample));
	profile->start_time = clocked.start_time;
	profile->start_unix_ns = clocked.start_unix_ns;
	return profile;
}

TEST(dated_profiles_share_the_clock_of_the_earlier)
{
	static const struct {
		struct clocked early, late;
		uint64_t late_time;
	} cases[] = {
		{ { 100, 5000, 110 }, { 9000, 5300, 9020 }, 420 },
		{ { 9000, 5000, 9010 }, { 100, 5300, 120 }, 9320 },
		// Without a start time, the date is that of the first sample.
		{ { 0, 5000, 110 }, { 9000, 5300, 9020 }, 430 },
		{ { 100, 5000, 110 }, { 0, 5300, 9020 }, 400 },
	};
	for (size_t i = 0; i < 2 * CAIRN_COUNT(cases); i++) {
		CAIRN_AUTO(cairn_profile) early = one_sample(cases[i / 2].early, 1);
		CAIRN_AUTO(cairn_profile) late = one_sample(cases[i / 2].late, 1);
		struct cairn_profile *sum = i % 2 ? late : early;
		assert_ok(cairn_profile_merge(sum, i % 2 ? early : late, &by_address));
		assert_int_equal(sum->start_unix_ns, 5000);
		assert_int_equal(sum->start_time, cases[i / 2].early.start_time);
		assert_int_equal(sum->samples.items[i % 2].time, cases[i / 2].early.sample_time);
		assert_int_equal(sum->samples.items[!(i % 2)].time, cases[i / 2].late_time);
	}
}

TEST(facts_that_differ_are_listed_once)
{
	CAIRN_AUTO(cairn_profile) sum = one_sample((struct clocked){ 0 }, 1);
	static const char *const hosts[] = { "web1", "web10", "web1", "web" };
	for (size_t i = 0; i < CAIRN_COUNT(hosts); i++) {
		CAIRN_AUTO(cairn_profile) part = one_sample((struct clocked){ 0 }, 1);
		assert_ok(cairn_profile_set_fact(part, CAIRN_FACT_HOST, hosts[i]));
		assert_ok(cairn_profile_merge(sum, part, &by_address));
	}
	assert_string_equal(cairn_profile_fact(sum, CAIRN_FACT_HOST), "web1, web10, web");
}

TEST(a_sum_that_overflows_is_an_error)
{
	CAIRN_AUTO(cairn_profile) first = one_sample((struct clocked){ 0 }, INT64_MAX / 2 + 1);
	CAIRN_AUTO(cairn_profile) second = one_sample((struct clocked){ 0 }, -(INT64_MAX / 2 + 1));
	assert_error(cairn_profile_merge(first, second, &by_address), "more than 2^63");
	second->events.items[0].scale = 1;
	assert_error(cairn_profile_merge(second, first, &by_address), "more than 2^63");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_into_nothing_copies_everything),
		cmocka_unit_test(a_sum_has_the_samples_of_both_at_the_finer_scale),
		cmocka_unit_test(parts_of_one_run_add_up_to_the_whole),
		cmocka_unit_test(function_detail_drops_only_addresses_and_lines),
		cmocka_unit_test(dated_profiles_share_the_clock_of_the_earlier),
		cmocka_unit_test(facts_that_differ_are_listed_once),
		cmocka_unit_test(a_sum_that_overflows_is_an_error),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
