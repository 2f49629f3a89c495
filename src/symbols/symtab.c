#include "symbols/symtab.h"

#include "symbols/demangle.h"

/* Worst first. */
enum binding_rank {
	RANK_WEAK,
	RANK_LOCAL,
	RANK_GLOBAL
};

struct cairn_symtab_entry {
	const char *name;
	uint8_t rank;
	bool sized;
	bool chosen; // its aliases have been compared, and it won
};

/* A symbol section, read without libelf, which takes a lock and several checks for each symbol. */
struct symbol_reader {
	const struct cairn_elf *file;
	struct cairn_cursor symbols, names;
};

static bool open_symbols(const struct cairn_elf *file, uint32_t type, struct symbol_reader *reader)
{
	for (struct cairn_section section = { 0 }, names; file && cairn_elf_next_section(file, &section);) {
		if (section.header.sh_type != type || !cairn_elf_section_at(file, section.header.sh_link, &names))
			continue;
		*reader =
			(struct symbol_reader){ file, cairn_elf_bytes(file, &section), cairn_elf_bytes(file, &names) };
		return reader->names.size && reader->names.data[reader->names.size - 1] == '\0';
	}
	return false;
}

static bool next_symbol(struct symbol_reader *reader, GElf_Sym *symbol, const char **name)
{
	struct cairn_cursor *cur = &reader->symbols;
	bool wide = cairn_elf_is_64_bit(reader->file);
	symbol->st_name = cairn_cursor_u32(cur);
	if (!wide) {
		symbol->st_value = cairn_cursor_u32(cur);
		symbol->st_size = cairn_cursor_u32(cur);
	}
	symbol->st_info = cairn_cursor_u8(cur);
	symbol->st_other = cairn_cursor_u8(cur);
	symbol->st_shndx = cairn_cursor_u16(cur);
	if (wide) {
		symbol->st_value = cairn_cursor_u64(cur);
		symbol->st_size = cairn_cursor_u64(cur);
	}
	*name = symbol->st_name < reader->names.size ? (const char *)reader->names.data + symbol->st_name : "";
	return !cur->overrun;
}

static bool names_code(const GElf_Sym *symbol, const char *name)
{
	unsigned type = GELF_ST_TYPE(symbol->st_info);
	if (type == STT_FUNC || type == STT_GNU_IFUNC)
		return name[0] && name[0] != '@';
	// Assembly often has plain labels. Those that start with $ (Arm, RISC-V) or .L only mark places, as do the
	// hidden ones that annobin leaves.
	return type == STT_NOTYPE && name[0] && !strchr("$.@", name[0]) &&
	       (symbol->st_size || GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN ||
		GELF_ST_BIND(symbol->st_info) == STB_GLOBAL);
}

static struct cairn_error *add_symbol(struct cairn_symtab *table, const struct cairn_elf *file, const GElf_Sym *symbol,
				      const char *name, const struct cairn_range *section)
{
	uint64_t start = symbol->st_value + (file->placement ? section->start : 0);
	if (file->header.e_machine == EM_ARM)
		start &= ~UINT64_C(1); // the bit says that the code is Thumb
	if (start < section->start || start >= section->end)
		return NULL;
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	struct cairn_symtab_entry entry = { .name = name, .rank = RANK_LOCAL, .sized = symbol->st_size != 0 };
	if (binding == STB_WEAK || binding == STB_GLOBAL)
		entry.rank = binding == STB_WEAK ? RANK_WEAK : RANK_GLOBAL;
	uint64_t end = entry.sized ? start + CAIRN_MIN(symbol->st_size, section->end - start) : section->end;
	CAIRN_TRY(cairn_ranges_add(&table->ranges, start, end, table->entries.count));
	return cairn_vec_push(&table->entries, entry);
}

struct cairn_error *cairn_symtab_add(struct cairn_symtab *table, const struct cairn_elf *file, uint32_t type)
{
	struct symbol_reader reader;
	if (!open_symbols(file, type, &reader))
		return NULL;
	CAIRN_AUTO_FREE struct cairn_range *code = NULL; // by section; empty unless executable
	CAIRN_TRY_ALLOC(code, file->section_count);
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;
		if (header->sh_flags & SHF_EXECINSTR)
			code[elf_ndxscn(section.scn)] =
				(struct cairn_range){ header->sh_addr, header->sh_addr + header->sh_size };
	}
	GElf_Sym symbol;
	for (const char *name; next_symbol(&reader, &symbol, &name);) {
		if (symbol.st_shndx < file->section_count && code[symbol.st_shndx].end && names_code(&symbol, name))
			CAIRN_TRY(add_symbol(table, file, &symbol, name, &code[symbol.st_shndx]));
	}
	return NULL;
}

