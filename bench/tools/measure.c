/* measure COMMAND...: run it with its output discarded; print wall seconds, CPU seconds and peak RssAnon in MB. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"

static long anonymous_kb(pid_t pid)
{
	char path[64], status[4096] = "";
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	CAIRN_AUTO_CLOSE int fd = open(path, O_RDONLY);
	const char *field = read(fd, status, sizeof(status) - 1) > 0 ? strstr(status, "RssAnon:") : NULL;
	return field ? strtol(field + strlen("RssAnon:"), NULL, 10) : 0;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	sigset_t child_ended, none;
	sigemptyset(&none);
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, NULL);

	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_t quiet;
	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);

	pid_t pid;
	int64_t start = cairn_clock_ns(CLOCK_MONOTONIC);
	if (argc < 2 || posix_spawnp(&pid, argv[1], &quiet, &attributes, argv + 1, environ) != 0) {
		fprintf(stderr, "measure: cannot start %s\n", argc < 2 ? "nothing" : argv[1]);
		return 1;
	}
	int status = 0;
	long peak_kb = 0;
	struct rusage usage = { 0 };
	while (wait4(pid, &status, WNOHANG, &usage) == 0) {
		long now_kb = anonymous_kb(pid);
		peak_kb = CAIRN_MAX(peak_kb, now_kb);
		sigtimedwait(&child_ended, NULL, &(struct timespec){ .tv_nsec = 5000000 });
	}
	printf("%.4f %.4f %.1f\n", (double)(cairn_clock_ns(CLOCK_MONOTONIC) - start) / 1e9,
	       seconds(usage.ru_utime) + seconds(usage.ru_stime), (double)peak_kb * 1024 / 1e6);
	if (status)
		fprintf(stderr, "measure: %s failed\n", argv[1]);
	return status != 0;
}
