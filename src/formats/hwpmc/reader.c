/* Following a log's records: its clock, its processes and threads, and what it says about the machine. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/hwpmc/hwpmc.h"
#include "formats/hwpmc/names.h"
#include "formats/hwpmc/runs.h"
#include "formats/hwpmc/state.h"

/* The log's first moment on the profile's clock, on which 0 means "before the recording". */
#define START_TIME CAIRN_NS_PER_SECOND
#define LATEST_TIME 4e18

/* How long after their end processes and mappings are kept. An idle CPU holds back its records for a long time. */
#define KEPT_IN_ORDER (10 * CAIRN_NS_PER_SECOND)
#define KEPT_LIVE (600 * CAIRN_NS_PER_SECOND)
#define RECORDS_BETWEEN_SWEEPS (1 << 16)

enum process_state {
	NAMED,
	EXITED,
};

struct reader {
	struct cairn_hwpmc_state state;
	struct cairn_hwpmc_log log;
	double ns_per_tick;
	bool trusts_file_order; // rather than timestamps
	uint64_t kept, latest;
	uint64_t records, unknown_records, drops;
	struct cairn_map processes; // enum process_state by pid, once it has a name
	struct cairn_map thread_owners; // pids by thread id
};

static void reader_clear(struct reader *reader)
{
	struct cairn_hwpmc_state *state = &reader->state;
	cairn_ingest_free(state->ingest);
	cairn_table_clear(&state->kinds);
	cairn_vec_clear(&state->counters);
	cairn_map_clear(&state->counter_index);
	cairn_map_clear(&state->twins);
	cairn_strings_clear(&state->event_names);
	cairn_map_clear(&state->name_uses);
	cairn_vec_clear(&state->files);
	cairn_map_clear(&state->file_index);
	cairn_vec_clear(&state->chain);
	cairn_map_clear(&state->ibs_attributes);
	cairn_map_clear(&reader->processes);
	cairn_map_clear(&reader->thread_owners);
}

static void set_time(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	uint64_t ticks = record->timestamp - CAIRN_MIN(record->timestamp, reader->log.first_timestamp);
	double elapsed = (double)ticks * reader->ns_per_tick;
	uint64_t time = START_TIME + (uint64_t)CAIRN_MIN(elapsed, LATEST_TIME);
	// A nanosecond for each change keeps it apart from the samples before it.
	if (reader->trusts_file_order)
		time = CAIRN_MAX(time, reader->latest + (record->type != CAIRN_HWPMC_CALLCHAIN));
	reader->state.time = time;
	reader->latest = CAIRN_MAX(reader->latest, time);
}

static struct cairn_span last_part(struct cairn_span path)
{
	size_t start = path.length;
	while (start && path.text[start - 1] != '/')
		start--;
	return (struct cairn_span){ path.text + start, path.length - start };
}

static struct cairn_task process(int32_t pid)
{
	return (struct cairn_task){ pid, CAIRN_NO_PID };
}

static struct cairn_error *mark_named(struct reader *reader, int32_t pid)
{
	return cairn_map_put(&reader->processes, (uint32_t)pid, NAMED);
}

static struct cairn_error *name_process(struct reader *reader, int32_t pid, struct cairn_span name, bool is_kernel)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	cairn_text_printf(&text, is_kernel ? "[%.*s]" : "%.*s", (int)name.length, name.text);
	CAIRN_TRY(cairn_text_error(&text));
	CAIRN_TRY(mark_named(reader, pid));
	return cairn_ingest_name(reader->state.ingest, reader->state.time, process(pid),
				 (struct cairn_span){ cairn_text_get(&text), text.bytes.count });
}

/* A process that the log does not name is called after its first mapping, which is its program. */
static struct cairn_error *map_in(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	if (record->pid != CAIRN_KERNEL_PID && cairn_map_get(&reader->processes, (uint32_t)record->pid) == CAIRN_NONE)
		CAIRN_TRY(name_process(reader, record->pid, last_part(record->text), false));
	return cairn_hwpmc_map_in(&reader->state, record);
}

static struct cairn_error *exec(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	struct cairn_hwpmc_state *state = &reader->state;
	CAIRN_TRY(mark_named(reader, record->pid));
	CAIRN_TRY(cairn_ingest_exec(state->ingest, state->time, process(record->pid), last_part(record->text)));
	return cairn_hwpmc_map_program(state, record);
}

/* After a fork this only names the child. If the fork was lost, the pid's last holder must not pass for it. */
static struct cairn_error *create_process(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	struct cairn_hwpmc_state *state = &reader->state;
	if (cairn_map_get(&reader->processes, (uint32_t)record->pid) == EXITED)
		CAIRN_TRY(cairn_ingest_exec(state->ingest, state->time, process(record->pid), record->text));
	return name_process(reader, record->pid, record->text, record->flags & CAIRN_HWPMC_KERNEL_PROCESS);
}

