#include "formats/pprof/fields.h"

/* Ours first, then those of perf_to_profile, Parca and others. */
static const char *const role_keys[CAIRN_PPROF_NO_ROLE][4] = {
	[CAIRN_PPROF_PID] = { "pid", "process_id" },
	[CAIRN_PPROF_TID] = { "tid", "thread_id", "thread id" },
	[CAIRN_PPROF_PROCESS_NAME] = { "process", "comm", "process_name" },
	[CAIRN_PPROF_THREAD_NAME] = { "thread", "thread_comm", "thread_name", "thread name" },
	[CAIRN_PPROF_STATE] = { "thread_state" },
};

enum cairn_pprof_role cairn_pprof_role_of(const char *key)
{
	for (size_t role = 0; role < CAIRN_PPROF_NO_ROLE; role++)
		for (size_t i = 0; i < CAIRN_COUNT(role_keys[role]) && role_keys[role][i]; i++)
			if (strcmp(key, role_keys[role][i]) == 0)
				return role;
	return CAIRN_PPROF_NO_ROLE;
}

const char *cairn_pprof_role_key(enum cairn_pprof_role role)
{
	return role_keys[role][0];
}

const char *cairn_pprof_state_name(enum cairn_thread_state state)
{
	static const char *const names[] = {
		[CAIRN_STATE_RUNNING] = "running",
		[CAIRN_STATE_BLOCKED] = "blocked",
		[CAIRN_STATE_RUNNABLE] = "runnable",
		[CAIRN_STATE_IDLE] = "idle",
	};
	return names[state];
}
