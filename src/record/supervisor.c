#include "record/supervisor.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "base/clock.h"

#define NS_PER_MS 1000000
#define CHECK_MS 100
/* Enough for a runtime to write the names of its generated code on the way out. */
#define GRACE_NS (2 * CAIRN_NS_PER_SECOND)

static bool is_ignored(int number)
{
	struct sigaction action;
	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct cairn_error *cairn_supervisor_init(struct cairn_supervisor *supervisor)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGQUIT);
	if (!is_ignored(SIGHUP)) // as under nohup
		sigaddset(&signals, SIGHUP);
	supervisor->ignores_interrupt = is_ignored(SIGINT);
	supervisor->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	supervisor->has_signal_fd = supervisor->signal_fd >= 0;
	if (!supervisor->has_signal_fd)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot wait for signals");
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGCHLD, SIG_DFL); // were it ignored, the command's status would be thrown away
	return NULL;
}

static bool is_running(const struct cairn_supervisor *supervisor)
{
	return supervisor->command && !cairn_command_poll(supervisor->command);
}

static void send_signal(struct cairn_supervisor *supervisor, int number)
{
	if (number == SIGINT && supervisor->ignores_interrupt)
		number = SIGTERM;
	supervisor->terminated |= number == SIGTERM;
	cairn_command_signal(supervisor->command, number);
}

static void take_signals(struct cairn_supervisor *supervisor)
{
	for (struct signalfd_siginfo info; read(supervisor->signal_fd, &info, sizeof(info)) == sizeof(info);) {
		int number = (int)info.ssi_signo;
		bool running = is_running(supervisor);
		bool from_keyboard = info.ssi_code == SI_KERNEL && number != SIGHUP;
		if (running && from_keyboard && getpgid(supervisor->command->pid) == getpgrp())
			continue;
		supervisor->request = supervisor->request ? supervisor->request : number;
		if (running)
			send_signal(supervisor, number);
	}
}

static void wait_for(struct cairn_supervisor *supervisor, int fd, int milliseconds)
{
	struct pollfd waits[] = { { supervisor->signal_fd, POLLIN }, { fd, POLLIN } };
	if (poll(waits, CAIRN_COUNT(waits), milliseconds) > 0 && waits[0].revents)
		take_signals(supervisor);
}

bool cairn_supervisor_wait(struct cairn_supervisor *supervisor, int fd, int milliseconds)
{
	int64_t deadline = supervisor->deadline ? supervisor->deadline : INT64_MAX;
	int64_t left = (deadline - cairn_clock_ns(CLOCK_MONOTONIC)) / NS_PER_MS + 1;
	wait_for(supervisor, fd, (int)CAIRN_MAX(CAIRN_MIN(left, milliseconds), 0));
	return !supervisor->request && cairn_clock_ns(CLOCK_MONOTONIC) < deadline;
}

void cairn_supervisor_dismiss(struct cairn_supervisor *supervisor)
{
	if (is_running(supervisor) && !supervisor->request)
		send_signal(supervisor, SIGTERM);
	int64_t end = cairn_clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
	while (is_running(supervisor) && cairn_clock_ns(CLOCK_MONOTONIC) < end)
		wait_for(supervisor, supervisor->command->exit_fd, CHECK_MS);
}

int cairn_supervisor_await(struct cairn_supervisor *supervisor)
{
	const struct cairn_command *command = supervisor->command;
	if (!command)
		return 0;
	if (is_running(supervisor) && !supervisor->terminated)
		send_signal(supervisor, SIGTERM);
	while (is_running(supervisor))
		wait_for(supervisor, command->exit_fd, CHECK_MS);
	// A program that cleans up first often exits with the status that the signal would have given.
	bool by_us = supervisor->terminated && !supervisor->request && command->status == 128 + SIGTERM;
	return by_us ? 0 : command->status;
}

void cairn_supervisor_pass_on_interrupt(const struct cairn_supervisor *supervisor)
{
	if (!supervisor->command || supervisor->command->signal != SIGINT)
		return;
	sigset_t interrupt;
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

void cairn_supervisor_clear(struct cairn_supervisor *supervisor)
{
	if (supervisor->has_signal_fd)
		close(supervisor->signal_fd);
	supervisor->has_signal_fd = false;
}
