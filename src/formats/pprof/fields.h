/* What the pprof reader and writer agree on beyond pprof.proto. */
#pragma once

#include "pprof.pb-c.h"
#include "profile/profile.h"

/** The fields of the outer message. */
enum cairn_pprof_field {
	CAIRN_PPROF_SAMPLE_TYPE = 1,
	CAIRN_PPROF_SAMPLE = 2,
	CAIRN_PPROF_MAPPING = 3,
	CAIRN_PPROF_LOCATION = 4,
	CAIRN_PPROF_FUNCTION = 5,
	CAIRN_PPROF_STRING = 6,
	CAIRN_PPROF_DATE = 9,
	CAIRN_PPROF_DURATION = 10,
	CAIRN_PPROF_PERIOD_TYPE = 11,
	CAIRN_PPROF_PERIOD = 12,
	CAIRN_PPROF_COMMENT = 13,
	CAIRN_PPROF_DEFAULT_TYPE = 14,
	CAIRN_PPROF_FIELD_COUNT
};

/* The sample type that counts the samples of all others, and the suffix of one that counts those of its stem. */
#define CAIRN_PPROF_COUNTS "samples"
#define CAIRN_PPROF_COUNTS_SUFFIX "_samples"
#define CAIRN_PPROF_COUNTS_UNIT "count"

static inline bool cairn_pprof_is_counts(const char *type, const char *unit)
{
	return strcmp(unit, CAIRN_PPROF_COUNTS_UNIT) == 0 &&
	       (strcmp(type, CAIRN_PPROF_COUNTS) == 0 || cairn_ends_with(type, CAIRN_PPROF_COUNTS_SUFFIX));
}

/** Values are integers, so fractional weights have a unit such as "1e-3 count". */
#define CAIRN_PPROF_SCALE_PREFIX "1e-"

/** A comment that starts so is a warning about the profile's quality. */
#define CAIRN_PPROF_WARNING_PREFIX "warning: "
/** The fact that holds all other comments. */
#define CAIRN_PPROF_COMMENT_FACT "comment"

/** What a label says about its sample's thread. */
enum cairn_pprof_role {
	CAIRN_PPROF_PID,
	CAIRN_PPROF_TID,
	CAIRN_PPROF_PROCESS_NAME,
	CAIRN_PPROF_THREAD_NAME,
	CAIRN_PPROF_STATE,
	CAIRN_PPROF_NO_ROLE
};

enum cairn_pprof_role cairn_pprof_role_of(const char *key);

/** The key that we write for @role. */
const char *cairn_pprof_role_key(enum cairn_pprof_role role);

const char *cairn_pprof_state_name(enum cairn_thread_state state);
