/* The manual and the shells' completions, written at build time from the commands' own tables. */
#pragma once

#include "cli/command.h"

#define EACH_COMMAND(command) \
	for (const struct cli_command *const *at_ = cli_commands, *command; (command = *at_); at_++)

/** Loop over the options that @command really has, with `group` as their group. */
#define EACH_OPTION(option, command) \
	CLI_EACH_GROUP(group, command) \
		for (const struct cli_option *option = group->options; option->name; option++) \
			if (cli_find_option(command, option->name, 0) == option)

/** The letter of @option, or 0 if it has none or another option of @command took it. */
char option_letter(const struct cli_command *command, const struct cli_option *option);

/** What a shell should offer for a value or an operand. */
enum offer {
	OFFER_NO_VALUE, // the option takes none
	OFFER_NOTHING,
	OFFER_FILES,
	OFFER_DIRECTORIES,
	OFFER_CHOICES,
	OFFER_SUBCOMMANDS,
	OFFER_COMMAND_LINE,
};

enum offer option_offer(const struct cli_command *command, const struct cli_option *option);
enum offer operand_offer(const struct cli_command *command);

/** Write the values of an option with OFFER_CHOICES. */
void write_choices(FILE *out, const struct cli_option *option, const char *separator);

/** Write the page of @command, or with NULL that of the program. */
void write_manual(FILE *out, const struct cli_command *command);

void write_bash(FILE *out);
void write_zsh(FILE *out);
void write_fish(FILE *out);
