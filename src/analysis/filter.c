#include "analysis/filter.h"

#include <errno.h>
#include <math.h>

#include "analysis/patterns.h"
#include "profile/labels.h"

struct range {
	int64_t first, last;
};
typedef CAIRN_VEC(struct range) ranges;

enum {
	FOCUSED = 1,
	IGNORED = 2,
	HAS_FRAMES = 4
};

/* A filter, parsed and then worked out for each row that samples refer to. */
struct sieve {
	const struct cairn_filter *filter;
	ranges pids, tids, cpus;
	struct cairn_patterns focus, ignore;
	uint64_t from, to; // nanoseconds from `start`
	uint64_t start;
	bool *events, *threads, *attributes;
	bool threadless; // whether a sample without a thread passes
	uint8_t *stacks; // FOCUSED and IGNORED; NULL without patterns
};

static void sieve_clear(struct sieve *sieve)
{
	cairn_vec_clear(&sieve->pids);
	cairn_vec_clear(&sieve->tids);
	cairn_vec_clear(&sieve->cpus);
	cairn_patterns_clear(&sieve->focus);
	cairn_patterns_clear(&sieve->ignore);
	free(sieve->events);
	free(sieve->threads);
	free(sieve->attributes);
	free(sieve->stacks);
}

static bool read_integer(const char **at, int64_t *value)
{
	char *end;
	errno = 0;
	*value = strtoll(*at, &end, 10);
	bool found = end != *at && !errno;
	*at = end;
	return found;
}

static struct cairn_error *parse_ranges(const cairn_texts *lists, const char *option, ranges *parsed)
{
	CAIRN_VEC_EACH(list, lists) {
		const char *at = *list;
		do {
			struct range range;
			bool good = read_integer(&at, &range.first);
			range.last = range.first;
			if (good && *at == '-') {
				at++;
				good = read_integer(&at, &range.last) && range.first <= range.last;
			}
			if (!good || (*at && *at != ','))
				return cairn_error_new(CAIRN_ERROR_USAGE,
						       "%s takes numbers and ranges such as 1,4-7, not '%s'", option,
						       *list);
			CAIRN_TRY(cairn_vec_push(parsed, range));
		} while (*at++);
	}
	return NULL;
}

/* Leaves *@nanoseconds alone if there is no number before @last. */
static bool read_seconds(const char *text, char last, uint64_t *nanoseconds)
{
	if (*text == last)
		return true;
	char *end;
	double seconds = strtod(text, &end);
	if (end == text || *end != last || !(seconds >= 0))
		return false;
	*nanoseconds = (uint64_t)llround(fmin(seconds, 9e9) * 1e9);
	return true;
}

static struct cairn_error *parse(struct sieve *sieve)
{
	const struct cairn_filter *filter = sieve->filter;
	CAIRN_TRY(parse_ranges(&filter->pids, "--pids", &sieve->pids));
	CAIRN_TRY(parse_ranges(&filter->tids, "--lwps", &sieve->tids));
	CAIRN_TRY(parse_ranges(&filter->cpus, "--cpus", &sieve->cpus));
	CAIRN_TRY(cairn_patterns_init(&sieve->focus, &filter->focus, "--focus"));
	CAIRN_TRY(cairn_patterns_init(&sieve->ignore, &filter->ignore, "--ignore"));
	CAIRN_VEC_EACH(label, &filter->labels)
		if (!strchr(*label, '='))
			return cairn_error_new(CAIRN_ERROR_USAGE, "--label takes KEY=VALUE, not '%s'", *label);
	sieve->to = UINT64_MAX;
	const char *comma = filter->time ? strchr(filter->time, ',') : NULL;
	if (filter->time && (!comma || !read_seconds(filter->time, ',', &sieve->from) ||
			     !read_seconds(comma + 1, '\0', &sieve->to) || sieve->from >= sieve->to))
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "--time takes FROM,TO in seconds with FROM before TO, such as 1.5,3, not '%s'",
				       filter->time);
	return NULL;
}

struct cairn_error *cairn_filter_check(const struct cairn_filter *filter)
{
	CAIRN_SCOPED(sieve) sieve = { .filter = filter };
	return parse(&sieve);
}

/* No ranges let everything pass. */
static bool in_ranges(const ranges *list, bool known, int64_t value)
{
	CAIRN_VEC_EACH(range, list)
		if (known && range->first <= value && value <= range->last)
			return true;
	return !list->count;
}

/* Looking for the name between commas, rather than splitting the list, lets names hold commas. */
static bool in_lists(const cairn_texts *lists, const char *name)
{
	size_t length = strlen(name);
	CAIRN_VEC_EACH(list, lists)
		for (const char *at = *list; length && (at = strstr(at, name)); at++)
			if ((at == *list || at[-1] == ',') && (!at[length] || at[length] == ','))
				return true;
	return !lists->count;
}

