#include "symbols/freebsd.h"

#include "symbols/elf_file.h"

static void add_code(struct cairn_freebsd_layout *layout, uint64_t address, uint64_t size, uint64_t offset)
{
	if (!size || size > UINT64_MAX - address)
		return;
	if (!layout->code_end || address < layout->code_start) {
		layout->code_start = address;
		layout->code_offset = offset;
	}
	layout->code_end = CAIRN_MAX(layout->code_end, address + size);
}

static const char *interpreter_in(const struct cairn_elf *file, const GElf_Phdr *segment)
{
	struct cairn_cursor image = cairn_elf_image(file);
	cairn_cursor_take(&image, segment->p_offset);
	struct cairn_span path = cairn_cursor_text(&image, segment->p_filesz);
	return path.length && path.length < segment->p_filesz ? path.text : NULL;
}

bool cairn_freebsd_layout(struct cairn_binary *binary, struct cairn_freebsd_layout *layout)
{
	const struct cairn_elf *file = cairn_binary_file(binary);
	*layout = (struct cairn_freebsd_layout){
		.is_fixed = file->header.e_type == ET_EXEC,
		.is_64_bit = cairn_elf_is_64_bit(file),
		.lowest = file->placement ? 0 : UINT64_MAX,
		.entry = file->header.e_entry,
	};
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			layout->interpreter = interpreter_in(file, &segment);
		if (segment.p_type != PT_LOAD)
			continue;
		layout->lowest = CAIRN_MIN(layout->lowest, segment.p_vaddr);
		if (segment.p_flags & PF_X)
			add_code(layout, segment.p_vaddr, segment.p_memsz, segment.p_offset);
	}
	// A relocatable module has no segments.
	for (struct cairn_section section = { 0 }; file->placement && cairn_elf_next_section(file, &section);)
		if ((section.header.sh_flags & SHF_EXECINSTR) && (section.header.sh_flags & SHF_ALLOC))
			add_code(layout, section.header.sh_addr, section.header.sh_size, section.header.sh_offset);
	return layout->code_end != 0;
}

bool cairn_freebsd_mapped_address(const struct cairn_freebsd_layout *layout, enum cairn_image_kind kind, uint64_t start,
				  uint64_t page_size, uint64_t *address)
{
	uint64_t first = kind == CAIRN_IMAGE_FILE ? layout->code_start : layout->lowest;
	first -= first % page_size;
	*address = layout->is_fixed ? start : first;
	// A kernel's load address may lie before its first segment.
	return !layout->is_fixed || (start < layout->code_end && (start >= first || kind != CAIRN_IMAGE_FILE));
}

void cairn_freebsd_search(struct cairn_search *search)
{
	search->foreign = true;
#ifdef __FreeBSD__
	if (!search->sysroot)
		search->sysroot = "/";
#endif
}
