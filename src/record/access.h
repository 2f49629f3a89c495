/* Asking the kernel for events, and finding out why it refuses. */
#pragma once

#include "record/event.h"
#include "record/target.h"

/** A @tid or @cpu of -1 means any, and a @tid of 0 this thread. Returns a descriptor, or -1 with errno set. */
int cairn_event_open(const struct perf_event_attr *attr, int32_t tid, int cpu);

/** Call this first: it fails, naming the cause, where no event may measure @target (NULL: this process). */
CAIRN_MUST_USE struct cairn_error *cairn_access_check(const struct cairn_target *target);

/** Check that the event can be counted here. Where only its user-mode part can, narrow @spec to that. */
CAIRN_MUST_USE struct cairn_error *cairn_access_settle(struct cairn_event_spec *spec);

/** Explain the errno @reason with which opening @attr failed, for process @pid or -1. */
CAIRN_MUST_USE struct cairn_error *cairn_access_refusal(int reason, const char *event,
							const struct perf_event_attr *attr, int32_t pid);

/** Whether the kernel offers the CPU's counters. Many virtual machines have none. */
bool cairn_has_hardware_counters(void);

/** Whether the CPU has two kinds of core, of which a hardware event counts only one. */
bool cairn_has_hybrid_cores(void);
