#include "record/scout.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "record/files.h"

#define QUEUE_MEGABYTES 64
/* For each stretch of time in which unused copies are let go of. */
#define COPY_BUDGET ((size_t)256 << 20)
#define BUDGET_NS (2 * CAIRN_FILE_LIFE_SECONDS * CAIRN_NS_PER_SECOND)
/* How soon to look again at a thread that has only just blocked. */
#define PEEK_DELAY_MS 3

void cairn_scout_give(struct cairn_scout *scout, const struct perf_event_header *record)
{
	void *copy = cairn_queue_reserve(&scout->errands, record->size);
	if (!copy)
		return;
	cairn_queue_commit(&scout->errands, memcpy(copy, record, record->size));
	scout->errands_given++;
}

void cairn_scout_send(struct cairn_scout *scout, uint64_t time)
{
	scout->given_until = time;
	if (scout->errands_done < scout->errands_given || cairn_queue_runs_cold(scout->samples))
		cairn_worker_wake(&scout->worker);
}

uint64_t cairn_scout_time(const struct cairn_scout *scout)
{
	uint64_t given_until = scout->given_until, given = scout->errands_given;
	return scout->errands_done >= given ? given_until : scout->done_until;
}

static void open_file(struct cairn_scout *scout, const struct cairn_map_record *map)
{
	struct cairn_file_record *file = cairn_queue_reserve(&scout->findings, sizeof(*file));
	uint64_t time = cairn_record_origin(&map->header).time;
	int fd = file ? cairn_mapped_file_open(&scout->opened_files, map, time) : -1;
	if (fd < 0)
		return;
	if (!scout->budget_time || time > scout->budget_time + BUDGET_NS) {
		scout->copy_budget = COPY_BUDGET;
		scout->budget_time = time;
	}
	fd = cairn_mapped_file_protect(fd, map->path, &scout->copy_budget);
	*file = (struct cairn_file_record){ { .type = CAIRN_RECORD_FILE, .size = sizeof(*file) },
					    cairn_mapped_file_key(map),
					    fd };
	cairn_queue_commit(&scout->findings, &file->header);
}

static void follow_switch(struct cairn_scout *scout, const struct perf_event_header *record)
{
	struct cairn_origin origin = cairn_record_origin(record);
	unsigned kind = record->misc & (PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	if (origin.task.tid > 0)
		cairn_peeker_note(&scout->peeker, origin.task, origin.time, kind == PERF_RECORD_MISC_SWITCH_OUT);
}

void cairn_scout_run(struct cairn_scout *scout)
{
	uint64_t until = scout->given_until, done = 0;
	for (const struct perf_event_header *record; (record = cairn_queue_next(&scout->errands)); done++) {
		if (record->type == PERF_RECORD_MMAP2)
			open_file(scout, (const struct cairn_map_record *)record);
		else
			follow_switch(scout, record);
	}
	cairn_queue_release(&scout->errands, UINT64_MAX);
	cairn_peeker_run(&scout->peeker, &scout->findings, cairn_clock_ns(CLOCK_MONOTONIC));
	scout->done_until = until;
	scout->errands_done += done;
}

static void run(void *context)
{
	struct cairn_scout *scout = context;
	struct pollfd wake = { scout->worker.wake_fd, POLLIN };
	for (eventfd_t ignored; !scout->worker.stopping; eventfd_read(wake.fd, &ignored)) {
		cairn_scout_run(scout);
		if (cairn_queue_runs_cold(scout->samples))
			cairn_queue_warm(scout->samples);
		else
			poll(&wake, 1, scout->peeker.threads.count ? PEEK_DELAY_MS : -1);
	}
}

struct cairn_error *cairn_scout_start(struct cairn_scout *scout, struct cairn_queue *samples, size_t stack_size)
{
	scout->samples = samples;
	scout->peeker.stack_size = stack_size;
	CAIRN_TRY(cairn_queue_init(&scout->errands, QUEUE_MEGABYTES));
	CAIRN_TRY(cairn_queue_init(&scout->findings, QUEUE_MEGABYTES));
	return cairn_worker_start(&scout->worker, "cairn-scout", run, scout);
}

void cairn_scout_stop(struct cairn_scout *scout)
{
	cairn_worker_stop(&scout->worker);
}

void cairn_scout_clear(struct cairn_scout *scout)
{
	cairn_scout_stop(scout);
	for (const struct perf_event_header *record; (record = cairn_queue_next(&scout->findings));)
		if (record->type == CAIRN_RECORD_FILE)
			close((int)((const struct cairn_file_record *)record)->fd);
	cairn_queue_clear(&scout->findings);
	cairn_queue_clear(&scout->errands);
	cairn_map_clear(&scout->opened_files);
	cairn_peeker_clear(&scout->peeker);
}
