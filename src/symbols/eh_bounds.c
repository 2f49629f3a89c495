#include "symbols/eh_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define ENCODING_FORMAT 0x0f
#define ENCODING_BASE 0x70
#define TABLE_ENTRY_SIZE 8

/* Read a number in the format of a DW_EH_PE @encoding. One that no linker uses for addresses is an overrun. */
static uint64_t read_encoded(const struct cairn_elf *file, struct cairn_cursor *cur, uint8_t encoding)
{
	switch (encoding & ENCODING_FORMAT) {
	case DW_EH_PE_absptr:
		return cairn_elf_word(file, cur);
	case DW_EH_PE_udata4:
		return cairn_cursor_u32(cur);
	case DW_EH_PE_sdata4:
		return (int32_t)cairn_cursor_u32(cur);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cairn_cursor_u64(cur);
	default:
		cur->overrun = true;
		return 0;
	}
}

static uint8_t address_encoding(const struct cairn_elf *file, const Dwarf_CIE *cie)
{
	struct cairn_cursor cur = { .data = cie->augmentation_data, .size = cie->augmentation_data_size };
	for (const char *letter = cie->augmentation; cur.data && *letter; letter++) {
		if (*letter == 'R')
			return cairn_cursor_u8(&cur);
		if (*letter == 'L')
			cairn_cursor_u8(&cur);
		else if (*letter == 'P')
			read_encoded(file, &cur, cairn_cursor_u8(&cur));
	}
	return DW_EH_PE_absptr;
}

/* Read the entry at *@offset and step past it. *@function is empty unless the entry describes one. */
static bool read_entry(const struct cairn_eh_bounds *bounds, const struct cairn_elf *file, Dwarf_Off *offset,
		       struct cairn_range *function)
{
	struct cairn_cursor cur = cairn_elf_bytes(file, &bounds->frames);
	Elf_Data data = { .d_buf = (void *)cur.data, .d_size = cur.size };
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off unused;
	*function = (struct cairn_range){ 0 };
	if (*offset >= cur.size || dwarf_next_cfi(file->header.e_ident, &data, true, *offset, offset, &entry) != 0)
		return false;
	if (dwarf_cfi_cie_p(&entry) || entry.fde.CIE_pointer >= cur.size ||
	    dwarf_next_cfi(file->header.e_ident, &data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
	    !dwarf_cfi_cie_p(&common))
		return true;

	uint8_t encoding = address_encoding(file, &common.cie);
	cairn_cursor_take(&cur, entry.fde.start - cur.data);
	uint64_t start = (encoding & ENCODING_BASE) == DW_EH_PE_pcrel ? bounds->frames.header.sh_addr + cur.offset : 0;
	start += read_encoded(file, &cur, encoding);
	uint64_t size = read_encoded(file, &cur, encoding);
	if (!cur.overrun)
		*function = (struct cairn_range){ start, start + size };
	return true;
}

static void open_table(struct cairn_eh_bounds *bounds, const struct cairn_elf *file)
{
	struct cairn_section section;
	if (!cairn_elf_section(file, ".eh_frame_hdr", &section))
		return;
	struct cairn_cursor cur = cairn_elf_bytes(file, &section);
	uint8_t version = cairn_cursor_u8(&cur), frames_encoding = cairn_cursor_u8(&cur);
	uint8_t count_encoding = cairn_cursor_u8(&cur), table_encoding = cairn_cursor_u8(&cur);
	read_encoded(file, &cur, frames_encoding);
	uint32_t count = read_encoded(file, &cur, count_encoding);
	if (version == 1 && table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		bounds->table = cairn_cursor_part(&cur, (uint64_t)count * TABLE_ENTRY_SIZE);
	bounds->table_base = section.header.sh_addr;
}

static struct cairn_error *load(struct cairn_eh_bounds *bounds, const struct cairn_elf *file)
{
	bounds->loaded = true;
	if (file->placement || !cairn_elf_section(file, ".eh_frame", &bounds->frames))
		return NULL;
	open_table(bounds, file);
	struct cairn_range function;
	for (Dwarf_Off offset = 0; !bounds->table.size && read_entry(bounds, file, &offset, &function);) {
		if (function.start < function.end)
			CAIRN_TRY(cairn_vec_push(&bounds->ranges, function));
	}
	CAIRN_TRY(cairn_ranges_sort(&bounds->ranges));
	cairn_ranges_link(&bounds->ranges);
	return NULL;
}

static uint64_t table_address(const struct cairn_eh_bounds *bounds, size_t offset)
{
	struct cairn_cursor cur = bounds->table;
	cairn_cursor_take(&cur, offset);
	return bounds->table_base + (int32_t)cairn_cursor_u32(&cur);
}

struct cairn_error *cairn_eh_bounds_find(struct cairn_eh_bounds *bounds, const struct cairn_elf *file, uint64_t address,
					 struct cairn_range *function, struct cairn_reach *reach)
{
	if (!bounds->loaded)
		CAIRN_TRY(load(bounds, file));
	const struct cairn_range *listed = cairn_ranges_find(&bounds->ranges, address);
	*function = listed ? *listed : (struct cairn_range){ 0 };
	cairn_ranges_clip(&bounds->ranges, address, reach);

	size_t count = bounds->table.size / TABLE_ENTRY_SIZE, low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (table_address(bounds, middle * TABLE_ENTRY_SIZE) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count)
		cairn_reach_clip(reach, address, table_address(bounds, low * TABLE_ENTRY_SIZE));
	if (low) {
		cairn_reach_clip(reach, address, table_address(bounds, (low - 1) * TABLE_ENTRY_SIZE));
		uint64_t entry = table_address(bounds, low * TABLE_ENTRY_SIZE - sizeof(int32_t));
		Dwarf_Off offset = entry - bounds->frames.header.sh_addr;
		read_entry(bounds, file, &offset, function);
		cairn_reach_clip(reach, address, function->start);
		cairn_reach_clip(reach, address, function->end);
	}
	if (address < function->start || address >= function->end)
		*function = (struct cairn_range){ 0 };
	return NULL;
}

void cairn_eh_bounds_clear(struct cairn_eh_bounds *bounds)
{
	cairn_vec_clear(&bounds->ranges);
}
