#include "symbols/units.h"

#include <dwarf.h>

#include "base/file.h"
#include "symbols/locate.h"

/* What a walk through one unit needs. */
struct unit_walk {
	struct cairn_units *units;
	struct cairn_unit *unit;
	bool is_c;
};

static struct cairn_error *add_ranges(const struct cairn_units *units, Dwarf_Die *die, uint32_t value,
				      cairn_ranges *ranges)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		if (start >= units->code_start && start < end)
			CAIRN_TRY(cairn_ranges_add(ranges, start, end, value));
	}
	return NULL;
}

static uint64_t lowest_code_address(const struct cairn_elf *file)
{
	uint64_t lowest = UINT64_MAX;
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		if (section.header.sh_flags & SHF_EXECINSTR)
			lowest = CAIRN_MIN(lowest, section.header.sh_addr);
	}
	return lowest;
}

struct cairn_error *cairn_units_open(struct cairn_units *units, const struct cairn_search *search,
				     struct cairn_elf *file)
{
	units->search = search;
	units->code_start = lowest_code_address(file);
	CAIRN_TRY(cairn_dwarf_open(file, CAIRN_DWARF_SOURCE, &units->dwarf));
	if (!units->dwarf)
		return NULL;
	CAIRN_TRY(cairn_locate_shared_dwarf(search, file, &units->shared_file));
	if (units->shared_file)
		CAIRN_TRY(cairn_dwarf_open(units->shared_file, CAIRN_DWARF_SOURCE, &units->shared_dwarf));
	if (units->shared_dwarf)
		dwarf_setalt(units->dwarf, units->shared_dwarf);

	// Each unit's own ranges are used because clang writes no .debug_aranges.
	struct cairn_unit unit = { 0 };
	uint8_t type;
	for (Dwarf_CU *cu = NULL; dwarf_get_units(units->dwarf, cu, &cu, NULL, &type, &unit.die, NULL) == 0;) {
		size_t known = units->ranges.count;
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			CAIRN_TRY(add_ranges(units, &unit.die, units->list.count, &units->ranges));
		if (units->ranges.count == known)
			continue;
		const char *name = type == DW_UT_compile ? dwarf_diename(&unit.die) : NULL;
		unit.is_link_time = name && cairn_ends_with(name, "<artificial>");
		CAIRN_TRY(cairn_vec_push(&units->list, unit));
	}
	CAIRN_TRY(cairn_ranges_sort(&units->ranges));
	cairn_ranges_link(&units->ranges);
	return NULL;
}

static struct cairn_error *note_copy(struct cairn_copies *copies, Dwarf_Die *die, uint64_t entry)
{
	Dwarf_Die origin = cairn_die_origin(*die);
	// GCC describes specialised clones before the plain copy, so the last is the best.
	CAIRN_TRY(cairn_vec_push(&copies->entries, entry));
	return cairn_map_put(&copies->index, (uintptr_t)origin.addr, copies->entries.count - 1);
}

static struct cairn_error *note_scope(void *context, Dwarf_Die *die, uint32_t *token, bool *enter)
{
	struct unit_walk *walk = context;
	struct cairn_unit *unit = walk->unit;
	int tag = dwarf_tag(die);
	*enter = cairn_die_tag_holds_code(tag) &&
		 !(walk->is_c && (tag == DW_TAG_structure_type || tag == DW_TAG_union_type));
	if (tag == DW_TAG_subprogram)
		*token = CAIRN_NONE;
	else if (tag != DW_TAG_inlined_subroutine || *token == CAIRN_NONE)
		return NULL;

	size_t known = unit->ranges.count;
	CAIRN_TRY(add_ranges(walk->units, die, unit->scopes.count, &unit->ranges));
	if (tag == DW_TAG_subprogram && unit->ranges.count == known)
		return NULL;
	if (tag == DW_TAG_subprogram && !unit->is_link_time)
		CAIRN_TRY(note_copy(&unit->copies, die, unit->ranges.items[known].start));
	CAIRN_TRY(cairn_vec_push(&unit->scopes, (struct cairn_scope){ *die, *token, CAIRN_NONE, CAIRN_NONE }));
	*token = unit->scopes.count - 1;
	return NULL;
}

