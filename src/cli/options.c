/* Parsing a command line by a command's tables. */
#include <errno.h>
#include <getopt.h>

#include "analysis/guess.h"
#include "cli/command.h"

#define OPERAND 1 // what getopt gives for one
#define FIRST_LONG 256

struct binding {
	const struct cli_option *option;
	void *field;
};

struct parser {
	const struct cli_command *command;
	CAIRN_VEC(struct binding) bindings;
	CAIRN_VEC(struct option) longs;
	struct cairn_text letters;
	cairn_texts operands;
	struct cli_call call;
	bool wants_help;
};

static void parser_clear(struct parser *parser)
{
	CAIRN_VEC_EACH(binding, &parser->bindings)
		if (binding->option->kind == CLI_TEXTS)
			cairn_vec_clear((cairn_texts *)binding->field);
	cairn_vec_clear(&parser->bindings);
	cairn_vec_clear(&parser->longs);
	cairn_vec_clear(&parser->operands);
	cairn_text_clear(&parser->letters);
	free(parser->call.settings);
}

const struct cli_option *cli_find_option(const struct cli_command *command, const char *name, char letter)
{
	CLI_EACH_GROUP(group, command)
		for (const struct cli_option *option = group->options; option->name; option++)
			if (name ? strcmp(option->name, name) == 0 : option->letter == letter)
				return option;
	return NULL;
}

static struct cairn_error *bind_option(struct parser *parser, const struct cli_group *group,
				       const struct cli_option *option)
{
	if (cli_find_option(parser->command, option->name, 0) != option)
		return NULL;
	bool has_value = option->kind != CLI_FLAG && option->kind != CLI_MARK;
	if (option->letter)
		cairn_text_printf(&parser->letters, "%c%s", option->letter, has_value ? ":" : "");
	struct option known = { option->name, has_value ? required_argument : no_argument, NULL,
				FIRST_LONG + (int)parser->bindings.count };
	CAIRN_TRY(cairn_vec_push(&parser->longs, known));
	char *field = (char *)parser->call.settings + group->offset + option->offset;
	return cairn_vec_push(&parser->bindings, (struct binding){ option, field });
}

static struct cairn_error *bind_options(struct parser *parser)
{
	const struct cli_command *command = parser->command;
	parser->call.settings = calloc(1, command->settings_size + 1);
	if (!parser->call.settings)
		return cairn_error_no_memory();
	if (command->defaults)
		memcpy(parser->call.settings, command->defaults, command->settings_size);
	cairn_text_printf(&parser->letters, "-:h");
	CLI_EACH_GROUP(group, command)
		for (const struct cli_option *option = group->options; option->name; option++)
			CAIRN_TRY(bind_option(parser, group, option));
	CAIRN_TRY(cairn_vec_push(&parser->longs, (struct option){ "help", no_argument, NULL, 'h' }));
	CAIRN_TRY(cairn_vec_push(&parser->longs, (struct option){ 0 }));
	return cairn_text_error(&parser->letters);
}

static struct cairn_error *set_choice(const struct cli_option *option, const char *value, unsigned *field)
{
	CAIRN_SCOPED(cairn_text) choices = { 0 };
	for (unsigned i = 0; option->choices[i]; i++) {
		if (!*option->choices[i])
			continue;
		*field = i;
		if (strcmp(option->choices[i], value) == 0)
			return NULL;
		const char *separator = !choices.bytes.count ? "" : option->choices[i + 1] ? ", " : " or ";
		cairn_text_printf(&choices, "%s%s", separator, option->choices[i]);
	}
	return cairn_error_new(CAIRN_ERROR_USAGE, "--%s takes %s, not '%s'", option->name, cairn_text_get(&choices),
			       value);
}

static struct cairn_error *set_number(const struct cli_option *option, const char *value, void *field)
{
	char *end;
	errno = 0;
	if (option->kind == CLI_COUNT)
		*(uint64_t *)field = strtoull(value, &end, 10);
	else
		*(double *)field = strtod(value, &end);
	if (end == value || *end || errno || !strchr("0123456789.", *value))
		return cairn_error_new(CAIRN_ERROR_USAGE, "--%s takes a %snumber of 0 or more, not '%s'", option->name,
				       option->kind == CLI_COUNT ? "whole " : "", value);
	return NULL;
}

