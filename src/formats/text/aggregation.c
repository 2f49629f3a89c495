#include "formats/text/aggregation.h"

#include "formats/text/names.h"

bool cairn_is_tracer_prompt(struct cairn_span line)
{
	return cairn_span_is(line, "^C") || cairn_span_find(line, "Ctrl-C") ||
	       (cairn_span_starts(line, "Attach") && cairn_span_find(line, " probe"));
}

void cairn_aggregation_clear(struct cairn_aggregation *all)
{
	cairn_vec_clear(&all->frames);
	cairn_vec_clear(&all->stacks);
	cairn_vec_clear(&all->records);
	cairn_text_clear(&all->name);
}

static size_t first_stack(const struct cairn_aggregation *all, size_t record)
{
	return record ? all->records.items[record - 1].stacks_end : 0;
}

bool cairn_aggregation_has_frames(const struct cairn_aggregation *all)
{
	return all->stacks.count > first_stack(all, all->records.count);
}

struct cairn_error *cairn_aggregation_frame(struct cairn_aggregation *all, struct cairn_span name,
					    struct cairn_span image, enum cairn_mode mode, uint32_t group)
{
	if (!all->in_stack || (mode == CAIRN_MODE_USER && cairn_vec_last(&all->stacks)->mode == CAIRN_MODE_KERNEL))
		CAIRN_TRY(cairn_vec_push(&all->stacks,
					 (struct cairn_traced_stack){ .first = all->frames.count, .group = group }));
	all->in_stack = true;
	struct cairn_traced_frame frame;
	CAIRN_TRY(cairn_intern_span(all->profile, name, &frame.name));
	CAIRN_TRY(cairn_intern_span(all->profile, image, &frame.image));
	CAIRN_TRY(cairn_vec_push(&all->frames, frame));
	struct cairn_traced_stack *stack = cairn_vec_last(&all->stacks);
	stack->count++;
	stack->mode = stack->mode ? stack->mode : mode;
	return NULL;
}

void cairn_aggregation_key(struct cairn_aggregation *all, struct cairn_span key)
{
	key = cairn_span_trim(key);
	if (all->id_count < CAIRN_COUNT(all->ids) && cairn_parse_pid(key, &all->ids[all->id_count])) {
		all->id_count++;
	} else if (key.length) {
		if (all->name.bytes.count)
			cairn_text_add(&all->name, " ", 1);
		cairn_text_add(&all->name, key.text, key.length);
	}
}

static void forget_key(struct cairn_aggregation *all)
{
	all->in_stack = false;
	all->id_count = 0;
	cairn_text_truncate(&all->name, 0);
}

struct cairn_error *cairn_aggregation_record(struct cairn_aggregation *all, uint32_t map, int64_t value,
					     struct cairn_place place)
{
	struct cairn_traced_record record = { all->stacks.count, value, CAIRN_NONE, map, place };
	CAIRN_TRY(cairn_text_error(&all->name));
	CAIRN_TRY(cairn_named_thread(all->profile, cairn_span_of(cairn_text_get(&all->name)),
				     all->id_count > 0 ? all->ids[0] : CAIRN_NO_PID,
				     all->id_count > 1 ? all->ids[1] : CAIRN_NO_PID, &record.thread));
	forget_key(all);
	return cairn_vec_push(&all->records, record);
}

struct cairn_error *cairn_aggregation_abandon(struct cairn_aggregation *all, struct cairn_place place)
{
	all->stacks.count = first_stack(all, all->records.count);
	forget_key(all);
	return cairn_lines_complain(
		&all->lines, place,
		"starts a stack that has no count and was left out: print it with count() or sum(), "
		"and let the tracer finish writing");
}

/* Give stacks that do not show their mode that of their group. Beside kernel stacks, the rest are user stacks. */
static struct cairn_error *settle_modes(struct cairn_aggregation *all)
{
	CAIRN_SCOPED(cairn_map) modes = { 0 };
	enum cairn_mode others = CAIRN_MODE_UNKNOWN;
	CAIRN_VEC_EACH(stack, &all->stacks) {
		if (stack->mode)
			CAIRN_TRY(cairn_map_put(&modes, stack->group, stack->mode));
		others = stack->mode == CAIRN_MODE_KERNEL ? CAIRN_MODE_USER : others;
	}
	CAIRN_VEC_EACH(stack, &all->stacks) {
		uint32_t shared = cairn_map_get(&modes, stack->group);
		if (!stack->mode)
			stack->mode = shared == CAIRN_NONE ? others : shared;
	}
	return NULL;
}