/* Replace a skeleton by the unit in its .dwo file, if that is where the compiler left it. */
static struct cairn_error *find_split_unit(const struct cairn_search *search, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(dwarf_attr(die, DW_AT_dwo_name, &attribute));
	name = name ? name : dwarf_formstring(dwarf_attr(die, DW_AT_GNU_dwo_name, &attribute));
	if (!name)
		return NULL;
	const char *directory = name[0] == '/' ? "" : dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &attribute));
	CAIRN_SCOPED(cairn_text) path = { 0 };
	cairn_text_printf(&path, "%s/%s", directory ? directory : ".", name);
	CAIRN_TRY(cairn_text_error(&path));
	// libdw opens that path by itself and checks the unit's id, but would wait for ever on a FIFO.
	CAIRN_AUTO_CLOSE int fd = search->foreign ? -1 : cairn_open_regular(NULL, cairn_text_get(&path));
	Dwarf_Die split;
	bool found = fd >= 0 && dwarf_cu_info(die->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr;
	*die = found ? split : (Dwarf_Die){ 0 };
	return NULL;
}

static struct cairn_error *walk_unit(struct cairn_units *units, struct cairn_unit *unit)
{
	unit->walked = true;
	Dwarf_Die root = unit->die;
	CAIRN_TRY(find_split_unit(units->search, &root));
	if (!root.addr)
		return NULL;
	struct unit_walk walk = { units, unit, cairn_unit_is_c(&root) };
	CAIRN_TRY(cairn_die_walk(&root, note_scope, &walk));
	CAIRN_TRY(cairn_ranges_sort(&unit->ranges));
	cairn_ranges_link(&unit->ranges);
	return NULL;
}

/* The highest value among the ranges that hold @address: an inlined call comes after what it is inlined into. */
static uint32_t innermost_scope(const cairn_ranges *ranges, uint64_t address)
{
	const struct cairn_range *range = cairn_ranges_find(ranges, address);
	uint32_t scope = range ? range->value : CAIRN_NONE;
	while (range && range->outer != CAIRN_NONE) {
		range = &ranges->items[range->outer];
		if (address < range->end)
			scope = CAIRN_MAX(scope, range->value);
	}
	return scope;
}

struct cairn_error *cairn_units_find(struct cairn_units *units, uint64_t address, struct cairn_unit **unit,
				     uint32_t *scope)
{
	const struct cairn_range *range = cairn_ranges_find(&units->ranges, address);
	// Each unit that had a copy of a C++ inline function may claim the one that the linker kept: the first.
	while (range && range > units->ranges.items && range[-1].start == range->start && address < range[-1].end)
		range--;
	*unit = range ? &units->list.items[range->value] : NULL;
	if (*unit && !(*unit)->walked)
		CAIRN_TRY(walk_unit(units, *unit));
	*scope = *unit ? innermost_scope(&(*unit)->ranges, address) : CAIRN_NONE;
	return NULL;
}

static struct cairn_error *note_link_time_copy(void *context, Dwarf_Die *die, uint32_t *token, bool *enter)
{
	(void)token;
	struct cairn_units *units = context;
	Dwarf_Addr base, start, end;
	*enter = dwarf_tag(die) == DW_TAG_namespace;
	if (dwarf_tag(die) != DW_TAG_subprogram || dwarf_ranges(die, 0, &base, &start, &end) <= 0 ||
	    start < units->code_start)
		return NULL;
	return note_copy(&units->link_time_copies, die, start);
}

struct cairn_error *cairn_units_copy(struct cairn_units *units, const struct cairn_unit *unit, const Dwarf_Die *origin,
				     uint64_t *address)
{
	if (unit->is_link_time && !units->has_link_time_copies) {
		units->has_link_time_copies = true;
		CAIRN_VEC_EACH(other, &units->list) {
			if (other->is_link_time)
				CAIRN_TRY(cairn_die_walk(&other->die, note_link_time_copy, units));
		}
	}
	const struct cairn_copies *copies = unit->is_link_time ? &units->link_time_copies : &unit->copies;
	uint32_t id = cairn_map_get(&copies->index, (uintptr_t)origin->addr);
	*address = id == CAIRN_NONE ? UINT64_MAX : copies->entries.items[id];
	return NULL;
}

static void clear_copies(struct cairn_copies *copies)
{
	cairn_vec_clear(&copies->entries);
	cairn_map_clear(&copies->index);
}

void cairn_units_clear(struct cairn_units *units)
{
	CAIRN_VEC_EACH(unit, &units->list) {
		cairn_vec_clear(&unit->scopes);
		cairn_vec_clear(&unit->ranges);
		cairn_map_clear(&unit->functions);
		clear_copies(&unit->copies);
	}
	cairn_vec_clear(&units->list);
	cairn_vec_clear(&units->ranges);
	clear_copies(&units->link_time_copies);
	dwarf_end(CAIRN_MOVE(units->dwarf));
	dwarf_end(CAIRN_MOVE(units->shared_dwarf));
	cairn_elf_free(CAIRN_MOVE(units->shared_file));
}
