#include "analysis/runs.h"

#include <math.h>

#include "analysis/owners.h"
#include "analysis/waits.h"
#include "profile/merge.h"

/* Counts that are all multiples of this much or more, in this many stacks or more, are taken to be weights. */
#define LEAST_INFERRED_PERIOD 10000
#define LEAST_STACKS_TO_INFER 3
/* For a wall profile in which nothing ran for long enough to be sampled. */
#define USUAL_PERIOD_NS 1e6
/* Where several runs show how much waits vary, their grain is this part of the sampling period. */
#define WAIT_GRAIN 0.01
#define WAITED_IN " in "

/* The length of @name without what compilers append to their copies of a function, which changes between builds. */
static size_t stable_length(const char *name)
{
	static const char *const suffixes[] = { " [clone .", ".constprop.", ".isra.", ".part.",     ".lto_priv.",
						".llvm.",    ".__uniq.",    ".cold.", ".localalias" };
	size_t length = strlen(name) - (cairn_ends_with(name, ".cold") ? strlen(".cold") : 0);
	for (size_t i = 0; i < CAIRN_COUNT(suffixes); i++) {
		const char *found = strstr(name, suffixes[i]), *after = found ? found + strlen(suffixes[i]) : NULL;
		// In Java and Python a dot joins parts of the name itself; a compiler's suffix goes on with a number.
		if (found && (i == 0 || !*after || (*after >= '0' && *after <= '9')))
			length = CAIRN_MIN(length, (size_t)(found - name));
	}
	return length ? length : strlen(name);
}

const char *cairn_runs_waiter(const char *name)
{
	static const char *const prefixes[] = { CAIRN_BLOCKED WAITED_IN, CAIRN_RUNNABLE WAITED_IN };
	for (size_t i = 0; i < CAIRN_COUNT(prefixes); i++)
		if (cairn_starts_with(name, prefixes[i]))
			return name + strlen(prefixes[i]);
	return NULL;
}

static const char *location_name(const struct cairn_profile *profile, uint32_t location)
{
	uint32_t function = profile->frames.items[profile->locations.items[location].frame].function;
	return cairn_profile_text(profile, profile->functions.items[function].name);
}

/* The marker for the @wait of the function at the location @waiter. */
static struct cairn_error *wait_location(struct cairn_profile *profile, const char *wait, uint32_t waiter,
					 uint32_t *location)
{
	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_text_printf(&name, "%s" WAITED_IN "%s", wait, location_name(profile, waiter));
	CAIRN_TRY(cairn_text_error(&name));
	return cairn_profile_marker(profile, cairn_text_get(&name), location);
}

static struct cairn_error *common_location(struct cairn_profile *profile, const struct cairn_display *display,
					   uint32_t id, uint32_t *location)
{
	const struct cairn_shown_function *shown = &display->functions.items[id];
	const char *path = cairn_display_image(display, id);
	CAIRN_SCOPED(cairn_text) name = { 0 };
	// An owner's id means nothing in another run, nor the address of code without a symbol in another build.
	if (id > display->no_frames)
		cairn_owner_lasting_name(display->profile, display->shape.split, display->owner_count,
					 id - display->no_frames - 1, &name);
	else if ((shown->flags & CAIRN_FUNCTION_UNNAMED) && path && shown->name[0] != '[')
		cairn_text_printf(&name, "[%s]", cairn_base_name(path));
	else
		cairn_text_add(&name, shown->name, stable_length(shown->name));
	CAIRN_TRY(cairn_text_error(&name));

	// The image is no part of the identity, so only the first one seen is kept, for showing.
	struct cairn_function function = { .image = CAIRN_NONE };
	CAIRN_TRY(cairn_profile_string(profile, cairn_text_get(&name), &function.symbol));
	function.name = function.symbol;
	function.flags = shown->flags;
	if (path)
		CAIRN_TRY(cairn_profile_image(profile, path, NULL, display->profile->images.items[shown->image].kind,
					      &function.image));
	uint32_t common;
	CAIRN_TRY(
		cairn_table_intern_by(&profile->functions, &function, offsetof(struct cairn_function, image), &common));
	return cairn_profile_plain_location(profile, common, location);
}

struct moments {
	double first, second;
};

