#include "symbols/plt.h"

#include "base/map.h"

#define X86_STUB_SIZE 16
#define X86_SHORT_STUB_SIZE 8
#define X86_BND_PREFIX 0xf2
#define X86_PUSH 0x68
#define X86_JUMP_INDIRECT 0x25ff // jmp *ADDRESS, or on x86-64 jmp *OFFSET(%rip)
#define X86_JUMP_FROM_EBX 0xa3ff // jmp *OFFSET(%ebx), which points at the GOT
#define X86_SHORT_NOP 0x9066
#define X86_ENDBR64 UINT32_C(0xfa1e0ff3)
#define X86_ENDBR32 UINT32_C(0xfb1e0ff3)

#define A64_BTI_C UINT32_C(0xd503245f)
#define A64_BR_X17 UINT32_C(0xd61f0220)

struct cairn_plt_target {
	const char *name; // NULL for an ifunc, and until a relocation gives it
	uint64_t resolver; // of an ifunc
	uint32_t same_slot; // an earlier target with the same slot of the GOT, or CAIRN_NONE
};

struct loader {
	struct cairn_plt *plt;
	const struct cairn_elf *file;
	struct cairn_section jump_relocations; // `scn` is NULL if there are none
	uint64_t got;
	struct cairn_map slots; // address to target
};

static void loader_clear(struct loader *loader)
{
	cairn_map_clear(&loader->slots);
}

static struct cairn_error *add_stub(struct loader *loader, uint64_t start, uint64_t end, uint64_t slot)
{
	struct cairn_plt *plt = loader->plt;
	uint32_t id = plt->targets.count;
	CAIRN_TRY(cairn_vec_push(&plt->targets,
				 (struct cairn_plt_target){ .same_slot = cairn_map_get(&loader->slots, slot) }));
	CAIRN_TRY(cairn_ranges_add(&plt->ranges, start, end, id));
	return cairn_map_put(&loader->slots, slot, id);
}

/* The slot of the GOT that the stub at @address uses, or 0. */
static uint64_t x86_slot(const struct loader *loader, struct cairn_cursor stub, uint64_t address)
{
	bool i386 = loader->file->header.e_machine == EM_386;
	uint32_t first = cairn_cursor_u32(&stub);
	if (first != X86_ENDBR64 && first != X86_ENDBR32)
		stub.offset = 0;
	uint8_t opcode = cairn_cursor_u8(&stub);
	if (opcode == X86_PUSH) {
		// The half of a split stub that binds lazily only says which relocation is its own.
		struct cairn_cursor entries = cairn_elf_bytes(loader->file, &loader->jump_relocations);
		cairn_cursor_take_array(&entries, cairn_cursor_u32(&stub),
					i386 ? 1 : loader->jump_relocations.header.sh_entsize);
		return cairn_elf_word(loader->file, &entries);
	}
	if (opcode != X86_BND_PREFIX && stub.offset)
		stub.offset--;
	uint16_t jump = cairn_cursor_u16(&stub);
	int32_t operand = cairn_cursor_u32(&stub);
	if (jump == X86_JUMP_INDIRECT)
		return i386 ? (uint32_t)operand : address + stub.offset + operand;
	return i386 && jump == X86_JUMP_FROM_EBX ? loader->got + operand : 0;
}

static struct cairn_error *read_x86(struct loader *loader, const struct cairn_section *section)
{
	// Linkers do not agree on sh_entsize. A short stub is a jump of six bytes and a nop, or has a prefix and one.
	struct cairn_cursor code = cairn_elf_bytes(loader->file, section), first = code;
	cairn_cursor_take(&first, X86_SHORT_STUB_SIZE - sizeof(uint16_t));
	bool is_short = cairn_cursor_u16(&first) == X86_SHORT_NOP || section->header.sh_entsize == X86_SHORT_STUB_SIZE;
	size_t size = is_short ? X86_SHORT_STUB_SIZE : X86_STUB_SIZE;
	for (uint64_t start = section->header.sh_addr; cairn_cursor_left(&code) >= size; start += size) {
		uint64_t slot = x86_slot(loader, cairn_cursor_part(&code, size), start);
		if (slot)
			CAIRN_TRY(add_stub(loader, start, start + size, slot));
	}
	return NULL;
}

/* A stub is: maybe bti c; adrp x16, PAGE; ldr x17, [x16, OFFSET]; one or two others; br x17. */
static struct cairn_error *read_aarch64(struct loader *loader, const struct cairn_section *section)
{
	struct cairn_cursor code = cairn_elf_bytes(loader->file, section);
	code.big_endian = false; // instructions never are
	uint64_t start = 0, slot = 0;
	for (uint32_t previous = 0, word; cairn_cursor_left(&code) >= sizeof(word); previous = word) {
		uint64_t address = section->header.sh_addr + code.offset;
		word = cairn_cursor_u32(&code);
		if ((word & 0x9f00001f) == 0x90000010) {
			int64_t pages =
				(int64_t)((word >> 5 & 0x3ffff) << 2 | (word >> 29 & 3)) - ((word >> 23 & 1) << 20);
			start = previous == A64_BTI_C ? address - sizeof(word) : address;
			slot = (address & ~UINT64_C(0xfff)) + (uint64_t)pages * 0x1000;
		} else if ((word & 0xffc003ff) == 0xf9400211) {
			slot += (word >> 10 & 0xfff) * sizeof(uint64_t);
		} else if (word == A64_BR_X17 && start) {
			CAIRN_TRY(add_stub(loader, start, address + sizeof(word), slot));
			start = 0;
		}
	}
	return NULL;
}

