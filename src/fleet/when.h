/* Moments as users write them, in Unix seconds. */
#pragma once

#include "base/error.h"

/** The start of 2100. Every moment that is stored lies before it, well inside the range of ClickHouse's DateTime. */
#define FLEET_END_OF_TIME INT64_C(4102444800)

/**
 * Read a date with an optional time and zone, "@SECONDS", "now", "today", "yesterday", or a span before @now such as
 * "90m" or "2 days ago". The result is clamped to 0..FLEET_END_OF_TIME. Errors name @option.
 */
CAIRN_MUST_USE struct cairn_error *fleet_parse_time(const char *option, const char *text, int64_t now, int64_t *out);

struct fleet_date {
	char text[32];
};

/** As RFC 3339, in UTC. */
struct fleet_date fleet_format_time(int64_t seconds);
