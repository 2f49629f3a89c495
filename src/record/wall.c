#include "record/wall.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "record/procfs.h"
#include "record/session.h"

#define SLICE_NS (CAIRN_NS_PER_SECOND / 10)
/* A thread that has been silent for this long may have ended while records were being lost. */
#define SILENCE_NS (2 * CAIRN_NS_PER_SECOND)

struct thread {
	struct cairn_task task;
	enum cairn_thread_state state; // never CAIRN_STATE_IDLE
	bool has_run; // until then its state is only what /proc said
	uint64_t since; // its time before this is in the profile, or in `unsampled`
	uint64_t unsampled; // running time that waits for a stack
	uint64_t last_seen;
	uint64_t ended; // 0 while it lives; it is kept a little longer, since a dying thread still switches
	uint64_t missing; // when it was found not to exist, or 0
	uint16_t cpu;

	uint64_t wait_began;
	cairn_words chain; // of the wait; empty if unknown
	bool truncated;

	/* Its own row of attributes, which says that it is idle until it runs after all. */
	uint32_t idle_row, idle_epoch;
};

struct cairn_wall {
	struct cairn_profile *profile;
	struct cairn_ingest *ingest;
	const struct cairn_unwind_cpu *cpu;
	uint16_t event;
	uint64_t period_ns;
	CAIRN_VEC(struct thread) threads;
	struct cairn_map index; // by tid
};

struct cairn_error *cairn_wall_new(struct cairn_perf_decoder *decoder, uint64_t period_ns, struct cairn_wall **out)
{
	struct cairn_profile *profile = decoder->profile;
	CAIRN_AUTO(cairn_wall) wall = NULL;
	CAIRN_TRY_ALLOC(wall, 1);
	*wall = (struct cairn_wall){ profile, decoder->ingest,
				     cairn_unwind_cpu_find(cairn_profile_fact(profile, CAIRN_FACT_ARCH)),
				     .period_ns = period_ns };
	// Rows are stretches of very different lengths, so their number means nothing.
	CAIRN_TRY(cairn_profile_event(profile, CAIRN_WALL_EVENT, "nanoseconds", CAIRN_EVENT_HAS_TIMES, &wall->event));
	profile->main_event = wall->event;
	*out = CAIRN_MOVE(wall);
	return NULL;
}

void cairn_wall_free(struct cairn_wall *wall)
{
	if (!wall)
		return;
	CAIRN_VEC_EACH(thread, &wall->threads)
		cairn_vec_clear(&thread->chain);
	cairn_vec_clear(&wall->threads);
	cairn_map_clear(&wall->index);
	free(wall);
}

static struct thread *find_thread(struct cairn_wall *wall, int32_t tid)
{
	uint32_t index = cairn_map_get(&wall->index, (uint32_t)tid);
	return index == CAIRN_NONE ? NULL : &wall->threads.items[index];
}

/* Replaces any earlier holder of the tid. */
static struct cairn_error *begin_thread(struct cairn_wall *wall, struct cairn_task task, uint64_t time,
					enum cairn_thread_state state, struct thread **out)
{
	if (!(*out = find_thread(wall, task.tid))) {
		CAIRN_TRY(cairn_vec_push(&wall->threads, (struct thread){ .task = task }));
		CAIRN_TRY(cairn_map_put(&wall->index, (uint32_t)task.tid, (uint32_t)wall->threads.count - 1));
		*out = cairn_vec_last(&wall->threads);
	}
	cairn_vec_clear(&(*out)->chain);
	**out = (struct thread){
		task, state, .has_run = true, .since = time, .last_seen = time, .cpu = CAIRN_NO_CPU, .wait_began = time
	};
	return NULL;
}

struct cairn_error *cairn_wall_add_thread(struct cairn_wall *wall, struct cairn_task task, uint64_t time, bool blocked)
{
	struct thread *thread;
	CAIRN_TRY(begin_thread(wall, task, time, blocked ? CAIRN_STATE_BLOCKED : CAIRN_STATE_RUNNABLE, &thread));
	thread->has_run = false;
	return NULL;
}

