#include "analysis/tree.h"

/* Samples that have come to one node of the paths. */
struct cairn_strand {
	struct cairn_cost cost;
	uint64_t magnitude;
	uint32_t at;
	uint32_t function; // of that node, once the strand has moved there
};

static struct cairn_strand whole_subtree(const struct cairn_paths *paths, uint32_t node)
{
	return (struct cairn_strand){ paths->total[node], cairn_paths_magnitude(paths, node), node,
				      paths->nodes[node].key };
}

static struct cairn_error *add_sampled_nodes(struct cairn_tree *tree)
{
	const struct cairn_paths *paths = tree->paths;
	for (uint32_t node = 1; node < paths->count; node++) {
		struct cairn_strand strand = whole_subtree(paths, node);
		CAIRN_EACH_CHILD(child, paths, node) {
			cairn_cost_subtract(&strand.cost, paths->total[child]);
			strand.magnitude -= cairn_paths_magnitude(paths, child);
		}
		if (strand.magnitude || strand.cost.count)
			CAIRN_TRY(cairn_vec_push(&tree->moved, strand));
	}
	return NULL;
}

struct cairn_error *cairn_tree_init(struct cairn_tree *tree, const struct cairn_paths *paths,
				    enum cairn_direction direction, uint32_t function)
{
	*tree = (struct cairn_tree){ .paths = paths, .direction = direction };
	CAIRN_TRY_ALLOC(tree->child_of_function, paths->selection->display->functions.count);
	struct cairn_tree_node root = { .function = function, .parent = CAIRN_NONE };
	CAIRN_AUTO_VEC cairn_ids calls = { 0 };
	CAIRN_TRY(cairn_paths_calls(paths, function, &calls));
	for (uint32_t i = 0, counted_until = 0; i < calls.count; i++) {
		uint32_t node = calls.items[i];
		cairn_paths_prefetch(paths, &calls, i);
		if (node < counted_until)
			continue;
		CAIRN_TRY(cairn_vec_push(&tree->strands, whole_subtree(paths, node)));
		cairn_cost_add(&root.total, paths->total[node]);
		root.magnitude += cairn_paths_magnitude(paths, node);
		root.strand_count++;
		counted_until = paths->end[node];
	}
	return cairn_vec_push(&tree->nodes, root);
}

void cairn_tree_clear(struct cairn_tree *tree)
{
	cairn_vec_clear(&tree->nodes);
	cairn_vec_clear(&tree->strands);
	cairn_vec_clear(&tree->moved);
	free(tree->child_of_function);
	*tree = (struct cairn_tree){ 0 };
}

/* Fill `moved` with the strands of @node, each one frame further on. */
static struct cairn_error *advance(struct cairn_tree *tree, const struct cairn_tree_node *node)
{
	const struct cairn_paths *paths = tree->paths;
	tree->moved.count = 0;
	if (tree->direction == CAIRN_CALLERS && node->function == CAIRN_NONE)
		return add_sampled_nodes(tree);
	for (uint32_t i = 0; i < node->strand_count; i++) {
		struct cairn_strand strand = tree->strands.items[node->first_strand + i];
		if (tree->direction == CAIRN_CALLEES) {
			CAIRN_EACH_CHILD(child, paths, strand.at)
				CAIRN_TRY(cairn_vec_push(&tree->moved, whole_subtree(paths, child)));
		} else if ((strand.at = paths->nodes[strand.at].parent) != CAIRN_ROOT) {
			strand.function = paths->nodes[strand.at].key;
			CAIRN_TRY(cairn_vec_push(&tree->moved, strand));
		}
	}
	return NULL;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct cairn_tree_node *a = left, *b = right;
	int order = CAIRN_COMPARE(b->magnitude, a->magnitude);
	order = order ? order : CAIRN_COMPARE(b->total.count, a->total.count);
	return order ? order : CAIRN_COMPARE(a->function, b->function);
}

