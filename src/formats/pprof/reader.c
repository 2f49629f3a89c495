/* Reading pprof files: sample types become events, and each value of a sample a row. */
#include "base/bounds.h"
#include "base/text.h"
#include "formats/pprof/code.h"
#include "formats/pprof/pprof.h"
#include "profile/merge.h"
#include "profile/names.h"

#define MAX_COMMENTS 2000 // bytes kept as a fact

struct sample_type {
	const char *type, *unit;
	uint16_t event;
	uint32_t counts; // the sample type that counts this one's samples, or CAIRN_NONE
};

struct label_key {
	uint32_t string; // of the profile; CAIRN_NONE until first used
	enum cairn_pprof_role role; // of a label with this string as its key
};

struct frame_memo {
	uint64_t location_id;
	uint32_t stack;
};

struct reader {
	struct cairn_pprof_file file;
	struct cairn_profile *profile;
	CAIRN_VEC(struct sample_type) types;
	CAIRN_VEC(struct label_key) strings; // by the file's index
	struct cairn_pprof_ids location_ids; // to an index of `locations`
	cairn_ids locations;
	CAIRN_VEC(struct frame_memo) previous; // the last sample's stack, outermost first
};

static void reader_clear(struct reader *reader)
{
	cairn_pprof_file_clear(&reader->file);
	cairn_vec_clear(&reader->types);
	cairn_vec_clear(&reader->strings);
	cairn_pprof_ids_clear(&reader->location_ids);
	cairn_vec_clear(&reader->locations);
	cairn_vec_clear(&reader->previous);
}

static struct cairn_error *read_value_type(const struct cairn_pprof_file *file, const struct cairn_pprof_part *part,
					   struct sample_type *out)
{
	CAIRN_PPROF_AUTO CairnPprof__ValueType *message = NULL;
	CAIRN_TRY(cairn_pprof_unpack(file, part, &cairn_pprof__value_type__descriptor, &message));
	CAIRN_TRY(cairn_pprof_text(file, part, message->type, &out->type));
	return cairn_pprof_text(file, part, message->unit, &out->unit);
}

/* Remove a prefix such as "1e-3 " from *@unit and return its scale. */
static uint32_t take_scale(const char **unit)
{
	const char *digit = *unit + strnlen(*unit, strlen(CAIRN_PPROF_SCALE_PREFIX));
	if (!cairn_starts_with(*unit, CAIRN_PPROF_SCALE_PREFIX) || digit[0] < '1' || digit[0] > '9' || digit[1] != ' ')
		return 0;
	*unit = digit + 2;
	return digit[0] - '0';
}

static struct cairn_error *add_event(struct cairn_profile *profile, struct sample_type *type)
{
	const char *unit = type->unit;
	uint32_t scale = take_scale(&unit);
	size_t index = profile->events.count;
	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_text_printf(&name, "%s%s%s", *type->type ? type->type : "value", *unit ? "/" : "", unit);
	// Types of one name, which is all that a cut file has, are still not added together.
	for (type->event = 0; profile->events.count == index; cairn_text_printf(&name, "#%zu", index + 1)) {
		CAIRN_TRY(cairn_text_error(&name));
		CAIRN_TRY(cairn_profile_event(profile, cairn_text_get(&name), *unit ? unit : "count", 0, &type->event));
	}
	profile->events.items[type->event].scale = scale;
	return NULL;
}

static uint32_t find_counts(const struct reader *reader, const struct sample_type *counted)
{
	if (cairn_pprof_is_counts(counted->type, counted->unit))
		return counted - reader->types.items;
	uint32_t shared = CAIRN_NONE;
	for (uint32_t i = 0; i < reader->types.count; i++) {
		const struct sample_type *type = &reader->types.items[i];
		if (!cairn_pprof_is_counts(type->type, type->unit))
			continue;
		if (strcmp(type->type, CAIRN_PPROF_COUNTS) == 0)
			shared = i;
		else if (cairn_starts_with(type->type, counted->type) &&
			 strcmp(type->type + strlen(counted->type), CAIRN_PPROF_COUNTS_SUFFIX) == 0)
			return i;
	}
	return shared;
}

