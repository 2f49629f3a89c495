/* Adding one sample: its thread, its unwound chain and its stack. */
#include "ingest/state.h"

/* Two above the chain, and one inside it. */
#define MOST_MARKERS 3

static void follow_reset(struct cairn_ingest *ingest)
{
	if (ingest->epoch == ingest->profile->epoch + 1)
		return;
	ingest->epoch = ingest->profile->epoch + 1;
	ingest->unknown = ingest->truncated = CAIRN_NONE;
}

static struct cairn_error *find_code(void *context, uint64_t address, struct cairn_code *code)
{
	struct cairn_sighting *sighting = context;
	struct cairn_region *region = cairn_space_find(&sighting->process->space, address, sighting->time);
	*code = (struct cairn_code){ 0 };
	if (!region)
		return NULL;
	*code = (struct cairn_code){ .start = region->start, .end = region->end, .generated = !region->image };
	if (!region->image)
		return NULL;
	CAIRN_TRY(cairn_region_place(sighting->ingest, region));
	code->bias = region->start - region->address;
	code->rules = region->placement == CAIRN_PLACEMENT_ADDRESS ? region->image->rules : NULL;
	return NULL;
}

/* Start `unwound` with the chain's kernel part, and put its user part in `frame_pointers`. */
static struct cairn_error *split_chain(struct cairn_ingest *ingest, const struct cairn_raw_sample *sample)
{
	ingest->unwound.count = ingest->frame_pointers.count = 0;
	bool in_user = !sample->starts_in_kernel;
	for (size_t i = 0; i < sample->chain_length; i++) {
		uint64_t address = cairn_chain_at(sample->chain, i);
		if (address >= CAIRN_CHAIN_FIRST_MARKER)
			in_user = address == CAIRN_CHAIN_USER;
		cairn_words *part = in_user ? &ingest->frame_pointers : &ingest->unwound;
		if (address != CAIRN_CHAIN_USER)
			CAIRN_TRY(cairn_vec_push(part, address));
	}
	return NULL;
}

static struct cairn_error *unwind(struct cairn_sighting *sighting, struct cairn_raw_sample *sample)
{
	struct cairn_ingest *ingest = sighting->ingest;
	if (!ingest->cpu) {
		const char *arch = cairn_profile_fact(ingest->profile, CAIRN_FACT_ARCH);
		if (!arch || !(ingest->cpu = cairn_unwind_cpu_find(arch))) {
			sample->truncated = true;
			return cairn_profile_warn(ingest->profile,
						  "stack copies from %s machines cannot be unwound: record with frame "
						  "pointers (perf record -g)",
						  arch ? arch : "unidentified");
		}
	}
	CAIRN_TRY(split_chain(ingest, sample));
	struct cairn_unwind_request request = {
		.cpu = ingest->cpu,
		.snapshot = sample->snapshot,
		.frame_pointer_chain = ingest->frame_pointers.items,
		.frame_pointer_count = ingest->frame_pointers.count,
		.find_code = find_code,
		.context = sighting,
	};
	size_t kernel_length = ingest->unwound.count;
	bool complete = false;
	CAIRN_TRY(cairn_unwind(&request, &ingest->unwound, &complete));
	sample->truncated = !complete;
	// A thread with registers but no user frames is in exec, and the end of its chain is stale.
	if (ingest->unwound.count > kernel_length || (complete && sample->snapshot->register_mask)) {
		sample->chain = ingest->unwound.items;
		sample->chain_length = ingest->unwound.count;
	}
	return NULL;
}

struct cairn_error *cairn_ingest_unwind(struct cairn_ingest *ingest, struct cairn_raw_sample *sample)
{
	if (!sample->snapshot)
		return NULL;
	struct cairn_sighting sighting = { .ingest = ingest, .time = sample->time ? sample->time : UINT64_MAX };
	CAIRN_TRY(cairn_process_at(ingest, sample->task.pid, sighting.time, &sighting.process));
	CAIRN_TRY(unwind(&sighting, sample));
	sample->snapshot = NULL;
	return NULL;
}

static struct cairn_error *make_stack(struct cairn_sighting *sighting, struct cairn_live_thread *thread,
				      struct cairn_raw_sample sample, struct cairn_new_stack *stack)
{
	struct cairn_ingest *ingest = sighting->ingest;
	struct cairn_profile *profile = ingest->profile;
	if (sample.snapshot)
		CAIRN_TRY(unwind(sighting, &sample));

	*stack = (struct cairn_new_stack){ .root = CAIRN_NONE, .truncated = CAIRN_NONE };
	if (sample.root)
		CAIRN_TRY(cairn_profile_marker(profile, sample.root, &stack->root));
	if (sample.truncated) {
		if (ingest->truncated == CAIRN_NONE)
			CAIRN_TRY(cairn_profile_marker(profile, CAIRN_TRUNCATED, &ingest->truncated));
		stack->truncated = ingest->truncated;
	}
	CAIRN_TRY(cairn_stacker_room(ingest->stacker, sample.chain_length + MOST_MARKERS, &stack->room));
	CAIRN_TRY(cairn_chain_to_stack(sighting, &thread->memo, &sample, stack));
	if (sample.leaf)
		return cairn_profile_marker(profile, sample.leaf, &stack->room[stack->count++]);
	if (stack->kept + stack->count > (size_t)sample.truncated + (sample.root != NULL))
		return NULL;
	// A sample without any address still counts.
	struct cairn_location unknown = { .image = CAIRN_NONE };
	CAIRN_TRY(cairn_profile_unnamed_frame(profile, CAIRN_NONE, &unknown.frame));
	return cairn_table_intern(&profile->locations, &unknown, &stack->room[stack->count++]);
}

struct cairn_error *cairn_ingest_sample(struct cairn_ingest *ingest, const struct cairn_raw_sample *sample)
{
	follow_reset(ingest);
	// A sample without a time is in file order, and so meets the newest of everything.
	struct cairn_sighting sighting = { .ingest = ingest, .time = sample->time ? sample->time : UINT64_MAX };
	struct cairn_live_thread *thread;
	CAIRN_TRY(cairn_process_at(ingest, sample->task.pid, sighting.time, &sighting.process));
	CAIRN_TRY(cairn_sampled_thread(ingest, sighting.process, sample->task.tid, &thread));
	ingest->out_of_order |= sample->time < thread->last_sample;
	thread->last_sample = sample->time;

	struct cairn_sample row = {
		.time = sample->time,
		.weight = sample->weight,
		.count = sample->count,
		.thread = thread->row,
		.attributes = sample->attributes,
		.cpu = sample->cpu,
		.event = sample->event,
	};
	struct cairn_new_stack stack;
	CAIRN_TRY(make_stack(&sighting, thread, *sample, &stack));
	CAIRN_TRY(cairn_stacker_add(ingest->stacker, &thread->memo.trail, stack.kept, stack.count, &row));
	return CAIRN_UNLIKELY(ingest->backlog.words != NULL) ? cairn_backlog_limit(ingest) : NULL;
}
