/* cairn-fleet: push and pull, apart from `cairn` so that nothing else pays for loading libcurl. */
#include "cli/program.h"
#include "fleet/commands.h"

static struct cairn_error *dispatch(int argc, char **argv, int *status)
{
	struct cli_command commands[] = { cli_push, cli_pull };
	commands[0].run = fleet_push;
	commands[1].run = fleet_pull;
	for (size_t i = 0; argc > 1 && i < CAIRN_COUNT(commands); i++)
		if (strcmp(commands[i].name, argv[1]) == 0)
			return cli_run(&commands[i], argc - 1, argv + 1, status);
	return cairn_error_new(CAIRN_ERROR_USAGE, "this program is started by `cairn push` and `cairn pull`");
}

int main(int argc, char **argv)
{
	return cli_main(argc, argv, dispatch);
}