static struct cairn_error *read_events(struct reader *reader, struct cairn_profile *profile)
{
	const struct cairn_pprof_file *file = &reader->file;
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_SAMPLE_TYPE]) {
		struct sample_type type;
		CAIRN_TRY(read_value_type(file, part, &type));
		CAIRN_TRY(add_event(profile, &type));
		CAIRN_TRY(cairn_vec_push(&reader->types, type));
	}
	struct sample_type periodic = { "", "" };
	const char *default_type = "";
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_PERIOD_TYPE])
		CAIRN_TRY(read_value_type(file, part, &periodic));
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_DEFAULT_TYPE])
		CAIRN_TRY(cairn_pprof_text(file, part, file->numbers[CAIRN_PPROF_DEFAULT_TYPE], &default_type));

	CAIRN_VEC_EACH(type, &reader->types) {
		struct cairn_event *event = &profile->events.items[type->event];
		type->counts = find_counts(reader, type);
		if (type->counts != CAIRN_NONE)
			event->flags =
				CAIRN_EVENT_HAS_COUNTS | (type->counts == type->event ? CAIRN_EVENT_UNWEIGHTED : 0);
		if (strcmp(type->type, periodic.type) == 0 && strcmp(type->unit, periodic.unit) == 0)
			event->period = CAIRN_MAX((int64_t)file->numbers[CAIRN_PPROF_PERIOD], 0);
		bool is_default = *default_type && strcmp(type->type, default_type) == 0;
		if (profile->main_event == CAIRN_NONE && (is_default || type == cairn_vec_last(&reader->types)))
			profile->main_event = type->event;
	}
	return NULL;
}

static struct cairn_error *read_comments(const struct cairn_pprof_file *file, struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_text) joined = { 0 };
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_COMMENT]) {
		struct cairn_cursor indexes = { .data = file->bytes.items + part->offset, .size = part->size };
		while (cairn_cursor_left(&indexes) && !indexes.overrun) {
			const char *comment;
			CAIRN_TRY(cairn_pprof_text(file, part, cairn_cursor_varint(&indexes), &comment));
			if (cairn_starts_with(comment, CAIRN_PPROF_WARNING_PREFIX))
				CAIRN_TRY(cairn_profile_warn(profile, "%s",
							     comment + strlen(CAIRN_PPROF_WARNING_PREFIX)));
			else if (*comment && joined.bytes.count < MAX_COMMENTS)
				cairn_text_printf(&joined, "%s%.*s", joined.bytes.count ? "; " : "", MAX_COMMENTS,
						  comment);
		}
	}
	CAIRN_TRY(cairn_text_error(&joined));
	return cairn_profile_set_fact(profile, CAIRN_PPROF_COMMENT_FACT, cairn_text_get(&joined));
}

/* Naming needs addresses, so all but the samples is read at that detail and then merged at the one asked for. */
static struct cairn_error *read_tables(struct reader *reader, const struct cairn_load_options *options)
{
	const struct cairn_pprof_file *file = &reader->file;
	struct cairn_profile *profile = reader->profile;
	CAIRN_AUTO(cairn_profile) tables = NULL;
	CAIRN_TRY(cairn_profile_new(&tables));
	tables->start_unix_ns = CAIRN_MAX((int64_t)file->numbers[CAIRN_PPROF_DATE], 0);
	cairn_profile_count(tables, CAIRN_COUNTER_ELAPSED_NS,
			    CAIRN_MAX((int64_t)file->numbers[CAIRN_PPROF_DURATION], 0));
	cairn_profile_count(tables, CAIRN_COUNTER_CUT_SHORT, file->cut);
	CAIRN_TRY(read_comments(file, tables));
	CAIRN_TRY(read_events(reader, tables));
	if (reader->types.count)
		CAIRN_TRY(cairn_pprof_read_code(file, &options->search, tables, &reader->location_ids));

	CAIRN_TRY(cairn_profile_merge(profile, tables, &(struct cairn_merge_options){ .detail = options->detail }));
	CAIRN_VEC_EACH(sample, &profile->samples)
		CAIRN_TRY(cairn_vec_push(&reader->locations, profile->stacks.nodes.items[sample->stack].key));
	CAIRN_TRY(cairn_vec_resize(&reader->strings, file->strings.count, 0xff));
	return cairn_profile_reset_segment(profile);
}

