/* stacks FILE [FUNCTION]: print every stack with its cost, or every place of one function with the cost below it. */
#include <inttypes.h>

#include "check.h"

static int print_node(const struct cairn_node *node, void *view)
{
	printf("%" PRId64 " %" PRId64, cairn_node_self(node), cairn_node_total(node));
	for (size_t level = 0; level < cairn_node_depth(node); level++)
		printf("%s %s", level ? " <" : "", cairn_function_name(view, cairn_node_function(node, level)));
	putchar('\n');
	return 0;
}

int main(int argc, char **argv)
{
	struct cairn *profile;
	struct cairn_view *view;
	check(cairn_open(argc > 1 ? argv[1] : "profile.cairn", NULL, &profile));
	check(cairn_view_create(profile, NULL, &view));

	uint32_t function = CAIRN_NO_FUNCTION;
	if (argc > 2)
		check(cairn_find_name(view, argv[2], &function));
	check(cairn_walk(view, argc > 2 ? CAIRN_WALK_NODES : CAIRN_WALK_STACKS, function, print_node, view));

	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
