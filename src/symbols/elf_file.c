#include "symbols/elf_file.h"

#include <pthread.h>

/* Hex digits in the build id field of a perf record. */
#define PERF_BUILD_ID_DIGITS 40

void cairn_build_id_format(const uint8_t *bytes, size_t size, char hex[CAIRN_BUILD_ID_SIZE])
{
	static const char digits[] = "0123456789abcdef";
	for (size_t i = 0; size <= CAIRN_BUILD_ID_SIZE / 2 && i < size; i++) {
		*hex++ = digits[bytes[i] >> 4];
		*hex++ = digits[bytes[i] & 0xf];
	}
	*hex = '\0';
}

void cairn_build_id_from_notes(struct cairn_cursor notes, char hex[CAIRN_BUILD_ID_SIZE])
{
	while (cairn_cursor_left(&notes) && !notes.overrun) {
		uint32_t name_size = cairn_cursor_u32(&notes), size = cairn_cursor_u32(&notes);
		uint32_t type = cairn_cursor_u32(&notes);
		const uint8_t *name = cairn_cursor_take(&notes, name_size);
		cairn_cursor_take(&notes, -name_size % 4);
		const uint8_t *content = cairn_cursor_take(&notes, size);
		if (content && type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0) {
			cairn_build_id_format(content, size, hex);
			return;
		}
		cairn_cursor_take(&notes, -size % 4);
	}
}

bool cairn_build_id_matches(const char *recorded, const char *actual)
{
	size_t recorded_length = strlen(recorded), length = strlen(actual);
	if (recorded_length == PERF_BUILD_ID_DIGITS && length > recorded_length)
		length = recorded_length;
	return length && strncmp(recorded, actual, length) == 0 && !recorded[length + strspn(recorded + length, "0")];
}

bool cairn_elf_section_at(const struct cairn_elf *file, size_t index, struct cairn_section *section)
{
	size_t names;
	section->scn = elf_getscn(file->elf, index);
	if (!section->scn || !gelf_getshdr(section->scn, &section->header) || elf_getshdrstrndx(file->elf, &names) < 0)
		return false;
	const char *name = elf_strptr(file->elf, names, section->header.sh_name);
	section->name = name ? name : "";
	if (file->placement)
		section->header.sh_addr = file->placement[index];
	return true;
}

bool cairn_elf_next_section(const struct cairn_elf *file, struct cairn_section *section)
{
	return cairn_elf_section_at(file, section->scn ? elf_ndxscn(section->scn) + 1 : 1, section);
}

bool cairn_elf_section(const struct cairn_elf *file, const char *name, struct cairn_section *section)
{
	for (section->scn = NULL; file && cairn_elf_next_section(file, section);) {
		if (section->header.sh_type != SHT_NOBITS && strcmp(section->name, name) == 0)
			return true;
	}
	return false;
}

struct cairn_cursor cairn_elf_image(const struct cairn_elf *file)
{
	struct cairn_cursor cur = { .big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB };
	cur.data = (const uint8_t *)elf_rawfile(file->elf, &cur.size);
	return cur;
}

static struct cairn_cursor bytes_at(const struct cairn_elf *file, uint64_t offset, uint64_t size)
{
	struct cairn_cursor image = cairn_elf_image(file);
	cairn_cursor_take(&image, offset);
	return cairn_cursor_part(&image, size);
}

