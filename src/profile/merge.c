#include "profile/merge.h"

#include "base/text.h"

/* A fact that differs between many files stops growing here. */
#define MAX_JOINED_FACT 1000

/* Each array maps the source's ids to the target's, and is filled as rows are first needed. */
struct merge {
	struct cairn_profile *into;
	const struct cairn_profile *from;
	const struct cairn_merge_options *options;
	cairn_ids strings, images, functions, frames, locations, processes, threads, labels, attributes, stacks;
	cairn_ids pending_stacks,
		pending_links; // the untranslated part of a chain, which is followed without recursion
	uint64_t time_shift; // added modulo 2^64
};

static void merge_clear(struct merge *merge)
{
	cairn_ids *vectors[] = { &merge->strings,    &merge->images,    &merge->functions,      &merge->frames,
				 &merge->locations,  &merge->processes, &merge->threads,        &merge->labels,
				 &merge->attributes, &merge->stacks,    &merge->pending_stacks, &merge->pending_links };
	for (size_t i = 0; i < CAIRN_COUNT(vectors); i++)
		cairn_vec_clear(vectors[i]);
}

/* Each move_*() turns *id from one of the source into one of the target. This starts them. */
#define RETURN_IF_KNOWN(map, id) \
	do { \
		if (*(id) == CAIRN_NONE) \
			return NULL; \
		if ((map).items[*(id)] != CAIRN_NONE) { \
			*(id) = (map).items[*(id)]; \
			return NULL; \
		} \
	} while (0)

/* And this ends them: intern @row in the target's @table and remember the result. */
#define INTERN(merge, table, row, id) \
	({ \
		uint32_t *slot = &(merge)->table.items[*(id)]; \
		struct cairn_error *interned = cairn_table_intern(&(merge)->into->table, row, slot); \
		*(id) = *slot; \
		interned; \
	})

static struct cairn_error *move_string(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->strings, id);
	uint32_t *slot = &merge->strings.items[*id];
	CAIRN_TRY(cairn_profile_string(merge->into, cairn_profile_text(merge->from, *id), slot));
	*id = *slot;
	return NULL;
}

static struct cairn_error *move_image(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->images, id);
	struct cairn_image image = merge->from->images.items[*id];
	uint32_t *slot = &merge->images.items[*id];
	CAIRN_TRY(cairn_profile_image(merge->into, cairn_profile_text(merge->from, image.path),
				      cairn_profile_text(merge->from, image.build_id), image.kind, slot));
	CAIRN_TRY(move_string(merge, &image.remedy));
	struct cairn_image *merged = &merge->into->images.items[ *id = *slot];
	if (merged->problem == CAIRN_IMAGE_FINE) {
		merged->problem = image.problem;
		merged->remedy = image.remedy;
	}
	return NULL;
}

static struct cairn_error *move_function(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->functions, id);
	struct cairn_function function = merge->from->functions.items[*id];
	uint32_t *slot = &merge->functions.items[*id];
	CAIRN_TRY(move_string(merge, &function.symbol));
	CAIRN_TRY(move_string(merge, &function.name));
	CAIRN_TRY(move_string(merge, &function.file));
	CAIRN_TRY(move_image(merge, &function.image));
	CAIRN_TRY(cairn_profile_function(merge->into, &function, slot));
	*id = *slot;
	return NULL;
}

static uint32_t moved_or_none(const cairn_ids *map, uint32_t id)
{
	return id == CAIRN_NONE ? id : map->items[id];
}

static struct cairn_error *move_frame(struct merge *merge, uint32_t *id)
{
	const struct cairn_frame *frames = merge->from->frames.items;
	cairn_ids *pending = &merge->pending_links;
	for (uint32_t at = *id; at != CAIRN_NONE && merge->frames.items[at] == CAIRN_NONE; at = frames[at].outer)
		CAIRN_TRY(cairn_vec_push(pending, at));
	while (pending->count) {
		uint32_t at = pending->items[--pending->count];
		struct cairn_frame frame = frames[at];
		if (merge->options->detail == CAIRN_DETAIL_FUNCTION)
			frame.file = frame.line = 0;
		frame.outer = moved_or_none(&merge->frames, frame.outer);
		CAIRN_TRY(move_function(merge, &frame.function));
		CAIRN_TRY(move_string(merge, &frame.file));
		CAIRN_TRY(INTERN(merge, frames, &frame, &at));
	}
	*id = merge->frames.items[*id];
	return NULL;
}

static struct cairn_error *move_location(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->locations, id);
	struct cairn_location location = merge->from->locations.items[*id];
	if (merge->options->detail == CAIRN_DETAIL_FUNCTION)
		location.address = location.flags = 0;
	CAIRN_TRY(move_image(merge, &location.image));
	CAIRN_TRY(move_frame(merge, &location.frame));
	return INTERN(merge, locations, &location, id);
}

