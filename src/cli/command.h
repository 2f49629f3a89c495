/*
 * A subcommand is one file that defines a cli_command, and one row in commands.c.
 * Parsing and help are both made from its tables of options. report.c is a short example.
 */
#pragma once

#include <stdio.h>

#include "analysis/display.h"

/** Each kind names the type of the field that the option sets. */
enum cli_kind {
	CLI_FLAG, // bool
	CLI_TEXT, // const char *
	CLI_TEXTS, // cairn_texts: the option may be repeated
	CLI_COUNT, // uint64_t
	CLI_REAL, // double, not negative
	CLI_CHOICE, // an enum: the index into `choices`
	CLI_MARK, // size_t: how many operands came before the option
};

struct cli_option {
	const char *name; // without the dashes
	char letter; // or 0
	enum cli_kind kind;
	size_t offset; // of the field, in the struct of its group
	const char *value; // what help calls the argument: "N", "FILE", "DIR"
	const char *help; // lower case, no full stop
	const char *const *choices; // ends with NULL; an empty one cannot be chosen
	void (*finish_help)(struct cairn_text *help); // adds what another table knows; may be NULL
};

/** A table of options, which several commands may share, and where its struct lies in one command's settings. */
struct cli_group {
	const char *title; // neighbours with equal titles are one section of the help
	const struct cli_option *options; // ends with a NULL name
	size_t offset;
};

struct cli_call {
	void *settings;
	const char *const *operands; // followed by NULL
	size_t operand_count;
	size_t dashes; // how many operands came before "--"; SIZE_MAX without one
	int argc; // the command line as it was given, from the name of the command on
	char **argv;
	int status; // the exit status unless there is an error; starts as 0
};

struct cli_example {
	const char *line, *meaning;
};

enum cli_parsing {
	CLI_OPTIONS_ANYWHERE,
	CLI_OPTIONS_FIRST, // the first operand starts a command line of its own
	CLI_UNPARSED, // every argument is an operand, unless the first is --help
};

struct cli_command {
	const char *name;
	const char *operands; // for the usage line: "[FILE...]"
	const char *summary; // one line, lower case, no full stop
	const char *description; // sentences; may be NULL
	struct cli_example examples[5];
	/** Where two options have one name or letter, the earlier group's has it. */
	struct cli_group groups[10];
	enum cli_parsing parsing;
	size_t settings_size;
	const void *defaults; // the settings before parsing; NULL for zeros
	/** An error is printed as one line, and its kind is the exit status. */
	struct cairn_error *(*run)(struct cli_call *call);
};

/** In the order of the help; ends with NULL. */
extern const struct cli_command *const cli_commands[];

/** Loop with @group pointing at each group of @command. */
#define CLI_EACH_GROUP(group, command) \
	for (const struct cli_group *group = (command)->groups; \
	     group < (command)->groups + CAIRN_COUNT((command)->groups) && group->options; group++)

/** The command called @name, or a usage error that suggests one. */
CAIRN_MUST_USE struct cairn_error *cli_find_command(const char *name, const struct cli_command **command);

/** Parse the arguments after @argv[0], run @command or print its help, and set *@status. May be nested. */
CAIRN_MUST_USE struct cairn_error *cli_run(const struct cli_command *command, int argc, char **argv, int *status);

/** The first option of @command with @name, or with @letter if @name is NULL. NULL if there is none. */
const struct cli_option *cli_find_option(const struct cli_command *command, const char *name, char letter);

/** Print the help of @command, or with NULL the list of commands. */
void cli_print_help(FILE *out, const struct cli_command *command);
