#include "analysis/paths.h"

#include "analysis/preorder.h"

struct builder {
	const struct cairn_display *display;
	struct cairn_stacks tree; // in order of appearance
	/* What is known of the profile's stacks below the root that is being filled. */
	uint32_t *translated; // a node of `tree` plus one, or 0
	uint32_t *roots; // with a split, the root that `translated` was made for
	cairn_ids pending;
};

static void builder_clear(struct builder *builder)
{
	cairn_stacks_clear(&builder->tree);
	cairn_vec_clear(&builder->pending);
	free(CAIRN_MOVE(builder->translated));
	free(CAIRN_MOVE(builder->roots));
}

static struct cairn_error *push_location(struct builder *builder, uint32_t location, uint32_t *node)
{
	size_t count;
	const struct cairn_shown_frame *frames = cairn_display_frames(builder->display, location, &count);
	bool collapse = builder->display->shape.collapse_recursion;
	for (size_t i = 0; i < count; i++)
		if (!collapse || builder->tree.nodes.items[*node].key != frames[i].function)
			CAIRN_TRY(cairn_stacks_push(&builder->tree, node, frames[i].function));
	return NULL;
}

/* Move *@node from the root of @stack to its end. */
static struct cairn_error *translate(struct builder *builder, uint32_t stack, uint32_t *node)
{
	const struct cairn_stack_node *nodes = builder->display->profile->stacks.nodes.items;
	uint32_t root = *node;
	for (; stack != CAIRN_ROOT; stack = nodes[stack].parent) {
		if (builder->translated[stack] && (!builder->roots || builder->roots[stack] == root)) {
			*node = builder->translated[stack] - 1;
			break;
		}
		CAIRN_TRY(cairn_vec_push(&builder->pending, stack));
	}
	while (builder->pending.count) {
		stack = builder->pending.items[--builder->pending.count];
		CAIRN_TRY(push_location(builder, nodes[stack].key, node));
		builder->translated[stack] = *node + 1;
		if (builder->roots)
			builder->roots[stack] = root;
	}
	return NULL;
}

static struct cairn_error *place_sample(struct builder *builder, const struct cairn_sample *sample, uint32_t *node)
{
	const struct cairn_display *display = builder->display;
	*node = CAIRN_ROOT;
	if (display->shape.split)
		CAIRN_TRY(cairn_stacks_push(&builder->tree, node, cairn_display_split(display, sample)));
	CAIRN_TRY(translate(builder, sample->stack, node));
	return *node == CAIRN_ROOT ? cairn_stacks_push(&builder->tree, node, display->no_frames) : NULL;
}

/* Samples are taken owner by owner, so that a stack is translated only once for each. */
static struct cairn_error *place_split_samples(struct builder *builder, struct cairn_paths *paths)
{
	const struct cairn_display *display = builder->display;
	const struct cairn_profile *profile = display->profile;
	CAIRN_AUTO_VEC cairn_ids first = { 0 };
	CAIRN_TRY(cairn_vec_resize(&first, display->functions.count, 0xff));
	CAIRN_TRY_ALLOC(builder->roots, profile->stacks.nodes.count);
	// Until a sample is placed, its entry links to the next of the same owner.
	for (size_t i = profile->samples.count; i-- > 0;) {
		if (!paths->selection->keep[i])
			continue;
		uint32_t *head = &first.items[cairn_display_split(display, &profile->samples.items[i])];
		paths->of_sample[i] = *head;
		*head = (uint32_t)i;
	}
	CAIRN_VEC_EACH(head, &first) {
		for (uint32_t i = *head, next; i != CAIRN_NONE; i = next) {
			next = paths->of_sample[i];
			CAIRN_TRY(place_sample(builder, &profile->samples.items[i], &paths->of_sample[i]));
		}
	}
	return NULL;
}

