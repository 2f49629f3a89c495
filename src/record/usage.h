/* Keeps a profile's counters of elapsed and CPU time, against which its samples are checked. */
#pragma once

#include "profile/profile.h"
#include "record/target.h"

/** Set the first group of fields and zero the rest. */
struct cairn_usage {
	struct cairn_profile *profile;
	struct cairn_target *target;
	bool sees_user, sees_kernel; // the modes that are sampled
	bool kernel_hidden; // the kernel is left out because it must be, not because the user chose so

	uint32_t epoch; // of the profile at the start
	uint64_t time;
	struct cairn_cpu_time counted; // up to `time`
	uint64_t read_time;
	struct cairn_cpu_time read;
};

void cairn_usage_start(struct cairn_usage *usage, uint64_t time);

/** Note the CPU time of the target, which was polled at @now. */
void cairn_usage_read(struct cairn_usage *usage, uint64_t now);

/** The profile now reaches to @time. Samples lag behind the readings, so it gets a share of what was used since. */
void cairn_usage_update(struct cairn_usage *usage, uint64_t time);
