#include "ingest/stacker.h"

#include "base/relay.h"

/* Threads beyond this many take each other's paths, which only costs time. */
#define PATHS 1024
#define BATCHES 16
#define BATCH_WORDS ((size_t)32 << 10)
#define CACHE_LINE 128

/* A batch is a list of words: for each sample this, and then its locations. */
struct job {
	struct cairn_sample sample;
	uint32_t path, kept, count;
} __attribute__((packed, aligned(sizeof(uint32_t)), may_alias));

#define JOB_WORDS (sizeof(struct job) / sizeof(uint32_t))

struct batch {
	_Alignas(CACHE_LINE) cairn_ids words;
};

/* What belongs to the other thread while there is one. */
struct worker {
	/* The profile's own, moved away from the cache lines that the first thread writes. */
	_Alignas(CACHE_LINE) struct cairn_stacks stacks;
	cairn_samples samples;
	cairn_ids paths[PATHS]; // the nodes of a previous stack, by depth
	struct cairn_error *error;
};

struct cairn_stacker {
	struct cairn_profile *profile;
	uint64_t tickets, owners[PATHS];
	struct batch *batch; // being filled
	bool in_background, held, has_thread;
	pthread_t thread;
	struct cairn_relay relay;
	struct batch batches[BATCHES];
	struct worker worker;
};

static struct cairn_error *empty_batch(struct batch *batch, cairn_ids *paths, struct cairn_stacks *stacks,
				       cairn_samples *samples)
{
	if (!batch->words.count)
		return NULL;
	const uint32_t *word = batch->words.items, *last = word + batch->words.count;
	for (batch->words.count = 0; word < last;) {
		const struct job *job = (const struct job *)word;
		cairn_ids *path = &paths[job->path];
		CAIRN_TRY(cairn_vec_reserve(path, (size_t)job->kept + job->count + 1));
		uint32_t stack = job->kept ? path->items[job->kept] : CAIRN_ROOT, *node = path->items + job->kept;
		word += JOB_WORDS;
		for (const uint32_t *end = word + job->count; word < end; *++node = stack)
			CAIRN_TRY(cairn_stacks_push(stacks, &stack, *word++));
		CAIRN_TRY(cairn_vec_push(samples, job->sample));
		cairn_vec_last(samples)->stack = stack;
	}
	return NULL;
}

static void *work(void *context)
{
	struct cairn_stacker *stacker = context;
	struct worker *worker = &stacker->worker;
	for (size_t slot; cairn_relay_take(&stacker->relay, CAIRN_RELAY_EMPTY, &slot);) {
		worker->error = empty_batch(&stacker->batches[slot], worker->paths, &worker->stacks, &worker->samples);
		if (worker->error)
			break;
		cairn_relay_pass(&stacker->relay, CAIRN_RELAY_EMPTY);
	}
	cairn_relay_stop(&stacker->relay);
	return NULL;
}

static void start_thread(struct cairn_stacker *stacker)
{
	stacker->worker.stacks = stacker->profile->stacks;
	stacker->worker.samples = stacker->profile->samples;
	stacker->has_thread = pthread_create(&stacker->thread, NULL, work, stacker) == 0;
	stacker->in_background = stacker->has_thread;
}

static struct cairn_error *end_thread(struct cairn_stacker *stacker)
{
	stacker->in_background = false;
	if (!stacker->has_thread)
		return NULL;
	cairn_relay_stop(&stacker->relay);
	pthread_join(stacker->thread, NULL);
	stacker->has_thread = false;
	stacker->profile->stacks = stacker->worker.stacks;
	stacker->profile->samples = stacker->worker.samples;
	return CAIRN_MOVE(stacker->worker.error);
}

/* Empty the batch, or have it emptied and go on to the next. */
static struct cairn_error *submit(struct cairn_stacker *stacker)
{
	struct cairn_profile *profile = stacker->profile;
	if (!stacker->has_thread)
		return empty_batch(stacker->batch, stacker->worker.paths, &profile->stacks, &profile->samples);
	size_t slot;
	cairn_relay_pass(&stacker->relay, CAIRN_RELAY_FILL);
	if (!cairn_relay_take(&stacker->relay, CAIRN_RELAY_FILL, &slot))
		return end_thread(stacker);
	stacker->batch = &stacker->batches[slot];
	return NULL;
}

struct cairn_error *cairn_stacker_new(struct cairn_profile *profile, bool in_background, struct cairn_stacker **out)
{
	struct cairn_stacker *stacker = aligned_alloc(CACHE_LINE, sizeof(*stacker));
	if (!stacker)
		return cairn_error_no_memory();
	*stacker = (struct cairn_stacker){ .profile = profile,
					   .batch = stacker->batches,
					   .in_background = in_background,
					   .relay = CAIRN_RELAY(BATCHES) };
	*out = stacker;
	return NULL;
}

void cairn_stacker_free(struct cairn_stacker *stacker)
{
	if (!stacker)
		return;
	cairn_error_free(end_thread(stacker));
	for (size_t i = 0; i < BATCHES; i++)
		cairn_vec_clear(&stacker->batches[i].words);
	for (size_t i = 0; i < PATHS; i++)
		cairn_vec_clear(&stacker->worker.paths[i]);
	free(stacker);
}

bool cairn_stacker_remembers(const struct cairn_stacker *stacker, struct cairn_trail trail)
{
	return trail.ticket && stacker->owners[trail.ticket % PATHS] == trail.ticket;
}

struct cairn_error *cairn_stacker_room(struct cairn_stacker *stacker, size_t count, uint32_t **room)
{
	cairn_ids *words = &stacker->batch->words;
	CAIRN_TRY(cairn_vec_reserve(words, words->count + JOB_WORDS + count));
	*room = words->items + words->count + JOB_WORDS;
	return NULL;
}

struct cairn_error *cairn_stacker_add(struct cairn_stacker *stacker, struct cairn_trail *trail, uint32_t kept,
				      size_t count, const struct cairn_sample *sample)
{
	CAIRN_TRY(cairn_profile_admit(stacker->profile, sample));
	if (!trail->ticket)
		trail->ticket = ++stacker->tickets;
	stacker->owners[trail->ticket % PATHS] = trail->ticket;

	struct batch *batch = stacker->batch;
	*(struct job *)(batch->words.items + batch->words.count) =
		(struct job){ *sample, trail->ticket % PATHS, kept, (uint32_t)count };
	batch->words.count += JOB_WORDS + count;
	if (stacker->held || (stacker->in_background && batch->words.count < BATCH_WORDS))
		return NULL;
	if (stacker->in_background && !stacker->has_thread)
		start_thread(stacker);
	return submit(stacker);
}

cairn_ids *cairn_stacker_hold(struct cairn_stacker *stacker, bool held)
{
	stacker->held = held;
	return &stacker->batch->words;
}

struct cairn_error *cairn_stacker_finish(struct cairn_stacker *stacker)
{
	CAIRN_TRY(submit(stacker));
	return end_thread(stacker);
}
