/*
 * Reading a whole log in time order. The kernel writes out each CPU's buffer in one piece, so a log is a series of
 * runs that are each in order, and an idle CPU's run may come minutes late. One pass finds the runs and a second
 * merges them, holding only a window on each run that covers the current moment.
 */
#pragma once

#include "formats/hwpmc/log.h"

struct cairn_hwpmc_run {
	uint64_t timestamp; // of its first record
	uint64_t offset, end;
};

struct cairn_hwpmc_runs {
	const struct cairn_hwpmc_log *log;
	const struct cairn_watcher *watcher;
	int fd; // borrowed from the source
	uint64_t size;
	CAIRN_VEC(struct cairn_hwpmc_run) runs;
	bool cut_short;
	bool out_of_step; // some CPU's clock is behind the start of the log, so the file's own order is kept
	bool stopped; // by the watcher
	uint64_t done; // bytes read in both passes
};

/** Find the runs of @source, which @log describes and which can then only be freed. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_runs_init(struct cairn_hwpmc_runs *runs,
							 const struct cairn_hwpmc_log *log, struct cairn_source *source,
							 const struct cairn_watcher *watcher);

/** Visit every record by time; those of equal time keep their order. */
CAIRN_MUST_USE struct cairn_error *cairn_hwpmc_runs_merge(struct cairn_hwpmc_runs *runs,
							  const struct cairn_hwpmc_visitor *visitor);

void cairn_hwpmc_runs_clear(struct cairn_hwpmc_runs *runs);
