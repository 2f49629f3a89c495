/* What was there before the recording, and so has no records: the machine, its kernel and running processes. */
#pragma once

#include "formats/perf/decoder.h"
#include "record/records.h"
#include "record/target.h"

/** Set the facts about this machine, and the command line of @target. */
CAIRN_MUST_USE struct cairn_error *cairn_survey_machine(struct cairn_profile *profile,
							const struct cairn_target_options *options,
							const struct cairn_target *target);

/** Map the running kernel and its modules. */
CAIRN_MUST_USE struct cairn_error *cairn_survey_kernel(struct cairn_perf_decoder *decoder);

struct cairn_surveyor {
	struct cairn_error *(*thread)(void *context, struct cairn_task task, const struct cairn_task_stat *stat);
	struct cairn_error *(*mapping)(void *context, const struct cairn_map_record *map); // which has no origin
	void *context;
};

/** Visit the executable mappings and the threads of each process that @target covers. */
CAIRN_MUST_USE struct cairn_error *cairn_survey_processes(const struct cairn_target *target,
							  const struct cairn_surveyor *surveyor);
