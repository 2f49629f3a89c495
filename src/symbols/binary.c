#include "symbols/binary.h"

#include <inttypes.h>

#include "symbols/checksum.h"
#include "symbols/demangle.h"
#include "symbols/eh_bounds.h"
#include "symbols/inlines.h"
#include "symbols/locate.h"
#include "symbols/plt.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536
#define X86_JUMP 0xe9
/* Room for endbr64 and a jump. */
#define X86_LONGEST_THUNK 9

struct cairn_binary {
	const struct cairn_search *search;
	char *path; // as recorded
	bool is_vdso;
	struct cairn_elf *file;
	struct cairn_elf *debug_file, *mini_debug_file; // each may be NULL

	bool has_debug_file, has_symbols, has_inlines, has_frames; // each was looked for
	bool stripped;
	struct cairn_symtab symbols;
	struct cairn_plt plt;
	struct cairn_eh_bounds bounds;
	struct cairn_inlines inlines;
	Dwarf *frames;
};

static struct cairn_error *new_binary(const struct cairn_search *search, const char *path, struct cairn_binary **out)
{
	CAIRN_TRY_ALLOC(*out, 1);
	(*out)->search = search;
	(*out)->path = strdup(path);
	return (*out)->path ? NULL : cairn_error_no_memory();
}

struct cairn_error *cairn_binary_open(const struct cairn_search *search, const struct cairn_binary_request *request,
				      struct cairn_binary **out, enum cairn_image_problem *problem)
{
	CAIRN_AUTO(cairn_binary) binary = NULL;
	CAIRN_TRY(new_binary(search, request->path, &binary));
	binary->is_vdso = request->kind == CAIRN_IMAGE_VDSO;
	CAIRN_TRY(cairn_locate_binary(search, request, &binary->file, problem));
	*out = binary->file ? CAIRN_MOVE(binary) : NULL;
	return NULL;
}

struct cairn_error *cairn_binary_open_vmlinux(const struct cairn_search *search, const char *build_id,
					      const char *release, const char *base_symbol, struct cairn_binary **out,
					      uint64_t *base)
{
	CAIRN_AUTO(cairn_binary) binary = NULL;
	CAIRN_TRY(new_binary(search, "vmlinux", &binary));
	CAIRN_TRY(cairn_locate_vmlinux(search, build_id, release, &binary->file));
	*base = 0;
	bool usable = binary->file && (!base_symbol || cairn_elf_symbol_value(binary->file, base_symbol, base));
	*out = usable ? CAIRN_MOVE(binary) : NULL;
	return NULL;
}

void cairn_binary_free(struct cairn_binary *binary)
{
	if (!binary)
		return;
	dwarf_end(binary->frames);
	cairn_inlines_clear(&binary->inlines);
	cairn_eh_bounds_clear(&binary->bounds);
	cairn_plt_clear(&binary->plt);
	cairn_symtab_clear(&binary->symbols);
	cairn_elf_free(binary->mini_debug_file);
	cairn_elf_free(binary->debug_file);
	cairn_elf_free(binary->file);
	free(binary->path);
	free(binary);
}

const char *cairn_binary_build_id(const struct cairn_binary *binary)
{
	return binary->file->build_id;
}

const struct cairn_elf *cairn_binary_file(const struct cairn_binary *binary)
{
	return binary->file;
}

Elf *cairn_binary_elf(struct cairn_binary *binary)
{
	return binary->file->elf;
}

static struct cairn_error *load_debug_file(struct cairn_binary *binary)
{
	if (binary->has_debug_file)
		return NULL;
	binary->has_debug_file = true;
	if (cairn_elf_has_symtab(binary->file) && cairn_elf_has_dwarf(binary->file))
		return NULL;
	CAIRN_TRY(cairn_locate_debug_file(binary->search, binary->file, binary->path, &binary->debug_file));
	if (binary->debug_file)
		cairn_elf_place_like(binary->debug_file, binary->file);
	return NULL;
}

static bool has_debug_frame(const struct cairn_elf *file)
{
	struct cairn_section section;
	return cairn_elf_section(file, ".debug_frame", &section) || cairn_elf_section(file, ".zdebug_frame", &section);
}

Dwarf_CFI *cairn_binary_debug_frame(struct cairn_binary *binary)
{
	if (!binary->has_frames) {
		binary->has_frames = true;
		// A lack of memory shows in errno, as it does for libdw.
		CAIRN_AUTO(cairn_error) err = load_debug_file(binary);
		struct cairn_elf *file = has_debug_frame(binary->file) ? binary->file : binary->debug_file;
		if (!err && has_debug_frame(file))
			err = cairn_dwarf_open(file, CAIRN_DWARF_FRAMES, &binary->frames);
	}
	return dwarf_getcfi(binary->frames);
}

