/* The events of this CPU model, from libpfm4. Its headers clash with the kernel's, so they stay behind this one. */
#pragma once

#include "base/error.h"

struct perf_event_attr;

/** Fill the @size bytes of @attr. On failure, sets *@reason if the event exists but its qualifiers are wrong. */
bool cairn_model_event_encode(const char *name, struct perf_event_attr *attr, size_t size, const char **reason);

/** Visit each event of the CPU's cores; one with unit masks is visited once for each, as "EVENT:MASK". */
CAIRN_MUST_USE struct cairn_error *
cairn_model_events_each(struct cairn_error *(*visit)(const void *context, const char *name, const char *description),
			const void *context);
