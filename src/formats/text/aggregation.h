/*
 * What DTrace and bpftrace print: totals under keys that hold stacks, names and numbers. Neither says which stacks are
 * the kernel's, and one record may not show it, so records are collected and become samples at the end.
 */
#pragma once

#include "base/text.h"
#include "formats/text/lines.h"

struct cairn_traced_frame {
	uint32_t name, image; // strings
};

/** The frames of one stack in a key. */
struct cairn_traced_stack {
	size_t first, count; // in `frames`, innermost first
	uint32_t group; // stacks of one group are known to run in the same mode
	enum cairn_mode mode; // as far as its own frames show
};

struct cairn_traced_record {
	size_t stacks_end; // its stacks follow those of the record before
	int64_t value;
	uint32_t thread;
	uint32_t map; // string
	struct cairn_place place;
};

/** Set `profile` in a zeroed one. */
struct cairn_aggregation {
	struct cairn_profile *profile;
	struct cairn_lines lines;
	CAIRN_VEC(struct cairn_traced_frame) frames;
	CAIRN_VEC(struct cairn_traced_stack) stacks;
	CAIRN_VEC(struct cairn_traced_record) records;

	/* The record being read. */
	bool in_stack; // clear it to end a stack
	struct cairn_text name;
	int32_t ids[2]; // pid and tid
	size_t id_count;
};

/** Whether @line is what a tracer or its script says before the results. */
bool cairn_is_tracer_prompt(struct cairn_span line);

void cairn_aggregation_clear(struct cairn_aggregation *all);

/** Whether the record being read has a frame. */
bool cairn_aggregation_has_frames(const struct cairn_aggregation *all);

/** Add the next frame outwards. @mode is what this frame proves about its stack. @group counts for a stack's first. */
CAIRN_MUST_USE struct cairn_error *cairn_aggregation_frame(struct cairn_aggregation *all, struct cairn_span name,
							   struct cairn_span image, enum cairn_mode mode,
							   uint32_t group);

/** Add a part of the key that is no stack. The first two numbers are the pid and tid; all else names the process. */
void cairn_aggregation_key(struct cairn_aggregation *all, struct cairn_span key);

/** End the record, which began at @place, in the map whose name is the string @map (0 if it has none). */
CAIRN_MUST_USE struct cairn_error *cairn_aggregation_record(struct cairn_aggregation *all, uint32_t map, int64_t value,
							    struct cairn_place place);

/** Drop the record being read, which began at @place, and warn that it has no count. */
CAIRN_MUST_USE struct cairn_error *cairn_aggregation_abandon(struct cairn_aggregation *all, struct cairn_place place);

/** Add the records to the profile, with an event for each map. */
CAIRN_MUST_USE struct cairn_error *cairn_aggregation_finish(struct cairn_aggregation *all);
