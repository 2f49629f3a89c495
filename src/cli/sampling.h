/* What the commands that measure running programs share: their options, and the way from those to a session. */
#pragma once

#include "cli/command.h"
#include "record/session.h"

struct cli_sampling_settings {
	cairn_texts pids, cpus, events;
	bool all, wall;
	uint64_t frequency, period, stack_size; // 0 when not given
};

/* Tables for a cli_sampling_settings: -p, -a and -c; and -e, -F, -n, --wall and --stack-size. */
extern const struct cli_option cli_target_options[], cli_sampling_options[];

/** A session's options, with the text that they borrow. */
struct cli_sampling {
	struct cairn_session_options options;
	struct cairn_text pids, cpus, events;
};

/**
 * Fill the zeroed @sampling for @command, which ends in NULL and may be empty or NULL. The caller may then set
 * `detail`, `search` and `target.streams`, and pass the options to cairn_session_new(), which checks them.
 * Fails in a build without CAIRN_CAN_RECORD, where nothing of record/ may be called.
 */
CAIRN_MUST_USE struct cairn_error *cli_sampling_init(struct cli_sampling *sampling,
						     const struct cli_sampling_settings *settings,
						     const char *const *command);

void cli_sampling_clear(struct cli_sampling *sampling);

/** The moment on CLOCK_MONOTONIC that is @seconds after @start, or 0 if @seconds is. */
int64_t cli_deadline(int64_t start, double seconds);

/** Consume the @err of a start. If it is that @command (or NULL) could not run, print it and give a shell's status. */
CAIRN_MUST_USE struct cairn_error *cli_failed_to_start(struct cli_call *call, const struct cairn_command *command,
						       struct cairn_error *err);

/** The `run` of such a command in a build without CAIRN_CAN_RECORD. @call may be NULL. */
CAIRN_MUST_USE struct cairn_error *cli_cannot_record(struct cli_call *call);

#if CAIRN_CAN_RECORD
#define CLI_IF_CAN_RECORD(run) run
#else
#define CLI_IF_CAN_RECORD(run) cli_cannot_record
#endif
