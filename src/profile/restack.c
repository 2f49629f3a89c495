#include "profile/restack.h"

#include <inttypes.h>

#include "base/text.h"

/* Replace *@id by a location whose function is just its address, in place of all that is inlined there. */
static struct cairn_error *name_leaf(struct cairn_profile *profile, enum cairn_leaf_names style, uint32_t *id)
{
	struct cairn_location location = profile->locations.items[*id];
	if (!(location.flags & CAIRN_LOCATION_HAS_ADDRESS))
		return NULL;
	const struct cairn_frame *frame = &profile->frames.items[location.frame];
	while (frame->outer != CAIRN_NONE)
		frame = &profile->frames.items[frame->outer];
	struct cairn_function function = profile->functions.items[frame->function];

	CAIRN_SCOPED(cairn_text) name = { 0 };
	bool by_offset = style == CAIRN_LEAVES_BY_OFFSET && function.end && location.address >= function.start;
	cairn_text_printf(&name, "%s%c0x%" PRIx64, cairn_profile_text(profile, function.name), by_offset ? '+' : '@',
			  location.address - (by_offset ? function.start : 0));
	CAIRN_TRY(cairn_text_error(&name));
	CAIRN_TRY(cairn_profile_string(profile, cairn_text_get(&name), &function.symbol));
	function.name = function.symbol;
	uint32_t row;
	CAIRN_TRY(cairn_profile_function(profile, &function, &row));
	CAIRN_TRY(cairn_profile_plain_frame(profile, row, &location.frame));
	return cairn_table_intern(&profile->locations, &location, id);
}

static struct cairn_error *restack(struct cairn_profile *profile, const struct cairn_restack *options, cairn_ids *keys,
				   uint32_t *stack)
{
	// Without a limit, all but the leaf stays where it is.
	keys->count = 0;
	for (size_t wanted = options->depth ?: 1; *stack != CAIRN_ROOT && keys->count < wanted;) {
		struct cairn_stack_node node = profile->stacks.nodes.items[*stack];
		CAIRN_TRY(cairn_vec_push(keys, node.key));
		*stack = node.parent;
	}
	if (options->depth)
		*stack = CAIRN_ROOT;
	if (options->leaves && keys->count)
		CAIRN_TRY(name_leaf(profile, options->leaves, &keys->items[0]));
	while (keys->count)
		CAIRN_TRY(cairn_stacks_push(&profile->stacks, stack, keys->items[--keys->count]));
	return NULL;
}

struct cairn_error *cairn_profile_restack(struct cairn_profile *profile, const struct cairn_restack *options)
{
	if (!options->depth && !options->leaves)
		return NULL;
	CAIRN_AUTO_VEC cairn_ids replacements = { 0 };
	CAIRN_AUTO_VEC cairn_ids keys = { 0 };
	CAIRN_TRY(cairn_vec_resize(&replacements, profile->stacks.nodes.count, 0xff));
	CAIRN_VEC_EACH(sample, &profile->samples) {
		uint32_t *replacement = &replacements.items[sample->stack];
		if (*replacement == CAIRN_NONE) {
			*replacement = sample->stack;
			CAIRN_TRY(restack(profile, options, &keys, replacement));
		}
		sample->stack = *replacement;
	}
	return NULL;
}
