/* A Sysprof capture after one pass over its frames, which are in no order. */
#pragma once

#include "formats/reader.h"
#include "formats/sysprof/names.h"

#define CAIRN_SYSPROF_MAGIC "\x5e\x97\xca\xfd"

enum cairn_sysprof_type {
	CAIRN_SYSPROF_SAMPLE = 2,
	CAIRN_SYSPROF_MAP = 3,
	CAIRN_SYSPROF_PROCESS = 4,
	CAIRN_SYSPROF_FORK = 5,
	CAIRN_SYSPROF_JITMAP = 7,
	CAIRN_SYSPROF_METADATA = 11,
	CAIRN_SYSPROF_FILE_CHUNK = 13,
	CAIRN_SYSPROF_ALLOCATION = 14,
	CAIRN_SYSPROF_OVERLAY = 15,
};

struct cairn_sysprof_frame {
	size_t offset;
	enum cairn_sysprof_type type;
	uint64_t time;
	int32_t pid;
	uint16_t cpu; // or CAIRN_NO_CPU
	struct cairn_cursor body;
};

/** For one process, the files under `inside` are really under `outside`. */
struct cairn_sysprof_overlay {
	struct cairn_span outside, inside;
	uint32_t layer; // 0 is on top
	uint32_t next; // of the same process, or CAIRN_NONE
};

struct cairn_sysprof_capture {
	cairn_bytes bytes;
	bool big_endian;
	int64_t end_unix_ns; // 0 if unknown
	cairn_ids timeline; // the offsets of the samples, allocations, maps, processes and forks, in file order
	struct cairn_sysprof_names names;
	CAIRN_VEC(struct cairn_sysprof_overlay) overlays;
	struct cairn_map first_overlays; // by pid
	struct cairn_map thread_owners; // from each sampled tid to its pid
	struct cairn_map parents; // the set of ids that forked
	struct cairn_map children; // the set of ids that were forked
};

/** Fill a zeroed @capture, and give the profile its facts and start. */
CAIRN_MUST_USE struct cairn_error *cairn_sysprof_capture_read(struct cairn_sysprof_capture *capture,
							      const struct cairn_import *import);

void cairn_sysprof_capture_clear(struct cairn_sysprof_capture *capture);

/** The frame at @offset. Its body is overrun if the file does not hold all of it. */
struct cairn_sysprof_frame cairn_sysprof_frame_at(const struct cairn_sysprof_capture *capture, size_t offset);

/** An error if the frame's body was overrun, else NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_sysprof_check(const struct cairn_sysprof_frame *frame);

/** The body of a sample or allocation. */
struct cairn_sysprof_stack {
	int32_t tid;
	int64_t size; // of an allocation; 0 when it is freed
	struct cairn_cursor addresses;
};

struct cairn_sysprof_stack cairn_sysprof_stack_of(struct cairn_sysprof_frame *frame);