static struct cairn_error *push_stack(struct cairn_aggregation *all, const struct cairn_traced_stack *stack,
				      struct cairn_sample *sample)
{
	struct cairn_profile *profile = all->profile;
	for (size_t i = stack->count; i-- > 0;) {
		const struct cairn_traced_frame *frame = &all->frames.items[stack->first + i];
		bool in_kernel = stack->mode == CAIRN_MODE_KERNEL;
		struct cairn_span path = cairn_span_of(
			!frame->image && in_kernel ? CAIRN_TEXT_KERNEL : cairn_profile_text(profile, frame->image));
		enum cairn_image_kind kind = cairn_image_kind_of(path);
		if (in_kernel && kind != CAIRN_IMAGE_KERNEL)
			kind = CAIRN_IMAGE_MODULE;
		uint32_t image, location;
		CAIRN_TRY(cairn_named_image(profile, path, kind, &image));
		CAIRN_TRY(cairn_named_location(profile, cairn_span_of(cairn_profile_text(profile, frame->name)), image,
					       &location));
		CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample->stack, location));
	}
	sample->attributes = stack->mode;
	return NULL;
}

/* Whatever their order in the key, the user's code called the kernel's. */
static struct cairn_error *push_stacks(struct cairn_aggregation *all, size_t record, struct cairn_sample *sample)
{
	size_t depth = 0;
	for (int kernel = 0; kernel <= 1; kernel++)
		for (size_t i = all->records.items[record].stacks_end; i-- > first_stack(all, record);) {
			const struct cairn_traced_stack *stack = &all->stacks.items[i];
			if ((stack->mode == CAIRN_MODE_KERNEL) != kernel)
				continue;
			depth += stack->count;
			CAIRN_TRY(cairn_check_depth(depth));
			CAIRN_TRY(push_stack(all, stack, sample));
		}
	if (depth)
		return NULL;
	uint32_t unknown;
	CAIRN_TRY(cairn_named_location(all->profile, cairn_span_of(CAIRN_UNKNOWN), CAIRN_NONE, &unknown));
	return cairn_stacks_push(&all->profile->stacks, &sample->stack, unknown);
}

/* A map with a name, such as @bytes, or with a negative value, may hold sums of anything. */
static struct cairn_error *add_events(struct cairn_aggregation *all, struct cairn_map *events)
{
	bool counts = true;
	CAIRN_VEC_EACH(record, &all->records)
		counts &= record->map || record->value >= 0;
	for (size_t i = 0; i < all->records.count; i++) {
		uint32_t map = all->records.items[i].map;
		if (all->records.items[i].stacks_end == first_stack(all, i) || cairn_map_get(events, map) != CAIRN_NONE)
			continue;
		uint16_t event;
		CAIRN_TRY(cairn_profile_event(all->profile, map ? cairn_profile_text(all->profile, map) : "samples",
					      map ? "count" : "samples",
					      !map && counts ? CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_UNWEIGHTED : 0,
					      &event));
		CAIRN_TRY(cairn_map_put(events, map, event));
	}
	return NULL;
}

struct cairn_error *cairn_aggregation_finish(struct cairn_aggregation *all)
{
	CAIRN_SCOPED(cairn_map) events = { 0 };
	CAIRN_TRY(settle_modes(all));
	CAIRN_TRY(add_events(all, &events));
	for (size_t i = 0; i < all->records.count; i++) {
		const struct cairn_traced_record *record = &all->records.items[i];
		uint32_t event = cairn_map_get(&events, record->map);
		if (event == CAIRN_NONE) {
			CAIRN_TRY(cairn_lines_complain(&all->lines, record->place,
						       "belongs to a map without stacks and was left out: clear that "
						       "map before the tracer ends"));
			continue;
		}
		struct cairn_sample sample = { .weight = record->value,
					       .count = all->profile->events.items[event].flags ? record->value : 0,
					       .thread = record->thread,
					       .cpu = CAIRN_NO_CPU,
					       .event = (uint16_t)event };
		CAIRN_TRY(push_stacks(all, i, &sample));
		CAIRN_TRY(cairn_profile_add_sample(all->profile, &sample));
	}
	return cairn_lines_finish(&all->lines);
}
