/* The events of a recording, and how a record tells which it belongs to. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "formats/perf/abi.h"

enum cairn_perf_attr_flag {
	CAIRN_PERF_INHERIT = 1 << 1,
	CAIRN_PERF_EXCLUDE_USER = 1 << 4,
	CAIRN_PERF_EXCLUDE_KERNEL = 1 << 5,
	CAIRN_PERF_EXCLUDE_HYPERVISOR = 1 << 6,
	CAIRN_PERF_FREQUENCY = 1 << 10,
	CAIRN_PERF_PRECISE_SHIFT = 15,
	CAIRN_PERF_SAMPLE_ID_ALL = 1 << 18,
	CAIRN_PERF_EXCLUDE_HOST = 1 << 19,
	CAIRN_PERF_EXCLUDE_GUEST = 1 << 20,
	CAIRN_PERF_EXCLUDE_USER_CHAIN = 1 << 22,
	CAIRN_PERF_USE_CLOCK = 1 << 25,
};

enum cairn_perf_event_type {
	CAIRN_PERF_HARDWARE = 0,
	CAIRN_PERF_SOFTWARE = 1,
	CAIRN_PERF_TRACEPOINT = 2,
	CAIRN_PERF_CACHE = 3,
};

/** What cairn uses of a perf_event_attr. */
struct cairn_perf_attr {
	uint32_t type, size;
	uint64_t config;
	uint64_t period; // or the frequency
	uint64_t fields, read_fields, flags, branch_fields, user_registers;
	int32_t clock;
	uint16_t max_stack; // 0 for the kernel's default
	char *name; // NULL unless the recording gives one
	uint32_t event; // in the profile; CAIRN_NONE until it is added there
};

struct cairn_perf_attrs {
	CAIRN_VEC(struct cairn_perf_attr) list;
	struct cairn_map by_id;
};

/** Add the perf_event_attr of any size that @bytes holds. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_attrs_add(struct cairn_perf_attrs *attrs, struct cairn_cursor bytes);

/** Give the 64-bit ids in @ids to the attr at @index. */
CAIRN_MUST_USE struct cairn_error *cairn_perf_attrs_add_ids(struct cairn_perf_attrs *attrs, size_t index,
							    struct cairn_cursor ids);

CAIRN_MUST_USE struct cairn_error *cairn_perf_attr_set_name(struct cairn_perf_attr *attr, struct cairn_span name);

/** Add the recorded name of @attr to @name, or else the one that perf would make up. */
void cairn_perf_attr_name(const struct cairn_perf_attr *attr, struct cairn_text *name);

/** Whether its periods are nanoseconds. */
bool cairn_perf_attr_is_clock(const struct cairn_perf_attr *attr);

/** The attr with @id, or NULL. Id 0, of records that perf made up, belongs to the first. */
struct cairn_perf_attr *cairn_perf_attr_by_id(const struct cairn_perf_attrs *attrs, uint64_t id);

/** The attr of one of the kernel's records, or NULL if its id is unknown. */
struct cairn_perf_attr *cairn_perf_attr_of(const struct cairn_perf_attrs *attrs,
					   const struct cairn_perf_record *record);

/** The time of one of the kernel's records, or 0 if it has none. */
uint64_t cairn_perf_record_time(const struct cairn_perf_attrs *attrs, const struct cairn_perf_record *record);

void cairn_perf_attrs_clear(struct cairn_perf_attrs *attrs);
