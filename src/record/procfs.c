#include "record/procfs.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>

/* Linux's PID_MAX_LIMIT, which is also far above any CPU number. */
#define MAX_ID (1UL << 22)

/* Fields of a stat file, numbered as in proc(5). */
enum {
	STAT_FIRST_NUMBER = 4,
	STAT_USER = 14,
	STAT_KERNEL = 15,
	STAT_THREADS = 20,
	STAT_STARTED = 22,
};

/* Columns of /proc/stat. */
enum {
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_COLUMNS,
};

FILE *cairn_proc_open(const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return fopen(path, "re");
}

bool cairn_proc_read(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	CAIRN_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	text[length > 0 ? length - (text[length - 1] == '\n') : 0] = '\0';
	return length >= 0;
}

long cairn_proc_number(const char *path, long otherwise)
{
	char text[32];
	return cairn_proc_read(text, sizeof(text), "%s", path) ? strtol(text, NULL, 10) : otherwise;
}

void cairn_proc_field(const char *path, const char *key, char *value, size_t size)
{
	CAIRN_AUTO_FCLOSE FILE *file = cairn_proc_open("%s", path);
	CAIRN_AUTO_FREE char *line = NULL;
	*value = '\0';
	for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
		if (cairn_starts_with(line, key)) {
			const char *text = line + strlen(key) + strspn(line + strlen(key), ": \t");
			snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
			return;
		}
	}
}

struct cairn_error *cairn_proc_tasks(int32_t pid, cairn_ids *ids)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	ids->count = 0;
	DIR *folder = opendir(pid ? path : "/proc");
	if (!folder)
		return NULL;
	struct cairn_error *err = NULL;
	for (const struct dirent *entry; !err && (entry = readdir(folder));)
		if (isdigit((unsigned char)entry->d_name[0]))
			err = cairn_vec_push(ids, (uint32_t)strtoul(entry->d_name, NULL, 10));
	closedir(folder);
	return err;
}

static int compare_ids(const void *a, const void *b)
{
	return CAIRN_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool take_id(const char **text, unsigned long *id)
{
	char *end;
	bool is_number = isdigit((unsigned char)**text);
	*id = strtoul(*text, &end, 10);
	*text = end;
	return is_number && *id <= MAX_ID;
}

struct cairn_error *cairn_parse_ids(const char *list, cairn_ids *ids)
{
	const char *at = list;
	do {
		unsigned long first, last;
		bool valid = take_id(&at, &first);
		last = first;
		if (valid && *at == '-') {
			at++;
			valid = take_id(&at, &last) && last >= first;
		}
		if (!valid || (*at && *at != ','))
			return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a list of numbers such as 1,4-7", list);
		for (unsigned long id = first; id <= last; id++)
			CAIRN_TRY(cairn_vec_push(ids, (uint32_t)id));
	} while (*at++);

	cairn_vec_sort(ids, compare_ids);
	size_t kept = 0;
	CAIRN_VEC_EACH(id, ids)
		if (!kept || ids->items[kept - 1] != *id)
			ids->items[kept++] = *id;
	ids->count = kept;
	return NULL;
}

bool cairn_ids_contain(const cairn_ids *sorted, uint32_t id)
{
	return sorted->count && bsearch(&id, sorted->items, sorted->count, sizeof(id), compare_ids);
}

static uint64_t ticks_to_ns(uint64_t ticks)
{
	return ticks * (CAIRN_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

bool cairn_proc_stat(int32_t pid, int32_t tid, struct cairn_task_stat *stat)
{
	char text[1024];
	if (tid)
		cairn_proc_read(text, sizeof(text), "/proc/%d/task/%d/stat", pid, tid);
	else
		cairn_proc_read(text, sizeof(text), "/proc/%d/stat", pid);
	// The name may hold brackets itself.
	char *name = strchr(text, '('), *at = strrchr(text, ')');
	if (!name || !at || at < name || strlen(at) < strlen(") S"))
		return false;
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(at - name - 1), name + 1);
	stat->state = at[2];
	at += strlen(") S");
	uint64_t fields[STAT_STARTED + 1];
	for (size_t i = STAT_FIRST_NUMBER; i < CAIRN_COUNT(fields); i++)
		fields[i] = strtoull(at, &at, 10);
	stat->threads = (long)fields[STAT_THREADS];
	stat->started = fields[STAT_STARTED];
	stat->used = (struct cairn_cpu_time){ ticks_to_ns(fields[STAT_USER]), ticks_to_ns(fields[STAT_KERNEL]) };
	return true;
}

struct cairn_cpu_time cairn_proc_busy_time(const cairn_ids *cpus)
{
	CAIRN_AUTO_FCLOSE FILE *file = cairn_proc_open("/proc/stat");
	CAIRN_AUTO_FREE char *line = NULL;
	uint64_t ticks[CPU_COLUMNS] = { 0 };
	for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0 && cairn_starts_with(line, "cpu");) {
		char *at = line + strlen("cpu");
		if (*at == ' ' || !cairn_ids_contain(cpus, (uint32_t)strtoul(at, &at, 10)))
			continue;
		for (size_t i = 0; i < CPU_COLUMNS; i++)
			ticks[i] += strtoull(at, &at, 10);
	}
	return (struct cairn_cpu_time){ ticks_to_ns(ticks[CPU_USER] + ticks[CPU_NICE]),
					ticks_to_ns(ticks[CPU_SYSTEM]) };
}

struct cairn_cpu_time cairn_cpu_time_since(struct cairn_cpu_time *before, struct cairn_cpu_time now)
{
	struct cairn_cpu_time last = *before;
	*before = (struct cairn_cpu_time){ CAIRN_MAX(last.user_ns, now.user_ns),
					   CAIRN_MAX(last.kernel_ns, now.kernel_ns) };
	return (struct cairn_cpu_time){ before->user_ns - last.user_ns, before->kernel_ns - last.kernel_ns };
}
