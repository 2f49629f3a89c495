/* The files that processes map: each is read once, when a sample first needs it. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "ingest/state.h"

CAIRN_DEFINE_AUTO(cairn_ingest_image)

static void close_descriptor(struct cairn_ingest_image *image)
{
	if (image->request.has_fd)
		close(image->request.fd);
	image->request.has_fd = false;
}

/* Without a spare descriptor the file is looked for by its path instead. */
static void take_descriptor(struct cairn_ingest_image *image, const struct cairn_binary_request *request)
{
	image->request.fd = request->has_fd ? fcntl(request->fd, F_DUPFD_CLOEXEC, 0) : -1;
	image->request.has_fd = image->request.fd >= 0;
}

static void close_image(struct cairn_ingest_image *image)
{
	close_descriptor(image);
	cairn_unwind_rules_free(CAIRN_MOVE(image->rules));
	cairn_binary_free(CAIRN_MOVE(image->binary));
	cairn_known_clear(&image->by_address);
	cairn_known_clear(&image->by_offset);
	image->opened = false;
	image->epoch = 0;
}

static void mark_mapped(const struct cairn_space *space)
{
	CAIRN_VEC_EACH(region, &space->live)
		if (region->image)
			region->image->in_use = true;
	CAIRN_VEC_EACH(region, &space->retired)
		if (region->image)
			region->image->in_use = true;
}

void cairn_ingest_close_unused(struct cairn_ingest *ingest)
{
	mark_mapped(&ingest->kernel_space);
	CAIRN_VEC_EACH(newest, &ingest->processes)
		for (const struct cairn_live_process *process = *newest; process; process = process->older)
			mark_mapped(&process->space);
	CAIRN_VEC_EACH(image, &ingest->images) {
		if (*image && (*image)->in_use)
			(*image)->in_use = false;
		else if (*image)
			close_image(*image);
	}
}

void cairn_ingest_image_free(struct cairn_ingest_image *image)
{
	if (!image)
		return;
	close_image(image);
	cairn_jit_free(image->jit);
	free((char *)image->request.path);
	free((char *)image->request.build_id);
	free(image);
}

static struct cairn_error *new_image(const struct cairn_binary_request *request, struct cairn_ingest_image **out)
{
	CAIRN_AUTO(cairn_ingest_image) image = NULL;
	CAIRN_TRY_ALLOC(image, 1);
	image->request = *request;
	image->request.kernel_release = NULL;
	image->request.path = strdup(request->path);
	image->request.build_id = strdup(request->build_id ? request->build_id : "");
	take_descriptor(image, request);
	if (!image->request.path || !image->request.build_id)
		return cairn_error_no_memory();
	*out = CAIRN_MOVE(image);
	return NULL;
}

struct cairn_error *cairn_ingest_image(struct cairn_ingest *ingest, const struct cairn_binary_request *request,
				       struct cairn_ingest_image **out)
{
	CAIRN_SCOPED(cairn_text) key = { 0 };
	if (request->build_id && *request->build_id)
		cairn_text_printf(&key, "%d %s %s", request->kind, request->build_id, request->path);
	else
		cairn_text_printf(&key, "%d %" PRIx64 ":%" PRIx64 ":%" PRIx64 " %s", request->kind, request->device,
				  request->inode, request->inode_generation, request->path);
	CAIRN_TRY(cairn_text_error(&key));
	uint32_t id;
	CAIRN_TRY(cairn_strings_intern(&ingest->image_keys, key.bytes.items, key.bytes.count, &id));
	CAIRN_TRY(cairn_vec_resize(&ingest->images, ingest->image_keys.texts.count, 0));
	if (!ingest->images.items[id])
		CAIRN_TRY(new_image(request, &ingest->images.items[id]));
	struct cairn_ingest_image *image = *out = ingest->images.items[id];
	if (!image->opened && !image->request.has_fd)
		take_descriptor(image, request);
	image->in_use = true;
	return NULL;
}

struct cairn_error *cairn_image_open(struct cairn_ingest *ingest, struct cairn_ingest_image *image)
{
	if (image->opened)
		return NULL;
	image->opened = true;
	enum cairn_image_kind kind = image->request.kind;
	if (kind == CAIRN_IMAGE_JIT || (ingest->kernel && (kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE)))
		return NULL;
	struct cairn_binary_request request = image->request;
	request.kernel_release = cairn_profile_fact(ingest->profile, CAIRN_FACT_KERNEL);
	CAIRN_TRY(cairn_binary_open(&ingest->options.search, &request, &image->binary, &image->problem));
	close_descriptor(image);
	return image->binary ? cairn_unwind_rules_new(image->binary, &image->rules) : NULL;
}

struct cairn_error *cairn_ingest_binary(struct cairn_ingest *ingest, struct cairn_ingest_image *image,
					struct cairn_binary **out)
{
	CAIRN_TRY(cairn_image_open(ingest, image));
	*out = image->binary;
	return NULL;
}

struct cairn_error *cairn_image_row(struct cairn_ingest *ingest, struct cairn_ingest_image *image)
{
	if (image->epoch == ingest->epoch)
		return NULL;
	cairn_known_clear(&image->by_address);
	cairn_known_clear(&image->by_offset);
	// A block should hold only a few spans, and inlined calls cut a function into many.
	image->by_address.block_bits = ingest->options.no_inline || !image->binary ? 8 : 6;
	image->by_offset.block_bits = 16;
	const char *build_id = image->binary ? cairn_binary_build_id(image->binary) : image->request.build_id;
	CAIRN_TRY(
		cairn_profile_image(ingest->profile, image->request.path, build_id, image->request.kind, &image->row));
	if (!image->binary && image->problem != CAIRN_IMAGE_FINE)
		ingest->profile->images.items[image->row].problem = image->problem;
	image->epoch = ingest->epoch;
	return NULL;
}

struct cairn_error *cairn_image_generated(struct cairn_ingest *ingest, struct cairn_live_process *process)
{
	if (process->generated)
		return NULL;
	char path[sizeof(CAIRN_JIT_PATH_FORMAT) + 16];
	snprintf(path, sizeof(path), CAIRN_JIT_PATH_FORMAT, process->pid);
	CAIRN_AUTO(cairn_ingest_image) image = NULL;
	CAIRN_TRY(new_image(&(struct cairn_binary_request){ .path = path, .kind = CAIRN_IMAGE_JIT }, &image));
	struct cairn_jit_request request = { .pid = process->pid,
					     .process_name = process->name,
					     .live = ingest->options.live };
	CAIRN_TRY(cairn_jit_new(&ingest->options.search, &request, &image->jit));
	process->generated = CAIRN_MOVE(image);
	return NULL;
}

struct cairn_error *cairn_region_place(struct cairn_ingest *ingest, struct cairn_region *region)
{
	CAIRN_TRY(cairn_image_open(ingest, region->image));
	if (region->placement != CAIRN_PLACEMENT_PENDING)
		return NULL;
	struct cairn_binary *binary = region->image->binary;
	region->placement = CAIRN_PLACEMENT_ADDRESS;
	if (!binary ||
	    !cairn_binary_mapped_address(binary, region->offset, region->end - region->start, &region->address)) {
		region->placement = CAIRN_PLACEMENT_OFFSET;
		region->address = region->offset;
	}
	return NULL;
}
