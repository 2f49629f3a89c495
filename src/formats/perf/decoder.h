/* From the kernel's records to ingest's events. Files and the recorder share this. */
#pragma once

#include "formats/perf/attr.h"
#include "ingest/ingest.h"

struct cairn_perf_build_id {
	char hex[2 * CAIRN_PERF_BUILD_ID_SIZE + 1];
};

/** Zero it, set the first group of fields, and add the attrs. */
struct cairn_perf_decoder {
	struct cairn_profile *profile;
	struct cairn_ingest_options options; // `monotonic` is taken from the attrs
	int64_t recorded_unix_ns; // when the recording had ended; 0 if unknown
	struct cairn_span kallsyms; // borrowed: a copy that came with the recording
	/** Optional: complete @request, such as with a descriptor, for a file that @pid mapped at @start to @end. */
	void (*describe_file)(void *context, int32_t pid, uint64_t start, uint64_t end,
			      struct cairn_binary_request *request);
	void *context;

	struct cairn_perf_attrs attrs;
	struct cairn_ingest *ingest; // made by cairn_perf_start()

	struct cairn_strings build_id_paths; // a path's id is the index in `build_ids`
	CAIRN_VEC(struct cairn_perf_build_id) build_ids;
	struct cairn_perf_build_id kernel_build_id;
	bool has_kernel, met_depth_limit;
	struct cairn_map counter_index; // of the counters that samples read, by id
	cairn_words counter_values;
	uint64_t lost_in_ring, lost_in_events; // two reports of largely the same losses
	cairn_words chain; // of the sample being decoded, if it had to be rebuilt
};

void cairn_perf_decoder_clear(struct cairn_perf_decoder *decoder);

/** Add the attrs' events to the profile and make the ingest, unless that is done. Applying a record calls it. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_start(struct cairn_perf_decoder *decoder);

/** Give @attr its event in the profile unless it has one. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_add_event(struct cairn_perf_decoder *decoder,
							struct cairn_perf_attr *attr);

/** Pass one of the kernel's records to the ingest. @time is its cairn_perf_record_time(). Skips unknown types. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_apply(struct cairn_perf_decoder *decoder,
						    const struct cairn_perf_record *record, uint64_t time);

/** An MMAP or MMAP2 record. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_apply_map(struct cairn_perf_decoder *decoder,
							const struct cairn_perf_record *record, uint64_t time);

/** Map the kernel, whose @base_symbol (or NULL) is at @base (or 0). Its modules may be mapped over it afterwards. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_map_kernel(struct cairn_perf_decoder *decoder, const char *base_symbol,
							 uint64_t base);

/** Remember the build id of the file at @path, or of the kernel. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_add_build_id(struct cairn_perf_decoder *decoder, struct cairn_span path,
							   bool in_kernel, const uint8_t *id, size_t size);

/** A decoded sample record. It points into the record and the decoder, and into itself: do not copy it. */
struct cairn_perf_sample {
	struct cairn_raw_sample raw;
	struct cairn_perf_attr *attr;
	struct cairn_thread_snapshot snapshot;
	struct cairn_cursor counters; // its PERF_SAMPLE_READ field
};

/** For a caller that wants to change a sample before ingesting it; cairn_perf_apply() does both. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_decode_sample(struct cairn_perf_decoder *decoder,
							    const struct cairn_perf_record *record,
							    struct cairn_perf_sample *sample);

CAIRN_MUST_USE struct cairn_error *cairn_perf_apply_sample(struct cairn_perf_decoder *decoder,
							   const struct cairn_perf_record *record);

CAIRN_MUST_USE struct cairn_error *cairn_perf_too_short(const struct cairn_perf_record *record);

/** Put the byte offset before a data error, as cairn_error_at() does. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_error_at(struct cairn_error *err, uint64_t offset);
