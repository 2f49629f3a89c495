#include "record/peek.h"

#include <errno.h>
#include <sys/uio.h>

#include "base/clock.h"
#include "record/procfs.h"

/* Most waits are shorter than this, and over before a look would pay. */
#define MIN_WAIT_NS 2000000
/* Mapped files are not opened meanwhile. */
#define MAX_RUN_NS 2000000
#define MAX_STACK_SIZE ((CAIRN_PEEK_ROOM - sizeof(struct cairn_peek_record) - sizeof(struct cairn_origin)) & ~7UL)

void cairn_peeker_note(struct cairn_peeker *peeker, struct cairn_task task, uint64_t time, bool blocked)
{
	struct cairn_sleeper seen = { task, time, blocked };
	uint32_t index = cairn_map_get(&peeker->index, (uint32_t)task.tid);
	if (index != CAIRN_NONE) {
		if (time >= peeker->threads.items[index].time)
			peeker->threads.items[index] = seen;
		return;
	}
	// Without memory, the wait is reported as having no stack.
	CAIRN_AUTO(cairn_error) err = cairn_vec_reserve(&peeker->threads, peeker->threads.count + 1);
	if (!err && !(err = cairn_map_put(&peeker->index, (uint32_t)task.tid, (uint32_t)peeker->threads.count)))
		peeker->threads.items[peeker->threads.count++] = seen;
}

static void forget(struct cairn_peeker *peeker, size_t index)
{
	struct cairn_sleeper *thread = &peeker->threads.items[index];
	int32_t tid = thread->task.tid;
	*thread = peeker->threads.items[--peeker->threads.count];
	cairn_map_swap_out(&peeker->index, (uint32_t)tid, (uint32_t)thread->task.tid);
}

void cairn_peeker_run(struct cairn_peeker *peeker, struct cairn_queue *queue, uint64_t now)
{
	for (size_t i = peeker->threads.count; i--;) {
		const struct cairn_sleeper *thread = &peeker->threads.items[i];
		if (thread->blocked) {
			if (thread->time + MIN_WAIT_NS > now)
				continue;
			struct cairn_peek_record *record = cairn_queue_reserve(queue, CAIRN_PEEK_ROOM);
			if (!record)
				return;
			if (cairn_peek(thread->task, peeker->stack_size, record))
				cairn_queue_commit(queue, &record->header);
		}
		bool peeked = thread->blocked;
		forget(peeker, i);
		if (peeked && (uint64_t)cairn_clock_ns(CLOCK_MONOTONIC) > now + MAX_RUN_NS)
			return;
	}
}

void cairn_peeker_clear(struct cairn_peeker *peeker)
{
	cairn_vec_clear(&peeker->threads);
	cairn_map_clear(&peeker->index);
}

/* The line is "running", or numbers of which the last two are the stack pointer and program counter. */
static bool parse_registers(char *line, uint64_t registers[2])
{
	for (size_t i = 2; i--;) {
		char *space = strrchr(line, ' ');
		if (!space)
			return false;
		registers[i] = strtoull(space + 1, NULL, 16);
		*space = '\0';
	}
	return registers[0] != 0; // a kernel thread has none
}

/* Returns 0 or an errno. */
static int read_thread(struct cairn_task task, size_t stack_size, struct cairn_peek_record *record)
{
	char line[256];
	if (!cairn_proc_read(line, sizeof(line), "/proc/%d/task/%d/syscall", task.pid, task.tid))
		return errno;
	if (!parse_registers(line, record->registers))
		return EAGAIN;
	// The copy ends early, without an error, at the top of the stack.
	struct iovec here = { record->stack, CAIRN_MIN(stack_size, MAX_STACK_SIZE) };
	struct iovec there = { (void *)(uintptr_t)record->registers[0], here.iov_len };
	ssize_t size = process_vm_readv(task.tid, &here, 1, &there, 1, 0);
	if (size < 0)
		return errno;
	record->stack_size = (uint64_t)size & ~7UL;
	return 0;
}

bool cairn_peek(struct cairn_task task, size_t stack_size, struct cairn_peek_record *record)
{
	*record = (struct cairn_peek_record){ .began = cairn_clock_ns(CLOCK_MONOTONIC) };
	int reason = read_thread(task, stack_size, record);
	if (reason && reason != EPERM && reason != EACCES && reason != ENOSYS)
		return false;
	record->refusal = reason;
	struct cairn_origin origin = { task, cairn_clock_ns(CLOCK_MONOTONIC) };
	memcpy(record->stack + record->stack_size, &origin, sizeof(origin));
	record->header = (struct perf_event_header){ .type = CAIRN_RECORD_PEEK,
						     .size = sizeof(*record) + record->stack_size + sizeof(origin) };
	return true;
}
