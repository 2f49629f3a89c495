/*
 * starve LIBRARY STEP COMMAND...: run a cairn command that writes the file "out" again and again, with every STEPth
 * allocation in turn failing, through the preloaded LIBRARY made from tests/programs/starve.c.
 *
 * Each run must write what an undisturbed one does, or say that memory ran out and leave the earlier file alone.
 * A crash that cairn caught and explained counts as that only if STARVE_MAY_CRASH is set.
 * Prints each run that does neither, and then "RUNS REFUSED WRONG".
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/file.h"
#include "symbols/reading.h"

#define EARLIER "an earlier result"
#define SECONDS_PER_RUN 60

struct outcome {
	int status;
	cairn_bytes out, messages; // each with a NUL
};

static void outcome_clear(struct outcome *outcome)
{
	cairn_vec_clear(&outcome->out);
	cairn_vec_clear(&outcome->messages);
}

static void read_file(const char *path, cairn_bytes *bytes)
{
	CAIRN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (cairn_read_rest(fd, bytes) || cairn_vec_push(bytes, '\0'))
		abort();
}

static struct outcome run(char **command, long failing)
{
	// Truncating a file that has content makes some file systems write it out first.
	unlink("out");
	unlink("messages");
	CAIRN_AUTO_CLOSE int out = creat("out", 0600), messages = creat("messages", 0600);
	char number[32];
	snprintf(number, sizeof(number), "%ld", failing);
	if (!cairn_write_all(out, EARLIER, strlen(EARLIER)) || setenv("STARVE_AT", number, true) < 0)
		abort();
	pid_t child = fork();
	if (child == 0) {
		dup2(messages, STDERR_FILENO);
		alarm(SECONDS_PER_RUN);
		execvp(command[0], command);
		_exit(127);
	}
	struct outcome outcome = { 0 };
	if (child < 0 || waitpid(child, &outcome.status, 0) < 0)
		abort();
	read_file("out", &outcome.out);
	read_file("messages", &outcome.messages);
	return outcome;
}

static bool is_refusal(const struct outcome *outcome)
{
	if (strstr((const char *)outcome->messages.items, "crashed") && !getenv("STARVE_MAY_CRASH"))
		return false;
	return WIFEXITED(outcome->status) && WEXITSTATUS(outcome->status) >= CAIRN_ERROR_DATA &&
	       WEXITSTATUS(outcome->status) <= CAIRN_ERROR_WRITE &&
	       strstr((const char *)outcome->messages.items, "memory") &&
	       strcmp((const char *)outcome->out.items, EARLIER) == 0;
}

static bool is_same(const struct outcome *a, const struct outcome *b)
{
	return a->status == b->status && a->out.count == b->out.count &&
	       memcmp(a->out.items, b->out.items, a->out.count) == 0;
}

int main(int argc, char **argv)
{
	if (argc < 4 || setenv("LD_PRELOAD", argv[1], true) < 0 || setenv("STARVE_COUNT", "count", true) < 0)
		return CAIRN_ERROR_USAGE;
	CAIRN_SCOPED(outcome) expected = run(argv + 3, 0);
	unsetenv("STARVE_COUNT");
	if (expected.status) {
		fputs((const char *)expected.messages.items, stdout);
		return 1;
	}
	CAIRN_AUTO_VEC cairn_bytes count = { 0 };
	read_file("count", &count);
	long total = strtol((const char *)count.items, NULL, 10), step = strtol(argv[2], NULL, 10);
	long runs = 0, refused = 0, wrong = 0;
	for (long failing = 1; failing <= total; failing += step, runs++) {
		CAIRN_SCOPED(outcome) outcome = run(argv + 3, failing);
		if (is_refusal(&outcome)) {
			refused++;
		} else if (!is_same(&outcome, &expected)) {
			const char *said = (const char *)outcome.messages.items;
			printf("allocation %ld: wait status %#x: %.*s\n", failing, outcome.status,
			       (int)strcspn(said, "\n"), said);
			wrong++;
		}
	}
	printf("%ld %ld %ld\n", runs, refused, wrong);
	return wrong || !refused;
}
