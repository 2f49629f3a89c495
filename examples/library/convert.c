/* convert FROM TO [OPTION...]: filter a profile and export it, as in `convert perf.data out.svg --focus=parse`. */
#include "check.h"

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("usage: convert FROM TO [OPTION...]\n", stderr);
		return 64;
	}
	struct cairn *profile;
	struct cairn_view *view;
	check(cairn_open(argv[1], NULL, &profile));
	check(cairn_view_create(profile, (const char *const *)argv + 3, &view));
	check(cairn_view_export(view, NULL, argv[2]));
	for (size_t i = 0; cairn_view_warning(view, i); i++)
		fprintf(stderr, "warning: %s\n", cairn_view_warning(view, i));
	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
