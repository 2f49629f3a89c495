#include "record/drain.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "record/files.h"

/* Short enough to open a program's files before it ends; with peeks, to see each wait of 10 ms. */
#define INTERVAL_MS 20
#define PEEK_INTERVAL_MS 5
/* The kernel reads the clock a little before it publishes a record. */
#define PUBLISHING_NS 5000000
#define URGENT_BACKLOG ((size_t)8 << 20)
#define WORD sizeof(uint64_t)

/* Where the size of the stack copy lies in the sample at @position. */
static size_t stack_offset(const struct cairn_drain *drain, const struct cairn_ring *ring, uint64_t position)
{
	size_t offset =
		sizeof(struct cairn_sample_record) + (drain->layout->sample_type & PERF_SAMPLE_PERIOD ? WORD : 0);
	offset += WORD + WORD * cairn_ring_word(ring, position + offset); // the call chain
	bool has_registers = cairn_ring_word(ring, position + offset) != PERF_SAMPLE_REGS_ABI_NONE;
	return offset + WORD + (has_registers ? WORD * __builtin_popcountll(drain->layout->sample_regs_user) : 0);
}

/* The kernel always sets aside room for a whole copy of the stack. Take only the part that it filled. */
static void copy_record(const struct cairn_drain *drain, const struct cairn_ring *ring, uint64_t position, size_t size,
			struct perf_event_header *record)
{
	cairn_ring_copy(ring, position, record, sizeof(*record));
	bool has_stack = record->type == PERF_RECORD_SAMPLE && (drain->layout->sample_type & PERF_SAMPLE_STACK_USER);
	size_t offset = has_stack ? stack_offset(drain, ring, position) : size;
	if (offset + 2 * WORD >= size) {
		cairn_ring_copy(ring, position, record, size);
		return;
	}
	uint64_t used =
		CAIRN_MIN(cairn_ring_word(ring, position + size - WORD), size - offset - 2 * WORD) & ~(WORD - 1);
	cairn_ring_copy(ring, position, record, offset + WORD + used);
	uint64_t *stack = (uint64_t *)record + offset / WORD;
	stack[0] = stack[1 + used / WORD] = used;
	record->size = offset + WORD + used + (used ? WORD : 0);
}

static void open_mapped_file(struct cairn_drain *drain, const struct cairn_map_record *map)
{
	uint64_t key = cairn_mapped_file_key(map);
	int fd = cairn_mapped_file_open(&drain->opened_files, map);
	if (fd < 0)
		return;
	// Room for this was reserved with the mapping.
	struct cairn_file_record *file = (void *)((const uint8_t *)map + map->header.size);
	*file = (struct cairn_file_record){ { .type = CAIRN_RECORD_FILE, .size = sizeof(*file) }, key, fd };
	cairn_queue_commit(&drain->queue, &file->header);
}

static void note_switch(struct cairn_drain *drain, const struct perf_event_header *record)
{
	struct cairn_origin origin = cairn_record_origin(record);
	unsigned kind = record->misc & (PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	if (origin.task.tid > 0)
		cairn_peeker_note(&drain->peeker, origin.task, origin.time, kind == PERF_RECORD_MISC_SWITCH_OUT);
}

static bool drain_ring(struct cairn_drain *drain, const struct cairn_ring *ring)
{
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t tail = ring->control->data_tail; tail != head;) {
		struct perf_event_header header;
		cairn_ring_copy(ring, tail, &header, sizeof(header));
		struct perf_event_header *record =
			cairn_queue_reserve(&drain->queue, header.size + sizeof(struct cairn_file_record));
		if (!record)
			return false;
		copy_record(drain, ring, tail, header.size, record);
		tail += header.size;
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
		cairn_queue_commit(&drain->queue, record);
		if (header.type == PERF_RECORD_MMAP2)
			open_mapped_file(drain, (const struct cairn_map_record *)record);
		else if (drain->peeks && cairn_record_is_switch(record))
			note_switch(drain, record);
	}
	return true;
}

bool cairn_drain_once(struct cairn_drain *drain)
{
	uint64_t now = cairn_clock_ns(CLOCK_MONOTONIC);
	bool emptied = true;
	CAIRN_VEC_EACH(ring, drain->rings)
		emptied &= drain_ring(drain, ring);
	if (drain->peeks)
		cairn_peeker_run(&drain->peeker, &drain->queue, cairn_clock_ns(CLOCK_MONOTONIC));
	// Time moves on even when the queue is full, or the reader could never make room.
	drain->drained = now - PUBLISHING_NS;
	return emptied;
}

/*
 * Among hundreds of busy threads, an ordinary one waits longer for its turn than the rings last. Anyone may ask for
 * a short time slice, which from Linux 6.12 on brings that turn forward; a higher priority takes privilege.
 */
static void ask_for_prompt_turns(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline, period;
	} request = { .size = sizeof(request), .policy = SCHED_OTHER, .nice = PRIO_MIN, .slice_ns = 100000 };
	if (syscall(SYS_sched_setattr, 0, &request, 0) == 0)
		return;
	request.nice = getpriority(PRIO_PROCESS, 0);
	syscall(SYS_sched_setattr, 0, &request, 0);
}

static void *run(void *context)
{
	struct cairn_drain *drain = context;
	pthread_setname_np(pthread_self(), "cairn-drain");
	ask_for_prompt_turns();
	while (!drain->waits[0].revents) {
		cairn_drain_once(drain);
		if (cairn_queue_backlog(&drain->queue) >= URGENT_BACKLOG)
			eventfd_write(drain->backlog_fd, 1);
		poll(drain->waits, 1 + drain->rings->count, drain->peeks ? PEEK_INTERVAL_MS : INTERVAL_MS);
	}
	return NULL;
}

struct cairn_error *cairn_drain_start(struct cairn_drain *drain)
{
	CAIRN_TRY(cairn_queue_init(&drain->queue));
	CAIRN_TRY_ALLOC(drain->waits, 1 + drain->rings->count);
	drain->peeker.stack_size = drain->layout->sample_stack_user;
	drain->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (drain->stop_fd < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start a thread");
	for (size_t i = 0; i <= drain->rings->count; i++)
		drain->waits[i] = (struct pollfd){ i ? drain->rings->items[i - 1].fd : drain->stop_fd, POLLIN };

	// Signals are for the caller's threads.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int reason = pthread_create(&drain->thread, NULL, run, drain);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	drain->running = !reason;
	if (!reason)
		return NULL;
	close(drain->stop_fd);
	errno = reason;
	return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot start a thread");
}

void cairn_drain_stop(struct cairn_drain *drain)
{
	if (!drain->running)
		return;
	eventfd_write(drain->stop_fd, 1);
	pthread_join(drain->thread, NULL);
	close(drain->stop_fd);
	drain->running = false;
}

void cairn_drain_clear(struct cairn_drain *drain)
{
	cairn_drain_stop(drain);
	for (const struct perf_event_header *record;
	     drain->queue.reading && (record = cairn_queue_next(&drain->queue));)
		if (record->type == CAIRN_RECORD_FILE)
			close((int)((const struct cairn_file_record *)record)->fd);
	cairn_queue_clear(&drain->queue);
	cairn_map_clear(&drain->opened_files);
	cairn_peeker_clear(&drain->peeker);
	free(CAIRN_MOVE(drain->waits));
}
