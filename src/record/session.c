#include "record/session.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "ingest/order.h"
#include "record/drain.h"
#include "record/files.h"
#include "record/samplers.h"
#include "record/survey.h"
#include "record/usage.h"
#include "record/wall.h"
#include "symbols/rename.h"

/* A record that was held up in a full ring still finds its process for this long. */
#define MEMORY_NS (2 * CAIRN_NS_PER_SECOND)

struct cairn_session {
	struct cairn_profile *profile;
	struct cairn_target target;
	struct cairn_samplers samplers;
	struct cairn_drain drain;
	struct cairn_order order;
	struct cairn_perf_decoder decoder;
	struct cairn_wall *wall; // or NULL
	struct cairn_usage usage;
	int fd, backlog_fd;

	uint64_t time, forgotten, files_closed;
	bool ended;

	struct cairn_map files; // descriptors that ingest has not yet been given, by key
	struct cairn_map surveyed_files; // the keys of those that the survey opened
	int offered_fd; // for the mapping being applied, or -1
	cairn_bytes first_peeks; // records for the threads that were blocked from the start
};

static struct cairn_error *keep_file(struct cairn_session *session, uint64_t key, int fd)
{
	bool is_new = cairn_map_get(&session->files, key) == CAIRN_NONE;
	struct cairn_error *err = is_new ? cairn_map_put(&session->files, key, (uint32_t)fd) : NULL;
	if (err || !is_new)
		close(fd);
	return err;
}

static void offer_file(void *context, int32_t pid, uint64_t start, uint64_t end, struct cairn_binary_request *request)
{
	(void)pid, (void)start, (void)end;
	const struct cairn_session *session = context;
	request->fd = session->offered_fd;
	request->has_fd = request->fd >= 0;
}

static struct cairn_error *apply_mapping(struct cairn_session *session, const struct cairn_map_record *map,
					 uint64_t time)
{
	uint64_t key = cairn_mapped_file_key(map);
	CAIRN_AUTO_CLOSE int fd = (int)cairn_map_get(&session->files, key);
	cairn_map_remove(&session->files, key);
	session->offered_fd = fd;
	struct cairn_perf_record record = cairn_perf_record_at(map, CAIRN_HOST_IS_BIG_ENDIAN);
	return cairn_perf_apply(&session->decoder, &record, time);
}

static struct cairn_error *apply_wall_sample(struct cairn_session *session, const struct cairn_perf_record *record)
{
	struct cairn_perf_decoder *decoder = &session->decoder;
	struct cairn_perf_sample sample;
	CAIRN_TRY(cairn_perf_decode_sample(decoder, record, &sample));
	size_t event = sample.attr - decoder->attrs.list.items;
	CAIRN_TRY(cairn_ingest_unwind(decoder->ingest, &sample.raw));
	if (event == session->samplers.wall_switches)
		return cairn_wall_switch_sample(session->wall, &sample.raw);
	if (event == session->samplers.wall_clock)
		CAIRN_TRY(cairn_wall_clock_sample(session->wall, &sample.raw));
	return cairn_ingest_sample(decoder->ingest, &sample.raw);
}

static struct cairn_error *apply(void *context, const struct cairn_ordered *ordered)
{
	struct cairn_session *session = context;
	const struct perf_event_header *header = ordered->record;
	bool repeated;
	CAIRN_TRY(cairn_samplers_is_repeat(&session->samplers, &session->decoder.attrs, header, &repeated));
	if (repeated)
		return NULL;
	if (header->type == PERF_RECORD_MMAP2)
		return apply_mapping(session, ordered->record, ordered->time);
	struct cairn_perf_record record = cairn_perf_record_at(header, CAIRN_HOST_IS_BIG_ENDIAN);
	if (session->wall && header->type == PERF_RECORD_SAMPLE)
		return apply_wall_sample(session, &record);
	if (session->wall)
		CAIRN_TRY(cairn_wall_record(session->wall, header));
	return cairn_perf_apply(&session->decoder, &record, ordered->time);
}

static struct cairn_error *collect(struct cairn_session *session, struct cairn_queue *queue)
{
	for (const struct perf_event_header *record; (record = cairn_queue_next(queue));) {
		const struct cairn_file_record *file = (const void *)record;
		if (record->type == CAIRN_RECORD_FILE)
			CAIRN_TRY(keep_file(session, file->key, (int)file->fd));
		else
			CAIRN_TRY(cairn_order_add(&session->order, cairn_record_origin(record).time, record, 0));
	}
	return NULL;
}

static struct cairn_error *apply_until(struct cairn_session *session, uint64_t time)
{
	CAIRN_TRY(collect(session, &session->drain.queue));
	CAIRN_TRY(collect(session, &session->drain.scout.findings));
	CAIRN_TRY(cairn_order_release(&session->order, time, apply, session));
	cairn_queue_release(&session->drain.queue, time);
	cairn_queue_release(&session->drain.scout.findings, time);
	return NULL;
}