static struct cairn_error *push_unknown(struct cairn_profile *profile, uint32_t *stack)
{
	uint32_t frame, location;
	CAIRN_TRY(cairn_profile_unnamed_frame(profile, CAIRN_NONE, &frame));
	CAIRN_TRY(cairn_profile_plain_location(profile, profile->frames.items[frame].function, &location));
	return cairn_stacks_push(&profile->stacks, stack, location);
}

static struct cairn_error *read_stack(struct reader *reader, const struct cairn_pprof_part *part,
				      const CairnPprof__Sample *message, uint32_t *stack)
{
	size_t depth = message->n_location_id, at = 0;
	if (depth > CAIRN_MAX_DEPTH)
		return cairn_error_at(part->offset, "a stack has more than %u frames", CAIRN_MAX_DEPTH);
	CAIRN_TRY(cairn_vec_reserve(&reader->previous, depth));
	struct frame_memo *memo = reader->previous.items;
	while (at < CAIRN_MIN(depth, reader->previous.count) &&
	       memo[at].location_id == message->location_id[depth - 1 - at])
		at++;
	*stack = at ? memo[at - 1].stack : CAIRN_ROOT;
	for (reader->previous.count = depth; at < depth; at++) {
		uint64_t id = message->location_id[depth - 1 - at];
		uint32_t index = cairn_pprof_ids_get(&reader->location_ids, id);
		if (CAIRN_LIKELY(index != CAIRN_NONE)) {
			CAIRN_TRY(cairn_stacks_push(&reader->profile->stacks, stack, reader->locations.items[index]));
		} else {
			CAIRN_TRY(cairn_pprof_missing(&reader->file, part, "location", id));
			CAIRN_TRY(push_unknown(reader->profile, stack));
		}
		memo[at] = (struct frame_memo){ id, *stack };
	}
	return depth ? NULL : push_unknown(reader->profile, stack);
}

static struct cairn_error *label_string(struct reader *reader, const struct cairn_pprof_part *part, uint64_t index,
					struct label_key *out)
{
	*out = (struct label_key){ 0, CAIRN_PPROF_NO_ROLE };
	if (index >= reader->strings.count)
		return cairn_pprof_missing(&reader->file, part, "string", index);
	struct label_key *known = &reader->strings.items[index];
	if (known->string == CAIRN_NONE) {
		const char *text = index ? reader->file.strings.items[index] : "";
		known->role = cairn_pprof_role_of(text);
		CAIRN_TRY(cairn_profile_string(reader->profile, text, &known->string));
	}
	*out = *known;
	return NULL;
}

/* What the labels of one sample say about who ran. */
struct owner {
	struct cairn_process process;
	struct cairn_thread thread;
};

static int32_t label_task_id(const struct cairn_profile *profile, const struct cairn_label *label)
{
	long long number = label->number;
	if (label->text != CAIRN_NONE) {
		const char *text = cairn_profile_text(profile, label->text);
		char *end;
		number = strtoll(text, &end, 10);
		if (end == text || *end)
			return CAIRN_NO_PID;
	}
	return number == (int32_t)number ? (int32_t)number : CAIRN_NO_PID;
}

static void apply_role(const struct cairn_profile *profile, enum cairn_pprof_role role, const struct cairn_label *label,
		       struct owner *owner, struct cairn_attributes *attributes)
{
	uint32_t text = label->text == CAIRN_NONE ? 0 : label->text;
	if (role == CAIRN_PPROF_PID)
		owner->process.pid = label_task_id(profile, label);
	else if (role == CAIRN_PPROF_TID)
		owner->thread.tid = label_task_id(profile, label);
	else if (role == CAIRN_PPROF_PROCESS_NAME)
		owner->process.name = text;
	else if (role == CAIRN_PPROF_THREAD_NAME)
		owner->thread.name = text;
	for (uint32_t state = 0; role == CAIRN_PPROF_STATE && state <= CAIRN_STATE_IDLE; state++)
		if (strcmp(cairn_profile_text(profile, text), cairn_pprof_state_name(state)) == 0)
			attributes->state = state;
}