static struct cairn_error *move_stack(struct merge *merge, uint32_t *id)
{
	const struct cairn_stack_node *nodes = merge->from->stacks.nodes.items;
	cairn_ids *pending = &merge->pending_stacks;
	uint32_t at = *id;
	for (; merge->stacks.items[at] == CAIRN_NONE; at = nodes[at].parent)
		CAIRN_TRY(cairn_vec_push(pending, at));
	for (*id = merge->stacks.items[at]; pending->count; merge->stacks.items[at] = *id) {
		at = pending->items[--pending->count];
		uint32_t location = nodes[at].key;
		CAIRN_TRY(move_location(merge, &location));
		CAIRN_TRY(cairn_stacks_push(&merge->into->stacks, id, location));
	}
	return NULL;
}

static struct cairn_error *move_process(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->processes, id);
	struct cairn_process process = merge->from->processes.items[*id];
	CAIRN_TRY(move_string(merge, &process.name));
	if (merge->options->same_run)
		return INTERN(merge, processes, &process, id);
	*id = merge->processes.items[*id] = (uint32_t)merge->into->processes.count;
	return cairn_vec_push(&merge->into->processes, process);
}

static struct cairn_error *move_thread(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->threads, id);
	struct cairn_thread thread = merge->from->threads.items[*id];
	CAIRN_TRY(move_process(merge, &thread.process));
	CAIRN_TRY(move_string(merge, &thread.name));
	if (merge->options->same_run)
		return INTERN(merge, threads, &thread, id);
	*id = merge->threads.items[*id] = (uint32_t)merge->into->threads.count;
	return cairn_vec_push(&merge->into->threads, thread);
}

static struct cairn_error *move_attributes(struct merge *merge, uint32_t *id)
{
	RETURN_IF_KNOWN(merge->attributes, id);
	struct cairn_attributes attributes = merge->from->attributes.items[*id];
	const struct cairn_label *labels = merge->from->labels.items;
	cairn_ids *pending = &merge->pending_links;
	for (uint32_t at = attributes.labels; at != CAIRN_NONE && merge->labels.items[at] == CAIRN_NONE;
	     at = labels[at].next)
		CAIRN_TRY(cairn_vec_push(pending, at));
	while (pending->count) {
		uint32_t at = pending->items[--pending->count];
		struct cairn_label label = labels[at];
		label.next = moved_or_none(&merge->labels, label.next);
		CAIRN_TRY(move_string(merge, &label.key));
		CAIRN_TRY(move_string(merge, &label.text));
		CAIRN_TRY(move_string(merge, &label.unit));
		CAIRN_TRY(INTERN(merge, labels, &label, &at));
	}
	attributes.labels = moved_or_none(&merge->labels, attributes.labels);
	return INTERN(merge, attributes, &attributes, id);
}

struct event_move {
	uint16_t id;
	int64_t factor; // brings weights to the target's scale
};

struct event_name {
	size_t length; // without the unit and modifiers
	uint32_t modifiers; // a bit for each that changes what is counted
};

static struct event_name parse_event_name(const char *name, const char *unit)
{
	static const char letters[] = "pPukhIGHSDWe";
	size_t end = strlen(name), suffix = strlen(unit) + 1;
	if (end > suffix && name[end - suffix] == '/' && cairn_ends_with(name, unit))
		end -= suffix;
	size_t at = end;
	uint32_t modifiers = 0;
	for (const char *letter; at && (letter = strchr(letters, name[at - 1])); at--)
		modifiers |= *letter == 'p' || *letter == 'P' ? 0 : 1U << (letter - letters);
	if (!at || !strchr(":/", name[at - 1]))
		return (struct event_name){ end, 0 };
	return (struct event_name){ at - 1, modifiers };
}

bool cairn_same_event_name(const char *a, const char *b, const char *unit)
{
	struct event_name left = parse_event_name(a, unit), right = parse_event_name(b, unit);
	return left.length == right.length && left.modifiers == right.modifiers && strncmp(a, b, left.length) == 0;
}

static const char *event_name(const struct cairn_profile *profile, size_t event)
{
	return cairn_profile_text(profile, profile->events.items[event].name);
}

/* A @unit of NULL stands for any. */
static bool has_event(const struct cairn_profile *profile, const char *name, const char *unit)
{
	for (size_t i = 0; i < profile->events.count; i++)
		if (strcmp(event_name(profile, i), name) == 0 &&
		    (!unit || strcmp(cairn_profile_text(profile, profile->events.items[i].unit), unit) == 0))
			return true;
	return false;
}

