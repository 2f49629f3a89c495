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

static void add_task(struct cairn_text *text, const char *name, int32_t pid, int32_t tid)
{
	cairn_text_printf(text, "%s", *name ? name : "[unnamed]");
	if (pid != CAIRN_NO_PID && tid != CAIRN_NO_PID)
		cairn_text_printf(text, " (%d/%d)", pid, tid);
	else if (pid != CAIRN_NO_PID || tid != CAIRN_NO_PID)
		cairn_text_printf(text, " (%d)", pid != CAIRN_NO_PID ? pid : tid);
}

void cairn_owner_name(const struct cairn_profile *profile, enum cairn_split kind, size_t count, uint32_t owner,
		      struct cairn_text *name)
{
	if (owner == count - 1) {
		const char *what = kind == CAIRN_SPLIT_CPU ? "CPU" : kind == CAIRN_SPLIT_THREAD ? "thread" : "process";
		cairn_text_printf(name, "[unknown %s]", what);
	} else if (kind == CAIRN_SPLIT_CPU) {
		cairn_text_printf(name, "CPU %u", owner);
	} else if (kind == CAIRN_SPLIT_PROCESS) {
		const struct cairn_process *process = &profile->processes.items[owner];
		add_task(name, cairn_profile_text(profile, process->name), process->pid, CAIRN_NO_PID);
	} else {
		const struct cairn_thread *thread = &profile->threads.items[owner];
		struct cairn_process process = { .pid = CAIRN_NO_PID };
		if (thread->process != CAIRN_NONE)
			process = profile->processes.items[thread->process];
		add_task(name, cairn_profile_text(profile, thread->name ? thread->name : process.name), process.pid,
			 thread->tid);
	}
}
