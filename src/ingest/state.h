/* What the files of ingest/ share. Every profile id kept here is paired with the epoch in which it holds. */
#pragma once

#include "ingest/ingest.h"
#include "ingest/known.h"
#include "ingest/space.h"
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

/** A position in a thread's previous chain, with the stack that it led to. */
struct cairn_memo_entry {
	uint64_t address;
	uint32_t stack;
	uint32_t state; // how the address was to be read; see chain.c
};

/** A thread's previous chain, outermost first. The next one usually begins the same way. */
struct cairn_memo {
	CAIRN_VEC(struct cairn_memo_entry) entries;
	uint32_t segment, changes, root; // what must be unchanged for the entries to hold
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

struct cairn_ingest {
	struct cairn_profile *profile;
	struct cairn_ingest_options options;
	uint32_t epoch; // the profile's plus one, so that 0 is never current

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

/* chain.c */

/** The stack of a chain (see unwind/chain.h) under @root. */
CAIRN_MUST_USE struct cairn_error *cairn_chain_to_stack(struct cairn_sighting *sighting, struct cairn_memo *memo,
							const struct cairn_raw_sample *sample, uint32_t root,
							uint32_t *stack);

static inline uint64_t cairn_chain_at(const void *chain, size_t index)
{
	uint64_t address;
	memcpy(&address, (const char *)chain + index * sizeof(address), sizeof(address));
	return address;
}
