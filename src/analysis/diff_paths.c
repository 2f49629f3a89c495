/* The call path that carries a function's change: from it outwards, each time to the caller with most of the change. */
#include "analysis/diff.h"

#define MAX_CALLERS 256

/* A sample in a changed function, followed outwards. */
struct strand {
	uint32_t change; // index
	uint32_t node;
	double part; // of the function's change; negative where it goes the other way
};
typedef CAIRN_VEC(struct strand) strands;

/* Move each strand to its caller and return the caller with the greatest sum of parts. @sums is left zeroed. */
static uint32_t step_out(const struct cairn_diff *diff, struct strand *list, size_t count, double *sums,
			 double *best_sum)
{
	for (size_t i = 0; i < count; i++) {
		list[i].node = diff->runs->profile->stacks.nodes.items[list[i].node].parent;
		sums[cairn_diff_function_at(diff, list[i].node)] += list[i].part;
	}
	uint32_t best = CAIRN_NONE;
	*best_sum = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t function = cairn_diff_function_at(diff, list[i].node);
		if (sums[function] > *best_sum) {
			*best_sum = sums[function];
			best = function;
		}
		sums[function] = 0;
	}
	return best;
}

static struct cairn_error *follow(struct cairn_diff *diff, struct cairn_change *change, struct strand *list,
				  size_t count, double *sums)
{
	change->first_caller = diff->callers.count;
	change->carried = 1;
	while (change->caller_count < MAX_CALLERS) {
		double carried;
		uint32_t caller = step_out(diff, list, count, sums, &carried);
		// The direct caller with the largest part is worth knowing even when it has less than half.
		if (caller == CAIRN_NONE ||
		    (change->caller_count && carried <= 0.5 && carried < change->carried * 0.99))
			break;
		if ((change->path_is_whole = caller == diff->display.no_frames))
			break;
		CAIRN_TRY(cairn_vec_push(&diff->callers, caller));
		change->caller_count++;
		// Where other paths moved the other way, this one has all of the change and more.
		change->carried = CAIRN_MIN(carried, 1);
		size_t kept = 0;
		for (size_t i = 0; i < count; i++)
			if (cairn_diff_function_at(diff, list[i].node) == caller)
				list[kept++] = list[i];
		count = kept;
	}
	return NULL;
}

/* Where the path of a sample at @node starts. That of a wait skips the system's code, which all waits share. */
static uint32_t path_start(const struct cairn_diff *diff, uint32_t node)
{
	const struct cairn_stack_node *nodes = diff->runs->profile->stacks.nodes.items;
	const char *waiter = cairn_runs_waiter(cairn_display_name(&diff->display, cairn_diff_function_at(diff, node)));
	for (uint32_t at = node; waiter && at != CAIRN_ROOT; at = nodes[at].parent)
		if (strcmp(cairn_display_name(&diff->display, cairn_diff_function_at(diff, nodes[at].parent)),
			   waiter) == 0)
			return at;
	return node;
}

static int compare_strands(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;
	int order = CAIRN_COMPARE(a->change, b->change);
	order = order ? order : CAIRN_COMPARE(a->node, b->node);
	return order ? order : CAIRN_COMPARE(a->part, b->part);
}

struct cairn_error *cairn_diff_find_paths(struct cairn_diff *diff)
{
	CAIRN_AUTO_VEC cairn_ids change_of = { 0 };
	CAIRN_TRY(cairn_vec_resize(&change_of, diff->display.functions.count, 0xff));
	for (uint32_t i = 0; i < diff->flagged; i++)
		change_of.items[diff->changes.items[i].function] = i;

	CAIRN_AUTO_VEC strands all = { 0 };
	CAIRN_VEC_EACH(sample, &diff->runs->profile->samples) {
		uint32_t index = change_of.items[cairn_diff_function_at(diff, sample->stack)];
		if (index == CAIRN_NONE)
			continue;
		double part = (double)sample->weight * diff->factors[sample->thread] /
			      cairn_change_size(&diff->changes.items[index]);
		bool is_after = diff->runs->list.items[sample->thread].side == CAIRN_AFTER;
		CAIRN_TRY(cairn_vec_push(
			&all, (struct strand){ index, path_start(diff, sample->stack), is_after ? part : -part }));
	}
	cairn_vec_sort(&all, compare_strands);

	CAIRN_AUTO_FREE double *sums = NULL;
	CAIRN_TRY_ALLOC(sums, diff->display.functions.count);
	for (size_t first = 0, next = 0; first < all.count; first = next) {
		while (next < all.count && all.items[next].change == all.items[first].change)
			next++;
		CAIRN_TRY(follow(diff, &diff->changes.items[all.items[first].change], all.items + first, next - first,
				 sums));
	}
	return NULL;
}
