#include "fleet/decode.h"

#include "base/bounds.h"
#include "fleet/dictionary.h"
#include "fleet/rowbinary.h"

#define MAX_SCALE 9
#define FUNCTION_FLAGS (CAIRN_FUNCTION_UNNAMED | CAIRN_FUNCTION_MARKER)
#define LOCATION_FLAGS (CAIRN_LOCATION_HAS_ADDRESS | CAIRN_LOCATION_RETURN | CAIRN_LOCATION_OFFSET)

struct decoder {
	struct cairn_profile *profile;
	struct fleet_ids frames; // to locations
	struct fleet_ids stacks; // to nodes of `tree`
	struct fleet_ids contexts; // to `templates`
	struct cairn_stacks tree; // keys are indexes into `frames`, whose rows are fetched later
	CAIRN_VEC(struct cairn_sample) templates; // the weight is a factor that gives the event's scale
};

static void decoder_clear(struct decoder *decoder)
{
	fleet_ids_clear(&decoder->frames);
	fleet_ids_clear(&decoder->stacks);
	fleet_ids_clear(&decoder->contexts);
	cairn_stacks_clear(&decoder->tree);
	cairn_vec_clear(&decoder->templates);
}

/* Step over @count arrays of one *@length, with items of these @sizes, where 0 means strings. */
static bool take_arrays(struct cairn_cursor *row, const uint8_t *sizes, size_t count, struct cairn_cursor *arrays,
			uint64_t *length)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t items;
		arrays[i] = sizes[i] ? fleet_take_numbers(row, sizes[i], &items) : fleet_take_strings(row, &items);
		if (i && items != *length)
			return false;
		*length = items;
	}
	return !row->overrun;
}

static struct cairn_error *read_image(struct cairn_profile *profile, struct cairn_cursor *row, uint32_t *id)
{
	struct cairn_image image;
	bool has_image = cairn_cursor_u8(row);
	CAIRN_TRY(fleet_take_string(row, profile, &image.path));
	CAIRN_TRY(fleet_take_string(row, profile, &image.build_id));
	image.kind = cairn_cursor_u8(row);
	image.problem = cairn_cursor_u8(row);
	CAIRN_TRY(fleet_take_string(row, profile, &image.remedy));
	if (image.kind > CAIRN_IMAGE_JIT || image.problem > CAIRN_IMAGE_UNREADABLE)
		return fleet_bad_reply("an image");
	*id = CAIRN_NONE;
	if (!has_image)
		return NULL;
	CAIRN_TRY(cairn_profile_image(profile, cairn_profile_text(profile, image.path),
				      cairn_profile_text(profile, image.build_id), image.kind, id));
	if (profile->images.items[*id].problem == CAIRN_IMAGE_FINE)
		profile->images.items[*id] = image;
	return NULL;
}

enum {
	NAMES,
	SYMBOLS,
	DECLARED_FILES,
	FILES,
	DECLARED_LINES,
	LINES,
	FLAGS,
	STARTS,
	ENDS,
	LEVEL_ARRAYS
};

/* Move the frame of @location one level inwards. */
static struct cairn_error *read_level(struct cairn_profile *profile, struct cairn_cursor *arrays,
				      struct cairn_location *location)
{
	struct cairn_function function = {
		.start = cairn_cursor_u64(&arrays[STARTS]),
		.end = cairn_cursor_u64(&arrays[ENDS]),
		.image = location->image,
		.flags = cairn_cursor_u32(&arrays[FLAGS]),
		.line = cairn_cursor_u32(&arrays[DECLARED_LINES]),
	};
	struct cairn_frame frame = { .line = cairn_cursor_u32(&arrays[LINES]), .outer = location->frame };
	CAIRN_TRY(fleet_take_string(&arrays[NAMES], profile, &function.name));
	CAIRN_TRY(fleet_take_string(&arrays[SYMBOLS], profile, &function.symbol));
	CAIRN_TRY(fleet_take_string(&arrays[DECLARED_FILES], profile, &function.file));
	CAIRN_TRY(fleet_take_string(&arrays[FILES], profile, &frame.file));
	if (!function.symbol || (function.flags & ~FUNCTION_FLAGS))
		return fleet_bad_reply("a function");
	CAIRN_TRY(cairn_profile_function(profile, &function, &frame.function));
	return cairn_table_intern(&profile->frames, &frame, &location->frame);
}

