/* Names for the generated code of one process, from its perf map and jitdump files. */
#pragma once

#include "symbols/naming.h"

struct cairn_jit;

struct cairn_jit_request {
	int32_t pid;
	const char *process_name; // picks the runtime flag to suggest when there are no names; may be NULL
	bool live; // the process may still run: look in its own /tmp, and read on when a file has grown
};

/** The path of the image that holds a process's generated code, unless it has a jitdump. */
#define CAIRN_JIT_PATH_FORMAT "/tmp/perf-%d.map"

/** Nothing is read before the first request. @search must outlive the result. */
CAIRN_MUST_USE struct cairn_error *cairn_jit_new(const struct cairn_search *search,
						 const struct cairn_jit_request *request, struct cairn_jit **out);

/** Accepts NULL. */
void cairn_jit_free(struct cairn_jit *jit);
CAIRN_DEFINE_AUTO(cairn_jit)

/** Whether a mapped @path is a jitdump file. */
bool cairn_is_jitdump_path(const char *path);

/** Use the jitdump at recorded @path too. Its times count only if @monotonic, the samples' clock being the same. */
CAIRN_MUST_USE struct cairn_error *cairn_jit_add_dump(struct cairn_jit *jit, const char *path, bool monotonic);

/**
 * Name run-time @address as it was at @time. Sets *@stable unless another time may give another answer.
 * Sets the image's problem and remedy when the process left no names.
 */
CAIRN_MUST_USE struct cairn_error *cairn_jit_name(struct cairn_jit *jit, const struct cairn_naming *naming,
						  uint64_t address, uint64_t time, uint32_t *frame, bool *stable);
