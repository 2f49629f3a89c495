/* Completion for fish. */
#include "generate.h"

static const char preamble[] =
	"# Completion of cairn for fish.\n"
	"function __cairn_in\n"
	"\tset -l words (commandline -opc)\n"
	"\ttest \"$words[2]\" = \"$argv[1]\"\n"
	"end\n\n"
	"# Completes the command that is to be run. The arguments are the options that take a value.\n"
	"function __cairn_command_line\n"
	"\tset -l words (commandline -opc)\n"
	"\tset -e words[1..2]\n"
	"\twhile string match -q -- '-*' \"$words[1]\"\n"
	"\t\tset -l option $words[1]\n"
	"\t\tset -e words[1]\n"
	"\t\ttest $option = --; and break\n"
	"\t\tcontains -- $option $argv; and set -e words[1]\n"
	"\tend\n"
	"\tset -l line (string escape -- $words) (commandline -ct)\n"
	"\tcomplete --do-complete=\"$line\"\n"
	"end\n\n"
	"complete -c cairn -l help -d 'options and examples'\n"
	"complete -c cairn -n '__cairn_in \"\"' -l version -d 'print the version'\n";

static void end_with_description(FILE *out, const char *text)
{
	fputs(" -d '", out);
	for (; *text; text++)
		fprintf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
	fputs("'\n", out);
}

static void start_line(FILE *out, const char *command)
{
	fprintf(out, "complete -c cairn -n '__cairn_in \"%s\"'", command);
}

static void write_subcommands(FILE *out, const char *after)
{
	EACH_COMMAND(command) {
		start_line(out, after);
		fprintf(out, " -f -a %s", command->name);
		end_with_description(out, command->summary);
	}
}

static void write_option(FILE *out, const struct cli_command *command, const struct cli_option *option)
{
	static const char *const values[] = {
		[OFFER_NO_VALUE] = "",        [OFFER_NOTHING] = " -x",
		[OFFER_FILES] = " -r -F",     [OFFER_DIRECTORIES] = " -x -a '(__fish_complete_directories)'",
		[OFFER_CHOICES] = " -x -a '",
	};
	enum offer offer = option_offer(command, option);
	start_line(out, command->name);
	if (option_letter(command, option))
		fprintf(out, " -s %c", option->letter);
	fprintf(out, " -l %s%s", option->name, values[offer]);
	if (offer == OFFER_CHOICES) {
		write_choices(out, option, " ");
		fputc('\'', out);
	}
	end_with_description(out, option->help);
}

static void write_command_line(FILE *out, const struct cli_command *command)
{
	start_line(out, command->name);
	fputs(" -f -a '(__cairn_command_line", out);
	EACH_OPTION(option, command) {
		if (option_offer(command, option) == OFFER_NO_VALUE)
			continue;
		fprintf(out, " --%s", option->name);
		if (option_letter(command, option))
			fprintf(out, " -%c", option->letter);
	}
	fputs(")'\n", out);
}

void write_fish(FILE *out)
{
	fputs(preamble, out);
	write_subcommands(out, "");
	EACH_COMMAND(command) {
		fputc('\n', out);
		EACH_OPTION(option, command)
			write_option(out, command, option);
		enum offer offer = operand_offer(command);
		if (offer == OFFER_SUBCOMMANDS) {
			write_subcommands(out, command->name);
		} else if (offer == OFFER_COMMAND_LINE) {
			write_command_line(out, command);
		} else if (offer == OFFER_NOTHING) {
			start_line(out, command->name);
			fputs(" -f\n", out);
		}
	}
}
