#include "cli/program.h"

#include <curses.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>

#include "base/file.h"
#include "cli/terminal.h"

/* The path of the file mapped at @address, kept in @line. NULL if the system does not say. */
static const char *mapped_file(uintptr_t address, char *line, int size)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char *path = NULL;
	while (maps && !path && fgets(line, size, maps)) {
		char *rest;
		uintmax_t start = strtoumax(line, &rest, 16);
		if (*rest == '-' && start <= address && address < strtoumax(rest + 1, NULL, 16))
			path = strchr(line, '/');
	}
	if (maps)
		fclose(maps);
	if (path)
		path[strcspn(path, "\n")] = '\0';
	return path;
}

/* The signal comes from reading a mapped file, which the allocator and streams never do, so those can be used here. */
static void report_shrunk_file(uintptr_t address)
{
	char line[PATH_MAX + 128];
	const char *path = mapped_file(address, line, sizeof(line));
	cli_print_error(cairn_error_new(CAIRN_ERROR_DATA,
					"%s was truncated, or its disk failed, while it was being read: "
					"run again when nothing is writing to it",
					path ? path : "a program or debug file"));
	_exit(CAIRN_ERROR_DATA);
}

/* libdw and glibc's regular expressions use some allocations without checking them. */
static void report_no_memory(void)
{
	static const char message[] = "cairn: crashed after running out of memory\n";
	cairn_write_all(STDERR_FILENO, message, strlen(message));
	_exit(CAIRN_ERROR_SYSTEM);
}

static struct sigaction earlier_segv, earlier_bus;

static void on_fault(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	bool shrunk = number == SIGBUS && info->si_code == BUS_ADRERR;
	bool starved = number == SIGSEGV && info->si_code == SEGV_MAPERR && errno == ENOMEM;
	if (stdscr && !isendwin())
		endwin(); // not safe in a handler, but nothing is left to lose
	if (shrunk)
		report_shrunk_file((uintptr_t)info->si_addr);
	if (starved)
		report_no_memory();
	sigaction(number, number == SIGBUS ? &earlier_bus : &earlier_segv, NULL);
	if (info->si_code <= 0) // it was sent; a real fault repeats by itself
		raise(number);
}

/*
 * SIGPIPE keeps its disposition, which a recorded command must inherit: `cairn report | head` ends quietly like any
 * filter, and where the signal is ignored, a closed pipe is a failed write.
 */
int cli_main(int argc, char **argv, struct cairn_error *(*dispatch)(int argc, char **argv, int *status))
{
	setlocale(LC_CTYPE, ""); // numbers are written the same everywhere
	struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };
	sigaction(SIGBUS, &action, &earlier_bus);
	sigaction(SIGSEGV, &action, &earlier_segv);

	int status = 0;
	CAIRN_AUTO(cairn_error) err = dispatch(argc, argv, &status);
	if (!err)
		return status;
	cli_print_error(err);
	return err->kind;
}
