#include "record/event.h"

#include <errno.h>

#include "formats/perf/attr.h"
#include "record/model_events.h"
#include "record/procfs.h"

static const char *const software_descriptions[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "CPU time, by a timer",
	[PERF_COUNT_SW_TASK_CLOCK] = "CPU time, by each thread's own clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page faults of both kinds",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "times that a thread left its CPU",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "times that a thread moved to another CPU",
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = "page faults served from memory",
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "page faults that waited for storage",
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = "unaligned accesses that the kernel completed",
	[PERF_COUNT_SW_EMULATION_FAULTS] = "instructions that the kernel emulated",
};

static const char *const hardware_descriptions[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "CPU cycles, at the current clock speed",
	[PERF_COUNT_HW_INSTRUCTIONS] = "instructions completed",
	[PERF_COUNT_HW_CACHE_REFERENCES] = "accesses to the last-level cache, on most CPUs",
	[PERF_COUNT_HW_CACHE_MISSES] = "those of them that missed",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches completed",
	[PERF_COUNT_HW_BRANCH_MISSES] = "branches mispredicted",
	[PERF_COUNT_HW_BUS_CYCLES] = "bus cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "cycles spent waiting to fetch or decode",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "cycles spent waiting to execute",
	[PERF_COUNT_HW_REF_CPU_CYCLES] = "CPU cycles, at a constant speed",
};

#define CACHE_VARIANTS (PERF_COUNT_HW_CACHE_OP_MAX * PERF_COUNT_HW_CACHE_RESULT_MAX)
#define GENERIC_COUNT \
	(CAIRN_COUNT(software_descriptions) + CAIRN_COUNT(hardware_descriptions) + \
	 PERF_COUNT_HW_CACHE_MAX * CACHE_VARIANTS)

