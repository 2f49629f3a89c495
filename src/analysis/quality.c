#include "analysis/quality.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/remarks.h"

/* Shares in percent below which nothing is said. */
#define MIN_LOST 0.5
#define MIN_UNNAMED 1.0
#define MIN_BROKEN_STACKS 5.0
#define MIN_UNSEEN_KERNEL 10.0
#define MIN_UNSAMPLED 20.0

/* CPU time is accounted in ticks, so less than this is not compared with the samples. */
#define MIN_COMPARED_NS 100e6
/* With fewer samples for each CPU, one may have none by chance. */
#define MIN_SAMPLES_PER_CPU 20

#define MAX_IMAGE_WARNINGS 3
#define MAX_SOURCE_WARNINGS 5
#define MAX_CPUS_LISTED 16

/* What a stack holds: these flags, and above them the innermost absent image as an index into `absent`, or 0. */
enum {
	IS_TRUNCATED = 1,
	HAS_UNKNOWN = 2,
	ENDS_UNNAMED = 4,
	FLAG_BITS = 3,
	MAX_ABSENT = 32
};

struct image_share {
	uint64_t landed; // in its unnamed code
	uint64_t passed; // through it, when the file is absent
	uint32_t image;
};

/* Shares are of weight for one event. Weights of several cannot be added, so then they are of samples. */
struct survey {
	struct cairn_quality *quality;
	const struct cairn_selection *selection;
	const struct cairn_profile *profile;
	uint8_t *stacks; // what each holds; NULL if none holds anything
	uint32_t absent[MAX_ABSENT];
	size_t absent_count;
	struct image_share *images;
	uint64_t whole, truncated, truncated_by_absence, truncated_waits, unmapped, unknown_callers;
	struct cairn_text text; // the warning being written
};

static void survey_clear(struct survey *survey)
{
	free(survey->stacks);
	free(survey->images);
	cairn_text_clear(&survey->text);
}

static uint8_t absent_index(struct survey *survey, uint32_t image)
{
	uint32_t problem = survey->profile->images.items[image].problem;
	if (problem == CAIRN_IMAGE_FINE || problem == CAIRN_IMAGE_NO_SYMBOLS ||
	    survey->profile->images.items[image].kind != CAIRN_IMAGE_FILE)
		return 0;
	for (size_t i = 1; i <= survey->absent_count; i++)
		if (survey->absent[i] == image)
			return (uint8_t)i;
	if (survey->absent_count + 1 == MAX_ABSENT)
		return 0;
	survey->absent[++survey->absent_count] = image;
	return (uint8_t)survey->absent_count;
}

static uint8_t location_holds(struct survey *survey, const struct cairn_location *location)
{
	const struct cairn_profile *profile = survey->profile;
	const struct cairn_function *function =
		&profile->functions.items[profile->frames.items[location->frame].function];
	if (function->flags & CAIRN_FUNCTION_UNNAMED)
		return ENDS_UNNAMED |
		       (location->image == CAIRN_NONE ? HAS_UNKNOWN
						      : absent_index(survey, location->image) << FLAG_BITS);
	return function->flags && strcmp(cairn_profile_text(profile, function->name), CAIRN_TRUNCATED) == 0
		       ? IS_TRUNCATED
		       : 0;
}

static struct cairn_error *survey_stacks(struct survey *survey)
{
	const struct cairn_profile *profile = survey->profile;
	CAIRN_AUTO_FREE uint8_t *locations = NULL;
	CAIRN_TRY_ALLOC(locations, profile->locations.count);
	bool any = false;
	for (size_t i = 0; i < profile->locations.count; i++) {
		locations[i] = location_holds(survey, &profile->locations.items[i]);
		any |= locations[i];
	}
	if (!any)
		return NULL;
	CAIRN_TRY_ALLOC(survey->stacks, profile->stacks.nodes.count);
	const struct cairn_stack_node *nodes = profile->stacks.nodes.items;
	uint8_t *stacks = survey->stacks, holds = 0;
	for (size_t i = 1, count = profile->stacks.nodes.count; i < count; i++) {
		if (nodes[i].parent != i - 1)
			holds = stacks[nodes[i].parent];
		uint8_t own = locations[nodes[i].key];
		holds = own | (holds & (own >> FLAG_BITS ? IS_TRUNCATED | HAS_UNKNOWN : ~ENDS_UNNAMED));
		stacks[i] = holds;
	}
	return NULL;
}

