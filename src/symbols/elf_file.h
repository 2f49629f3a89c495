/* One ELF file in memory, of either word size and byte order. */
#pragma once

#include <gelf.h>

#include "base/cursor.h"
#include "base/vec.h"

/** Room for a build id in hex. Linkers make at most 32 bytes unless told what to write. */
#define CAIRN_BUILD_ID_SIZE 129

struct cairn_elf {
	Elf *elf;
	GElf_Ehdr header;
	char build_id[CAIRN_BUILD_ID_SIZE]; // lower-case hex; empty if it has none
	char *root, *path; // where it was found, as for cairn_open_regular(); either may be NULL
	uint64_t *placement; // for a relocatable object, the address given to each section; else NULL
	size_t section_count;
	CAIRN_VEC(void *) buffers; // freed with the file
};

struct cairn_section {
	Elf_Scn *scn;
	GElf_Shdr header; // in a relocatable object, `sh_addr` is the section's placement
	const char *name; // never NULL
};

/** Map the file behind @fd, which is not needed afterwards. *@out is NULL if it is not ELF. */
CAIRN_MUST_USE struct cairn_error *cairn_elf_open(int fd, struct cairn_elf **out);

/** The same for @size bytes from malloc(), which this takes over in every case. */
CAIRN_MUST_USE struct cairn_error *cairn_elf_adopt(void *image, size_t size, struct cairn_elf **out);

/** Accepts NULL. */
void cairn_elf_free(struct cairn_elf *file);
CAIRN_DEFINE_AUTO(cairn_elf)

/** False if there is no such section. */
bool cairn_elf_section_at(const struct cairn_elf *file, size_t index, struct cairn_section *section);

/** Step to the section after *@section; a zeroed one comes before the first. False at the end. */
bool cairn_elf_next_section(const struct cairn_elf *file, struct cairn_section *section);

/** Find the section called @name, if its bytes are in the file. @file may be NULL. */
bool cairn_elf_section(const struct cairn_elf *file, const char *name, struct cairn_section *section);

/** A section's bytes as they are stored; none if the file does not hold them. */
struct cairn_cursor cairn_elf_bytes(const struct cairn_elf *file, const struct cairn_section *section);

/** All of the file's bytes. */
struct cairn_cursor cairn_elf_image(const struct cairn_elf *file);

static inline bool cairn_elf_is_64_bit(const struct cairn_elf *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

/** Read an address-sized value. */
static inline uint64_t cairn_elf_word(const struct cairn_elf *file, struct cairn_cursor *cur)
{
	return cairn_elf_is_64_bit(file) ? cairn_cursor_u64(cur) : cairn_cursor_u32(cur);
}

/** Whether @file, which may be NULL, has a full symbol table. */
bool cairn_elf_has_symtab(const struct cairn_elf *file);

/** Whether @file, which may be NULL, has DWARF units. */
bool cairn_elf_has_dwarf(const struct cairn_elf *file);

/** Give the sections of a relocatable object's @debug_file the addresses that they have in @file. */
void cairn_elf_place_like(struct cairn_elf *debug_file, const struct cairn_elf *file);

/** Write @bytes as hex; the result is empty if they are too many. */
void cairn_build_id_format(const uint8_t *bytes, size_t size, char hex[CAIRN_BUILD_ID_SIZE]);

/** Look through a run of ELF notes for a build id. Leaves @hex alone if there is none. */
void cairn_build_id_from_notes(struct cairn_cursor notes, char hex[CAIRN_BUILD_ID_SIZE]);

/** Whether @recorded, which perf may have padded with zeros or cut to 20 bytes, stands for @actual. */
bool cairn_build_id_matches(const char *recorded, const char *actual);