/* Add a child of @parent for each function among the moved strands, and hand the strands out from @place on. */
static void add_children(struct cairn_tree *tree, uint32_t parent, uint32_t place)
{
	struct cairn_tree_node *nodes = tree->nodes.items;
	size_t first = tree->nodes.count;
	CAIRN_VEC_EACH(strand, &tree->moved) {
		uint32_t *child = &tree->child_of_function[strand->function];
		if (!*child) {
			*child = (uint32_t)tree->nodes.count++;
			nodes[*child] = (struct cairn_tree_node){ .function = strand->function,
								  .parent = parent,
								  .depth = nodes[parent].depth + 1 };
		}
		cairn_cost_add(&nodes[*child].total, strand->cost);
		nodes[*child].magnitude += strand->magnitude;
		nodes[*child].strand_count++;
	}
	nodes[parent].self = nodes[parent].total;
	for (size_t child = first; child < tree->nodes.count; child++) {
		nodes[child].first_strand = place += nodes[child].strand_count;
		cairn_cost_subtract(&nodes[parent].self, nodes[child].total);
	}
	for (size_t i = tree->moved.count; i-- > 0;) {
		const struct cairn_strand *strand = &tree->moved.items[i];
		tree->strands.items[--nodes[tree->child_of_function[strand->function]].first_strand] = *strand;
	}
	for (size_t child = first; child < tree->nodes.count; child++)
		tree->child_of_function[nodes[child].function] = 0;
	nodes[parent].first_child = (uint32_t)first;
	nodes[parent].child_count = (uint32_t)(tree->nodes.count - first);
	nodes[parent].is_open = true;
	qsort(nodes + first, nodes[parent].child_count, sizeof(*nodes), compare_nodes);
}

struct cairn_error *cairn_tree_open(struct cairn_tree *tree, uint32_t node)
{
	struct cairn_tree_node parent = tree->nodes.items[node];
	if (parent.is_open)
		return NULL;
	CAIRN_TRY(advance(tree, &parent));
	size_t most_children = CAIRN_MIN(tree->moved.count, tree->paths->selection->display->functions.count);
	if (tree->nodes.count + most_children >= CAIRN_NONE)
		return cairn_error_new(CAIRN_ERROR_DATA, "the tree has more than 4 billion nodes");
	CAIRN_TRY(cairn_vec_reserve(&tree->nodes, tree->nodes.count + most_children));

	// An open node needs its strands no more, so its children take their place if they fit.
	size_t place = parent.first_strand;
	if (tree->moved.count > parent.strand_count) {
		place = tree->strands.count;
		CAIRN_TRY(cairn_vec_reserve(&tree->strands, place + tree->moved.count));
		tree->strands.count += tree->moved.count;
	}
	add_children(tree, node, (uint32_t)place);
	return NULL;
}

static bool is_kept(const struct cairn_tree_node *node, const struct cairn_pruning *pruning)
{
	return node->magnitude >= pruning->min_magnitude && (!pruning->max_depth || node->depth <= pruning->max_depth);
}

/* The node after @node in preorder among those that @pruning keeps, or CAIRN_NONE. Only open nodes are entered. */
static uint32_t next_node(const struct cairn_tree *tree, uint32_t node, const struct cairn_pruning *pruning)
{
	const struct cairn_tree_node *nodes = tree->nodes.items;
	if (nodes[node].child_count && is_kept(&nodes[nodes[node].first_child], pruning))
		return nodes[node].first_child;
	for (; node != CAIRN_ROOT; node = nodes[node].parent) {
		const struct cairn_tree_node *parent = &nodes[nodes[node].parent];
		if (node + 1 < parent->first_child + parent->child_count && is_kept(&nodes[node + 1], pruning))
			return node + 1;
	}
	return CAIRN_NONE;
}

struct cairn_error *cairn_tree_grow(struct cairn_tree *tree, const struct cairn_pruning *pruning)
{
	for (uint32_t node = CAIRN_ROOT; node != CAIRN_NONE; node = next_node(tree, node, pruning))
		CAIRN_TRY(cairn_tree_open(tree, node));
	return NULL;
}

struct cairn_error *cairn_tree_step(struct cairn_tree *tree, uint32_t *node, const struct cairn_pruning *pruning)
{
	*node = *node == CAIRN_NONE ? CAIRN_ROOT : next_node(tree, *node, pruning);
	if (*node == CAIRN_NONE)
		return NULL;
	// Whatever was made after this node's siblings lies below those that the walk has left.
	if (*node != CAIRN_ROOT && !tree->nodes.items[*node].is_open) {
		const struct cairn_tree_node *parent = &tree->nodes.items[tree->nodes.items[*node].parent];
		tree->nodes.count = parent->first_child + parent->child_count;
	}
	return cairn_tree_open(tree, *node);
}
