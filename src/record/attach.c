/* Opening a session's events on every thread and CPU, while threads come and go. */
#include <errno.h>
#include <sys/ioctl.h>

#include "record/access.h"
#include "record/samplers.h"

/* A process that keeps starting threads never gives an empty round, but by then they all inherit. */
#define MAX_ROUNDS 8

struct attachment {
	struct cairn_samplers *samplers;
	struct cairn_perf_attrs *attrs;
	struct cairn_map threads; // those tried so far
};

static void attachment_clear(struct attachment *attachment)
{
	cairn_map_clear(&attachment->threads);
}

static struct cairn_error *open_one(struct attachment *attachment, size_t index, struct cairn_task task,
				    const struct cairn_ring *ring)
{
	struct cairn_samplers *samplers = attachment->samplers;
	const struct cairn_event_spec *event = &samplers->events.items[index];
	CAIRN_TRY(cairn_vec_reserve(&samplers->fds, samplers->fds.count + 1));
	int fd = cairn_event_open(&event->attr, task.tid, ring->cpu), reason = errno;
	if (fd < 0 && reason == ENOENT && cairn_has_hybrid_cores())
		return NULL;
	if (fd < 0)
		return reason == ESRCH ? NULL : cairn_access_refusal(reason, event->name, &event->attr, task.pid);
	samplers->fds.items[samplers->fds.count++] = fd;
	uint64_t id;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot give event '%s' a buffer", event->name);
	return cairn_map_put(&attachment->attrs->by_id, id, (uint32_t)index);
}

static struct cairn_error *open_all(struct attachment *attachment, struct cairn_task task)
{
	CAIRN_VEC_EACH(ring, &attachment->samplers->rings)
		for (size_t i = 0; i < attachment->samplers->events.count; i++)
			CAIRN_TRY(open_one(attachment, i, task, ring));
	return NULL;
}

/*
 * A thread that turns up in a later round may have inherited all, some or none of the events, and nothing tells which.
 * It gets events of its own anyway, and records that then come twice are dropped.
 */
static struct cairn_error *attach_process(struct attachment *attachment, int32_t pid)
{
	CAIRN_AUTO_VEC cairn_ids tids = { 0 };
	bool found = true;
	for (int round = 0; found && round < MAX_ROUNDS; round++) {
		found = false;
		CAIRN_TRY(cairn_proc_tasks(pid, &tids));
		CAIRN_VEC_EACH(tid, &tids) {
			if (cairn_map_get(&attachment->threads, *tid) != CAIRN_NONE)
				continue;
			found = true;
			attachment->samplers->may_repeat |= round > 0;
			CAIRN_TRY(cairn_map_put(&attachment->threads, *tid, 0));
			CAIRN_TRY(open_all(attachment, (struct cairn_task){ pid, (int32_t)*tid }));
		}
	}
	return NULL;
}

struct cairn_error *cairn_samplers_attach(struct cairn_samplers *samplers, const struct cairn_target *target,
					  struct cairn_perf_attrs *attrs)
{
	CAIRN_VEC_EACH(event, &samplers->events) {
		struct cairn_cursor bytes = { .data = (const uint8_t *)&event->attr,
					      .size = sizeof(event->attr),
					      .big_endian = CAIRN_HOST_IS_BIG_ENDIAN };
		CAIRN_TRY(cairn_perf_attrs_add(attrs, bytes));
		CAIRN_TRY(cairn_perf_attr_set_name(cairn_vec_last(&attrs->list),
						   (struct cairn_span){ event->name, strlen(event->name) }));
	}
	CAIRN_SCOPED(attachment) attachment = { samplers, attrs };
	if (target->scope == CAIRN_SCOPE_SYSTEM)
		return open_all(&attachment, (struct cairn_task){ -1, -1 });
	if (target->scope == CAIRN_SCOPE_COMMAND)
		return open_all(&attachment, (struct cairn_task){ target->command.pid, target->command.pid });
	CAIRN_VEC_EACH(process, &target->processes)
		CAIRN_TRY(attach_process(&attachment, process->pid));
	return NULL;
}

void cairn_samplers_enable(const struct cairn_samplers *samplers, bool enable)
{
	CAIRN_VEC_EACH(fd, &samplers->fds)
		ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static uint64_t source_key(int32_t tid, uint32_t cpu, size_t event)
{
	return cairn_pair((uint32_t)tid, cpu << 8 | (uint32_t)event);
}

struct cairn_error *cairn_samplers_is_repeat(struct cairn_samplers *samplers, const struct cairn_perf_attrs *attrs,
					     const struct perf_event_header *record, bool *repeated)
{
	*repeated = false;
	if (!samplers->may_repeat || record->type == PERF_RECORD_LOST || record->type == CAIRN_RECORD_PEEK)
		return NULL;
	struct cairn_origin origin = cairn_record_origin(record);
	if (record->type == PERF_RECORD_EXIT) { // which does no harm twice; its tid may be used again
		CAIRN_VEC_EACH(ring, &samplers->rings)
			for (size_t i = 0; i < samplers->events.count; i++)
				cairn_map_remove(&samplers->sources, source_key(origin.task.tid, ring->cpu, i));
		return NULL;
	}
	uint64_t key = source_key(origin.task.tid, origin.cpu, (uint8_t)cairn_map_get(&attrs->by_id, origin.id));
	uint32_t source = origin.id & INT32_MAX, first = cairn_map_get(&samplers->sources, key);
	*repeated = first != CAIRN_NONE && first != source;
	return first == CAIRN_NONE ? cairn_map_put(&samplers->sources, key, source) : NULL;
}

uint64_t cairn_samplers_lost(const struct cairn_samplers *samplers)
{
	uint64_t lost = 0;
	CAIRN_VEC_EACH(fd, &samplers->fds) {
		struct {
			uint64_t value, lost;
		} reading;
		if (read(*fd, &reading, sizeof(reading)) == sizeof(reading))
			lost += reading.lost;
	}
	return lost;
}
