#include "base/clock.h"
#include "cli/sampling.h"
#include "cli/summary.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "record/output.h"
#include "record/supervisor.h"

/* Each step starts with cold caches, so long ones cost less. */
#define STEP_MS 250
/* Every second step. With the time that records take to arrive, a crash then loses less than the last second. */
#define FLUSH_NS (CAIRN_NS_PER_SECOND * 2 / 5)
#define MIN_ROTATE_SECONDS 0.1

struct settings {
	struct cli_sampling_settings sampling;
	struct cli_view_settings view; // only where debug files are
	const char *output;
	double duration, rotate;
	uint64_t keep;
	bool quiet;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
	{ "output", 'o', CLI_TEXT, FIELD(output), "FILE",
	  "write here (default: profile.cairn); an earlier one is kept as FILE.old" },
	{ "duration", 'd', CLI_REAL, FIELD(duration), "SECS", "stop after this long, and send a command SIGTERM" },
	{ "quiet", 'q', CLI_FLAG, FIELD(quiet), NULL, "print nothing but errors" },
	{ "rotate", 0, CLI_REAL, FIELD(rotate), "SECS", "write a file for each such period, into the folder of -o" },
	{ "keep", 0, CLI_COUNT, FIELD(keep), "N", "with --rotate, delete all but the newest N" },
	{ "debug-dir", 0, CLI_TEXTS, FIELD(view.debug_dirs), "DIR", "another place with debug files" },
	{ "debuginfod", 0, CLI_FLAG, FIELD(view.debuginfod), NULL,
	  "fetch debug files from the servers in $DEBUGINFOD_URLS" },
	{ NULL },
};

#if CAIRN_CAN_RECORD

struct recording {
	const struct settings *settings;
	struct cli_sampling sampling;
	struct cairn_supervisor supervisor;
	struct cairn_profile *profile;
	struct cairn_session *session;
	struct cairn_record_output output;
	struct cli_digest digest;
	uint64_t flushed; // the session's time at the last flush
	size_t finished_files;
};

static void recording_clear(struct recording *recording)
{
	cli_digest_clear(&recording->digest);
	cairn_record_output_clear(&recording->output);
	cairn_session_free(recording->session);
	cairn_profile_free(recording->profile);
	cairn_supervisor_clear(&recording->supervisor);
	cli_sampling_clear(&recording->sampling);
}