static struct cairn_error *create_thread(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	struct cairn_hwpmc_state *state = &reader->state;
	struct cairn_task thread = { record->pid, record->tid };
	if (record->pid < 0)
		return NULL;
	CAIRN_TRY(cairn_map_put(&reader->thread_owners, (uint32_t)thread.tid, (uint32_t)thread.pid));
	CAIRN_TRY(cairn_ingest_fork(state->ingest, state->time, process(thread.pid), thread));
	return record->text.length ? cairn_ingest_name(state->ingest, state->time, thread, record->text) : NULL;
}

static void end_thread(struct reader *reader, int32_t tid)
{
	uint32_t pid = cairn_map_get(&reader->thread_owners, (uint32_t)tid);
	if (pid == CAIRN_NONE)
		return;
	cairn_ingest_exit(reader->state.ingest, reader->state.time, (struct cairn_task){ (int32_t)pid, tid });
	cairn_map_remove(&reader->thread_owners, (uint32_t)tid);
}

static struct cairn_error *apply_change(struct reader *reader, const struct cairn_hwpmc_record *record)
{
	struct cairn_hwpmc_state *state = &reader->state;
	switch (record->type) {
	case CAIRN_HWPMC_ALLOCATE:
	case CAIRN_HWPMC_ALLOCATE_SOFTWARE:
		return cairn_hwpmc_allocate(state, record);
	case CAIRN_HWPMC_ATTACH:
		return name_process(reader, record->pid, last_part(record->text), false);
	case CAIRN_HWPMC_PROC_CREATE:
		return create_process(reader, record);
	case CAIRN_HWPMC_PROCEXEC:
		return exec(reader, record);
	case CAIRN_HWPMC_PROCFORK:
		CAIRN_TRY(mark_named(reader, record->child));
		return cairn_ingest_fork(state->ingest, state->time, process(record->pid), process(record->child));
	case CAIRN_HWPMC_MAP_IN:
		return map_in(reader, record);
	case CAIRN_HWPMC_MAP_OUT:
		return cairn_ingest_unmap(state->ingest, state->time, record->pid, record->first, record->second);
	case CAIRN_HWPMC_THR_CREATE:
		return create_thread(reader, record);
	case CAIRN_HWPMC_THR_EXIT:
		end_thread(reader, record->tid);
		return NULL;
	case CAIRN_HWPMC_PROCEXIT:
	case CAIRN_HWPMC_SYSEXIT:
		cairn_ingest_exit(state->ingest, state->time, process(record->pid));
		return cairn_map_put(&reader->processes, (uint32_t)record->pid, EXITED);
	default: // CLOSELOG too: other CPUs' buffers follow it
		reader->unknown_records += record->type == CAIRN_HWPMC_UNKNOWN;
		reader->drops += record->type == CAIRN_HWPMC_DROPNOTIFY;
		return NULL;
	}
}

static struct cairn_error *apply(void *context, const struct cairn_hwpmc_record *record)
{
	struct reader *reader = context;
	set_time(reader, record);
	if (++reader->records % RECORDS_BETWEEN_SWEEPS == 0 && reader->state.time > reader->kept)
		cairn_ingest_forget(reader->state.ingest, reader->state.time - reader->kept);
	if (CAIRN_LIKELY(record->type == CAIRN_HWPMC_CALLCHAIN))
		return cairn_hwpmc_sample(&reader->state, record);
	return apply_change(reader, record);
}

static struct cairn_error *describe_machine(const struct cairn_hwpmc_log *log, struct cairn_profile *profile)
{
	char layout[sizeof("255.255, 64-bit little-endian, times in whole seconds")];
	snprintf(layout, sizeof(layout), "%u.%u, %s-bit %s-endian%s", log->version >> 24, log->version >> 16 & 0xff,
		 log->width == 8 ? "64" : "32", log->big_endian ? "big" : "little",
		 log->layout == CAIRN_HWPMC_V3 ? ", times in whole seconds" : "");
	const char *const facts[][2] = {
		{ CAIRN_FACT_OS, "FreeBSD" },
		{ CAIRN_FACT_KERNEL, log->release },
		{ CAIRN_FACT_ARCH, cairn_hwpmc_arch(log) },
		{ CAIRN_FACT_CPU, *log->cpu_model ? log->cpu_model : cairn_hwpmc_cpu_name(log->cpu_type) },
		{ "cpu id", log->cpu_id },
		{ "log version", layout },
	};
	for (size_t i = 0; i < CAIRN_COUNT(facts); i++)
		CAIRN_TRY(cairn_profile_set_fact(profile, facts[i][0], facts[i][1] ?: ""));
	profile->start_time = START_TIME;
	profile->start_unix_ns = log->start_unix_ns;
	return NULL;
}

