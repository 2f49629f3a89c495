/* What perf says about a recording, in a file's feature sections or in a pipe's header records. */
#pragma once

#include "formats/perf/decoder.h"

/** Whether cairn uses the feature with this number. */
bool cairn_perf_uses_feature(uint64_t feature);

CAIRN_MUST_USE struct cairn_error *cairn_perf_read_feature(struct cairn_perf_decoder *decoder, uint64_t feature,
							   struct cairn_cursor content);

/** An entry of the old table of event types: a config, then a name. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_read_event_type(struct cairn_perf_decoder *decoder,
							      struct cairn_cursor entry);

/** Name tracepoints from the kernel's descriptions of them. Data that cannot be followed names none. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_read_tracing_data(struct cairn_perf_decoder *decoder,
								struct cairn_cursor data);

/** One of perf's own records in a pipe. Those that describe nothing are skipped. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_read_header_record(struct cairn_perf_decoder *decoder,
								 const struct cairn_perf_record *record);
