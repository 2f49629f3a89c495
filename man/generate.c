/* usage: generate MAN-DIRECTORY BASH-FILE ZSH-FILE FISH-FILE */
#include "generate.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/terminal.h"
#include "views/export.h"

char option_letter(const struct cli_command *command, const struct cli_option *option)
{
	return option->letter && cli_find_option(command, NULL, option->letter) == option ? option->letter : 0;
}

enum offer option_offer(const struct cli_command *command, const struct cli_option *option)
{
	if (option->kind == CLI_FLAG || option->kind == CLI_MARK)
		return OFFER_NO_VALUE;
	if (option->choices || (strcmp(command->name, "export") == 0 && strcmp(option->name, "format") == 0))
		return OFFER_CHOICES;
	if (strcmp(option->value, "FILE") == 0 || strcmp(option->value, "PATH") == 0)
		return OFFER_FILES;
	return strcmp(option->value, "DIR") == 0 ? OFFER_DIRECTORIES : OFFER_NOTHING;
}

enum offer operand_offer(const struct cli_command *command)
{
	if (command->parsing == CLI_OPTIONS_FIRST && !strstr(command->operands, "FILE"))
		return OFFER_COMMAND_LINE;
	if (!command->operands || strcmp(command->operands, "[TEXT]") == 0)
		return OFFER_NOTHING;
	return strcmp(command->operands, "[COMMAND]") == 0 ? OFFER_SUBCOMMANDS : OFFER_FILES;
}

void write_choices(FILE *out, const struct cli_option *option, const char *separator)
{
	for (size_t i = 0, written = 0;; i++) {
		const struct cairn_exporter *exporter = option->choices ? NULL : cairn_exporters[i];
		const char *choice = exporter ? exporter->name : option->choices ? option->choices[i] : NULL;
		if (!choice)
			return;
		if (*choice)
			fprintf(out, "%s%s", written++ ? separator : "", choice);
	}
}

static struct cairn_error *make_page(const char *directory, const struct cli_command *command)
{
	CAIRN_SCOPED(cairn_text) path = { 0 };
	CAIRN_SCOPED(cairn_output) output = { 0 };
	cairn_text_printf(&path, "%s/cairn%s%s.1", directory, command ? "-" : "", command ? command->name : "");
	CAIRN_TRY(cairn_text_error(&path));
	CAIRN_TRY(cairn_output_open(&output, cairn_text_get(&path)));
	write_manual(output.file, command);
	return cairn_output_commit(&output);
}

static struct cairn_error *make_script(const char *path, void (*write)(FILE *out))
{
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, path));
	write(output.file);
	return cairn_output_commit(&output);
}

static struct cairn_error *generate(int argc, char **argv)
{
	if (argc != 5)
		return cairn_error_new(CAIRN_ERROR_USAGE, "usage: %s MAN-DIRECTORY BASH ZSH FISH", argv[0]);
	if (mkdir(argv[1], 0777) < 0 && errno != EEXIST)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot make %s", argv[1]);
	CAIRN_TRY(make_page(argv[1], NULL));
	EACH_COMMAND(command)
		CAIRN_TRY(make_page(argv[1], command));
	CAIRN_TRY(make_script(argv[2], write_bash));
	CAIRN_TRY(make_script(argv[3], write_zsh));
	return make_script(argv[4], write_fish);
}

int main(int argc, char **argv)
{
	CAIRN_AUTO(cairn_error) err = generate(argc, argv);
	if (err)
		cli_print_error(err);
	return err ? err->kind : 0;
}