static void survey_sample(struct survey *survey, const struct cairn_sample *sample)
{
	const struct cairn_profile *profile = survey->profile;
	uint64_t amount =
		survey->selection->event == CAIRN_ALL_EVENTS ? sample->count : cairn_magnitude(sample->weight);
	survey->whole += amount;
	uint8_t holds = survey->stacks[sample->stack];
	if (holds & IS_TRUNCATED) {
		survey->truncated += amount;
		survey->truncated_by_absence += holds >> FLAG_BITS ? amount : 0;
		survey->truncated_waits +=
			profile->attributes.items[sample->attributes].state != CAIRN_STATE_RUNNING ? amount : 0;
		survey->quality->truncated += sample->count;
	}
	if (holds >> FLAG_BITS)
		survey->images[survey->absent[holds >> FLAG_BITS]].passed += amount;

	uint64_t *share = holds & HAS_UNKNOWN ? &survey->unknown_callers : NULL;
	if (holds & ENDS_UNNAMED) {
		uint32_t image = profile->locations.items[profile->stacks.nodes.items[sample->stack].key].image;
		survey->quality->unnamed += sample->count;
		if (image == CAIRN_NONE)
			share = &survey->unmapped;
		else
			survey->images[image].landed += amount;
	}
	if (share)
		*share += amount;
}

/* Keep `text` as a warning, and start the next. */
static struct cairn_error *finish(struct survey *survey)
{
	const char *warning;
	CAIRN_TRY(cairn_keep_text(&survey->quality->storage, &survey->text, &warning));
	cairn_text_truncate(&survey->text, 0);
	return cairn_vec_push(&survey->quality->warnings, warning);
}

#define WARN(survey, ...) (cairn_text_printf(&(survey)->text, __VA_ARGS__), finish(survey))

static struct cairn_number percent_text(double percent)
{
	struct cairn_number number;
	snprintf(number.text, sizeof(number.text), "%.*f%%", percent < 9.95 || (percent >= 99.5 && percent < 99.95),
		 percent);
	return number;
}

static double share_of(const struct survey *survey, uint64_t amount)
{
	return cairn_percent((int64_t)amount, survey->whole);
}

static struct cairn_error *warn_of_losses(struct survey *survey)
{
	const uint64_t *counters = survey->profile->counters;
	if (counters[CAIRN_COUNTER_CUT_SHORT])
		CAIRN_TRY(WARN(survey, "the input is cut short, so its last samples are missing: copy it again, or let "
				       "the recorder finish"));
	uint64_t lost = counters[CAIRN_COUNTER_LOST_SAMPLES];
	double share = cairn_percent((int64_t)lost, lost + survey->profile->total_count);
	if (share >= MIN_LOST)
		CAIRN_TRY(WARN(survey, "%s of samples (%s) were lost while recording: record at a lower rate (-F)",
			       percent_text(share).text, cairn_format_count(lost).text));
	// Each pause lasts until the next tick, and so costs a few samples.
	uint64_t throttles = counters[CAIRN_COUNTER_THROTTLES];
	if (throttles && cairn_percent((int64_t)throttles, survey->profile->total_count) >= MIN_LOST)
		CAIRN_TRY(WARN(survey,
			       "the kernel paused sampling %s time%s because it cost too much, so busy stretches count "
			       "too little: record at a lower rate (-F)",
			       cairn_format_count(throttles).text, throttles == 1 ? "" : "s"));
	return NULL;
}

