/* Counting events without sampling them. */
#pragma once

#include "base/table.h"
#include "record/target.h"

struct cairn_count {
	const char *name;
	bool is_clock; // so it counts nanoseconds
	bool kernel_hidden; // only user mode was counted, because the kernel is not permitted
	uint64_t raw;
	uint64_t enabled_ns, running_ns; // how long it should have counted, and did; events may take turns at a counter
};

/** What @count would be had it counted all the time. False if it never got a counter. */
bool cairn_count_estimate(const struct cairn_count *count, uint64_t *estimate);

struct cairn_counter_fd {
	int fd;
	uint32_t event;
};

/** A zeroed value may be cleared. */
struct cairn_counting {
	struct cairn_target target;
	CAIRN_VEC(struct cairn_count) counts;
	bool lacks_hardware, lacks_permission; // why some of the default events were left out
	uint64_t elapsed_ns;
	struct cairn_cpu_time used;

	struct cairn_strings names;
	CAIRN_VEC(struct cairn_counter_fd) fds;
	uint64_t start_time;
	struct cairn_cpu_time used_before;
};

/** Open @events ("cycles,faults"), or with NULL those of the usual ones that work here. A command has not run yet. */
CAIRN_MUST_USE struct cairn_error *cairn_counting_init(struct cairn_counting *counting,
						       const struct cairn_target_options *options, const char *events);

CAIRN_MUST_USE struct cairn_error *cairn_counting_start(struct cairn_counting *counting);

/** Stop, and fill in the counts and times. */
CAIRN_MUST_USE struct cairn_error *cairn_counting_stop(struct cairn_counting *counting);

void cairn_counting_clear(struct cairn_counting *counting);
