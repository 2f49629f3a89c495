/* The statistics of a comparison, on simulated runs whose truth is known. */
#include <math.h>
#include <stdio.h>

#include "analysis/diff.h"
#include "analysis/student.h"
#include "support/check.h"

#define FUNCTIONS 200
#define SAMPLES 5000
#define TRIALS 400

TEST(critical_values_are_those_of_the_tables)
{
	static const struct {
		double alpha;
		unsigned degrees;
		double value;
	} cases[] = {
		{ 0.05, 0, 1.960 }, { 0.001, 0, 3.291 }, { 0.05, 1, 12.706 }, { 0.05, 2, 4.303 },   { 0.01, 3, 5.841 },
		{ 0.05, 4, 2.776 }, { 0.001, 8, 5.041 }, { 0.01, 9, 3.250 },  { 0.05, 120, 1.980 },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++)
		assert_float_equal(cairn_critical_value(cases[i].alpha, cases[i].degrees), cases[i].value, 0.001);
}

struct experiment {
	size_t runs; // a side
	double noise; // of a whole run, relative
	double growth; // of function 0, which holds a tenth of the samples
	double load; // of everything after
	bool shares;
	double heavy; // if not 0, the samples of function 0 weigh this many times more, and are as much rarer
	bool is_mixed; // it has as much again in samples of the usual weight
};

struct outcome {
	int anything, first, others, covered; // trials in which that was flagged, and in which the interval was right
};

static double uniform(uint64_t *seed)
{
	return ((double)(test_random(seed) >> 11) + 0.5) / 0x1p53;
}

static uint64_t poisson(uint64_t *seed, double mean)
{
	uint64_t count = 0;
	while ((mean += log(uniform(seed))) > 0)
		count++;
	return count;
}

/* Sample a cost of @milliseconds once in every @period of them. */
static void add_samples(struct cairn_profile *profile, struct cairn_sample sample, double milliseconds, double period,
			uint64_t *seed)
{
	sample.count = poisson(seed, milliseconds / period);
	sample.weight = llround((double)sample.count * period * 1e6);
	assert_ok(cairn_profile_add_sample(profile, &sample));
}

static void add_run(struct cairn_runs *runs, enum cairn_side side, const struct experiment *experiment, uint64_t *seed)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	uint16_t event;
	assert_ok(cairn_profile_new(&profile));
	assert_ok(cairn_profile_event(profile, "cpu-clock", "nanoseconds", CAIRN_EVENT_HAS_COUNTS, &event));
	double normal = sqrt(-2 * log(uniform(seed))) * cos(2 * M_PI * uniform(seed)), harmonic = 0;
	double size = SAMPLES * (1 + experiment->noise * normal) * (side ? experiment->load : 1);
	for (int i = 1; i < FUNCTIONS; i++)
		harmonic += 1.0 / i;
	for (int i = 0; i < FUNCTIONS; i++) {
		double share = i ? 0.9 / i / harmonic : side ? 0.1 * experiment->growth : 0.1;
		char name[16];
		snprintf(name, sizeof(name), "f%d", i);
		struct cairn_sample sample = { .thread = CAIRN_NONE };
		uint32_t location;
		assert_ok(cairn_profile_marker(profile, name, &location));
		assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack, location));
		add_samples(profile, sample, size * share, !i && experiment->heavy ? experiment->heavy : 1, seed);
		if (!i && experiment->is_mixed)
			add_samples(profile, sample, size * share, 1, seed);
	}
	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	assert_ok(cairn_display_init(&display, profile, NULL));
	assert_ok(cairn_select(&selection, &display, NULL, event));
	assert_ok(cairn_runs_add(runs, side, &selection));
}

static struct outcome simulate(struct experiment experiment)
{
	struct outcome outcome = { 0 };
	uint64_t seed = 2024;
	for (int trial = 0; trial < TRIALS; trial++) {
		CAIRN_SCOPED(cairn_runs) runs = { 0 };
		CAIRN_SCOPED(cairn_diff) diff = { 0 };
		for (size_t run = 0; run < 2 * experiment.runs; run++)
			add_run(&runs, run % 2, &experiment, &seed);
		assert_ok(cairn_runs_finish(&runs, experiment.shares));
		assert_ok(cairn_diff_init(&diff, &runs, experiment.shares));
		bool first = false;
		CAIRN_VEC_EACH(change, &diff.changes) {
			if (strcmp(cairn_display_name(&diff.display, change->function), "f0") != 0)
				continue;
			first = change->verdict == CAIRN_SLOWER;
			double truth = 0.1 * SAMPLES * 1e6 * (experiment.growth - 1);
			outcome.covered += fabs(cairn_change_size(change) - truth) <= change->margin;
		}
		outcome.anything += diff.flagged || diff.whole.verdict;
		outcome.first += first;
		outcome.others += diff.flagged > first;
	}
	print_message("# of %d trials, anything flagged in %d, the first function in %d\n", TRIALS, outcome.anything,
		      outcome.first);
	return outcome;
}

TEST(same_against_same_rarely_flags_anything)
{
	assert_in_range(simulate((struct experiment){ 5, 0.1, 1, 1, false }).anything, 0, TRIALS * 5 / 100);
	assert_in_range(simulate((struct experiment){ 1, 0, 1, 1, false }).anything, 0, TRIALS * 5 / 100);
}

TEST(shares_are_not_fooled_by_a_different_load)
{
	assert_in_range(simulate((struct experiment){ 1, 0.1, 1, 0.05, true }).anything, 0, TRIALS * 5 / 100);
}

TEST(a_doubled_function_is_flagged_and_others_are_not)
{
	struct outcome outcome = simulate((struct experiment){ 5, 0.1, 2, 1, false });
	assert_in_range(outcome.first, TRIALS * 90 / 100, TRIALS);
	assert_in_range(outcome.others, 0, TRIALS * 5 / 100);
	assert_in_range(outcome.covered, TRIALS * 95 / 100, TRIALS);
}

TEST(samples_that_outweigh_the_others_raise_no_false_alarm)
{
	const struct experiment experiments[] = {
		{ 1, 0, 1, 1, false, .heavy = 20 },
		{ 1, 0, 1, 1, true, .heavy = 100 },
		{ 1, 0, 1, 1, false, .heavy = 200, .is_mixed = true },
	};
	for (size_t i = 0; i < CAIRN_COUNT(experiments); i++)
		assert_in_range(simulate(experiments[i]).anything, 0, TRIALS * 5 / 100);
	assert_in_range(simulate((struct experiment){ 1, 0, 4, 1, false, .heavy = 20 }).first, TRIALS * 90 / 100,
			TRIALS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_are_those_of_the_tables),
		cmocka_unit_test(same_against_same_rarely_flags_anything),
		cmocka_unit_test(shares_are_not_fooled_by_a_different_load),
		cmocka_unit_test(samples_that_outweigh_the_others_raise_no_false_alarm),
		cmocka_unit_test(a_doubled_function_is_flagged_and_others_are_not),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