/* The name in the target for the source's @event. What the source keeps apart stays apart. */
static const char *target_name(const struct merge *merge, const struct event_move *moves, size_t event,
			       struct cairn_text *scratch)
{
	const struct cairn_profile *into = merge->into, *from = merge->from;
	const char *name = event_name(from, event), *unit = cairn_profile_text(from, from->events.items[event].unit);
	if (!merge->options->file || has_event(into, name, unit))
		return name;
	for (size_t i = 0; i < into->events.count; i++) {
		bool is_free = strcmp(cairn_profile_text(into, into->events.items[i].unit), unit) == 0 &&
			       cairn_same_event_name(event_name(into, i), name, unit) &&
			       !has_event(from, event_name(into, i), unit);
		for (size_t earlier = 0; is_free && earlier < event; earlier++)
			is_free = moves[earlier].id != i;
		if (is_free)
			return event_name(into, i);
	}
	if (!has_event(into, name, NULL))
		return name;
	cairn_text_printf(scratch, "%s/%s", name, unit);
	return cairn_text_get(scratch);
}

/* Views show one event, so a file without that one would silently count for nothing. */
static struct cairn_error *warn_if_left_out(struct merge *merge, const struct event_move *moves)
{
	struct cairn_profile *into = merge->into;
	if (!merge->options->file || !merge->from->samples.count || !into->events.count)
		return NULL;
	uint32_t shown = cairn_profile_main_event(into);
	for (size_t i = 0; i < merge->from->events.count; i++)
		if (moves[i].id == shown)
			return NULL;
	if (!into->samples.count && into->main_event == CAIRN_NONE)
		return NULL;
	return cairn_profile_warn(into, "%s has no %s in %s, so views of that event leave it out: -e %s shows it",
				  merge->options->file, event_name(into, shown),
				  cairn_profile_text(into, into->events.items[shown].unit),
				  event_name(into, moves[cairn_profile_main_event(merge->from)].id));
}

static struct cairn_error *merge_events(struct merge *merge, struct event_move *moves)
{
	struct cairn_profile *into = merge->into;
	const struct cairn_profile *from = merge->from;
	bool first = !into->events.count;
	for (size_t i = 0; i < from->events.count; i++) {
		const struct cairn_event *event = &from->events.items[i];
		size_t known = into->events.count;
		CAIRN_SCOPED(cairn_text) scratch = { 0 };
		const char *name = target_name(merge, moves, i, &scratch);
		CAIRN_TRY(cairn_text_error(&scratch));
		CAIRN_TRY(cairn_profile_event(into, name, cairn_profile_text(from, event->unit), event->flags,
					      &moves[i].id));
		CAIRN_TRY(cairn_profile_rescale(into, moves[i].id, event->scale));
		struct cairn_event *merged = &into->events.items[moves[i].id];
		bool is_new = moves[i].id == known;
		merged->flags &= event->flags;
		merged->period = is_new || merged->period == event->period ? event->period : 0;
		merged->frequency = is_new || merged->frequency == event->frequency ? event->frequency : 0;
		moves[i].factor = 1;
		for (uint32_t scale = event->scale; scale < merged->scale; scale++)
			moves[i].factor *= 10;
	}
	if (first && from->main_event != CAIRN_NONE)
		into->main_event = moves[from->main_event].id;
	return NULL;
}

/* The date at which the profile's clock read 0, modulo 2^64. */
static uint64_t clock_origin(const struct cairn_profile *profile)
{
	uint64_t start = profile->start_time;
	for (size_t i = 0; !profile->start_time && i < profile->samples.count; i++) {
		uint64_t time = profile->samples.items[i].time;
		start = time && (!start || time < start) ? time : start;
	}
	return (uint64_t)profile->start_unix_ns - start;
}

/* The earlier recording gives the clock, so that no time becomes negative. */
static void align_clocks(struct merge *merge)
{
	struct cairn_profile *into = merge->into;
	const struct cairn_profile *from = merge->from;
	bool take_start = !into->samples.count && !into->start_time && !into->start_unix_ns;
	if (into->start_unix_ns && from->start_unix_ns) {
		merge->time_shift = clock_origin(from) - clock_origin(into);
		take_start = from->start_unix_ns < into->start_unix_ns;
	} else if (!take_start) {
		into->start_time = CAIRN_MIN(into->start_time, from->start_time);
		into->start_unix_ns = 0;
	}
	if (!take_start)
		return;
	CAIRN_VEC_EACH(sample, &into->samples)
		sample->time -= sample->time ? merge->time_shift : 0;
	CAIRN_VEC_EACH(mapping, &into->mappings)
		mapping->time -= mapping->time ? merge->time_shift : 0;
	merge->time_shift = 0;
	into->start_time = from->start_time;
	into->start_unix_ns = from->start_unix_ns;
}