static struct cairn_error *read_frame(void *context, struct cairn_cursor *row, uint32_t *id)
{
	struct cairn_profile *profile = ((struct decoder *)context)->profile;
	struct cairn_location location = { .frame = CAIRN_NONE };
	CAIRN_TRY(read_image(profile, row, &location.image));
	location.address = cairn_cursor_u64(row);
	location.flags = cairn_cursor_u32(row);

	static const uint8_t sizes[LEVEL_ARRAYS] = {
		[DECLARED_LINES] = 4, [LINES] = 4, [FLAGS] = 4, [STARTS] = 8, [ENDS] = 8
	};
	struct cairn_cursor arrays[LEVEL_ARRAYS];
	uint64_t levels = 0;
	if (!take_arrays(row, sizes, LEVEL_ARRAYS, arrays, &levels) || !levels || levels > CAIRN_MAX_INLINE_DEPTH + 1 ||
	    (location.flags & ~LOCATION_FLAGS))
		return fleet_bad_reply("a frame");
	while (levels--)
		CAIRN_TRY(read_level(profile, arrays, &location));
	return cairn_table_intern(&profile->locations, &location, id);
}

static struct cairn_error *read_stack(void *context, struct cairn_cursor *row, uint32_t *node)
{
	struct decoder *decoder = context;
	uint64_t depth;
	struct cairn_cursor frames = fleet_take_numbers(row, 8, &depth);
	if (depth > CAIRN_MAX_DEPTH)
		return fleet_bad_reply("a stack");
	for (*node = CAIRN_ROOT; depth; depth--) {
		uint64_t id = cairn_cursor_u64(&frames);
		uint32_t index = cairn_map_get(&decoder->frames.index, id);
		if (index == CAIRN_NONE) {
			index = (uint32_t)decoder->frames.ids.count;
			CAIRN_TRY(fleet_ids_add(&decoder->frames, id));
		}
		CAIRN_TRY(cairn_stacks_push(&decoder->tree, node, index));
	}
	return NULL;
}

struct cairn_error *fleet_take_event(struct cairn_cursor *row, struct cairn_profile *profile, struct cairn_event *event)
{
	CAIRN_TRY(fleet_take_string(row, profile, &event->name));
	CAIRN_TRY(fleet_take_string(row, profile, &event->unit));
	event->scale = cairn_cursor_u8(row);
	return event->scale > MAX_SCALE ? fleet_bad_reply("an event") : NULL;
}

static struct cairn_error *read_event(struct cairn_profile *profile, struct cairn_cursor *row,
				      struct cairn_sample *sample)
{
	struct cairn_event event;
	CAIRN_TRY(fleet_take_event(row, profile, &event));
	CAIRN_VEC_EACH(known, &profile->events) {
		if (known->name != event.name || known->unit != event.unit || known->scale < event.scale)
			continue;
		sample->event = (uint16_t)(known - profile->events.items);
		for (sample->weight = 1; event.scale < known->scale; event.scale++)
			sample->weight *= 10;
		return NULL;
	}
	return fleet_bad_reply("an event");
}

static struct cairn_error *read_task(struct cairn_profile *profile, struct cairn_cursor *row, uint32_t *id)
{
	bool has_thread = cairn_cursor_u8(row), has_process = cairn_cursor_u8(row);
	struct cairn_thread thread = { .process = CAIRN_NONE, .tid = CAIRN_NO_PID };
	struct cairn_process process = { .pid = CAIRN_NO_PID };
	CAIRN_TRY(fleet_take_string(row, profile, &thread.name));
	CAIRN_TRY(fleet_take_string(row, profile, &process.name));
	if (has_thread && !has_process)
		return fleet_bad_reply("a thread");
	if (has_process)
		CAIRN_TRY(cairn_table_intern(&profile->processes, &process, &thread.process));
	*id = CAIRN_NONE;
	return has_thread ? cairn_table_intern(&profile->threads, &thread, id) : NULL;
}

enum {
	TAG_KEYS,
	TAG_TEXTS,
	TAG_UNITS,
	TAG_IS_NUMBER,
	TAG_NUMBERS,
	TAG_ARRAYS
};

