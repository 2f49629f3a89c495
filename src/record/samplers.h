/* The sampling events of a session: which they are, and their descriptors on each thread and CPU. */
#pragma once

#include "formats/perf/attr.h"
#include "record/event.h"
#include "record/records.h"
#include "record/ring.h"
#include "record/session.h"

struct cairn_samplers {
	cairn_event_specs events; // with complete attrs; the first also reports mappings, tasks and switches
	uint32_t wall_clock; // the event whose samples give running time its stacks, or CAIRN_NONE
	uint32_t wall_switches; // the last event, if it samples each switch to give waits theirs; or CAIRN_NONE
	cairn_rings rings;
	CAIRN_VEC(int) fds;

	bool may_repeat; // some thread may have both inherited events and its own
	struct cairn_map sources; // by thread, CPU and event: the id whose records count
};

/** Choose the events and map the rings. May add warnings to @profile. */
CAIRN_MUST_USE struct cairn_error *cairn_samplers_init(struct cairn_samplers *samplers,
						       const struct cairn_session_options *options,
						       const struct cairn_target *target,
						       struct cairn_profile *profile);

/** Open the events, still disabled, on all that @target has now. Adds each with its ids to the empty @attrs. */
CAIRN_MUST_USE struct cairn_error *cairn_samplers_attach(struct cairn_samplers *samplers,
							 const struct cairn_target *target,
							 struct cairn_perf_attrs *attrs);

/** This reaches the copies that new threads have inherited too. */
void cairn_samplers_enable(const struct cairn_samplers *samplers, bool enable);

/** Set *@repeated if @record only repeats what another event of its thread reports. Give records in time order. */
CAIRN_MUST_USE struct cairn_error *cairn_samplers_is_repeat(struct cairn_samplers *samplers,
							    const struct cairn_perf_attrs *attrs,
							    const struct perf_event_header *record, bool *repeated);

/** All records lost so far, those that no ring has reported yet included; 0 before Linux 6.0. */
uint64_t cairn_samplers_lost(const struct cairn_samplers *samplers);

void cairn_samplers_clear(struct cairn_samplers *samplers);