static enum cairn_mode stack_mode(const struct cairn_profile *profile, uint32_t stack)
{
	return cairn_image_mode(profile, profile->locations.items[profile->stacks.nodes.items[stack].key].image);
}

static struct cairn_error *read_labels(struct reader *reader, const struct cairn_pprof_part *part,
				       const CairnPprof__Sample *message, struct cairn_sample *sample)
{
	struct cairn_profile *profile = reader->profile;
	struct cairn_attributes attributes = { stack_mode(profile, sample->stack), .labels = CAIRN_NONE };
	struct owner owner = { .process.pid = CAIRN_NO_PID, .thread.tid = CAIRN_NO_PID };
	for (size_t i = message->n_label; i--;) {
		const CairnPprof__Label *given = message->label[i];
		struct label_key key, text, unit;
		CAIRN_TRY(label_string(reader, part, given->key, &key));
		CAIRN_TRY(label_string(reader, part, given->text, &text));
		CAIRN_TRY(label_string(reader, part, given->unit, &unit));
		struct cairn_label label = { .key = key.string, .text = text.string, .next = attributes.labels };
		if (!given->text)
			label = (struct cairn_label){ given->number, key.string, CAIRN_NONE, unit.string, label.next };
		apply_role(profile, key.role, &label, &owner, &attributes);
		CAIRN_TRY(cairn_table_intern(&profile->labels, &label, &attributes.labels));
	}
	if (owner.process.pid != CAIRN_NO_PID || owner.thread.tid != CAIRN_NO_PID || owner.process.name ||
	    owner.thread.name) {
		CAIRN_TRY(cairn_table_intern(&profile->processes, &owner.process, &owner.thread.process));
		CAIRN_TRY(cairn_table_intern(&profile->threads, &owner.thread, &sample->thread));
	}
	return cairn_table_intern(&profile->attributes, &attributes, &sample->attributes);
}

static struct cairn_error *read_sample(struct reader *reader, const struct cairn_pprof_part *part)
{
	CAIRN_PPROF_AUTO CairnPprof__Sample *message = NULL;
	CAIRN_TRY(cairn_pprof_unpack(&reader->file, part, &cairn_pprof__sample__descriptor, &message));
	if (message->n_value != reader->types.count && reader->file.cut)
		return NULL; // the cut took the sample types with it
	if (message->n_value != reader->types.count || !message->n_value)
		return cairn_error_at(part->offset, "a sample has %zu values, but there are %zu sample types",
				      message->n_value, reader->types.count);
	struct cairn_sample sample = { .thread = CAIRN_NONE, .cpu = CAIRN_NO_CPU };
	CAIRN_TRY(read_stack(reader, part, message, &sample.stack));
	CAIRN_TRY(read_labels(reader, part, message, &sample));
	for (size_t i = 0; i < message->n_value; i++) {
		const struct sample_type *type = &reader->types.items[i];
		int64_t count = type->counts == CAIRN_NONE ? message->value[i] != 0 : message->value[type->counts];
		if (count < 0) // the difference of two profiles
			reader->profile->events.items[type->event].flags = 0;
		sample.event = type->event;
		sample.weight = message->value[i];
		sample.count = cairn_magnitude(count);
		if (sample.weight || sample.count)
			CAIRN_TRY(cairn_profile_add_sample(reader->profile, &sample));
	}
	return NULL;
}

static struct cairn_error *read_pprof(const struct cairn_import *import)
{
	CAIRN_SCOPED(reader) reader = { .profile = import->profile };
	CAIRN_TRY(cairn_pprof_file_read(&reader.file, import->source));
	CAIRN_TRY(read_tables(&reader, import->options));
	CAIRN_VEC_EACH(part, &reader.file.parts[CAIRN_PPROF_SAMPLE])
		CAIRN_TRY(read_sample(&reader, part));
	return NULL;
}

const struct cairn_reader cairn_pprof_reader = {
	.format = "pprof",
	.detect = cairn_pprof_detect,
	.read = read_pprof,
};
