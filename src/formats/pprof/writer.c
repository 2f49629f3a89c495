/* Writing pprof files. What samples refer to comes before them, so a file that is cut short is still of use. */
#include <inttypes.h>

#include "base/text.h"
#include "formats/pprof/code.h"
#include "formats/pprof/pprof.h"

/* Where an event goes among a sample's values; CAIRN_NONE for nowhere. */
struct columns {
	uint32_t weight, count;
	bool written;
	struct cairn_text type;
	const char *unit;
};

struct writer {
	struct cairn_pprof_stream stream;
	const struct cairn_profile *profile;
	CAIRN_VEC(struct columns) events;
	CAIRN_VEC(int64_t) values; // of the sample being written
	cairn_ids location_ids;
	cairn_words stack;
	CAIRN_VEC(CairnPprof__Label) labels;
	CAIRN_VEC(CairnPprof__Label *) label_pointers;
	uint32_t labelled_thread, labelled_attributes; // whose labels those are
};

static void writer_clear(struct writer *writer)
{
	cairn_pprof_stream_clear(&writer->stream);
	CAIRN_VEC_EACH(event, &writer->events)
		cairn_text_clear(&event->type);
	cairn_vec_clear(&writer->events);
	cairn_vec_clear(&writer->values);
	cairn_vec_clear(&writer->location_ids);
	cairn_vec_clear(&writer->stack);
	cairn_vec_clear(&writer->labels);
	cairn_vec_clear(&writer->label_pointers);
}

static struct cairn_error *write_value_type(struct writer *writer, enum cairn_pprof_field field, const char *type,
					    const char *unit, uint32_t scale)
{
	CAIRN_SCOPED(cairn_text) scaled = { 0 };
	if (scale)
		cairn_text_printf(&scaled, CAIRN_PPROF_SCALE_PREFIX "%" PRIu32 " ", scale);
	cairn_text_printf(&scaled, "%s", unit);
	CAIRN_TRY(cairn_text_error(&scaled));
	CairnPprof__ValueType message = CAIRN_PPROF__VALUE_TYPE__INIT;
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, type, &message.type));
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, cairn_text_get(&scaled), &message.unit));
	return cairn_pprof_put_message(&writer->stream, field, &message.base);
}

static struct cairn_error *add_column(struct writer *writer, const char *type, const char *unit, uint32_t scale,
				      uint32_t *column)
{
	*column = writer->values.count;
	CAIRN_TRY(cairn_vec_push(&writer->values, 0));
	return write_value_type(writer, CAIRN_PPROF_SAMPLE_TYPE, type, unit, scale);
}

/* Give the event its type and unit. One that was read from pprof as "type/unit" gets those back. */
static struct cairn_error *name_event(const struct cairn_profile *profile, const struct cairn_event *event,
				      struct columns *columns)
{
	const char *name = cairn_profile_text(profile, event->name), *unit = cairn_profile_text(profile, event->unit);
	size_t length = strlen(name), unit_length = strlen(unit);
	if (length > unit_length + 1 && cairn_ends_with(name, unit) && name[length - unit_length - 1] == '/')
		length -= unit_length + 1;
	columns->unit = strcmp(unit, "samples") == 0 ? CAIRN_PPROF_COUNTS_UNIT : unit;
	cairn_text_add(&columns->type, name, length);
	return cairn_text_error(&columns->type);
}

static bool has_counts_type(const struct writer *writer, const char *type)
{
	CAIRN_VEC_EACH(event, &writer->events)
		if (event->written && strcmp(cairn_text_get(&event->type), type) == 0 &&
		    cairn_pprof_is_counts(type, event->unit))
			return true;
	return false;
}