static struct cairn_error *start(struct reader *reader, const struct cairn_import *import)
{
	const struct cairn_hwpmc_log *log = &reader->log;
	CAIRN_TRY(describe_machine(log, import->profile));
	reader->state =
		(struct cairn_hwpmc_state){ log, import->options, import->profile, .has_times = log->frequency };
	reader->ns_per_tick = log->frequency ? 1e9 / (double)log->frequency : 1;
	reader->trusts_file_order = log->layout == CAIRN_HWPMC_V3;
	reader->kept = KEPT_IN_ORDER;

	struct cairn_ingest_options options = {
		.detail = import->options->detail,
		.no_inline = import->options->no_inline,
		.search = import->options->search,
		.in_background = !import->options->live,
		.reports_process_exits = true,
	};
	cairn_freebsd_search(&options.search);
	CAIRN_TRY(cairn_ingest_new(import->profile, &options, &reader->state.ingest));
	return name_process(reader, 0, (struct cairn_span){ "kernel", strlen("kernel") }, true);
}

static struct cairn_error *read_sorted(struct reader *reader, const struct cairn_import *import, bool *cut_short)
{
	CAIRN_SCOPED(cairn_hwpmc_runs) runs = { 0 };
	CAIRN_TRY(cairn_hwpmc_runs_init(&runs, &reader->log, import->source, &import->options->watcher));
	if (runs.out_of_step) {
		reader->trusts_file_order = true;
		reader->state.has_times = false;
		CAIRN_TRY(cairn_profile_warn(
			import->profile, "the CPUs' clocks are not in step, so samples near an exec or unmap may be "
					 "misplaced: record on one CPU (pmcstat -c)"));
	}
	CAIRN_TRY(cairn_hwpmc_runs_merge(&runs, &(struct cairn_hwpmc_visitor){ apply, reader }));
	*cut_short = runs.cut_short;
	return NULL;
}

static struct cairn_error *note_count(struct cairn_profile *profile, const char *key, uint64_t count)
{
	char text[sizeof("18446744073709551615")];
	snprintf(text, sizeof(text), "%" PRIu64, count);
	return count ? cairn_profile_set_fact(profile, key, text) : NULL;
}

static struct cairn_error *finish(struct reader *reader)
{
	struct cairn_profile *profile = reader->state.profile;
	CAIRN_TRY(cairn_ingest_finish(reader->state.ingest));
	CAIRN_TRY(note_count(profile, CAIRN_HWPMC_FACT_EXECS_FOUND, reader->state.execs_found));
	CAIRN_TRY(note_count(profile, CAIRN_HWPMC_FACT_EXECS_MISSING, reader->state.execs_missing));
	if (reader->unknown_records)
		CAIRN_TRY(cairn_profile_warn(profile,
					     "%" PRIu64
					     " of the log's records are of unknown types and were skipped: a "
					     "newer cairn may read them",
					     reader->unknown_records));
	if (reader->drops)
		CAIRN_TRY(cairn_profile_warn(profile, "the kernel dropped an unknown number of records: sample less "
						      "often, or raise kern.hwpmc.nbuffers_pcpu"));
	if (reader->log.width_is_guess && profile->samples.count)
		CAIRN_TRY(cairn_profile_warn(profile, "the log starts with no mapping, so its addresses are taken to "
						      "have 64 bits: use the log from its start"));
	return cairn_hwpmc_check_event_names(&reader->state);
}

static struct cairn_error *read_hwpmc(const struct cairn_import *import)
{
	CAIRN_SCOPED(reader) reader = { 0 };
	CAIRN_TRY(cairn_hwpmc_open(import->source, &reader.log));
	CAIRN_TRY(start(&reader, import));
	bool cut_short = false, is_live = import->options->live && cairn_source_is_stream(import->source);
	if (is_live)
		reader.kept = KEPT_LIVE;
	if (is_live || reader.trusts_file_order)
		CAIRN_TRY(cairn_hwpmc_each(&reader.log, import->source, &(struct cairn_hwpmc_visitor){ apply, &reader },
					   &cut_short));
	else
		CAIRN_TRY(read_sorted(&reader, import, &cut_short));
	cairn_profile_count(import->profile, CAIRN_COUNTER_CUT_SHORT, cut_short);
	return finish(&reader);
}

const struct cairn_reader cairn_hwpmc_reader = {
	.format = "hwpmc",
	.has_magic = true,
	.live = true,
	.detect = cairn_hwpmc_detect,
	.read = read_hwpmc,
};
