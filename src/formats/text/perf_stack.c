#include "formats/text/perf_stack.h"

#include "base/bounds.h"
#include "formats/text/names.h"
#include "formats/text/perf_syntax.h"

/* Where both the kernel and `perf script` stop a call chain unless told otherwise. */
#define DEFAULT_MAX_STACK 127

void cairn_script_stack_clear(struct cairn_script_stack *stack)
{
	cairn_vec_clear(&stack->frames);
	cairn_text_memo_clear(&stack->lines);
	cairn_vec_clear(&stack->entries);
	cairn_map_clear(&stack->inlined);
	for (size_t i = 0; i < CAIRN_COUNT(stack->recent); i++)
		cairn_vec_clear(&stack->recent[i]);
}

/* The outermost method of a JVM's "A::outer->B::inlined", or all of any other name. */
static struct cairn_span take_method(struct cairn_span *symbol)
{
	struct cairn_span rest = *symbol, first = cairn_take_until(&rest, "->");
	if (!cairn_span_find(first, "::") || !cairn_span_find(rest, "::") || cairn_span_ends(first, "operator")) {
		first = *symbol;
		rest.length = 0;
	}
	*symbol = rest;
	return first;
}

static struct cairn_error *jit_location(struct cairn_profile *profile, struct cairn_span symbol, uint32_t image,
					uint32_t *location)
{
	CAIRN_TRY(cairn_named_location(profile, take_method(&symbol), image, location));
	for (size_t depth = 1; symbol.length; depth++) {
		struct cairn_span name = symbol;
		if (depth + 1 < CAIRN_MAX_INLINE_DEPTH)
			name = take_method(&symbol);
		else
			symbol.length = 0;
		uint32_t inner;
		CAIRN_TRY(cairn_named_location(profile, name, image, &inner));
		CAIRN_TRY(cairn_inline_into(profile, cairn_frame_at(profile, inner), location));
	}
	return NULL;
}

/*
 * Addresses are not kept: depending on perf's version and options they are run-time addresses or file offsets,
 * and the text does not say which.
 */
static struct cairn_error *new_entry(struct cairn_profile *profile, struct cairn_span line,
				     struct cairn_script_entry *entry)
{
	struct cairn_script_frame frame;
	cairn_script_parse_frame(line, &frame);
	*entry = (struct cairn_script_entry){ .address = frame.address,
					      .mode = cairn_address_mode(frame.address),
					      .inlined = frame.inlined,
					      .has_image = frame.image.length };
	uint32_t image = CAIRN_NONE;
	enum cairn_image_kind kind = cairn_image_kind_of(frame.image);
	if (kind == CAIRN_IMAGE_FILE && entry->mode == CAIRN_MODE_KERNEL && cairn_span_starts(frame.image, "["))
		kind = CAIRN_IMAGE_MODULE;
	if (!frame.inlined)
		CAIRN_TRY(cairn_named_image(profile, frame.image, kind, &image));
	if (image != CAIRN_NONE && (kind != CAIRN_IMAGE_FILE || entry->mode != CAIRN_MODE_KERNEL))
		entry->mode = cairn_image_mode(profile, image);
	if (kind == CAIRN_IMAGE_JIT)
		return jit_location(profile, frame.symbol, image, &entry->location);
	return cairn_named_location(profile, frame.symbol, image, &entry->location);
}

struct cairn_error *cairn_script_stack_add(struct cairn_script_stack *stack, struct cairn_span line)
{
	const struct cairn_script_entry *known = cairn_script_stack_recall(stack, line);
	if (known)
		return cairn_vec_push(&stack->frames, *known);
	struct cairn_script_entry entry;
	CAIRN_TRY(new_entry(stack->profile, line, &entry));
	CAIRN_TRY(cairn_vec_push(&stack->entries, entry));
	CAIRN_TRY(cairn_text_memo_put(&stack->lines, line, (uint32_t)stack->entries.count - 1));
	return cairn_vec_push(&stack->frames, entry);
}

