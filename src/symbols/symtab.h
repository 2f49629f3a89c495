/* The code symbols of ELF files, by address. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/ranges.h"

struct cairn_symbol {
	uint64_t start, end;
	struct cairn_span name; // without a version; borrowed from the file
	bool sized; // else `end` is only where the next symbol starts or the section ends
};

/** A zeroed table is empty. Add files, finish, then find. */
struct cairn_symtab {
	cairn_ranges ranges; // values index `entries`
	CAIRN_VEC(struct cairn_symtab_entry) entries;
};

/** Add the symbols of @file's section of @type, SHT_SYMTAB or SHT_DYNSYM. @file may be NULL; it must outlive @table. */
CAIRN_MUST_USE struct cairn_error *cairn_symtab_add(struct cairn_symtab *table, const struct cairn_elf *file,
						    uint32_t type);

CAIRN_MUST_USE struct cairn_error *cairn_symtab_finish(struct cairn_symtab *table);

/** The symbol that holds @address. Among aliases it is the one that perf shows. */
bool cairn_symtab_find(struct cairn_symtab *table, uint64_t address, struct cairn_symbol *symbol);

/** The value of the symbol called @name in @file's full table. Linear time. */
bool cairn_elf_symbol_value(const struct cairn_elf *file, const char *name, uint64_t *value);

void cairn_symtab_clear(struct cairn_symtab *table);
