#include "tui/top.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "cli/sampling.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "tui/terminal.h"

#define MIN_INTERVAL 0.05

struct settings {
	struct cli_sampling_settings sampling;
	struct cli_view_settings view;
	double interval, threshold;
	enum tui_view screen;
	bool accumulate, skiplink, addresses, offsets;
};

#define FIELD(name) offsetof(struct settings, name)

static const char *const screens[] = { "top", "paths", "functions", "tree", "flame", "code", "threads", NULL };

static const struct cli_option options[] = {
	{ "screen", 0, CLI_CHOICE, FIELD(screen), "NAME", "start here", screens },
	{ "interval", 0, CLI_REAL, FIELD(interval), "SECS", "time between refreshes (default: 1)" },
	{ "accumulate", 0, CLI_FLAG, FIELD(accumulate), NULL, "keep all samples, not only those of the last interval" },
	{ "threshold", 0, CLI_REAL, FIELD(threshold), "PCT", "the least share that top and paths show (default: 0.5)" },
	{ "skiplink", 0, CLI_FLAG, FIELD(skiplink), NULL, "in paths, a dot for each function with little self cost" },
	{ "addresses", 0, CLI_FLAG, FIELD(addresses), NULL, "count each sampled address by itself" },
	{ "offsets", 0, CLI_FLAG, FIELD(offsets), NULL, "the same, named by its offset in the function" },
	{ "output", 'o', CLI_TEXT, FIELD(view.output), "FILE", "write plain frames here instead of showing screens" },
	{ NULL },
};

struct top {
	const struct settings *settings;
	struct tui_options options;
	struct cairn_load_options load;
	struct cli_sampling sampling;
	struct tui_feed feed;
	struct cairn_text title;
	FILE *output; // of -o
};

static void top_clear(struct top *top)
{
	tui_feed_clear(&top->feed);
	cli_sampling_clear(&top->sampling);
	cairn_text_clear(&top->title);
	if (top->output)
		fclose(top->output);
}

static void add_title(struct top *top, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		cairn_text_printf(&top->title, "%s%s", top->title.bytes.count ? " " : "", words[i]);
}

/* Frames are written in place, so that the file can be followed as it grows. */
static struct cairn_error *show(struct top *top, struct cairn_profile *profile)
{
	const char *path = top->settings->view.output;
	if (path && strcmp(path, "-") != 0 && !(top->options.frames = top->output = fopen(path, "we"))) {
		cairn_profile_free(profile);
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write %s", path);
	}
	top->options.title = cairn_text_get(&top->title);
	CAIRN_TRY(tui_run(&top->options, profile, profile ? NULL : &top->feed));
	if (top->output && ferror(top->output))
		return cairn_error_new(CAIRN_ERROR_WRITE, "cannot write all frames to %s", path);
	tui_feed_stop(&top->feed);
	return CAIRN_MOVE(top->feed.error);
}

static struct cairn_error *show_recording(struct top *top, struct cli_call *call)
{
	const struct cli_sampling_settings *sampling = &top->settings->sampling;
	struct cairn_session_options *session = &top->sampling.options;
	CAIRN_TRY(cli_sampling_init(&top->sampling, sampling, call->operands));
	session->detail = top->load.detail;
	top->options.search.sysroot = NULL; // $SYSROOT is about some other machine
	session->search = top->options.search;
	session->target.streams = !top->options.frames         ? CAIRN_STREAMS_NULL
				  : top->settings->view.output ? CAIRN_STREAMS_INHERITED
							       : CAIRN_STREAMS_OUTPUT_TO_ERROR;
	if (sampling->all || sampling->pids.count)
		cairn_text_printf(&top->title, "%s", sampling->all ? "whole system" : "pid");
	add_title(top, sampling->pids.items, sampling->pids.count);
	add_title(top, call->operands, call->operand_count);
#if CAIRN_CAN_RECORD
	tui_catch_signals();
	struct cairn_error *err = tui_feed_record(&top->feed, session);
	if (err)
		return cli_failed_to_start(
			call, &(struct cairn_command){ .ended = top->feed.status, .status = top->feed.status }, err);
#endif
	CAIRN_TRY(show(top, NULL));
	call->status = top->feed.status;
	return NULL;
}

static bool is_stream(const char *path)
{
	struct stat status;
	int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
	return result == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static struct cairn_error *show_stream(struct top *top, const char *path)
{
	if (strcmp(path, "-") != 0) {
		CAIRN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
		if (fd < 0 || dup2(fd, STDIN_FILENO) < 0)
			return cairn_error_errno(errno == EACCES ? CAIRN_ERROR_PERMISSION : CAIRN_ERROR_NO_INPUT, "%s",
						 path);
	}
	// Until it sends something, the other end may need the terminal, as ssh does for a password.
	poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, -1);
	tui_catch_signals();
	CAIRN_TRY(tui_feed_stream(&top->feed, &top->load));
	return show(top, NULL);
}

