/* Finding the file that ran, and the files that describe it. In each case *@out is NULL if there is none. */
#pragma once

#include "symbols/binary.h"
#include "symbols/elf_file.h"

/** If the file itself is gone, its debug file may stand in for it. Sets *@problem either way. */
CAIRN_MUST_USE struct cairn_error *cairn_locate_binary(const struct cairn_search *search,
						       const struct cairn_binary_request *request,
						       struct cairn_elf **out, enum cairn_image_problem *problem);

/** A separate file with DWARF, or failing that symbols, for @file, which was recorded as @path. */
CAIRN_MUST_USE struct cairn_error *cairn_locate_debug_file(const struct cairn_search *search,
							   const struct cairn_elf *file, const char *path,
							   struct cairn_elf **out);

/** The file into which dwz moved the DWARF that @file shares with others. */
CAIRN_MUST_USE struct cairn_error *cairn_locate_shared_dwarf(const struct cairn_search *search,
							     const struct cairn_elf *file, struct cairn_elf **out);

/** A vmlinux with symbols and @build_id. @release may be NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_locate_vmlinux(const struct cairn_search *search, const char *build_id,
							const char *release, struct cairn_elf **out);

/** Open @leaf, such as "kallsyms", in perf's build-id cache. Returns the descriptor or -1. */
int cairn_open_cached(const struct cairn_search *search, const char *build_id, const char *leaf);

/** Whether @release, which may be NULL, is that of the running kernel. */
bool cairn_is_running_release(const char *release);
