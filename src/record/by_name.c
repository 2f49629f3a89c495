#include "record/by_name.h"

#include <regex.h>

#include "record/procfs.h"

static struct cairn_error *add_matches(const regex_t *regex, cairn_ids *pids)
{
	CAIRN_AUTO_VEC cairn_ids all = { 0 };
	CAIRN_TRY(cairn_proc_tasks(0, &all));
	CAIRN_VEC_EACH(pid, &all) {
		struct cairn_task_stat stat;
		if ((pid_t)*pid != getpid() && cairn_proc_stat((int32_t)*pid, 0, &stat) && cairn_task_is_alive(&stat) &&
		    regexec(regex, stat.name, 0, NULL, 0) == 0)
			CAIRN_TRY(cairn_vec_push(pids, *pid));
	}
	return NULL;
}

struct cairn_error *cairn_processes_by_name(const char *pattern, cairn_ids *pids)
{
	regex_t regex;
	if (!*pattern || regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' is not a regular expression", pattern);
	size_t before = pids->count;
	struct cairn_error *err = add_matches(&regex, pids);
	regfree(&regex);
	if (!err && pids->count == before)
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "no process has a name that matches '%s'", pattern);
	return err;
}