/* One event has pprof's usual "samples" column. Of several each has its own, since they must not be added up. */
static struct cairn_error *add_count_column(struct writer *writer, const struct cairn_event *event,
					    struct columns *columns, bool is_alone)
{
	const char *type = cairn_text_get(&columns->type);
	CAIRN_SCOPED(cairn_text) own = { 0 };
	cairn_text_printf(&own, "%s" CAIRN_PPROF_COUNTS_SUFFIX, type);
	CAIRN_TRY(cairn_text_error(&own));
	bool came_from_pprof = strcmp(type, cairn_profile_text(writer->profile, event->name)) != 0;
	if (!(event->flags & CAIRN_EVENT_HAS_COUNTS) || cairn_pprof_is_counts(type, columns->unit) ||
	    has_counts_type(writer, cairn_text_get(&own)) ||
	    (came_from_pprof && has_counts_type(writer, CAIRN_PPROF_COUNTS)))
		return NULL;
	return add_column(writer, is_alone ? CAIRN_PPROF_COUNTS : cairn_text_get(&own), CAIRN_PPROF_COUNTS_UNIT, 0,
			  &columns->count);
}

static struct cairn_error *write_main_event(struct writer *writer, uint32_t id)
{
	const struct cairn_event *event = &writer->profile->events.items[id];
	const struct columns *columns = &writer->events.items[id];
	int64_t type;
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, cairn_text_get(&columns->type), &type));
	CAIRN_TRY(cairn_pprof_put_number(&writer->stream, CAIRN_PPROF_DEFAULT_TYPE, type));
	uint64_t period = event->period;
	if (!period && event->frequency && strcmp(columns->unit, "nanoseconds") == 0)
		period = CAIRN_NS_PER_SECOND / event->frequency;
	CAIRN_TRY(cairn_pprof_put_number(&writer->stream, CAIRN_PPROF_PERIOD, period));
	return write_value_type(writer, CAIRN_PPROF_PERIOD_TYPE, cairn_text_get(&columns->type), columns->unit, 0);
}

static struct cairn_error *write_events(struct writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	uint32_t main_event = cairn_profile_main_event(profile), written = 0;
	if (main_event == CAIRN_NONE)
		return add_column(writer, CAIRN_PPROF_COUNTS, CAIRN_PPROF_COUNTS_UNIT, 0, &written);
	CAIRN_TRY(cairn_vec_resize(&writer->events, profile->events.count, 0));
	struct columns *columns = writer->events.items;
	CAIRN_VEC_EACH(sample, &profile->samples)
		columns[sample->event].written = true;
	if (!columns[main_event].written && profile->samples.count)
		main_event = profile->samples.items[0].event;
	columns[main_event].written = true;
	for (size_t i = 0; i < profile->events.count; i++) {
		CAIRN_TRY(name_event(profile, &profile->events.items[i], &columns[i]));
		columns[i].count = CAIRN_NONE;
		written += columns[i].written;
	}
	for (size_t i = 0; i < profile->events.count; i++) {
		const struct cairn_event *event = &profile->events.items[i];
		if (!columns[i].written)
			continue;
		CAIRN_TRY(add_count_column(writer, event, &columns[i], written == 1));
		CAIRN_TRY(add_column(writer, cairn_text_get(&columns[i].type), columns[i].unit, event->scale,
				     &columns[i].weight));
	}
	return write_main_event(writer, main_event);
}

/* pprof prints comments above its reports. */
static struct cairn_error *write_comment(struct writer *writer, const char *prefix, const char *text)
{
	CAIRN_SCOPED(cairn_text) comment = { 0 };
	cairn_text_printf(&comment, "%s", prefix);
	cairn_text_add_safe(&comment, text);
	CAIRN_TRY(cairn_text_error(&comment));
	int64_t index;
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, cairn_text_get(&comment), &index));
	return cairn_pprof_put_number(&writer->stream, CAIRN_PPROF_COMMENT, index);
}

static struct cairn_error *write_warning(struct writer *writer, const char *warning)
{
	return write_comment(writer, CAIRN_PPROF_WARNING_PREFIX, warning);
}

static uint64_t duration_ns(const struct cairn_profile *profile)
{
	if (profile->counters[CAIRN_COUNTER_ELAPSED_NS])
		return profile->counters[CAIRN_COUNTER_ELAPSED_NS];
	uint64_t first = UINT64_MAX, last = 0;
	CAIRN_VEC_EACH(sample, &profile->samples) {
		if (profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES) {
			first = CAIRN_MIN(first, sample->time);
			last = CAIRN_MAX(last, sample->time);
		}
	}
	return last > first ? last - first : 0;
}

