/* The checksums of source files in DWARF 5 line tables, which libdw skips. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

struct cairn_binary;

#define CAIRN_MD5_SIZE 16

/** Point *@md5 at what the compiler noted for @path in @unit of @file, or at NULL. It lasts as long as the file. */
CAIRN_MUST_USE struct cairn_error *cairn_unit_checksum(const struct cairn_elf *file, Dwarf_Die *unit, const char *path,
						       const uint8_t **md5);

/** Point *@md5 at the 16 bytes that DWARF 5 has for source file @path in the unit at @address, or at NULL. Borrowed. */
CAIRN_MUST_USE struct cairn_error *cairn_binary_source_checksum(struct cairn_binary *binary, uint64_t address,
								const char *path, const uint8_t **md5);
