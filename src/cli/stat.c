#include <math.h>

#include "cli/sampling.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "record/counting.h"
#include "record/supervisor.h"
#include "views/grid.h"
#include "views/json.h"

/* Less than this is the slack between two readings of a clock, not taking turns. */
#define MIN_MISSED_PERCENT 0.1

struct settings {
	struct cli_sampling_settings sampling;
	struct cli_view_settings view; // only --json
	const char *output;
	double duration;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
	{ "events", 'e', CLI_TEXTS, FIELD(sampling.events), "LIST", "count these events (default: the usual ones)" },
	{ "duration", 'd', CLI_REAL, FIELD(duration), "SECS", "stop after this long, and send a command SIGTERM" },
	{ "output", 'o', CLI_TEXT, FIELD(output), "FILE", "write here instead of to standard output" },
	{ NULL },
};

#if CAIRN_CAN_RECORD

/* NAN if there is no such event, or it never counted. */
static double estimate_of(const struct cairn_counting *counting, const char *name)
{
	uint64_t estimate;
	CAIRN_VEC_EACH(count, &counting->counts)
		if (strcmp(count->name, name) == 0 && cairn_count_estimate(count, &estimate))
			return (double)estimate;
	return NAN;
}

/* Put @value in proportion to another event, or else to the elapsed time. */
static void describe(struct cairn_text *text, const struct cairn_counting *counting, const struct cairn_count *count,
		     double value)
{
	static const struct {
		const char *event, *per;
		double factor;
		const char *unit;
	} ratios[] = {
		{ "cycles", "task-clock", 1, " GHz" },
		{ "instructions", "cycles", 1, " per cycle" },
		{ "branch-misses", "branches", 100, "% of branches" },
		{ "cache-misses", "cache-references", 100, "% of references" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(ratios); i++) {
		double ratio = ratios[i].factor * value / estimate_of(counting, ratios[i].per);
		if (strcmp(count->name, ratios[i].event) == 0 && isfinite(ratio)) {
			cairn_text_printf(text, "%.2f%s", ratio, ratios[i].unit);
			return;
		}
	}
	double rate = value / (double)counting->elapsed_ns;
	if (count->is_clock)
		cairn_text_printf(text, "%.2f CPUs", rate);
	else
		cairn_text_printf(text, "%s a second", cairn_format_count(llround(rate * CAIRN_NS_PER_SECOND)).text);
}

static void add_row(struct cairn_grid *grid, struct cairn_text *text, const struct cairn_counting *counting,
		    const struct cairn_count *count)
{
	uint64_t value;
	bool counted = cairn_count_estimate(count, &value);
	struct cairn_number number = count->is_clock ? cairn_format_duration((double)value) : cairn_format_count(value);
	cairn_grid_add(grid, CAIRN_INK_BOLD, counted ? number.text : "-");
	cairn_grid_add(grid, CAIRN_INK_PLAIN, count->name);
	cairn_text_truncate(text, 0);
	if (counted)
		describe(text, counting, count, (double)value);
	cairn_grid_add(grid, CAIRN_INK_DIM, cairn_text_get(text));

	double share = count->enabled_ns ? cairn_percent((int64_t)count->running_ns, count->enabled_ns) : 100;
	cairn_text_truncate(text, 0);
	if (!counted)
		cairn_text_printf(text, "never got a counter");
	else if (100 - share >= MIN_MISSED_PERCENT)
		cairn_text_printf(text, "scaled from %.1f%% of the time", share);
	if (count->kernel_hidden)
		cairn_text_printf(text, "%suser mode only", text->bytes.count ? ", " : "");
	cairn_grid_add(grid, CAIRN_INK_YELLOW, cairn_text_get(text));
}

static struct cairn_error *write_text(FILE *out, const struct cairn_counting *counting)
{
	static const struct cairn_column columns[] = {
		{ "Count", .is_number = true }, { "Event" }, { "Rate" }, { "Note" }
	};
	CAIRN_SCOPED(cairn_page) page = { out, cli_style(out) };
	CAIRN_SCOPED(cairn_grid) grid = { &page, columns, CAIRN_COUNT(columns) };
	CAIRN_SCOPED(cairn_text) text = { 0 };
	CAIRN_VEC_EACH(count, &counting->counts)
		add_row(&grid, &text, counting, count);
	CAIRN_TRY(cairn_text_error(&text));
	CAIRN_TRY(cairn_grid_print(&grid));
	cairn_page_end_line(&page);
	cairn_page_printf(&page, CAIRN_INK_PLAIN, "%s elapsed, %s in user mode, %s in the kernel",
			  cairn_format_duration((double)counting->elapsed_ns).text,
			  cairn_format_duration((double)counting->used.user_ns).text,
			  cairn_format_duration((double)counting->used.kernel_ns).text);
	cairn_page_end_line(&page);
	return cairn_page_error(&page);
}

static struct cairn_error *write_json(FILE *out, const struct cairn_counting *counting)
{
	struct cairn_json json = { .out = out };
	cairn_json_open(&json, NULL, '{');
	cairn_json_integer(&json, "elapsed_ns", (int64_t)counting->elapsed_ns);
	cairn_json_integer(&json, "user_ns", (int64_t)counting->used.user_ns);
	cairn_json_integer(&json, "kernel_ns", (int64_t)counting->used.kernel_ns);
	cairn_json_open(&json, "events", '[');
	CAIRN_VEC_EACH(count, &counting->counts) {
		uint64_t value;
		bool counted = cairn_count_estimate(count, &value);
		cairn_json_open(&json, NULL, '{');
		cairn_json_string(&json, "name", count->name);
		cairn_json_string(&json, "unit", count->is_clock ? "nanoseconds" : "count");
		cairn_json_optional(&json, "count", counted, (int64_t)value);
		cairn_json_integer(&json, "raw_count", (int64_t)count->raw);
		cairn_json_integer(&json, "enabled_ns", (int64_t)count->enabled_ns);
		cairn_json_integer(&json, "running_ns", (int64_t)count->running_ns);
		cairn_json_bool(&json, "user_only", count->kernel_hidden);
		cairn_json_close(&json, '}');
	}
	cairn_json_close(&json, ']');
	return cairn_json_finish(&json);
}

/* The kernel's own accounts are good to a few ticks. */
#define TICKS_NS (CAIRN_NS_PER_SECOND / 20)

static bool lacks_children(const struct cairn_counting *counting)
{
	uint64_t known = counting->used.user_ns + counting->used.kernel_ns;
	CAIRN_VEC_EACH(count, &counting->counts)
		if (count->is_clock && counting->target.scope != CAIRN_SCOPE_SYSTEM &&
		    count->raw > 2 * known + TICKS_NS)
			return true;
	return false;
}

static struct cairn_error *report(const struct settings *settings, struct cairn_counting *counting,
				  struct cairn_output *output)
{
	CAIRN_TRY(settings->view.json ? write_json(output->file, counting) : write_text(output->file, counting));
	CAIRN_TRY(cairn_output_commit(output));
	if (lacks_children(counting))
		cli_note("the times in user mode and in the kernel leave out child processes that were not waited for; "
			 "the counts include them");
	if (counting->lacks_hardware)
		cli_note("this machine has no counters for the other usual events, such as cycles and branches");
	if (counting->lacks_permission)
		cli_note(
			"context switches and migrations happen in the kernel, which this user may not measure: run as "
			"root, or set kernel.perf_event_paranoid=1");
	return NULL;
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	CAIRN_SCOPED(cli_sampling) sampling = { 0 };
	CAIRN_SCOPED(cairn_supervisor) supervisor = { 0 };
	CAIRN_SCOPED(cairn_counting) counting = { 0 };
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cli_sampling_init(&sampling, &settings->sampling, call->operands));
	if (settings->view.json && cairn_is_standard_output(settings->output))
		sampling.options.target.streams = CAIRN_STREAMS_OUTPUT_TO_ERROR;
	CAIRN_TRY(cairn_supervisor_init(&supervisor));
	CAIRN_TRY(cairn_counting_init(&counting, &sampling.options.target, sampling.options.events));
	CAIRN_TRY(cairn_output_open(&output, settings->output));
	supervisor.command = counting.target.command.pid ? &counting.target.command : NULL;
	struct cairn_error *err = cairn_counting_start(&counting);
	if (err)
		return cli_failed_to_start(call, supervisor.command, err);

	supervisor.deadline = cli_deadline((int64_t)counting.start_time, settings->duration);
	int exit_fd = supervisor.command ? supervisor.command->exit_fd : -1;
	while (!cairn_target_poll(&counting.target) &&
	       cairn_supervisor_wait(&supervisor, exit_fd, CAIRN_SESSION_STEP_MS))
		continue;
	CAIRN_TRY(cairn_counting_stop(&counting));
	cairn_supervisor_dismiss(&supervisor);
	CAIRN_TRY(report(settings, &counting, &output));
	call->status = cairn_supervisor_await(&supervisor);
	cairn_supervisor_pass_on_interrupt(&supervisor);
	return NULL;
}

#endif

const struct cli_command cli_stat = {
	.name = "stat",
	.operands = "[--] [COMMAND...]",
	.summary = "count events of a command, running processes or the whole system",
	.description = "Where events must take turns at the CPU's counters, each count is scaled to the whole time. While "
		       "JSON goes to standard output, the command's own output goes to standard error.",
	.examples = {
		{ "cairn stat -- ./app", "CPU time, faults, cycles and instructions" },
		{ "cairn stat -e cache-misses,cache-references -p 1234 -d 5", "five seconds of a running process" },
	},
	.groups = {
		{ "Options", options },
		CLI_JSON_GROUP(struct settings),
		{ "What to count", cli_target_options, FIELD(sampling) },
	},
	.parsing = CLI_OPTIONS_FIRST,
	.settings_size = sizeof(struct settings),
	.run = CLI_IF_CAN_RECORD(run),
};
