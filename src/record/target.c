#include "record/target.h"

static struct cairn_error *choose_cpus(struct cairn_target *target, const char *wanted)
{
	char list[4096];
	if (!cairn_proc_read(list, sizeof(list), "/sys/devices/system/cpu/online"))
		snprintf(list, sizeof(list), "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
	CAIRN_AUTO_VEC cairn_ids online = { 0 };
	CAIRN_TRY(cairn_parse_ids(list, &online));
	CAIRN_TRY(cairn_error_wrap(cairn_parse_ids(wanted ? wanted : list, &target->cpus), "--cpus"));
	CAIRN_VEC_EACH(cpu, &target->cpus)
		if (!cairn_ids_contain(&online, *cpu))
			return cairn_error_new(CAIRN_ERROR_USAGE, "there is no CPU %u: those online are %s", *cpu,
					       list);
	target->some_cpus = target->cpus.count < online.count;
	return NULL;
}

/* A first thread that has ended stays a zombie while the others run. */
static bool is_dead(const struct cairn_task_stat *stat)
{
	return !cairn_task_is_alive(stat) && stat->threads <= 1;
}

/* The id of any of its threads stands for a process. */
static struct cairn_error *watch(struct cairn_target *target, uint32_t id)
{
	char path[64], group[32];
	snprintf(path, sizeof(path), "/proc/%u/status", id);
	cairn_proc_field(path, "Tgid", group, sizeof(group));
	int32_t pid = (int32_t)strtol(group, NULL, 10);
	struct cairn_task_stat stat;
	if (!pid || !cairn_proc_stat(pid, 0, &stat) || is_dead(&stat))
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "there is no running process %u", id);
	CAIRN_VEC_EACH(process, &target->processes)
		if (process->pid == pid)
			return NULL;
	return cairn_vec_push(&target->processes, (struct cairn_watched_process){ pid, stat.started, stat.used });
}

static void raise_limit(int resource)
{
	struct rlimit limit;
	if (getrlimit(resource, &limit) == 0)
		setrlimit(resource, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

struct cairn_error *cairn_target_init(struct cairn_target *target, const struct cairn_target_options *options)
{
	bool has_command = options->command && options->command[0];
	if (options->all && options->pids)
		return cairn_error_new(CAIRN_ERROR_USAGE, "give either -p or -a, not both");
	if (!has_command && !options->pids && !options->all && !options->cpus)
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "nothing to measure: give a command after --, processes with -p, or -a");
	target->scope = options->pids                  ? CAIRN_SCOPE_PROCESSES
			: options->all || !has_command ? CAIRN_SCOPE_SYSTEM
						       : CAIRN_SCOPE_COMMAND;
	CAIRN_TRY(choose_cpus(target, options->cpus));

	CAIRN_AUTO_VEC cairn_ids pids = { 0 };
	if (options->pids)
		CAIRN_TRY(cairn_error_wrap(cairn_parse_ids(options->pids, &pids), "--pids"));
	CAIRN_VEC_EACH(pid, &pids)
		CAIRN_TRY(watch(target, *pid));
	if (has_command)
		CAIRN_TRY(cairn_command_prepare(&target->command, options->command, options->streams));
	if (target->scope == CAIRN_SCOPE_COMMAND)
		CAIRN_TRY(cairn_vec_push(&target->processes, (struct cairn_watched_process){ target->command.pid }));
	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_MEMLOCK);
	return NULL;
}

struct cairn_error *cairn_target_start(struct cairn_target *target)
{
	return target->command.pid ? cairn_command_release(&target->command) : NULL;
}

static void look_at(struct cairn_watched_process *process)
{
	struct cairn_task_stat stat;
	if (process->ended)
		return;
	process->ended =
		!cairn_proc_stat(process->pid, 0, &stat) || (process->started && stat.started != process->started);
	if (process->ended)
		return;
	process->used = stat.used;
	process->ended = is_dead(&stat);
}

bool cairn_target_poll(struct cairn_target *target)
{
	bool all_ended = target->scope == CAIRN_SCOPE_PROCESSES;
	CAIRN_VEC_EACH(process, &target->processes) {
		look_at(process);
		all_ended &= process->ended;
	}
	return cairn_command_poll(&target->command) || all_ended;
}

struct cairn_cpu_time cairn_target_cpu_time(const struct cairn_target *target)
{
	if (target->scope == CAIRN_SCOPE_SYSTEM)
		return cairn_proc_busy_time(&target->cpus);
	struct cairn_cpu_time sum = { 0 };
	CAIRN_VEC_EACH(process, &target->processes) {
		sum.user_ns += process->used.user_ns;
		sum.kernel_ns += process->used.kernel_ns;
	}
	return sum;
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * CAIRN_NS_PER_SECOND + time.tv_usec * 1000;
}

struct cairn_cpu_time cairn_target_final_cpu_time(const struct cairn_target *target)
{
	const struct rusage *usage = &target->command.usage;
	return (struct cairn_cpu_time){ timeval_ns(usage->ru_utime), timeval_ns(usage->ru_stime) };
}

void cairn_target_clear(struct cairn_target *target)
{
	cairn_command_clear(&target->command);
	cairn_vec_clear(&target->processes);
	cairn_vec_clear(&target->cpus);
}