static struct cairn_error *check_settings(const struct settings *settings)
{
	if (settings->keep && settings->rotate == 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--keep needs --rotate");
	if (settings->rotate == 0)
		return NULL;
	if (!settings->output || strcmp(settings->output, "-") == 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--rotate needs a folder for its files: give -o DIR");
	if (settings->rotate < MIN_ROTATE_SECONDS)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--rotate takes at least %g seconds", MIN_ROTATE_SECONDS);
	return NULL;
}

static struct cairn_error *prepare(struct recording *recording, const char *const *command)
{
	const struct settings *settings = recording->settings;
	struct cairn_session_options *session = &recording->sampling.options;
	struct cairn_load_options load;
	CAIRN_TRY(check_settings(settings));
	CAIRN_TRY(cli_sampling_init(&recording->sampling, &settings->sampling, command));
	CAIRN_TRY(cli_load_options(&settings->view, CAIRN_DETAIL_ADDRESS, &load));
	session->detail = load.detail;
	session->search = load.search;
	session->search.sysroot = NULL; // $SYSROOT is about some other machine
	recording->output = (struct cairn_record_output){ settings->output ? settings->output : CLI_DEFAULT_PROFILE,
							  settings->rotate > 0, settings->keep };
	if (cairn_is_standard_output(recording->output.name))
		session->target.streams = CAIRN_STREAMS_OUTPUT_TO_ERROR;

	CAIRN_TRY(cairn_supervisor_init(&recording->supervisor));
	CAIRN_TRY(cairn_profile_new(&recording->profile));
	CAIRN_TRY(cairn_session_new(recording->profile, session, &recording->session));
	recording->supervisor.command = cairn_session_command(recording->session);
	return cairn_record_output_open(&recording->output);
}

static struct cairn_error *finish_file(struct recording *recording)
{
	const struct cairn_record_output *output = &recording->output;
	const struct cairn_session_options *session = &recording->sampling.options;
	CAIRN_TRY(cairn_session_name_late(recording->session));
	CAIRN_TRY(cairn_record_output_finish(&recording->output, recording->profile));
	CAIRN_TRY(cli_digest_take(&recording->digest, recording->profile));
	struct cli_summary summary = {
		.path = output->has_replaced ? output->name : output->path,
		.size = output->size,
		.shows_functions = !output->rotates,
		.shows_warnings = recording->finished_files++ == 0, // a service would log the same ones for ever
		.of_one_program = !session->wall && !session->target.all && !session->target.cpus,
	};
	return recording->settings->quiet ? NULL : cli_print_summary(&summary, &recording->digest, recording->profile);
}

static struct cairn_error *rotate(struct recording *recording, uint64_t boundary)
{
	struct cairn_profile *profile = recording->profile;
	CAIRN_TRY(finish_file(recording));
	cli_digest_clear(&recording->digest);
	CAIRN_TRY(cairn_profile_reset(profile));
	// The date is read again because it may have been set, or the machine may have slept.
	int64_t age = cairn_clock_ns(CLOCK_MONOTONIC) - (int64_t)boundary;
	profile->start_time = boundary;
	profile->start_unix_ns = cairn_clock_ns(CLOCK_REALTIME) - age;
	CAIRN_TRY(cairn_record_output_open(&recording->output));
	return cairn_record_output_begin(&recording->output, profile);
}

/* The end of the current period, unless the whole recording ends by then. */
static uint64_t next_boundary(const struct recording *recording)
{
	int64_t boundary = cli_deadline((int64_t)recording->profile->start_time, recording->settings->rotate);
	int64_t deadline = recording->supervisor.deadline;
	bool is_last = deadline && deadline - boundary < CAIRN_NS_PER_SECOND / 1000;
	return !boundary || is_last ? CAIRN_SESSION_NO_LIMIT : (uint64_t)boundary;
}

static struct cairn_error *step(struct recording *recording)
{
	uint64_t time;
	for (;;) {
		uint64_t boundary = next_boundary(recording);
		CAIRN_TRY(cairn_session_step(recording->session, boundary));
		time = cairn_session_time(recording->session);
		if (time < boundary)
			break;
		CAIRN_TRY(rotate(recording, boundary));
	}
	if (time < recording->flushed + FLUSH_NS)
		return NULL;
	recording->flushed = time;
	CAIRN_TRY(cairn_record_output_flush(&recording->output, recording->profile));
	return cli_digest_take(&recording->digest, recording->profile);
}

static struct cairn_error *record(struct recording *recording)
{
	struct cairn_session *session = recording->session;
	struct cairn_supervisor *supervisor = &recording->supervisor;
	recording->flushed = recording->profile->start_time;
	CAIRN_TRY(cairn_record_output_begin(&recording->output, recording->profile));
	if (!supervisor->command && !supervisor->deadline && !recording->settings->quiet && isatty(STDERR_FILENO))
		cli_note("recording; press Ctrl-C to stop");
	while (!cairn_session_has_ended(session) &&
	       cairn_supervisor_wait(supervisor, cairn_session_fd(session), STEP_MS))
		CAIRN_TRY(step(recording));
	if (recording->output.rotates) // a period may have ended during the last wait
		CAIRN_TRY(step(recording));
	CAIRN_TRY(cairn_session_stop(session));
	// What was sampled is safe even if the command takes its time.
	if (supervisor->command && !supervisor->command->ended)
		CAIRN_TRY(cairn_record_output_flush(&recording->output, recording->profile));
	cairn_supervisor_dismiss(supervisor);
	return finish_file(recording);
}

/* Our failure is no reason to end the command. */
static void outlast_failure(struct recording *recording)
{
	struct cairn_command *command = recording->supervisor.command;
	cairn_session_abandon(recording->session);
	while (command && !cairn_command_poll(command) &&
	       cairn_supervisor_wait(&recording->supervisor, command->exit_fd, STEP_MS))
		continue;
	cairn_supervisor_await(&recording->supervisor);
}

static struct cairn_error *run(struct cli_call *call)
{
	CAIRN_SCOPED(recording) recording = { call->settings };
	struct cairn_supervisor *supervisor = &recording.supervisor;
	CAIRN_TRY(prepare(&recording, call->operands));
	CAIRN_AUTO(cairn_error) err = cairn_session_start(recording.session);
	if (err)
		return cli_failed_to_start(call, supervisor->command, CAIRN_MOVE(err));
	supervisor->deadline = cli_deadline((int64_t)recording.profile->start_time, recording.settings->duration);
	if ((err = record(&recording))) {
		cli_print_error(err);
		clearerr(stdout); // or a failed write would be reported again at exit
		outlast_failure(&recording);
		call->status = err->kind;
		return NULL;
	}
	if (supervisor->command && !cairn_command_poll(supervisor->command) && !recording.settings->quiet)
		cli_note("the recording is complete; waiting for %s (pid %d) to end", supervisor->command->name,
			 supervisor->command->pid);
	call->status = cairn_supervisor_await(supervisor);
	cairn_supervisor_pass_on_interrupt(supervisor);
	return NULL;
}

#endif

const struct cli_command cli_record = {
	.name = "record",
	.operands = "[--] [COMMAND...]",
	.summary = "sample a command, running processes or the whole system",
	.description = "Stacks are unwound and named while recording, so the program needs no frame pointers and the "
		       "file opens anywhere. The command keeps its own input, output and exit status; the hottest "
		       "functions are printed on standard error.",
	.examples = {
		{ "cairn record -- ./app --size 100", "where the CPU time of a command and its children goes" },
		{ "cairn record -p 1234 -d 10", "ten seconds of a running process" },
		{ "cairn record --wall -- ./app", "where its threads wait, too" },
		{ "cairn record -a --rotate 60 --keep 120 -o profiles", "the last two hours of the whole system" },
	},
	.groups = {
		{ "Options", options },
		{ "What to record", cli_target_options, FIELD(sampling) },
		{ "How to sample", cli_sampling_options, FIELD(sampling) },
	},
	.parsing = CLI_OPTIONS_FIRST,
	.settings_size = sizeof(struct settings),
	.run = CLI_IF_CAN_RECORD(run),
};
