/* The records that pass between the threads of a session: the kernel's, and two kinds of our own. */
#pragma once

#include <linux/perf_event.h>

#include "ingest/ingest.h"

/** What every event asks for. All records then say where they come from in the same way. */
#define CAIRN_ORIGIN_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/** The end of each record other than a sample. */
struct cairn_origin {
	struct cairn_task task; // that was running
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id; // of the event; an inherited one gives that of its ancestor
};

/** The start of a sample. */
struct cairn_sample_record {
	struct perf_event_header header;
	uint64_t id, ip;
	struct cairn_task task;
	uint64_t time;
	uint32_t cpu, reserved;
};

/** PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct cairn_task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

/** PERF_RECORD_MMAP2. */
struct cairn_map_record {
	struct perf_event_header header;
	struct cairn_task task;
	uint64_t start, size, offset;
	struct {
		uint32_t major, minor;
		uint64_t inode, generation;
	} identity; // or a build id, with PERF_RECORD_MISC_MMAP_BUILD_ID
	uint32_t protection, flags;
	char path[];
};

enum {
	CAIRN_RECORD_FILE = 0x10000,
	CAIRN_RECORD_PEEK,
};

/** A mapped file, opened as soon as it was seen. The reader closes it. It has no origin and is not put in order. */
struct cairn_file_record {
	struct perf_event_header header;
	uint64_t key;
	int64_t fd;
};

/** A blocked thread's stack, read from outside between `began` and the time of its origin. */
struct cairn_peek_record {
	struct perf_event_header header;
	uint64_t began;
	uint64_t refusal; // an errno, and then nothing below is set
	uint64_t registers[2]; // stack pointer, program counter
	uint64_t stack_size;
	uint8_t stack[];
};

static inline struct cairn_origin cairn_record_origin(const struct perf_event_header *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		return ((const struct cairn_origin *)((const uint8_t *)record + record->size))[-1];
	const struct cairn_sample_record *sample = (const void *)record;
	return (struct cairn_origin){ sample->task, sample->time, sample->cpu, .id = sample->id };
}

static inline bool cairn_record_is_switch(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
}