static bool thread_passes(const struct sieve *sieve, const struct cairn_profile *profile,
			  const struct cairn_thread *thread)
{
	struct cairn_process process = { .pid = CAIRN_NO_PID };
	if (thread->process != CAIRN_NONE)
		process = profile->processes.items[thread->process];
	return in_ranges(&sieve->pids, process.pid != CAIRN_NO_PID, process.pid) &&
	       in_ranges(&sieve->tids, thread->tid != CAIRN_NO_PID, thread->tid) &&
	       in_lists(&sieve->filter->processes, cairn_profile_text(profile, process.name)) &&
	       in_lists(&sieve->filter->threads,
			cairn_profile_text(profile, thread->name ? thread->name : process.name));
}

static bool has_label(const struct cairn_profile *profile, uint32_t first, const char *wanted)
{
	size_t key_length = strcspn(wanted, "=");
	for (uint32_t at = first; at != CAIRN_NONE; at = profile->labels.items[at].next) {
		const struct cairn_label *label = &profile->labels.items[at];
		const char *key = cairn_profile_text(profile, label->key), *value = wanted + key_length + 1;
		if (strlen(key) != key_length || strncmp(key, wanted, key_length) != 0)
			continue;
		int64_t number;
		if (label->text != CAIRN_NONE ? strcmp(value, cairn_profile_text(profile, label->text)) == 0
					      : read_integer(&value, &number) && !*value && number == label->number)
			return true;
	}
	return false;
}

static bool is_below(const struct cairn_profile *profile, uint32_t first, const char *key, uint64_t least)
{
	for (uint32_t at = first; least && at != CAIRN_NONE; at = profile->labels.items[at].next) {
		const struct cairn_label *label = &profile->labels.items[at];
		if (label->text == CAIRN_NONE && strcmp(cairn_profile_text(profile, label->key), key) == 0)
			return label->number < 0 || (uint64_t)label->number < least;
	}
	return false;
}

static bool attributes_pass(const struct cairn_filter *filter, const struct cairn_profile *profile,
			    const struct cairn_attributes *attributes)
{
	if ((filter->kernel || filter->user) && !(filter->kernel && attributes->mode == CAIRN_MODE_KERNEL) &&
	    !(filter->user && attributes->mode == CAIRN_MODE_USER))
		return false;
	if (is_below(profile, attributes->labels, CAIRN_LABEL_LOAD_LATENCY, filter->min_load_latency) ||
	    is_below(profile, attributes->labels, CAIRN_LABEL_OP_LATENCY, filter->min_op_latency) ||
	    is_below(profile, attributes->labels, CAIRN_LABEL_MMIO, filter->mmio))
		return false;
	CAIRN_VEC_EACH(label, &filter->labels) {
		bool found = false;
		CAIRN_VEC_EACH(other, &filter->labels)
			found |= strncmp(*label, *other, strcspn(*label, "=") + 1) == 0 &&
				 has_label(profile, attributes->labels, *other);
		if (!found)
			return false;
	}
	return true;
}

static struct cairn_error *mark_stacks(struct sieve *sieve, const struct cairn_display *display)
{
	const struct cairn_profile *profile = display->profile;
	CAIRN_AUTO_FREE uint8_t *functions = NULL, *frames = NULL;
	CAIRN_TRY_ALLOC(functions, display->functions.count);
	CAIRN_TRY_ALLOC(frames, profile->frames.count);
	CAIRN_TRY_ALLOC(sieve->stacks, profile->stacks.nodes.count);
	for (uint32_t i = 0; i < display->functions.count; i++) {
		bool focused, ignored;
		CAIRN_TRY(cairn_patterns_match(&sieve->focus, cairn_display_name(display, i), &focused));
		CAIRN_TRY(cairn_patterns_match(&sieve->ignore, cairn_display_name(display, i), &ignored));
		functions[i] = (focused ? FOCUSED : 0) | (ignored ? IGNORED : 0) |
			       (display->functions.items[i].hidden ? 0 : HAS_FRAMES);
	}
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct cairn_frame *frame = &profile->frames.items[i];
		if (frame->outer == CAIRN_NONE || !display->shape.no_inline)
			frames[i] = functions[display->of_function[frame->function]];
		frames[i] |= frame->outer == CAIRN_NONE ? 0 : frames[frame->outer];
	}
	sieve->stacks[CAIRN_ROOT] = sieve->focus.count ? 0 : FOCUSED;
	for (size_t i = 1; i < profile->stacks.nodes.count; i++) {
		const struct cairn_stack_node *node = &profile->stacks.nodes.items[i];
		sieve->stacks[i] = sieve->stacks[node->parent] | frames[profile->locations.items[node->key].frame];
	}
	for (size_t i = 0; i < profile->stacks.nodes.count; i++) {
		sieve->stacks[i] |= sieve->stacks[i] & HAS_FRAMES ? 0 : functions[display->no_frames];
		sieve->stacks[i] &= FOCUSED | IGNORED;
	}
	return NULL;
}