static struct cairn_error *read_attributes(struct cairn_profile *profile, struct cairn_cursor *row, uint32_t *id)
{
	struct cairn_attributes attributes = { .labels = CAIRN_NONE };
	attributes.mode = cairn_cursor_u8(row);
	attributes.state = cairn_cursor_u8(row);
	static const uint8_t sizes[TAG_ARRAYS] = { [TAG_IS_NUMBER] = 1, [TAG_NUMBERS] = 8 };
	struct cairn_cursor arrays[TAG_ARRAYS];
	uint64_t tags = 0;
	if (!take_arrays(row, sizes, TAG_ARRAYS, arrays, &tags) || attributes.mode > CAIRN_MODE_KERNEL ||
	    attributes.state > CAIRN_STATE_IDLE)
		return fleet_bad_reply("a context");
	while (tags--) {
		struct cairn_label tag = { (int64_t)cairn_cursor_u64(&arrays[TAG_NUMBERS]), .next = attributes.labels };
		CAIRN_TRY(fleet_take_string(&arrays[TAG_KEYS], profile, &tag.key));
		CAIRN_TRY(fleet_take_string(&arrays[TAG_TEXTS], profile, &tag.text));
		CAIRN_TRY(fleet_take_string(&arrays[TAG_UNITS], profile, &tag.unit));
		if (cairn_cursor_u8(&arrays[TAG_IS_NUMBER]))
			tag.text = CAIRN_NONE;
		CAIRN_TRY(cairn_table_intern(&profile->labels, &tag, &attributes.labels));
	}
	return cairn_table_intern(&profile->attributes, &attributes, id);
}

static struct cairn_error *read_context(void *context, struct cairn_cursor *row, uint32_t *index)
{
	struct decoder *decoder = context;
	struct cairn_sample sample = { .cpu = CAIRN_NO_CPU };
	CAIRN_TRY(read_event(decoder->profile, row, &sample));
	CAIRN_TRY(read_task(decoder->profile, row, &sample.thread));
	CAIRN_TRY(read_attributes(decoder->profile, row, &sample.attributes));
	*index = (uint32_t)decoder->templates.count;
	return cairn_vec_push(&decoder->templates, sample);
}

/* Set @stacks to the profile's stack for each node of the tree. Two frames may have become one location. */
static struct cairn_error *copy_tree(struct decoder *decoder, cairn_ids *stacks)
{
	CAIRN_TRY(cairn_vec_resize(stacks, decoder->tree.nodes.count, CAIRN_ROOT));
	for (size_t i = 1; i < stacks->count; i++) {
		struct cairn_stack_node node = decoder->tree.nodes.items[i];
		stacks->items[i] = stacks->items[node.parent];
		CAIRN_TRY(cairn_stacks_push(&decoder->profile->stacks, &stacks->items[i],
					    decoder->frames.values.items[node.key]));
	}
	return NULL;
}

static struct cairn_error *add_samples(struct decoder *decoder, struct cairn_cursor sums)
{
	CAIRN_AUTO_VEC cairn_ids stacks = { 0 };
	CAIRN_TRY(copy_tree(decoder, &stacks));
	while (cairn_cursor_left(&sums)) {
		uint32_t node = *fleet_ids_find(&decoder->stacks, cairn_cursor_u64(&sums));
		uint32_t context = *fleet_ids_find(&decoder->contexts, cairn_cursor_u64(&sums));
		struct cairn_sample sample = decoder->templates.items[context];
		sample.stack = stacks.items[node];
		sample.count = cairn_cursor_u64(&sums);
		if (__builtin_mul_overflow((int64_t)cairn_cursor_u64(&sums), sample.weight, &sample.weight))
			return cairn_profile_overflow();
		CAIRN_TRY(cairn_profile_add_sample(decoder->profile, &sample));
	}
	return NULL;
}

struct cairn_error *fleet_decode(struct fleet_server *server, struct cairn_cursor sums, struct cairn_profile *profile)
{
	if (cairn_cursor_left(&sums) % FLEET_SUM_SIZE)
		return fleet_bad_reply("sums");
	CAIRN_SCOPED(decoder) decoder = { .profile = profile };
	for (struct cairn_cursor rest = sums; cairn_cursor_left(&rest);) {
		struct cairn_cursor sum = cairn_cursor_part(&rest, FLEET_SUM_SIZE);
		CAIRN_TRY(fleet_ids_add(&decoder.stacks, cairn_cursor_u64(&sum)));
		CAIRN_TRY(fleet_ids_add(&decoder.contexts, cairn_cursor_u64(&sum)));
	}
	CAIRN_TRY(cairn_stacks_reset(&decoder.tree));
	CAIRN_TRY(fleet_dictionary_fetch(server, &fleet_contexts, &decoder.contexts, read_context, &decoder));
	CAIRN_TRY(fleet_dictionary_fetch(server, &fleet_stacks, &decoder.stacks, read_stack, &decoder));
	CAIRN_TRY(fleet_dictionary_fetch(server, &fleet_frames, &decoder.frames, read_frame, &decoder));
	return add_samples(&decoder, sums);
}
