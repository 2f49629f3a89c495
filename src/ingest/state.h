/* What the files of ingest/ share. Every profile id kept here is paired with the epoch in which it holds. */
#pragma once

#include "ingest/ingest.h"
#include "ingest/space.h"
#include "symbols/jit.h"

struct cairn_ingest_image {
	struct cairn_binary_request request; // owns its strings and its descriptor
	bool opened;
	struct cairn_binary *binary; // NULL if unusable, and for a Linux kernel and generated code
	enum cairn_image_problem problem;
	struct cairn_unwind_rules *rules;
	struct cairn_jit *jit; // only for generated code

	uint32_t epoch, row;
	struct cairn_map locations; // by address, with how to read it in two more bits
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

struct cairn_cached_location {
	uint64_t address;
	uint32_t key; // twice the space's generation, plus one for a return address; 0 if unused
	uint32_t location;
};

#define CAIRN_LOCATION_CACHE_BITS 17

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

	struct cairn_cached_location *cache; // direct-mapped, by run-time address
	uint32_t generations; // handed out so far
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
/** Make `row` and `locations` current. The image must be open. */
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

/** The location of run-time @address in @space, which is NULL for a guest or hypervisor. Fills the cache. */
CAIRN_MUST_USE struct cairn_error *cairn_locate(struct cairn_sighting *sighting, struct cairn_space *space,
						uint64_t address, bool is_return, uint32_t *location);

/** The cache key for return addresses of @space at @time; one less is that for others. 0 if it must not be used. */
static inline uint32_t cairn_cache_key(const struct cairn_space *space, uint64_t time)
{
	return space && space->generation && time >= space->changed ? space->generation * 2 + 1 : 0;
}

static inline struct cairn_cached_location *cairn_cache_slot(struct cairn_ingest *ingest, uint64_t address,
							     uint32_t key)
{
	uint64_t hash = (address + ((uint64_t)key << 32)) * UINT64_C(0x9e3779b97f4a7c15);
	return &ingest->cache[hash >> (64 - CAIRN_LOCATION_CACHE_BITS)];
}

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
