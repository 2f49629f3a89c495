#include "record/access.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"

/* The highest values of kernel.perf_event_paranoid at which an ordinary user may measure each of these. */
enum {
	LEVEL_SYSTEM = 0,
	LEVEL_KERNEL = 1,
	LEVEL_OWN_PROCESSES = 2,
};

static const struct perf_event_attr harmless = {
	.type = PERF_TYPE_SOFTWARE,
	.size = sizeof(harmless),
	.config = PERF_COUNT_SW_DUMMY,
	.disabled = 1,
	.exclude_kernel = 1,
};

int cairn_event_open(const struct perf_event_attr *attr, int32_t tid, int cpu)
{
	struct perf_event_attr copy = *attr; // the kernel may write to it
	return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* 0 if it can be opened, else the errno. */
static int try_open(const struct perf_event_attr *attr, int32_t tid, int cpu)
{
	CAIRN_AUTO_CLOSE int fd = cairn_event_open(attr, tid, cpu);
	return fd < 0 ? errno : 0;
}

static bool is_denial(int reason)
{
	return reason == EACCES || reason == EPERM;
}

/*
 * The kernel rejects unknown flags before it checks any permission, so any other answer comes from a filter.
 * A filter may also kill the caller, so a child asks.
 */
static bool is_filtered(void)
{
	pid_t child = prctl(PR_GET_SECCOMP) > 0 ? fork() : -1;
	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		_exit(syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL) >= 0 || errno != EINVAL);
	}
	int status = 0;
	return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status != 0;
}

static struct cairn_error *forbidden(const char *what, long needed_level)
{
	long level = cairn_proc_number(PARANOID_PATH, LEVEL_OWN_PROCESSES);
	if (level > needed_level)
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "kernel.perf_event_paranoid is %ld, so %s needs CAP_PERFMON: run as root, or "
				       "`sudo sysctl kernel.perf_event_paranoid=%ld`",
				       level, what, needed_level);
	return cairn_error_new(CAIRN_ERROR_PERMISSION,
			       "kernel.perf_event_paranoid allows %s, but a security module (SELinux, AppArmor or "
			       "lockdown) refuses it: the audit log names the rule",
			       what);
}

static struct cairn_error *not_traceable(int32_t pid)
{
	char path[64], users[64];
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	cairn_proc_field(path, "Uid", users, sizeof(users));
	if (strtoul(users, NULL, 10) != getuid())
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "process %d belongs to another user: run as that user, or as root", pid);
	return cairn_error_new(CAIRN_ERROR_PERMISSION,
			       "process %d may not be inspected, because it has more privileges or is not dumpable: "
			       "run as root",
			       pid);
}

struct cairn_error *cairn_access_check(const struct cairn_target *target)
{
	if (access(PARANOID_PATH, F_OK) < 0 && access("/proc/sys/kernel", F_OK) == 0)
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "this kernel has no perf_event_open: it needs CONFIG_PERF_EVENTS, which "
				       "sandboxes such as gVisor lack");
	if (is_filtered())
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "a seccomp filter blocks perf_event_open: start the container with --cap-add "
				       "PERFMON (or a profile that allows the call), or add @debug to the service's "
				       "SystemCallFilter");
	bool system_wide = target && target->scope == CAIRN_SCOPE_SYSTEM;
	int reason = system_wide ? try_open(&harmless, -1, (int)target->cpus.items[0]) : try_open(&harmless, 0, -1);
	if (is_denial(reason))
		return system_wide ? forbidden("measuring the whole system", LEVEL_SYSTEM)
				   : forbidden("all profiling", LEVEL_OWN_PROCESSES);
	errno = reason;
	return reason ? cairn_error_errno(CAIRN_ERROR_UNAVAILABLE, "perf_event_open fails here") : NULL;
}

struct cairn_error *cairn_access_settle(struct cairn_event_spec *spec)
{
	struct perf_event_attr attr = spec->attr;
	attr.disabled = 1;
	int reason = try_open(&attr, 0, -1);
	if (is_denial(reason) && !spec->has_modes && !cairn_event_is_kernel_only(&attr)) {
		attr.exclude_kernel = spec->attr.exclude_kernel = spec->kernel_hidden = true;
		reason = try_open(&attr, 0, -1);
	}
	return reason ? cairn_access_refusal(reason, spec->name, &attr, -1) : NULL;
}

bool cairn_has_hardware_counters(void)
{
	struct perf_event_attr cycles = harmless;
	cycles.type = PERF_TYPE_HARDWARE;
	cycles.config = PERF_COUNT_HW_CPU_CYCLES;
	return try_open(&cycles, 0, -1) == 0;
}

bool cairn_has_hybrid_cores(void)
{
	return access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0;
}

static struct cairn_error *unsupported(const char *event, const struct perf_event_attr *attr)
{
	if (cairn_event_is_hardware(attr) && !cairn_has_hardware_counters())
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "no such event '%s' here: this machine offers no hardware counters, as is usual "
				       "for a virtual one; use cpu-clock, or see `cairn list`",
				       event);
	return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "this machine cannot %s event '%s'%s",
			       attr->sample_period ? "sample" : "count", event,
			       attr->precise_ip ? " that precisely: use fewer p modifiers" : ": see `cairn list`");
}

struct cairn_error *cairn_access_refusal(int reason, const char *event, const struct perf_event_attr *attr, int32_t pid)
{
	if (is_denial(reason) && pid > 0)
		return not_traceable(pid);
	if (is_denial(reason))
		return cairn_error_wrap(forbidden("measuring in the kernel", LEVEL_KERNEL), "event '%s'", event);
	if (reason == ENOENT || reason == ENODEV || reason == EOPNOTSUPP || reason == EINVAL)
		return unsupported(event, attr);
	if (reason == EMFILE)
		return cairn_error_new(CAIRN_ERROR_SYSTEM,
				       "too many open files, since each thread needs one for each event and CPU: raise "
				       "`ulimit -Hn`, or use -a");
	if (reason == EBUSY)
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "another program has the counters for '%s' to itself: stop it, or use cpu-clock",
				       event);
	errno = reason;
	return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot open event '%s'", event);
}
