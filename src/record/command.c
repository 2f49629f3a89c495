#include "record/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

static void redirect(enum cairn_command_streams streams)
{
	if (streams == CAIRN_STREAMS_OUTPUT_TO_ERROR)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (streams == CAIRN_STREAMS_NULL)
		setsid(); // so that it cannot reach the terminal through /dev/tty either
	int null = streams == CAIRN_STREAMS_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
}

/* The gate closes on exec, so anything that the parent reads from it is the reason for a failure. */
static __attribute__((noreturn)) void run_child(int gate, char *const *argv, enum cairn_command_streams streams)
{
	char go;
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(STATUS_CANNOT_RUN);
	redirect(streams);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], argv);
	int reason = errno;
	send(gate, &reason, sizeof(reason), MSG_NOSIGNAL);
	_exit(reason == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

struct cairn_error *cairn_command_prepare(struct cairn_command *command, char *const *argv,
					  enum cairn_command_streams streams)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start %s", argv[0]);
	CAIRN_AUTO_CLOSE int childs_end = ends[1];
	pid_t pid = fork();
	if (pid <= 0)
		close(ends[0]);
	if (pid < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start %s", argv[0]);
	if (pid == 0)
		run_child(childs_end, argv, streams);
	*command = (struct cairn_command){
		.pid = pid, .name = argv[0], .gate = ends[0], .exit_fd = (int)syscall(SYS_pidfd_open, pid, 0)
	};
	return NULL;
}

static bool reap(struct cairn_command *command, int options)
{
	int status = 0;
	if (command->ended || !TEMP_FAILURE_RETRY(wait4(command->pid, &status, options, &command->usage)))
		return command->ended;
	command->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	command->status = command->signal ? STATUS_SIGNAL_BASE + command->signal : WEXITSTATUS(status);
	return command->ended = true;
}

struct cairn_error *cairn_command_release(struct cairn_command *command)
{
	CAIRN_AUTO_CLOSE int gate = command->gate;
	command->gate = -1;
	int reason;
	send(gate, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(gate, &reason, sizeof(reason))) != sizeof(reason))
		return NULL;
	reap(command, 0);
	if (reason == ENOENT && !strchr(command->name, '/')) {
		bool is_here = access(command->name, X_OK) == 0;
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "cannot run %s: no such command%s", command->name,
				       is_here ? " on PATH; put ./ before it to run the one in this folder" : "");
	}
	errno = reason;
	return cairn_error_errno(reason == ENOENT ? CAIRN_ERROR_NO_INPUT : CAIRN_ERROR_PERMISSION, "cannot run %s",
				 command->name);
}

bool cairn_command_poll(struct cairn_command *command)
{
	return command->pid && reap(command, WNOHANG);
}

void cairn_command_signal(const struct cairn_command *command, int number)
{
	if (command->pid && !command->ended)
		kill(command->pid, number);
}

void cairn_command_clear(struct cairn_command *command)
{
	if (!command->pid)
		return;
	if (command->gate >= 0) {
		close(command->gate);
		reap(command, 0);
	}
	cairn_auto_close(&command->exit_fd);
	*command = (struct cairn_command){ 0 };
}
