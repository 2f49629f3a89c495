/* function FILE NAME: print the cost of one function, its callers and the tree of its descendants. */
#include <inttypes.h>

#include "check.h"

static int print_node(const struct cairn_node *node, void *view)
{
	printf("%*s%" PRId64 " %s\n", 2 * (int)cairn_node_depth(node), "", cairn_node_total(node),
	       cairn_function_name(view, cairn_node_function(node, 0)));
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("usage: function FILE NAME\n", stderr);
		return 64;
	}
	struct cairn *profile;
	struct cairn_view *view;
	uint32_t function;
	check(cairn_open(argv[1], NULL, &profile));
	check(cairn_view_create(profile, NULL, &view));
	check(cairn_find_name(view, argv[2], &function));

	printf("self %" PRId64 ", total %" PRId64 "\n", cairn_function_self(view, function),
	       cairn_function_total(view, function));
	puts("callers:");
	check(cairn_walk(view, CAIRN_WALK_CALLERS, function, print_node, view));
	puts("descendants:");
	check(cairn_walk(view, CAIRN_WALK_DESCENDANTS, function, print_node, view));

	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