/* Drop the labels inside functions, and end each other symbol without a size at the next symbol. */
static void bound_labels(struct cairn_symtab *table)
{
	struct cairn_range *ranges = table->ranges.items;
	size_t count = table->ranges.count, kept = 0;
	uint64_t covered = 0;
	for (size_t first = 0, next = 0; first < count; first = next) {
		uint64_t start = ranges[first].start;
		for (; next < count && ranges[next].start == start; next++) {
			if (table->entries.items[ranges[next].value].sized)
				covered = CAIRN_MAX(covered, ranges[next].end);
		}
		for (size_t i = first; i < next; i++) {
			bool sized = table->entries.items[ranges[i].value].sized;
			if (!sized && next < count)
				ranges[i].end = CAIRN_MIN(ranges[i].end, ranges[next].start);
			// Of several labels at one address, perf shows the last.
			if (sized || (start >= covered && i + 1 == next))
				ranges[kept++] = ranges[i];
		}
	}
	table->ranges.count = kept;
}

struct cairn_error *cairn_symtab_finish(struct cairn_symtab *table)
{
	CAIRN_TRY(cairn_ranges_sort(&table->ranges));
	bound_labels(table);
	cairn_ranges_link(&table->ranges);
	return NULL;
}

/* perf's order: by binding, then fewest leading underscores, then the longest name as it shows them. */
static bool is_better(const struct cairn_symtab_entry *entry, const struct cairn_symtab_entry *other)
{
	if (entry->rank != other->rank)
		return entry->rank > other->rank;
	CAIRN_SCOPED(cairn_text) text = { 0 }, other_text = { 0 };
	bool demangled = cairn_demangle(entry->name, false, &text);
	const char *name = demangled ? cairn_text_get(&text) : entry->name;
	const char *other_name =
		cairn_demangle(other->name, false, &other_text) ? cairn_text_get(&other_text) : other->name;
	// A constructor or destructor often has two symbols. Inlined calls refer to the second, C2 or D2.
	if (demangled && strcmp(name, other_name) == 0)
		return strcmp(entry->name, other->name) > 0;
	size_t underscores = strspn(name, "_"), other_underscores = strspn(other_name, "_");
	return underscores != other_underscores ? underscores < other_underscores : strlen(name) > strlen(other_name);
}

/* Give @last the best name among the ranges with its bounds. Few symbols are ever sampled, so this waits until then. */
static void choose_alias(struct cairn_symtab *table, struct cairn_range *last)
{
	struct cairn_symtab_entry *entries = table->entries.items;
	for (const struct cairn_range *alias = last; alias > table->ranges.items && (--alias)->start == last->start;) {
		if (alias->end == last->end && !is_better(&entries[last->value], &entries[alias->value]))
			last->value = alias->value;
	}
	entries[last->value].chosen = true;
}

bool cairn_symtab_find(struct cairn_symtab *table, uint64_t address, struct cairn_symbol *symbol)
{
	struct cairn_range *range = cairn_ranges_find(&table->ranges, address);
	if (!range)
		return false;
	if (!table->entries.items[range->value].chosen)
		choose_alias(table, range);
	const struct cairn_symtab_entry *entry = &table->entries.items[range->value];
	struct cairn_span name = { entry->name, strcspn(entry->name, "@") };
	*symbol = (struct cairn_symbol){ range->start, range->end, name, entry->sized };
	return true;
}

bool cairn_elf_symbol_value(const struct cairn_elf *file, const char *name, uint64_t *value)
{
	struct symbol_reader reader;
	if (!open_symbols(file, SHT_SYMTAB, &reader))
		return false;
	GElf_Sym symbol;
	for (const char *found; next_symbol(&reader, &symbol, &found);) {
		if (symbol.st_shndx != SHN_UNDEF && strcmp(found, name) == 0) {
			*value = symbol.st_value;
			return true;
		}
	}
	return false;
}

void cairn_symtab_clear(struct cairn_symtab *table)
{
	cairn_vec_clear(&table->ranges);
	cairn_vec_clear(&table->entries);
}
