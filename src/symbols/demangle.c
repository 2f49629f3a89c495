#include "symbols/demangle.h"

#include <libiberty/demangle.h>

/* NULL if @symbol is not mangled. Rust goes first because its legacy scheme is also valid C++. */
static char *demangle(const char *symbol)
{
	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return NULL;
	char *name = rust_demangle(symbol, 0);
	return name ? name : cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);
}

struct cairn_error *cairn_add_function(struct cairn_profile *profile, const struct cairn_function *function,
				       uint32_t *id)
{
	size_t known = profile->functions.count;
	CAIRN_TRY(cairn_profile_function(profile, function, id));
	if (*id < known || function->name)
		return NULL;
	CAIRN_AUTO_FREE char *name = demangle(cairn_profile_text(profile, function->symbol));
	return name ? cairn_profile_string(profile, name, &profile->functions.items[*id].name) : NULL;
}