static struct cairn_error *write_summary(struct writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	CAIRN_TRY(cairn_pprof_put_number(&writer->stream, CAIRN_PPROF_DATE, profile->start_unix_ns));
	CAIRN_TRY(cairn_pprof_put_number(&writer->stream, CAIRN_PPROF_DURATION, duration_ns(profile)));
	const char *comment = cairn_profile_fact(profile, CAIRN_PPROF_COMMENT_FACT);
	CAIRN_TRY(write_comment(writer, "", comment ? comment : ""));
	CAIRN_VEC_EACH(warning, &profile->warnings)
		CAIRN_TRY(write_warning(writer, cairn_profile_text(profile, *warning)));
	if (profile->counters[CAIRN_COUNTER_CUT_SHORT])
		CAIRN_TRY(write_warning(writer, "the original profile was cut short: record it again"));
	if (!profile->counters[CAIRN_COUNTER_LOST_SAMPLES])
		return NULL;
	char lost[96];
	snprintf(lost, sizeof(lost), "%" PRIu64 " samples were lost while recording: record at a lower rate",
		 profile->counters[CAIRN_COUNTER_LOST_SAMPLES]);
	return write_warning(writer, lost);
}

/* A label with @text, or if that is NULL with @number and @unit. */
static struct cairn_error *add_label(struct writer *writer, const char *key, const char *text, int64_t number,
				     const char *unit)
{
	CairnPprof__Label label = CAIRN_PPROF__LABEL__INIT;
	label.number = number;
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, key, &label.key));
	CAIRN_TRY(cairn_pprof_put_string(&writer->stream, text ? text : unit, text ? &label.text : &label.unit));
	return text && !*text ? NULL : cairn_vec_push(&writer->labels, label);
}

static struct cairn_error *add_thread_labels(struct writer *writer, const struct cairn_sample *sample,
					     const bool *already_said)
{
	const struct cairn_profile *profile = writer->profile;
	enum cairn_thread_state state = profile->attributes.items[sample->attributes].state;
	struct cairn_thread thread = { .tid = CAIRN_NO_PID };
	struct cairn_process process = { .pid = CAIRN_NO_PID };
	if (sample->thread != CAIRN_NONE) {
		thread = profile->threads.items[sample->thread];
		process = profile->processes.items[thread.process];
	}
	const struct {
		const char *text;
		int32_t id;
	} values[CAIRN_PPROF_NO_ROLE] = {
		[CAIRN_PPROF_PID] = { .id = process.pid },
		[CAIRN_PPROF_TID] = { .id = thread.tid },
		[CAIRN_PPROF_PROCESS_NAME] = { cairn_profile_text(profile, process.name) },
		[CAIRN_PPROF_THREAD_NAME] = { cairn_profile_text(profile, thread.name) },
		[CAIRN_PPROF_STATE] = { state == CAIRN_STATE_RUNNING ? "" : cairn_pprof_state_name(state) },
	};
	for (size_t role = 0; role < CAIRN_PPROF_NO_ROLE; role++)
		if (!already_said[role] && values[role].id != CAIRN_NO_PID)
			CAIRN_TRY(
				add_label(writer, cairn_pprof_role_key(role), values[role].text, values[role].id, ""));
	return NULL;
}

