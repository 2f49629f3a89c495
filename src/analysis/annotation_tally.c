/*
 * With all other functions left out, the stacks shrink to a small tree of one function's frames. That takes a
 * single pass over the stack table, and every tally by line or instruction then needs only the small tree.
 */
#include "analysis/annotation.h"
#include "analysis/preorder.h"

/* Added to a node of the small tree where the stack's innermost shown frame is another function's. */
#define ELSEWHERE (UINT32_C(1) << 31)

enum content {
	HIDDEN,
	OTHERS,
	OCCURS,
};

struct projection {
	struct cairn_stacks tree;
	uint32_t *of_stack;
};

static void projection_clear(struct projection *projection)
{
	cairn_stacks_clear(&projection->tree);
	free(projection->of_stack);
}

static struct cairn_error *push_frames(struct cairn_stacks *tree, const uint32_t *keys, size_t count, uint32_t *node)
{
	for (size_t i = 0; i < count; i++) {
		*node &= ~ELSEWHERE;
		if (keys[i] == CAIRN_NONE)
			*node |= ELSEWHERE;
		else if (tree->nodes.items[*node].key != keys[i])
			CAIRN_TRY(cairn_stacks_push(tree, node, keys[i]));
	}
	return tree->nodes.count < ELSEWHERE ? NULL : cairn_error_new(CAIRN_ERROR_DATA, "more than 2 billion calls");
}

static struct cairn_error *project(struct projection *projection, const struct cairn_display *display,
				   const cairn_occurrences *occurrences)
{
	const struct cairn_profile *profile = display->profile;
	const uint32_t *first = display->first_frame;
	CAIRN_AUTO_VEC cairn_ids keys = { 0 };
	CAIRN_AUTO_FREE uint8_t *contents = NULL;
	CAIRN_TRY(cairn_vec_resize(&keys, display->frames.count, 0xff));
	CAIRN_TRY_ALLOC(contents, profile->locations.count);
	for (size_t location = 0; location < profile->locations.count; location++)
		contents[location] = first[location + 1] > first[location] ? OTHERS : HIDDEN;
	CAIRN_VEC_EACH(occurrence, occurrences) {
		keys.items[occurrence->frame] = occurrence->frame;
		contents[occurrence->location] = OCCURS;
	}

	CAIRN_TRY(cairn_stacks_reset(&projection->tree));
	CAIRN_TRY_ALLOC(projection->of_stack, profile->stacks.nodes.count);
	uint32_t *of_stack = projection->of_stack;
	of_stack[CAIRN_ROOT] = CAIRN_ROOT | ELSEWHERE;
	for (size_t stack = 1; stack < profile->stacks.nodes.count; stack++) {
		struct cairn_stack_node at = profile->stacks.nodes.items[stack];
		of_stack[stack] = of_stack[at.parent] | (contents[at.key] == OTHERS ? ELSEWHERE : 0);
		if (contents[at.key] == OCCURS)
			CAIRN_TRY(push_frames(&projection->tree, keys.items + first[at.key],
					      first[at.key + 1] - first[at.key], &of_stack[stack]));
	}
	return NULL;
}

static struct cairn_error *order_calls(const struct cairn_selection *selection, const struct projection *projection,
				       cairn_own_calls *calls)
{
	const struct cairn_stack_node *nodes = projection->tree.nodes.items;
	size_t count = projection->tree.nodes.count;
	CAIRN_AUTO_FREE uint32_t *positions = NULL, *ends = NULL;
	CAIRN_TRY_ALLOC(positions, count);
	CAIRN_TRY_ALLOC(ends, count);
	CAIRN_TRY(cairn_vec_resize(calls, count, 0));
	cairn_preorder(nodes, count, positions, ends);
	CAIRN_EACH_SELECTED(sample, selection) {
		uint32_t node = projection->of_stack[sample->stack];
		struct cairn_tally *cost = &calls->items[positions[node & ~ELSEWHERE]].cost;
		cairn_cost_add(&cost->total, cairn_sample_cost(sample));
		if (!(node & ELSEWHERE))
			cairn_cost_add(&cost->self, cairn_sample_cost(sample));
	}
	for (size_t node = count - 1; node > 0; node--) {
		struct cairn_own_call *call = &calls->items[positions[node]];
		call->frame = nodes[node].key;
		call->end = ends[node];
		cairn_cost_add(&calls->items[positions[nodes[node].parent]].cost.total, call->cost.total);
	}
	return NULL;
}

struct cairn_error *cairn_annotation_gather(struct cairn_annotation *annotation, const cairn_occurrences *occurrences)
{
	CAIRN_SCOPED(projection) projection = { 0 };
	CAIRN_TRY(project(&projection, annotation->selection->display, occurrences));
	return order_calls(annotation->selection, &projection, &annotation->calls);
}

struct cairn_error *cairn_annotation_tally(const struct cairn_annotation *annotation,
					   const cairn_occurrences *occurrences, size_t key_count,
					   struct cairn_tally **out)
{
	CAIRN_SCOPED(cairn_map) keys = { 0 };
	CAIRN_AUTO_FREE struct cairn_tally *tallies = NULL;
	CAIRN_AUTO_FREE uint32_t *counted_until = NULL;
	CAIRN_TRY_ALLOC(tallies, key_count + 1);
	CAIRN_TRY_ALLOC(counted_until, key_count + 1);
	CAIRN_VEC_EACH(occurrence, occurrences)
		CAIRN_TRY(cairn_map_put(&keys, occurrence->frame, occurrence->key));
	for (size_t position = 1; position < annotation->calls.count; position++) {
		const struct cairn_own_call *call = &annotation->calls.items[position];
		uint32_t key = cairn_map_get(&keys, call->frame);
		if (key == CAIRN_NONE)
			continue;
		cairn_cost_add(&tallies[key].self, call->cost.self);
		if (position >= counted_until[key]) {
			counted_until[key] = call->end;
			cairn_cost_add(&tallies[key].total, call->cost.total);
		}
	}
	*out = CAIRN_MOVE(tallies);
	return NULL;
}