static struct cairn_error *mark_events(struct sieve *sieve, const struct cairn_profile *profile, uint32_t event)
{
	CAIRN_AUTO_VEC cairn_ids events = { 0 };
	CAIRN_TRY(event == CAIRN_ALL_EVENTS ? cairn_filter_events(sieve->filter, profile, true, &events)
					    : cairn_vec_push(&events, event));
	CAIRN_TRY_ALLOC(sieve->events, profile->events.count);
	CAIRN_VEC_EACH(id, &events)
		sieve->events[*id] = !sieve->filter->time || profile->events.items[*id].flags & CAIRN_EVENT_HAS_TIMES;
	return NULL;
}

static struct cairn_error *prepare(struct sieve *sieve, const struct cairn_display *display, uint32_t event)
{
	const struct cairn_profile *profile = display->profile;
	CAIRN_TRY(parse(sieve));
	CAIRN_TRY(mark_events(sieve, profile, event));
	CAIRN_TRY_ALLOC(sieve->threads, profile->threads.count);
	for (size_t i = 0; i < profile->threads.count; i++)
		sieve->threads[i] = thread_passes(sieve, profile, &profile->threads.items[i]);
	sieve->threadless = thread_passes(sieve, profile, &(struct cairn_thread){ CAIRN_NONE, CAIRN_NO_PID, 0 });
	CAIRN_TRY_ALLOC(sieve->attributes, profile->attributes.count);
	for (size_t i = 0; i < profile->attributes.count; i++)
		sieve->attributes[i] = attributes_pass(sieve->filter, profile, &profile->attributes.items[i]);
	sieve->start = sieve->filter->time ? cairn_start_time(profile) : 0;
	return sieve->focus.count || sieve->ignore.count ? mark_stacks(sieve, display) : NULL;
}

static bool passes(const struct sieve *sieve, const struct cairn_sample *sample)
{
	uint64_t time = sample->time - CAIRN_MIN(sample->time, sieve->start);
	return sieve->events[sample->event] && sieve->attributes[sample->attributes] &&
	       (sample->thread == CAIRN_NONE ? sieve->threadless : sieve->threads[sample->thread]) &&
	       (!sieve->filter->time || (sieve->from <= time && time < sieve->to)) &&
	       in_ranges(&sieve->cpus, sample->cpu != CAIRN_NO_CPU, sample->cpu) &&
	       (!sieve->stacks || sieve->stacks[sample->stack] == FOCUSED);
}

struct cairn_error *cairn_select(struct cairn_selection *selection, const struct cairn_display *display,
				 const struct cairn_filter *filter, uint32_t event)
{
	const struct cairn_profile *profile = display->profile;
	const struct cairn_filter everything = { 0 };
	filter = filter ? filter : &everything;
	CAIRN_SCOPED(sieve) sieve = { .filter = filter };
	CAIRN_TRY(prepare(&sieve, display, event));

	struct cairn_selection made = {
		.profile = profile, .display = display, .event = event, .from = sieve.from, .to = sieve.to
	};
	CAIRN_TRY_ALLOC(made.keep, profile->samples.count);
	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct cairn_sample *sample = &profile->samples.items[i];
		if ((filter->only && !filter->only[i]) || !passes(&sieve, sample))
			continue;
		if (!filter->idle && profile->attributes.items[sample->attributes].state == CAIRN_STATE_IDLE) {
			cairn_cost_add(&made.idle, cairn_sample_cost(sample));
			continue;
		}
		made.keep[i] = true;
		made.rows++;
		made.magnitude += cairn_magnitude(sample->weight);
		cairn_cost_add(&made.total, cairn_sample_cost(sample));
	}
	*selection = made;
	return NULL;
}

void cairn_selection_clear(struct cairn_selection *selection)
{
	free(selection->keep);
	*selection = (struct cairn_selection){ 0 };
}

uint64_t cairn_share_threshold(const struct cairn_selection *selection, double percent)
{
	// 0.1 is stored a little above a tenth, which must not hide a share of exactly 0.1%.
	return (uint64_t)ceil((double)selection->magnitude * fmin(percent, 101) / 100 * (1 - 1e-12));
}

bool cairn_selection_has_counts(const struct cairn_selection *selection)
{
	return selection->event != CAIRN_ALL_EVENTS &&
	       selection->profile->events.items[selection->event].flags & CAIRN_EVENT_HAS_COUNTS;
}

uint64_t cairn_start_time(const struct cairn_profile *profile)
{
	if (profile->start_time)
		return profile->start_time;
	uint64_t first = UINT64_MAX;
	CAIRN_VEC_EACH(sample, &profile->samples)
		if (profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES)
			first = CAIRN_MIN(first, sample->time);
	return first == UINT64_MAX ? 0 : first;
}