static struct cairn_error *wait_attributes(struct cairn_wall *wall, struct thread *thread, uint32_t *id)
{
	struct cairn_profile *profile = wall->profile;
	struct cairn_attributes row = { CAIRN_MODE_UNKNOWN, thread->state, CAIRN_NONE };
	if (thread->has_run || thread->state != CAIRN_STATE_BLOCKED)
		return cairn_table_intern(&profile->attributes, &row, id);
	if (thread->idle_epoch != profile->epoch + 1) {
		row.state = CAIRN_STATE_IDLE;
		thread->idle_row = (uint32_t)profile->attributes.count;
		CAIRN_TRY(cairn_vec_push(&profile->attributes, row));
		thread->idle_epoch = profile->epoch + 1;
	}
	*id = thread->idle_row;
	return NULL;
}

static struct cairn_raw_sample stretch(const struct cairn_wall *wall, const struct thread *thread, uint64_t time,
				       uint64_t length)
{
	return (struct cairn_raw_sample){ .time = time,
					  .weight = (int64_t)length,
					  .count = 1,
					  .task = thread->task,
					  .cpu = thread->cpu,
					  .event = wall->event };
}

static struct cairn_error *add_wait(struct cairn_wall *wall, struct thread *thread, uint64_t until)
{
	while (thread->since < until) {
		struct cairn_raw_sample slice =
			stretch(wall, thread, thread->since, CAIRN_MIN(until - thread->since, SLICE_NS));
		slice.chain = thread->chain.items;
		slice.chain_length = thread->chain.count;
		slice.truncated = thread->chain.count && thread->truncated;
		slice.root = thread->chain.count ? NULL : CAIRN_NO_STACK;
		slice.leaf = thread->state == CAIRN_STATE_BLOCKED ? CAIRN_BLOCKED : CAIRN_RUNNABLE;
		CAIRN_TRY(wait_attributes(wall, thread, &slice.attributes));
		CAIRN_TRY(cairn_ingest_sample(wall->ingest, &slice));
		thread->since += slice.weight;
	}
	return NULL;
}

/* Account for the time up to @until in the thread's present state. */
static struct cairn_error *catch_up(struct cairn_wall *wall, struct thread *thread, uint64_t until)
{
	if (thread->state != CAIRN_STATE_RUNNING)
		return add_wait(wall, thread, until);
	if (until > thread->since) {
		thread->unsampled += until - thread->since;
		thread->since = until;
	}
	return NULL;
}

/* Running time that no sample will stand for, such as that in the kernel for an ordinary user. */
static struct cairn_error *add_unsampled(struct cairn_wall *wall, struct thread *thread, uint64_t keep)
{
	while (thread->unsampled > keep) {
		struct cairn_raw_sample slice =
			stretch(wall, thread, thread->since, CAIRN_MIN(thread->unsampled - keep, SLICE_NS));
		slice.root = CAIRN_NO_STACK;
		slice.leaf = CAIRN_RUNNING;
		CAIRN_TRY(cairn_ingest_sample(wall->ingest, &slice));
		thread->unsampled -= slice.weight;
	}
	return NULL;
}

/* Each CPU has its own timer for a thread, so a sample may be due after a little more than a period. */
static struct cairn_error *add_overdue(struct cairn_wall *wall, struct thread *thread)
{
	return thread->unsampled > wall->period_ns * 7 / 4 ? add_unsampled(wall, thread, wall->period_ns) : NULL;
}

static struct cairn_error *close_books(struct cairn_wall *wall, struct thread *thread, uint64_t time)
{
	CAIRN_TRY(catch_up(wall, thread, time));
	return add_unsampled(wall, thread, 0);
}

static void set_running(struct cairn_wall *wall, struct thread *thread)
{
	if (!thread->has_run && thread->idle_epoch == wall->profile->epoch + 1)
		wall->profile->attributes.items[thread->idle_row].state = CAIRN_STATE_BLOCKED;
	thread->state = CAIRN_STATE_RUNNING;
	thread->has_run = true;
	thread->chain.count = 0;
}