static struct cairn_error *warn_for_source(struct survey *survey)
{
	const struct cairn_profile *profile = survey->profile;
	size_t count = profile->warnings.count, shown = count > MAX_SOURCE_WARNINGS + 1 ? MAX_SOURCE_WARNINGS : count;
	for (size_t i = 0; i < shown; i++)
		CAIRN_TRY(WARN(survey, "%s", cairn_profile_text(profile, profile->warnings.items[i])));
	if (shown < count)
		CAIRN_TRY(WARN(survey, "reading gave %zu more warnings: fix those above to see them", count - shown));
	return NULL;
}

struct diagnosis {
	const char *problem, *fix;
};

static struct diagnosis diagnose(const struct cairn_image *image)
{
	if (image->kind == CAIRN_IMAGE_JIT)
		return (struct diagnosis){ "is JIT code without names",
					   "make the runtime write a perf map (node --perf-basic-prof, java "
					   "-XX:+DumpPerfMapAtExit, python -X perf)" };
	if (image->kind == CAIRN_IMAGE_KERNEL || image->kind == CAIRN_IMAGE_MODULE)
		return (struct diagnosis){ image->problem == CAIRN_IMAGE_STALE ? "is not the kernel that runs here"
									       : "has no symbols here",
					   "pass --kallsyms with a copy of the recorded machine's /proc/kallsyms, read "
					   "as root, or --sysroot with its files" };
	switch (image->problem) {
	case CAIRN_IMAGE_MISSING:
		return (struct diagnosis){ "was not found", "pass --sysroot or --debug-dir with a copy of it" };
	case CAIRN_IMAGE_STALE:
		return (struct diagnosis){ "has changed since the recording",
					   "record again, or pass --debug-dir with the build that ran" };
	case CAIRN_IMAGE_UNREADABLE:
		return (struct diagnosis){ "cannot be read",
					   "check its permissions, or pass --debug-dir with a good copy" };
	default:
		return (struct diagnosis){ "has no symbols", "install its debug package or pass --debug-dir" };
	}
}

static uint64_t affected(const struct image_share *share)
{
	return CAIRN_MAX(share->landed, share->passed);
}

static int compare_image_shares(const void *left, const void *right)
{
	const struct image_share *a = left, *b = right;
	int order = CAIRN_COMPARE(affected(b), affected(a));
	return order ? order : CAIRN_COMPARE(a->image, b->image);
}

static struct cairn_error *warn_of_image(struct survey *survey, const struct image_share *share)
{
	const struct cairn_profile *profile = survey->profile;
	const struct cairn_image *image = &profile->images.items[share->image];
	struct diagnosis diagnosis = diagnose(image);
	const char *path = cairn_profile_text(profile, image->path);
	bool needs_path = image->problem != CAIRN_IMAGE_FINE && image->problem != CAIRN_IMAGE_NO_SYMBOLS;
	return WARN(survey, "%s of samples are in %s%s, which %s: %s",
		    percent_text(share_of(survey, affected(share))).text,
		    share->passed > share->landed ? "or called from " : "", needs_path ? path : cairn_base_name(path),
		    diagnosis.problem, image->remedy ? cairn_profile_text(profile, image->remedy) : diagnosis.fix);
}

static struct cairn_error *warn_of_images(struct survey *survey)
{
	const struct cairn_profile *profile = survey->profile;
	for (uint32_t i = 0; i < profile->images.count; i++) {
		survey->images[i].image = i;
		// The vDSO is stripped everywhere, and its name says enough.
		if (profile->images.items[i].kind == CAIRN_IMAGE_VDSO)
			survey->images[i].landed = survey->images[i].passed = 0;
	}
	qsort(survey->images, profile->images.count, sizeof(*survey->images), compare_image_shares);
	size_t others = 0;
	uint64_t in_others = 0;
	const struct image_share *last = NULL;
	for (size_t i = 0; i < profile->images.count; i++) {
		const struct image_share *share = &survey->images[i];
		if (i < MAX_IMAGE_WARNINGS && share_of(survey, affected(share)) >= MIN_UNNAMED) {
			CAIRN_TRY(warn_of_image(survey, share));
		} else if (share->landed) {
			last = share;
			others++;
			in_others += share->landed;
		}
	}
	if (share_of(survey, in_others) < MIN_UNNAMED)
		return NULL;
	if (others == 1)
		return warn_of_image(survey, last);
	return WARN(survey,
		    "%s of samples are in unnamed code of %zu smaller images: `cairn info` says what each one lacks",
		    percent_text(share_of(survey, in_others)).text, others);
}

