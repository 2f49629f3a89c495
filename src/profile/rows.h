/*
 * The rows of a profile's tables. Rows refer to each other by 32-bit id, and have no padding because they are hashed.
 * A field marked "string" is 0, the empty string, when unknown. Enum and flag values are stored in .cairn files.
 */
#pragma once

#include "base/util.h"

enum cairn_image_kind {
	CAIRN_IMAGE_FILE = 0, // a program or library
	CAIRN_IMAGE_KERNEL = 1,
	CAIRN_IMAGE_MODULE = 2,
	CAIRN_IMAGE_VDSO = 3,
	CAIRN_IMAGE_JIT = 4, // executable memory of one process with no file behind it
};

/** Why some or all of an image's code has no name. */
enum cairn_image_problem {
	CAIRN_IMAGE_FINE = 0,
	CAIRN_IMAGE_NO_SYMBOLS = 1, // stripped with no debug file; JIT code with no map; kallsyms hidden
	CAIRN_IMAGE_MISSING = 2,
	CAIRN_IMAGE_STALE = 3, // what is there now is not what ran: rebuilt, or another kernel
	CAIRN_IMAGE_UNREADABLE = 4, // no permission, or not an ELF file
};

/** Identified by its path, build id and kind. */
struct cairn_image {
	uint32_t path; // string
	uint32_t build_id; // string, lower-case hex
	uint32_t kind; // enum cairn_image_kind
	uint32_t problem; // enum cairn_image_problem
	uint32_t remedy; // string: a fix more exact than the problem implies, such as a runtime's flag
};

enum cairn_function_flag {
	CAIRN_FUNCTION_UNNAMED = 1 << 0, // code without a symbol: "libfoo.so+0x1230", "[libfoo.so]", "[unknown]"
	CAIRN_FUNCTION_MARKER = 1 << 1, // not code: "[truncated]", "[blocked]"
};

/**
 * Identified by every field before `name`. Code with a symbol has bounds; a function seen only as an inlined call
 * has none, and analysis counts it with the out-of-line copy that has the same image, symbol and file.
 */
struct cairn_function {
	uint64_t start, end; // in the terms of its locations' addresses, end exclusive; both 0 when unknown
	uint32_t symbol; // string, as the linker knows it; never empty
	uint32_t image; // or CAIRN_NONE
	uint32_t file; // string: where it is declared
	uint32_t flags;
	uint32_t name; // string: the demangled symbol
	uint32_t line; // of the declaration; 0 when unknown
};

/** One level of an inline chain: a position in a function. */
struct cairn_frame {
	uint32_t function;
	uint32_t file; // string
	uint32_t line; // 0 when unknown; in an outer frame, the line of the inlined call
	uint32_t outer; // the frame that this one is inlined into, with a lower id, or CAIRN_NONE
};

enum cairn_location_flag {
	CAIRN_LOCATION_HAS_ADDRESS = 1 << 0,
	CAIRN_LOCATION_RETURN = 1 << 1, // a return address, kept as sampled and named from address - 1
	CAIRN_LOCATION_OFFSET = 1 << 2, // a file offset: the image could not be read to turn it into an ELF address
};

/**
 * What a stack is made of. The address is that of the image's ELF file; for a Linux kernel or module, the distance
 * from the start of its text; for JIT code, and with no image, the run-time address.
 */
struct cairn_location {
	uint64_t address;
	uint32_t image; // or CAIRN_NONE
	uint32_t frame; // the innermost of its inline chain
	uint32_t flags;
	uint32_t reserved; // 0
};

/** Where a process had an image. Only mappings that a sample touched are kept. */
struct cairn_mapping {
	uint64_t start, end; // run-time addresses, end exclusive
	uint64_t offset; // in the file, of `start`
	uint64_t address; // what a location at `start` has as its address
	uint64_t time; // when it was made; 0 if before the recording
	uint32_t process; // CAIRN_NONE for the kernel's, which all processes share
	uint32_t image;
};

/** A pid or thread id that the input does not have. */
#define CAIRN_NO_PID INT32_MIN

/** One program run by one pid: an exec, or the reuse of a pid, starts another row. */
struct cairn_process {
	int32_t pid;
	uint32_t name; // string
};

struct cairn_thread {
	uint32_t process;
	int32_t tid;
	uint32_t name; // string: the last one it had
};

enum cairn_event_flag {
	CAIRN_EVENT_HAS_COUNTS = 1 << 0, // samples' counts mean something
	CAIRN_EVENT_HAS_TIMES = 1 << 1, // samples' times are nanoseconds
	CAIRN_EVENT_UNWEIGHTED = 1 << 2, // the input has no periods, so each weight only repeats the count
};

/** Identified by its name and unit. Weights of different events are never added together. */
struct cairn_event {
	uint32_t name; // string
	uint32_t unit; // string: "nanoseconds", "bytes", "count", "samples", ...
	uint32_t scale; // a weight w stands for w / 10^scale units; at most 9
	uint32_t flags;
	uint64_t period; // units between samples, if fixed and known; else 0
	uint64_t frequency; // samples a second, if fixed and known; else 0
};

/** One key and value in a list of them. */
struct cairn_label {
	int64_t number; // the value, when `text` is CAIRN_NONE
	uint32_t key; // string
	uint32_t text; // string, or CAIRN_NONE
	uint32_t unit; // string, of the number
	uint32_t next; // a lower id, or CAIRN_NONE
};

enum cairn_mode {
	CAIRN_MODE_UNKNOWN = 0,
	CAIRN_MODE_USER = 1,
	CAIRN_MODE_KERNEL = 2,
};

enum cairn_thread_state {
	CAIRN_STATE_RUNNING = 0,
	CAIRN_STATE_BLOCKED = 1,
	CAIRN_STATE_RUNNABLE = 2,
	CAIRN_STATE_IDLE = 3, // blocked, in a thread that never ran during the recording
};

/** Ids 0 to 2 always exist: a running thread without labels, in the mode of that value. */
struct cairn_attributes {
	uint32_t mode; // enum cairn_mode
	uint32_t state; // enum cairn_thread_state
	uint32_t labels; // the first, or CAIRN_NONE
};

#define CAIRN_NO_CPU UINT16_MAX

/** One sample, or the sum of `count` of them. A row with a count of 0 only adds weight. */
struct cairn_sample {
	uint64_t time; // nanoseconds on the recording's clock; for a wait, its start
	int64_t weight;
	uint64_t count;
	uint32_t stack;
	uint32_t thread; // or CAIRN_NONE
	uint32_t attributes;
	uint16_t cpu; // or CAIRN_NO_CPU
	uint16_t event;
};
