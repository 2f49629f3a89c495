#include "symbols/debug_sections.h"

#include <err.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/bounds.h"

/* ELFCOMPRESS_ZSTD, which older <elf.h> lack. */
#define COMPRESSED_BY_ZSTD 2
#define XZ_MEMORY_LIMIT (UINT64_C(1) << 28)
#define XZ_STEP 65536

/* The most that @size compressed bytes may unpack to. Real debug data shrinks about fourfold. */
static uint64_t unpacked_limit(uint64_t size)
{
	return CAIRN_MIN(size * CAIRN_MAX_RATIO, CAIRN_MAX_UNPACKED);
}

static bool is_needed(const char *name, enum cairn_dwarf_use use)
{
	static const char *const source[] = { "info",        "abbrev", "str",    "line",    "line_str",
					      "str_offsets", "addr",   "ranges", "rnglists" };
	if (!cairn_starts_with(name, ".debug_") && !cairn_starts_with(name, ".zdebug_"))
		return false;
	const char *kind = strchr(name, '_') + 1;
	for (size_t i = 0; use == CAIRN_DWARF_SOURCE && i < CAIRN_COUNT(source); i++) {
		if (strcmp(kind, source[i]) == 0)
			return true;
	}
	return use == CAIRN_DWARF_FRAMES && strcmp(kind, "frame") == 0;
}

/* Step over the header of a compressed section. Returns its method, and sets *@size to what it unpacks to. */
static uint32_t read_compression(const struct cairn_elf *file, const struct cairn_section *section,
				 struct cairn_cursor *cur, uint64_t *size)
{
	if (!(section->header.sh_flags & SHF_COMPRESSED)) {
		cur->big_endian = true;
		cairn_cursor_take(cur, strlen("ZLIB"));
		*size = cairn_cursor_u64(cur);
		return ELFCOMPRESS_ZLIB;
	}
	uint32_t method = cairn_cursor_u32(cur);
	cairn_cursor_take(cur, cairn_elf_is_64_bit(file) ? 4 : 0);
	*size = cairn_elf_word(file, cur);
	cairn_elf_word(file, cur); // alignment
	return method;
}

static struct cairn_error *inflate_bytes(uint32_t method, struct cairn_cursor packed, void *out, size_t size, bool *ok)
{
	const void *in = packed.data + packed.offset;
	*ok = method == COMPRESSED_BY_ZSTD && ZSTD_decompress(out, size, in, cairn_cursor_left(&packed)) == size;
	if (method != ELFCOMPRESS_ZLIB)
		return NULL;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		return cairn_error_no_memory();
	*ok = libdeflate_zlib_decompress(inflater, in, cairn_cursor_left(&packed), out, size, NULL) ==
	      LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return NULL;
}

/* Put the plain bytes in place of the compressed ones in @data; none if they are damaged. */
static struct cairn_error *inflate_section(struct cairn_elf *file, struct cairn_section *section, Elf_Data *data)
{
	struct cairn_cursor packed = cairn_elf_bytes(file, section);
	uint64_t size;
	uint32_t method = read_compression(file, section, &packed, &size);
	section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	gelf_update_shdr(section->scn, &section->header);
	data->d_type = ELF_T_BYTE;
	data->d_size = 0;
	if (packed.overrun || !size || size > unpacked_limit(packed.size))
		return NULL;

	CAIRN_TRY(cairn_vec_push(&file->buffers, NULL));
	void *plain = *cairn_vec_last(&file->buffers) = malloc(size);
	if (!plain)
		return cairn_error_no_memory();
	bool ok;
	CAIRN_TRY(inflate_bytes(method, packed, plain, size, &ok));
	data->d_buf = plain;
	data->d_size = ok ? size : 0;
	return NULL;
}

/* The bytes that a relocation of @type fills with an address; 0 for the kinds that names and lines do without. */
static size_t relocation_width(const struct cairn_elf *file, uint64_t type)
{
	if (file->header.e_machine == EM_X86_64)
		return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
	return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
}

