#include "symbols/inlines.h"

#include <dwarf.h>

#include "base/bounds.h"
#include "symbols/demangle.h"
#include "symbols/spelling.h"

/* A function as its source declares it. Texts are ids in `strings`. */
struct cairn_source_function {
	Dwarf_Die origin;
	uint32_t file, line;
	uint32_t symbol; // CAIRN_NONE until it is seen inlined
};

/* Intern the scratch text and empty it. */
static struct cairn_error *take_scratch(struct cairn_inlines *inlines, uint32_t *id)
{
	struct cairn_text *text = &inlines->scratch;
	CAIRN_TRY(cairn_text_error(text));
	CAIRN_TRY(cairn_strings_intern(&inlines->strings, cairn_text_get(text),
				       CAIRN_MIN(text->bytes.count, CAIRN_MAX_NAME), id));
	cairn_text_truncate(text, 0);
	return NULL;
}

static struct cairn_error *export_string(const struct cairn_inlines *inlines, struct cairn_profile *profile,
					 uint32_t own, uint32_t *id)
{
	return cairn_profile_string(profile, inlines->strings.texts.items[own], id);
}

static struct cairn_error *find_function(struct cairn_inlines *inlines, struct cairn_unit *unit,
					 struct cairn_scope *scope)
{
	if (scope->function != CAIRN_NONE)
		return NULL;
	struct cairn_source_function function = { cairn_die_origin(scope->die), .symbol = CAIRN_NONE };
	scope->function = cairn_map_get(&unit->functions, (uintptr_t)function.origin.addr);
	if (scope->function != CAIRN_NONE)
		return NULL;

	Dwarf_Attribute attribute;
	Dwarf_Word line;
	if (dwarf_formudata(dwarf_attr_integrate(&function.origin, DW_AT_decl_line, &attribute), &line) == 0)
		function.line = line;
	cairn_attribute_path(dwarf_attr_integrate(&function.origin, DW_AT_decl_file, &attribute), &inlines->scratch);
	CAIRN_TRY(take_scratch(inlines, &function.file));
	CAIRN_TRY(cairn_vec_push(&inlines->functions, function));
	scope->function = inlines->functions.count - 1;
	return cairn_map_put(&unit->functions, (uintptr_t)function.origin.addr, scope->function);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Put the symbol of an inlined function in the scratch text: that of its out-of-line copy, if it has one. */
static struct cairn_error *spell_symbol(struct cairn_inlines *inlines, struct cairn_unit *unit, Dwarf_Die *origin)
{
	const char *name = dwarf_diename(origin), *linkage_name = text_of(origin, DW_AT_linkage_name);
	linkage_name = linkage_name ? linkage_name : text_of(origin, DW_AT_MIPS_linkage_name);
	uint64_t copy;
	struct cairn_symbol symbol;
	CAIRN_TRY(cairn_units_copy(&inlines->units, unit, origin, &copy));
	// Go's names are whole already, and their dots do not start suffixes.
	bool is_go = dwarf_srclang(&unit->die) == DW_LANG_Go;
	if (!is_go && cairn_symtab_find(inlines->symbols, copy, &symbol) && symbol.start == copy)
		cairn_spell_original(&inlines->scratch, symbol.name);
	else if (linkage_name)
		cairn_spell_linkage_name(&inlines->scratch, linkage_name);
	else if (name && (is_go || cairn_unit_is_c(&unit->die) || dwarf_hasattr_integrate(origin, DW_AT_external)))
		cairn_text_add(&inlines->scratch, name, strlen(name));
	else if (name) // GCC gives no linkage name to C++ functions that other files cannot call
		return cairn_die_qualified_name(&inlines->parents, *origin, &inlines->scratch);
	return NULL;
}

/*
 * Link-time optimisers number static functions to keep them apart. The declaring file does that here, and the numbers
 * would scatter the inlined calls of one function in a header over many names.
 */
static struct cairn_error *drop_link_time_numbers(struct cairn_inlines *inlines, struct cairn_profile *profile,
						  struct cairn_function *function)
{
	const char *symbol = cairn_profile_text(profile, function->symbol);
	if (!function->file || function->flags || !strchr(symbol, '.'))
		return NULL;
	uint32_t plain;
	cairn_spell_unnumbered(&inlines->scratch, (struct cairn_span){ symbol, strlen(symbol) });
	CAIRN_TRY(take_scratch(inlines, &plain));
	return export_string(inlines, profile, plain, &function->symbol);
}

/* Fill in what DWARF says about the function of @scope. An inlined one keeps a `symbol` of 0 if its name is lost. */
static struct cairn_error *describe(struct cairn_inlines *inlines, struct cairn_profile *profile,
				    struct cairn_unit *unit, struct cairn_scope *scope, struct cairn_function *function)
{
	CAIRN_TRY(find_function(inlines, unit, scope));
	struct cairn_source_function *source = &inlines->functions.items[scope->function];
	function->line = source->line;
	CAIRN_TRY(export_string(inlines, profile, source->file, &function->file));
	if (scope->outer == CAIRN_NONE)
		return drop_link_time_numbers(inlines, profile, function);
	if (source->symbol == CAIRN_NONE) {
		CAIRN_TRY(spell_symbol(inlines, unit, &source->origin));
		CAIRN_TRY(take_scratch(inlines, &source->symbol));
	}
	return export_string(inlines, profile, source->symbol, &function->symbol);
}

static struct cairn_error *place_at_call(struct cairn_inlines *inlines, struct cairn_profile *profile,
					 struct cairn_scope *call, struct cairn_frame *frame)
{
	if (call->call_file == CAIRN_NONE) {
		Dwarf_Attribute attribute;
		cairn_attribute_path(dwarf_attr(&call->die, DW_AT_call_file, &attribute), &inlines->scratch);
		CAIRN_TRY(take_scratch(inlines, &call->call_file));
	}
	frame->line = cairn_die_number(&call->die, DW_AT_call_line);
	return export_string(inlines, profile, call->call_file, &frame->file);
}

static struct cairn_error *place_at_address(struct cairn_inlines *inlines, struct cairn_profile *profile,
					    struct cairn_unit *unit, uint64_t address, struct cairn_frame *frame)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	const char *name = dwarf_linesrc(row, NULL, NULL);
	int line;
	if (!name || dwarf_lineno(row, &line) != 0)
		return NULL;
	uint32_t path = cairn_map_get(&inlines->paths, (uintptr_t)name);
	if (path == CAIRN_NONE) {
		cairn_unit_path(&unit->die, name, &inlines->scratch);
		CAIRN_TRY(take_scratch(inlines, &path));
		CAIRN_TRY(cairn_map_put(&inlines->paths, (uintptr_t)name, path));
	}
	frame->line = line;
	return export_string(inlines, profile, path, &frame->file);
}

