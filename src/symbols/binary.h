/* A program, library or vDSO with its debug files. Symbols and DWARF are read on first use. Not thread-safe. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/naming.h"

struct cairn_binary;
struct cairn_elf;

/** What perf calls the vDSO of a 32-bit process on a 64-bit kernel. */
#define CAIRN_VDSO32_PATH "[vdso32]"

/** What the recording says about a file. Zero, or NULL, stands for anything that it does not say. */
struct cairn_binary_request {
	const char *path; // as recorded; "[vdso]" for the vDSO
	const char *build_id; // lower-case hex; may be padded with zeros to 20 bytes
	enum cairn_image_kind kind;
	bool has_fd;
	int fd; // borrowed: the very file, opened while it was mapped
	uint64_t device; // in any encoding: it only tells files of one path apart
	/* Without a build id these tell whether the file was replaced. */
	uint64_t inode, inode_generation;
	int64_t recorded_unix_ns; // no sample is later than this
	const char *kernel_release; // tells whether this machine's vDSO is the recorded one
};

/**
 * Find the file that @request describes. Only a lack of memory is an error: if there is no usable file,
 * *@out is NULL and *@problem says why. @search must outlive the binary.
 */
CAIRN_MUST_USE struct cairn_error *cairn_binary_open(const struct cairn_search *search,
						     const struct cairn_binary_request *request,
						     struct cairn_binary **out, enum cairn_image_problem *problem);

/** Accepts NULL. */
void cairn_binary_free(struct cairn_binary *binary);
CAIRN_DEFINE_AUTO(cairn_binary)

/** Lower-case hex; empty if it has none. */
const char *cairn_binary_build_id(const struct cairn_binary *binary);

/** The file itself, for its headers, code and .eh_frame. Borrowed. */
Elf *cairn_binary_elf(struct cairn_binary *binary);

/** The same with its sections laid out. Borrowed. */
const struct cairn_elf *cairn_binary_file(const struct cairn_binary *binary);

/** The rules in .debug_frame of the file or its debug file, or NULL. Borrowed. */
Dwarf_CFI *cairn_binary_debug_frame(struct cairn_binary *binary);

/** The ELF address at the start of an executable mapping of @size bytes from file @offset. False if there is none. */
bool cairn_binary_mapped_address(const struct cairn_binary *binary, uint64_t offset, uint64_t size, uint64_t *address);

/**
 * Name ELF @address; the caller has already stepped a return address back. The outermost frame is the ELF symbol,
 * or for code with only an .eh_frame entry an unnamed function such as "libfoo.so+0x1230".
 * Sets the image's problem to CAIRN_IMAGE_NO_SYMBOLS when a name is missing because the file is stripped.
 */
CAIRN_MUST_USE struct cairn_error *cairn_binary_name(struct cairn_binary *binary, const struct cairn_naming *naming,
						     uint64_t address, uint32_t *frame);

/** Read now what naming would read on first use. Needs no profile, so different binaries can load on different threads.
 */
CAIRN_MUST_USE struct cairn_error *cairn_binary_prepare(struct cairn_binary *binary, bool inlines_or_lines);

/**
 * Find the vmlinux with @build_id, and set *@base to its address for @base_symbol, or to 0 if that is NULL.
 * *@out is NULL if there is none. @release may be NULL.
 */
CAIRN_MUST_USE struct cairn_error *cairn_binary_open_vmlinux(const struct cairn_search *search, const char *build_id,
							     const char *release, const char *base_symbol,
							     struct cairn_binary **out, uint64_t *base);

/** Like cairn_binary_name(), with function bounds stored relative to ELF address @origin. */
CAIRN_MUST_USE struct cairn_error *cairn_binary_name_from(struct cairn_binary *binary,
							  const struct cairn_naming *naming, uint64_t address,
							  uint64_t origin, uint32_t *frame);
