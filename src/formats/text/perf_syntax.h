/* The kinds of line that `perf script` prints. Its -F option can leave out any field. */
#pragma once

#include "base/scan.h"

/** "ADDRESS SYMBOL+0xOFFSET (IMAGE)" */
struct cairn_script_frame {
	uint64_t address;
	struct cairn_span symbol; // without its offset; empty when not printed
	struct cairn_span image; // empty when not printed
	bool inlined;
};

/** "COMM PID/TID [CPU] TIME: PERIOD EVENT: ...", the first line of a sample. Spans are empty when not printed. */
struct cairn_script_header {
	struct cairn_span task; // all before the time or period: see cairn_script_parse_task()
	struct cairn_span event;
	struct cairn_span frame; // of a sample without a call chain
	struct cairn_span record; // from "PERF_RECORD_" on, if the line is no sample
	uint64_t time; // nanoseconds
	int64_t period;
	bool has_time, has_period;
};

struct cairn_script_task {
	struct cairn_span name;
	int32_t pid, tid; // or CAIRN_NO_PID
	uint16_t cpu; // or CAIRN_NO_CPU
};

bool cairn_script_parse_frame(struct cairn_span line, struct cairn_script_frame *frame);

/** Any text can be a command's name, so this cannot fail: see which fields it finds. */
struct cairn_script_header cairn_script_parse_header(struct cairn_span line);

struct cairn_script_task cairn_script_parse_task(struct cairn_span text);

/** Whether @header has fields that no frame or stray text would have. */
bool cairn_script_is_certain(const struct cairn_script_header *header);

/** "  FILE:LINE", from -F +srcline. @file is left empty where perf did not know it. */
bool cairn_script_parse_position(struct cairn_span line, struct cairn_span *file, uint32_t *number, bool *inlined);

/** Whether @line only shows a sample's registers, instruction or source text. */
bool cairn_script_is_extra(struct cairn_span line);

bool cairn_script_detect(const uint8_t *head, size_t size);
