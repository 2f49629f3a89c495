#include "record/survey.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "symbols/kernel.h"
#include "symbols/reading.h"

/* The kernel's first function comes after only its per-CPU variables. */
#define MAX_SYMBOLS_BEFORE_TEXT 4096

static struct cairn_error *set_command(struct cairn_profile *profile, const struct cairn_target_options *options,
				       const struct cairn_target *target)
{
	CAIRN_SCOPED(cairn_text) line = { 0 };
	if (target->scope == CAIRN_SCOPE_COMMAND)
		for (char *const *word = options->command; *word; word++)
			cairn_text_printf(&line, "%s%s", word == options->command ? "" : " ", *word);
	// The arguments of a process that someone else started may be secret, so it gets only its name.
	struct cairn_task_stat stat;
	CAIRN_VEC_EACH(process, &target->processes)
		if (target->scope == CAIRN_SCOPE_PROCESSES && cairn_proc_stat(process->pid, 0, &stat))
			cairn_text_printf(&line, "%s%s (pid %d)", line.bytes.count ? ", " : "", stat.name,
					  process->pid);
	CAIRN_TRY(cairn_text_error(&line));
	cairn_text_truncate(&line, PATH_MAX);
	return cairn_profile_set_fact(profile, CAIRN_FACT_COMMAND, cairn_text_get(&line));
}

struct cairn_error *cairn_survey_machine(struct cairn_profile *profile, const struct cairn_target_options *options,
					 const struct cairn_target *target)
{
	struct utsname system;
	if (uname(&system) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot identify this machine");
	char model[128];
	cairn_proc_field("/proc/cpuinfo", "model name", model, sizeof(model));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_HOST, system.nodename));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_KERNEL, system.release));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_ARCH, system.machine));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_CPU, model));
	return set_command(profile, options, target);
}

/* Reading all of kallsyms is slow, so that is left until an address needs a name. */
static uint64_t find_kernel_text(const char **symbol)
{
	CAIRN_AUTO_FCLOSE FILE *file = cairn_proc_open("/proc/kallsyms");
	CAIRN_AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	for (int i = 0; file && i < MAX_SYMBOLS_BEFORE_TEXT && getline(&line, &capacity, file) > 0; i++) {
		*symbol = cairn_ends_with(line, " _text\n")    ? "_text"
			  : cairn_ends_with(line, " _stext\n") ? "_stext"
							       : NULL;
		if (*symbol)
			return strtoull(line, NULL, 16);
	}
	return 0;
}

/* A line is "NAME SIZE USERS DEPENDENTS STATE ADDRESS". */
static uint64_t module_address(const char *line)
{
	const char *address = strstr(line, " 0x");
	return address ? strtoull(address, NULL, 16) : 0;
}

static struct cairn_error *map_module(struct cairn_ingest *ingest, char *line)
{
	char *size = strchr(line, ' ');
	struct cairn_map_event map = { .pid = CAIRN_KERNEL_PID, .start = module_address(line), .has_address = true };
	if (!size || !map.start)
		return NULL;
	map.end = map.start + strtoull(size, NULL, 10);
	*size = '\0';
	char name[NAME_MAX], build_id[CAIRN_BUILD_ID_SIZE];
	snprintf(name, sizeof(name), "[%.200s]", line);
	CAIRN_TRY(cairn_kernel_build_id(line, build_id));
	struct cairn_binary_request request = { .path = name, .build_id = build_id, .kind = CAIRN_IMAGE_MODULE };
	CAIRN_TRY(cairn_ingest_image(ingest, &request, &map.image));
	return cairn_ingest_map(ingest, &map);
}

static int compare_modules(const void *a, const void *b)
{
	return CAIRN_COMPARE(module_address(*(char *const *)a), module_address(*(char *const *)b));
}

/* A module's size includes its data, which may lie elsewhere; so each is mapped over the end of the one before. */
static struct cairn_error *map_modules(struct cairn_ingest *ingest)
{
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(NULL, "/proc/modules");
	CAIRN_AUTO_VEC cairn_bytes text = { 0 };
	CAIRN_TRY(cairn_read_rest(fd, &text));
	CAIRN_TRY(cairn_vec_push(&text, '\0'));
	CAIRN_AUTO_VEC CAIRN_VEC(char *) lines = { 0 };
	for (char *rest = (char *)text.items; rest;)
		CAIRN_TRY(cairn_vec_push(&lines, strsep(&rest, "\n")));
	cairn_vec_sort(&lines, compare_modules);
	CAIRN_VEC_EACH(line, &lines)
		CAIRN_TRY(map_module(ingest, *line));
	return NULL;
}

