#include "record/drain.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "base/clock.h"

/* Over 8 seconds of one CPU's samples with full copies of 32 KB, and far more with the usual stacks. */
#define QUEUE_MEGABYTES 256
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

static bool drain_ring(struct cairn_drain *drain, const struct cairn_ring *ring)
{
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t tail = ring->control->data_tail; tail != head;) {
		struct perf_event_header header;
		cairn_ring_copy(ring, tail, &header, sizeof(header));
		struct perf_event_header *record = cairn_queue_reserve(&drain->queue, header.size);
		if (!record)
			return false;
		copy_record(drain, ring, tail, header.size, record);
		tail += header.size;
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
		if (header.type == PERF_RECORD_MMAP2 || (drain->peeks && cairn_record_is_switch(record)))
			cairn_scout_give(&drain->scout, record);
		cairn_queue_commit(&drain->queue, record);
	}
	return true;
}

static bool drain_rings(struct cairn_drain *drain)
{
	uint64_t now = cairn_clock_ns(CLOCK_MONOTONIC);
	bool emptied = true;
	CAIRN_VEC_EACH(ring, drain->rings)
		emptied &= drain_ring(drain, ring);
	// Time moves on even when the queue is full, or the reader could never make room.
	cairn_scout_send(&drain->scout, now - PUBLISHING_NS);
	return emptied;
}

static void run(void *context)
{
	struct cairn_drain *drain = context;
	drain->waits[drain->rings->count] = (struct pollfd){ drain->worker.wake_fd, POLLIN };
	while (!drain->worker.stopping) {
		drain_rings(drain);
		if (cairn_queue_backlog(&drain->queue) >= URGENT_BACKLOG)
			eventfd_write(drain->backlog_fd, 1);
		poll(drain->waits, drain->rings->count + 1, drain->peeks ? PEEK_INTERVAL_MS : INTERVAL_MS);
	}
}

struct cairn_error *cairn_drain_start(struct cairn_drain *drain)
{
	CAIRN_TRY(cairn_queue_init(&drain->queue, QUEUE_MEGABYTES));
	CAIRN_TRY_ALLOC(drain->waits, drain->rings->count + 1);
	for (size_t i = 0; i < drain->rings->count; i++)
		drain->waits[i] = (struct pollfd){ drain->rings->items[i].fd, POLLIN };
	CAIRN_TRY(cairn_scout_start(&drain->scout, &drain->queue, drain->layout->sample_stack_user));
	return cairn_worker_start(&drain->worker, "cairn-drain", run, drain);
}

void cairn_drain_stop(struct cairn_drain *drain)
{
	cairn_worker_stop(&drain->worker);
	cairn_scout_stop(&drain->scout);
}

bool cairn_drain_rest(struct cairn_drain *drain)
{
	bool emptied = drain_rings(drain);
	cairn_scout_run(&drain->scout);
	return emptied;
}

void cairn_drain_clear(struct cairn_drain *drain)
{
	cairn_drain_stop(drain);
	cairn_scout_clear(&drain->scout);
	cairn_queue_clear(&drain->queue);
	free(CAIRN_MOVE(drain->waits));
}
