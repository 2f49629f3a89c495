#include "analysis/diff.h"

#include <math.h>

#include "analysis/student.h"
#include "analysis/totals.h"

/* The whole's part of the false-alarm budget. The functions share the rest. */
#define WHOLE_BUDGET 0.2

struct run_size {
	double total, count;
	double scale; // to the baseline's total with shares, else 1
};

/* A function's self cost in one run, scaled. */
struct reading {
	double self;
	double magnitude, squares; // the sums of its samples' absolute and squared weights
};

struct measurements {
	struct run_size *sizes;
	struct reading *readings; // a row of the runs for each function, and a last one for the whole
};

static void measurements_clear(struct measurements *measurements)
{
	free(measurements->sizes);
	free(measurements->readings);
}

static struct reading *readings_of(const struct cairn_diff *diff, const struct measurements *measurements,
				   uint32_t function)
{
	return &measurements->readings[CAIRN_MIN((size_t)function, diff->changes.count) * diff->runs->list.count];
}

/* Scaled; 0 if the run has no samples that weigh anything. */
static double mean_weight(const struct run_size *size)
{
	return size->count ? size->total * size->scale / size->count : 0;
}

static void measure_sizes(struct cairn_diff *diff, struct run_size *sizes)
{
	const struct cairn_runs *runs = diff->runs;
	CAIRN_VEC_EACH(sample, &runs->profile->samples) {
		double magnitude = (double)cairn_magnitude(sample->weight);
		sizes[sample->thread].total += magnitude;
		sizes[sample->thread].count += (double)sample->count;
		if (runs->list.items[sample->thread].side == CAIRN_BEFORE)
			diff->baseline += magnitude / (double)runs->per_side[CAIRN_BEFORE];
	}
	for (size_t run = 0; run < runs->list.count; run++) {
		sizes[run].scale = diff->shares && sizes[run].total ? diff->baseline / sizes[run].total : 1;
		diff->factors[run] = sizes[run].scale / (double)runs->per_side[runs->list.items[run].side];
	}
}

static void measure_weights(const struct cairn_diff *diff, struct measurements *measurements)
{
	const cairn_samples *samples = &diff->runs->profile->samples;
	CAIRN_VEC_EACH(sample, samples) {
		const struct run_size *size = &measurements->sizes[sample->thread];
		double magnitude = (double)cairn_magnitude(sample->weight) * size->scale;
		double grain = diff->runs->grains.items[sample - samples->items] * size->scale;
		uint32_t rows[] = { cairn_diff_function_at(diff, sample->stack), diff->whole.function };
		for (size_t i = 0; i < CAIRN_COUNT(rows); i++) {
			struct reading *reading = &readings_of(diff, measurements, rows[i])[sample->thread];
			reading->magnitude += magnitude;
			reading->squares += magnitude * (grain ? grain : mean_weight(size));
		}
	}
}

static void add_cost(const struct cairn_diff *diff, size_t run, struct cairn_change *change, struct cairn_cost self,
		     struct cairn_cost total)
{
	enum cairn_side side = diff->runs->list.items[run].side;
	change->self[side] += (double)self.weight * diff->factors[run];
	change->total[side] += (double)total.weight * diff->factors[run];
	change->seen[side] |= !cairn_cost_is_zero(total);
}

static struct cairn_error *measure_run(struct cairn_diff *diff, struct measurements *measurements, size_t run)
{
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	CAIRN_TRY(cairn_select_run(&selection, &diff->display, diff->runs, run));
	CAIRN_TRY(cairn_totals_init(&totals, &selection, CAIRN_GROUP_FUNCTION));
	size_t functions = diff->changes.count, runs = diff->runs->list.count;
	for (size_t i = 0; i <= functions; i++) {
		struct cairn_cost self = i < functions ? totals.rows.items[i].self : selection.total;
		add_cost(diff, run, i < functions ? &diff->changes.items[i] : &diff->whole, self,
			 i < functions ? totals.rows.items[i].total : self);
		measurements->readings[i * runs + run].self = (double)self.weight * measurements->sizes[run].scale;
	}
	return NULL;
}

