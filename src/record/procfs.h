/* Reading /proc and /sys. A file that cannot be read counts as empty, since any task may end at any moment. */
#pragma once

#include <stdio.h>

#include "base/vec.h"

/** Open for reading; NULL on failure. */
FILE *cairn_proc_open(const char *format, ...) CAIRN_PRINTF(1, 2);

static inline void cairn_proc_auto_close(FILE **file)
{
	if (*file)
		fclose(*file);
}
#define CAIRN_AUTO_FCLOSE __attribute__((cleanup(cairn_proc_auto_close)))

/** Read the start of a file into @text, without a final newline. False, with errno set, if that fails. */
bool cairn_proc_read(char *text, size_t size, const char *format, ...) CAIRN_PRINTF(3, 4);

/** The number that the file at @path starts with, or @otherwise. */
long cairn_proc_number(const char *path, long otherwise);

/** Copy what follows the colon on the first line that starts with @key; empty if there is none. */
void cairn_proc_field(const char *path, const char *key, char *value, size_t size);

/** Replace @ids with the threads of @pid, or for a @pid of 0 with all processes. */
CAIRN_MUST_USE struct cairn_error *cairn_proc_tasks(int32_t pid, cairn_ids *ids);

/** Add the numbers of a list such as "0,2-5" to @ids, which ends up sorted and without repeats. */
CAIRN_MUST_USE struct cairn_error *cairn_parse_ids(const char *list, cairn_ids *ids);

bool cairn_ids_contain(const cairn_ids *sorted, uint32_t id);

struct cairn_cpu_time {
	uint64_t user_ns, kernel_ns;
};

/** How much more than *@before is @now, which then takes its place. Neither part ever goes back. */
struct cairn_cpu_time cairn_cpu_time_since(struct cairn_cpu_time *before, struct cairn_cpu_time now);

/** A task's stat file. */
struct cairn_task_stat {
	char name[64];
	char state; // 'R', 'S', 'Z', ...
	long threads;
	uint64_t started; // tells apart two holders of one pid
	struct cairn_cpu_time used;
};

static inline bool cairn_task_is_alive(const struct cairn_task_stat *stat)
{
	return stat->state != 'Z' && stat->state != 'X';
}

/** Of thread @tid, or with a @tid of 0 of the whole process. False if it is gone. */
bool cairn_proc_stat(int32_t pid, int32_t tid, struct cairn_task_stat *stat);

/** How long the sorted @cpus have been busy since boot. */
struct cairn_cpu_time cairn_proc_busy_time(const cairn_ids *cpus);
