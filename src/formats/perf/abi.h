/* The numbers of Linux's perf_event.h and of perf's own records, so that any system can read them. */
#pragma once

#include "base/cursor.h"

enum cairn_perf_record_type {
	CAIRN_PERF_MMAP = 1,
	CAIRN_PERF_LOST = 2,
	CAIRN_PERF_COMM = 3,
	CAIRN_PERF_EXIT = 4,
	CAIRN_PERF_THROTTLE = 5,
	CAIRN_PERF_FORK = 7,
	CAIRN_PERF_SAMPLE = 9,
	CAIRN_PERF_MMAP2 = 10,
	CAIRN_PERF_LOST_SAMPLES = 13,
	CAIRN_PERF_FIRST_TOOL_TYPE = 64, // from here on, records are perf's own and have no time
	CAIRN_PERF_HEADER_ATTR = 64,
	CAIRN_PERF_HEADER_EVENT_TYPE = 65,
	CAIRN_PERF_HEADER_TRACING_DATA = 66,
	CAIRN_PERF_HEADER_BUILD_ID = 67,
	CAIRN_PERF_FINISHED_ROUND = 68,
	CAIRN_PERF_AUXTRACE = 71,
	CAIRN_PERF_EVENT_UPDATE = 78,
	CAIRN_PERF_HEADER_FEATURE = 80,
	CAIRN_PERF_COMPRESSED = 81,
	CAIRN_PERF_COMPRESSED2 = 83,
	CAIRN_PERF_LAST_TYPE = 0xffff, // simpleperf numbers its own from 0x8000
};

enum cairn_perf_misc {
	CAIRN_PERF_MODE_MASK = 7,
	CAIRN_PERF_MODE_KERNEL = 1,
	CAIRN_PERF_MODE_USER = 2,
	CAIRN_PERF_MISC_MMAP_DATA = 1 << 13,
	CAIRN_PERF_MISC_COMM_EXEC = 1 << 13,
	CAIRN_PERF_MISC_FORK_EXEC = 1 << 13,
	CAIRN_PERF_MISC_MMAP_BUILD_ID = 1 << 14,
	CAIRN_PERF_MISC_BUILD_ID_SIZE = 1 << 15,
	CAIRN_PERF_MISC_LOST_TO_FILTER = 1 << 15,
};

/** Bits of an attr's sample_type. */
enum cairn_perf_field {
	CAIRN_PERF_IP = 1 << 0,
	CAIRN_PERF_TID = 1 << 1,
	CAIRN_PERF_TIME = 1 << 2,
	CAIRN_PERF_ADDR = 1 << 3,
	CAIRN_PERF_READ = 1 << 4,
	CAIRN_PERF_CALLCHAIN = 1 << 5,
	CAIRN_PERF_ID = 1 << 6,
	CAIRN_PERF_CPU = 1 << 7,
	CAIRN_PERF_PERIOD = 1 << 8,
	CAIRN_PERF_STREAM_ID = 1 << 9,
	CAIRN_PERF_RAW = 1 << 10,
	CAIRN_PERF_BRANCH_STACK = 1 << 11,
	CAIRN_PERF_REGS_USER = 1 << 12,
	CAIRN_PERF_STACK_USER = 1 << 13,
	CAIRN_PERF_IDENTIFIER = 1 << 16,
};

/** Bits of an attr's read_format. */
enum cairn_perf_read_field {
	CAIRN_PERF_READ_TIME_ENABLED = 1 << 0,
	CAIRN_PERF_READ_TIME_RUNNING = 1 << 1,
	CAIRN_PERF_READ_ID = 1 << 2,
	CAIRN_PERF_READ_GROUP = 1 << 3,
	CAIRN_PERF_READ_LOST = 1 << 4,
};

/** Bits of an attr's branch_sample_type. */
enum cairn_perf_branch_field {
	CAIRN_PERF_BRANCH_CALL_STACK = 1 << 11,
	CAIRN_PERF_BRANCH_HW_INDEX = 1 << 17,
	CAIRN_PERF_BRANCH_COUNTERS = 1 << 19,
};

#define CAIRN_PERF_RECORD_HEADER_SIZE 8
#define CAIRN_PERF_BUILD_ID_SIZE 20

struct cairn_perf_record {
	uint32_t type;
	uint16_t misc;
	uint16_t size; // with the header
	struct cairn_cursor body;
};

/** Read a record's header. `body` may be used only once `size` is known to be 8 or more and all there. */
static inline struct cairn_perf_record cairn_perf_record_at(const void *bytes, bool big_endian)
{
	struct cairn_cursor cur = { .data = bytes, .size = CAIRN_PERF_RECORD_HEADER_SIZE, .big_endian = big_endian };
	struct cairn_perf_record record;
	record.type = cairn_cursor_u32(&cur);
	record.misc = cairn_cursor_u16(&cur);
	record.size = cairn_cursor_u16(&cur);
	record.body = cur;
	record.body.size = record.size;
	return record;
}
