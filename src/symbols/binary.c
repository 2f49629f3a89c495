#include "symbols/binary.h"

#include "symbols/locate.h"
#include "symbols/symtab.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

struct cairn_binary {
	const struct cairn_search *search;
	char *path; // as recorded
	struct cairn_elf *file;
	struct cairn_elf *debug_file; // or NULL
	bool has_symbols;
	struct cairn_symtab symbols;
};

struct cairn_error *cairn_binary_open(const struct cairn_search *search, const struct cairn_binary_request *request,
				      struct cairn_binary **out, enum cairn_image_problem *problem)
{
	CAIRN_AUTO(cairn_binary) binary = NULL;
	CAIRN_TRY_ALLOC(binary, 1);
	binary->search = search;
	binary->path = strdup(request->path);
	if (!binary->path)
		return cairn_error_no_memory();
	CAIRN_TRY(cairn_locate_binary(search, request, &binary->file, problem));
	*out = binary->file ? CAIRN_MOVE(binary) : NULL;
	return NULL;
}

void cairn_binary_free(struct cairn_binary *binary)
{
	if (!binary)
		return;
	cairn_symtab_clear(&binary->symbols);
	cairn_elf_free(binary->debug_file);
	cairn_elf_free(binary->file);
	free(binary->path);
	free(binary);
}

const char *cairn_binary_build_id(const struct cairn_binary *binary)
{
	return binary->file->build_id;
}

Elf *cairn_binary_elf(struct cairn_binary *binary)
{
	return binary->file->elf;
}

Dwarf_CFI *cairn_binary_debug_frame(struct cairn_binary *binary)
{
	(void)binary;
	return NULL;
}

bool cairn_binary_mapped_address(const struct cairn_binary *binary, uint64_t offset, uint64_t size, uint64_t *address)
{
	// With lld, neighbouring segments share a page of the file, so only the executable ones may compete.
	uint64_t most = 0, end = offset + CAIRN_MIN(size, UINT64_MAX - offset);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &segment); i++) {
		uint64_t from = CAIRN_MAX(offset, segment.p_offset),
			 to = CAIRN_MIN(end, segment.p_offset + segment.p_filesz);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && from < to && to - from > most) {
			most = to - from;
			*address = segment.p_vaddr - segment.p_offset + offset;
		}
	}
	return most != 0;
}

struct cairn_error *cairn_binary_name(struct cairn_binary *binary, const struct cairn_naming *naming, uint64_t address,
				      uint32_t *frame)
{
	if (!binary->has_symbols) {
		binary->has_symbols = true;
		if (!cairn_elf_has_symtab(binary->file))
			CAIRN_TRY(cairn_locate_debug_file(binary->search, binary->file, binary->path,
							  &binary->debug_file));
		CAIRN_TRY(cairn_symtab_add(&binary->symbols, binary->debug_file ?: binary->file, SHT_SYMTAB));
		CAIRN_TRY(cairn_symtab_add(&binary->symbols, binary->file, SHT_DYNSYM));
		CAIRN_TRY(cairn_symtab_finish(&binary->symbols));
	}
	struct cairn_symbol symbol;
	*frame = CAIRN_NONE;
	if (cairn_symtab_find(&binary->symbols, address, &symbol))
		return cairn_naming_frame(naming, symbol.name, symbol.start, symbol.end, frame);
	if (!binary->debug_file && !cairn_elf_has_symtab(binary->file))
		return cairn_naming_problem(naming, CAIRN_IMAGE_NO_SYMBOLS, NULL);
	return NULL;
}
