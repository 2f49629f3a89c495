#include "symbols/checksum.h"

#include <dwarf.h>

#include "symbols/die.h"

#define LONG_LENGTH UINT32_MAX

/* The directories or files of a line table's header: a list of (content, form) pairs, then rows of such fields. */
struct entries {
	struct cairn_cursor formats;
	uint8_t format_count;
	uint64_t count;
};

static struct entries read_formats(struct cairn_cursor *cur)
{
	struct entries entries = { .format_count = cairn_cursor_u8(cur) };
	entries.formats = *cur;
	for (unsigned i = 0; i < 2U * entries.format_count; i++)
		cairn_cursor_varint(cur);
	entries.count = cairn_cursor_varint(cur);
	cur->overrun |= entries.count && !entries.format_count; // rows of no size would never end
	return entries;
}

static void skip_field(struct cairn_cursor *cur, uint64_t form, size_t offset_size)
{
	switch (form) {
	case DW_FORM_string:
		while (cairn_cursor_u8(cur))
			;
		break;
	case DW_FORM_udata:
		cairn_cursor_varint(cur);
		break;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		cairn_cursor_take(cur, offset_size);
		break;
	case DW_FORM_data1:
		cairn_cursor_u8(cur);
		break;
	case DW_FORM_data2:
		cairn_cursor_u16(cur);
		break;
	case DW_FORM_data16:
		cairn_cursor_take(cur, CAIRN_MD5_SIZE);
		break;
	default:
		cur->overrun = true;
	}
}

/* Step over one row and return its checksum, or NULL. */
static const uint8_t *read_entry(struct cairn_cursor *cur, struct entries entries, size_t offset_size)
{
	const uint8_t *md5 = NULL;
	for (unsigned i = 0; i < entries.format_count; i++) {
		uint64_t content = cairn_cursor_varint(&entries.formats), form = cairn_cursor_varint(&entries.formats);
		if (content == DW_LNCT_MD5 && form == DW_FORM_data16)
			md5 = cairn_cursor_take(cur, CAIRN_MD5_SIZE);
		else
			skip_field(cur, form, offset_size);
	}
	return md5;
}

/* Step from the start of a line table to its files. False if it is older than DWARF 5. */
static bool skip_to_files(struct cairn_cursor *cur, size_t *offset_size)
{
	*offset_size = cairn_cursor_u32(cur) == LONG_LENGTH ? sizeof(uint64_t) : sizeof(uint32_t);
	cairn_cursor_take(cur, *offset_size == sizeof(uint64_t) ? sizeof(uint64_t) : 0);
	if (cairn_cursor_u16(cur) != 5)
		return false;
	// The sizes of addresses and segments, the header's length, and five parameters of the line program.
	cairn_cursor_take(cur, 2 + *offset_size + 5);
	cairn_cursor_take(cur, cairn_cursor_u8(cur) - UINT64_C(1)); // a length for each standard opcode
	struct entries directories = read_formats(cur);
	for (uint64_t i = 0; i < directories.count && !cur->overrun; i++)
		read_entry(cur, directories, *offset_size);
	return !cur->overrun;
}

struct cairn_error *cairn_unit_checksum(const struct cairn_elf *file, Dwarf_Die *unit, const char *path,
					const uint8_t **md5)
{
	static const uint8_t unknown[CAIRN_MD5_SIZE];
	*md5 = NULL;
	struct cairn_section section;
	Dwarf_Files *files;
	size_t count, offset_size;
	if (!cairn_elf_section(file, ".debug_line", &section) || dwarf_getsrcfiles(unit, &files, &count) != 0)
		return NULL;
	// Not the stored bytes: opening the DWARF has put inflated ones here.
	const Elf_Data *data = elf_getdata(section.scn, NULL);
	if (!data || !data->d_buf)
		return NULL;
	struct cairn_cursor cur = { data->d_buf, data->d_size,
				    .big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB };
	cairn_cursor_take(&cur, cairn_die_number(unit, DW_AT_stmt_list));
	if (!skip_to_files(&cur, &offset_size))
		return NULL;

	CAIRN_SCOPED(cairn_text) name = { 0 };
	struct entries entries = read_formats(&cur);
	for (size_t i = 0; i < CAIRN_MIN(count, entries.count) && !cur.overrun && !*md5; i++) {
		const uint8_t *sum = read_entry(&cur, entries, offset_size);
		cairn_text_truncate(&name, 0);
		cairn_unit_path(unit, dwarf_filesrc(files, i, NULL, NULL), &name);
		if (sum && memcmp(sum, unknown, sizeof(unknown)) != 0 && strcmp(cairn_text_get(&name), path) == 0)
			*md5 = sum;
	}
	return cairn_text_error(&name);
}
