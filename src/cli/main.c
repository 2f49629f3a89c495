#include "cli/command.h"
#include "cli/program.h"
#include "cli/terminal.h"

static struct cairn_error *dispatch(int argc, char **argv, int *status)
{
	const struct cli_command *command;
	// Installed under the name of a command with a syntax of its own, the program is that command.
	for (const struct cli_command *const *known = cli_commands; argc && *known; known++)
		if ((*known)->parsing == CLI_UNPARSED && strcmp((*known)->name, cairn_base_name(argv[0])) == 0)
			return cli_run(*known, argc, argv, status);

	if (argc < 2) {
		cli_print_help(stderr, NULL);
		*status = CAIRN_ERROR_USAGE;
	} else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		cli_print_help(stdout, NULL);
	} else if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
		puts("cairn " CAIRN_VERSION);
	} else {
		CAIRN_TRY(cli_find_command(argv[1], &command));
		CAIRN_TRY(cli_run(command, argc - 1, argv + 1, status));
	}
	if (fflush(stdout) != 0 || ferror(stdout))
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write standard output");
	return NULL;
}

int main(int argc, char **argv)
{
	return cli_main(argc, argv, dispatch);
}
