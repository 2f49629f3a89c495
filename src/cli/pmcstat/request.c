#include "cli/pmcstat/request.h"

#include <errno.h>
#include <getopt.h>

#include "cli/terminal.h"

#define LETTERS "+:ACD:EF:G:ILM:NO:P:R:S:TUWa:c:def:gi:k:l:m:n:o:p:qr:s:t:u:vw:z:"
#define REFUSE(...) cairn_error_new(CAIRN_ERROR_USAGE, __VA_ARGS__)

/* What is settled only once all options are known. */
struct parser {
	struct pmcstat_request *request;
	const char *next_rate; // for the counters named from here on
	bool next_has_no_chains;
	bool has_listing, has_graph; // -m or -a; -g, -G or -F
};

static struct cairn_error *refuse_option(int letter)
{
	static const struct {
		char letter;
		const char *instead;
	} refused[] = {
		{ 'C', "`cairn stat` prints totals at the end" },
		{ 'E', "`cairn report --group-by process` gives each process's share of a recording" },
		{ 'W', "`cairn record --wall` follows context switches" },
		{ 'U', "leave it out, since `cairn record` always adds the user stack to kernel samples" },
		{ 'L', "`cairn list` names this machine's events" },
		{ 'u', "`cairn list NAME` describes the matching events" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(refused); i++)
		if (refused[i].letter == letter)
			return REFUSE("pmcstat -%c is not supported: %s", letter, refused[i].instead);
	if (letter == '-')
		return REFUSE(
			"pmcstat has no long options: they belong to cairn's own commands, which `cairn --help` lists");
	return REFUSE("pmcstat has no option -%c: see `cairn pmcstat --help`", letter);
}

static struct cairn_error *check_whole(int letter, const char *value, uint64_t least, uint64_t *number)
{
	char *end;
	errno = 0;
	*number = strtoull(value, &end, 10);
	if (*value < '0' || *value > '9' || *end || errno || *number < least)
		return REFUSE("-%c takes a whole number%s, not '%s'", letter, least ? " above 0" : "", value);
	return NULL;
}

static struct cairn_error *check_real(const char *option, const char *value, bool may_be_zero)
{
	char *end;
	double number = strtod(value, &end);
	if (end == value || *end || !strchr("0123456789.", *value) || !(number > 0 || may_be_zero))
		return REFUSE("%s takes a number%s, not '%s'", option, may_be_zero ? "" : " above 0", value);
	return NULL;
}

static struct cairn_error *set_report_option(struct pmcstat_request *request, const char *value)
{
	if (cairn_starts_with(value, "threshold=")) {
		request->threshold = strchr(value, '=') + 1;
		return check_real("-f threshold=", request->threshold, true);
	}
	if (strcmp(value, "skiplink=0") != 0 && strcmp(value, "skiplink=1") != 0)
		return REFUSE("-f takes threshold=PERCENT or skiplink=0|1, not '%s'", value);
	request->skiplink = cairn_ends_with(value, "1");
	return NULL;
}

static void set_report(struct parser *parser, int letter, const char *file)
{
	struct pmcstat_request *request = parser->request;
	parser->has_listing |= letter == 'm' || letter == 'a';
	parser->has_graph |= letter == 'g' || letter == 'G' || letter == 'F';
	if (request->report && request->report != letter && !(parser->has_listing && parser->has_graph))
		cli_note("one run makes one report, so -%c replaces -%c", letter, request->report);
	request->report = (char)letter;
	request->report_file = file;
}

static struct cairn_error *add_counter(struct parser *parser, int letter, const char *event)
{
	struct pmcstat_request *request = parser->request;
	if (request->measure && request->measure != letter)
		return REFUSE("-%c and -%c cannot be mixed: run one `cairn record` or `cairn stat` for each",
			      request->measure, letter);
	request->measure = (char)letter;
	bool differs = strcmp(request->rate ?: "", parser->next_rate ?: "") != 0 ||
		       request->no_chains != parser->next_has_no_chains;
	if (request->events.count && differs && pmcstat_samples(request))
		return REFUSE("`cairn record` samples all its events alike: put -n and -N before the first -%c",
			      letter);
	request->rate = parser->next_rate;
	request->no_chains = parser->next_has_no_chains;
	return cairn_vec_push(&request->events, event);
}

/* The field that an option only stores its value in, or NULL. */
static const char **plain_field(struct pmcstat_request *request, int letter)
{
	const struct {
		char letter;
		const char **field;
	} fields[] = {
		{ 'R', &request->log },       { 'o', &request->text_output }, { 'D', &request->directory },
		{ 'M', &request->map_file },  { 'r', &request->root },        { 'k', &request->kernel_dir },
		{ 'O', &request->recording },
	};
	for (size_t i = 0; i < CAIRN_COUNT(fields); i++)
		if (fields[i].letter == letter)
			return fields[i].field;
	return NULL;
}

static struct cairn_error *set_value(struct parser *parser, int letter, const char *value)
{
	struct pmcstat_request *request = parser->request;
	uint64_t number;
	switch (letter) {
	case 'c':
		request->cpus = strcmp(value, "*") == 0 ? NULL : value;
		if (request->cpus && (!*value || value[strspn(value, "0123456789,-")]))
			return REFUSE("-c takes CPU numbers separated by commas, or *, not '%s'", value);
		return NULL;
	case 'i':
		return check_whole(letter, request->thread = value, 0, &number);
	case 'n':
		return check_whole(letter, parser->next_rate = value, 1, &number);
	case 'z':
		CAIRN_TRY(check_whole(letter, value, 1, &number));
		request->depth = (uint32_t)CAIRN_MIN(number, UINT32_MAX);
		return NULL;
	case 'l':
		return check_real("-l", request->duration = value, false);
	case 'w':
		return check_real("-w", request->interval = value, false);
	case 'f':
		return set_report_option(request, value);
	case 't':
		return cairn_vec_push(&request->targets, value);
	default:
		return refuse_option(letter);
	}
}

static struct cairn_error *set_option(struct parser *parser, int letter, const char *value)
{
	struct pmcstat_request *request = parser->request;
	const char **field = plain_field(request, letter);
	if (field)
		*field = value;
	else if (strchr("GFmagT", letter))
		set_report(parser, letter, letter == 'g' || letter == 'T' ? NULL : value);
	else if (strchr("PSps", letter))
		return add_counter(parser, letter, value);
	else if (letter == 'A' || letter == 'I')
		request->leaves = letter == 'A' ? CAIRN_LEAVES_BY_ADDRESS : CAIRN_LEAVES_BY_OFFSET;
	else if (letter == 'q' || letter == 'v')
		request->verbosity = letter == 'q' ? 0 : request->verbosity + 1;
	else if (letter == 'e')
		request->wide_cells = true;
	else if (letter == 'N')
		parser->next_has_no_chains = !parser->next_has_no_chains;
	else if (letter != 'd') // children are always followed
		return set_value(parser, letter, value);
	return NULL;
}

/* pmcstat's own test for host:port. */
static bool is_endpoint(const char *name)
{
	return name && strchr(name, ':') && *name != '/' && *name != '.';
}

static struct cairn_error *check_endpoints(const struct pmcstat_request *request)
{
	if (is_endpoint(request->log) && access(request->log, F_OK) < 0)
		return REFUSE("cairn does not listen on %s: use a pipe, as in `nc -l PORT | cairn pmcstat -R - -T`",
			      request->log);
	if (is_endpoint(request->recording))
		return REFUSE(
			"cairn does not connect to %s: use a pipe, as in `cairn record -o - -a | nc HOST PORT`, or "
			"for a file of that name put ./ before it",
			request->recording);
	return NULL;
}

static struct cairn_error *check_source(const struct pmcstat_request *request)
{
	if (request->log) {
		if (request->measure || request->recording || request->targets.count || *request->command)
			return REFUSE("-R reads a profile, so it cannot go with -O, -t, an event or a command");
		return request->duration
			       ? REFUSE("-l limits a recording; for a part of a profile use `cairn callgraph --time`")
			       : NULL;
	}
	if (!request->measure)
		return REFUSE("name a profile with -R, or an event with -P, -S, -p or -s: see `cairn pmcstat --help`");
	bool is_system_wide = request->measure == 'S' || request->measure == 's';
	if (!is_system_wide && !request->targets.count && !*request->command)
		return REFUSE("-%c needs a command or -t", request->measure);
	if (is_system_wide && request->targets.count)
		return REFUSE("-t needs -P or -p, since -%c measures the whole system", request->measure);
	if (!pmcstat_samples(request) && (request->report || request->recording || request->rate))
		return REFUSE("-%c only counts: reports, -O and -n need the samples of -P or -S", request->measure);
	if (request->report == 'T' && (request->duration || request->recording))
		return REFUSE("-T cannot go with -l or -O");
	if (request->report && request->recording && strcmp(request->recording, "-") == 0)
		return REFUSE("a report needs -O to name a file");
	return NULL;
}

static struct cairn_error *check_report(const struct parser *parser)
{
	const struct pmcstat_request *request = parser->request;
	if (parser->has_listing && parser->has_graph)
		return REFUSE("-m and -a cannot go with -g, -G or -F: make one report in each run");
	if ((request->directory || request->wide_cells) && request->report != 'g')
		return REFUSE("-%c needs -g", request->directory ? 'D' : 'e');
	if (request->map_file && request->report != 'g' && (!request->log || request->report == 'T'))
		return REFUSE("-M needs -g, or -R without -T");
	return NULL;
}

struct cairn_error *pmcstat_request_init(struct pmcstat_request *request, const struct cli_call *call)
{
	struct parser parser = { request };
	CAIRN_AUTO_VEC cairn_texts argv = { 0 };
	CAIRN_TRY(cairn_vec_push(&argv, "pmcstat"));
	CAIRN_TRY(cairn_vec_append(&argv, call->operands, call->operand_count + 1));
	request->verbosity = 1;
	opterr = optind = 0;
	for (int letter; (letter = getopt((int)argv.count - 1, (char *const *)argv.items, LETTERS)) != -1;) {
		if (letter == ':' && optopt != 'u')
			return REFUSE("-%c needs a value", optopt);
		CAIRN_TRY(letter == '?' || letter == ':' ? refuse_option(optopt) : set_option(&parser, letter, optarg));
	}
	request->command = call->operands + CAIRN_MAX(optind, 1) - 1;
	// After the last event these would mean nothing on FreeBSD, which cannot be what was wanted.
	request->rate = request->rate ?: parser.next_rate;
	request->no_chains |= parser.next_has_no_chains;
	CAIRN_TRY(check_endpoints(request));
	CAIRN_TRY(check_source(request));
	return check_report(&parser);
}

void pmcstat_request_clear(struct pmcstat_request *request)
{
	cairn_vec_clear(&request->events);
	cairn_vec_clear(&request->targets);
}