/* Add up the weights at each node of @paths. A wait is timed rather than sampled, so its length is no grain. */
static void add_moments(const struct cairn_paths *paths, struct moments *moments)
{
	const struct cairn_profile *profile = paths->selection->profile;
	CAIRN_EACH_SELECTED(sample, paths->selection) {
		if (!sample->count || profile->attributes.items[sample->attributes].state != CAIRN_STATE_RUNNING)
			continue;
		struct moments *own = &moments[paths->of_sample[sample - profile->samples.items]];
		double magnitude = (double)cairn_magnitude(sample->weight);
		own->first += magnitude;
		own->second += magnitude * magnitude / (double)sample->count;
	}
}

static struct cairn_error *add_stacks(struct cairn_runs *runs, const struct cairn_selection *selection)
{
	CAIRN_SCOPED(cairn_paths) paths = { 0 };
	CAIRN_AUTO_VEC cairn_ids locations = { 0 }, stacks = { 0 };
	CAIRN_AUTO_FREE struct moments *moments = NULL;
	CAIRN_TRY(cairn_paths_init(&paths, selection));
	CAIRN_TRY_ALLOC(moments, paths.count);
	if (cairn_selection_has_counts(selection))
		add_moments(&paths, moments);
	CAIRN_TRY(cairn_vec_resize(&locations, selection->display->functions.count, 0xff));
	CAIRN_TRY(cairn_vec_resize(&stacks, paths.count, 0));
	for (uint32_t node = 1; node < paths.count; node++) {
		const struct cairn_display *display = selection->display;
		uint32_t function = paths.nodes[node].key, *location = &locations.items[function];
		uint32_t waiter = cairn_is_wait(display, function) ? cairn_waiter_of(&paths, node) : CAIRN_NONE, wait;
		if (waiter != CAIRN_NONE) {
			location = &wait;
			CAIRN_TRY(wait_location(runs->profile, cairn_display_name(display, function),
						locations.items[waiter], location));
		} else if (*location == CAIRN_NONE) {
			CAIRN_TRY(common_location(runs->profile, display, function, location));
		}
		stacks.items[node] = stacks.items[paths.nodes[node].parent];
		CAIRN_TRY(cairn_stacks_push(&runs->profile->stacks, &stacks.items[node], *location));
		struct cairn_cost self = cairn_paths_self(&paths, node);
		struct cairn_sample sample = { .weight = self.weight,
					       .count = self.count,
					       .stack = stacks.items[node],
					       .thread = runs->list.count - 1,
					       .cpu = CAIRN_NO_CPU };
		if (cairn_cost_is_zero(self))
			continue;
		double grain = moments[node].first ? moments[node].second / moments[node].first : 0;
		CAIRN_TRY(cairn_vec_push(&cairn_vec_last(&runs->list)->samples, sample));
		CAIRN_TRY(cairn_vec_push(&runs->grains, grain));
	}
	return NULL;
}

/* The running part of wall time is sampled, and the profile's other clock tells how often. In weights of @run. */
static uint64_t wall_period(const struct cairn_profile *profile, const struct cairn_run *run)
{
	double nanoseconds = 0, count = 0;
	for (uint32_t event = 0; event < profile->events.count && !count; event++) {
		double unit = cairn_event_nanoseconds(profile, event);
		if (!unit || !(profile->events.items[event].flags & CAIRN_EVENT_HAS_COUNTS))
			continue;
		CAIRN_VEC_EACH(sample, &profile->samples) {
			nanoseconds += sample->event == event ? unit * (double)cairn_magnitude(sample->weight) : 0;
			count += sample->event == event ? (double)sample->count : 0;
		}
	}
	return (uint64_t)fmin(fmax((count ? nanoseconds / count : USUAL_PERIOD_NS) / run->nanoseconds, 1), 0x1p62);
}

