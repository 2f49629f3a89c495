/* Turning machine code into text: Zydis reads x86, and objdump anything else. */
#pragma once

#include "base/table.h"
#include "symbols/elf_file.h"

struct cairn_decoded {
	uint64_t address;
	uint64_t target; // of a direct call or jump; else 0
	uint32_t text; // in the decoding's strings
};

/** A zeroed value is empty. */
struct cairn_decoding {
	CAIRN_VEC(struct cairn_decoded) instructions; // by rising address
	struct cairn_strings strings;
};

/** Replace the instructions with those of @bytes, which @file has at @address. Without a disassembler there are none.
 */
CAIRN_MUST_USE struct cairn_error *cairn_decode(struct cairn_decoding *decoding, const struct cairn_elf *file,
						struct cairn_cursor bytes, uint64_t address);

void cairn_decoding_clear(struct cairn_decoding *decoding);

/** The size of the instruction that ends @bytes of @file, which start with one. 0 if that is not known. */
size_t cairn_last_instruction_size(const struct cairn_elf *file, struct cairn_cursor bytes);

/** The part of cairn_decode() that runs $OBJDUMP, or else the first objdump on PATH that knows the CPU. */
CAIRN_MUST_USE struct cairn_error *cairn_decode_by_objdump(struct cairn_decoding *decoding,
							   const struct cairn_elf *file, uint64_t start, uint64_t end);
