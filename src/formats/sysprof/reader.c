/* Replaying the frames of a Sysprof capture through ingest. */
#include "formats/sysprof/sysprof.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/sysprof/capture.h"
#include "ingest/ingest.h"
#include "ingest/order.h"
#include "profile/names.h"
#include "unwind/chain.h"

#define MAX_COMM 15 // bytes in the kernel's name for a task
#define KERNEL_CHAIN_LIMIT 127 // the default of perf_event_max_stack
#define EVENT_FLAGS (CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_HAS_TIMES)
#define DELETED_SUFFIX " (deleted)"

struct replay {
	struct cairn_sysprof_capture capture;
	const struct cairn_import *import;
	struct cairn_ingest *ingest;
	struct cairn_order order;
	cairn_words chain;
};

static void replay_clear(struct replay *replay)
{
	cairn_ingest_free(replay->ingest);
	cairn_sysprof_capture_clear(&replay->capture);
	cairn_order_clear(&replay->order);
	cairn_vec_clear(&replay->chain);
}

static bool contains(const struct cairn_map *set, int32_t id)
{
	return cairn_map_get(set, (uint32_t)id) != CAIRN_NONE;
}

/* Replace @path, as process @pid saw it, by its place in the topmost overlay that has it. */
static struct cairn_error *follow_overlays(const struct replay *replay, int32_t pid, struct cairn_text *path)
{
	const struct cairn_sysprof_capture *capture = &replay->capture;
	CAIRN_SCOPED(cairn_text) best = { 0 };
	uint32_t best_layer = CAIRN_NONE;
	for (uint32_t at = cairn_map_get(&capture->first_overlays, (uint32_t)pid); at != CAIRN_NONE;) {
		const struct cairn_sysprof_overlay *overlay = &capture->overlays.items[at];
		const char *seen = cairn_text_get(path);
		at = overlay->next;
		if (overlay->layer > best_layer || strncmp(seen, overlay->inside.text, overlay->inside.length) != 0 ||
		    seen[overlay->inside.length] != '/')
			continue;
		CAIRN_SCOPED(cairn_text) candidate = { 0 };
		cairn_text_printf(&candidate, "%.*s%s", (int)overlay->outside.length, overlay->outside.text,
				  seen + overlay->inside.length);
		CAIRN_TRY(cairn_text_error(&candidate));
		CAIRN_AUTO_CLOSE int fd =
			cairn_open_regular(replay->import->options->search.sysroot, cairn_text_get(&candidate));
		if (fd >= 0) {
			best_layer = overlay->layer;
			cairn_text_truncate(&best, 0);
			cairn_text_add(&best, candidate.bytes.items, candidate.bytes.count);
		}
	}
	if (best.bytes.count) {
		cairn_text_truncate(path, 0);
		cairn_text_add(path, best.bytes.items, best.bytes.count);
	}
	CAIRN_TRY(cairn_text_error(&best));
	return cairn_text_error(path);
}

/* Recent versions put "@" and a build id after the path; older ones may leave junk there. */
static void read_build_id(struct cairn_cursor *body, struct cairn_text *build_id)
{
	struct cairn_span tail = cairn_sysprof_string(body);
	if (tail.length > 2 * sizeof(uint64_t) && tail.text[0] == '@')
		cairn_text_add(build_id, tail.text + 1, tail.length - 1);
	if (strspn(cairn_text_get(build_id), "0123456789abcdef") != build_id->bytes.count)
		cairn_text_truncate(build_id, 0);
}

static struct cairn_error *apply_map(struct replay *replay, struct cairn_sysprof_frame *frame)
{
	struct cairn_map_event map = { .time = frame->time,
				       .pid = frame->pid,
				       .start = cairn_cursor_u64(&frame->body) };
	map.end = cairn_cursor_u64(&frame->body);
	map.offset = cairn_cursor_u64(&frame->body);
	struct cairn_binary_request request = { .inode = cairn_cursor_u64(&frame->body),
						.recorded_unix_ns = replay->capture.end_unix_ns };
	struct cairn_span name = cairn_sysprof_string(&frame->body);
	CAIRN_TRY(cairn_sysprof_check(frame));
	if (map.pid < 0 || map.start >= map.end)
		return NULL;