static struct cairn_error *place_samples(struct builder *builder, struct cairn_paths *paths)
{
	const struct cairn_profile *profile = paths->selection->profile;
	if (profile->samples.count >= CAIRN_NONE)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than 4 billion samples");
	CAIRN_TRY_ALLOC(paths->of_sample, profile->samples.count);
	memset(paths->of_sample, 0xff, profile->samples.count * sizeof(*paths->of_sample));
	CAIRN_TRY_ALLOC(builder->translated, profile->stacks.nodes.count);
	CAIRN_TRY(cairn_stacks_reset(&builder->tree));
	if (builder->display->shape.split)
		return place_split_samples(builder, paths);
	for (size_t i = 0; i < profile->samples.count; i++)
		if (paths->selection->keep[i])
			CAIRN_TRY(place_sample(builder, &profile->samples.items[i], &paths->of_sample[i]));
	return NULL;
}

static struct cairn_error *renumber(struct cairn_paths *paths, const struct cairn_stack_node *nodes)
{
	CAIRN_AUTO_FREE uint32_t *positions = NULL, *ends = NULL;
	CAIRN_TRY_ALLOC(positions, paths->count);
	CAIRN_TRY_ALLOC(ends, paths->count);
	CAIRN_TRY_ALLOC(paths->nodes, paths->count);
	CAIRN_TRY_ALLOC(paths->end, paths->count);
	cairn_preorder(nodes, paths->count, positions, ends);
	for (size_t i = 0; i < paths->count; i++) {
		uint32_t parent = i == CAIRN_ROOT ? CAIRN_NONE : positions[nodes[i].parent];
		paths->nodes[positions[i]] = (struct cairn_stack_node){ parent, nodes[i].key };
		paths->end[positions[i]] = ends[i];
	}
	for (size_t i = 0; i < paths->selection->profile->samples.count; i++)
		if (paths->of_sample[i] != CAIRN_NONE)
			paths->of_sample[i] = positions[paths->of_sample[i]];
	return NULL;
}

static struct cairn_error *build(struct cairn_paths *paths)
{
	CAIRN_SCOPED(builder) builder = { .display = paths->selection->display };
	CAIRN_TRY(place_samples(&builder, paths));
	paths->count = builder.tree.nodes.count;
	CAIRN_AUTO_FREE struct cairn_stack_node *nodes = CAIRN_MOVE(builder.tree.nodes.items);
	builder_clear(&builder); // now, to lower the peak
	return renumber(paths, nodes);
}

struct cairn_error *cairn_paths_init(struct cairn_paths *paths, const struct cairn_selection *selection)
{
	*paths = (struct cairn_paths){ .selection = selection };
	CAIRN_TRY(build(paths));
	CAIRN_TRY_ALLOC(paths->total, paths->count);
	if (selection->total.weight != (int64_t)selection->magnitude)
		CAIRN_TRY_ALLOC(paths->magnitude, paths->count);

	for (size_t i = 0; i < selection->profile->samples.count; i++) {
		const struct cairn_sample *sample = &selection->profile->samples.items[i];
		if (!selection->keep[i])
			continue;
		cairn_cost_add(&paths->total[paths->of_sample[i]], cairn_sample_cost(sample));
		if (paths->magnitude)
			paths->magnitude[paths->of_sample[i]] += cairn_magnitude(sample->weight);
	}
	for (size_t i = paths->count - 1; i > 0; i--) {
		cairn_cost_add(&paths->total[paths->nodes[i].parent], paths->total[i]);
		if (paths->magnitude)
			paths->magnitude[paths->nodes[i].parent] += paths->magnitude[i];
	}
	return NULL;
}

void cairn_paths_clear(struct cairn_paths *paths)
{
	free(paths->nodes);
	free(paths->end);
	free(paths->total);
	free(paths->magnitude);
	free(paths->of_sample);
	free(paths->calls);
	free(paths->first_call);
	*paths = (struct cairn_paths){ 0 };
}

