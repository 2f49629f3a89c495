/* Processes and threads over time: fork, exec, names, exit and the reuse of ids. */
#include "ingest/state.h"

static void thread_clear(struct cairn_live_thread *thread)
{
	free(thread->name);
	cairn_vec_clear(&thread->memo.entries);
}

void cairn_processes_free(struct cairn_live_process *process)
{
	for (struct cairn_live_process *older; process; process = older) {
		older = process->older;
		CAIRN_VEC_EACH(thread, &process->threads)
			thread_clear(thread);
		cairn_vec_clear(&process->threads);
		cairn_map_clear(&process->thread_index);
		cairn_space_clear(&process->space);
		cairn_ingest_image_free(process->generated);
		free(process->name);
		free(process);
	}
}

static struct cairn_live_process *find_process(const struct cairn_ingest *ingest, int32_t pid, uint64_t time)
{
	uint32_t index = cairn_map_get(&ingest->process_index, (uint32_t)pid);
	struct cairn_live_process *process = index == CAIRN_NONE ? NULL : ingest->processes.items[index];
	while (process && process->born > time)
		process = process->older;
	return process;
}

/* Add a holder of @pid from @time on, in its place among the others. */
static struct cairn_error *add_process(struct cairn_ingest *ingest, int32_t pid, uint64_t time,
				       struct cairn_live_process **out)
{
	CAIRN_AUTO_FREE struct cairn_live_process *process = NULL;
	CAIRN_TRY_ALLOC(process, 1);
	uint32_t index = cairn_map_get(&ingest->process_index, (uint32_t)pid);
	if (index == CAIRN_NONE) {
		index = (uint32_t)ingest->processes.count;
		CAIRN_TRY(cairn_vec_reserve(&ingest->processes, index + 1));
		CAIRN_TRY(cairn_map_put(&ingest->process_index, (uint32_t)pid, index));
		ingest->processes.items[ingest->processes.count++] = NULL;
	}
	struct cairn_live_process **link = &ingest->processes.items[index];
	for (; *link && (*link)->born > time; link = &(*link)->older)
		process->died = (*link)->born;
	process->pid = pid;
	process->born = time;
	process->older = *link;
	if (process->older)
		process->older->died = CAIRN_MAX(time, 1);
	*out = *link = CAIRN_MOVE(process);
	return NULL;
}

struct cairn_error *cairn_process_at(struct cairn_ingest *ingest, int32_t pid, uint64_t time,
				     struct cairn_live_process **out)
{
	*out = find_process(ingest, pid, time);
	return *out ? NULL : add_process(ingest, pid, 0, out);
}

bool cairn_ingest_is_mapped(struct cairn_ingest *ingest, uint64_t time, int32_t pid, uint64_t address)
{
	if (pid == CAIRN_KERNEL_PID)
		return cairn_space_find(&ingest->kernel_space, address, time);
	struct cairn_live_process *process = find_process(ingest, pid, time);
	return process && cairn_space_find(&process->space, address, time);
}

static struct cairn_live_thread *find_thread(struct cairn_live_process *process, int32_t tid)
{
	uint32_t index = cairn_map_get(&process->thread_index, (uint32_t)tid);
	return index == CAIRN_NONE ? NULL : &process->threads.items[index];
}

static struct cairn_error *get_thread(struct cairn_live_process *process, int32_t tid, struct cairn_live_thread **out)
{
	if ((*out = find_thread(process, tid)))
		return NULL;
	CAIRN_TRY(cairn_vec_push(&process->threads, (struct cairn_live_thread){ .tid = tid }));
	*out = cairn_vec_last(&process->threads);
	process->running_threads++;
	return cairn_map_put(&process->thread_index, (uint32_t)tid, (uint32_t)process->threads.count - 1);
}

static const char *thread_name(const struct cairn_live_process *process, const struct cairn_live_thread *thread)
{
	return thread && thread->name ? thread->name : process->name ? process->name : "";
}

static struct cairn_error *set_name(char **name, const char *text, size_t length)
{
	char *copy = strndup(text, length);
	if (!copy)
		return cairn_error_no_memory();
	free(*name);
	*name = copy;
	return NULL;
}

struct cairn_error *cairn_sampled_thread(struct cairn_ingest *ingest, struct cairn_live_process *process, int32_t tid,
					 struct cairn_live_thread **out)
{
	struct cairn_profile *profile = ingest->profile;
	if (process->epoch != ingest->epoch) {
		struct cairn_process row = { .pid = process->pid };
		CAIRN_TRY(cairn_profile_string(profile, process->name, &row.name));
		process->row = (uint32_t)profile->processes.count;
		CAIRN_TRY(cairn_vec_push(&profile->processes, row));
		process->epoch = ingest->epoch;
	}
	CAIRN_TRY(get_thread(process, tid, out));
	struct cairn_live_thread *thread = *out;
	if (thread->epoch != ingest->epoch) {
		struct cairn_thread row = { .process = process->row, .tid = tid };
		CAIRN_TRY(cairn_profile_string(profile, thread_name(process, thread), &row.name));
		thread->row = (uint32_t)profile->threads.count;
		CAIRN_TRY(cairn_vec_push(&profile->threads, row));
		thread->epoch = ingest->epoch;
	}
	return NULL;
}

