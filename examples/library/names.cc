/* Build a profile of allocations from stacks of names, in C++, and print it as folded stacks. */
#include <vector>

#include "check.h"

static void allocated(cairn *profile, const std::vector<const char *> &stack, int64_t bytes)
{
	check(cairn_add_names(profile, stack.data(), stack.size(), bytes));
}

int main()
{
	cairn *profile;
	check(cairn_create("allocated", "bytes", &profile));
	allocated(profile, { "grow", "parse", "main" }, 4096);
	allocated(profile, { "grow", "parse", "main" }, 8192);
	allocated(profile, { "strdup", "main" }, 24);

	cairn_view *view;
	check(cairn_view_create(profile, nullptr, &view));
	check(cairn_view_export(view, "folded", "-"));
	cairn_view_destroy(view);
	cairn_destroy(profile);
	return 0;
}
