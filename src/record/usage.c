#include "record/usage.h"

void cairn_usage_start(struct cairn_usage *usage, uint64_t time)
{
	usage->epoch = usage->profile->epoch;
	usage->time = time;
	usage->counted = cairn_target_cpu_time(usage->target);
}

void cairn_usage_read(struct cairn_usage *usage, uint64_t now)
{
	const struct cairn_target *target = usage->target;
	// Children's time is known only at the end, and so fits only a profile that covers the whole run.
	bool is_whole =
		target->scope == CAIRN_SCOPE_COMMAND && target->command.ended && usage->profile->epoch == usage->epoch;
	usage->read = is_whole ? cairn_target_final_cpu_time(target) : cairn_target_cpu_time(target);
	usage->read_time = now;
}

static uint64_t part_way(uint64_t from, uint64_t to, double share)
{
	return to > from ? from + (uint64_t)((double)(to - from) * share) : from;
}

void cairn_usage_update(struct cairn_usage *usage, uint64_t time)
{
	struct cairn_profile *profile = usage->profile;
	uint64_t elapsed = time - usage->time;
	double share = time < usage->read_time ? (double)elapsed / (double)(usage->read_time - usage->time) : 1;
	cairn_profile_count(profile, CAIRN_COUNTER_ELAPSED_NS, elapsed);
	usage->time = time;
	if (usage->target->some_cpus &&
	    usage->target->scope != CAIRN_SCOPE_SYSTEM) // nothing says how much was on those
		return;

	struct cairn_cpu_time then = { part_way(usage->counted.user_ns, usage->read.user_ns, share),
				       part_way(usage->counted.kernel_ns, usage->read.kernel_ns, share) };
	struct cairn_cpu_time used = cairn_cpu_time_since(&usage->counted, then);
	cairn_profile_count(profile, CAIRN_COUNTER_USER_NS, usage->sees_user ? used.user_ns : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_KERNEL_NS,
			    usage->sees_kernel || usage->kernel_hidden ? used.kernel_ns : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_UNSEEN_KERNEL_NS, usage->kernel_hidden ? used.kernel_ns : 0);
}