struct cairn_error *cairn_survey_kernel(struct cairn_perf_decoder *decoder)
{
	char build_id[CAIRN_BUILD_ID_SIZE];
	CAIRN_TRY(cairn_kernel_build_id(NULL, build_id));
	snprintf(decoder->kernel_build_id.hex, sizeof(decoder->kernel_build_id.hex), "%.*s",
		 2 * CAIRN_PERF_BUILD_ID_SIZE, build_id);
	const char *symbol = NULL;
	uint64_t base = find_kernel_text(&symbol);
	CAIRN_TRY(cairn_perf_map_kernel(decoder, base ? symbol : NULL, base));
	return map_modules(decoder->ingest);
}

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". False unless it maps code. */
static bool parse_mapping(char *at, struct cairn_map_record *map)
{
	map->start = strtoull(at, &at, 16);
	map->size = strtoull(at + (*at == '-'), &at, 16) - map->start;
	if (strlen(at) < strlen(" r-xp") || at[3] != 'x')
		return false;
	map->offset = strtoull(at + strlen(" r-xp"), &at, 16);
	map->identity.major = strtoul(at, &at, 16);
	map->identity.minor = strtoul(at + (*at == ':'), &at, 16);
	map->identity.inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	snprintf(map->path, PATH_MAX, "%.*s", (int)strcspn(at, "\n"), at);
	map->header.size = sizeof(*map) + strlen(map->path) + 1;
	return true;
}

static struct cairn_error *visit_mappings(struct cairn_task task, const struct cairn_surveyor *surveyor)
{
	CAIRN_AUTO_FCLOSE FILE *file = cairn_proc_open("/proc/%d/maps", task.tid);
	CAIRN_AUTO_FREE char *line = NULL;
	CAIRN_AUTO_FREE struct cairn_map_record *map = calloc(1, sizeof(*map) + PATH_MAX);
	if (!map)
		return cairn_error_no_memory();
	map->header = (struct perf_event_header){ .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_USER };
	map->task = task;
	map->protection = PROT_READ | PROT_EXEC;
	for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;)
		if (parse_mapping(line, map))
			CAIRN_TRY(surveyor->mapping(surveyor->context, map));
	return NULL;
}

static struct cairn_error *visit_process(int32_t pid, const struct cairn_surveyor *surveyor)
{
	CAIRN_AUTO_VEC cairn_ids tids = { 0 };
	CAIRN_TRY(cairn_proc_tasks(pid, &tids));
	bool has_mappings = false;
	CAIRN_VEC_EACH(tid, &tids) {
		struct cairn_task task = { pid, (int32_t)*tid };
		struct cairn_task_stat stat;
		if (!cairn_proc_stat(pid, task.tid, &stat))
			continue;
		// A first thread that has ended still names the process, but no longer shows its memory.
		if (!has_mappings && cairn_task_is_alive(&stat)) {
			CAIRN_TRY(visit_mappings(task, surveyor));
			has_mappings = true;
		}
		CAIRN_TRY(surveyor->thread(surveyor->context, task, &stat));
	}
	return NULL;
}

struct cairn_error *cairn_survey_processes(const struct cairn_target *target, const struct cairn_surveyor *surveyor)
{
	CAIRN_AUTO_VEC cairn_ids pids = { 0 };
	if (target->scope == CAIRN_SCOPE_SYSTEM)
		CAIRN_TRY(cairn_proc_tasks(0, &pids));
	else if (target->scope == CAIRN_SCOPE_PROCESSES)
		CAIRN_VEC_EACH(process, &target->processes)
			CAIRN_TRY(cairn_vec_push(&pids, (uint32_t)process->pid));
	CAIRN_VEC_EACH(pid, &pids)
		CAIRN_TRY(visit_process((int32_t)*pid, surveyor));
	return NULL;
}
