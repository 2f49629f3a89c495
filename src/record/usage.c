#include "record/usage.h"

void cairn_usage_start(struct cairn_usage *usage, uint64_t time)
{
	usage->epoch = usage->profile->epoch;
	usage->time = time;
	usage->counted = cairn_target_cpu_time(usage->target);
}

static uint64_t growth(uint64_t *counted, uint64_t now)
{
	uint64_t before = *counted;
	*counted = CAIRN_MAX(before, now);
	return *counted - before;
}

void cairn_usage_update(struct cairn_usage *usage, uint64_t time)
{
	struct cairn_profile *profile = usage->profile;
	struct cairn_target *target = usage->target;
	cairn_profile_count(profile, CAIRN_COUNTER_ELAPSED_NS, growth(&usage->time, time));
	if (target->some_cpus && target->scope != CAIRN_SCOPE_SYSTEM) // nothing says how much was used on those
		return;

	// Children's time is known only at the end, and so fits only a profile that covers the whole run.
	bool is_whole = target->scope == CAIRN_SCOPE_COMMAND && target->command.ended && profile->epoch == usage->epoch;
	struct cairn_cpu_time now = is_whole ? cairn_target_final_cpu_time(target) : cairn_target_cpu_time(target);
	uint64_t user = growth(&usage->counted.user_ns, now.user_ns);
	uint64_t kernel = growth(&usage->counted.kernel_ns, now.kernel_ns);
	cairn_profile_count(profile, CAIRN_COUNTER_USER_NS, usage->sees_user ? user : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_KERNEL_NS, usage->sees_kernel || usage->kernel_hidden ? kernel : 0);
	cairn_profile_count(profile, CAIRN_COUNTER_UNSEEN_KERNEL_NS, usage->kernel_hidden ? kernel : 0);
}
