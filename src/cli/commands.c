#include "analysis/guess.h"
#include "cli/command.h"

extern const struct cli_command cli_record;
extern const struct cli_command cli_stat;
extern const struct cli_command cli_list;
extern const struct cli_command cli_top;
extern const struct cli_command cli_report;
extern const struct cli_command cli_calltree;
extern const struct cli_command cli_callgraph;
extern const struct cli_command cli_function;
extern const struct cli_command cli_annotate;
extern const struct cli_command cli_stacks;
extern const struct cli_command cli_export;
extern const struct cli_command cli_diff;
extern const struct cli_command cli_info;
extern const struct cli_command cli_pmcstat;
extern const struct cli_command cli_push;
extern const struct cli_command cli_pull;
extern const struct cli_command cli_help;

// clang-format off
const struct cli_command *const cli_commands[] = {
	&cli_record,
	&cli_stat,
	&cli_list,
	&cli_top,
	&cli_report,
	&cli_calltree,
	&cli_callgraph,
	&cli_function,
	&cli_annotate,
	&cli_stacks,
	&cli_export,
	&cli_diff,
	&cli_info,
	&cli_pmcstat,
	&cli_push,
	&cli_pull,
	&cli_help,
	NULL,
};
// clang-format on

struct cairn_error *cli_find_command(const char *name, const struct cli_command **command)
{
	struct cairn_guess guess = { .typed = name };
	for (const struct cli_command *const *known = cli_commands; *known; known++) {
		*command = *known;
		if (strcmp((*known)->name, name) == 0)
			return NULL;
		cairn_guess_offer(&guess, (*known)->name);
	}
	if (guess.best)
		return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a command: did you mean '%s'?", name,
				       guess.best);
	if (access(name, R_OK) == 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a command: did you mean `cairn report %s`?",
				       name, name);
	return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a command: `cairn --help` lists them", name);
}
