/* Where FreeBSD puts the code of a file. Its logs give one address for a mapping, and no size or file offset. */
#pragma once

#include "symbols/binary.h"

#define CAIRN_FREEBSD_PAGE_SIZE 4096
/** The fact that gives the page size in bytes where it is another. */
#define CAIRN_FACT_PAGE_SIZE "page size"

/** All addresses are the file's own. */
struct cairn_freebsd_layout {
	bool is_fixed; // it runs at these very addresses
	bool is_64_bit;
	uint64_t lowest; // of anything loaded
	uint64_t code_start, code_end; // around all of its code
	uint64_t code_offset; // in the file, of `code_start`
	uint64_t entry;
	const char *interpreter; // its run-time linker, or NULL; lasts as long as the binary
};

/** False if @binary has no code. */
bool cairn_freebsd_layout(struct cairn_binary *binary, struct cairn_freebsd_layout *layout);

/**
 * Set *@address to the file's own address for @start, which a log gives as where it was mapped: the load address of a
 * kernel or module, or the first executable page of any other file. False if the file cannot have been mapped there.
 */
bool cairn_freebsd_mapped_address(const struct cairn_freebsd_layout *layout, enum cairn_image_kind kind, uint64_t start,
				  uint64_t page_size, uint64_t *address);

/** Let @search use this machine's own files only if it runs FreeBSD. */
void cairn_freebsd_search(struct cairn_search *search);
