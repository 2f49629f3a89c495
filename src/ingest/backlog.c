/*
 * Linux is slow to write out /proc/kallsyms, and the first sample is usually in the kernel. So another thread reads the
 * symbols while samples go on, with gaps for their kernel frames that are filled in afterwards.
 */
#include "ingest/state.h"

/* A count and not a time ends the wait, so that ids do not depend on the threads' speeds. */
#define MOST_WORDS ((size_t)2 << 20)

static void *read_symbols(void *context)
{
	const struct cairn_ingest *ingest = context;
	return cairn_kernel_prepare(ingest->kernel,
				    !ingest->options.no_inline || ingest->options.detail == CAIRN_DETAIL_ADDRESS);
}

struct cairn_error *cairn_ingest_prepare_kernel(struct cairn_ingest *ingest)
{
	CAIRN_TRY(cairn_backlog_settle(ingest));
	if (!ingest->options.in_background || ingest->options.own_name ||
	    pthread_create(&ingest->backlog.reader, NULL, read_symbols, ingest) != 0)
		return read_symbols(ingest);
	ingest->backlog.words = cairn_stacker_hold(ingest->stacker, true);
	return NULL;
}

struct cairn_error *cairn_backlog_add(struct cairn_ingest *ingest, const struct cairn_region *region, uint64_t runtime,
				      bool is_return, const uint32_t *location)
{
	struct cairn_gap gap = { region, runtime, (uint32_t)(location - ingest->backlog.words->items), is_return };
	return cairn_vec_push(&ingest->backlog.gaps, gap);
}

static struct cairn_error *await_symbols(struct cairn_backlog *backlog)
{
	void *err = NULL;
	if (CAIRN_MOVE(backlog->words))
		pthread_join(backlog->reader, &err);
	return err;
}

struct cairn_error *cairn_backlog_settle(struct cairn_ingest *ingest)
{
	CAIRN_TRY(await_symbols(&ingest->backlog));
	uint32_t *words = cairn_stacker_hold(ingest->stacker, false)->items;
	struct cairn_sighting sighting = { .ingest = ingest };
	CAIRN_VEC_EACH(gap, &ingest->backlog.gaps) {
		uint32_t *location = &words[gap->word];
		*location = cairn_known_location(gap->region, gap->runtime, gap->is_return);
		if (*location == CAIRN_NONE)
			CAIRN_TRY(cairn_locate(&sighting, gap->region, gap->runtime, gap->is_return, true, location));
	}
	cairn_vec_clear(&ingest->backlog.gaps);
	return NULL;
}

struct cairn_error *cairn_backlog_limit(struct cairn_ingest *ingest)
{
	return ingest->backlog.words->count < MOST_WORDS ? NULL : cairn_backlog_settle(ingest);
}

void cairn_backlog_clear(struct cairn_backlog *backlog)
{
	cairn_error_free(await_symbols(backlog));
	cairn_vec_clear(&backlog->gaps);
}
