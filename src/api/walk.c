/* The walks of cairn_walk(). */
#include "analysis/tree.h"
#include "api/handles.h"

/* A walk is the node that it is at. */
struct cairn_node {
	const struct cairn_view *view;
	cairn_visitor *visit;
	void *context;
	bool stopped;
	cairn_ids stack; // functions, outermost first
	struct cairn_cost self, total;
};

static void cairn_node_clear(struct cairn_node *node)
{
	cairn_vec_clear(&node->stack);
}

/* Move to @function, below the first @above frames of the present stack. */
static struct cairn_error *enter(struct cairn_node *node, size_t above, uint32_t function)
{
	node->stack.count = above;
	return cairn_vec_push(&node->stack, function);
}

static void offer(struct cairn_node *node, struct cairn_cost self, struct cairn_cost total)
{
	node->self = self;
	node->total = total;
	node->stopped = node->visit(node, node->context) != 0;
}

static struct cairn_error *walk_functions(struct cairn_node *node)
{
	const struct cairn_totals *totals = &node->view->totals;
	CAIRN_SCOPED(cairn_totals) sorted = { 0 };
	CAIRN_TRY(cairn_vec_append(&sorted.rows, totals->rows.items, totals->rows.count));
	cairn_totals_sort(&sorted, CAIRN_SORT_SELF);
	for (size_t i = 0; i < sorted.rows.count && !node->stopped; i++) {
		CAIRN_TRY(enter(node, 0, sorted.rows.items[i].function));
		offer(node, sorted.rows.items[i].self, sorted.rows.items[i].total);
	}
	return NULL;
}

/* The nodes of @function, or with CAIRN_NONE those where samples end. */
static struct cairn_error *walk_paths(struct cairn_node *node, uint32_t function)
{
	const struct cairn_paths *paths = &node->view->paths;
	CAIRN_AUTO_VEC cairn_ids ancestors = { 0 };
	for (uint32_t at = CAIRN_ROOT + 1; at < paths->count && !node->stopped; at++) {
		while (ancestors.count && *cairn_vec_last(&ancestors) != paths->nodes[at].parent)
			ancestors.count--;
		CAIRN_TRY(enter(node, ancestors.count, paths->nodes[at].key));
		CAIRN_TRY(cairn_vec_push(&ancestors, at));
		struct cairn_cost self = cairn_paths_self(paths, at);
		if (function == CAIRN_NONE ? !cairn_cost_is_zero(self) : paths->nodes[at].key == function)
			offer(node, self, paths->total[at]);
	}
	return NULL;
}

static struct cairn_error *walk_callers(struct cairn_node *node, uint32_t function)
{
	CAIRN_AUTO_VEC cairn_edges edges = { 0 };
	CAIRN_TRY(cairn_paths_edges(&node->view->paths, CAIRN_NONE, function, &edges));
	for (size_t i = 0; i < edges.count && !node->stopped; i++) {
		if (edges.items[i].caller == CAIRN_NONE)
			continue;
		CAIRN_TRY(enter(node, 0, edges.items[i].caller));
		offer(node, (struct cairn_cost){ 0 }, edges.items[i].cost);
	}
	return NULL;
}

static struct cairn_error *walk_descendants(struct cairn_node *node, uint32_t function)
{
	CAIRN_SCOPED(cairn_tree) tree = { 0 };
	CAIRN_TRY(cairn_tree_init(&tree, &node->view->paths, CAIRN_CALLEES, function));
	for (uint32_t at = CAIRN_NONE; !node->stopped;) {
		CAIRN_TRY(cairn_tree_step(&tree, &at, &(struct cairn_pruning){ 0 }));
		if (at == CAIRN_NONE)
			break;
		const struct cairn_tree_node *reached = &tree.nodes.items[at];
		CAIRN_TRY(enter(node, reached->depth, reached->function));
		offer(node, reached->self, reached->total);
	}
	return NULL;
}

struct cairn_error *cairn_walk(const struct cairn_view *view, enum cairn_walk_kind kind, uint32_t function,
			       cairn_visitor *visit, void *context)
{
	if ((unsigned)kind > CAIRN_WALK_DESCENDANTS)
		return cairn_error_new(CAIRN_ERROR_USAGE, "libcairn %s has no walk of kind %d", CAIRN_VERSION, kind);
	bool is_whole = kind == CAIRN_WALK_FUNCTIONS || kind == CAIRN_WALK_STACKS;
	if (is_whole ? function != CAIRN_NO_FUNCTION : !cairn_api_is_function(view, function))
		return cairn_error_new(CAIRN_ERROR_USAGE, "this kind of walk takes %s",
				       is_whole ? "CAIRN_NO_FUNCTION" : "a function of the view");
	CAIRN_SCOPED(cairn_node) node = { view, visit, context };
	switch (kind) {
	case CAIRN_WALK_FUNCTIONS:
		return walk_functions(&node);
	case CAIRN_WALK_CALLERS:
		return walk_callers(&node, function);
	case CAIRN_WALK_DESCENDANTS:
		return walk_descendants(&node, function);
	default:
		return walk_paths(&node, function);
	}
}

size_t cairn_node_depth(const struct cairn_node *node)
{
	return node->stack.count;
}

uint32_t cairn_node_function(const struct cairn_node *node, size_t level)
{
	return level < node->stack.count ? node->stack.items[node->stack.count - 1 - level] : CAIRN_NO_FUNCTION;
}

int64_t cairn_node_self(const struct cairn_node *node)
{
	return cairn_api_cost(node->view, node->self);
}

int64_t cairn_node_total(const struct cairn_node *node)
{
	return cairn_api_cost(node->view, node->total);
}
