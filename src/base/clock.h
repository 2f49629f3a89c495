#pragma once

#include <time.h>

#include "base/util.h"

/** Nanoseconds on @clock, such as CLOCK_MONOTONIC. */
static inline int64_t cairn_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };
	clock_gettime(clock, &now);
	return now.tv_sec * CAIRN_NS_PER_SECOND + now.tv_nsec;
}
