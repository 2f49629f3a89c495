/* Names for the numbers in a log. */
#pragma once

#include "base/text.h"
#include "formats/hwpmc/log.h"

/** As FreeBSD spells it, or NULL. */
const char *cairn_hwpmc_cpu_name(uint32_t cpu_type);

/** As from uname -m on Linux, or NULL. */
const char *cairn_hwpmc_arch(const struct cairn_hwpmc_log *log);

/** What an event without a name is called, before its number. */
#define CAIRN_HWPMC_EVENT_PREFIX "event-"

/**
 * Add the name of the event that @allocation counts. Most are rows of a table that only the recording machine's libpmc
 * has; those are called by their number.
 */
void cairn_hwpmc_event_name(const struct cairn_hwpmc_log *log, const struct cairn_hwpmc_record *allocation,
			    struct cairn_text *name);
