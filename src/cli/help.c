/* `cairn help`, and --help of every command. */
#include "cli/command.h"
#include "cli/terminal.h"

#define HELP_COLUMN 28
#define MAX_WIDTH 100

static size_t help_width(FILE *out)
{
	size_t width = cli_style(out).width;
	return width && width < MAX_WIDTH ? width : MAX_WIDTH;
}

static void print_option(FILE *out, const struct cli_command *command, const struct cli_option *option)
{
	bool has_letter = option->letter && cli_find_option(command, NULL, option->letter) == option;
	int column = has_letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
	column += fprintf(out, "--%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
	if (column + 2 > HELP_COLUMN) {
		fputc('\n', out);
		column = 0;
	}
	fprintf(out, "%*s", HELP_COLUMN - column, "");
	CAIRN_SCOPED(cairn_text) help = { 0 };
	cairn_text_printf(&help, "%s", option->help);
	if (option->finish_help)
		option->finish_help(&help);
	const char *separator = ": ";
	for (const char *const *choice = option->choices; choice && *choice; choice++) {
		if (**choice) {
			cairn_text_printf(&help, "%s%s", separator, *choice);
			separator = ", ";
		}
	}
	cli_wrap(out, cairn_text_get(&help), HELP_COLUMN, help_width(out));
}

/* Only the first line is wrapped; any others are laid out already. */
static void print_description(FILE *out, const char *description)
{
	size_t length = strcspn(description, "\n");
	CAIRN_SCOPED(cairn_text) first = { 0 };
	cairn_text_add(&first, description, length);
	fputc('\n', out);
	cli_wrap(out, cairn_text_get(&first), 0, help_width(out));
	if (description[length])
		fprintf(out, "%s\n", description + length + 1);
}

static void print_command(FILE *out, const struct cli_command *command)
{
	fprintf(out, "cairn %s: %s\n\nUsage: cairn %s%s%s%s\n", command->name, command->summary, command->name,
		command->groups[0].options ? " [OPTIONS]" : "", command->operands ? " " : "",
		command->operands ? command->operands : "");
	if (command->description)
		print_description(out, command->description);
	const char *title = "";
	CLI_EACH_GROUP(group, command) {
		if (strcmp(title, group->title) != 0)
			fprintf(out, "\n%s:\n", group->title);
		title = group->title;
		for (const struct cli_option *option = group->options; option->name; option++)
			if (cli_find_option(command, option->name, 0) == option)
				print_option(out, command, option);
	}
	for (size_t i = 0; i < CAIRN_COUNT(command->examples) && command->examples[i].line; i++) {
		fprintf(out, "%s  %s\n      ", i ? "" : "\nExamples:\n", command->examples[i].line);
		cli_wrap(out, command->examples[i].meaning, 6, help_width(out));
	}
}

void cli_print_help(FILE *out, const struct cli_command *command)
{
	if (command) {
		print_command(out, command);
		return;
	}
	fputs("cairn: a sampling profiler and call-stack analyser\n\nUsage: cairn COMMAND [OPTIONS] [FILE...]\n\n"
	      "Commands:\n",
	      out);
	for (const struct cli_command *const *known = cli_commands; *known; known++) {
		int column = fprintf(out, "  %-12s", (*known)->name);
		cli_wrap(out, (*known)->summary, column, help_width(out));
	}
	fputc('\n', out);
	cli_wrap(out,
		 "FILE is a profile in any format that cairn reads; - is standard input, and the default is "
		 "profile.cairn. Several are added together. `cairn COMMAND --help` gives options and examples.",
		 0, help_width(out));
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct cli_command *command = NULL;
	if (call->operand_count)
		CAIRN_TRY(cli_find_command(call->operands[0], &command));
	cli_print_help(stdout, command);
	return NULL;
}

const struct cli_command cli_help = {
	.name = "help",
	.operands = "[COMMAND]",
	.summary = "options and examples of a command",
	.examples = { { "cairn help report", "the same as cairn report --help" } },
	.run = run,
};