static struct cairn_error *warn_of_truncation(struct survey *survey)
{
	const char *limit = cairn_profile_fact(survey->profile, CAIRN_FACT_STACK_LIMIT);
	cairn_text_printf(&survey->text,
			  "%s of stacks are " CAIRN_TRUNCATED ", so outer functions' totals are too low: ",
			  percent_text(share_of(survey, survey->truncated)).text);
	if (limit)
		return WARN(survey, "use `cairn record`, or raise kernel.perf_event_max_stack above %s frames", limit);
	if (survey->truncated_by_absence > survey->truncated / 2)
		return WARN(survey, "unwinding needs the files that ran, so supply those first");
	bool can_copy_more = !cairn_profile_fact(survey->profile, CAIRN_FACT_FULL_STACK_COPY);
	// The stack of a blocked thread that is read from outside comes without its frame pointer.
	if (survey->truncated_waits > survey->truncated / 2)
		return WARN(
			survey,
			"most are waits, whose frame pointer only root can see, so start the program under cairn as "
			"root or build with -fomit-frame-pointer%s",
			can_copy_more ? "; deep stacks need a larger --stack-size" : "");
	if (!can_copy_more)
		return WARN(survey, "--stack-size is at its limit, so build with -fno-omit-frame-pointer");
	return WARN(survey, "record with a larger --stack-size (perf: --call-graph dwarf,65528), or build with "
			    "-fno-omit-frame-pointer");
}

static struct cairn_error *warn_of_stacks(struct survey *survey)
{
	if (share_of(survey, survey->unmapped) >= MIN_UNNAMED)
		CAIRN_TRY(WARN(survey,
			       "%s of samples are at addresses in no known file, shown as " CAIRN_UNKNOWN
			       ": start the program under the recorder, and give JIT code a perf map",
			       percent_text(share_of(survey, survey->unmapped)).text));
	if (share_of(survey, survey->truncated) >= MIN_BROKEN_STACKS)
		CAIRN_TRY(warn_of_truncation(survey));
	if (share_of(survey, survey->unknown_callers) >= MIN_BROKEN_STACKS)
		CAIRN_TRY(WARN(survey,
			       "%s of stacks have " CAIRN_UNKNOWN " callers, as when frame pointers are missing: use "
			       "`cairn record`, or build with -fno-omit-frame-pointer",
			       percent_text(share_of(survey, survey->unknown_callers)).text));
	return NULL;
}

static bool is_cpu_clock(const struct cairn_profile *profile, uint32_t event)
{
	const char *name = cairn_profile_text(profile, profile->events.items[event].name);
	return cairn_starts_with(name, "cpu-clock") || cairn_starts_with(name, "task-clock");
}

/* The CPU time that the samples of the first clock stand for, or a negative number without a clock. */
static double sampled_cpu_time(const struct cairn_profile *profile)
{
	for (uint32_t event = 0; event < profile->events.count; event++) {
		if (!is_cpu_clock(profile, event) || cairn_event_nanoseconds(profile, event) <= 0)
			continue;
		int64_t weight = 0;
		CAIRN_VEC_EACH(sample, &profile->samples)
			weight += sample->event == event ? sample->weight : 0;
		return (double)weight * cairn_event_nanoseconds(profile, event);
	}
	return -1;
}