struct cairn_error *cairn_runs_add(struct cairn_runs *runs, enum cairn_side side,
				   const struct cairn_selection *selection)
{
	if (!runs->profile)
		CAIRN_TRY(cairn_profile_new(&runs->profile));
	struct cairn_profile *common = runs->profile;
	const struct cairn_profile *profile = selection->profile;
	struct cairn_run run = { .side = side,
				 .event = profile->events.items[selection->event],
				 .nanoseconds = cairn_event_nanoseconds(profile, selection->event) };
	run.is_wall = run.nanoseconds && cairn_same_event_name(cairn_profile_text(profile, run.event.name), "wall",
							       cairn_profile_text(profile, run.event.unit));
	if (run.is_wall && !run.event.period)
		run.event.period = wall_period(profile, &run);
	CAIRN_TRY(cairn_profile_string(common, cairn_profile_text(profile, run.event.name), &run.event.name));
	CAIRN_TRY(cairn_profile_string(common, cairn_profile_text(profile, run.event.unit), &run.event.unit));
	CAIRN_TRY(cairn_vec_push(&runs->list, run));
	runs->per_side[side]++;

	struct cairn_process process = { .pid = CAIRN_NO_PID };
	CAIRN_TRY(cairn_profile_string(common, side == CAIRN_BEFORE ? "before" : "after", &process.name));
	struct cairn_thread thread = { common->processes.count, CAIRN_NO_PID, process.name };
	CAIRN_TRY(cairn_vec_push(&common->processes, process));
	CAIRN_TRY(cairn_vec_push(&common->threads, thread));
	return add_stacks(runs, selection);
}

static bool is_unweighted(const struct cairn_run *run)
{
	return run->event.flags & CAIRN_EVENT_UNWEIGHTED;
}

static uint64_t common_divisor(const struct cairn_run *run)
{
	uint64_t divisor = 0;
	CAIRN_VEC_EACH(sample, &run->samples)
		for (uint64_t other = cairn_magnitude(sample->weight), rest; other; other = rest) {
			rest = divisor % other;
			divisor = other;
		}
	return divisor;
}

/* Few counts may share a factor by chance, so the weight of a sample in a run that has counts is the better guess. */
static uint64_t guess_period(const struct cairn_runs *runs, const struct cairn_run *run)
{
	uint64_t divisor = common_divisor(run);
	CAIRN_VEC_EACH(other, &runs->list) {
		if (is_unweighted(other) || !(other->event.flags & CAIRN_EVENT_HAS_COUNTS) || !other->samples.count)
			continue;
		const struct cairn_sample *sample = other->samples.items;
		uint64_t period = sample->count ? cairn_magnitude(sample->weight) / sample->count : 0;
		if (period >= LEAST_INFERRED_PERIOD && divisor % period == 0)
			return period;
	}
	return divisor;
}

/*
 * Where a run has only weights, its period tells how many samples they stand for. Its grains start at @first.
 * Returns whether the period was a guess.
 */
static bool recover_counts(struct cairn_runs *runs, struct cairn_run *run, size_t first)
{
	uint64_t period = run->event.flags & CAIRN_EVENT_HAS_COUNTS || !run->nanoseconds ? 0 : run->event.period;
	bool guessed = is_unweighted(run) && !run->event.scale && run->samples.count >= LEAST_STACKS_TO_INFER &&
		       common_divisor(run) >= LEAST_INFERRED_PERIOD;
	period = guessed ? guess_period(runs, run) : period;
	if (period) {
		CAIRN_VEC_EACH(sample, &run->samples) {
			sample->count = (cairn_magnitude(sample->weight) + period / 2) / period;
			sample->count += run->is_wall && !sample->count;
			uint32_t leaf = runs->profile->stacks.nodes.items[sample->stack].key;
			bool is_fine = runs->list.count > 2 && cairn_runs_waiter(location_name(runs->profile, leaf));
			runs->grains.items[first++] = (double)period * (is_fine ? WAIT_GRAIN : 1);
		}
		run->event.flags |= CAIRN_EVENT_HAS_COUNTS;
	}
	return guessed;
}

static bool measure_the_same(const struct cairn_profile *profile, const struct cairn_run *a, const struct cairn_run *b)
{
	const char *name = cairn_profile_text(profile, a->event.name),
		   *other = cairn_profile_text(profile, b->event.name);
	if (a->nanoseconds && b->nanoseconds)
		return a->is_wall == b->is_wall;
	// "cycles:u" is "cycles", and pprof's name for it is "cycles/count".
	size_t length = strcspn(name, ":/");
	return a->event.unit == b->event.unit &&
	       (is_unweighted(a) || (length == strcspn(other, ":/") && strncmp(name, other, length) == 0));
}

/* How the runs' weights are made alike. */
struct unit {
	bool counts, time;
	uint32_t scale;
};