/* How sampling alone would make the change vary, if nothing had changed. */
struct sampling_error {
	double variance;
	double step; // how far one sample moves a side's mean
	double skew; // the third moment over the variance: not 0 where one side's samples weigh more
};

/* How much more than the average the samples of a function weigh, at most. Runs that missed it go by this. */
static double heaviness(const struct cairn_runs *runs, const struct run_size *sizes, const struct reading *own)
{
	double most = 0;
	for (size_t run = 0; run < runs->list.count; run++)
		if (own[run].squares && mean_weight(&sizes[run]))
			most = fmax(most, own[run].squares / own[run].magnitude / mean_weight(&sizes[run]));
	return most;
}

/*
 * A cost of n samples, each of weight w, has a variance of n w^2 and a third moment of n w^3. The sum of squares that
 * was seen is too small where a coarse run happened to miss the function; the one that the pooled cost implies is too
 * small where a few samples outweigh the rest. So the larger counts.
 */
static struct sampling_error sampling_error(const struct cairn_diff *diff, const struct measurements *measurements,
					    const struct reading *own)
{
	const struct cairn_runs *runs = diff->runs;
	const struct reading *whole = readings_of(diff, measurements, diff->whole.function);
	double usual = runs->has_counts ? heaviness(runs, measurements->sizes, own) : 0;
	if (!usual)
		return (struct sampling_error){ 0 };
	double samples = 0, samples_per_weight = 0, second = 0, third = 0, seen = 0, others = 0;
	double own_step = 0, any_step = 0;
	for (size_t run = 0; run < runs->list.count; run++) {
		double mean = mean_weight(&measurements->sizes[run]);
		if (!mean)
			continue;
		enum cairn_side side = runs->list.items[run].side;
		double part = 1 / (double)runs->per_side[side];
		double weight = own[run].squares ? own[run].squares / own[run].magnitude : usual * mean;
		double step = weight * part;
		samples += own[run].magnitude / weight;
		samples_per_weight += 1 / weight;
		second += step * part;
		third += (side == CAIRN_AFTER ? step : -step) * step * part;
		seen += own[run].squares * part * part;
		others += fmax(whole[run].squares - own[run].squares, 0) * part * part;
		own_step = fmax(own_step, step);
		any_step = fmax(any_step, whole[run].squares / whole[run].magnitude * part);
	}
	// A share also moves with everything else that makes up the total, and not at all where there is nothing else.
	double pooled = samples / samples_per_weight, share = diff->shares ? fmin(pooled / diff->baseline, 1) : 0;
	return (struct sampling_error){ pow(1 - share, 2) * fmax(pooled * second, seen) + share * share * others,
					fmax(own_step, share * any_step), fabs(third) / second };
}

/* The variance of the change by the spread of the runs around their sides' means. */
static double run_variance(const struct cairn_runs *runs, const struct cairn_change *change, const struct reading *own)
{
	if (runs->list.count <= 2)
		return 0;
	double squares = 0;
	for (size_t run = 0; run < runs->list.count; run++)
		squares += pow(own[run].self - change->self[runs->list.items[run].side], 2);
	return squares / (double)(runs->list.count - 2) *
	       (1 / (double)runs->per_side[CAIRN_BEFORE] + 1 / (double)runs->per_side[CAIRN_AFTER]);
}

static void judge(const struct cairn_diff *diff, struct cairn_change *change, const struct measurements *measurements,
		  double alpha)
{
	const struct reading *own = readings_of(diff, measurements, change->function);
	struct sampling_error error = sampling_error(diff, measurements, own);
	double variance = fmax(error.variance, run_variance(diff->runs, change, own)),
	       z = cairn_critical_value(alpha, 0);
	if (variance)
		change->margin = cairn_critical_value(alpha, diff->runs->list.count - 2) * sqrt(variance) + error.step +
				 error.skew * (z * z - 1) / 6;
	double size = cairn_change_size(change), rounding = 1e-9 * fabs(change->self[CAIRN_BEFORE]);
	if (fabs(size) > change->margin + rounding)
		change->verdict = size > 0 ? CAIRN_SLOWER : CAIRN_FASTER;
}