struct cairn_error *cairn_script_stack_place(struct cairn_script_stack *stack, struct cairn_span file, uint32_t line)
{
	if (stack->detail != CAIRN_DETAIL_ADDRESS || !file.length)
		return NULL;
	struct cairn_profile *profile = stack->profile;
	uint32_t *location = &cairn_vec_last(&stack->frames)->location;
	struct cairn_location row = profile->locations.items[*location];
	struct cairn_frame frame = profile->frames.items[row.frame];
	frame.line = line;
	CAIRN_TRY(cairn_intern_span(profile, file, &frame.file));
	CAIRN_TRY(cairn_table_intern(&profile->frames, &frame, &row.frame));
	return cairn_table_intern(&profile->locations, &row, location);
}

/* perf prints no image for an inlined call, so it takes that of the function that holds it. */
static struct cairn_error *inline_into(struct cairn_script_stack *stack, uint32_t inner, uint32_t *location)
{
	uint64_t key = cairn_pair(*location, inner);
	uint32_t known = cairn_map_get(&stack->inlined, key);
	if (known != CAIRN_NONE) {
		*location = known;
		return NULL;
	}
	struct cairn_profile *profile = stack->profile;
	struct cairn_frame frame = cairn_frame_at(profile, inner);
	struct cairn_function function = profile->functions.items[frame.function];
	function.image = profile->locations.items[*location].image;
	CAIRN_TRY(cairn_profile_function(profile, &function, &frame.function));
	CAIRN_TRY(cairn_inline_into(profile, frame, location));
	return cairn_map_put(&stack->inlined, key, *location);
}

/*
 * Merge each inlined call into the next frame at its address. One with no such frame is a real function: perf also
 * says "(inlined)" when the debug information and the symbol table name a function differently.
 */
static struct cairn_error *merge_inlined(struct cairn_script_stack *stack)
{
	struct cairn_script_entry *frames = stack->frames.items;
	size_t kept = 0;
	for (size_t first = 0, last = 0; first < stack->frames.count; first = ++last) {
		while (frames[last].inlined && last + 1 < stack->frames.count &&
		       frames[last + 1].address == frames[last].address && last - first + 1 < CAIRN_MAX_INLINE_DEPTH)
			last++;
		for (size_t inner = last; inner-- > first;)
			CAIRN_TRY(inline_into(stack, frames[inner].location, &frames[last].location));
		frames[kept++] = frames[last];
	}
	stack->frames.count = kept;
	return NULL;
}

static struct cairn_error *add_outermost(struct cairn_script_stack *stack, const char *name)
{
	struct cairn_script_entry entry = { 0 };
	CAIRN_TRY(cairn_named_location(stack->profile, cairn_span_of(name), CAIRN_NONE, &entry.location));
	return cairn_vec_push(&stack->frames, entry);
}

struct cairn_error *cairn_script_stack_finish(struct cairn_script_stack *stack, bool cut, struct cairn_sample *sample)
{
	size_t printed = stack->frames.count;
	CAIRN_TRY(cairn_check_depth(printed));
	CAIRN_TRY(merge_inlined(stack));
	stack->deepest = CAIRN_MAX(stack->deepest, stack->frames.count);
	cut |= stack->frames.count == DEFAULT_MAX_STACK && stack->deepest == DEFAULT_MAX_STACK;
	if (!printed)
		CAIRN_TRY(add_outermost(stack, CAIRN_UNKNOWN));
	if (cut)
		CAIRN_TRY(add_outermost(stack, CAIRN_TRUNCATED));

	struct cairn_stacks *stacks = &stack->profile->stacks;
	cairn_ids *recent = &stack->recent[sample->thread % CAIRN_COUNT(stack->recent)];
	const struct cairn_script_entry *frames = stack->frames.items;
	size_t count = stack->frames.count, shared = 0;
	while (shared < count && shared < recent->count &&
	       stacks->nodes.items[recent->items[shared]].key == frames[count - 1 - shared].location)
		shared++;
	CAIRN_TRY(cairn_vec_reserve(recent, count));
	sample->stack = shared ? recent->items[shared - 1] : CAIRN_ROOT;
	for (recent->count = shared; recent->count < count; recent->items[recent->count++] = sample->stack)
		CAIRN_TRY(cairn_stacks_push(stacks, &sample->stack, frames[count - 1 - recent->count].location));
	sample->attributes = frames[0].mode;
	stack->frames.count = 0;
	return NULL;
}
