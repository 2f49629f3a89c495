/* The code does not say where an indirect call leads, but the stacks do. */
#include "analysis/annotation.h"
#include "analysis/preorder.h"
#include "analysis/remarks.h"

#define MAX_NAMED 3

struct target {
	uint32_t call; // an instruction
	uint32_t callee; // in the display
	struct cairn_cost cost;
	uint32_t counted_until; // in preorder, so that a recursion counts a sample once
};

struct finder {
	struct cairn_map calls; // location to instruction
	struct cairn_map index; // (call, callee) to target
	CAIRN_VEC(struct target) targets;
	struct cairn_stacks tree; // the stacks with nothing but targets in them
	uint32_t *of_stack; // nodes of that tree
};

static void finder_clear(struct finder *finder)
{
	cairn_map_clear(&finder->calls);
	cairn_map_clear(&finder->index);
	cairn_vec_clear(&finder->targets);
	cairn_stacks_clear(&finder->tree);
	free(finder->of_stack);
}

static struct cairn_error *find_targets(struct finder *finder, const struct cairn_display *display)
{
	const struct cairn_profile *profile = display->profile;
	const struct cairn_stack_node *nodes = profile->stacks.nodes.items;
	CAIRN_TRY(cairn_stacks_reset(&finder->tree));
	CAIRN_TRY_ALLOC(finder->of_stack, profile->stacks.nodes.count);
	for (size_t node = 1; node < profile->stacks.nodes.count; node++) {
		finder->of_stack[node] = finder->of_stack[nodes[node].parent];
		uint32_t call = cairn_map_get(&finder->calls, nodes[nodes[node].parent].key);
		if (call == CAIRN_NONE)
			continue;
		uint32_t host = cairn_location_host(profile, &profile->locations.items[nodes[node].key]);
		uint32_t callee = display->of_function[host];
		uint32_t target = cairn_map_get(&finder->index, cairn_pair(call, callee));
		if (target == CAIRN_NONE) {
			target = (uint32_t)finder->targets.count;
			CAIRN_TRY(cairn_map_put(&finder->index, cairn_pair(call, callee), target));
			CAIRN_TRY(cairn_vec_push(&finder->targets, (struct target){ call, callee }));
		}
		CAIRN_TRY(cairn_stacks_push(&finder->tree, &finder->of_stack[node], target));
	}
	return NULL;
}

static struct cairn_error *add_costs(struct finder *finder, const struct cairn_selection *selection)
{
	const struct cairn_stack_node *nodes = finder->tree.nodes.items;
	size_t count = finder->tree.nodes.count;
	CAIRN_AUTO_FREE uint32_t *positions = NULL, *ends = NULL, *order = NULL;
	CAIRN_AUTO_FREE struct cairn_cost *totals = NULL;
	CAIRN_TRY_ALLOC(positions, count);
	CAIRN_TRY_ALLOC(ends, count);
	CAIRN_TRY_ALLOC(order, count);
	CAIRN_TRY_ALLOC(totals, count);
	cairn_preorder(nodes, count, positions, ends);
	CAIRN_EACH_SELECTED(sample, selection)
		cairn_cost_add(&totals[finder->of_stack[sample->stack]], cairn_sample_cost(sample));
	for (size_t node = count - 1; node > 0; node--) {
		cairn_cost_add(&totals[nodes[node].parent], totals[node]);
		order[positions[node]] = (uint32_t)node;
	}
	for (size_t position = 1; position < count; position++) {
		struct target *target = &finder->targets.items[nodes[order[position]].key];
		if (position >= target->counted_until) {
			target->counted_until = ends[order[position]];
			cairn_cost_add(&target->cost, totals[order[position]]);
		}
	}
	return NULL;
}

static int compare_targets(const void *left, const void *right)
{
	const struct target *a = left, *b = right;
	int order = CAIRN_COMPARE(a->call, b->call);
	order = order ? order : cairn_cost_compare(a->cost, b->cost);
	return order ? order : CAIRN_COMPARE(a->callee, b->callee);
}

/* Name the dearest of the @count sorted @targets of one call. */
static struct cairn_error *name_call(struct cairn_annotation *annotation, const struct target *targets, size_t count)
{
	const struct cairn_display *display = annotation->selection->display;
	CAIRN_SCOPED(cairn_text) names = { 0 };
	if (cairn_cost_is_zero(targets->cost))
		return NULL;
	for (size_t i = 0; i < count && i <= MAX_NAMED && !cairn_cost_is_zero(targets[i].cost); i++)
		cairn_text_printf(&names, "%s%s", i ? ", " : "",
				  i < MAX_NAMED ? cairn_display_name(display, targets[i].callee) : "...");
	return cairn_keep_text(&annotation->strings, &names, &annotation->instructions.items[targets->call].target);
}

struct cairn_error *cairn_annotation_name_targets(struct cairn_annotation *annotation,
						  const cairn_occurrences *occurrences)
{
	const struct cairn_selection *selection = annotation->selection;
	CAIRN_SCOPED(finder) finder = { 0 };
	CAIRN_VEC_EACH(occurrence, occurrences)
		if (!annotation->instructions.items[occurrence->key].target &&
		    (selection->profile->locations.items[occurrence->location].flags & CAIRN_LOCATION_RETURN))
			CAIRN_TRY(cairn_map_put(&finder.calls, occurrence->location, occurrence->key));
	if (!finder.calls.count)
		return NULL;
	CAIRN_TRY(find_targets(&finder, selection->display));
	CAIRN_TRY(add_costs(&finder, selection));
	cairn_vec_sort(&finder.targets, compare_targets);
	const struct target *targets = finder.targets.items;
	for (size_t first = 0, next = 0; first < finder.targets.count; first = next) {
		while (next < finder.targets.count && targets[next].call == targets[first].call)
			next++;
		CAIRN_TRY(name_call(annotation, targets + first, next - first));
	}
	return NULL;
}