static double pooled_cost(const struct cairn_change *change)
{
	return fabs(change->self[CAIRN_BEFORE]) + fabs(change->self[CAIRN_AFTER]);
}

/* Half of the functions' budget is shared equally, and half by cost, so that a long tail does not hide a hot one. */
static void judge_all(struct cairn_diff *diff, const struct measurements *measurements)
{
	double tested = 0, cost = 0, budget = CAIRN_DIFF_ALPHA * (diff->shares ? 1 : 1 - WHOLE_BUDGET);
	CAIRN_VEC_EACH(change, &diff->changes) {
		tested += pooled_cost(change) > 0;
		cost += pooled_cost(change);
	}
	CAIRN_VEC_EACH(change, &diff->changes)
		if (pooled_cost(change) > 0)
			judge(diff, change, measurements, budget * (1 / tested + pooled_cost(change) / cost) / 2);
	if (!diff->shares)
		judge(diff, &diff->whole, measurements, CAIRN_DIFF_ALPHA * WHOLE_BUDGET);
}

/* Without a verdict, what matters is how large the change might still be. */
static double importance(const struct cairn_change *change)
{
	return fabs(cairn_change_size(change)) + (change->verdict ? 0 : change->margin);
}

static int compare_changes(const void *left, const void *right)
{
	const struct cairn_change *a = left, *b = right;
	int order = CAIRN_COMPARE(!a->verdict, !b->verdict);
	order = order ? order : CAIRN_COMPARE(importance(b), importance(a));
	order = order ? order : CAIRN_COMPARE(pooled_cost(b), pooled_cost(a));
	return order ? order : CAIRN_COMPARE(a->function, b->function);
}

struct cairn_error *cairn_diff_init(struct cairn_diff *diff, const struct cairn_runs *runs, bool shares)
{
	*diff = (struct cairn_diff){ .runs = runs, .shares = shares, .whole.function = CAIRN_NONE };
	diff->noise = runs->list.count > 2 ? CAIRN_NOISE_RUNS
		      : runs->has_counts   ? CAIRN_NOISE_SAMPLING
					   : CAIRN_NOISE_UNKNOWN;
	CAIRN_TRY(cairn_display_init(&diff->display, runs->profile, NULL));
	for (uint32_t function = 0; function < diff->display.no_frames; function++)
		CAIRN_TRY(cairn_vec_push(&diff->changes, (struct cairn_change){ .function = function }));

	CAIRN_SCOPED(measurements) measurements = { 0 };
	CAIRN_TRY_ALLOC(diff->factors, runs->list.count);
	CAIRN_TRY_ALLOC(measurements.sizes, runs->list.count);
	CAIRN_TRY_ALLOC(measurements.readings, (diff->changes.count + 1) * runs->list.count);
	measure_sizes(diff, measurements.sizes);
	measure_weights(diff, &measurements);
	for (size_t run = 0; run < runs->list.count; run++)
		CAIRN_TRY(measure_run(diff, &measurements, run));
	judge_all(diff, &measurements);

	cairn_vec_sort(&diff->changes, compare_changes);
	CAIRN_VEC_EACH(change, &diff->changes)
		diff->flagged += change->verdict != CAIRN_UNCHANGED;
	return cairn_diff_find_paths(diff);
}

static bool is_regression(const struct cairn_diff *diff, const struct cairn_change *change, double percent)
{
	return change->verdict == CAIRN_SLOWER && cairn_of_baseline(diff, cairn_change_size(change)) > percent;
}

const struct cairn_change *cairn_diff_regression(const struct cairn_diff *diff, double percent)
{
	CAIRN_VEC_EACH(change, &diff->changes)
		if (is_regression(diff, change, percent))
			return change;
	return is_regression(diff, &diff->whole, percent) ? &diff->whole : NULL;
}

void cairn_diff_clear(struct cairn_diff *diff)
{
	cairn_display_clear(&diff->display);
	cairn_vec_clear(&diff->changes);
	cairn_vec_clear(&diff->callers);
	free(CAIRN_MOVE(diff->factors));
}
