/* Completion for zsh, through _arguments. */
#include "generate.h"

static const char *const actions[] = {
	[OFFER_NOTHING] = " ",
	[OFFER_FILES] = "_files",
	[OFFER_DIRECTORIES] = "_files -/",
	[OFFER_CHOICES] = "(",
	[OFFER_SUBCOMMANDS] = "_cairn_commands",
};

/* Inside single quotes, and inside one field of a specification. */
static void write_quoted(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fprintf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
	}
}

static void write_option(FILE *out, const struct cli_command *command, const struct cli_option *option)
{
	enum offer offer = option_offer(command, option);
	bool has_value = offer != OFFER_NO_VALUE;
	fprintf(out, " \\\n\t\t\t%s", option->kind == CLI_TEXTS ? "'*'" : "");
	if (option_letter(command, option))
		fprintf(out, "{-%c%s,--%s%s}", option->letter, has_value ? "+" : "", option->name,
			has_value ? "=" : "");
	else
		fprintf(out, "--%s%s", option->name, has_value ? "=" : "");
	fputs("'[", out);
	write_quoted(out, option->help);
	fputc(']', out);
	if (has_value) {
		fputc(':', out);
		write_quoted(out, option->value);
		fprintf(out, ":%s", actions[offer]);
	}
	if (offer == OFFER_CHOICES) {
		write_choices(out, option, " ");
		fputc(')', out);
	}
	fputc('\'', out);
}

static void write_command(FILE *out, const struct cli_command *command)
{
	fprintf(out, "\t%s)\n\t\t_arguments -s -S '--help[options and examples]'", command->name);
	EACH_OPTION(option, command)
		write_option(out, command, option);
	if (operand_offer(command) == OFFER_COMMAND_LINE)
		fputs(" \\\n\t\t\t'(-)1:command:_command_names -e' '*::argument:_normal'", out);
	else
		fprintf(out, " \\\n\t\t\t'*:operand:%s'", actions[operand_offer(command)]);
	fputs("\n\t\t;;\n", out);
}

void write_zsh(FILE *out)
{
	fputs("#compdef cairn\n\n_cairn_commands() {\n\tlocal -a subcommands=(\n", out);
	EACH_COMMAND(command) {
		fprintf(out, "\t\t'%s:", command->name);
		write_quoted(out, command->summary);
		fputs("'\n", out);
	}
	fputs("\t)\n\t_describe command subcommands\n}\n\n"
	      "_cairn() {\n"
	      "\tif ((CURRENT == 2)); then\n"
	      "\t\t_arguments '--help[list the commands]' '--version[print the version]' '1:command:_cairn_commands'\n"
	      "\t\treturn\n"
	      "\tfi\n"
	      "\tshift words\n"
	      "\t((CURRENT--))\n"
	      "\tcase $words[1] in\n",
	      out);
	EACH_COMMAND(command)
		write_command(out, command);
	fputs("\tesac\n}\n\n_cairn \"$@\"\n", out);
}