static struct cairn_error *reach(struct cairn_session *session, uint64_t time, bool is_boundary)
{
	session->time = CAIRN_MAX(session->time, time);
	if (session->wall)
		CAIRN_TRY(cairn_wall_advance(session->wall, session->time, is_boundary));
	cairn_usage_update(&session->usage, session->time);
	if (session->time > session->forgotten + 2 * MEMORY_NS) {
		session->forgotten = session->time - MEMORY_NS;
		cairn_ingest_forget(session->decoder.ingest, session->forgotten);
	}
	if (session->time > session->files_closed + CAIRN_FILE_LIFE_SECONDS * CAIRN_NS_PER_SECOND) {
		session->files_closed = session->time;
		cairn_ingest_close_unused(session->decoder.ingest);
	}
	return NULL;
}

struct cairn_error *cairn_session_step(struct cairn_session *session, uint64_t limit)
{
	eventfd_t ignored;
	eventfd_read(session->backlog_fd, &ignored);
	session->ended = cairn_target_poll(&session->target);
	cairn_usage_read(&session->usage, cairn_clock_ns(CLOCK_MONOTONIC));
	uint64_t drained = cairn_scout_time(&session->drain.scout), time = CAIRN_MIN(drained, limit);
	CAIRN_TRY(apply_until(session, time));
	return reach(session, time, time == limit);
}

void cairn_session_abandon(struct cairn_session *session)
{
	cairn_samplers_enable(&session->samplers, false);
	cairn_drain_stop(&session->drain);
}

struct cairn_error *cairn_session_stop(struct cairn_session *session)
{
	struct cairn_perf_decoder *decoder = &session->decoder;
	uint64_t end = cairn_clock_ns(CLOCK_MONOTONIC);
	cairn_session_abandon(session);
	session->ended = cairn_target_poll(&session->target);
	cairn_usage_read(&session->usage, end);
	for (bool emptied = false; !emptied;) {
		emptied = cairn_drain_rest(&session->drain);
		CAIRN_TRY(apply_until(session, CAIRN_SESSION_NO_LIMIT));
	}
	// A ring tells of a loss only with its next record.
	uint64_t lost = cairn_samplers_lost(&session->samplers);
	if (lost > decoder->lost_in_ring)
		cairn_profile_count(session->profile, CAIRN_COUNTER_LOST_SAMPLES, lost - decoder->lost_in_ring);
	decoder->lost_in_ring = CAIRN_MAX(decoder->lost_in_ring, lost);
	CAIRN_TRY(reach(session, end, true));
	return cairn_ingest_finish(decoder->ingest);
}

struct cairn_error *cairn_session_name_late(struct cairn_session *session)
{
	CAIRN_VEC_EACH(image, &session->profile->images)
		if (image->kind == CAIRN_IMAGE_JIT)
			return cairn_name_unnamed(session->profile, &session->decoder.options.search, CAIRN_RENAME_ALL);
	return NULL;
}

static struct cairn_error *survey_mapping(void *context, const struct cairn_map_record *map)
{
	struct cairn_session *session = context;
	int fd = cairn_mapped_file_open(&session->surveyed_files, map, 0);
	if (fd >= 0)
		CAIRN_TRY(keep_file(session, cairn_mapped_file_key(map), fd));
	return apply_mapping(session, map, 0);
}

static struct cairn_error *survey_thread(void *context, struct cairn_task task, const struct cairn_task_stat *stat)
{
	struct cairn_session *session = context;
	struct cairn_span name = { stat->name, strlen(stat->name) };
	CAIRN_TRY(cairn_ingest_name(session->decoder.ingest, 0, task, name));
	if (!session->wall || !cairn_task_is_alive(stat))
		return NULL;
	CAIRN_TRY(cairn_wall_add_thread(session->wall, task, session->time, stat->state != 'R'));
	cairn_bytes *peeks = &session->first_peeks;
	CAIRN_TRY(cairn_vec_reserve(peeks, peeks->count + CAIRN_PEEK_ROOM));
	struct cairn_peek_record *peek = (void *)(peeks->items + peeks->count);
	if (cairn_peek(task, session->drain.layout->sample_stack_user, peek))
		peeks->count += peek->header.size;
	return NULL;
}

/* Sampling is on by now, so whatever changes after this look has a record. */
static struct cairn_error *survey(struct cairn_session *session)
{
	CAIRN_TRY(cairn_survey_processes(&session->target,
					 &(struct cairn_surveyor){ survey_thread, survey_mapping, session }));
	cairn_map_clear(&session->surveyed_files);
	for (size_t offset = 0; offset < session->first_peeks.count;) {
		const struct perf_event_header *peek = (const void *)(session->first_peeks.items + offset);
		CAIRN_TRY(cairn_order_add(&session->order, cairn_record_origin(peek).time, peek, 0));
		offset += peek->size;
	}
	return NULL;
}

