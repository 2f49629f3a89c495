/* The file behind an image of a loaded profile, opened again for its instructions. */
#pragma once

#include "symbols/binary.h"

/** Must not move once it is open. */
struct cairn_code {
	struct cairn_search search;
	struct cairn_binary *binary; // NULL if the recorded file is not at hand
	const char *problem; // then why, and the fix: static text that goes after the image's path
	uint64_t origin; // add it to the profile's addresses to get the file's
};

/** Fill the zeroed @code. @image may be CAIRN_NONE and @search NULL. The strings of @search must outlive it. */
CAIRN_MUST_USE struct cairn_error *cairn_code_open(struct cairn_code *code, const struct cairn_profile *profile,
						   uint32_t image, const struct cairn_search *search);

void cairn_code_clear(struct cairn_code *code);

/** The bytes from the file's address @start up to @end. There are none unless the file holds them all. */
struct cairn_cursor cairn_code_bytes(const struct cairn_code *code, uint64_t start, uint64_t end);

/** Whether @location has an address in the terms of its image's functions. */
static inline bool cairn_location_is_placed(const struct cairn_location *location)
{
	return (location->flags & (CAIRN_LOCATION_HAS_ADDRESS | CAIRN_LOCATION_OFFSET)) == CAIRN_LOCATION_HAS_ADDRESS;
}

/** An address inside the instruction that @location stands for: for a return address, inside the call. */
static inline uint64_t cairn_location_pc(const struct cairn_location *location)
{
	return location->address - (location->address && (location->flags & CAIRN_LOCATION_RETURN));
}

/** The function of the profile whose symbol covers @location, whatever is inlined there. */
uint32_t cairn_location_host(const struct cairn_profile *profile, const struct cairn_location *location);

/**
 * Set *@out to an array, which the caller frees, with the address of each location's instruction. For a return address
 * that is the start of the call, or without the binary its last byte.
 */
CAIRN_MUST_USE struct cairn_error *cairn_instruction_addresses(const struct cairn_profile *profile,
							       const struct cairn_search *search, uint64_t **out);
