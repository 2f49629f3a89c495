/* From a session's options to the attrs of its events and the size of its rings. */
#include "record/samplers.h"

#include <inttypes.h>
#include <time.h>

#include "record/access.h"

#define MAX_EVENTS 64
/* The kernel runs its sampling timers no faster. */
#define MIN_CLOCK_PERIOD_NS 10000
/* Rings should last for this part of a second without being read. */
#define RING_FRACTION 8
#define MIN_RING_SIZE ((size_t)512 << 10)
#define MAX_RING_SIZE ((size_t)32 << 20)
#define MAX_ALL_RINGS ((size_t)512 << 20)
/* What to allow for, in samples a second, when the rate depends on the program. */
#define UNKNOWN_RATE 4000
#define SAMPLE_SIZE_WITHOUT_STACK 512

static bool can_open(const struct perf_event_attr *attr)
{
	CAIRN_AUTO_CLOSE int fd = cairn_event_open(attr, 0, -1);
	return fd >= 0;
}

/* What all events of the session have in common, with each newer feature that this kernel knows. */
static struct perf_event_attr common_attr(const struct cairn_session_options *options, const char *arch)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1,
					.exclude_kernel = 1,
					.build_id = 1 };
	attr.build_id = can_open(&attr);
	attr.read_format = PERF_FORMAT_LOST;
	attr.read_format = can_open(&attr) ? PERF_FORMAT_LOST : 0;

	// Asked for its period, a software event with a fixed one would sample every occurrence.
	attr.sample_type = CAIRN_ORIGIN_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN |
			   (options->period ? 0 : PERF_SAMPLE_PERIOD);
	attr.sample_max_stack = CAIRN_MIN(cairn_proc_number("/proc/sys/kernel/perf_event_max_stack", 0), UINT16_MAX);
	const struct cairn_unwind_cpu *cpu = cairn_unwind_cpu_find(arch);
	if (cpu) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = cairn_unwind_register_mask(cpu);
		attr.sample_stack_user =
			options->stack_size ? (options->stack_size + 7) & ~7U : CAIRN_DEFAULT_STACK_SIZE;
	}
	return attr;
}

/* Cycles of one kind of core would miss the work of the other. */
static const char *default_event(const struct cairn_session_options *options)
{
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
					  .size = sizeof(cycles),
					  .sample_period = 1 << 30,
					  .disabled = 1,
					  .exclude_kernel = 1 };
	return !options->wall && !cairn_has_hybrid_cores() && can_open(&cycles) ? "cycles" : "cpu-clock";
}

static uint32_t find_clock(const cairn_event_specs *events)
{
	CAIRN_VEC_EACH(event, events)
		if (cairn_event_is_clock(&event->attr))
			return (uint32_t)(event - events->items);
	return CAIRN_NONE;
}

static struct cairn_error *add_wall_events(struct cairn_samplers *samplers)
{
	if (find_clock(&samplers->events) == CAIRN_NONE)
		CAIRN_TRY(cairn_events_parse("cpu-clock", &samplers->events));
	samplers->wall_clock = find_clock(&samplers->events);
	struct cairn_event_spec switches = {
		.name = "--wall",
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .size = sizeof(switches.attr),
			  .config = PERF_COUNT_SW_CONTEXT_SWITCHES },
	};
	if (!can_open(&switches.attr))
		return NULL;
	samplers->wall_switches = (uint32_t)samplers->events.count;
	return cairn_vec_push(&samplers->events, switches);
}

static struct cairn_error *choose_frequency(const struct cairn_session_options *options, struct cairn_profile *profile,
					    uint64_t *frequency)
{
	uint64_t wanted = options->frequency ? options->frequency : CAIRN_DEFAULT_FREQUENCY;
	uint64_t most = cairn_proc_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX);
	*frequency = CAIRN_MIN(wanted, most);
	if (wanted <= most || options->period)
		return NULL;
	return cairn_profile_warn(profile,
				  "the kernel allows only %" PRIu64 " samples a second, not %" PRIu64
				  ": raise kernel.perf_event_max_sample_rate for more",
				  most, wanted);
}

static struct cairn_error *set_rate(struct cairn_samplers *samplers, size_t index,
				    const struct cairn_session_options *options, uint64_t frequency)
{
	struct perf_event_attr *attr = &samplers->events.items[index].attr;
	bool is_own_clock = index == samplers->wall_clock && index > 0;
	if (index == samplers->wall_switches ||
	    (attr->type == PERF_TYPE_TRACEPOINT && !options->frequency && !options->period)) {
		attr->sample_period = 1;
	} else if (!options->period) {
		attr->freq = 1;
		attr->sample_freq = frequency;
	} else {
		attr->sample_period = is_own_clock ? CAIRN_NS_PER_SECOND / frequency : options->period;
	}
	if (cairn_event_is_clock(attr) && !attr->freq && attr->sample_period < MIN_CLOCK_PERIOD_NS)
		return cairn_error_new(CAIRN_ERROR_USAGE, "the period of %s is in nanoseconds and must be at least %d",
				       samplers->events.items[index].name, MIN_CLOCK_PERIOD_NS);
	return NULL;
}

