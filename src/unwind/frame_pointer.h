/*
 * Following frame pointers. A function that keeps none leaves its caller's in the register, or any value at all,
 * so each step needs evidence.
 */
#pragma once

#include "unwind/walk.h"

/** Set *@plausible if @address is in code and, where that can be read, just after a call. Keeps `code`. */
CAIRN_MUST_USE struct cairn_error *cairn_is_return_address(const struct cairn_walk *walk, uint64_t address,
							   bool *plausible);

/** After a step through a frame record, forget the stack pointer unless the record is at the top of its frame. */
void cairn_frame_pointer_doubt_sp(struct cairn_walk *walk);

/** Move the registers to the caller of a frame that has no rule, and set *@stepped if that could be trusted. */
CAIRN_MUST_USE struct cairn_error *cairn_frame_pointer_step(struct cairn_walk *walk, bool *stepped);

/** Append what the kernel's chain proves about the callers of the current frame, which the copy does not reach. */
CAIRN_MUST_USE struct cairn_error *cairn_frame_pointer_continue(struct cairn_walk *walk, cairn_words *chain,
								bool *complete);
