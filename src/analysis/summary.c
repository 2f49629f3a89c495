#include "analysis/summary.h"

#include "analysis/owners.h"

static uint32_t choose_event(const struct cairn_selection *selection)
{
	uint32_t main_event = cairn_profile_main_event(selection->profile), first = CAIRN_NONE;
	CAIRN_EACH_SELECTED(sample, selection) {
		if (sample->event == main_event)
			return main_event;
		first = CAIRN_MIN(first, sample->event);
	}
	return first == CAIRN_NONE ? main_event : first;
}

static void count_sample(struct cairn_summary *summary, const struct cairn_sample *sample)
{
	const struct cairn_profile *profile = summary->selection->profile;
	uint32_t leaf = profile->stacks.nodes.items[sample->stack].key;
	uint32_t image = leaf == CAIRN_NONE ? CAIRN_NONE : profile->locations.items[leaf].image;
	struct cairn_presence *places[] = {
		&summary->processes[cairn_owner_of(profile, CAIRN_SPLIT_PROCESS, profile->processes.count + 1, sample)],
		&summary->threads[cairn_owner_of(profile, CAIRN_SPLIT_THREAD, profile->threads.count + 1, sample)],
		&summary->cpus[cairn_owner_of(profile, CAIRN_SPLIT_CPU, summary->cpu_count, sample)],
		&summary->images[CAIRN_MIN(image, profile->images.count)],
	};
	bool has_count = profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_COUNTS;
	int64_t weight = sample->event == summary->event ? sample->weight : 0;
	for (size_t i = 0; i < CAIRN_COUNT(places); i++) {
		places[i]->rows++;
		places[i]->samples += has_count ? sample->count : 0;
		places[i]->weight += weight;
	}
	summary->magnitude += cairn_magnitude(weight);
	cairn_cost_add(&summary->events[sample->event], cairn_sample_cost(sample));
}

static uint64_t find_duration(const struct cairn_profile *profile)
{
	if (profile->counters[CAIRN_COUNTER_ELAPSED_NS])
		return profile->counters[CAIRN_COUNTER_ELAPSED_NS];
	uint64_t start = cairn_start_time(profile), last = start;
	CAIRN_VEC_EACH(sample, &profile->samples)
		if (profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES)
			last = CAIRN_MAX(last, sample->time);
	return CAIRN_MIN(last - start, INT64_MAX);
}

struct cairn_error *cairn_summary_init(struct cairn_summary *summary, const struct cairn_selection *selection)
{
	const struct cairn_profile *profile = selection->profile;
	*summary = (struct cairn_summary){
		.selection = selection,
		.event = choose_event(selection),
		.cpu_count = cairn_owner_count(profile, CAIRN_SPLIT_CPU),
		.duration = find_duration(profile),
	};
	CAIRN_TRY_ALLOC(summary->events, profile->events.count);
	CAIRN_TRY_ALLOC(summary->processes, profile->processes.count + 1);
	CAIRN_TRY_ALLOC(summary->threads, profile->threads.count + 1);
	CAIRN_TRY_ALLOC(summary->cpus, summary->cpu_count);
	CAIRN_TRY_ALLOC(summary->images, profile->images.count + 1);
	CAIRN_VEC_EACH(event, &profile->events)
		summary->has_counts |= event->flags & CAIRN_EVENT_HAS_COUNTS;
	CAIRN_EACH_SELECTED(sample, selection)
		count_sample(summary, sample);
	return NULL;
}

void cairn_summary_clear(struct cairn_summary *summary)
{
	free(summary->events);
	free(summary->processes);
	free(summary->threads);
	free(summary->cpus);
	free(summary->images);
	*summary = (struct cairn_summary){ 0 };
}