static struct cairn_error *merge_samples(struct merge *merge, const struct event_move *events)
{
	for (size_t i = 0; i < merge->from->samples.count; i++) {
		if (merge->options->keep && !merge->options->keep[i])
			continue;
		struct cairn_sample sample = merge->from->samples.items[i];
		if (__builtin_mul_overflow(sample.weight, events[sample.event].factor, &sample.weight))
			return cairn_profile_overflow();
		sample.event = events[sample.event].id;
		sample.time += sample.time ? merge->time_shift : 0;
		CAIRN_TRY(move_stack(merge, &sample.stack));
		CAIRN_TRY(move_thread(merge, &sample.thread));
		CAIRN_TRY(move_attributes(merge, &sample.attributes));
		CAIRN_TRY(cairn_profile_add_sample(merge->into, &sample));
	}
	return NULL;
}

/* Runs after the samples, which show what is in use. */
static struct cairn_error *merge_mappings(struct merge *merge)
{
	CAIRN_VEC_EACH(source, &merge->from->mappings) {
		struct cairn_mapping mapping = *source;
		mapping.image = moved_or_none(&merge->images, source->image);
		mapping.process = moved_or_none(&merge->processes, source->process);
		if (mapping.image == CAIRN_NONE || (mapping.process == CAIRN_NONE && source->process != CAIRN_NONE))
			continue;
		mapping.time += mapping.time ? merge->time_shift : 0;
		uint32_t id;
		CAIRN_TRY(cairn_table_intern(&merge->into->mappings, &mapping, &id));
	}
	return NULL;
}

/* Where the files differ, the fact lists their values. */
static struct cairn_error *merge_fact(struct cairn_profile *into, const char *key, const char *value)
{
	const char *known = cairn_profile_fact(into, key);
	if (!known)
		return cairn_profile_set_fact(into, key, value);
	CAIRN_SCOPED(cairn_text) list = { 0 }, item = { 0 };
	cairn_text_printf(&list, ", %s, ", known);
	cairn_text_printf(&item, ", %s, ", value);
	if (list.bytes.count < MAX_JOINED_FACT && !strstr(cairn_text_get(&list), cairn_text_get(&item)) &&
	    !list.failed) {
		cairn_text_printf(&list, "%s", value);
		CAIRN_TRY(cairn_profile_set_fact(into, key, cairn_text_get(&list) + 2));
	}
	CAIRN_TRY(cairn_text_error(&item));
	return cairn_text_error(&list);
}

static struct cairn_error *merge_quality(struct cairn_profile *into, const struct cairn_profile *from)
{
	for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
		cairn_profile_count(into, i, from->counters[i]);
	CAIRN_VEC_EACH(fact, &from->facts)
		CAIRN_TRY(merge_fact(into, cairn_profile_text(from, fact->key), cairn_profile_text(from, fact->value)));
	CAIRN_VEC_EACH(warning, &from->warnings)
		CAIRN_TRY(cairn_profile_warn(into, "%s", cairn_profile_text(from, *warning)));
	uint32_t id;
	CAIRN_VEC_EACH(cpu, &from->counted_cpus)
		CAIRN_TRY(cairn_table_intern(&into->counted_cpus, cpu, &id));
	return NULL;
}

struct cairn_error *cairn_profile_merge(struct cairn_profile *into, const struct cairn_profile *from,
					const struct cairn_merge_options *options)
{
	CAIRN_SCOPED(merge) merge = { .into = into, .from = from, .options = options };
	const struct {
		cairn_ids *map;
		size_t count;
	} maps[] = {
		{ &merge.strings, from->strings.texts.count }, { &merge.images, from->images.count },
		{ &merge.functions, from->functions.count },   { &merge.frames, from->frames.count },
		{ &merge.locations, from->locations.count },   { &merge.processes, from->processes.count },
		{ &merge.threads, from->threads.count },       { &merge.labels, from->labels.count },
		{ &merge.attributes, from->attributes.count }, { &merge.stacks, from->stacks.nodes.count },
	};
	for (size_t i = 0; i < CAIRN_COUNT(maps); i++)
		CAIRN_TRY(cairn_vec_resize(maps[i].map, maps[i].count, 0xff));
	merge.stacks.items[CAIRN_ROOT] = CAIRN_ROOT;

	CAIRN_AUTO_FREE struct event_move *events = NULL;
	CAIRN_TRY_ALLOC(events, from->events.count);
	CAIRN_TRY(merge_events(&merge, events));
	CAIRN_TRY(warn_if_left_out(&merge, events));
	align_clocks(&merge);
	CAIRN_TRY(merge_samples(&merge, events));
	CAIRN_TRY(merge_mappings(&merge));
	return merge_quality(into, from);
}
