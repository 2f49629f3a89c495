/* The life of an ingest, and the events that change address spaces. */
#include "ingest/state.h"

struct cairn_error *cairn_ingest_new(struct cairn_profile *profile, const struct cairn_ingest_options *options,
				     struct cairn_ingest **out)
{
	CAIRN_AUTO(cairn_ingest) ingest = NULL;
	CAIRN_TRY_ALLOC(ingest, 1);
	ingest->profile = profile;
	ingest->options = *options;
	CAIRN_TRY(cairn_stacker_new(profile, options->in_background, &ingest->stacker));
	*out = CAIRN_MOVE(ingest);
	return NULL;
}

void cairn_ingest_free(struct cairn_ingest *ingest)
{
	if (!ingest)
		return;
	cairn_backlog_clear(&ingest->backlog);
	cairn_stacker_free(ingest->stacker);
	CAIRN_VEC_EACH(process, &ingest->processes)
		cairn_processes_free(*process);
	cairn_vec_clear(&ingest->processes);
	cairn_map_clear(&ingest->process_index);
	CAIRN_VEC_EACH(image, &ingest->images)
		cairn_ingest_image_free(*image);
	cairn_vec_clear(&ingest->images);
	cairn_strings_clear(&ingest->image_keys);
	cairn_kernel_free(ingest->kernel);
	cairn_space_clear(&ingest->kernel_space);
	cairn_vec_clear(&ingest->unwound);
	cairn_vec_clear(&ingest->frame_pointers);
	cairn_vec_clear(&ingest->regions);
	free(ingest);
}

struct cairn_error *cairn_ingest_linux_kernel(struct cairn_ingest *ingest, const struct cairn_kernel_request *request)
{
	CAIRN_TRY(cairn_backlog_settle(ingest));
	cairn_kernel_free(CAIRN_MOVE(ingest->kernel));
	CAIRN_TRY(cairn_profile_set_fact(ingest->profile, CAIRN_FACT_KERNEL_BASE, request->base_symbol));
	return cairn_kernel_new(&ingest->options.search, request, &ingest->kernel);
}

/* The space that is about to change. */
static struct cairn_error *space_at(struct cairn_ingest *ingest, int32_t pid, uint64_t time, struct cairn_space **space)
{
	*space = &ingest->kernel_space;
	if (pid == CAIRN_KERNEL_PID)
		return ingest->backlog.gaps.count ? cairn_backlog_settle(ingest) : NULL;
	struct cairn_live_process *process;
	CAIRN_TRY(cairn_process_at(ingest, pid, time, &process));
	*space = &process->space;
	return NULL;
}

struct cairn_error *cairn_ingest_map(struct cairn_ingest *ingest, const struct cairn_map_event *map)
{
	if (!map->image && map->pid == CAIRN_KERNEL_PID) // generated code belongs to a process
		return NULL;
	struct cairn_space *space;
	CAIRN_TRY(space_at(ingest, map->pid, map->time, &space));
	struct cairn_region region = {
		.start = map->start,
		.end = map->end,
		.end_is_guess = map->end_is_guess,
		.offset = map->offset,
		.address = map->address,
		.born = map->time,
		.image = map->image,
		.placement = map->has_address ? CAIRN_PLACEMENT_ADDRESS : CAIRN_PLACEMENT_PENDING,
	};
	return cairn_space_map(space, &region);
}

struct cairn_error *cairn_ingest_unmap(struct cairn_ingest *ingest, uint64_t time, int32_t pid, uint64_t start,
				       uint64_t end)
{
	struct cairn_space *space;
	CAIRN_TRY(space_at(ingest, pid, time, &space));
	return cairn_space_unmap(space, time, start, end);
}

struct cairn_error *cairn_ingest_jitdump(struct cairn_ingest *ingest, uint64_t time, int32_t pid, const char *path)
{
	struct cairn_live_process *process;
	CAIRN_TRY(cairn_process_at(ingest, pid, time, &process));
	CAIRN_TRY(cairn_image_generated(ingest, process));
	// Runtimes buffer their dumps, so the profile must say where to look again for the names that come late.
	struct cairn_ingest_image *image = process->generated;
	if (!image->epoch) {
		char *copy = strdup(path);
		if (!copy)
			return cairn_error_no_memory();
		free((char *)image->request.path);
		image->request.path = copy;
	}
	// What is cached was named without it.
	cairn_known_clear(&image->by_address);
	process->space.changes++;
	return cairn_jit_add_dump(image->jit, path, ingest->options.monotonic);
}

struct cairn_error *cairn_ingest_finish(struct cairn_ingest *ingest)
{
	CAIRN_TRY(cairn_backlog_settle(ingest));
	CAIRN_TRY(cairn_stacker_finish(ingest->stacker));
	bool out_of_order = ingest->out_of_order;
	ingest->out_of_order = false;
	return out_of_order ? cairn_profile_sort_samples(ingest->profile) : NULL;
}
