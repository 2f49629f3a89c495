/* Applying a stream's batches, on two threads where that is possible. */
#pragma once

#include "formats/perf/stream.h"
#include "formats/source.h"

/** Read and apply in turn. For a pipe, whose header records change the decoder and whose source calls the watcher. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_pump(struct cairn_perf_stream *stream, struct cairn_perf_decoder *decoder,
						   bool big_endian, bool is_live);

/** Read, unpack and order on a second thread while this one applies and calls @watcher. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_pump_ahead(struct cairn_perf_stream *stream,
							 struct cairn_perf_decoder *decoder, bool big_endian,
							 const struct cairn_watcher *watcher, uint64_t total_bytes);
