/* A separate program does the work, so that cairn itself needs no HTTP or TLS library and starts fast. */
#include "symbols/debuginfod.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/file.h"

static bool start_finder(enum cairn_debuginfod_kind kind, const char *build_id, int output, pid_t *pid)
{
	const char *arguments[] = { "debuginfod-find", kind == CAIRN_DEBUGINFOD_EXECUTABLE ? "executable" : "debuginfo",
				    build_id, NULL };
	posix_spawn_file_actions_t actions;
	if (posix_spawn_file_actions_init(&actions) != 0)
		return false;
	bool started = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
		       posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
		       posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
		       posix_spawnp(pid, arguments[0], &actions, NULL, (char *const *)arguments, environ) == 0;
	posix_spawn_file_actions_destroy(&actions);
	return started;
}

int cairn_debuginfod_open(enum cairn_debuginfod_kind kind, const char *build_id)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	pid_t pid;
	bool started = start_finder(kind, build_id, ends[1], &pid);
	close(ends[1]);

	char path[PATH_MAX] = "";
	for (size_t length = 0; started && length < sizeof(path) - 1;) {
		ssize_t got = read(ends[0], path + length, sizeof(path) - 1 - length);
		if (got == 0 || (got < 0 && errno != EINTR))
			break;
		length += CAIRN_MAX(got, 0);
	}
	close(ends[0]);
	while (started && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
		;
	path[strcspn(path, "\n")] = '\0';
	return cairn_open_regular(NULL, path);
}
