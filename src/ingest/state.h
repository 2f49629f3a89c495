/* What the files of ingest/ share. Every profile id kept here is paired with the epoch in which it holds. */
#pragma once

#include <pthread.h>

#include "ingest/ingest.h"
#include "ingest/known.h"
#include "ingest/space.h"
#include "ingest/stacker.h"
#include "symbols/jit.h"

struct cairn_ingest_image {
	struct cairn_binary_request request; // owns its strings and its descriptor
	bool opened;
	bool in_use; // asked for since unused images were last closed
	struct cairn_binary *binary; // NULL if unusable, and for a Linux kernel and generated code
	enum cairn_image_problem problem;
	struct cairn_unwind_rules *rules;
	struct cairn_jit *jit; // only for generated code

	uint32_t epoch, row;
	struct cairn_known by_address, by_offset;
};

/** A position in a thread's previous chain. */
struct cairn_memo_entry {
	uint64_t address;
	uint32_t depth; // how many locations the stack had by here
	uint32_t state; // how the address was to be read; see chain.c
};

/** A thread's previous chain, outermost first. The next one usually begins the same way. */
struct cairn_memo {
	CAIRN_VEC(struct cairn_memo_entry) entries;
	struct cairn_trail trail;
	uint32_t segment, changes, root, truncated; // what must be unchanged for the entries to hold
};

struct cairn_live_thread {
	int32_t tid;
	char *name; // NULL to use the process's
	uint64_t died; // 0 while it runs
	uint64_t last_sample;
	uint32_t epoch, row;
	struct cairn_memo memo;
};

/** One program run by one pid. */
struct cairn_live_process {
	int32_t pid;
	char *name;
	uint64_t born, died; // `died` is 0 while it runs
	struct cairn_live_process *older; // the previous holder of the pid
	struct cairn_space space;
	struct cairn_ingest_image *generated; // owned; made on first use
	CAIRN_VEC(struct cairn_live_thread) threads;
	struct cairn_map thread_index; // by tid
	size_t running_threads;
	uint32_t epoch, row;
};

/** A kernel frame that has no location yet. */
struct cairn_gap {
	const struct cairn_region *region;
	uint64_t runtime;
	uint32_t word; // where its location goes
	bool is_return;
};

struct cairn_backlog {
	cairn_ids *words; // those that the stacker holds back; NULL unless `reader` has the kernel
	pthread_t reader;
	CAIRN_VEC(struct cairn_gap) gaps;
};

struct cairn_ingest {
	struct cairn_profile *profile;
	struct cairn_ingest_options options;
	uint32_t epoch; // the profile's plus one, so that 0 is never current
	struct cairn_stacker *stacker;
	struct cairn_backlog backlog;

	struct cairn_strings image_keys; // a key's id is the index in `images`
	CAIRN_VEC(struct cairn_ingest_image *) images;
	struct cairn_kernel *kernel; // NULL unless it is Linux
	struct cairn_space kernel_space;
	CAIRN_VEC(struct cairn_live_process *) processes; // the newest holder of each pid
	struct cairn_map process_index; // by pid

	CAIRN_VEC(struct cairn_region *) regions; // of the chain being resolved
	uint32_t unknown; // the location without an address, or CAIRN_NONE until it is needed
	uint32_t truncated; // likewise, of CAIRN_TRUNCATED

	const struct cairn_unwind_cpu *cpu;
	cairn_words unwound, frame_pointers;
	bool out_of_order;
};

/** The sample being resolved. */
struct cairn_sighting {
	struct cairn_ingest *ingest;
	struct cairn_live_process *process;
	uint64_t time;
	bool unstable; // some name held only for this moment, so the result must not be reused
};

/* images.c */