static const char *const tracing_folders[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

struct generic {
	struct cairn_perf_attr attr;
	struct cairn_listed_event listed;
	struct cairn_text name;
};

static void generic_clear(struct generic *event)
{
	cairn_text_clear(&event->name);
}

/* The name is the one that the event has when read from perf.data, so that both kinds of recording match. */
static struct cairn_error *generic_at(size_t index, struct generic *event)
{
	size_t hardware = index - CAIRN_COUNT(software_descriptions);
	size_t cache = hardware - CAIRN_COUNT(hardware_descriptions);
	if (index < CAIRN_COUNT(software_descriptions)) {
		event->attr = (struct cairn_perf_attr){ .type = PERF_TYPE_SOFTWARE, .config = index };
		event->listed = (struct cairn_listed_event){ NULL, CAIRN_EVENT_SOFTWARE, software_descriptions[index] };
	} else if (hardware < CAIRN_COUNT(hardware_descriptions)) {
		event->attr = (struct cairn_perf_attr){ .type = PERF_TYPE_HARDWARE, .config = hardware };
		event->listed =
			(struct cairn_listed_event){ NULL, CAIRN_EVENT_HARDWARE, hardware_descriptions[hardware] };
	} else {
		size_t access = cache % CACHE_VARIANTS / PERF_COUNT_HW_CACHE_RESULT_MAX;
		size_t result = cache % PERF_COUNT_HW_CACHE_RESULT_MAX;
		event->attr = (struct cairn_perf_attr){ .type = PERF_TYPE_HW_CACHE,
							.config = cache / CACHE_VARIANTS | access << 8 | result << 16 };
		event->listed = (struct cairn_listed_event){ NULL, CAIRN_EVENT_CACHE, "" };
	}
	event->attr.flags = CAIRN_PERF_EXCLUDE_GUEST; // the default, so the name gets no suffix
	cairn_text_truncate(&event->name, 0);
	cairn_perf_attr_name(&event->attr, &event->name);
	event->listed.name = cairn_text_get(&event->name);
	return cairn_text_error(&event->name);
}

static const char *without_alias(const char *name)
{
	static const char *const aliases[][2] = {
		{ "cpu-cycles", "cycles" },   { "branch-instructions", "branches" }, { "faults", "page-faults" },
		{ "cs", "context-switches" }, { "migrations", "cpu-migrations" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(aliases); i++)
		if (strcmp(name, aliases[i][0]) == 0)
			return aliases[i][1];
	return name;
}

static struct cairn_error *find_generic(const char *name, struct perf_event_attr *attr, bool *found)
{
	CAIRN_SCOPED(generic) event = { 0 };
	for (size_t i = 0; i < GENERIC_COUNT && !*found; i++) {
		CAIRN_TRY(generic_at(i, &event));
		*found = strcmp(event.listed.name, without_alias(name)) == 0;
	}
	attr->type = event.attr.type;
	attr->config = event.attr.config;
	return NULL;
}

static bool find_raw(const char *name, struct perf_event_attr *attr)
{
	size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
	if (!digits || digits > 2 * sizeof(attr->config) || name[1 + digits])
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = strtoull(name + 1, NULL, 16);
	return true;
}

/* Sets *@denied if there may be such a tracepoint where this user cannot look. */
static bool find_tracepoint(const char *name, struct perf_event_attr *attr, bool *denied)
{
	const char *colon = strchr(name, ':');
	for (size_t i = 0; colon && !strpbrk(name, "/.") && i < CAIRN_COUNT(tracing_folders); i++) {
		char id[32];
		if (cairn_proc_read(id, sizeof(id), "%s/events/%.*s/%s/id", tracing_folders[i], (int)(colon - name),
				    name, colon + 1)) {
			attr->type = PERF_TYPE_TRACEPOINT;
			attr->config = strtoull(id, NULL, 10);
			return true;
		}
		*denied |= errno == EACCES && colon[1] != ':';
	}
	return false;
}

static void apply_modifiers(struct cairn_event_spec *spec, const char *modifiers)
{
	bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');
	if (user || kernel) {
		spec->attr.exclude_user = !user;
		spec->attr.exclude_kernel = !kernel;
	}
	spec->has_modes = spec->attr.exclude_user || spec->attr.exclude_kernel || user || kernel;
	for (const char *letter = modifiers; *letter; letter++)
		if (*letter == 'p' && spec->attr.precise_ip < 3)
			spec->attr.precise_ip++;
}

static struct cairn_error *resolve(struct cairn_event_spec *spec)
{
	char name[CAIRN_MAX_EVENT_NAME];
	memcpy(name, spec->name, sizeof(name));
	char *colon = strrchr(name, ':');
	const char *modifiers = "";
	if (colon && colon[1] && !colon[1 + strspn(colon + 1, "ukp")]) {
		modifiers = colon + 1;
		*colon = '\0';
	}
	bool found = false, denied = false;
	const char *reason = NULL;
	CAIRN_TRY(find_generic(name, &spec->attr, &found));
	if (found || find_raw(name, &spec->attr) || find_tracepoint(name, &spec->attr, &denied) ||
	    cairn_model_event_encode(name, &spec->attr, sizeof(spec->attr), &reason)) {
		spec->attr.size = sizeof(spec->attr);
		apply_modifiers(spec, modifiers);
		return NULL;
	}
	if (reason)
		return cairn_error_new(CAIRN_ERROR_USAGE, "cannot use event '%s': %s", spec->name, reason);
	if (denied)
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "cannot look up tracepoint '%s', because this user may not read %s: run as root",
				       spec->name, tracing_folders[0]);
	return cairn_error_new(CAIRN_ERROR_USAGE, "no such event '%s': `cairn list` shows those of this machine",
			       spec->name);
}

struct cairn_error *cairn_events_parse(const char *list, cairn_event_specs *specs)
{
	const char *at = list;
	do {
		struct cairn_event_spec spec = { 0 };
		size_t length = strcspn(at, ",");
		if (!length || length >= sizeof(spec.name))
			return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a list of events such as cycles,faults",
					       list);
		memcpy(spec.name, at, length);
		at += length;
		bool repeated = false;
		CAIRN_VEC_EACH(other, specs)
			repeated |= strcmp(other->name, spec.name) == 0;
		if (repeated)
			continue;
		CAIRN_TRY(resolve(&spec));
		CAIRN_TRY(cairn_vec_push(specs, spec));
	} while (*at++);
	return NULL;
}

bool cairn_event_is_clock(const struct perf_event_attr *attr)
{
	return cairn_perf_attr_is_clock(&(struct cairn_perf_attr){ .type = attr->type, .config = attr->config });
}

bool cairn_event_is_kernel_only(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE &&
		(attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

bool cairn_event_is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT;
}

static struct cairn_error *each_tracepoint(const struct cairn_event_visitor *visitor)
{
	CAIRN_AUTO_FCLOSE FILE *file = NULL;
	for (size_t i = 0; i < CAIRN_COUNT(tracing_folders) && !file; i++)
		file = cairn_proc_open("%s/available_events", tracing_folders[i]);
	CAIRN_AUTO_FREE char *line = NULL;
	for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		CAIRN_TRY(visitor->visit(visitor->context,
					 &(struct cairn_listed_event){ line, CAIRN_EVENT_TRACEPOINT, "" }));
	}
	return NULL;
}

static struct cairn_error *visit_model_event(const void *context, const char *name, const char *description)
{
	const struct cairn_event_visitor *visitor = context;
	return visitor->visit(visitor->context, &(struct cairn_listed_event){ name, CAIRN_EVENT_MODEL, description });
}

struct cairn_error *cairn_events_each(const struct cairn_event_visitor *visitor)
{
	CAIRN_SCOPED(generic) event = { 0 };
	for (size_t i = 0; i < GENERIC_COUNT; i++) {
		CAIRN_TRY(generic_at(i, &event));
		CAIRN_TRY(visitor->visit(visitor->context, &event.listed));
	}
	CAIRN_TRY(cairn_model_events_each(visit_model_event, visitor));
	return each_tracepoint(visitor);
}
