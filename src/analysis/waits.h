/* Every wait ends in the same few functions of the kernel and the C library. What tells waits apart is who called
 * those. */
#pragma once

#include "analysis/paths.h"

/** Whether @image, which may be CAIRN_NONE, is the kernel or a language's runtime library. */
bool cairn_is_system_image(const struct cairn_profile *profile, uint32_t image);

/** Whether @function is the marker of a wait. */
bool cairn_is_wait(const struct cairn_display *display, uint32_t function);

/** The function that waits in @node, whose own is the marker of a wait; or CAIRN_NONE. See below. */
uint32_t cairn_waiter_of(const struct cairn_paths *paths, uint32_t node);

/**
 * Replace the content of @edges with the cost of the marker @wait by waiting function, dearest first: the innermost
 * one outside the system's images, or else the outermost. A stack that is only the marker has none.
 */
CAIRN_MUST_USE struct cairn_error *cairn_find_waiters(const struct cairn_paths *paths, uint32_t wait,
						      cairn_edges *edges);
