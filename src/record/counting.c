#include "record/counting.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "record/access.h"

#define DEFAULT_EVENTS \
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

/*
 * A thread's event on one CPU counts as enabled while the thread is on any, so the kernel's own figure would scale it
 * up. An event that never has to take turns shows how long the thread was really there.
 */
#define PRESENCE CAIRN_NONE
static const struct cairn_event_spec presence = {
	.name = "task-clock",
	.attr = { .type = PERF_TYPE_SOFTWARE,
		  .size = sizeof(presence.attr),
		  .config = PERF_COUNT_SW_TASK_CLOCK,
		  .exclude_kernel = 1 },
};

bool cairn_count_estimate(const struct cairn_count *count, uint64_t *estimate)
{
	*estimate = count->raw;
	if (count->running_ns && count->running_ns < count->enabled_ns) {
		long double scaled = (long double)count->raw * count->enabled_ns / count->running_ns + 0.5L;
		*estimate = scaled < INT64_MAX ? (uint64_t)scaled : INT64_MAX;
	}
	return count->running_ns || !count->enabled_ns;
}

static bool needs_presence(const struct cairn_target *target)
{
	return target->some_cpus && target->scope != CAIRN_SCOPE_SYSTEM;
}

static struct cairn_error *open_on_cpus(struct cairn_counting *counting, const struct cairn_event_spec *spec,
					uint32_t event, int32_t pid, int32_t tid)
{
	const struct cairn_target *target = &counting->target;
	struct perf_event_attr attr = spec->attr;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = 1;
	attr.inherit = target->scope != CAIRN_SCOPE_SYSTEM;
	attr.enable_on_exec = target->scope == CAIRN_SCOPE_COMMAND;
	bool by_cpu = target->some_cpus || target->scope == CAIRN_SCOPE_SYSTEM;
	for (size_t i = 0; i < (by_cpu ? target->cpus.count : 1); i++) {
		CAIRN_TRY(cairn_vec_reserve(&counting->fds, counting->fds.count + 1));
		int fd = cairn_event_open(&attr, tid, by_cpu ? (int)target->cpus.items[i] : -1);
		if (fd >= 0)
			counting->fds.items[counting->fds.count++] = (struct cairn_counter_fd){ fd, event };
		else if (errno != ESRCH)
			return cairn_access_refusal(errno, spec->name, &attr, pid);
	}
	return NULL;
}

static struct cairn_error *open_on_task(struct cairn_counting *counting, const cairn_event_specs *specs, int32_t pid,
					int32_t tid)
{
	for (uint32_t i = 0; i < specs->count; i++)
		CAIRN_TRY(open_on_cpus(counting, &specs->items[i], i, pid, tid));
	return needs_presence(&counting->target) ? open_on_cpus(counting, &presence, PRESENCE, pid, tid) : NULL;
}

/* The threads are listed only once: one that starts later may have inherited the events, and must not count twice. */
static struct cairn_error *open_events(struct cairn_counting *counting, const cairn_event_specs *specs)
{
	if (counting->target.scope == CAIRN_SCOPE_SYSTEM)
		return open_on_task(counting, specs, -1, -1);
	CAIRN_AUTO_VEC cairn_ids tids = { 0 };
	CAIRN_VEC_EACH(process, &counting->target.processes) {
		CAIRN_TRY(cairn_proc_tasks(process->pid, &tids));
		CAIRN_VEC_EACH(tid, &tids)
			CAIRN_TRY(open_on_task(counting, specs, process->pid, (int32_t)*tid));
	}
	return NULL;
}

static struct cairn_error *add_count(struct cairn_counting *counting, const struct cairn_event_spec *spec)
{
	uint32_t name;
	CAIRN_TRY(cairn_strings_intern(&counting->names, spec->name, strlen(spec->name), &name));
	// A clock runs on in the kernel whatever it is told.
	bool is_clock = cairn_event_is_clock(&spec->attr);
	return cairn_vec_push(&counting->counts, (struct cairn_count){ counting->names.texts.items[name], is_clock,
								       spec->kernel_hidden && !is_clock });
}

struct cairn_error *cairn_counting_init(struct cairn_counting *counting, const struct cairn_target_options *options,
					const char *events)
{
	CAIRN_AUTO_VEC cairn_event_specs specs = { 0 };
	CAIRN_TRY(cairn_events_parse(events ? events : DEFAULT_EVENTS, &specs));
	CAIRN_TRY(cairn_target_init(&counting->target, options));
	CAIRN_TRY(cairn_access_check(&counting->target));
	CAIRN_VEC_EACH(spec, &specs) {
		CAIRN_AUTO(cairn_error) refusal = cairn_access_settle(spec);
		if (refusal && events)
			return CAIRN_MOVE(refusal);
		if (refusal) {
			*(refusal->kind == CAIRN_ERROR_PERMISSION ? &counting->lacks_permission
								  : &counting->lacks_hardware) = true;
			continue;
		}
		memmove(&specs.items[counting->counts.count], spec, sizeof(*spec));
		CAIRN_TRY(add_count(counting, spec));
	}
	specs.count = counting->counts.count;
	return open_events(counting, &specs);
}

static void enable(const struct cairn_counting *counting, bool on)
{
	CAIRN_VEC_EACH(counter, &counting->fds)
		ioctl(counter->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct cairn_error *cairn_counting_start(struct cairn_counting *counting)
{
	cairn_target_poll(&counting->target);
	counting->used_before = cairn_target_cpu_time(&counting->target);
	counting->start_time = cairn_clock_ns(CLOCK_MONOTONIC);
	if (counting->target.scope != CAIRN_SCOPE_COMMAND)
		enable(counting, true);
	return cairn_target_start(&counting->target);
}

struct cairn_error *cairn_counting_stop(struct cairn_counting *counting)
{
	struct cairn_target *target = &counting->target;
	enable(counting, false);
	counting->elapsed_ns = cairn_clock_ns(CLOCK_MONOTONIC) - counting->start_time;
	cairn_target_poll(target);
	bool is_final = target->scope == CAIRN_SCOPE_COMMAND && target->command.ended;
	counting->used = cairn_cpu_time_since(&counting->used_before, is_final ? cairn_target_final_cpu_time(target)
									       : cairn_target_cpu_time(target));

	struct cairn_count present = { 0 };
	CAIRN_VEC_EACH(counter, &counting->fds) {
		struct {
			uint64_t value, enabled, running;
		} reading;
		if (read(counter->fd, &reading, sizeof(reading)) != sizeof(reading))
			return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot read a counter");
		struct cairn_count *count =
			counter->event == PRESENCE ? &present : &counting->counts.items[counter->event];
		count->raw += reading.value;
		count->enabled_ns += reading.enabled;
		count->running_ns += reading.running;
	}
	CAIRN_VEC_EACH(count, &counting->counts)
		if (needs_presence(target))
			count->enabled_ns = CAIRN_MAX(present.running_ns, count->running_ns);
	return NULL;
}

void cairn_counting_clear(struct cairn_counting *counting)
{
	CAIRN_VEC_EACH(counter, &counting->fds)
		close(counter->fd);
	cairn_vec_clear(&counting->fds);
	cairn_vec_clear(&counting->counts);
	cairn_strings_clear(&counting->names);
	cairn_target_clear(&counting->target);
}
