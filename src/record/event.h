/* Events by name: the kernel's generic ones, tracepoints, raw codes and libpfm4's. */
#pragma once

#include <linux/perf_event.h>

#include "base/vec.h"

#define CAIRN_MAX_EVENT_NAME 256

struct cairn_event_spec {
	char name[CAIRN_MAX_EVENT_NAME]; // as the user gave it
	struct perf_event_attr attr; // only what selects the event and its modes
	bool has_modes; // the user chose them, with :u or :k
	bool kernel_hidden; // kernel mode was wanted, but is not permitted
};

typedef CAIRN_VEC(struct cairn_event_spec) cairn_event_specs;

/** Add the events of a @list such as "cycles:u,page-faults", each name once. An unknown name is a usage error. */
CAIRN_MUST_USE struct cairn_error *cairn_events_parse(const char *list, cairn_event_specs *specs);

bool cairn_event_is_clock(const struct perf_event_attr *attr);

/** Whether it happens only in kernel mode, so that nothing is seen without that. */
bool cairn_event_is_kernel_only(const struct perf_event_attr *attr);

/** Whether it takes one of the CPU's counters. */
bool cairn_event_is_hardware(const struct perf_event_attr *attr);

/** The first three are generic: the kernel translates them for each CPU. */
enum cairn_event_kind {
	CAIRN_EVENT_SOFTWARE,
	CAIRN_EVENT_HARDWARE,
	CAIRN_EVENT_CACHE,
	CAIRN_EVENT_MODEL,
	CAIRN_EVENT_TRACEPOINT,
};

/** One entry of the list of events. Its strings last only for the call that receives it. */
struct cairn_listed_event {
	const char *name;
	enum cairn_event_kind kind;
	const char *description; // may be empty
};

struct cairn_event_visitor {
	struct cairn_error *(*visit)(void *context, const struct cairn_listed_event *event);
	void *context;
};

/** Visit every event with a name here, whether or not it can be opened. */
CAIRN_MUST_USE struct cairn_error *cairn_events_each(const struct cairn_event_visitor *visitor);
