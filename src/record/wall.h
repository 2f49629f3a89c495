/*
 * Wall-clock time. Switch records divide each thread's life exactly into running and waiting. Running time takes its
 * stacks from clock samples; a wait takes its own from a sample of the switch, or from a peek. Give everything in
 * time order.
 */
#pragma once

#include "formats/perf/decoder.h"
#include "record/records.h"

struct cairn_wall;

/** Adds the event to the started @decoder's profile, as its main one. @period_ns is that of the clock samples. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_new(struct cairn_perf_decoder *decoder, uint64_t period_ns,
						  struct cairn_wall **out);

/** Accepts NULL. */
void cairn_wall_free(struct cairn_wall *wall);
CAIRN_DEFINE_AUTO(cairn_wall)

/** A thread that was there when the recording started at @time, and was @blocked or not a moment later. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_add_thread(struct cairn_wall *wall, struct cairn_task task, uint64_t time,
							 bool blocked);

/** Any record but a sample, before the decoder gets it. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_record(struct cairn_wall *wall, const struct perf_event_header *record);

/** An unwound sample of the clock. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_clock_sample(struct cairn_wall *wall,
							   const struct cairn_raw_sample *sample);

/** An unwound sample of a thread that is about to leave its CPU. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_switch_sample(struct cairn_wall *wall,
							    const struct cairn_raw_sample *sample);

/** Nothing before @time is still to come: add whole slices of the open waits, or with @all everything up to then. */
CAIRN_MUST_USE struct cairn_error *cairn_wall_advance(struct cairn_wall *wall, uint64_t time, bool all);
