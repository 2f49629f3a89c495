/* Questions about DWARF's entries that libdw does not answer, or answers slowly. */
#pragma once

#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/text.h"

/**
 * Called for each entry, parents first. *@token comes in as what the visit of the parent left there.
 * Set *@enter to have the entry's children visited.
 */
typedef struct cairn_error *cairn_die_visitor(void *context, Dwarf_Die *die, uint32_t *token, bool *enter);

/** Visit what is below @root, whose token is CAIRN_NONE. Damage ends the walk early and is no error. */
CAIRN_MUST_USE struct cairn_error *cairn_die_walk(Dwarf_Die *root, cairn_die_visitor *visit, void *context);

/** Whether entries with @tag can have functions, or inlined calls, below them. */
bool cairn_die_tag_holds_code(int tag);

/** The entry that the copies and inlined calls of @die's function all refer to. */
Dwarf_Die cairn_die_origin(Dwarf_Die die);

/** The value of @die's own attribute, or 0. */
uint64_t cairn_die_number(Dwarf_Die *die, unsigned attribute);

/** Whether @unit says that it is written in C. */
bool cairn_unit_is_c(Dwarf_Die *unit);

/** Add the path of file @name of @unit's line table: absolute where DWARF allows, and without "." and "..". */
void cairn_unit_path(Dwarf_Die *unit, const char *name, struct cairn_text *path);

/** The same for the file that @attribute, which may be NULL, gives by number. */
void cairn_attribute_path(Dwarf_Attribute *attribute, struct cairn_text *path);

/** What encloses each declaration, found once for a unit. A zeroed value is empty. */
struct cairn_die_parents {
	CAIRN_VEC(struct cairn_die_parent) entries;
	struct cairn_map index; // by the address of a unit or an entry
};

/** Add the name of function @die with the namespaces, classes and functions around it. */
CAIRN_MUST_USE struct cairn_error *cairn_die_qualified_name(struct cairn_die_parents *parents, Dwarf_Die die,
							    struct cairn_text *name);

void cairn_die_parents_clear(struct cairn_die_parents *parents);