static struct cairn_error *show_files(struct top *top, const char *const *paths, size_t count)
{
	const struct cli_sampling_settings *sampling = &top->settings->sampling;
	if (sampling->all || sampling->wall || sampling->frequency || sampling->period || sampling->stack_size)
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "-a, -F, -n, --wall and --stack-size are for sampling, not for a file: "
				       "put -- before a command");
	struct cli_view_settings view = top->settings->view;
	view.filter.pids = sampling->pids;
	view.filter.cpus = sampling->cpus;
	view.filter.events = sampling->events;
	top->options.filter = view.filter;
	CAIRN_TRY(cairn_filter_check(&view.filter));
	for (size_t i = 0; i < CAIRN_MAX(count, 1); i++) {
		const char *path = count ? paths[i] : CLI_DEFAULT_PROFILE;
		CAIRN_TRY(cli_refuse_overwriting(view.output, path));
		add_title(top, (const char *[]){ strcmp(path, "-") == 0 ? "standard input" : cairn_base_name(path) },
			  1);
	}
	if (count == 1 && is_stream(paths[0]))
		return show_stream(top, paths[0]);
	struct cairn_profile *profile;
	CAIRN_TRY(cli_load(&view, CAIRN_DETAIL_ADDRESS, paths, count, &profile));
	if (!top->options.frames)
		tui_catch_signals();
	return show(top, profile);
}

static struct cairn_error *start(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	CAIRN_SCOPED(top) top = { settings, .feed.interval = cli_deadline(0, settings->interval) };
	CAIRN_TRY(cli_load_options(&settings->view, CAIRN_DETAIL_ADDRESS, &top.load));
	top.options = (struct tui_options){
		.filter = settings->view.filter,
		.shape = settings->view.shape,
		.search = top.load.search,
		.source_maps = settings->view.source_maps,
		.view = settings->screen,
		.leaves = settings->offsets     ? CAIRN_LEAVES_BY_OFFSET
			  : settings->addresses ? CAIRN_LEAVES_BY_ADDRESS
						: CAIRN_LEAVES_BY_FUNCTION,
		.threshold = settings->threshold,
		.skiplink = settings->skiplink,
		.accumulate = settings->accumulate,
		.style = cli_style(stdout),
		.frames = settings->view.output || !tui_has_terminal() ? stdout : NULL,
		.warn = cli_warn,
	};
	if (top.options.frames && settings->screen > TUI_PATHS)
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "--screen %s needs a terminal: plain frames show top or paths",
				       screens[settings->screen]);
	bool has_command = call->dashes < call->operand_count;
	if (has_command && call->dashes)
		return cairn_error_new(CAIRN_ERROR_USAGE, "top shows a file or a command, not both");
	if (has_command || (!call->operand_count && (settings->sampling.all || settings->sampling.pids.count)))
		return show_recording(&top, call);
	return show_files(&top, call->operands, call->operand_count);
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	if (settings->interval < MIN_INTERVAL)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--interval takes at least %g seconds", MIN_INTERVAL);
	if (settings->threshold > 100)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--threshold takes a percentage up to 100");
	struct cairn_error *err = start(call);
	tui_obey_signal();
	return err;
}

const struct cli_command cli_top = {
	.name = "top",
	.operands = "[FILE... | -p PIDS | -a | -- COMMAND...]",
	.summary = "explore a profile, a stream or a running system in the terminal",
	.description = "Hot functions and call paths, callers and descendants, call trees, a flame graph and annotated "
		       "code; ? lists the keys. With a FILE, -p, -c and -e choose among its samples. When the output "
		       "is not a terminal, plain frames are printed.",
	.examples = {
		{ "cairn top", "explore profile.cairn" },
		{ "cairn top -p 1234", "what a running process does, second by second" },
		{ "cairn top --accumulate --wall -- ./app", "where a command runs and waits, from its start" },
		{ "ssh router pmcstat -S cycles -O /dev/stdout | cairn top --sysroot router -", "another machine, live" },
	},
	.groups = {
		{ "Options", options },
		{ "What to sample", cli_target_options, FIELD(sampling) },
		{ "How to sample", cli_sampling_options, FIELD(sampling) },
		{ "Which samples", cli_filter_options, FIELD(view) },
		{ "How stacks are shown", cli_shape_options, FIELD(view) },
		{ "Where files are", cli_search_options, FIELD(view) },
	},
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .interval = 1, .threshold = 0.5 },
	.run = run,
};