static struct cairn_error *warn_of_cpu_time(struct survey *survey)
{
	const uint64_t *counters = survey->profile->counters;
	double used = (double)counters[CAIRN_COUNTER_USER_NS] + (double)counters[CAIRN_COUNTER_KERNEL_NS];
	double unseen = (double)counters[CAIRN_COUNTER_UNSEEN_KERNEL_NS];
	if (used < MIN_COMPARED_NS)
		return NULL;
	if (100 * unseen / used >= MIN_UNSEEN_KERNEL)
		CAIRN_TRY(
			WARN(survey,
			     "%s of the CPU time (%s) was spent in the kernel, which this user may not sample: record "
			     "as root, or set kernel.perf_event_paranoid=1",
			     percent_text(100 * unseen / used).text, cairn_format_duration(unseen).text));
	double visible = used - unseen, sampled = sampled_cpu_time(survey->profile);
	if (sampled >= 0 && visible >= MIN_COMPARED_NS && 100 * (visible - sampled) / visible >= MIN_UNSAMPLED)
		CAIRN_TRY(WARN(survey,
			       "samples cover only %s of %s of CPU time (%s), as when processes end before their first "
			       "sample: record at a higher rate (-F), or the whole system (-a)",
			       cairn_format_duration(sampled).text, cairn_format_duration(visible).text,
			       percent_text(100 * sampled / visible).text));
	return NULL;
}

struct cairn_error *cairn_describe_silent_cpus(const struct cairn_profile *profile, struct cairn_text *warning)
{
	if (!profile->counted_cpus.count || profile->total_count / profile->counted_cpus.count < MIN_SAMPLES_PER_CPU)
		return NULL;
	CAIRN_AUTO_FREE bool *sampled = NULL;
	CAIRN_TRY_ALLOC(sampled, CAIRN_NO_CPU + 1);
	CAIRN_VEC_EACH(sample, &profile->samples)
		sampled[sample->cpu] = true;
	CAIRN_SCOPED(cairn_text) list = { 0 };
	size_t silent = 0;
	CAIRN_VEC_EACH(cpu, &profile->counted_cpus)
		if (*cpu < CAIRN_NO_CPU && !sampled[*cpu] && ++silent <= MAX_CPUS_LISTED)
			cairn_text_printf(&list, "%s%" PRIu32, silent > 1 ? ", " : "", *cpu);
	CAIRN_TRY(cairn_text_error(&list));
	if (!silent || sampled[CAIRN_NO_CPU])
		return NULL;
	cairn_text_printf(
		warning,
		"%zu of %zu CPUs had a counter but no samples (CPU %s%s): unless they were idle their work is "
		"missing, so record again",
		silent, profile->counted_cpus.count, cairn_text_get(&list), silent > MAX_CPUS_LISTED ? ", ..." : "");
	return cairn_text_error(warning);
}

static struct cairn_error *warn_of_silent_cpus(struct survey *survey)
{
	CAIRN_TRY(cairn_describe_silent_cpus(survey->profile, &survey->text));
	return survey->text.bytes.count ? finish(survey) : NULL;
}

struct cairn_error *cairn_quality_init(struct cairn_quality *quality, const struct cairn_selection *selection)
{
	*quality = (struct cairn_quality){ 0 };
	CAIRN_SCOPED(survey) survey = { .quality = quality, .selection = selection, .profile = selection->profile };
	CAIRN_TRY_ALLOC(survey.images, selection->profile->images.count);
	CAIRN_TRY(survey_stacks(&survey));
	if (survey.stacks)
		CAIRN_EACH_SELECTED(sample, selection)
			survey_sample(&survey, sample);

	CAIRN_TRY(warn_of_losses(&survey));
	CAIRN_TRY(warn_for_source(&survey));
	CAIRN_TRY(warn_of_images(&survey));
	CAIRN_TRY(warn_of_stacks(&survey));
	CAIRN_TRY(warn_of_cpu_time(&survey));
	return warn_of_silent_cpus(&survey);
}

void cairn_quality_clear(struct cairn_quality *quality)
{
	cairn_vec_clear(&quality->warnings);
	cairn_strings_clear(&quality->storage);
}