struct cairn_error *cairn_inlines_name(struct cairn_inlines *inlines, const struct cairn_naming *naming,
				       uint64_t address, struct cairn_function function, uint32_t *frame,
				       struct cairn_reach *reach)
{
	struct cairn_profile *profile = naming->profile;
	struct cairn_unit *unit;
	uint32_t scope;
	CAIRN_TRY(cairn_units_find(&inlines->units, address, &unit, &scope));
	cairn_ranges_clip(&inlines->units.ranges, address, reach);
	if (unit)
		cairn_ranges_clip(&unit->ranges, address, reach);
	cairn_ids *chain = &inlines->chain;
	for (chain->count = 0; scope != CAIRN_NONE; scope = unit->scopes.items[scope].outer)
		CAIRN_TRY(cairn_vec_push(chain, scope));
	if (chain->count && naming->inlines)
		CAIRN_TRY(describe(inlines, profile, unit, &unit->scopes.items[*cairn_vec_last(chain)], &function));

	*frame = CAIRN_NONE;
	for (size_t calls = chain->count ? chain->count - 1 : 0; function.symbol; calls--) {
		struct cairn_scope *call = calls ? &unit->scopes.items[chain->items[calls - 1]] : NULL;
		struct cairn_frame row = { .outer = *frame };
		CAIRN_TRY(cairn_add_function(profile, &function, &row.function));
		if (naming->lines && unit)
			CAIRN_TRY(call ? place_at_call(inlines, profile, call, &row)
				       : place_at_address(inlines, profile, unit, address, &row));
		CAIRN_TRY(cairn_table_intern(&profile->frames, &row, frame));
		function = (struct cairn_function){ .image = naming->image };
		if (call && naming->inlines)
			CAIRN_TRY(describe(inlines, profile, unit, call, &function));
	}
	return NULL;
}

void cairn_inlines_clear(struct cairn_inlines *inlines)
{
	cairn_units_clear(&inlines->units);
	cairn_vec_clear(&inlines->functions);
	cairn_strings_clear(&inlines->strings);
	cairn_map_clear(&inlines->paths);
	cairn_die_parents_clear(&inlines->parents);
	cairn_text_clear(&inlines->scratch);
	cairn_vec_clear(&inlines->chain);
}
