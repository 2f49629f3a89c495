/* The inverted tree, in the layout of FreeBSD's pmcstat -G. Other programs parse it, so every space matters. */
#include "views/outline.h"

#define COUNT_WIDTH 12
#define MAX_LEVELS 2000

/* Samples, or for an event that does not count them, its weight. */
static struct cairn_number amount(const struct cairn_selection *selection, struct cairn_cost cost)
{
	if (cairn_selection_has_counts(selection))
		return cairn_format_exact((int64_t)cost.count, 0);
	return cairn_format_exact(cost.weight, selection->profile->events.items[selection->event].scale);
}

static void add_numbers(struct cairn_page *page, const struct cairn_tree *tree, const struct cairn_tree_node *node)
{
	const struct cairn_selection *selection = tree->paths->selection;
	uint64_t whole = tree->nodes.items[node->parent].magnitude;
	enum cairn_ink ink = cairn_ink_of_share(cairn_share(selection, node->total.weight));
	if (node->total.weight == (int64_t)whole)
		cairn_page_add(page, ink, "100.0%");
	else
		cairn_page_printf(page, ink, "%05.2f%%", cairn_percent(node->total.weight, whole));
	struct cairn_number count = amount(selection, node->total);
	size_t width = strlen(count.text) + strlen(" [] ");
	cairn_page_printf(page, CAIRN_INK_PLAIN, "  [%s] ", count.text);
	cairn_page_spaces(page, COUNT_WIDTH - CAIRN_MIN(width, COUNT_WIDTH));
}

struct cairn_error *cairn_write_callgraph(struct cairn_page *page, const struct cairn_selection *selection,
					  const struct cairn_tree_options *options)
{
	const struct cairn_profile *profile = selection->profile;
	const struct cairn_display *display = selection->display;
	CAIRN_SCOPED(cairn_outline) outline = { 0 };
	const struct cairn_tree_node *node;
	CAIRN_TRY(cairn_outline_init(&outline, selection, CAIRN_CALLERS, CAIRN_NONE, options));
	CAIRN_TRY(cairn_outline_next(&outline, &node));
	cairn_page_printf(page, CAIRN_INK_BOLD, "@ %s [%s samples]",
			  cairn_profile_text(profile, profile->events.items[selection->event].name),
			  amount(selection, selection->total).text);
	cairn_page_end_line(page);

	for (uint32_t last_image = CAIRN_NONE;; last_image = display->functions.items[node->function].image) {
		CAIRN_TRY(cairn_outline_next(&outline, &node));
		if (!node || node->depth == 1)
			cairn_page_end_line(page);
		if (!node)
			return cairn_page_error(page);
		struct cairn_indent indent = cairn_indent(page, node->depth - 1, 2, MAX_LEVELS);
		cairn_page_spaces(page, indent.levels);
		add_numbers(page, &outline.tree, node);
		cairn_page_spaces(page, indent.levels);
		cairn_page_add(page, CAIRN_INK_DIM, indent.mark.text);
		cairn_page_add(
			page, node->depth == 1 ? CAIRN_INK_BOLD : CAIRN_INK_PLAIN,
			cairn_page_brief(page, cairn_display_name(display, node->function), cairn_page_room(page)));
		const char *path = cairn_display_image(display, node->function);
		if (path && (node->depth == 1 || display->functions.items[node->function].image != last_image))
			cairn_page_printf(page, CAIRN_INK_DIM, " @ %s", path);
		cairn_page_end_line(page);
	}
}
