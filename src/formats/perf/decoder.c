/* The decoder's life, and the records about tasks and losses. */
#include "formats/perf/decoder.h"

#include <inttypes.h>

#define SOFTWARE_DUMMY 9
#define LINUX_CLOCK_MONOTONIC 1

void cairn_perf_decoder_clear(struct cairn_perf_decoder *decoder)
{
	cairn_ingest_free(CAIRN_MOVE(decoder->ingest));
	cairn_perf_attrs_clear(&decoder->attrs);
	cairn_strings_clear(&decoder->build_id_paths);
	cairn_vec_clear(&decoder->build_ids);
	cairn_map_clear(&decoder->counter_index);
	cairn_vec_clear(&decoder->counter_values);
	cairn_vec_clear(&decoder->chain);
}

struct cairn_error *cairn_perf_too_short(const struct cairn_perf_record *record)
{
	return cairn_error_new(CAIRN_ERROR_DATA, "a record of type %u is too short for its fields (%u bytes)",
			       record->type, record->size);
}

struct cairn_error *cairn_perf_error_at(struct cairn_error *err, uint64_t offset)
{
	return err && err->kind == CAIRN_ERROR_DATA ? cairn_error_wrap(err, "byte %" PRIu64, offset) : err;
}

struct cairn_error *cairn_perf_add_event(struct cairn_perf_decoder *decoder, struct cairn_perf_attr *attr)
{
	if (attr->event != CAIRN_NONE)
		return NULL;
	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_perf_attr_name(attr, &name);
	CAIRN_TRY(cairn_text_error(&name));
	bool by_frequency = attr->flags & CAIRN_PERF_FREQUENCY;
	bool weighted = !by_frequency || (attr->fields & (CAIRN_PERF_PERIOD | CAIRN_PERF_READ));
	const char *unit = !weighted ? "samples" : cairn_perf_attr_is_clock(attr) ? "nanoseconds" : "count";
	uint32_t flags = CAIRN_EVENT_HAS_COUNTS | (attr->fields & CAIRN_PERF_TIME ? CAIRN_EVENT_HAS_TIMES : 0) |
			 (weighted ? 0 : CAIRN_EVENT_UNWEIGHTED);
	uint16_t id;
	CAIRN_TRY(cairn_profile_event(decoder->profile, cairn_text_get(&name), unit, flags, &id));
	struct cairn_event *event = &decoder->profile->events.items[id];
	*(by_frequency ? &event->frequency : &event->period) = attr->period;
	attr->event = id;
	return NULL;
}

/* A recording without features still shows its architecture in the registers that it samples. */
static const char *arch_of_registers(uint64_t mask)
{
	switch (mask) {
	case 0xff0fff:
		return "x86_64";
	case 0x1ffffffff:
		return "aarch64";
	default:
		return NULL;
	}
}

struct cairn_error *cairn_perf_start(struct cairn_perf_decoder *decoder)
{
	if (decoder->ingest)
		return NULL;
	struct cairn_profile *profile = decoder->profile;
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_OS, "Linux"));
	CAIRN_VEC_EACH(attr, &decoder->attrs.list) {
		if (attr->type != CAIRN_PERF_SOFTWARE || attr->config != SOFTWARE_DUMMY)
			CAIRN_TRY(cairn_perf_add_event(decoder, attr));
		if (!cairn_profile_fact(profile, CAIRN_FACT_ARCH))
			CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_ARCH,
							 arch_of_registers(attr->user_registers)));
		decoder->options.monotonic =
			(attr->flags & CAIRN_PERF_USE_CLOCK) && attr->clock == LINUX_CLOCK_MONOTONIC;
	}
	CAIRN_TRY(cairn_ingest_new(profile, &decoder->options, &decoder->ingest));
	// No record names the idle task.
	return cairn_ingest_name(decoder->ingest, 0, (struct cairn_task){ 0, 0 }, (struct cairn_span){ "swapper", 7 });
}

static struct cairn_error *apply_name(struct cairn_perf_decoder *decoder, struct cairn_perf_record *record,
				      uint64_t time)
{
	struct cairn_task task;
	task.pid = (int32_t)cairn_cursor_u32(&record->body);
	task.tid = (int32_t)cairn_cursor_u32(&record->body);
	struct cairn_span name = cairn_cursor_text(&record->body, cairn_cursor_left(&record->body));
	if (record->body.overrun)
		return cairn_perf_too_short(record);
	if (record->misc & CAIRN_PERF_MISC_COMM_EXEC)
		return cairn_ingest_exec(decoder->ingest, time, task, name);
	return cairn_ingest_name(decoder->ingest, time, task, name);
}

static struct cairn_error *apply_fork_or_exit(struct cairn_perf_decoder *decoder, struct cairn_perf_record *record,
					      uint64_t time)
{
	struct cairn_task task, parent;
	task.pid = (int32_t)cairn_cursor_u32(&record->body);
	parent.pid = (int32_t)cairn_cursor_u32(&record->body);
	task.tid = (int32_t)cairn_cursor_u32(&record->body);
	parent.tid = (int32_t)cairn_cursor_u32(&record->body);
	uint64_t own_time = cairn_cursor_u64(&record->body);
	if (record->body.overrun)
		return cairn_perf_too_short(record);
	if (record->type == CAIRN_PERF_EXIT) {
		cairn_ingest_exit(decoder->ingest, time, task);
		return NULL;
	}
	// perf makes up forks for processes that were already running; their own mappings follow.
	bool made_up = (record->misc & CAIRN_PERF_MISC_FORK_EXEC) || !own_time;
	return made_up ? NULL : cairn_ingest_fork(decoder->ingest, time, parent, task);
}

static void apply_loss(struct cairn_perf_decoder *decoder, struct cairn_perf_record *record)
{
	uint64_t before = CAIRN_MAX(decoder->lost_in_ring, decoder->lost_in_events);
	if (record->type == CAIRN_PERF_LOST) {
		cairn_cursor_u64(&record->body); // the event's id
		decoder->lost_in_ring += cairn_cursor_u64(&record->body);
	} else if (!(record->misc & CAIRN_PERF_MISC_LOST_TO_FILTER)) {
		decoder->lost_in_events += cairn_cursor_u64(&record->body);
	}
	uint64_t after = CAIRN_MAX(decoder->lost_in_ring, decoder->lost_in_events);
	cairn_profile_count(decoder->profile, CAIRN_COUNTER_LOST_SAMPLES, after - before);
}

struct cairn_error *cairn_perf_apply(struct cairn_perf_decoder *decoder, const struct cairn_perf_record *record,
				     uint64_t time)
{
	CAIRN_TRY(cairn_perf_start(decoder));
	if (record->type == CAIRN_PERF_SAMPLE)
		return cairn_perf_apply_sample(decoder, record);

	struct cairn_perf_record rest = *record;
	switch (record->type) {
	case CAIRN_PERF_MMAP:
	case CAIRN_PERF_MMAP2:
		return cairn_perf_apply_map(decoder, &rest, time);
	case CAIRN_PERF_COMM:
		return apply_name(decoder, &rest, time);
	case CAIRN_PERF_FORK:
	case CAIRN_PERF_EXIT:
		return apply_fork_or_exit(decoder, &rest, time);
	case CAIRN_PERF_LOST:
	case CAIRN_PERF_LOST_SAMPLES:
		apply_loss(decoder, &rest);
		return NULL;
	case CAIRN_PERF_THROTTLE:
		cairn_profile_count(decoder->profile, CAIRN_COUNTER_THROTTLES, 1);
		return NULL;
	default:
		return NULL;
	}
}