/* What the file holds at @address: where relocations without an addend keep it. */
static uint64_t stored_word(const struct cairn_elf *file, uint64_t address)
{
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(file, &section);) {
		struct cairn_cursor cur = cairn_elf_bytes(file, &section);
		if ((section.header.sh_flags & SHF_ALLOC) && address - section.header.sh_addr < cur.size) {
			cairn_cursor_take(&cur, address - section.header.sh_addr);
			return cairn_elf_word(file, &cur);
		}
	}
	return 0;
}

static void read_relocations(struct loader *loader, const struct cairn_section *section)
{
	const struct cairn_elf *file = loader->file;
	struct cairn_section table = { 0 };
	Elf_Data *symbols =
		cairn_elf_section_at(file, section->header.sh_link, &table) ? elf_getdata(table.scn, NULL) : NULL;
	bool has_addend = section->header.sh_type == SHT_RELA;
	for (struct cairn_cursor cur = cairn_elf_bytes(file, section); cairn_cursor_left(&cur) && !cur.overrun;) {
		uint64_t slot = cairn_elf_word(file, &cur), info = cairn_elf_word(file, &cur);
		uint64_t addend = has_addend ? cairn_elf_word(file, &cur) : 0;
		uint32_t index = cairn_elf_is_64_bit(file) ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
		for (uint32_t id = cairn_map_get(&loader->slots, slot); id != CAIRN_NONE;) {
			struct cairn_plt_target *target = &loader->plt->targets.items[id];
			GElf_Sym symbol;
			if (!index)
				target->resolver = has_addend ? addend : stored_word(file, slot);
			else if (gelf_getsym(symbols, index, &symbol))
				target->name = elf_strptr(file->elf, table.header.sh_link, symbol.st_name);
			id = target->same_slot;
		}
		cairn_map_remove(&loader->slots, slot);
	}
}

static struct cairn_error *load(struct cairn_plt *plt, const struct cairn_elf *file)
{
	plt->loaded = true;
	CAIRN_SCOPED(loader) loader = { plt, file };
	struct cairn_section section;
	if (cairn_elf_section(file, ".rela.plt", &section) || cairn_elf_section(file, ".rel.plt", &section))
		loader.jump_relocations = section;
	if (cairn_elf_section(file, ".got.plt", &section) || cairn_elf_section(file, ".got", &section))
		loader.got = section.header.sh_addr;

	for (section.scn = NULL; cairn_elf_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;
		if (!(header->sh_flags & SHF_EXECINSTR) ||
		    (!cairn_starts_with(section.name, ".plt") && strcmp(section.name, ".iplt") != 0))
			continue;
		CAIRN_TRY(
			cairn_ranges_add(&plt->ranges, header->sh_addr, header->sh_addr + header->sh_size, CAIRN_NONE));
		if (file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386)
			CAIRN_TRY(read_x86(&loader, &section));
		else if (file->header.e_machine == EM_AARCH64)
			CAIRN_TRY(read_aarch64(&loader, &section));
	}
	for (section.scn = NULL; loader.slots.count && cairn_elf_next_section(file, &section);) {
		if (section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL)
			read_relocations(&loader, &section);
	}
	CAIRN_TRY(cairn_ranges_sort(&plt->ranges));
	cairn_ranges_link(&plt->ranges);
	return NULL;
}

struct cairn_error *cairn_plt_find(struct cairn_plt *plt, const struct cairn_elf *file, struct cairn_symtab *symbols,
				   uint64_t address, struct cairn_symbol *stub)
{
	if (!plt->loaded)
		CAIRN_TRY(load(plt, file));
	*stub = (struct cairn_symbol){ .name = { "", 0 }, .sized = true };
	const struct cairn_range *range = cairn_ranges_find(&plt->ranges, address);
	if (!range)
		return NULL;
	if (range->value != CAIRN_NONE) {
		const struct cairn_plt_target *target = &plt->targets.items[range->value];
		struct cairn_symbol ifunc;
		if (target->name)
			stub->name = (struct cairn_span){ target->name, strlen(target->name) };
		else if (cairn_symtab_find(symbols, target->resolver, &ifunc) && ifunc.start == target->resolver)
			stub->name = ifunc.name;
	}
	if (!stub->name.length && range->value != CAIRN_NONE && range->outer != CAIRN_NONE)
		range = &plt->ranges.items[range->outer];
	stub->start = range->start;
	stub->end = range->end;
	return NULL;
}

void cairn_plt_clear(struct cairn_plt *plt)
{
	cairn_vec_clear(&plt->ranges);
	cairn_vec_clear(&plt->targets);
}
