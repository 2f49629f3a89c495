/*
 * How a profile's frames are shown. Every analysis starts here:
 *
 *   profile + shape  -> display    the functions that views name, and the frames of each location   (display.h)
 *   display + filter -> selection  the samples that count                                           (filter.h)
 *   selection        -> totals     self and total cost by function, line, image, thread, ...        (totals.h)
 *   selection        -> quality    what makes those numbers doubtful                                (quality.h)
 *   selection        -> paths      the prefix tree of shown functions, its edges and callers        (paths.h)
 *   paths            -> tree       sorted children, top-down or inverted, made as they are opened   (tree.h)
 *
 * Each borrows the one before it, and all are void once the profile changes. Each is filled from a zeroed value and
 * released by its _clear(), also after a failure, so declare it with CAIRN_SCOPED.
 */
#pragma once

#include "base/text.h"
#include "profile/profile.h"

/** Borrowed strings, such as the values of an option that may be repeated. */
typedef CAIRN_VEC(const char *) cairn_texts;

enum cairn_split {
	CAIRN_SPLIT_NONE,
	CAIRN_SPLIT_PROCESS,
	CAIRN_SPLIT_THREAD,
	CAIRN_SPLIT_CPU,
};

/** A zeroed shape shows stacks as they are. */
struct cairn_shape {
	cairn_texts hide; // extended regular expressions: frames of these functions give their cost to the caller
	bool collapse_recursion; // in paths, a function that calls itself directly is one frame
	bool no_inline; // inlined calls count as the function that holds them
	bool no_demangle;
	bool short_names; // no parameters or template arguments; what then has one name and file is one function
	enum cairn_split split; // a frame above every stack
};

/** The only frame of a sample that has none, or whose frames are all hidden. */
#define CAIRN_NO_FRAMES "[no frames]"

/**
 * A function as views show it. Inlined and out-of-line copies are one. Two static functions of one name, or functions
 * of two images with one file name, are two.
 */
struct cairn_shown_function {
	const char *name; // raw bytes: make them safe before printing
	uint32_t function; // the profile's row, out of line if there is one; CAIRN_NONE for a frame made here
	uint32_t image; // or CAIRN_NONE
	uint32_t flags; // enum cairn_function_flag; frames made here are markers
	bool hidden;
	bool only_inlined; // never seen as a frame of its own
};

struct cairn_shown_frame {
	uint32_t function; // in the display
	uint32_t frame; // in the profile: its file and line, and through `outer` whether it is inlined
};

struct cairn_display {
	const struct cairn_profile *profile;
	struct cairn_shape shape;
	/** The profile's functions in order of name and image, so a lower id breaks any tie; then those made here. */
	CAIRN_VEC(struct cairn_shown_function) functions;
	uint32_t *of_function; // for each function of the profile
	uint32_t no_frames; // the function CAIRN_NO_FRAMES

	/* Read these through the functions below. */
	CAIRN_VEC(struct cairn_shown_frame) frames;
	uint32_t *first_frame; // for each location, and one past the last
	size_t owner_count; // with a split; their functions follow `no_frames`
	struct cairn_strings names;
};

/** @shape may be NULL. Its patterns are not used after the call. */
CAIRN_MUST_USE struct cairn_error *
cairn_display_init(struct cairn_display *display, const struct cairn_profile *profile, const struct cairn_shape *shape);

void cairn_display_clear(struct cairn_display *display);

/** The frames shown for @location, outermost first. There are none if all are hidden. */
static inline const struct cairn_shown_frame *cairn_display_frames(const struct cairn_display *display,
								   uint32_t location, size_t *count)
{
	*count = display->first_frame[location + 1] - display->first_frame[location];
	return display->frames.items + display->first_frame[location];
}

/** The function that the shape's split puts above the stack of @sample, or CAIRN_NONE without a split. */
uint32_t cairn_display_split(const struct cairn_display *display, const struct cairn_sample *sample);

static inline const char *cairn_display_name(const struct cairn_display *display, uint32_t function)
{
	return display->functions.items[function].name;
}

/** The path of the image of @function, or NULL. */
const char *cairn_display_image(const struct cairn_display *display, uint32_t function);

/** Where @function is declared, or NULL. Sets *@line, unless @line is NULL, to 0 when that is unknown. */
const char *cairn_display_file(const struct cairn_display *display, uint32_t function, uint32_t *line);
