/* FreeBSD's pmcstat(8): what measures or is interactive becomes a command line of another command. */
#include <strings.h>
#include <sys/stat.h>

#include "cli/pmcstat/request.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "record/by_name.h"

/* A command line under construction. */
struct line {
	cairn_texts words;
	struct cairn_text events, pids;
};

static void line_clear(struct line *line)
{
	cairn_vec_clear(&line->words);
	cairn_text_clear(&line->events);
	cairn_text_clear(&line->pids);
}

static struct cairn_error *add_flag(struct line *line, const char *word, bool wanted)
{
	return wanted ? cairn_vec_push(&line->words, word) : NULL;
}

/* Adds nothing if @value is NULL. */
static struct cairn_error *add_option(struct line *line, const char *option, const char *value)
{
	CAIRN_TRY(add_flag(line, option, value));
	return add_flag(line, value, value);
}

static struct cairn_error *run_line(struct line *line, int *status)
{
	const struct cli_command *command;
	CAIRN_TRY(cli_find_command(line->words.items[0], &command));
	CAIRN_TRY(cairn_vec_push(&line->words, NULL));
	return cli_run(command, (int)line->words.count - 1, (char **)line->words.items, status);
}

/* FreeBSD's aliases, software events and qualifiers. Vendors' names are the same on both systems. */
static const char *linux_name(const char *name, size_t length)
{
	static const char *const aliases[][2] = {
		{ "usr", "u" },
		{ "os", "k" },
		{ "unhalted-cycles", "cycles" },
		{ "branch-mispredicts", "branch-misses" },
		{ "dc-misses", "L1-dcache-load-misses" },
		{ "ic-misses", "L1-icache-load-misses" },
		{ "clock.hard", "cpu-clock" },
		{ "clock.prof", "cpu-clock" },
		{ "clock.stat", "cpu-clock" },
		{ "page_fault.all", "page-faults" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(aliases); i++)
		if (strlen(aliases[i][0]) == length && strncasecmp(name, aliases[i][0], length) == 0)
			return aliases[i][1];
	return NULL;
}

/* FreeBSD puts a comma before each qualifier of an event, where Linux has a colon. */
static void add_event(struct cairn_text *events, const char *spec)
{
	cairn_text_printf(events, "%s", events->bytes.count ? "," : "");
	for (const char *part = spec;; part++) {
		size_t length = strcspn(part, ",");
		const char *alias = linux_name(part, length);
		cairn_text_printf(events, "%s", part == spec ? "" : ":");
		cairn_text_add(events, alias ?: part, alias ? strlen(alias) : length);
		if (!*(part += length))
			return;
	}
}

/* Add the pid that @spec is, or those of the processes whose names it matches. */
static struct cairn_error *add_target(struct line *line, const char *spec)
{
	if (*spec && !spec[strspn(spec, "0123456789")]) {
		cairn_text_printf(&line->pids, "%s%s", line->pids.bytes.count ? "," : "", spec);
		return NULL;
	}
#if CAIRN_CAN_RECORD
	CAIRN_AUTO_VEC cairn_ids pids = { 0 };
	CAIRN_TRY(cairn_error_wrap(cairn_processes_by_name(spec, &pids), "-t"));
	CAIRN_VEC_EACH(pid, &pids)
		cairn_text_printf(&line->pids, "%s%u", line->pids.bytes.count ? "," : "", *pid);
#endif
	return NULL;
}

/* Add what is measured, which ends the line. */
static struct cairn_error *add_measurement(struct line *line, const struct pmcstat_request *request)
{
	CAIRN_VEC_EACH(event, &request->events)
		add_event(&line->events, *event);
	CAIRN_TRY(cairn_text_error(&line->events));
	CAIRN_TRY(add_option(line, "--events", cairn_text_get(&line->events)));
	CAIRN_VEC_EACH(target, &request->targets)
		CAIRN_TRY(add_target(line, *target));
	CAIRN_TRY(cairn_text_error(&line->pids));
	CAIRN_TRY(add_option(line, "--pids", line->pids.bytes.count ? cairn_text_get(&line->pids) : NULL));
	CAIRN_TRY(add_flag(line, "--all", request->measure == 'S' || request->measure == 's'));
	CAIRN_TRY(add_option(line, "--cpus", request->cpus));
	CAIRN_TRY(add_option(line, "--period", request->rate));
	CAIRN_TRY(add_option(line, "--duration", request->duration));
	CAIRN_TRY(add_flag(line, "--", *request->command));
	for (const char *const *word = request->command; *word; word++)
		CAIRN_TRY(add_flag(line, *word, true));
	return NULL;
}

static struct cairn_error *run_top(const struct pmcstat_request *request, int *status)
{
	CAIRN_SCOPED(line) line = { 0 };
	CAIRN_TRY(add_flag(&line, "top", true));
	CAIRN_TRY(add_option(&line, "--interval", request->interval));
	CAIRN_TRY(add_option(&line, "--threshold", request->threshold));
	CAIRN_TRY(add_flag(&line, "--skiplink", request->skiplink));
	CAIRN_TRY(add_flag(&line, "--addresses", request->leaves == CAIRN_LEAVES_BY_ADDRESS));
	CAIRN_TRY(add_flag(&line, "--offsets", request->leaves == CAIRN_LEAVES_BY_OFFSET));
	CAIRN_TRY(add_option(&line, "--output", request->text_output));
	CAIRN_TRY(add_option(&line, "--lwps", request->thread));
	if (!request->log) {
		CAIRN_TRY(add_measurement(&line, request));
		return run_line(&line, status);
	}
	CAIRN_TRY(add_option(&line, "--cpus", request->cpus));
	CAIRN_TRY(add_option(&line, "--sysroot", request->root));
	CAIRN_TRY(add_option(&line, "--kernel-dir", request->kernel_dir));
	CAIRN_TRY(add_option(&line, "--debug-dir", pmcstat_own_kernel_dir(request)));
	CAIRN_TRY(add_flag(&line, request->log, true));
	return run_line(&line, status);
}

static struct cairn_error *run_stat(const struct pmcstat_request *request, int *status)
{
	CAIRN_SCOPED(line) line = { 0 };
	CAIRN_TRY(add_flag(&line, "stat", true));
	CAIRN_TRY(add_option(&line, "--output", request->text_output));
	CAIRN_TRY(add_measurement(&line, request));
	if (request->interval && request->verbosity)
		cli_note("counts are printed once, at the end, and not every -w seconds");
	return run_line(&line, status);
}

static struct cairn_error *run_record(const struct pmcstat_request *request, int *status)
{
	CAIRN_SCOPED(line) line = { 0 };
	const char *path = request->recording ?: CLI_DEFAULT_PROFILE;
	CAIRN_TRY(add_flag(&line, "record", true));
	CAIRN_TRY(add_option(&line, "--output", path));
	CAIRN_TRY(add_flag(&line, "--quiet", request->report || !request->verbosity));
	CAIRN_TRY(add_measurement(&line, request));
	if (request->no_chains && !request->report && request->verbosity)
		cli_note("stacks are recorded even with -N: -z 1 leaves them out of a report");

	// A command that cannot start leaves an earlier profile in place, which must not be reported as its own.
	struct stat before = { 0 }, after;
	stat(path, &before);
	CAIRN_TRY(run_line(&line, status));
	bool is_new = stat(path, &after) == 0 && (after.st_ino != before.st_ino || after.st_dev != before.st_dev);
	return request->report && is_new ? pmcstat_report(request, path) : NULL;
}

static struct cairn_error *run(struct cli_call *call)
{
	CAIRN_SCOPED(pmcstat_request) request = { 0 };
	CAIRN_TRY(pmcstat_request_init(&request, call));
	if (request.report == 'T')
		return run_top(&request, &call->status);
	if (request.log)
		return pmcstat_report(&request, request.log);
	return pmcstat_samples(&request) ? run_record(&request, &call->status) : run_stat(&request, &call->status);
}

const struct cli_command cli_pmcstat = {
	.name = "pmcstat",
	.operands = "OPTIONS [COMMAND...]",
	.summary = "the options of FreeBSD's pmcstat(8), for any profile",
	.description = "Installed under the name pmcstat, the program is this command. A FILE of - is standard input, or the text output.\n"
		"\n"
		"Reading:\n"
		"  -R FILE     read this profile; without a report, list the records of a hwpmc log\n"
		"  -r DIR      a copy of the recorded machine's files\n"
		"  -k DIR      the directory of its kernel and modules\n"
		"  -c CPUS     only samples from these CPUs\n"
		"  -i TID      only samples of this thread\n"
		"\n"
		"Reports, one in each run:\n"
		"  -G FILE     the tree of callers; -A or -I keeps each sampled address apart\n"
		"  -F FILE     a Callgrind file\n"
		"  -m FILE     each sample's address and function\n"
		"  -a FILE     each sample's stack, with files and lines\n"
		"  -g          gprof files, under -D DIR; -e for 64-bit cells, -M FILE to list them\n"
		"  -T          top, every -w SECS; -f threshold=PERCENT, -f skiplink=1\n"
		"  -z N        frames of each sample for -G and -g (default: all)\n"
		"  -o FILE     the text output; -q leaves out the statistics, -v adds those that are 0\n"
		"\n"
		"Measuring:\n"
		"  -P, -S EVENT  sample the command or -t PID|REGEX, or the whole system, into -O FILE\n"
		"  -p, -s EVENT  count instead\n"
		"  -n N          events between samples\n"
		"  -l SECS       stop after this long\n"
		"  -d, -N        accepted: children are always followed, and stacks recorded",
	.examples = {
		{ "cairn pmcstat -R out.pmc -r /mnt/router -G graph.txt", "the callers in a log from another machine" },
		{ "cairn pmcstat -R perf.data -F callgrind.out", "any other profile works too" },
		{ "cairn pmcstat -P cycles -O app.cairn ./app", "the same as cairn record -e cycles -o app.cairn -- ./app" },
	},
	.parsing = CLI_UNPARSED,
	.run = run,
};
