#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/bounds.h"

struct demangling {
	struct cairn_text *name;
	jmp_buf too_long;
};

/* Back-references let a short symbol stand for gigabytes, and a demangler cannot be asked to stop. */
static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;
	cairn_text_add(demangling->name, piece, length);
	if (demangling->name->failed || demangling->name->bytes.count > CAIRN_MAX_NAME)
		longjmp(demangling->too_long, 1);
}

/* Rust goes first: its legacy scheme is also valid C++. */
bool cairn_demangle(const char *symbol, bool with_parameters, struct cairn_text *name)
{
	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return false;
	struct demangling demangling = { name };
	if (setjmp(demangling.too_long))
		return false;
	if (rust_demangle_callback(symbol, 0, add_piece, &demangling))
		return true;
	cairn_text_truncate(name, 0);
	return cplus_demangle_v3_callback(symbol, with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS, add_piece,
					  &demangling);
}

struct cairn_error *cairn_add_function(struct cairn_profile *profile, const struct cairn_function *function,
				       uint32_t *id)
{
	size_t known = profile->functions.count;
	CAIRN_TRY(cairn_profile_function(profile, function, id));
	if (*id < known || function->name)
		return NULL;
	// No mangled name holds an @, which starts a suffix such as "@plt".
	const char *symbol = cairn_profile_text(profile, function->symbol), *suffix = symbol + strcspn(symbol, "@");
	CAIRN_SCOPED(cairn_text) stem = { 0 }, name = { 0 };
	if (*suffix)
		cairn_text_add(&stem, symbol, suffix - symbol);
	CAIRN_TRY(cairn_text_error(&stem));
	if (!cairn_demangle(*suffix ? cairn_text_get(&stem) : symbol, true, &name) || !name.bytes.count)
		return cairn_text_error(&name);
	cairn_text_add(&name, suffix, CAIRN_MIN(strlen(suffix), CAIRN_MAX_NAME - name.bytes.count));
	CAIRN_TRY(cairn_text_error(&name));
	return cairn_profile_string(profile, cairn_text_get(&name), &profile->functions.items[*id].name);
}
