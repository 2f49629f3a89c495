/*
 * Deciding when a measurement ends, for a program that leaves the terminal to its command.
 *
 * The terminal's Ctrl-C reaches the command too, and is the command's to answer: measuring goes on until it ends.
 * A SIGINT, SIGTERM or SIGHUP meant for this process alone ends the measurement and is passed on.
 */
#pragma once

#include "record/command.h"

/** Zero it, and call cairn_supervisor_init() before forking a command or starting a thread. */
struct cairn_supervisor {
	struct cairn_command *command; // set by the caller; NULL if there is none
	int64_t deadline; // likewise: on CLOCK_MONOTONIC, or 0 for none

	bool has_signal_fd;
	int signal_fd;
	bool ignores_interrupt; // as a shell's background job does, and so does the command
	int request; // the first signal that asked for an end, or 0
	bool terminated; // the command was sent SIGTERM
};

/** Blocks those signals for good, and also SIGPIPE and SIGXFSZ, so that a write fails instead. */
CAIRN_MUST_USE struct cairn_error *cairn_supervisor_init(struct cairn_supervisor *supervisor);

/** Wait until @fd (or -1) is readable, for at most @milliseconds. False once the measurement should end. */
bool cairn_supervisor_wait(struct cairn_supervisor *supervisor, int fd, int milliseconds);

/** After measuring: ask a command that still runs to end, and give it a moment to do so. */
void cairn_supervisor_dismiss(struct cairn_supervisor *supervisor);

/** Wait for the dismissed command and return its status; that is 0 if only the measurement's end ended it. */
int cairn_supervisor_await(struct cairn_supervisor *supervisor);

/** End this process by SIGINT if the command ended so, which is how a shell knows to stop its script. */
void cairn_supervisor_pass_on_interrupt(const struct cairn_supervisor *supervisor);

void cairn_supervisor_clear(struct cairn_supervisor *supervisor);