static struct cairn_error *set_field(struct parser *parser, const struct binding *binding, const char *value)
{
	switch (binding->option->kind) {
	case CLI_FLAG:
		*(bool *)binding->field = true;
		return NULL;
	case CLI_TEXT:
		*(const char **)binding->field = value;
		return NULL;
	case CLI_TEXTS:
		return cairn_vec_push((cairn_texts *)binding->field, value);
	case CLI_MARK:
		*(size_t *)binding->field = parser->operands.count;
		return NULL;
	case CLI_CHOICE:
		return set_choice(binding->option, value, binding->field);
	default:
		return set_number(binding->option, value, binding->field);
	}
}

/* The option for which getopt gave @code, or NULL. */
static const struct binding *find_binding(const struct parser *parser, int code)
{
	CAIRN_VEC_EACH(binding, &parser->bindings)
		if (code == FIRST_LONG + (binding - parser->bindings.items) ||
		    (code && code == binding->option->letter))
			return binding;
	return NULL;
}

static struct cairn_error *refuse(const struct parser *parser, int code, const char *argument)
{
	const char *command = parser->command->name;
	const struct binding *meant = find_binding(parser, optopt);
	if (meant)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--%s %s", meant->option->name,
				       code == ':' ? "needs a value" : "takes no value");
	if (optopt && optopt != 'h')
		return cairn_error_new(CAIRN_ERROR_USAGE, "%s has no option -%c: see `cairn %s --help`", command,
				       optopt, command);
	CAIRN_AUTO_FREE char *name = strndup(argument + 2, strcspn(argument + 2, "="));
	if (!name)
		return cairn_error_no_memory();
	struct cairn_guess guess = { .typed = name };
	CAIRN_VEC_EACH(known, &parser->longs)
		if (known->name)
			cairn_guess_offer(&guess, known->name);
	if (guess.best)
		return cairn_error_new(CAIRN_ERROR_USAGE, "%s has no option --%s: did you mean --%s?", command, name,
				       guess.best);
	return cairn_error_new(CAIRN_ERROR_USAGE, "%s has no option --%s: see `cairn %s --help`", command, name,
			       command);
}

/* Sets *@rest to the first argument that is left for the operands. */
static struct cairn_error *parse_options(struct parser *parser, int argc, char **argv, int *rest)
{
	opterr = 0;
	optind = 0;
	for (*rest = 1; !parser->wants_help; *rest = optind) {
		int code = getopt_long(argc, argv, cairn_text_get(&parser->letters), parser->longs.items, NULL);
		const struct binding *binding = find_binding(parser, code);
		if (code == -1) {
			if (*rest < argc)
				parser->call.dashes = parser->operands.count;
			*rest = optind;
			break;
		}
		if (code == OPERAND && parser->command->parsing == CLI_OPTIONS_FIRST)
			break;
		if (code == OPERAND)
			CAIRN_TRY(cairn_vec_push(&parser->operands, optarg));
		else if (binding)
			CAIRN_TRY(set_field(parser, binding, optarg));
		else if (code == 'h')
			parser->wants_help = true;
		else
			return refuse(parser, code, argv[optind - 1]);
	}
	return NULL;
}

struct cairn_error *cli_run(const struct cli_command *command, int argc, char **argv, int *status)
{
	CAIRN_SCOPED(parser) parser = { .command = command,
					.call = { .dashes = SIZE_MAX, .argc = argc, .argv = argv } };
	CAIRN_TRY(bind_options(&parser));
	int rest = 1;
	if (command->parsing == CLI_UNPARSED)
		parser.wants_help = argc > 1 && strcmp(argv[1], "--help") == 0;
	else
		CAIRN_TRY(parse_options(&parser, argc, argv, &rest));
	*status = 0;
	if (parser.wants_help) {
		cli_print_help(stdout, command);
		return NULL;
	}
	for (; rest < argc; rest++)
		CAIRN_TRY(cairn_vec_push(&parser.operands, argv[rest]));
	parser.call.operand_count = parser.operands.count;
	CAIRN_TRY(cairn_vec_push(&parser.operands, NULL));
	parser.call.operands = parser.operands.items;
	CAIRN_TRY(command->run(&parser.call));
	*status = parser.call.status;
	return NULL;
}
