/* A command line of FreeBSD's pmcstat(8), parsed and checked. All strings are borrowed from it. */
#pragma once

#include "cli/command.h"
#include "profile/restack.h"

struct pmcstat_request {
	const char *log; // -R
	char report; // the letter of the last of -G, -F, -m, -a, -g and -T; 0 for none
	const char *report_file; // of the first four; "-" is the text output
	const char *text_output; // -o
	const char *directory, *map_file; // -D and -M
	bool wide_cells; // -e
	const char *root, *kernel_dir; // -r and -k
	const char *cpus, *thread; // -c and -i
	uint32_t depth; // -z; 0 for all
	enum cairn_leaf_names leaves; // -A and -I
	const char *interval, *threshold; // -w and -f threshold=
	bool skiplink;
	int verbosity;

	char measure; // the letter of -P, -S, -p or -s; 0 for none
	cairn_texts events, targets;
	const char *rate, *recording, *duration; // -n, -O and -l
	bool no_chains; // -N
	const char *const *command; // ends with NULL, which may be the first
};

/** Fill the zeroed @request from the operands of @call. */
CAIRN_MUST_USE struct cairn_error *pmcstat_request_init(struct pmcstat_request *request, const struct cli_call *call);

void pmcstat_request_clear(struct pmcstat_request *request);

/** Whether @request asks for samples rather than counts or nothing. */
static inline bool pmcstat_samples(const struct pmcstat_request *request)
{
	return request->measure == 'P' || request->measure == 'S';
}

/** Without -r, the directory of -k is one of this machine's, and so a place to look for files. Else NULL. */
static inline const char *pmcstat_own_kernel_dir(const struct pmcstat_request *request)
{
	return request->root || !request->kernel_dir || access(request->kernel_dir, F_OK) < 0 ? NULL
											      : request->kernel_dir;
}

/** Write the report that @request asks for, or without one the text dump, of the profile at @path. */
CAIRN_MUST_USE struct cairn_error *pmcstat_report(const struct pmcstat_request *request, const char *path);
