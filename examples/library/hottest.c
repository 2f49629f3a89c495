/* hottest FILE: load a profile and print the five functions with the most self cost. */
#include <inttypes.h>

#include "check.h"

struct listing {
	const struct cairn_view *view;
	int rows;
};

static int print_function(const struct cairn_node *node, void *context)
{
	struct listing *listing = context;
	printf("%" PRId64 " %" PRId64 " %s\n", cairn_node_self(node), cairn_node_total(node),
	       cairn_function_name(listing->view, cairn_node_function(node, 0)));
	return ++listing->rows == 5;
}

int main(int argc, char **argv)
{
	struct cairn *profile;
	struct cairn_view *view;
	check(cairn_open(argc > 1 ? argv[1] : "profile.cairn", (const char *[]){ "--no-lines", NULL }, &profile));
	check(cairn_view_create(profile, NULL, &view));

	printf("%s: %" PRId64 " %s\n", cairn_view_event(view), cairn_view_total(view), cairn_view_unit(view, NULL));
	check(cairn_walk(view, CAIRN_WALK_FUNCTIONS, CAIRN_NO_FUNCTION, print_function, &(struct listing){ view, 0 }));
	for (size_t i = 0; cairn_view_warning(view, i); i++)
		fprintf(stderr, "warning: %s\n", cairn_view_warning(view, i));

	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