/* A debug file that stands in for the real one has lost its offsets, so a segment is known by its size in pages. */
static bool fills_mapping(const GElf_Phdr *segment, uint64_t size, uint64_t *address)
{
	for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 2) {
		uint64_t start = segment->p_vaddr & -page,
			 end = (segment->p_vaddr + segment->p_memsz + page - 1) & -page;
		if (end - start == size) {
			*address = start;
			return true;
		}
	}
	return false;
}

bool cairn_binary_mapped_address(const struct cairn_binary *binary, uint64_t offset, uint64_t size, uint64_t *address)
{
	// With lld, neighbouring segments share a page of the file, so only the executable ones may compete.
	// The best starts in the mapping's first page; failing that, it has the most bytes in the mapping.
	uint64_t most = 0, end = offset + CAIRN_MIN(CAIRN_MAX(size, SMALLEST_PAGE), UINT64_MAX - offset);
	bool best_is_first = false;
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (segment.p_filesz < segment.p_memsz && !(segment.p_flags & PF_W)) {
			if (fills_mapping(&segment, size, address))
				return true;
			continue;
		}
		uint64_t from = CAIRN_MAX(offset, segment.p_offset),
			 to = CAIRN_MIN(end, segment.p_offset + segment.p_filesz);
		bool is_first = segment.p_offset - offset < SMALLEST_PAGE;
		if (from < to && (is_first == best_is_first ? to - from > most : is_first)) {
			most = to - from;
			best_is_first = is_first;
			*address = segment.p_vaddr - segment.p_offset + offset;
		}
	}
	return most != 0;
}

/* The x86 vDSO exports some functions as a lone jump to code that has no symbol. Give that code their names. */
static struct cairn_error *name_jump_targets(struct cairn_binary *binary)
{
	struct cairn_section text;
	if (binary->file->header.e_machine != EM_X86_64 || !cairn_elf_section(binary->file, ".text", &text))
		return NULL;
	for (size_t i = 0, count = binary->symbols.ranges.count; i < count; i++) {
		struct cairn_range thunk = binary->symbols.ranges.items[i], target;
		struct cairn_cursor code = cairn_elf_bytes(binary->file, &text);
		cairn_cursor_take(&code, thunk.end - text.header.sh_addr - 1 - sizeof(int32_t));
		if (thunk.end - thunk.start > X86_LONGEST_THUNK || cairn_cursor_u8(&code) != X86_JUMP)
			continue;
		uint64_t address = thunk.end + (int32_t)cairn_cursor_u32(&code);
		CAIRN_TRY(cairn_eh_bounds_find(&binary->bounds, binary->file, address, &target, NULL));
		if (target.end && target.start == address)
			CAIRN_TRY(cairn_ranges_add(&binary->symbols.ranges, target.start, target.end, thunk.value));
	}
	return NULL;
}

static struct cairn_error *load_symbols(struct cairn_binary *binary)
{
	binary->has_symbols = true;
	CAIRN_TRY(load_debug_file(binary));
	const struct cairn_elf *full = cairn_elf_has_symtab(binary->debug_file) ? binary->debug_file : binary->file;
	if (!cairn_elf_has_symtab(full)) {
		CAIRN_TRY(cairn_mini_debug_open(binary->file, &binary->mini_debug_file));
		full = binary->mini_debug_file;
	}
	binary->stripped = !cairn_elf_has_symtab(full);
	CAIRN_TRY(cairn_symtab_add(&binary->symbols, full, SHT_SYMTAB));
	CAIRN_TRY(cairn_symtab_add(&binary->symbols, binary->file, SHT_DYNSYM));
	if (binary->is_vdso && binary->stripped)
		CAIRN_TRY(name_jump_targets(binary));
	return cairn_symtab_finish(&binary->symbols);
}

struct cairn_error *cairn_binary_prepare(struct cairn_binary *binary, bool inlines_or_lines)
{
	if (!binary->has_symbols)
		CAIRN_TRY(CAIRN_WATCH_MEMORY(load_symbols(binary)));
	if (!inlines_or_lines || binary->has_inlines)
		return NULL;
	binary->has_inlines = true;
	binary->inlines.symbols = &binary->symbols;
	struct cairn_elf *file = cairn_elf_has_dwarf(binary->file) ? binary->file : binary->debug_file;
	if (!cairn_elf_has_dwarf(file))
		return NULL;
	return CAIRN_WATCH_MEMORY(cairn_units_open(&binary->inlines.units, binary->search, file));
}