/** Read the image's file unless that has been tried. */
CAIRN_MUST_USE struct cairn_error *cairn_image_open(struct cairn_ingest *ingest, struct cairn_ingest_image *image);
/** Make `row` and the known locations current. The image must be open. */
CAIRN_MUST_USE struct cairn_error *cairn_image_row(struct cairn_ingest *ingest, struct cairn_ingest_image *image);
/** Make `process->generated` exist. */
CAIRN_MUST_USE struct cairn_error *cairn_image_generated(struct cairn_ingest *ingest,
							 struct cairn_live_process *process);
/** Open the region's image, and settle its `address`. */
CAIRN_MUST_USE struct cairn_error *cairn_region_place(struct cairn_ingest *ingest, struct cairn_region *region);
void cairn_ingest_image_free(struct cairn_ingest_image *image);

/* tasks.c */

/** The holder of @pid at @time; one is made up if the source never announced it. */
CAIRN_MUST_USE struct cairn_error *cairn_process_at(struct cairn_ingest *ingest, int32_t pid, uint64_t time,
						    struct cairn_live_process **out);
/** The thread, with its and its process's `row` current. Lasts until the process gains a thread. */
CAIRN_MUST_USE struct cairn_error *cairn_sampled_thread(struct cairn_ingest *ingest, struct cairn_live_process *process,
							int32_t tid, struct cairn_live_thread **out);
/** Free @process and all older holders of its pid. Accepts NULL. */
void cairn_processes_free(struct cairn_live_process *process);

/* locate.c */

/** Make the region's `address` and `known` current. */
CAIRN_MUST_USE struct cairn_error *cairn_region_ready(struct cairn_sighting *sighting, struct cairn_region *region,
						      bool in_kernel);

/** Make the location of a run-time address that is not known yet. @region is ready, or NULL if it is unmapped. */
CAIRN_MUST_USE struct cairn_error *cairn_locate(struct cairn_sighting *sighting, const struct cairn_region *region,
						uint64_t runtime, bool is_return, bool in_kernel, uint32_t *location);

/** What the known locations of a region that is ready call a run-time address. */
static inline uint64_t cairn_named_address(const struct cairn_region *region, uint64_t runtime, bool is_return)
{
	return runtime - is_return - region->start + region->address;
}

/** Its location, or CAIRN_NONE. */
static inline uint32_t cairn_known_location(const struct cairn_region *region, uint64_t runtime, bool is_return)
{
	return cairn_known_find(region->known, cairn_named_address(region, runtime, is_return), is_return);
}

/* backlog.c. The first two are only for while it has `words`. */

/** Fill in *@location, which lies in the stacker's room, once the kernel has its symbols. */
CAIRN_MUST_USE struct cairn_error *cairn_backlog_add(struct cairn_ingest *ingest, const struct cairn_region *region,
						     uint64_t runtime, bool is_return, const uint32_t *location);
/** Settle it if it is long. */
CAIRN_MUST_USE struct cairn_error *cairn_backlog_limit(struct cairn_ingest *ingest);
/** Wait for the symbols and fill the gaps. The kernel, and the regions of the gaps, must not change before that. */
CAIRN_MUST_USE struct cairn_error *cairn_backlog_settle(struct cairn_ingest *ingest);
void cairn_backlog_clear(struct cairn_backlog *backlog);

/* chain.c */

/** A stack in the terms of the stacker. */
struct cairn_new_stack {
	uint32_t root, truncated; // the locations of markers above the chain, or CAIRN_NONE
	uint32_t kept;
	uint32_t *room; // has space for the markers and the chain
	size_t count;
};

/** Follow the chain of @sample (see unwind/chain.h), and set `kept` and `count`. */
CAIRN_MUST_USE struct cairn_error *cairn_chain_to_stack(struct cairn_sighting *sighting, struct cairn_memo *memo,
							const struct cairn_raw_sample *sample,
							struct cairn_new_stack *stack);

static inline uint64_t cairn_chain_at(const void *chain, size_t index)
{
	uint64_t address;
	memcpy(&address, (const char *)chain + index * sizeof(address), sizeof(address));
	return address;
}