struct cairn_error *cairn_paths_index(struct cairn_paths *paths)
{
	size_t functions = paths->selection->display->functions.count;
	CAIRN_TRY_ALLOC(paths->first_call, functions + 1);
	CAIRN_TRY_ALLOC(paths->calls, paths->count);
	for (size_t node = 1; node < paths->count; node++)
		paths->first_call[paths->nodes[node].key]++;
	for (size_t function = 1; function <= functions; function++)
		paths->first_call[function] += paths->first_call[function - 1];
	for (size_t node = paths->count - 1; node > 0; node--)
		paths->calls[--paths->first_call[paths->nodes[node].key]] = (uint32_t)node;
	return NULL;
}

struct cairn_error *cairn_paths_calls(const struct cairn_paths *paths, uint32_t function, cairn_ids *calls)
{
	calls->count = 0;
	if (function == CAIRN_NONE)
		return cairn_vec_push(calls, CAIRN_ROOT);
	if (paths->calls)
		return cairn_vec_append(calls, paths->calls + paths->first_call[function],
					paths->first_call[function + 1] - paths->first_call[function]);
	for (uint32_t node = 1; node < paths->count; node++)
		if (paths->nodes[node].key == function)
			CAIRN_TRY(cairn_vec_push(calls, node));
	return NULL;
}

struct cairn_cost cairn_paths_self(const struct cairn_paths *paths, uint32_t node)
{
	struct cairn_cost self = paths->total[node];
	CAIRN_EACH_CHILD(child, paths, node)
		cairn_cost_subtract(&self, paths->total[child]);
	return self;
}

struct cairn_error *cairn_paths_functions(const struct cairn_paths *paths, uint32_t node, cairn_ids *functions)
{
	return cairn_stacks_keys(&(struct cairn_stacks){ .nodes.items = paths->nodes }, node, functions);
}

static int compare_edges(const void *left, const void *right)
{
	const struct cairn_edge *a = left, *b = right;
	int order = cairn_cost_compare(a->cost, b->cost);
	return order ? order : CAIRN_COMPARE(cairn_pair(a->caller, a->callee), cairn_pair(b->caller, b->callee));
}

void cairn_edges_sort(cairn_edges *edges)
{
	cairn_vec_sort(edges, compare_edges);
}

struct cairn_error *cairn_paths_edges(const struct cairn_paths *paths, uint32_t caller, uint32_t callee,
				      cairn_edges *edges)
{
	CAIRN_SCOPED(cairn_map) index = { 0 };
	CAIRN_AUTO_VEC cairn_ids counted_until = { 0 };
	CAIRN_AUTO_VEC cairn_ids calls = { 0 };
	edges->count = 0;
	CAIRN_TRY(cairn_paths_calls(paths, callee, &calls));
	size_t count = callee == CAIRN_NONE ? paths->count - 1 : calls.count;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t node = callee == CAIRN_NONE ? i + 1 : calls.items[i];
		cairn_paths_prefetch(paths, &calls, i);
		struct cairn_edge edge = { paths->nodes[paths->nodes[node].parent].key, paths->nodes[node].key };
		if (caller != CAIRN_NONE && edge.caller != caller)
			continue;
		uint32_t id = cairn_map_get(&index, cairn_pair(edge.caller, edge.callee));
		if (id == CAIRN_NONE) {
			id = (uint32_t)edges->count;
			CAIRN_TRY(cairn_map_put(&index, cairn_pair(edge.caller, edge.callee), id));
			CAIRN_TRY(cairn_vec_push(edges, edge));
			CAIRN_TRY(cairn_vec_push(&counted_until, 0));
		}
		if (node >= counted_until.items[id]) {
			counted_until.items[id] = paths->end[node];
			cairn_cost_add(&edges->items[id].cost, paths->total[node]);
		}
	}
	cairn_edges_sort(edges);
	return NULL;
}
