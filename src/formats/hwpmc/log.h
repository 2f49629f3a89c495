/* The bytes of a hwpmc log: what its start says about it, and its records in one form for every layout. */
#pragma once

#include "base/cursor.h"
#include "formats/source.h"

/** As numbered from FreeBSD 12 on. A record may have a type that is not listed. */
enum cairn_hwpmc_type {
	CAIRN_HWPMC_CLOSELOG = 1,
	CAIRN_HWPMC_DROPNOTIFY = 2,
	CAIRN_HWPMC_INITIALIZE = 3,
	CAIRN_HWPMC_PCSAMPLE = 4, // obsolete; decoded as a CALLCHAIN of one address
	CAIRN_HWPMC_ALLOCATE = 5,
	CAIRN_HWPMC_ATTACH = 6,
	CAIRN_HWPMC_DETACH = 7,
	CAIRN_HWPMC_PROCCSW = 8,
	CAIRN_HWPMC_PROCEXEC = 9,
	CAIRN_HWPMC_PROCEXIT = 10,
	CAIRN_HWPMC_PROCFORK = 11,
	CAIRN_HWPMC_SYSEXIT = 12,
	CAIRN_HWPMC_USERDATA = 13,
	CAIRN_HWPMC_MAP_IN = 14,
	CAIRN_HWPMC_MAP_OUT = 15,
	CAIRN_HWPMC_CALLCHAIN = 16,
	CAIRN_HWPMC_ALLOCATE_SOFTWARE = 17,
	CAIRN_HWPMC_THR_CREATE = 18,
	CAIRN_HWPMC_THR_EXIT = 19,
	CAIRN_HWPMC_PROC_CREATE = 20,
	CAIRN_HWPMC_UNKNOWN,
};

enum cairn_hwpmc_layout {
	CAIRN_HWPMC_V3, // FreeBSD 11 and earlier: in order, with no thread ids, rates or usable fractions of a second
	CAIRN_HWPMC_V9, // 12 and 13
	CAIRN_HWPMC_V10,
};

/* In the flags of a sample, below the number of its CPU. */
#define CAIRN_HWPMC_USER_MODE 0x1
#define CAIRN_HWPMC_MULTIPART 0x2
/* In the flags of a counter. */
#define CAIRN_HWPMC_USER_CHAINS 0x100 // kernel samples go on into the user stack
#define CAIRN_HWPMC_TABLE_EVENT 0x200 // the event is a row of a vendor's table
/* In the flags of a process. */
#define CAIRN_HWPMC_KERNEL_PROCESS 0x4

#define CAIRN_HWPMC_TEXT_SIZE 64
#define CAIRN_HWPMC_MAX_RECORD 65535

struct cairn_hwpmc_log {
	enum cairn_hwpmc_layout layout;
	bool big_endian;
	unsigned width; // bytes in an address
	bool width_is_guess;
	uint64_t first_record; // its byte offset
	uint32_t version, cpu_type;
	uint64_t first_timestamp;
	uint64_t frequency; // of timestamps, in Hz; 0 if not recorded
	int64_t start_unix_ns; // 0 if not recorded
	char cpu_id[CAIRN_HWPMC_TEXT_SIZE + 1];

	/* Only from the file header of `pmc record`. */
	const char *arch; // as from uname -m on Linux, or NULL
	char cpu_model[CAIRN_HWPMC_TEXT_SIZE + 1], release[CAIRN_HWPMC_TEXT_SIZE + 1];
	char kernel_build_id[CAIRN_HWPMC_TEXT_SIZE + 1];
};

/** Fields that a type lacks are zero. Text and words point into the record's bytes. */
struct cairn_hwpmc_record {
	enum cairn_hwpmc_type type;
	uint32_t stored_type;
	uint64_t timestamp; // cycles; in the v3 layout, Unix seconds
	int32_t pid, child, tid;
	uint32_t counter, event, flags;
	uint64_t value; // events per sample, a count, or user data
	uint64_t first, second; // addresses: start and end, or those of an exec
	struct cairn_span text; // a path or a name
	struct cairn_cursor words; // of a sample
};

bool cairn_hwpmc_detect(const uint8_t *head, size_t size);

/** Describe the log that @source starts with. Looks ahead, but consumes nothing. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_open(struct cairn_source *source, struct cairn_hwpmc_log *log);

/** Bytes in the header of each record. */
static inline size_t cairn_hwpmc_header_size(const struct cairn_hwpmc_log *log)
{
	return log->layout == CAIRN_HWPMC_V3 ? 12 : 16;
}

/** Check the first four bytes of the record at @offset, and give its length. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_length(const struct cairn_hwpmc_log *log, const uint8_t *bytes,
						      uint64_t offset, size_t *length);

/** Decode a whole record, of the @length that cairn_hwpmc_length() gave. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_decode(const struct cairn_hwpmc_log *log, const uint8_t *bytes,
						      size_t length, uint64_t offset,
						      struct cairn_hwpmc_record *record);

/** Receives each record of a log. */
struct cairn_hwpmc_visitor {
	struct cairn_error *(*visit)(void *context, const struct cairn_hwpmc_record *record);
	void *context;
};

/** Visit the records as they come. *@cut_short is set if the last is incomplete. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_each(const struct cairn_hwpmc_log *log, struct cairn_source *source,
						    const struct cairn_hwpmc_visitor *visitor, bool *cut_short);

/** The kernel writes a 64-bit value as two words, the low one first, whatever its byte order. */
static inline uint64_t cairn_hwpmc_u64(struct cairn_cursor *cur)
{
	uint64_t low = cairn_cursor_u32(cur);
	return low | (uint64_t)cairn_cursor_u32(cur) << 32;
}

static inline uint64_t cairn_hwpmc_address(const struct cairn_hwpmc_log *log, struct cairn_cursor *cur)
{
	return log->width == 8 ? cairn_hwpmc_u64(cur) : cairn_cursor_u32(cur);
}
