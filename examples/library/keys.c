/* keys OUT: profile a tiny interpreter by the numbers of its routines, name them afterwards, and export to OUT. */
#include "check.h"

#define ROUTINES 4

static const struct {
	const char *name;
	int steps;
	int calls[3]; // ends with 0
} routines[ROUTINES] = {
	{ "start", 1, { 1, 2 } },
	{ "read", 10, { 3 } },
	{ "write", 20, { 3, 3 } },
	{ "copy", 100, { 0 } },
};

/* The stack grows down from @end, so that its innermost frame comes first. */
static void run(struct cairn *profile, int routine, uint64_t *top, const uint64_t *end)
{
	*--top = routine;
	check(cairn_add_keys(profile, top, end - top, routines[routine].steps));
	for (const int *call = routines[routine].calls; *call; call++)
		run(profile, *call, top, end);
}

int main(int argc, char **argv)
{
	struct cairn *profile;
	struct cairn_view *view;
	uint64_t stack[ROUTINES];
	check(cairn_create("steps", "count", &profile));
	run(profile, 0, stack + ROUTINES, stack + ROUTINES);
	for (int key = 0; key < ROUTINES; key++)
		check(cairn_name_key(profile, key, routines[key].name));

	check(cairn_view_create(profile, NULL, &view));
	check(cairn_view_export(view, NULL, argc > 1 ? argv[1] : "profile.cairn"));
	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