static struct cairn_error *choose_unit(struct cairn_runs *runs, bool shares, struct unit *unit)
{
	const struct cairn_run *first = runs->list.items, *other = NULL;
	bool some_unweighted = false;
	*unit = (struct unit){ .time = true };
	CAIRN_VEC_EACH(run, &runs->list) {
		other = other || measure_the_same(runs->profile, first, run) ? other : run;
		some_unweighted |= is_unweighted(run);
		unit->time &= run->nanoseconds > 0;
		unit->scale = CAIRN_MAX(unit->scale, run->event.scale);
	}
	if (!other || shares)
		return NULL;
	unit->counts = some_unweighted && runs->has_counts;
	if (unit->counts)
		return cairn_vec_push(&runs->notes,
				      "some profiles have only counts, so counts of samples are compared: that is "
				      "right if all were sampled at one rate, else pass --shares");
	return cairn_error_new(
		CAIRN_ERROR_USAGE,
		"the profiles measure different things, %s and %s: choose an event with -e, or pass --shares",
		cairn_profile_text(runs->profile, first->event.name),
		cairn_profile_text(runs->profile, other->event.name));
}

static struct cairn_error *add_event(struct cairn_runs *runs, struct unit unit)
{
	struct cairn_profile *profile = runs->profile;
	const struct cairn_run *first = runs->list.items;
	const char *unit_name = unit.time ? "nanoseconds" : cairn_profile_text(profile, first->event.unit);
	uint32_t flags = (runs->has_counts ? CAIRN_EVENT_HAS_COUNTS : 0) | (unit.counts ? CAIRN_EVENT_UNWEIGHTED : 0);
	uint16_t id;
	CAIRN_TRY(cairn_profile_event(profile, unit.counts ? "samples" : cairn_profile_text(profile, first->event.name),
				      unit.counts ? "samples" : unit_name, flags, &id));
	return cairn_profile_rescale(profile, id, unit.counts || unit.time ? 0 : unit.scale);
}

struct cairn_error *cairn_runs_finish(struct cairn_runs *runs, bool shares)
{
	bool guessed = false;
	size_t first = 0;
	runs->has_counts = true;
	CAIRN_VEC_EACH(run, &runs->list) {
		guessed |= recover_counts(runs, run, first);
		first += run->samples.count;
		runs->has_counts &= !!(run->event.flags & CAIRN_EVENT_HAS_COUNTS);
	}
	if (guessed)
		CAIRN_TRY(cairn_vec_push(&runs->notes,
					 "counts that are all multiples of one large number are taken as weights, "
					 "with that number as the weight of one sample"));
	struct unit unit;
	CAIRN_TRY(choose_unit(runs, shares, &unit));
	CAIRN_TRY(add_event(runs, unit));
	CAIRN_VEC_EACH(run, &runs->list) {
		double factor = unit.time ? run->nanoseconds : pow(10, unit.scale - run->event.scale);
		CAIRN_VEC_EACH(sample, &run->samples) {
			double weight = unit.counts ? (double)sample->count : (double)sample->weight * factor;
			if (fabs(weight) >= 0x1p62)
				return cairn_profile_overflow();
			sample->weight = llround(weight);
			runs->grains.items[runs->profile->samples.count] *= unit.counts ? 0 : factor;
			CAIRN_TRY(cairn_profile_add_sample(runs->profile, sample));
		}
		cairn_vec_clear(&run->samples);
	}
	return NULL;
}

struct cairn_error *cairn_select_run(struct cairn_selection *selection, const struct cairn_display *display,
				     const struct cairn_runs *runs, size_t run)
{
	CAIRN_AUTO_FREE bool *only = NULL;
	CAIRN_TRY_ALLOC(only, runs->profile->samples.count);
	for (size_t i = 0; i < runs->profile->samples.count; i++)
		only[i] = runs->profile->samples.items[i].thread == run;
	return cairn_select(selection, display, &(struct cairn_filter){ .only = only }, 0);
}

void cairn_runs_clear(struct cairn_runs *runs)
{
	CAIRN_VEC_EACH(run, &runs->list)
		cairn_vec_clear(&run->samples);
	cairn_vec_clear(&runs->list);
	cairn_vec_clear(&runs->grains);
	cairn_vec_clear(&runs->notes);
	cairn_profile_free(CAIRN_MOVE(runs->profile));
}
