/* Where the frames of a flame graph go, and what kind of code each stands for. */
#pragma once

#include "analysis/paths.h"
#include "views/comparison.h"

/** What decides a frame's colour. The page knows these by number. */
enum cairn_code_kind {
	CAIRN_CODE_USER,
	CAIRN_CODE_KERNEL,
	CAIRN_CODE_JIT,
	CAIRN_CODE_UNNAMED,
	CAIRN_CODE_MARKER,
	CAIRN_CODE_BLOCKED,
	CAIRN_CODE_RUNNABLE,
};

/** @function may be CAIRN_NONE, for the root. */
enum cairn_code_kind cairn_code_kind(const struct cairn_display *display, uint32_t function);

/** @name without its outermost namespace, Go import path, Java package or Go receiver; NULL if it has none. */
const char *cairn_skip_qualifier(const char *name);

/** The recorded command, without the recorder's own arguments; or NULL. */
const char *cairn_profiled_command(const struct cairn_profile *profile);

/** The totals of one node of the paths on each side, as means over its runs. */
struct cairn_flame_change {
	double before, after;
	double size; // the magnitude after, plus that before of the vanished paths below it
	double former_size; // the magnitude before
	bool is_significant; // a function with a verdict has self cost at or below it
};

struct cairn_flame_frame {
	uint32_t node; // of the paths
	uint32_t depth;
	double left, width; // as parts of the whole
};

struct cairn_flame {
	struct cairn_paths paths;
	struct cairn_flame_change *changes; // for each node of a comparison; else NULL
	CAIRN_VEC(struct cairn_flame_frame) frames; // level by level; siblings widest first
	uint32_t levels;
	bool has_narrower, has_deeper; // frames that were left out
};

/** @comparison may be NULL; otherwise @selection is its selection. Frames narrower than @min_width are left out. */
CAIRN_MUST_USE struct cairn_error *cairn_flame_init(struct cairn_flame *flame, const struct cairn_selection *selection,
						    const struct cairn_comparison *comparison, double min_width,
						    uint32_t max_levels);

void cairn_flame_clear(struct cairn_flame *flame);