/* A record shows that @task is on a CPU, perhaps because it has just @arrived. *@out is NULL if that is of no use. */
static struct cairn_error *see_running(struct cairn_wall *wall, struct cairn_origin origin, bool arrived,
				       struct thread **out)
{
	struct thread *thread = find_thread(wall, origin.task.tid);
	*out = NULL;
	if (origin.task.tid <= 0 || (thread && thread->ended))
		return NULL;
	if (!thread)
		CAIRN_TRY(begin_thread(wall, origin.task, origin.time, CAIRN_STATE_RUNNING, &thread));
	// Without its arrival, either it was running from the start, or records were lost and any wait may have passed.
	if (!arrived && !thread->has_run)
		set_running(wall, thread);
	else if (!arrived && thread->state != CAIRN_STATE_RUNNING)
		thread->chain.count = 0;
	CAIRN_TRY(catch_up(wall, thread, origin.time));
	if (thread->state != CAIRN_STATE_RUNNING)
		set_running(wall, thread);
	thread->last_seen = origin.time;
	thread->cpu = CAIRN_MIN(origin.cpu, CAIRN_NO_CPU);
	*out = thread;
	return NULL;
}

static struct cairn_error *see_sample(struct cairn_wall *wall, const struct cairn_raw_sample *sample,
				      struct thread **out)
{
	return see_running(wall, (struct cairn_origin){ sample->task, sample->time, sample->cpu }, false, out);
}

struct cairn_error *cairn_wall_clock_sample(struct cairn_wall *wall, const struct cairn_raw_sample *sample)
{
	struct thread *thread;
	CAIRN_TRY(see_sample(wall, sample, &thread));
	if (!thread)
		return NULL;
	CAIRN_TRY(add_overdue(wall, thread));
	struct cairn_raw_sample running = *sample;
	running.time = thread->since;
	running.event = wall->event;
	running.weight = (int64_t)thread->unsampled;
	thread->unsampled = 0;
	return running.weight ? cairn_ingest_sample(wall->ingest, &running) : NULL;
}

static struct cairn_error *keep_chain(struct thread *thread, const struct cairn_raw_sample *sample)
{
	thread->chain.count = 0;
	thread->truncated = sample->truncated;
	return cairn_vec_append(&thread->chain, sample->chain, sample->chain_length);
}

struct cairn_error *cairn_wall_switch_sample(struct cairn_wall *wall, const struct cairn_raw_sample *sample)
{
	struct thread *thread;
	CAIRN_TRY(see_sample(wall, sample, &thread));
	return thread ? keep_chain(thread, sample) : NULL;
}

static struct cairn_error *apply_switch(struct cairn_wall *wall, const struct perf_event_header *record)
{
	bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct thread *thread;
	CAIRN_TRY(see_running(wall, cairn_record_origin(record), !leaves, &thread));
	if (!thread)
		return NULL;
	if (!leaves) {
		thread->chain.count = 0;
		return NULL;
	}
	thread->state = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? CAIRN_STATE_RUNNABLE : CAIRN_STATE_BLOCKED;
	thread->wait_began = thread->since;
	return add_overdue(wall, thread);
}

static struct cairn_error *warn_of_refusal(struct cairn_wall *wall)
{
	long scope = cairn_proc_number("/proc/sys/kernel/yama/ptrace_scope", 0);
	if (scope > 0)
		return cairn_profile_warn(wall->profile,
					  "some waits have " CAIRN_NO_STACK ", because ptrace access was refused "
					  "(kernel.yama.ptrace_scope is %ld): start the program under cairn, set that "
					  "to 0, or record as root",
					  scope);
	return cairn_profile_warn(wall->profile,
				  "some waits have " CAIRN_NO_STACK ", because ptrace access was refused (the process "
				  "is not dumpable, or seccomp or a security module forbids it): record as root");
}

/* The copy is good only if the thread was in one wait from before it was taken until after. */
static struct cairn_error *apply_peek(struct cairn_wall *wall, const struct cairn_peek_record *peek)
{
	struct cairn_origin origin = cairn_record_origin(&peek->header);
	struct thread *thread = find_thread(wall, origin.task.tid);
	if (!thread || thread->ended || thread->state != CAIRN_STATE_BLOCKED || thread->wait_began > peek->began ||
	    thread->chain.count || !wall->cpu)
		return NULL;
	if (peek->refusal)
		return warn_of_refusal(wall);
	struct cairn_thread_snapshot snapshot = {
		.register_mask = UINT64_C(1) << cairn_unwind_stack_pointer_bit(wall->cpu) |
				 UINT64_C(1) << cairn_unwind_program_counter_bit(wall->cpu),
		.registers = (const uint8_t *)peek->registers,
		.is_32_bit = peek->registers[0] <= UINT32_MAX, // no 64-bit program is given a stack that low
		.stack = peek->stack,
		.stack_size = peek->stack_size,
	};
	struct cairn_raw_sample sample = { .time = origin.time, .task = origin.task, .snapshot = &snapshot };
	CAIRN_TRY(cairn_ingest_unwind(wall->ingest, &sample));
	return keep_chain(thread, &sample);
}

