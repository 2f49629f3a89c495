/* Getting at debug data that is compressed. libdw would inflate every section, slowly, and knows no zstd. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

enum cairn_dwarf_use {
	CAIRN_DWARF_FRAMES, // .debug_frame
	CAIRN_DWARF_SOURCE, // units, their functions and their lines
};

/**
 * Open just the DWARF that @use needs. *@out is NULL if @file has none that can be read; otherwise release it with
 * dwarf_end() before the file. libdw will not look for a dwz file by itself.
 */
CAIRN_MUST_USE struct cairn_error *cairn_dwarf_open(struct cairn_elf *file, enum cairn_dwarf_use use, Dwarf **out);

/** Unpack the ELF file of symbols in @file's .gnu_debugdata ("MiniDebugInfo"). *@out is NULL if there is none. */
CAIRN_MUST_USE struct cairn_error *cairn_mini_debug_open(const struct cairn_elf *file, struct cairn_elf **out);
