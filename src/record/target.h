/* What is being measured: a command, running processes or whole CPUs. Sampling and counting share this. */
#pragma once

#include "record/command.h"
#include "record/procfs.h"

/** Strings are borrowed and must outlive the target. With @pids or @all, a command only decides for how long. */
struct cairn_target_options {
	char *const *command; // ends in NULL; or NULL
	enum cairn_command_streams streams;
	const char *pids; // "12,34"; or NULL
	bool all; // the whole system, which is also what @cpus means without a command or pids
	const char *cpus; // "0,2-5"; NULL for all
};

enum cairn_scope {
	CAIRN_SCOPE_COMMAND,
	CAIRN_SCOPE_PROCESSES,
	CAIRN_SCOPE_SYSTEM,
};

struct cairn_watched_process {
	int32_t pid;
	uint64_t started;
	struct cairn_cpu_time used; // when last seen
	bool ended;
};

struct cairn_target {
	enum cairn_scope scope;
	struct cairn_command command;
	CAIRN_VEC(struct cairn_watched_process) processes; // those given, or the command's if that is the scope
	cairn_ids cpus; // sorted
	bool some_cpus; // not all that are online
};

/**
 * Check the options and fork the command, which waits for cairn_target_start(). Then raises this process's soft
 * limits on open files and locked memory, of which the command sees nothing. Clear the target also after a failure.
 */
CAIRN_MUST_USE struct cairn_error *cairn_target_init(struct cairn_target *target,
						     const struct cairn_target_options *options);

CAIRN_MUST_USE struct cairn_error *cairn_target_start(struct cairn_target *target);

/** Look at the processes again. Returns whether the command has ended, or all given processes have. */
bool cairn_target_poll(struct cairn_target *target);

/** The CPU time used so far, from an arbitrary start, and without that of child processes. */
struct cairn_cpu_time cairn_target_cpu_time(const struct cairn_target *target);

/** That of the ended command and the children that it waited for. */
struct cairn_cpu_time cairn_target_final_cpu_time(const struct cairn_target *target);

void cairn_target_clear(struct cairn_target *target);
