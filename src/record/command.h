/* A command that is held between fork and exec, so that counters can be attached before its first instruction. */
#pragma once

#include <sys/resource.h>

#include "base/error.h"

enum cairn_command_streams {
	CAIRN_STREAMS_INHERITED,
	CAIRN_STREAMS_OUTPUT_TO_ERROR, // standard output carries something else
	CAIRN_STREAMS_NULL, // the terminal is taken: all three are /dev/null, in a session of its own
};

/** A zeroed value stands for no command. */
struct cairn_command {
	int32_t pid;
	const char *name;
	int gate; // a socket on which the child waits; -1 once it is released
	int exit_fd; // readable once it has ended; -1 before Linux 5.3
	bool ended;
	int signal; // that ended it, or 0
	int status; // as a shell gives it: 128 plus a signal, 127 if it was not found, 126 if it could not run
	struct rusage usage; // once it has ended, with that of the children that it waited for
};

/** Fork. The command starts with no signal blocked. @argv ends in NULL and must outlive @command. */
CAIRN_MUST_USE struct cairn_error *cairn_command_prepare(struct cairn_command *command, char *const *argv,
							 enum cairn_command_streams streams);

/** Let it exec. If that fails, the command has ended with status 126 or 127. */
CAIRN_MUST_USE struct cairn_error *cairn_command_release(struct cairn_command *command);

/** Whether it has ended. Does not wait. */
bool cairn_command_poll(struct cairn_command *command);

/** Does nothing once it has ended. */
void cairn_command_signal(const struct cairn_command *command, int number);

/** One that was never released ends without running; one that runs is left running. */
void cairn_command_clear(struct cairn_command *command);
