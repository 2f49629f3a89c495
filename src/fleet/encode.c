#include "fleet/encode.h"

#include "fleet/rowbinary.h"

/* Add an array with an item for each id of the encoder's chain. @put writes the item of `id`. */
#define PUT_CHAIN(encoder, put) \
	do { \
		fleet_put_length(&(encoder)->row, (encoder)->chain.count); \
		for (size_t link_ = 0; link_ < (encoder)->chain.count; link_++) { \
			uint32_t id = (encoder)->chain.items[link_]; \
			put; \
		} \
	} while (0)

static void put_string(struct fleet_encoder *encoder, uint32_t string)
{
	fleet_put_string(&encoder->row, cairn_profile_text(encoder->profile, string));
}

static void reverse(cairn_ids *ids)
{
	for (size_t i = 0; i < ids->count / 2; i++) {
		uint32_t first = ids->items[i];
		ids->items[i] = ids->items[ids->count - 1 - i];
		ids->items[ids->count - 1 - i] = first;
	}
}

static void put_image(struct fleet_encoder *encoder, uint32_t id)
{
	struct cairn_image image = id == CAIRN_NONE ? (struct cairn_image){ 0 } : encoder->profile->images.items[id];
	fleet_put_number(&encoder->row, id != CAIRN_NONE, 1);
	put_string(encoder, image.path);
	put_string(encoder, image.build_id);
	fleet_put_number(&encoder->row, image.kind, 1);
	fleet_put_number(&encoder->row, image.problem, 1);
	put_string(encoder, image.remedy);
}

static struct cairn_error *encode_frame(struct fleet_encoder *encoder, const struct cairn_location *location,
					uint64_t *hash)
{
	const struct cairn_frame *frames = encoder->profile->frames.items;
	const struct cairn_function *functions = encoder->profile->functions.items;
	encoder->chain.count = 0;
	for (uint32_t frame = location->frame; frame != CAIRN_NONE; frame = frames[frame].outer)
		CAIRN_TRY(cairn_vec_push(&encoder->chain, frame));
	reverse(&encoder->chain);

	struct cairn_text *row = &encoder->row;
	cairn_text_truncate(row, 0);
	put_image(encoder, location->image);
	fleet_put_number(row, location->address, 8);
	fleet_put_number(row, location->flags, 4);
	PUT_CHAIN(encoder, put_string(encoder, functions[frames[id].function].name));
	PUT_CHAIN(encoder, put_string(encoder, functions[frames[id].function].symbol));
	PUT_CHAIN(encoder, put_string(encoder, functions[frames[id].function].file));
	PUT_CHAIN(encoder, put_string(encoder, frames[id].file));
	PUT_CHAIN(encoder, fleet_put_number(row, functions[frames[id].function].line, 4));
	PUT_CHAIN(encoder, fleet_put_number(row, frames[id].line, 4));
	PUT_CHAIN(encoder, fleet_put_number(row, functions[frames[id].function].flags, 4));
	PUT_CHAIN(encoder, fleet_put_number(row, functions[frames[id].function].start, 8));
	PUT_CHAIN(encoder, fleet_put_number(row, functions[frames[id].function].end, 8));
	return fleet_dictionary_add(&encoder->dictionaries->frames, row, hash);
}

static struct cairn_error *encode_stack(struct fleet_encoder *encoder, uint32_t stack, uint64_t *hash)
{
	uint64_t *frame_ids = encoder->frame_ids.items;
	CAIRN_TRY(cairn_stacks_keys(&encoder->profile->stacks, stack, &encoder->path));
	CAIRN_VEC_EACH(location, &encoder->path)
		if (!frame_ids[*location])
			CAIRN_TRY(encode_frame(encoder, &encoder->profile->locations.items[*location],
					       &frame_ids[*location]));
	cairn_text_truncate(&encoder->row, 0);
	fleet_put_length(&encoder->row, encoder->path.count);
	for (size_t i = encoder->path.count; i--;)
		fleet_put_number(&encoder->row, frame_ids[encoder->path.items[i]], 8);
	return fleet_dictionary_add(&encoder->dictionaries->stacks, &encoder->row, hash);
}