/* What the old program ran belongs to it. An exec by any thread also brings the first thread's id back to life. */
static struct cairn_error *apply_exec(struct cairn_wall *wall, struct cairn_origin origin)
{
	struct thread *thread;
	CAIRN_TRY(see_running(wall, origin, false, &thread));
	if (thread)
		CAIRN_TRY(add_unsampled(wall, thread, 0));
	return thread ? NULL : begin_thread(wall, origin.task, origin.time, CAIRN_STATE_RUNNING, &thread);
}

static struct cairn_error *apply_exit(struct cairn_wall *wall, struct cairn_origin origin)
{
	struct thread *thread;
	CAIRN_TRY(see_running(wall, origin, false, &thread));
	if (!thread)
		return NULL;
	thread->ended = origin.time;
	return add_unsampled(wall, thread, 0);
}

struct cairn_error *cairn_wall_record(struct cairn_wall *wall, const struct perf_event_header *record)
{
	struct cairn_origin origin = cairn_record_origin(record);
	if (cairn_record_is_switch(record))
		return apply_switch(wall, record);
	if (record->type == CAIRN_RECORD_PEEK)
		return apply_peek(wall, (const struct cairn_peek_record *)record);
	if (record->type == PERF_RECORD_EXIT)
		return apply_exit(wall, origin);
	if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return apply_exec(wall, origin);
	const struct cairn_task_record *fork = (const void *)record;
	if (record->type != PERF_RECORD_FORK || fork->tid <= 0)
		return NULL;
	struct thread *thread;
	return begin_thread(wall, (struct cairn_task){ fork->pid, fork->tid }, origin.time, CAIRN_STATE_RUNNABLE,
			    &thread);
}

/* The records lag behind, so a thread that is missing now is given up only once they have reached this moment. */
static void check_existence(struct thread *thread, uint64_t time)
{
	if (thread->missing && time > thread->missing) {
		thread->ended = time;
	} else if (!thread->missing && time > thread->last_seen + SILENCE_NS) {
		thread->last_seen = time;
		if (tgkill(thread->task.pid, thread->task.tid, 0) < 0 && errno == ESRCH)
			thread->missing = cairn_clock_ns(CLOCK_MONOTONIC);
	}
}

static void remove_thread(struct cairn_wall *wall, size_t index)
{
	struct thread *thread = &wall->threads.items[index];
	int32_t tid = thread->task.tid;
	cairn_vec_clear(&thread->chain);
	*thread = wall->threads.items[--wall->threads.count];
	cairn_map_swap_out(&wall->index, (uint32_t)tid, (uint32_t)thread->task.tid);
}

static struct cairn_error *advance_thread(struct cairn_wall *wall, struct thread *thread, uint64_t time, bool all)
{
	if (all)
		return close_books(wall, thread, time);
	if (thread->state != CAIRN_STATE_RUNNING)
		return time > thread->since ? add_wait(wall, thread, time - (time - thread->since) % SLICE_NS) : NULL;
	CAIRN_TRY(catch_up(wall, thread, time));
	return add_overdue(wall, thread);
}

struct cairn_error *cairn_wall_advance(struct cairn_wall *wall, uint64_t time, bool all)
{
	for (size_t i = wall->threads.count; i--;) {
		struct thread *thread = &wall->threads.items[i];
		if (!thread->ended)
			check_existence(thread, time);
		if (!thread->ended)
			CAIRN_TRY(advance_thread(wall, thread, time, all));
		else if (time > thread->ended + SILENCE_NS)
			remove_thread(wall, i);
	}
	return NULL;
}