struct cairn_cursor cairn_elf_bytes(const struct cairn_elf *file, const struct cairn_section *section)
{
	const GElf_Shdr *header = &section->header;
	return bytes_at(file, header->sh_offset, header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
}

bool cairn_elf_has_symtab(const struct cairn_elf *file)
{
	struct cairn_section section;
	return cairn_elf_section(file, ".symtab", &section);
}

bool cairn_elf_has_dwarf(const struct cairn_elf *file)
{
	struct cairn_section section;
	return cairn_elf_section(file, ".debug_info", &section) || cairn_elf_section(file, ".zdebug_info", &section);
}

static void read_build_id(struct cairn_elf *file)
{
	for (struct cairn_section section = { 0 }; !file->build_id[0] && cairn_elf_next_section(file, &section);) {
		if (section.header.sh_type == SHT_NOTE)
			cairn_build_id_from_notes(cairn_elf_bytes(file, &section), file->build_id);
	}
	GElf_Phdr segment;
	for (int i = 0; !file->build_id[0] && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			cairn_build_id_from_notes(bytes_at(file, segment.p_offset, segment.p_filesz), file->build_id);
	}
}

/* Lay a relocatable object out from address 0, as FreeBSD's loader of kernel modules does. */
static struct cairn_error *place_sections(struct cairn_elf *file)
{
	CAIRN_TRY_ALLOC(file->placement, file->section_count);
	uint64_t next = 0;
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;
		bool loaded = header->sh_type == SHT_PROGBITS || header->sh_type == SHT_NOBITS ||
			      header->sh_type == SHT_X86_64_UNWIND;
		if (!loaded || !(header->sh_flags & SHF_ALLOC) || !header->sh_size)
			continue;
		uint64_t mask = header->sh_addralign ? header->sh_addralign - 1 : 0;
		next = (next + mask) & ~mask;
		file->placement[elf_ndxscn(section.scn)] = next;
		next += header->sh_size;
	}
	return NULL;
}

void cairn_elf_place_like(struct cairn_elf *debug_file, const struct cairn_elf *file)
{
	// A debug file has lost the section types that the layout depends on. The loaded sections keep their order.
	struct cairn_section original = { 0 };
	for (struct cairn_section section = { 0 };
	     debug_file->placement && cairn_elf_next_section(debug_file, &section);) {
		if (!(section.header.sh_flags & SHF_ALLOC))
			continue;
		do {
			if (!cairn_elf_next_section(file, &original))
				return;
		} while (strcmp(original.name, section.name) != 0);
		debug_file->placement[elf_ndxscn(section.scn)] = original.header.sh_addr;
	}
}

static void choose_elf_version(void)
{
	elf_version(EV_CURRENT);
}

static struct cairn_error *new_file(struct cairn_elf **out)
{
	// libelf keeps the version in a global of its own, and files are opened on several threads.
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, choose_elf_version);
	CAIRN_TRY_ALLOC(*out, 1);
	return NULL;
}

/* Move *@file to *@out if it is ELF. */
static struct cairn_error *read_headers(struct cairn_elf **file, struct cairn_elf **out)
{
	Elf *elf = (*file)->elf;
	*out = NULL;
	if (!elf && errno == ENOMEM)
		return cairn_error_no_memory();
	if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &(*file)->header) ||
	    elf_getshdrnum(elf, &(*file)->section_count) < 0)
		return NULL;
	if ((*file)->header.e_type == ET_REL)
		CAIRN_TRY(place_sections(*file));
	read_build_id(*file);
	*out = CAIRN_MOVE(*file);
	return NULL;
}

struct cairn_error *cairn_elf_open(int fd, struct cairn_elf **out)
{
	CAIRN_AUTO(cairn_elf) file = NULL;
	CAIRN_TRY(new_file(&file));
	// Private, because the headers of debug sections are changed once those have been inflated.
	errno = 0;
	file->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (file->elf && elf_cntl(file->elf, ELF_C_FDREAD) < 0)
		elf_end(CAIRN_MOVE(file->elf));
	return read_headers(&file, out);
}

struct cairn_error *cairn_elf_adopt(void *image, size_t size, struct cairn_elf **out)
{
	CAIRN_AUTO_FREE void *owned = image;
	CAIRN_AUTO(cairn_elf) file = NULL;
	CAIRN_TRY(new_file(&file));
	CAIRN_TRY(cairn_vec_push(&file->buffers, owned));
	errno = 0;
	file->elf = elf_memory(CAIRN_MOVE(owned), size);
	return read_headers(&file, out);
}

void cairn_elf_free(struct cairn_elf *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	CAIRN_VEC_EACH(buffer, &file->buffers)
		free(*buffer);
	cairn_vec_clear(&file->buffers);
	free(file->placement);
	free(file->root);
	free(file->path);
	free(file);
}
