#include "views/info.h"
#include "views/json.h"

static const char *text_or_null(const struct cairn_profile *profile, uint32_t string)
{
	return string ? cairn_profile_text(profile, string) : NULL;
}

static void write_positive(struct cairn_json *json, const char *key, uint64_t value)
{
	cairn_json_optional(json, key, value && value <= INT64_MAX, (int64_t)value);
}

static void write_facts(struct cairn_json *json, const struct cairn_summary *summary)
{
	const struct cairn_profile *profile = summary->selection->profile;
	cairn_json_string(json, "format", cairn_profile_fact(profile, CAIRN_FACT_FORMAT));
	cairn_json_optional(json, "start_unix_ns", profile->start_unix_ns, profile->start_unix_ns);
	write_positive(json, "duration_ns", summary->duration);
	bool has_times = profile->counters[CAIRN_COUNTER_USER_NS] || profile->counters[CAIRN_COUNTER_KERNEL_NS];
	cairn_json_optional(json, "user_ns", has_times, (int64_t)profile->counters[CAIRN_COUNTER_USER_NS]);
	cairn_json_optional(json, "kernel_ns", has_times, (int64_t)profile->counters[CAIRN_COUNTER_KERNEL_NS]);
	cairn_json_open(json, "facts", '[');
	CAIRN_VEC_EACH(fact, &profile->facts) {
		cairn_json_open(json, NULL, '{');
		cairn_json_string(json, "key", cairn_profile_text(profile, fact->key));
		cairn_json_string(json, "value", cairn_profile_text(profile, fact->value));
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

static void write_events(struct cairn_json *json, const struct cairn_info *info)
{
	const struct cairn_profile *profile = info->summary->selection->profile;
	uint32_t main_event = cairn_profile_main_event(profile);
	cairn_json_string(
		json, "main_event",
		main_event == CAIRN_NONE ? NULL : cairn_profile_text(profile, profile->events.items[main_event].name));
	cairn_json_open(json, "events", '[');
	CAIRN_VEC_EACH(id, info->events) {
		const struct cairn_event *event = &profile->events.items[*id];
		struct cairn_cost cost = info->summary->events[*id];
		cairn_json_open(json, NULL, '{');
		cairn_json_string(json, "name", cairn_profile_text(profile, event->name));
		cairn_json_string(json, "unit", text_or_null(profile, event->unit));
		// A count with a fraction, as folded stacks may have, can only be held as a weight.
		if (event->scale && strcmp(cairn_profile_text(profile, event->unit), "samples") == 0)
			cairn_json_literal(json, "samples", cairn_format_exact(cost.weight, event->scale).text);
		else
			cairn_json_optional(json, "samples", event->flags & CAIRN_EVENT_HAS_COUNTS,
					    (int64_t)cost.count);
		cairn_json_literal(json, "weight", cairn_format_exact(cost.weight, event->scale).text);
		write_positive(json, "period", event->period);
		write_positive(json, "frequency", event->frequency);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

static void write_pid(struct cairn_json *json, const char *key, int32_t pid)
{
	cairn_json_optional(json, key, pid != CAIRN_NO_PID, pid);
}

static void write_process(struct cairn_json *json, const struct cairn_profile *profile, uint32_t id)
{
	write_pid(json, "pid", profile->processes.items[id].pid);
	cairn_json_string(json, "name", text_or_null(profile, profile->processes.items[id].name));
}

static void write_thread(struct cairn_json *json, const struct cairn_profile *profile, uint32_t id)
{
	const struct cairn_thread *thread = &profile->threads.items[id];
	write_pid(json, "pid",
		  thread->process == CAIRN_NONE ? CAIRN_NO_PID : profile->processes.items[thread->process].pid);
	write_pid(json, "tid", thread->tid);
	cairn_json_string(json, "name", text_or_null(profile, thread->name));
}

static void write_image(struct cairn_json *json, const struct cairn_profile *profile, uint32_t id)
{
	const struct cairn_image *image = &profile->images.items[id];
	cairn_json_string(json, "path", text_or_null(profile, image->path));
	cairn_json_string(json, "build_id", text_or_null(profile, image->build_id));
	cairn_json_string(json, "problem", cairn_image_problem_name(image));
}

struct list {
	const char *key;
	const struct cairn_presence *places;
	size_t count;
	bool all; // also those without samples
	void (*write)(struct cairn_json *json, const struct cairn_profile *profile, uint32_t id);
};

static struct cairn_error *write_list(struct cairn_json *json, const struct cairn_info *info, const struct list *list)
{
	CAIRN_AUTO_VEC cairn_ids order = { 0 };
	CAIRN_TRY(cairn_info_order(list->places, list->count, list->all, &order));
	cairn_json_open(json, list->key, '[');
	for (size_t i = 0; i < order.count && (!info->limit || i < info->limit); i++) {
		cairn_json_open(json, NULL, '{');
		list->write(json, info->summary->selection->profile, order.items[i]);
		cairn_json_optional(json, "samples", info->summary->has_counts,
				    (int64_t)list->places[order.items[i]].samples);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
	return NULL;
}

/* In order of number, with those that had a counter but no samples. */
static struct cairn_error *write_cpus(struct cairn_json *json, const struct cairn_summary *summary)
{
	CAIRN_AUTO_FREE bool *counted = NULL;
	CAIRN_TRY_ALLOC(counted, CAIRN_NO_CPU + 1);
	CAIRN_VEC_EACH(cpu, &summary->selection->profile->counted_cpus)
		counted[CAIRN_MIN(*cpu, CAIRN_NO_CPU)] = true;
	cairn_json_open(json, "cpus", '[');
	for (uint32_t cpu = 0; cpu < CAIRN_NO_CPU; cpu++) {
		struct cairn_presence place =
			cpu + 1 < summary->cpu_count ? summary->cpus[cpu] : (struct cairn_presence){ 0 };
		if (!place.rows && !counted[cpu])
			continue;
		cairn_json_open(json, NULL, '{');
		cairn_json_integer(json, "cpu", cpu);
		cairn_json_optional(json, "samples", summary->has_counts, (int64_t)place.samples);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
	return NULL;
}

static void write_quality(struct cairn_json *json, const struct cairn_info *info)
{
	const uint64_t *counters = info->summary->selection->profile->counters;
	cairn_json_open(json, "quality", '{');
	cairn_json_integer(json, "lost_samples", (int64_t)counters[CAIRN_COUNTER_LOST_SAMPLES]);
	cairn_json_integer(json, "truncated_stacks", (int64_t)info->quality->truncated);
	cairn_json_integer(json, "unnamed_samples", (int64_t)info->quality->unnamed);
	cairn_json_bool(json, "input_cut_short", counters[CAIRN_COUNTER_CUT_SHORT]);
	cairn_json_open(json, "warnings", '[');
	CAIRN_VEC_EACH(warning, &info->quality->warnings)
		cairn_json_string(json, NULL, *warning);
	cairn_json_close(json, ']');
	cairn_json_close(json, '}');
}

struct cairn_error *cairn_write_info_json(FILE *out, const struct cairn_info *info)
{
	const struct cairn_summary *summary = info->summary;
	const struct cairn_profile *profile = summary->selection->profile;
	const struct list lists[] = {
		{ "processes", summary->processes, profile->processes.count, false, write_process },
		{ "threads", summary->threads, profile->threads.count, false, write_thread },
		{ "images", summary->images, profile->images.count, true, write_image },
	};
	struct cairn_json json = { .out = out };
	cairn_json_open(&json, NULL, '{');
	write_facts(&json, summary);
	write_events(&json, info);
	for (size_t i = 0; i < CAIRN_COUNT(lists); i++)
		CAIRN_TRY(write_list(&json, info, &lists[i]));
	CAIRN_TRY(write_cpus(&json, summary));
	write_quality(&json, info);
	return cairn_json_finish(&json);
}