/* Fill in the symbol, bounds and flags for code that no symbol with a size covers. @label is the one before it. */
static struct cairn_error *find_other_code(struct cairn_binary *binary, const struct cairn_naming *naming,
					   uint64_t address, const struct cairn_symbol *label,
					   struct cairn_function *function, struct cairn_reach *reach)
{
	struct cairn_symbol stub;
	struct cairn_range bounds = { 0 };
	CAIRN_TRY(cairn_plt_find(&binary->plt, binary->file, &binary->symbols, address, &stub));
	cairn_ranges_clip(&binary->plt.ranges, address, reach);
	if (!stub.end && (!label || binary->stripped))
		CAIRN_TRY(cairn_eh_bounds_find(&binary->bounds, binary->file, address, &bounds, reach));

	CAIRN_SCOPED(cairn_text) name = { 0 };
	if (stub.end) {
		// lld moves the symbol of an ifunc from its resolver to its stub.
		if (stub.name.length && label && label->start == stub.start)
			stub.name = label->name;
		bounds = (struct cairn_range){ stub.start, stub.end };
		cairn_text_add(&name, stub.name.text, stub.name.length);
		cairn_text_printf(&name, stub.name.length ? "@plt" : ".plt");
	} else if (label && bounds.start <= label->start) {
		// In a stripped file the next symbol may be many functions away.
		bounds = (struct cairn_range){ label->start,
					       bounds.end ? CAIRN_MIN(bounds.end, label->end) : label->end };
		cairn_text_add(&name, label->name.text, label->name.length);
	} else {
		// There is no debug package to ask for in the case of the vDSO.
		if (binary->stripped && !binary->is_vdso)
			CAIRN_TRY(cairn_naming_problem(naming, CAIRN_IMAGE_NO_SYMBOLS, NULL));
		if (!bounds.end)
			return NULL;
		function->flags = CAIRN_FUNCTION_UNNAMED;
		cairn_text_printf(&name, "%s+0x%" PRIx64, cairn_base_name(binary->path), bounds.start);
	}
	function->start = bounds.start;
	function->end = bounds.end;
	CAIRN_TRY(cairn_text_error(&name));
	return cairn_naming_string(naming, (struct cairn_span){ cairn_text_get(&name), name.bytes.count },
				   &function->symbol);
}

struct cairn_error *cairn_binary_name_from(struct cairn_binary *binary, const struct cairn_naming *naming,
					   uint64_t address, uint64_t origin, uint32_t *frame)
{
	*frame = CAIRN_NONE;
	bool wants_source = naming->inlines || naming->lines;
	CAIRN_TRY(cairn_binary_prepare(binary, wants_source));

	struct cairn_function function = { .image = naming->image };
	struct cairn_symbol symbol;
	bool has_symbol = cairn_symtab_find(&binary->symbols, address, &symbol);
	struct cairn_reach *reach = cairn_naming_open_reach(naming);
	cairn_ranges_clip(&binary->symbols.ranges, address, reach);
	if (has_symbol && symbol.sized) {
		function.start = symbol.start;
		function.end = symbol.end;
		CAIRN_TRY(cairn_naming_string(naming, symbol.name, &function.symbol));
	} else {
		CAIRN_TRY(find_other_code(binary, naming, address, has_symbol ? &symbol : NULL, &function, reach));
	}
	if (!function.symbol)
		return NULL;
	function.start -= origin;
	function.end -= origin;
	if (wants_source)
		return CAIRN_WATCH_MEMORY(
			cairn_inlines_name(&binary->inlines, naming, address, function, frame, reach));
	uint32_t id;
	CAIRN_TRY(cairn_add_function(naming->profile, &function, &id));
	return cairn_profile_plain_frame(naming->profile, id, frame);
}

struct cairn_error *cairn_binary_name(struct cairn_binary *binary, const struct cairn_naming *naming, uint64_t address,
				      uint32_t *frame)
{
	return cairn_binary_name_from(binary, naming, address, 0, frame);
}

struct cairn_error *cairn_binary_source_checksum(struct cairn_binary *binary, uint64_t address, const char *path,
						 const uint8_t **md5)
{
	*md5 = NULL;
	struct cairn_unit *unit;
	uint32_t scope;
	CAIRN_TRY(cairn_binary_prepare(binary, true));
	CAIRN_TRY(cairn_units_find(&binary->inlines.units, address, &unit, &scope));
	const struct cairn_elf *file = cairn_elf_has_dwarf(binary->file) ? binary->file : binary->debug_file;
	return unit ? cairn_unit_checksum(file, &unit->die, path, md5) : NULL;
}
