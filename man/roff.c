/* Manual pages, in man(7) markup. */
#include "generate.h"

#include <ctype.h>

/* What the program's page says beyond its list of commands. */
static const char introduction[] =
	".SH SYNOPSIS\n"
	".B cairn\n.I COMMAND\n.RI [ OPTIONS ]\n.RI [ FILE ...]\n.br\n"
	".B cairn\n.BR \\-\\-help \" | \" \\-\\-version\n"
	".SH DESCRIPTION\n"
	".B cairn\nrecords where programs spend their time, and shows and converts such profiles.\n"
	".PP\n.I FILE\nis a profile in any format that cairn reads, which it recognises by content.\n"
	".B \\-\nis standard input, and the default is\n.IR profile.cairn .\n"
	"Several files are added together.\n"
	"Results go to standard output; notes and warnings go to standard error.\n";

static const char *const statuses[][2] = {
	{ "0", "Done. A file that is cut short gives what it holds, a warning and 0." },
	{ "1", "diff found a regression past its limit." },
	{ "64", "A mistake in the command line." },
	{ "65", "Unreadable data, or with --strict a quality warning." },
	{ "66", "An input is missing." },
	{ "69", "A service or a feature is unavailable." },
	{ "71", "The system refused a resource, such as memory." },
	{ "74", "A write failed." },
	{ "77", "Not permitted." },
	{ NULL },
};

static const char *const variables[][2] = {
	{ "SYSROOT", "The default for --sysroot." },
	{ "DEBUGINFOD_URLS", "The servers that --debuginfod asks." },
	{ "OBJDUMP", "The disassembler for code of other CPUs than x86." },
	{ "CLICKHOUSE_USER, CLICKHOUSE_PASSWORD", "Credentials of push and pull." },
	{ "NO_COLOR", "Switches colour off." },
	{ "COLUMNS", "The width to fit on a terminal." },
	{ NULL },
};

/* Characters that roff would obey or prettify stay what they are, so that examples can be pasted. */
static void write_span(FILE *out, const char *text, size_t length)
{
	static const char special[] = "\\-'`^~\"";
	static const char *const escapes[] = { "\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti", "\\(dq" };
	if (*text == '.')
		fputs("\\&", out);
	for (const char *end = text + length; text < end; text++) {
		const char *found = strchr(special, *text);
		if (found)
			fputs(escapes[found - special], out);
		else
			fputc(*text, out);
	}
}

static void write_text(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	write_span(out, text, strlen(text));
	fputs(after, out);
}

static void write_table(FILE *out, const char *title, const char *const (*rows)[2])
{
	fprintf(out, ".SH %s\n", title);
	for (; (*rows)[0]; rows++) {
		write_text(out, ".TP\n.B ", (*rows)[0], "\n");
		write_text(out, "", (*rows)[1], "\n");
	}
}

/* One indented line of a description: a term, two spaces or more, and its meaning; or else just text. */
static void write_item(FILE *out, const char *line, size_t length)
{
	const char *gap = memmem(line, length, "  ", 2);
	if (gap) {
		fputs(".TP\n.B ", out);
		write_span(out, line, gap - line);
		fputc('\n', out);
		gap += strspn(gap, " ");
		length -= gap - line;
		line = gap;
	} else {
		fputs(".IP\n", out);
	}
	write_span(out, line, length);
}

static void write_description(FILE *out, const char *text)
{
	fputs(".SH DESCRIPTION\n", out);
	for (const char *line = text; *line; line += strspn(line, "\n")) {
		size_t indent = strspn(line, " "), length = strcspn(line, "\n");
		if (indent) {
			write_item(out, line + indent, length - indent);
		} else {
			fputs(line > text ? ".PP\n" : "", out);
			write_span(out, line, length);
		}
		fputc('\n', out);
		line += length;
	}
}

static void write_options(FILE *out, const struct cli_command *command)
{
	const char *title = "Options";
	fputs(command->groups[0].options ? ".SH OPTIONS\n" : "", out);
	EACH_OPTION(option, command) {
		if (strcmp(title, group->title) != 0)
			write_text(out, ".SS ", group->title, "\n");
		title = group->title;
		fputs(".TP\n", out);
		if (option_letter(command, option))
			fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
		write_text(out, "\\fB\\-\\-", option->name, "\\fR");
		if (option->value)
			write_text(out, " \\fI", option->value, "\\fR");
		write_text(out, "\n", option->help, option->choices ? ": " : "");
		if (option->choices)
			write_choices(out, option, ", ");
		fputs(option->kind == CLI_TEXTS && !strstr(option->help, "repeated") ? "; may be repeated\n" : "\n",
		      out);
	}
}

static void write_command(FILE *out, const struct cli_command *command)
{
	write_text(out, ".SH NAME\ncairn\\-", command->name, " \\- ");
	write_text(out, "", command->summary, "\n");
	write_text(out, ".SH SYNOPSIS\n.B cairn ", command->name, "\n");
	fputs(command->groups[0].options ? "[OPTIONS]\n" : "", out);
	if (command->operands)
		write_text(out, "", command->operands, "\n");
	if (command->description)
		write_description(out, command->description);
	write_options(out, command);
	fputs(".SH EXAMPLES\n", out);
	for (size_t i = 0; i < CAIRN_COUNT(command->examples) && command->examples[i].line; i++) {
		write_text(out, ".TP\n\\fB", command->examples[i].line, "\\fR\n");
		write_text(out, "", command->examples[i].meaning, "\n");
	}
	fputs(".SH SEE ALSO\n.BR cairn (1)\n", out);
}

static void write_program(FILE *out)
{
	fprintf(out, ".SH NAME\ncairn \\- sampling profiler and call\\-stack analyser\n%s.SH COMMANDS\n", introduction);
	EACH_COMMAND(command) {
		write_text(out, ".TP\n.BR cairn\\-", command->name, " (1)\n");
		write_text(out, "", command->summary, "\n");
	}
	write_table(out, "ENVIRONMENT", variables);
	write_table(out, "EXIT STATUS", statuses);
	fputs(".PP\nrecord and stat pass on the status of the command that they ran.\n"
	      ".SH SEE ALSO\nThe guides in\n.I share/doc/cairn\nunder the installation's prefix.\n",
	      out);
}

void write_manual(FILE *out, const struct cli_command *command)
{
	fputs(command ? ".TH CAIRN\\-" : ".TH CAIRN", out);
	for (const char *letter = command ? command->name : ""; *letter; letter++)
		fputc(toupper(*letter), out);
	// No date, so that the same source gives the same page.
	fputs(" 1 \"\" \"cairn " CAIRN_VERSION "\" \"cairn manual\"\n.nh\n.ad l\n", out);
	if (command)
		write_command(out, command);
	else
		write_program(out);
}
