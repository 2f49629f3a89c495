#include "cli/sampling.h"

#include "cli/terminal.h"

#define FIELD(name) offsetof(struct cli_sampling_settings, name)
/* Thirty years, which still fits in nanoseconds. */
#define MAX_SECONDS 1e9

const struct cli_option cli_target_options[] = {
	{ "pids", 'p', CLI_TEXTS, FIELD(pids), "LIST", "these running processes, with their threads and new children" },
	{ "all", 'a', CLI_FLAG, FIELD(all), NULL, "the whole system" },
	{ "cpus", 'c', CLI_TEXTS, FIELD(cpus), "LIST", "only on these CPUs, such as 0,4-7" },
	{ NULL },
};

const struct cli_option cli_sampling_options[] = {
	{ "events", 'e', CLI_TEXTS, FIELD(events), "LIST",
	  "sample these events (default: cycles, or cpu-clock without hardware counters)" },
	{ "frequency", 'F', CLI_COUNT, FIELD(frequency), "HZ", "samples a second (default: 997)" },
	{ "period", 'n', CLI_COUNT, FIELD(period), "N", "instead, a sample every N events, or nanoseconds of a clock" },
	{ "wall", 0, CLI_FLAG, FIELD(wall), NULL, "also measure elapsed time, to see where threads wait" },
	{ "stack-size", 0, CLI_COUNT, FIELD(stack_size), "BYTES",
	  "how much stack each sample copies (default: 32768; at most 65528)" },
	{ NULL },
};

/* Sets *@list to NULL if there are no @texts. */
static struct cairn_error *join(const cairn_texts *texts, struct cairn_text *joined, const char **list)
{
	CAIRN_VEC_EACH(text, texts)
		cairn_text_printf(joined, "%s%s", text == texts->items ? "" : ",", *text);
	*list = texts->count ? cairn_text_get(joined) : NULL;
	return cairn_text_error(joined);
}

struct cairn_error *cli_sampling_init(struct cli_sampling *sampling, const struct cli_sampling_settings *settings,
				      const char *const *command)
{
	if (!CAIRN_CAN_RECORD)
		return cli_cannot_record(NULL);
	struct cairn_session_options *options = &sampling->options;
	*options = (struct cairn_session_options){
		.target = { .command = command && *command ? (char *const *)command : NULL, .all = settings->all },
		.frequency = settings->frequency,
		.period = settings->period,
		.stack_size = settings->stack_size,
		.wall = settings->wall,
	};
	CAIRN_TRY(join(&settings->pids, &sampling->pids, &options->target.pids));
	CAIRN_TRY(join(&settings->cpus, &sampling->cpus, &options->target.cpus));
	return join(&settings->events, &sampling->events, &options->events);
}

void cli_sampling_clear(struct cli_sampling *sampling)
{
	cairn_text_clear(&sampling->pids);
	cairn_text_clear(&sampling->cpus);
	cairn_text_clear(&sampling->events);
}

int64_t cli_deadline(int64_t start, double seconds)
{
	return seconds > 0 ? start + (int64_t)(CAIRN_MIN(seconds, MAX_SECONDS) * CAIRN_NS_PER_SECOND) : 0;
}

struct cairn_error *cli_failed_to_start(struct cli_call *call, const struct cairn_command *command,
					struct cairn_error *err)
{
	if (!command || !command->ended)
		return err;
	cli_print_error(err);
	cairn_error_free(err);
	call->status = command->status;
	return NULL;
}

struct cairn_error *cli_cannot_record(struct cli_call *call __attribute__((unused)))
{
	return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
			       "this build of cairn only reads profiles: measuring needs Linux's perf_event_open");
}
