/* Completion for bash. It works alone, and with bash-completion it also completes a recorded command's own words. */
#include "generate.h"

/* Follows _cairn_table, which sets $options, $operand and, for an option that takes a value, $value. */
static const char engine[] =
	"_cairn() {\n"
	"	local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} options operand value offer i dashes\n"
	"	_cairn_table \"$command\"\n"
	"	offer=$operand\n"
	"	for ((i = 2; i < COMP_CWORD; i++)); do\n"
	"		if [[ -z $dashes && ${COMP_WORDS[i]} == -?* ]]; then\n"
	"			[[ ${COMP_WORDS[i]} != -- ]] || dashes=1\n"
	"			_cairn_table \"$command\" \"${COMP_WORDS[i]}\"\n"
	"			[[ $value ]] || continue\n"
	"			# The shell splits words at = and :, so a value may be many of them.\n"
	"			[[ ${COMP_WORDS[++i]} != = ]] || ((i++))\n"
	"			while [[ ${COMP_WORDS[i + 1]} == [=:] ]]; do ((i += 2)); done\n"
	"			((i < COMP_CWORD)) || offer=$value options=\n"
	"		elif [[ $operand == command ]]; then\n"
	"			break\n"
	"		fi\n"
	"	done\n"
	"	[[ $word != = ]] || word=\n"
	"	((COMP_CWORD > 1)) || offer=subcommands options='--help --version'\n"
	"	[[ $word != -* || $dashes || -z $options ]] || ((i < COMP_CWORD)) || offer=\"words $options\"\n"
	"	COMPREPLY=()\n"
	"	case $offer in\n"
	"	words*) mapfile -t COMPREPLY < <(compgen -W \"${offer#words}\" -- \"$word\") ;;\n"
	"	subcommands) mapfile -t COMPREPLY < <(compgen -W \"$_cairn_commands\" -- \"$word\") ;;\n"
	"	files) compopt -o default ;;\n"
	"	directories) compopt -o dirnames ;;\n"
	"	command)\n"
	"		if declare -F _command_offset >/dev/null; then\n"
	"			_command_offset \"$i\"\n"
	"		elif ((i == COMP_CWORD)) && [[ $word != */* ]]; then\n"
	"			mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
	"		else\n"
	"			compopt -o default\n"
	"		fi\n"
	"		;;\n"
	"	esac\n"
	"}\n"
	"complete -F _cairn cairn\n";

static const char *const offers[] = {
	[OFFER_NOTHING] = "nothing",         [OFFER_FILES] = "files",
	[OFFER_DIRECTORIES] = "directories", [OFFER_CHOICES] = "words ",
	[OFFER_SUBCOMMANDS] = "subcommands", [OFFER_COMMAND_LINE] = "command",
};

static void write_command(FILE *out, const struct cli_command *command)
{
	fprintf(out, "\t%s)\n\t\toperand=%s options='--help", command->name, offers[operand_offer(command)]);
	EACH_OPTION(option, command)
		fprintf(out, " --%s", option->name);
	fputs("'\n\t\tcase ${2-} in\n", out);
	EACH_OPTION(option, command) {
		enum offer offer = option_offer(command, option);
		if (offer == OFFER_NO_VALUE)
			continue;
		fprintf(out, "\t\t--%s", option->name);
		if (option_letter(command, option))
			fprintf(out, " | -%c", option->letter);
		fprintf(out, ") value='%s", offers[offer]);
		if (offer == OFFER_CHOICES)
			write_choices(out, option, " ");
		fputs("' ;;\n", out);
	}
	fputs("\t\tesac\n\t\t;;\n", out);
}

void write_bash(FILE *out)
{
	fputs("# Completion of cairn for bash.\n_cairn_commands='", out);
	EACH_COMMAND(command)
		fprintf(out, " %s", command->name);
	fputs("'\n\n_cairn_table() {\n\tvalue=\n\tcase $1 in\n", out);
	EACH_COMMAND(command)
		write_command(out, command);
	fprintf(out, "\tesac\n}\n\n%s", engine);
}
