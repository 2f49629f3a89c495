#include "views/outline.h"

/* Columns kept free of indentation, for numbers and a name. */
#define RESERVED_WIDTH 48
#define MIN_INDENT_ROOM 8

struct cairn_error *cairn_outline_init(struct cairn_outline *outline, const struct cairn_selection *selection,
				       enum cairn_direction direction, uint32_t function,
				       const struct cairn_tree_options *options)
{
	*outline = (struct cairn_outline){ .at = CAIRN_NONE };
	CAIRN_TRY(cairn_paths_init(&outline->paths, selection));
	CAIRN_TRY(cairn_tree_init(&outline->tree, &outline->paths, direction, function));
	struct cairn_selection root = { .magnitude = outline->tree.nodes.items[CAIRN_ROOT].magnitude };
	outline->pruning = (struct cairn_pruning){ cairn_share_threshold(&root, options->percent), options->depth };
	return NULL;
}

void cairn_outline_clear(struct cairn_outline *outline)
{
	cairn_tree_clear(&outline->tree);
	cairn_paths_clear(&outline->paths);
}

struct cairn_error *cairn_outline_next(struct cairn_outline *outline, const struct cairn_tree_node **node)
{
	CAIRN_TRY(cairn_tree_step(&outline->tree, &outline->at, &outline->pruning));
	*node = outline->at == CAIRN_NONE ? NULL : &outline->tree.nodes.items[outline->at];
	return NULL;
}

struct cairn_error *cairn_outline_write_json(struct cairn_outline *outline, struct cairn_json *json, const char *key)
{
	const struct cairn_selection *selection = outline->paths.selection;
	CAIRN_AUTO_VEC cairn_words ancestors = { 0 }; // their places in the array
	cairn_json_open(json, key, '[');
	const struct cairn_tree_node *node;
	CAIRN_TRY(cairn_outline_next(outline, &node)); // the root, which the enclosing object describes
	for (uint64_t id = 0;; id++) {
		CAIRN_TRY(cairn_outline_next(outline, &node));
		if (!node)
			break;
		ancestors.count = node->depth - 1;
		cairn_json_open(json, NULL, '{');
		cairn_json_integer(json, "id", (int64_t)id);
		cairn_json_optional(json, "parent", ancestors.count,
				    ancestors.count ? (int64_t)*cairn_vec_last(&ancestors) : 0);
		cairn_json_integer(json, "depth", node->depth - 1);
		cairn_json_function(json, selection->display, node->function);
		cairn_json_costs(json, selection, &node->self, node->total);
		cairn_json_close(json, '}');
		CAIRN_TRY(cairn_vec_push(&ancestors, id));
	}
	cairn_json_close(json, ']');
	return NULL;
}

struct cairn_error *cairn_write_tree_json(FILE *out, const struct cairn_selection *selection,
					  enum cairn_direction direction, const struct cairn_tree_options *options)
{
	CAIRN_SCOPED(cairn_outline) outline = { 0 };
	CAIRN_TRY(cairn_outline_init(&outline, selection, direction, CAIRN_NONE, options));
	struct cairn_json json = { .out = out };
	cairn_json_open_view(&json, selection);
	CAIRN_TRY(cairn_outline_write_json(&outline, &json, "nodes"));
	return cairn_json_finish(&json);
}

size_t cairn_indent_room(const struct cairn_page *page)
{
	return CAIRN_MAX(page->style.width, RESERVED_WIDTH + MIN_INDENT_ROOM) - RESERVED_WIDTH;
}

struct cairn_indent cairn_indent(const struct cairn_page *page, uint32_t depth, uint32_t step, uint32_t max_levels)
{
	uint32_t levels = page->style.width ? (uint32_t)cairn_indent_room(page) / step + 1 : max_levels;
	struct cairn_indent indent = { .levels = depth % levels };
	if (depth >= levels)
		snprintf(indent.mark.text, sizeof(indent.mark.text), "<+%u> ", depth - indent.levels);
	return indent;
}
