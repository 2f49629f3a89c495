#include "symbols/die.h"

#include <dwarf.h>

#include "base/bounds.h"

/* References from one entry to the next; more than this is a loop. */
#define MAX_REFERENCES 16
#define MAX_QUALIFIERS 64

struct cairn_die_parent {
	Dwarf_Die die;
	uint32_t parent; // or CAIRN_NONE
};

struct walk_level {
	Dwarf_Die next;
	uint32_t token; // of its parent
};

struct cairn_error *cairn_die_walk(Dwarf_Die *root, cairn_die_visitor *visit, void *context)
{
	CAIRN_AUTO_VEC CAIRN_VEC(struct walk_level) levels = { 0 };
	struct walk_level inner = { .token = CAIRN_NONE };
	if (dwarf_child(root, &inner.next) == 0)
		CAIRN_TRY(cairn_vec_push(&levels, inner));
	for (uintptr_t reached = 0; levels.count;) {
		struct walk_level *level = cairn_vec_last(&levels);
		Dwarf_Die die = level->next;
		if ((uintptr_t)die.addr <= reached)
			break; // false sibling links could have entries visited any number of times
		reached = (uintptr_t)die.addr;
		bool enter = false;
		inner.token = level->token;
		CAIRN_TRY(visit(context, &die, &inner.token, &enter));
		if (dwarf_siblingof(&die, &level->next) != 0)
			levels.count--;
		if (enter && levels.count < CAIRN_MAX_INLINE_DEPTH && dwarf_child(&die, &inner.next) == 0)
			CAIRN_TRY(cairn_vec_push(&levels, inner));
	}
	return NULL;
}

bool cairn_die_tag_holds_code(int tag)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return true;
	default:
		return false;
	}
}

static Dwarf_Die follow(Dwarf_Die die, unsigned reference)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;
	for (int i = 0; i < MAX_REFERENCES && dwarf_formref_die(dwarf_attr(&die, reference, &attribute), &next); i++)
		die = next;
	return die;
}

Dwarf_Die cairn_die_origin(Dwarf_Die die)
{
	return follow(die, DW_AT_abstract_origin);
}

uint64_t cairn_die_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr(die, attribute, &found), &value) == 0 ? value : 0;
}

bool cairn_unit_is_c(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* Add the parts of @more to the path that starts at @root in @path, so that one file has one spelling. */
static void add_path_parts(struct cairn_text *path, size_t root, const char *more)
{
	for (size_t length; *(more += strspn(more, "/")); more += length) {
		length = strcspn(more, "/");
		const char *so_far = cairn_text_get(path) + root, *last = cairn_base_name(so_far);
		if (length == 2 && strncmp(more, "..", 2) == 0 && *last && strcmp(last, "..") != 0) {
			cairn_text_truncate(path, root + (last - so_far) - (last > so_far));
		} else if (length != 1 || *more != '.') {
			cairn_text_add(path, "/", *so_far != '\0');
			cairn_text_add(path, more, length);
		}
		if (path->failed)
			return;
	}
}

void cairn_unit_path(Dwarf_Die *unit, const char *name, struct cairn_text *path)
{
	Dwarf_Files *files;
	const char *const *directories, *base = "";
	size_t count;
	if (!name)
		return;
	if (name[0] != '/' && dwarf_getsrcfiles(unit, &files, &count) == 0 &&
	    dwarf_getsrcdirs(files, &directories, &count) == 0 && count && directories[0])
		base = directories[0];
	// Distributions make even the compiler's directory relative, and libdw has put it before some names already.
	if (cairn_starts_with(name, base) && name[strlen(base)] == '/')
		base = "";
	cairn_text_add(path, "/", (*base ? base : name)[0] == '/');
	size_t root = path->bytes.count;
	add_path_parts(path, root, base);
	add_path_parts(path, root, name);
}

void cairn_attribute_path(Dwarf_Attribute *attribute, struct cairn_text *path)
{
	// After link-time optimisation or dwz, the attribute is often in another unit than the code.
	Dwarf_Word index;
	Dwarf_Half version;
	Dwarf_Die unit;
	Dwarf_Files *files;
	size_t count;
	if (dwarf_formudata(attribute, &index) == 0 &&
	    dwarf_cu_die(attribute->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) && (index || version >= 5) &&
	    dwarf_getsrcfiles(&unit, &files, &count) == 0)
		cairn_unit_path(&unit, dwarf_filesrc(files, index, NULL, NULL), path);
}

static struct cairn_error *note_parent(void *context, Dwarf_Die *die, uint32_t *token, bool *enter)
{
	struct cairn_die_parents *parents = context;
	int tag = dwarf_tag(die);
	*enter = cairn_die_tag_holds_code(tag) && tag != DW_TAG_inlined_subroutine;
	if (!*enter || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
		return NULL;
	CAIRN_TRY(cairn_vec_push(&parents->entries, (struct cairn_die_parent){ *die, *token }));
	*token = parents->entries.count - 1;
	return cairn_map_put(&parents->index, (uintptr_t)die->addr, *token);
}

/* Replace *@die by what encloses its declaration, or set its `addr` to NULL. */
static struct cairn_error *step_out(struct cairn_die_parents *parents, Dwarf_Die *die)
{
	Dwarf_Die declaration = follow(cairn_die_origin(*die), DW_AT_specification), unit;
	if (dwarf_diecu(&declaration, &unit, NULL, NULL) &&
	    cairn_map_get(&parents->index, (uintptr_t)unit.cu) == CAIRN_NONE) {
		CAIRN_TRY(cairn_map_put(&parents->index, (uintptr_t)unit.cu, 0));
		CAIRN_TRY(cairn_die_walk(&unit, note_parent, parents));
	}
	uint32_t id = cairn_map_get(&parents->index, (uintptr_t)declaration.addr);
	id = id == CAIRN_NONE ? id : parents->entries.items[id].parent;
	*die = id == CAIRN_NONE ? (Dwarf_Die){ 0 } : parents->entries.items[id].die;
	return NULL;
}

struct cairn_error *cairn_die_qualified_name(struct cairn_die_parents *parents, Dwarf_Die die, struct cairn_text *name)
{
	const char *parts[MAX_QUALIFIERS];
	size_t count = 0;
	while (die.addr && count < MAX_QUALIFIERS) {
		const char *part = dwarf_diename(&die);
		if (!part && dwarf_tag(&die) == DW_TAG_namespace)
			part = "(anonymous namespace)";
		else if (!part)
			part = count && cairn_starts_with(parts[count - 1], "operator()") ? "{lambda}" : "{unnamed}";
		parts[count++] = part;
		CAIRN_TRY(step_out(parents, &die));
	}
	while (count--)
		cairn_text_printf(name, "%s%s", parts[count], count ? "::" : "");
	return NULL;
}

void cairn_die_parents_clear(struct cairn_die_parents *parents)
{
	cairn_vec_clear(&parents->entries);
	cairn_map_clear(&parents->index);
}
