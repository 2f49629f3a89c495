/* From the names in a text format to the rows of a profile. */
#pragma once

#include "profile/names.h"

/** The image of kernel code that the input does not place more exactly. */
#define CAIRN_TEXT_KERNEL "[kernel]"

static inline CAIRN_MUST_USE struct cairn_error *cairn_intern_span(struct cairn_profile *profile,
								   struct cairn_span span, uint32_t *id)
{
	return cairn_strings_intern(&profile->strings, span.text, span.length, id);
}

/** @symbol without a final "+0x1f" or "+31". */
struct cairn_span cairn_without_offset(struct cairn_span symbol);

/** Take " (IMAGE)" off the end of @frame and return IMAGE; empty if there is none. An argument list stays. */
struct cairn_span cairn_take_image(struct cairn_span *frame);

/** Find or add an image. An empty @path or "[unknown]" gives CAIRN_NONE. */
CAIRN_MUST_USE struct cairn_error *cairn_named_image(struct cairn_profile *profile, struct cairn_span path,
						     enum cairn_image_kind kind, uint32_t *image);

/** The mode in which code at @address runs; unknown where a 32-bit kernel may be. */
enum cairn_mode cairn_address_mode(uint64_t address);

bool cairn_parse_pid(struct cairn_span word, int32_t *pid);

/** Whether @name is an address such as "0x1f40". */
bool cairn_is_address(struct cairn_span name, uint64_t *address);

/**
 * The location for all of the function @name in @image, which may be CAIRN_NONE. A mangled name is demangled.
 * An empty name or "[unknown]" is the image's unnamed code, and a bare address an unnamed function of its own.
 * CAIRN_TRUNCATED and its like are markers.
 */
CAIRN_MUST_USE struct cairn_error *cairn_named_location(struct cairn_profile *profile, struct cairn_span name,
							uint32_t image, uint32_t *location);

/** Change *@location to one at which the position @inner (its `outer` is ignored) is inlined into the old one. */
CAIRN_MUST_USE struct cairn_error *cairn_inline_into(struct cairn_profile *profile, struct cairn_frame inner,
						     uint32_t *location);

/** The innermost frame of @location. */
static inline struct cairn_frame cairn_frame_at(const struct cairn_profile *profile, uint32_t location)
{
	return profile->frames.items[profile->locations.items[location].frame];
}

/** Find or add a thread and its process. Either id may be CAIRN_NO_PID; with neither nor a name, gives CAIRN_NONE. */
CAIRN_MUST_USE struct cairn_error *cairn_named_thread(struct cairn_profile *profile, struct cairn_span name,
						      int32_t pid, int32_t tid, uint32_t *thread);

/** Refuse a stack of more than CAIRN_MAX_DEPTH frames. */
CAIRN_MUST_USE struct cairn_error *cairn_check_depth(size_t depth);
