/* The top-down tree, in the layout of FreeBSD's pmc calltree. */
#include "views/outline.h"

#define STEP 5
#define MAX_LEVELS 500

/* On a terminal, a deep tree is indented by less. */
static struct cairn_error *choose_step(const struct cairn_page *page, struct cairn_outline *outline, uint32_t *step)
{
	*step = STEP;
	if (!page->style.width)
		return NULL;
	CAIRN_TRY(cairn_tree_grow(&outline->tree, &outline->pruning));
	CAIRN_VEC_EACH(node, &outline->tree.nodes)
		while (node->is_open && *step > 1 && (size_t)node->depth * *step > cairn_indent_room(page))
			--*step;
	return NULL;
}

static void add_label(struct cairn_page *page, const struct cairn_display *display, uint32_t function)
{
	const char *path = cairn_display_image(display, function), *name = cairn_display_name(display, function);
	const char *image = path ? cairn_base_name(path) : NULL;
	// Unnamed code is already called after its image: "[libfoo.so]" or "libfoo.so+0x1230".
	if (image && display->functions.items[function].flags & CAIRN_FUNCTION_UNNAMED) {
		if (*name == '[')
			image = NULL;
		else if (cairn_starts_with(name, image) && name[strlen(image)] == '+')
			name += strlen(image) + 1;
	}
	if (image)
		cairn_page_printf(page, CAIRN_INK_DIM, *image == '[' ? "%s" : "[%s]", image);
	cairn_page_add(page, CAIRN_INK_PLAIN, cairn_page_brief(page, name, cairn_page_room(page)));
}

struct cairn_error *cairn_write_calltree(struct cairn_page *page, const struct cairn_selection *selection,
					 const struct cairn_tree_options *options)
{
	CAIRN_SCOPED(cairn_outline) outline = { 0 };
	uint32_t step;
	CAIRN_TRY(cairn_outline_init(&outline, selection, CAIRN_CALLEES, CAIRN_NONE, options));
	CAIRN_TRY(choose_step(page, &outline, &step));
	for (const struct cairn_tree_node *node;;) {
		CAIRN_TRY(cairn_outline_next(&outline, &node));
		if (!node)
			return cairn_page_error(page);
		struct cairn_indent indent = cairn_indent(page, node->depth, step, MAX_LEVELS);
		double total = cairn_share(selection, node->total.weight),
		       self = cairn_share(selection, node->self.weight);
		cairn_page_spaces(page, (size_t)indent.levels * step);
		cairn_page_add(page, CAIRN_INK_DIM, indent.mark.text);
		cairn_page_printf(page, cairn_ink_of_share(total), "%.3f%%", total);
		cairn_page_spaces(page, 1);
		if (options->self && node->depth)
			cairn_page_printf(page, node->self.weight ? cairn_ink_of_share(self) : CAIRN_INK_DIM,
					  "(%.3f%% self) ", self);
		if (node->depth)
			add_label(page, selection->display, node->function);
		else
			cairn_page_add(page, CAIRN_INK_BOLD, "All Samples");
		cairn_page_end_line(page);
	}
}
