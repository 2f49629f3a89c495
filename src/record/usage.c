#include "record/usage.h"

void cairn_usage_start(struct cairn_usage *usage, uint64_t time)
{
	usage->epoch = usage->profile->epoch;
	usage->time = time;
	usage->counted = cairn_target_cpu_time(usage->target);
}

void cairn_usage_update(struct cairn_usage *usage, uint64_t time)
{
	struct cairn_profile *profile = usage->profile;
	struct cairn_target *target = usage->target;
	cairn_profile_count(profile, CAIRN_COUNTER_ELAPSED_NS, time - usage->time);
	usage->time = time;
	if (target->some_cpus && target->scope != CAIRN_SCOPE_SYSTEM) // nothing says how much was used on those
		return;

	// Children's time is known only at the end, and so fits only a profile that covers the whole run.
	bool is_whole = target->scope == CAIRN_SCOPE_COMMAND && target->command.ended && profile->epoch == usage->epoch;
	struct cairn_cpu_time now = is_whole ? cairn_target_final_cpu_time(target) : cairn_target_cpu_time(target);
	struct cairn_cpu_time used = cairn_cpu_time_since(&usage->counted, now);
	cairn_profile_count(profile, CAIRN_COUNTER_USER_NS, usage->sees_user ? used.user_ns : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_KERNEL_NS,
			    usage->sees_kernel || usage->kernel_hidden ? used.kernel_ns : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_UNSEEN_KERNEL_NS, usage->kernel_hidden ? used.kernel_ns : 0);
}
