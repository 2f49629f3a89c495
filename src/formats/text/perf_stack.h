/* Turning the frame lines of one `perf script` sample after another into stacks. */
#pragma once

#include "formats/text/memo.h"
#include "profile/profile.h"

/** What one frame line means. */
struct cairn_script_entry {
	uint64_t address;
	uint32_t location;
	uint8_t mode; // enum cairn_mode
	bool inlined;
	bool has_image; // the line ends in "(...)"
};

/** Set `profile` and `detail` in a zeroed one. */
struct cairn_script_stack {
	struct cairn_profile *profile;
	enum cairn_detail detail;
	CAIRN_VEC(struct cairn_script_entry) frames; // of the current sample, innermost first

	struct cairn_text_memo lines; // to entries
	CAIRN_VEC(struct cairn_script_entry) entries;
	struct cairn_map inlined; // (outer, inner) locations to the one that holds both
	cairn_ids recent[16]; // the nodes of each thread's last stack, outermost first; threads may share a slot
	size_t deepest;
};

void cairn_script_stack_clear(struct cairn_script_stack *stack);

/** What @line meant when it was last added, or NULL if it never was. */
static inline const struct cairn_script_entry *cairn_script_stack_recall(const struct cairn_script_stack *stack,
									 struct cairn_span line)
{
	uint32_t id = cairn_text_memo_get(&stack->lines, line);
	return id == CAIRN_NONE ? NULL : &stack->entries.items[id];
}

/** Add the frame on @line, which cairn_script_parse_frame() accepts, as the caller of those so far. */
CAIRN_MUST_USE struct cairn_error *cairn_script_stack_add(struct cairn_script_stack *stack, struct cairn_span line);

/** Give the last frame added a position in the source. */
CAIRN_MUST_USE struct cairn_error *cairn_script_stack_place(struct cairn_script_stack *stack, struct cairn_span file,
							    uint32_t line);

/** Set the stack and mode of @sample from the frames, and forget them. @cut says that the outer ones are missing. */
CAIRN_MUST_USE struct cairn_error *cairn_script_stack_finish(struct cairn_script_stack *stack, bool cut,
							     struct cairn_sample *sample);