static struct cairn_error *make_labels(struct writer *writer, const struct cairn_sample *sample)
{
	const struct cairn_profile *profile = writer->profile;
	if (sample->thread == writer->labelled_thread && sample->attributes == writer->labelled_attributes)
		return NULL;
	writer->labelled_thread = sample->thread;
	writer->labelled_attributes = sample->attributes;
	writer->labels.count = writer->label_pointers.count = 0;
	bool said[CAIRN_PPROF_NO_ROLE + 1] = { 0 };
	for (uint32_t at = profile->attributes.items[sample->attributes].labels; at != CAIRN_NONE;) {
		const struct cairn_label *label = &profile->labels.items[at];
		const char *key = cairn_profile_text(profile, label->key);
		const char *text = label->text == CAIRN_NONE ? NULL : cairn_profile_text(profile, label->text);
		said[cairn_pprof_role_of(key)] = true;
		CAIRN_TRY(add_label(writer, key, text, text ? 0 : label->number,
				    cairn_profile_text(profile, label->unit)));
		at = label->next;
	}
	CAIRN_TRY(add_thread_labels(writer, sample, said));
	CAIRN_VEC_EACH(label, &writer->labels)
		CAIRN_TRY(cairn_vec_push(&writer->label_pointers, label));
	return NULL;
}

/* Write `values` with the stack and labels of @sample, and zero them. */
static struct cairn_error *write_sample(struct writer *writer, const struct cairn_sample *sample)
{
	const struct cairn_stack_node *nodes = writer->profile->stacks.nodes.items;
	writer->stack.count = 0;
	for (uint32_t at = sample->stack; at != CAIRN_ROOT; at = nodes[at].parent)
		CAIRN_TRY(cairn_vec_push(&writer->stack, writer->location_ids.items[nodes[at].key]));
	CAIRN_TRY(make_labels(writer, sample));
	CairnPprof__Sample message = CAIRN_PPROF__SAMPLE__INIT;
	message.location_id = writer->stack.items;
	message.n_location_id = writer->stack.count;
	message.value = writer->values.items;
	message.n_value = writer->values.count;
	message.label = writer->label_pointers.items;
	message.n_label = writer->label_pointers.count;
	CAIRN_TRY(cairn_pprof_put_message(&writer->stream, CAIRN_PPROF_SAMPLE, &message.base));
	memset(writer->values.items, 0, writer->values.count * sizeof(*writer->values.items));
	return NULL;
}

static int compare_samples(const void *left, const void *right)
{
	const struct cairn_sample *a = *(const struct cairn_sample *const *)left;
	const struct cairn_sample *b = *(const struct cairn_sample *const *)right;
	if (a->thread != b->thread)
		return CAIRN_COMPARE(a->thread, b->thread);
	return CAIRN_COMPARE(cairn_pair(a->attributes, a->stack), cairn_pair(b->attributes, b->stack));
}

/* Samples with one stack, thread and set of labels are added up. */
static struct cairn_error *write_samples(struct writer *writer)
{
	CAIRN_AUTO_VEC CAIRN_VEC(const struct cairn_sample *) sorted = { 0 };
	CAIRN_VEC_EACH(sample, &writer->profile->samples)
		CAIRN_TRY(cairn_vec_push(&sorted, sample));
	cairn_vec_sort(&sorted, compare_samples);
	for (size_t i = 0; i < sorted.count; i++) {
		const struct cairn_sample *sample = sorted.items[i];
		const struct columns *columns = &writer->events.items[sample->event];
		writer->values.items[columns->weight] += sample->weight;
		if (columns->count != CAIRN_NONE)
			writer->values.items[columns->count] += (int64_t)sample->count;
		if (i + 1 == sorted.count || compare_samples(&sorted.items[i], &sorted.items[i + 1]) != 0)
			CAIRN_TRY(write_sample(writer, sample));
	}
	return NULL;
}

struct cairn_error *cairn_pprof_write(const struct cairn_profile *profile, FILE *file)
{
	CAIRN_SCOPED(writer) writer = { .stream.file = file, .profile = profile, .labelled_attributes = CAIRN_NONE };
	int64_t empty;
	CAIRN_TRY(cairn_pprof_put_string(&writer.stream, "", &empty));
	CAIRN_TRY(write_events(&writer));
	CAIRN_TRY(write_summary(&writer));
	CAIRN_TRY(cairn_pprof_write_code(&writer.stream, profile, &writer.location_ids));
	CAIRN_TRY(write_samples(&writer));
	return cairn_pprof_stream_finish(&writer.stream);
}
