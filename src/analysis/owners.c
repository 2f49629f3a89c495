#include "analysis/owners.h"

size_t cairn_owner_count(const struct cairn_profile *profile, enum cairn_split kind)
{
	if (kind != CAIRN_SPLIT_CPU)
		return 1 + (kind == CAIRN_SPLIT_PROCESS ? profile->processes.count : profile->threads.count);
	size_t cpus = 0;
	CAIRN_VEC_EACH(sample, &profile->samples)
		if (sample->cpu != CAIRN_NO_CPU && sample->cpu >= cpus)
			cpus = sample->cpu + 1;
	return cpus + 1;
}

struct task {
	const char *name;
	int32_t pid, tid;
};

static struct task task_of(const struct cairn_profile *profile, enum cairn_split kind, uint32_t owner)
{
	struct cairn_thread thread = { owner, CAIRN_NO_PID, 0 };
	struct cairn_process process = { .pid = CAIRN_NO_PID };
	if (kind == CAIRN_SPLIT_THREAD)
		thread = profile->threads.items[owner];
	if (thread.process != CAIRN_NONE)
		process = profile->processes.items[thread.process];
	const char *name = cairn_profile_text(profile, thread.name ? thread.name : process.name);
	return (struct task){ *name ? name : "[unnamed]", process.pid, thread.tid };
}

static const char *kind_name(enum cairn_split kind)
{
	return kind == CAIRN_SPLIT_CPU ? "CPU" : kind == CAIRN_SPLIT_THREAD ? "thread" : "process";
}

void cairn_owner_name(const struct cairn_profile *profile, enum cairn_split kind, size_t count, uint32_t owner,
		      struct cairn_text *name)
{
	if (owner == count - 1 || kind == CAIRN_SPLIT_CPU) {
		cairn_owner_lasting_name(profile, kind, count, owner, name);
		return;
	}
	struct task task = task_of(profile, kind, owner);
	cairn_text_printf(name, "%s", task.name);
	if (task.pid != CAIRN_NO_PID && task.tid != CAIRN_NO_PID)
		cairn_text_printf(name, " (%d/%d)", task.pid, task.tid);
	else if (task.pid != CAIRN_NO_PID || task.tid != CAIRN_NO_PID)
		cairn_text_printf(name, " (%d)", task.pid != CAIRN_NO_PID ? task.pid : task.tid);
}

void cairn_owner_lasting_name(const struct cairn_profile *profile, enum cairn_split kind, size_t count, uint32_t owner,
			      struct cairn_text *name)
{
	if (owner == count - 1)
		cairn_text_printf(name, "[unknown %s]", kind_name(kind));
	else if (kind == CAIRN_SPLIT_CPU)
		cairn_text_printf(name, "CPU %u", owner);
	else
		cairn_text_printf(name, "[%s %s]", kind_name(kind), task_of(profile, kind, owner).name);
}