	CAIRN_SCOPED(cairn_text) path = { 0 }, build_id = { 0 };
	cairn_text_add(&path, name.text, name.length);
	if (cairn_ends_with(cairn_text_get(&path), DELETED_SUFFIX))
		cairn_text_truncate(&path, name.length - strlen(DELETED_SUFFIX));
	read_build_id(&frame->body, &build_id);
	CAIRN_TRY(cairn_text_error(&build_id));
	enum cairn_image_kind kind = cairn_image_kind_of(name);
	request.kind = kind == CAIRN_IMAGE_VDSO ? kind : CAIRN_IMAGE_FILE; // a process maps no kernel
	bool has_image = kind == CAIRN_IMAGE_VDSO || (kind != CAIRN_IMAGE_JIT && cairn_span_starts(name, "/"));
	CAIRN_TRY(follow_overlays(replay, map.pid, &path));
	request.path = cairn_text_get(&path);
	request.build_id = cairn_text_get(&build_id);
	if (has_image)
		CAIRN_TRY(cairn_ingest_image(replay->ingest, &request, &map.image));
	return cairn_ingest_map(replay->ingest, &map);
}

/* The frame holds either the kernel's name for the process, which may have spaces and slashes, or a command line. */
static struct cairn_error *apply_process(struct replay *replay, struct cairn_sysprof_frame *frame)
{
	struct cairn_span name = cairn_sysprof_string(&frame->body);
	cairn_map_remove(&replay->capture.names.same_code, (uint32_t)frame->pid); // it may have started another program
	bool is_path = name.length && (name.text[0] == '/' || name.text[0] == '.');
	if (is_path || name.length > MAX_COMM) {
		const char *space = memchr(name.text, ' ', name.length), *end = space ? space : name.text + name.length;
		const char *slash = is_path ? memrchr(name.text, '/', end - name.text) : NULL;
		name.text = slash ? slash + 1 : name.text;
		name.length = end - name.text;
	}
	return cairn_ingest_name(replay->ingest, frame->time, (struct cairn_task){ frame->pid, frame->pid }, name);
}

static struct cairn_task task_of(const struct replay *replay, int32_t tid)
{
	uint32_t pid = cairn_map_get(&replay->capture.thread_owners, (uint32_t)tid);
	return (struct cairn_task){ pid == CAIRN_NONE ? tid : (int32_t)pid, tid };
}

/* Forks give thread ids, and only the samples show which of those are processes. */
static struct cairn_error *apply_fork(struct replay *replay, struct cairn_sysprof_frame *frame)
{
	int32_t child = (int32_t)cairn_cursor_u32(&frame->body);
	if (!contains(&replay->capture.thread_owners, child) && !contains(&replay->capture.parents, child))
		return NULL;
	struct cairn_task from = task_of(replay, frame->pid), to = task_of(replay, child);
	if (from.pid != to.pid && from.pid >= 0)
		CAIRN_TRY(cairn_map_put(&replay->capture.names.same_code, (uint32_t)to.pid, from.pid));
	return cairn_ingest_fork(replay->ingest, frame->time, from, to);
}

static struct cairn_error *samples_event(struct cairn_profile *profile, uint16_t *event)
{
	CAIRN_TRY(cairn_profile_event(profile, "samples", "samples", EVENT_FLAGS | CAIRN_EVENT_UNWEIGHTED, event));
	profile->main_event = *event;
	return NULL;
}

static struct cairn_error *apply_stack(struct replay *replay, struct cairn_sysprof_frame *frame)
{
	struct cairn_sysprof_stack stack = cairn_sysprof_stack_of(frame);
	struct cairn_raw_sample sample = {
		.time = frame->time,
		.weight = 1,
		.count = 1,
		.task = { frame->pid < 0 ? CAIRN_NO_PID : frame->pid, stack.tid < 0 ? CAIRN_NO_PID : stack.tid },
		.cpu = frame->cpu,
	};
	struct cairn_profile *profile = replay->import->profile;
	if (frame->type == CAIRN_SYSPROF_SAMPLE) {
		CAIRN_TRY(samples_event(profile, &sample.event));
	} else if (stack.size > 0) {
		CAIRN_TRY(cairn_profile_event(profile, "allocations", "bytes", EVENT_FLAGS, &sample.event));
		sample.weight = stack.size;
	} else {
		return NULL;
	}

	size_t depth = 0;
	for (replay->chain.count = 0; cairn_cursor_left(&stack.addresses);) {
		CAIRN_TRY(cairn_vec_push(&replay->chain, cairn_cursor_u64(&stack.addresses)));
		depth += *cairn_vec_last(&replay->chain) < CAIRN_CHAIN_FIRST_MARKER;
	}
	bool in_kernel =
		depth && replay->chain.items[0] == CAIRN_CHAIN_KERNEL && replay->chain.items[1] != CAIRN_CHAIN_USER;
	sample.attributes = in_kernel ? CAIRN_MODE_KERNEL : CAIRN_MODE_USER;
	sample.chain = replay->chain.items;
	sample.chain_length = replay->chain.count;
	sample.truncated = depth == KERNEL_CHAIN_LIMIT;
	return cairn_ingest_sample(replay->ingest, &sample);
}

