/*
 * From raw events to a profile. A source of raw addresses only decodes its bytes and calls these functions;
 * ingest keeps the processes and their address spaces, unwinds, names and adds samples.
 *
 * Give events in time order where that is possible (ingest/order.h does it). Everything here has a lifetime,
 * so a sample that comes late still meets the mappings of its own time. Time 0 means "before the recording".
 * The profile may be reset between any two calls, unless work goes on in the background.
 */
#pragma once

#include "base/cursor.h"
#include "symbols/kernel.h"
#include "unwind/unwind.h"

struct cairn_ingest;

/** Something that can be mapped. Lasts as long as the ingest. */
struct cairn_ingest_image;

/** The pid of mappings that every process has. */
#define CAIRN_KERNEL_PID (-1)

struct cairn_ingest_options {
	enum cairn_detail detail;
	bool no_inline;
	struct cairn_search search; // copied; its strings must outlive the ingest
	bool live; // the processes run on this machine right now
	bool in_background; // use more threads; the profile is neither read nor reset before cairn_ingest_finish()
	bool monotonic; // times are those of CLOCK_MONOTONIC
	bool reports_process_exits; // so a process outlives all the threads that the source has named
	/** Optional: the source's own name for a run-time address that no file names, or NULL. */
	const char *(*own_name)(void *context, int32_t pid, uint64_t address, bool in_kernel);
	void *context;
};

/** The profile's facts give the architecture and kernel release; set them before the first sample. */
CAIRN_MUST_USE struct cairn_error *
cairn_ingest_new(struct cairn_profile *profile, const struct cairn_ingest_options *options, struct cairn_ingest **out);

/** Accepts NULL. */
void cairn_ingest_free(struct cairn_ingest *ingest);
CAIRN_DEFINE_AUTO(cairn_ingest)

/** Describe the Linux kernel before its first sample. Without this, kernel images are ELF files like any other. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_linux_kernel(struct cairn_ingest *ingest,
							     const struct cairn_kernel_request *request);

/** Start on the Linux kernel's symbols now, ahead of its first sample. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_prepare_kernel(struct cairn_ingest *ingest);

/** Find or add an image. It is read when first sampled; a descriptor in @request is duplicated until then. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_image(struct cairn_ingest *ingest,
						      const struct cairn_binary_request *request,
						      struct cairn_ingest_image **out);

/** Read the image now, for a source that needs its headers to place it. *@out is borrowed, or NULL if unusable. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_binary(struct cairn_ingest *ingest, struct cairn_ingest_image *image,
						       struct cairn_binary **out);

struct cairn_map_event {
	uint64_t time;
	int32_t pid; // or CAIRN_KERNEL_PID
	uint64_t start, end; // replaces whatever it overlaps
	bool end_is_guess; // only a limit: it ends sooner where another mapping begins, now or later
	struct cairn_ingest_image *image; // NULL for generated code
	uint64_t offset; // in the file, of `start`
	bool has_address; // the source knows `address`, so the offset is not needed to find it
	uint64_t address; // in the ELF file, of `start`
};

CAIRN_MUST_USE struct cairn_error *cairn_ingest_map(struct cairn_ingest *ingest, const struct cairn_map_event *map);
CAIRN_MUST_USE struct cairn_error *cairn_ingest_unmap(struct cairn_ingest *ingest, uint64_t time, int32_t pid,
						      uint64_t start, uint64_t end);

/** Whether @address was mapped in @pid, or for CAIRN_KERNEL_PID in the kernel, at @time. */
bool cairn_ingest_is_mapped(struct cairn_ingest *ingest, uint64_t time, int32_t pid, uint64_t address);

/** The process describes its generated code in the jitdump at @path. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_jitdump(struct cairn_ingest *ingest, uint64_t time, int32_t pid,
							const char *path);

/** A thread; `tid` is CAIRN_NO_PID where the source has none. */
struct cairn_task {
	int32_t pid, tid;
};

/** A new thread if the pids are equal, else a new process with its parent's mappings. Both inherit the name. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_fork(struct cairn_ingest *ingest, uint64_t time,
						     struct cairn_task parent, struct cairn_task child);

/** The process starts another program: it loses its mappings and is called @name. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_exec(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task,
						     struct cairn_span name);

/** Name a thread. If its tid is its pid or CAIRN_NO_PID, that names the process. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_name(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task,
						     struct cairn_span name);

/** A thread ends, or with a tid of CAIRN_NO_PID its whole process. Later samples still find its mappings. */
void cairn_ingest_exit(struct cairn_ingest *ingest, uint64_t time, struct cairn_task task);

/** Free what ended before @time, after which no more samples are expected. Bounds the memory of a live source. */
void cairn_ingest_forget(struct cairn_ingest *ingest, uint64_t time);

/**
 * Let go of the files that no remembered process maps and that were not asked for since the previous call. Such an
 * image is read again when it is next sampled, through a new descriptor if a request brings one.
 */
void cairn_ingest_close_unused(struct cairn_ingest *ingest);

struct cairn_raw_sample {
	uint64_t time;
	int64_t weight;
	uint64_t count;
	struct cairn_task task;
	uint16_t cpu, event;
	uint32_t attributes; // of the profile; CAIRN_MODE_USER and CAIRN_MODE_KERNEL are valid ids
	bool starts_in_kernel; // whose addresses come before the chain's first marker
	const void *chain; // see unwind/chain.h; in this machine's byte order, and may be unaligned
	size_t chain_length;
	bool truncated; // the chain is known not to reach the thread's entry
	const struct cairn_thread_snapshot *snapshot; // if not NULL, unwinding it replaces the chain's user part
	const char *root; // if not NULL, a marker such as CAIRN_NO_STACK to put above the outermost frame
	const char *leaf; // if not NULL, a marker such as CAIRN_BLOCKED to put inside the innermost frame
};

CAIRN_MUST_USE struct cairn_error *cairn_ingest_sample(struct cairn_ingest *ingest,
						       const struct cairn_raw_sample *sample);

/** Replace the snapshot of @sample, if it has one, by the chain that it gives. That lasts until the next unwinding. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_unwind(struct cairn_ingest *ingest, struct cairn_raw_sample *sample);

/** Call at the end of the input: completes the samples, and sorts them if some came late. */
CAIRN_MUST_USE struct cairn_error *cairn_ingest_finish(struct cairn_ingest *ingest);
