/*
 * Sampling through perf_event_open into a profile. A caller does this:
 *
 *	cairn_session_new();
 *	cairn_session_start();
 *	while (!cairn_session_has_ended(session) && !tired) {
 *		poll cairn_session_fd() for at most CAIRN_SESSION_STEP_MS;
 *		cairn_session_step(session, CAIRN_SESSION_NO_LIMIT);
 *		look at the profile; reset it, or its segment, at will
 *	}
 *	cairn_session_stop();
 *
 * All calls come from one thread, which must outlive the session. No signal's handler or mask is changed.
 */
#pragma once

#include "record/target.h"
#include "symbols/naming.h"

#define CAIRN_DEFAULT_FREQUENCY 997
#define CAIRN_DEFAULT_STACK_SIZE 32768
#define CAIRN_MAX_STACK_SIZE 65528
#define CAIRN_WALL_EVENT "wall"

/** Steps may be further apart, but records then pile up, and after several seconds some are lost. */
#define CAIRN_SESSION_STEP_MS 100
#define CAIRN_SESSION_NO_LIMIT UINT64_MAX

/** Zero, or NULL, gives the default. Strings are borrowed and must outlive the session. */
struct cairn_session_options {
	struct cairn_target_options target;
	const char *events; // "cycles:u,page-faults"; by default cycles, or cpu-clock without hardware counters
	uint64_t frequency; // samples a second
	uint64_t period; // instead of a frequency: events between samples
	uint64_t stack_size; // bytes copied with each sample
	bool wall; // add the event CAIRN_WALL_EVENT, and make it the main one
	enum cairn_detail detail;
	bool no_inline;
	struct cairn_search search;
};

struct cairn_session;

/**
 * Get everything ready, and give the empty @profile its events and facts. The kernel's refusals come from here, and
 * a command has not run by then. The profile must outlive the session.
 */
CAIRN_MUST_USE struct cairn_error *cairn_session_new(struct cairn_profile *profile,
						     const struct cairn_session_options *options,
						     struct cairn_session **out);

/** Start sampling and run the command, if any. If it cannot be run, cairn_session_command() has status 126 or 127. */
CAIRN_MUST_USE struct cairn_error *cairn_session_start(struct cairn_session *session);

/** Readable when a step should not wait: the command has ended, or many records are waiting. */
int cairn_session_fd(const struct cairn_session *session);

/**
 * Add what has happened so far to the profile, but nothing later than @limit, a time on CLOCK_MONOTONIC. Keeps the
 * profile's counters current, and forgets processes that have ended.
 */
CAIRN_MUST_USE struct cairn_error *cairn_session_step(struct cairn_session *session, uint64_t limit);

/** The time up to which the profile has everything. Once it equals a step's limit, no sample spans that moment. */
uint64_t cairn_session_time(const struct cairn_session *session);

/** Whether the last step found that the command, or all given processes, had ended. */
bool cairn_session_has_ended(const struct cairn_session *session);

/** Stop sampling and add the rest. A command keeps running. */
CAIRN_MUST_USE struct cairn_error *cairn_session_stop(struct cairn_session *session);

/** Instead, after a failure: stop sampling and add nothing more. */
void cairn_session_abandon(struct cairn_session *session);

/** Name generated code from the maps that runtimes such as Java write only as they exit. Needs CAIRN_DETAIL_ADDRESS. */
CAIRN_MUST_USE struct cairn_error *cairn_session_name_late(struct cairn_session *session);

/** The command, to signal it or to get its status; NULL if there is none. Lasts as long as the session. */
struct cairn_command *cairn_session_command(struct cairn_session *session);

/** Accepts NULL. */
void cairn_session_free(struct cairn_session *session);
CAIRN_DEFINE_AUTO(cairn_session)