struct cairn_error *cairn_session_start(struct cairn_session *session)
{
	CAIRN_TRY(cairn_drain_start(&session->drain));
	cairn_target_poll(&session->target);
	session->time = session->forgotten = session->profile->start_time = cairn_clock_ns(CLOCK_MONOTONIC);
	session->profile->start_unix_ns = cairn_clock_ns(CLOCK_REALTIME);
	cairn_usage_start(&session->usage, session->time);
	if (session->target.scope != CAIRN_SCOPE_COMMAND) {
		cairn_samplers_enable(&session->samplers, true);
		CAIRN_TRY(survey(session));
	}
	return cairn_target_start(&session->target);
}

static struct cairn_error *make_descriptors(struct cairn_session *session)
{
	struct epoll_event readable = { .events = EPOLLIN };
	session->fd = epoll_create1(EPOLL_CLOEXEC);
	session->backlog_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (epoll_ctl(session->fd, EPOLL_CTL_ADD, session->backlog_fd, &readable) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot wait for samples");
	// Without this the next step still finds that it has ended.
	if (session->target.command.pid)
		epoll_ctl(session->fd, EPOLL_CTL_ADD, session->target.command.exit_fd, &readable);
	return NULL;
}

static struct cairn_error *start_decoder(struct cairn_session *session)
{
	const struct cairn_samplers *samplers = &session->samplers;
	struct cairn_perf_decoder *decoder = &session->decoder;
	if (samplers->wall_switches != CAIRN_NONE) // it only lends its stacks, and is no event of the profile
		decoder->attrs.list.items[samplers->wall_switches].event = 0;
	CAIRN_TRY(cairn_perf_start(decoder));
	bool sees_kernel = false;
	CAIRN_VEC_EACH(event, &samplers->events)
		sees_kernel |= !event->attr.exclude_kernel;
	if (sees_kernel)
		CAIRN_TRY(cairn_survey_kernel(decoder));
	if (samplers->wall_clock == CAIRN_NONE)
		return NULL;
	const struct perf_event_attr *clock = &samplers->events.items[samplers->wall_clock].attr;
	return cairn_wall_new(decoder, clock->freq ? CAIRN_NS_PER_SECOND / clock->sample_freq : clock->sample_period,
			      &session->wall);
}

struct cairn_error *cairn_session_new(struct cairn_profile *profile, const struct cairn_session_options *options,
				      struct cairn_session **out)
{
	CAIRN_AUTO(cairn_session) session = NULL;
	CAIRN_TRY_ALLOC(session, 1);
	session->profile = profile;
	session->fd = session->backlog_fd = -1;
	session->decoder = (struct cairn_perf_decoder){
		.profile = profile,
		.options = { options->detail, options->no_inline, options->search, .live = true },
		.describe_file = offer_file,
		.context = session,
	};
	CAIRN_TRY(cairn_target_init(&session->target, &options->target));
	CAIRN_TRY(make_descriptors(session));
	CAIRN_TRY(cairn_survey_machine(profile, &options->target, &session->target));
	if (options->stack_size == CAIRN_MAX_STACK_SIZE)
		CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_FULL_STACK_COPY, "the largest possible"));
	CAIRN_TRY(cairn_samplers_init(&session->samplers, options, &session->target, profile));
	CAIRN_TRY(cairn_samplers_attach(&session->samplers, &session->target, &session->decoder.attrs));
	CAIRN_TRY(start_decoder(session));

	const struct cairn_event_spec *first = &session->samplers.events.items[0];
	session->usage = (struct cairn_usage){ profile, &session->target, !first->attr.exclude_user,
					       !first->attr.exclude_kernel, first->kernel_hidden };
	session->drain.rings = &session->samplers.rings;
	session->drain.layout = &first->attr;
	session->drain.peeks = options->wall && session->samplers.wall_switches == CAIRN_NONE;
	session->drain.backlog_fd = session->backlog_fd;
	*out = CAIRN_MOVE(session);
	return NULL;
}

void cairn_session_free(struct cairn_session *session)
{
	if (!session)
		return;
	cairn_drain_clear(&session->drain);
	cairn_samplers_clear(&session->samplers);
	cairn_target_clear(&session->target);
	cairn_order_clear(&session->order);
	cairn_wall_free(session->wall);
	cairn_perf_decoder_clear(&session->decoder);
	for (size_t i = 0; i < session->files.capacity; i++)
		if (session->files.slots[i].stored)
			close((int)session->files.slots[i].stored - 1);
	cairn_map_clear(&session->files);
	cairn_map_clear(&session->surveyed_files);
	cairn_vec_clear(&session->first_peeks);
	cairn_auto_close(&session->fd);
	cairn_auto_close(&session->backlog_fd);
	free(session);
}

int cairn_session_fd(const struct cairn_session *session)
{
	return session->fd;
}

uint64_t cairn_session_time(const struct cairn_session *session)
{
	return session->time;
}

bool cairn_session_has_ended(const struct cairn_session *session)
{
	return session->ended;
}

struct cairn_command *cairn_session_command(struct cairn_session *session)
{
	return session->target.command.pid ? &session->target.command : NULL;
}