/* In a relocatable object, addresses and offsets into other sections are all still zero. */
static void relocate(const struct cairn_elf *file, const struct cairn_section *target, Elf_Data *data)
{
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		if (section.header.sh_type != SHT_RELA || section.header.sh_info != elf_ndxscn(target->scn))
			continue;
		Elf_Data *entries = elf_getdata(section.scn, NULL);
		Elf_Data *symbols = elf_getdata(elf_getscn(file->elf, section.header.sh_link), NULL);
		GElf_Rela entry;
		GElf_Sym symbol;
		for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
			size_t width = relocation_width(file, GELF_R_TYPE(entry.r_info));
			if (entry.r_offset > data->d_size || width > data->d_size - entry.r_offset ||
			    !gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol) ||
			    symbol.st_shndx >= file->section_count)
				continue;
			uint64_t value = file->placement[symbol.st_shndx] + symbol.st_value + entry.r_addend;
			for (size_t byte = 0; byte < width; byte++)
				((uint8_t *)data->d_buf)[entry.r_offset + byte] = value >> 8 * byte;
		}
	}
}

static struct cairn_error *prepare_section(struct cairn_elf *file, struct cairn_section *section)
{
	Elf_Data *data = elf_getdata(section->scn, NULL);
	if (!data || !data->d_buf)
		return NULL;
	if ((section->header.sh_flags & SHF_COMPRESSED) || cairn_starts_with(section->name, ".zdebug_"))
		CAIRN_TRY(inflate_section(file, section, data));
	if (file->placement)
		relocate(file, section, data);
	// libdw hands out the last string even if nothing ends it.
	if (cairn_ends_with(section->name, "_str") && data->d_size) {
		const char *last_end = memrchr(data->d_buf, '\0', data->d_size);
		data->d_size = last_end ? last_end + 1 - (const char *)data->d_buf : 0;
	}
	return NULL;
}

static void set_type(struct cairn_section *section, uint32_t type)
{
	section->header.sh_type = type;
	gelf_update_shdr(section->scn, &section->header);
}

static bool can_relocate(const struct cairn_elf *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2LSB &&
	       (file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_AARCH64);
}

/* libdw cannot go on after some failed allocations. Left to itself it exits with 1, which means a regression here. */
__attribute__((noreturn)) static void exit_for_lack_of_memory(void)
{
	errx(CAIRN_ERROR_SYSTEM, "out of memory while reading DWARF");
}

struct cairn_error *cairn_dwarf_open(struct cairn_elf *file, enum cairn_dwarf_use use, Dwarf **out)
{
	*out = NULL;
	if (file->placement && !can_relocate(file))
		return NULL;
	CAIRN_AUTO_VEC CAIRN_VEC(struct cairn_section) hidden = { 0 };
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		if (section.header.sh_type == SHT_NOBITS || section.header.sh_type == SHT_RELA)
			continue;
		if (is_needed(section.name, use))
			CAIRN_TRY(prepare_section(file, &section));
		else if (strstr(section.name, "debug"))
			CAIRN_TRY(cairn_vec_push(&hidden, section));
	}
	// libdw passes over sections without contents, and looks at the headers only now.
	CAIRN_VEC_EACH(section, &hidden) {
		struct cairn_section copy = *section;
		set_type(&copy, SHT_NOBITS);
	}
	*out = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (*out)
		dwarf_new_oom_handler(*out, exit_for_lack_of_memory);
	CAIRN_VEC_EACH(section, &hidden)
		set_type(section, section->header.sh_type);
	return NULL;
}

struct cairn_error *cairn_mini_debug_open(const struct cairn_elf *file, struct cairn_elf **out)
{
	*out = NULL;
	struct cairn_section section;
	if (!cairn_elf_section(file, ".gnu_debugdata", &section))
		return NULL;
	struct cairn_cursor packed = cairn_elf_bytes(file, &section);
	__attribute__((cleanup(lzma_end))) lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	CAIRN_AUTO_VEC cairn_bytes plain = { 0 };
	lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
	while (status == LZMA_OK && plain.count < unpacked_limit(packed.size)) {
		CAIRN_TRY(cairn_vec_reserve(&plain, plain.count + XZ_STEP));
		stream.next_out = plain.items + plain.count;
		stream.avail_out = XZ_STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		plain.count = stream.total_out;
	}
	return status == LZMA_STREAM_END ? cairn_elf_adopt(CAIRN_MOVE(plain.items), plain.count, out) : NULL;
}