static void put_task(struct fleet_encoder *encoder, uint32_t id)
{
	const struct cairn_profile *profile = encoder->profile;
	struct cairn_thread thread = { .process = CAIRN_NONE };
	if (id != CAIRN_NONE)
		thread = profile->threads.items[id];
	fleet_put_number(&encoder->row, id != CAIRN_NONE, 1);
	fleet_put_number(&encoder->row, thread.process != CAIRN_NONE, 1);
	put_string(encoder, thread.name);
	put_string(encoder, thread.process == CAIRN_NONE ? 0 : profile->processes.items[thread.process].name);
}

static struct cairn_error *encode_context(struct fleet_encoder *encoder, struct fleet_context context, uint64_t *hash)
{
	const struct cairn_event *event = &encoder->profile->events.items[context.event];
	const struct cairn_attributes *attributes = &encoder->profile->attributes.items[context.attributes];
	const struct cairn_label *tags = encoder->profile->labels.items;
	encoder->chain.count = 0;
	for (uint32_t tag = attributes->labels; tag != CAIRN_NONE; tag = tags[tag].next)
		CAIRN_TRY(cairn_vec_push(&encoder->chain, tag));
	reverse(&encoder->chain);

	struct cairn_text *row = &encoder->row;
	cairn_text_truncate(row, 0);
	put_string(encoder, event->name);
	put_string(encoder, event->unit);
	fleet_put_number(row, event->scale, 1);
	put_task(encoder, context.thread);
	fleet_put_number(row, attributes->mode, 1);
	fleet_put_number(row, attributes->state, 1);
	PUT_CHAIN(encoder, put_string(encoder, tags[id].key));
	PUT_CHAIN(encoder, put_string(encoder, tags[id].text == CAIRN_NONE ? 0 : tags[id].text));
	PUT_CHAIN(encoder, put_string(encoder, tags[id].unit));
	PUT_CHAIN(encoder, fleet_put_number(row, tags[id].text == CAIRN_NONE, 1));
	PUT_CHAIN(encoder, fleet_put_number(row, tags[id].number, 8));
	return fleet_dictionary_add(&encoder->dictionaries->contexts, row, hash);
}

struct cairn_error *fleet_encode(struct fleet_encoder *encoder, const struct cairn_sample *sample, uint64_t *stack,
				 uint64_t *context)
{
	CAIRN_TRY(cairn_vec_resize(&encoder->frame_ids, encoder->profile->locations.count, 0));
	CAIRN_TRY(cairn_vec_resize(&encoder->stack_ids, encoder->profile->stacks.nodes.count, 0));
	uint64_t *known = &encoder->stack_ids.items[sample->stack];
	if (!*known)
		CAIRN_TRY(encode_stack(encoder, sample->stack, known));
	*stack = *known;

	struct fleet_context key = { sample->event, sample->thread, sample->attributes };
	uint32_t index;
	CAIRN_TRY(cairn_table_intern(&encoder->contexts, &key, &index));
	CAIRN_TRY(cairn_vec_resize(&encoder->context_ids, encoder->contexts.count, 0));
	known = &encoder->context_ids.items[index];
	if (!*known)
		CAIRN_TRY(encode_context(encoder, key, known));
	*context = *known;
	return NULL;
}

void fleet_encoder_clear(struct fleet_encoder *encoder)
{
	cairn_vec_clear(&encoder->frame_ids);
	cairn_vec_clear(&encoder->stack_ids);
	cairn_vec_clear(&encoder->context_ids);
	cairn_table_clear(&encoder->contexts);
	cairn_vec_clear(&encoder->path);
	cairn_vec_clear(&encoder->chain);
	cairn_text_clear(&encoder->row);
}