struct cairn_error *cairn_ingest_fork(struct cairn_ingest *ingest, uint64_t time, struct cairn_task parent,
				      struct cairn_task child)
{
	struct cairn_live_process *from, *process;
	CAIRN_TRY(cairn_process_at(ingest, parent.pid, time, &from));
	const char *name = thread_name(from, find_thread(from, parent.tid));
	process = from;
	if (child.pid != parent.pid) {
		CAIRN_TRY(add_process(ingest, child.pid, time, &process));
		CAIRN_TRY(set_name(&process->name, name, strlen(name)));
		CAIRN_TRY(cairn_space_inherit(&process->space, &from->space, time));
	}
	if (child.tid == CAIRN_NO_PID || (process == from && child.tid == parent.tid))
		return NULL;

	struct cairn_live_thread *thread;
	CAIRN_TRY(get_thread(process, child.tid, &thread));
	if (thread->died && thread->died <= time) { // the tid is being reused
		thread_clear(thread);
		*thread = (struct cairn_live_thread){ .tid = child.tid };
		process->running_threads++;
	}
	return thread->name || !*name ? NULL : set_name(&thread->name, name, strlen(name));
}

struct cairn_error *cairn_ingest_exec(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task,
				      struct cairn_span name)
{
	struct cairn_live_process *process;
	CAIRN_TRY(add_process(ingest, task.pid, time, &process));
	CAIRN_TRY(set_name(&process->name, name.text, name.length));
	struct cairn_live_thread *thread;
	return task.tid == CAIRN_NO_PID ? NULL : get_thread(process, task.tid, &thread);
}

struct cairn_error *cairn_ingest_name(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task,
				      struct cairn_span name)
{
	struct cairn_profile *profile = ingest->profile;
	uint32_t epoch = profile->epoch + 1;
	struct cairn_live_process *process;
	CAIRN_TRY(cairn_process_at(ingest, task.pid, time, &process));
	if (task.tid == task.pid || task.tid == CAIRN_NO_PID) {
		CAIRN_TRY(set_name(&process->name, name.text, name.length));
		if (process->epoch == epoch)
			CAIRN_TRY(cairn_profile_string(profile, process->name,
						       &profile->processes.items[process->row].name));
	}
	if (task.tid == CAIRN_NO_PID)
		return NULL;
	struct cairn_live_thread *thread;
	CAIRN_TRY(get_thread(process, task.tid, &thread));
	CAIRN_TRY(set_name(&thread->name, name.text, name.length));
	if (thread->epoch == epoch)
		CAIRN_TRY(cairn_profile_string(profile, thread->name, &profile->threads.items[thread->row].name));
	return NULL;
}

void cairn_ingest_exit(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task)
{
	struct cairn_live_process *process = find_process(ingest, task.pid, time);
	if (!process)
		return;
	struct cairn_live_thread *thread = find_thread(process, task.tid);
	if (thread && !thread->died) {
		thread->died = CAIRN_MAX(time, 1);
		process->running_threads--;
	}
	// The first thread may end before the others, and the source may not have announced them all.
	const struct cairn_live_thread *first = find_thread(process, task.pid);
	bool first_ended = task.tid == task.pid || !first || first->died;
	if (task.tid == CAIRN_NO_PID ||
	    (first_ended && !process->running_threads && !ingest->options.reports_process_exits))
		process->died = CAIRN_MAX(time, 1);
}

static void forget_threads(struct cairn_live_process *process, uint64_t time)
{
	for (size_t i = process->threads.count; i--;) {
		struct cairn_live_thread *thread = &process->threads.items[i];
		if (!thread->died || thread->died >= time)
			continue;
		int32_t tid = thread->tid;
		thread_clear(thread);
		*thread = process->threads.items[--process->threads.count];
		cairn_map_swap_out(&process->thread_index, (uint32_t)tid, (uint32_t)thread->tid);
	}
}

void cairn_ingest_forget(struct cairn_ingest *ingest, uint64_t time)
{
	if (!ingest->backlog.gaps.count)
		cairn_space_forget(&ingest->kernel_space, time);
	for (size_t i = ingest->processes.count; i--;) {
		struct cairn_live_process **newest = &ingest->processes.items[i], **link = newest;
		int32_t pid = (*newest)->pid;
		for (; *link && (!(*link)->died || (*link)->died >= time); link = &(*link)->older) {
			forget_threads(*link, time);
			cairn_space_forget(&(*link)->space, time);
		}
		cairn_processes_free(CAIRN_MOVE(*link));
		if (*newest)
			continue;
		*newest = ingest->processes.items[--ingest->processes.count];
		cairn_map_swap_out(&ingest->process_index, (uint32_t)pid, (uint32_t)(*newest ? (*newest)->pid : pid));
	}
}