static void complete_attr(struct perf_event_attr *attr, const struct perf_event_attr *common, enum cairn_scope scope)
{
	attr->sample_type = common->sample_type;
	attr->read_format = common->read_format;
	attr->sample_regs_user = common->sample_regs_user;
	attr->sample_stack_user = common->sample_stack_user;
	attr->sample_max_stack = common->sample_max_stack;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->exclude_idle = scope == CAIRN_SCOPE_SYSTEM && cairn_event_is_clock(attr);
	attr->inherit = scope != CAIRN_SCOPE_SYSTEM;
	attr->enable_on_exec = scope == CAIRN_SCOPE_COMMAND;
	attr->disabled = attr->sample_id_all = attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

static struct cairn_error *open_rings(struct cairn_samplers *samplers, const cairn_ids *cpus)
{
	uint64_t rate = 0;
	CAIRN_VEC_EACH(event, &samplers->events) {
		const struct perf_event_attr *attr = &event->attr;
		rate += attr->freq                   ? attr->sample_freq
			: cairn_event_is_clock(attr) ? CAIRN_NS_PER_SECOND / attr->sample_period
						     : UNKNOWN_RATE;
	}
	size_t sample_size = samplers->events.items[0].attr.sample_stack_user + SAMPLE_SIZE_WITHOUT_STACK;
	size_t wanted =
		CAIRN_MIN(rate * sample_size / RING_FRACTION, CAIRN_MIN(MAX_RING_SIZE, MAX_ALL_RINGS / cpus->count));
	return cairn_rings_open(&samplers->rings, cpus, CAIRN_MAX(wanted, MIN_RING_SIZE), 3 * sample_size);
}

static struct cairn_error *check_options(const struct cairn_session_options *options, const struct cairn_target *target)
{
	if (options->frequency && options->period)
		return cairn_error_new(CAIRN_ERROR_USAGE, "give either -F or -n, not both");
	if (options->stack_size > CAIRN_MAX_STACK_SIZE)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--stack-size can be at most %d, the kernel's limit",
				       CAIRN_MAX_STACK_SIZE);
	if (options->wall && target->some_cpus)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--wall must follow threads to every CPU, so leave out -c");
	return NULL;
}

struct cairn_error *cairn_samplers_init(struct cairn_samplers *samplers, const struct cairn_session_options *options,
					const struct cairn_target *target, struct cairn_profile *profile)
{
	samplers->wall_clock = samplers->wall_switches = CAIRN_NONE;
	CAIRN_TRY(check_options(options, target));
	if (options->events)
		CAIRN_TRY(cairn_events_parse(options->events, &samplers->events));
	if (samplers->events.count > MAX_EVENTS)
		return cairn_error_new(CAIRN_ERROR_USAGE, "at most %d events can be sampled at once", MAX_EVENTS);
	CAIRN_TRY(cairn_access_check(target));
	if (!options->events)
		CAIRN_TRY(cairn_events_parse(default_event(options), &samplers->events));
	if (options->wall)
		CAIRN_TRY(add_wall_events(samplers));

	uint64_t frequency;
	CAIRN_TRY(choose_frequency(options, profile, &frequency));
	struct perf_event_attr common = common_attr(options, cairn_profile_fact(profile, CAIRN_FACT_ARCH));
	CAIRN_VEC_EACH(event, &samplers->events) {
		CAIRN_TRY(cairn_access_settle(event));
		CAIRN_TRY(set_rate(samplers, event - samplers->events.items, options, frequency));
		complete_attr(&event->attr, &common, target->scope);
		if (cairn_event_is_hardware(&event->attr) && cairn_has_hybrid_cores())
			CAIRN_TRY(cairn_profile_warn(profile,
						     "%s is sampled on only one of this CPU's two kinds of core: use "
						     "cpu-clock, or keep the program on those cores with taskset",
						     event->name));
	}
	struct perf_event_attr *first = &samplers->events.items[0].attr;
	first->mmap = first->mmap2 = first->comm = first->comm_exec = first->task = 1;
	first->build_id = common.build_id;
	first->context_switch = options->wall;
	return open_rings(samplers, &target->cpus);
}

void cairn_samplers_clear(struct cairn_samplers *samplers)
{
	CAIRN_VEC_EACH(fd, &samplers->fds)
		close(*fd);
	cairn_vec_clear(&samplers->fds);
	cairn_rings_close(&samplers->rings);
	cairn_vec_clear(&samplers->events);
	cairn_map_clear(&samplers->sources);
}