static struct cairn_error *apply_frame(void *context, const struct cairn_ordered *ordered)
{
	struct replay *replay = context;
	struct cairn_sysprof_frame frame = cairn_sysprof_frame_at(&replay->capture, ordered->tag);
	frame.time = ordered->time;
	switch (frame.type) {
	case CAIRN_SYSPROF_MAP:
		return apply_map(replay, &frame);
	case CAIRN_SYSPROF_PROCESS:
		return apply_process(replay, &frame);
	case CAIRN_SYSPROF_FORK:
		return apply_fork(replay, &frame);
	default:
		return apply_stack(replay, &frame);
	}
}

/*
 * Sysprof lists the processes that already run while it is sampling them, so their maps and names are dated too late.
 * Each is also applied at time 0, in reverse, which leaves the first one that the file has for every address.
 */
static struct cairn_error *schedule_frames(struct replay *replay)
{
	const struct cairn_sysprof_capture *capture = &replay->capture;
	for (size_t i = capture->timeline.count; i--;) {
		struct cairn_sysprof_frame frame = cairn_sysprof_frame_at(capture, capture->timeline.items[i]);
		if ((frame.type == CAIRN_SYSPROF_MAP || frame.type == CAIRN_SYSPROF_PROCESS) &&
		    !contains(&capture->children, frame.pid))
			CAIRN_TRY(cairn_order_add(&replay->order, 0, NULL, frame.offset));
	}
	CAIRN_VEC_EACH(offset, &capture->timeline)
		CAIRN_TRY(
			cairn_order_add(&replay->order, cairn_sysprof_frame_at(capture, *offset).time, NULL, *offset));
	return NULL;
}

/* A capture does not say where its kernel was, so only a kallsyms of that very boot can name it. */
static struct cairn_error *map_kernel(struct replay *replay)
{
	const cairn_bytes *kallsyms = &replay->capture.names.kallsyms.bytes;
	struct cairn_kernel_request kernel = { .kallsyms = (const char *)kallsyms->items,
					       .kallsyms_size = kallsyms->count };
	struct cairn_binary_request image = { .path = "[kernel.kallsyms]", .kind = CAIRN_IMAGE_KERNEL };
	struct cairn_map_event map = { .pid = CAIRN_KERNEL_PID, .end = CAIRN_CHAIN_FIRST_MARKER, .has_address = true };
	CAIRN_TRY(cairn_ingest_linux_kernel(replay->ingest, &kernel));
	CAIRN_TRY(cairn_ingest_image(replay->ingest, &image, &map.image));
	return cairn_ingest_map(replay->ingest, &map);
}

/* A file that is not on this machine is no problem if the capture had all of its names. */
static struct cairn_error *excuse_named_images(struct cairn_profile *profile)
{
	CAIRN_AUTO_FREE bool *lacks_names = NULL;
	CAIRN_TRY_ALLOC(lacks_names, profile->images.count);
	CAIRN_VEC_EACH(location, &profile->locations) {
		uint32_t function = profile->frames.items[location->frame].function;
		if (location->image != CAIRN_NONE &&
		    (profile->functions.items[function].flags & CAIRN_FUNCTION_UNNAMED))
			lacks_names[location->image] = true;
	}
	for (size_t i = 0; i < profile->images.count; i++)
		if (!lacks_names[i])
			profile->images.items[i].problem = profile->images.items[i].remedy = 0;
	return NULL;
}

static struct cairn_error *read_sysprof(const struct cairn_import *import)
{
	CAIRN_SCOPED(replay) replay = { .import = import };
	CAIRN_TRY(cairn_sysprof_capture_read(&replay.capture, import));
	struct cairn_ingest_options options = {
		.detail = import->options->detail,
		.no_inline = import->options->no_inline,
		.search = import->options->search,
		.monotonic = true,
		.own_name = cairn_sysprof_name,
		.context = &replay.capture.names,
	};
	CAIRN_TRY(cairn_ingest_new(import->profile, &options, &replay.ingest));
	CAIRN_TRY(map_kernel(&replay));
	CAIRN_TRY(schedule_frames(&replay));
	CAIRN_TRY(cairn_order_release(&replay.order, UINT64_MAX, apply_frame, &replay));
	CAIRN_TRY(cairn_ingest_finish(replay.ingest));
	uint16_t event;
	if (!import->profile->events.count)
		CAIRN_TRY(samples_event(import->profile, &event));
	return excuse_named_images(import->profile);
}

static bool detect(const uint8_t *head, size_t size)
{
	return size >= strlen(CAIRN_SYSPROF_MAGIC) &&
	       memcmp(head, CAIRN_SYSPROF_MAGIC, strlen(CAIRN_SYSPROF_MAGIC)) == 0;
}

const struct cairn_reader cairn_sysprof_reader = {
	.format = "sysprof",
	.has_magic = true,
	.detect = detect,
	.read = read_sysprof,
};
