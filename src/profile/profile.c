#include "profile/profile.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bounds.h"
#include "base/text.h"

static void clear_rows(struct cairn_profile *profile)
{
	cairn_table_clear(&profile->images);
	cairn_table_clear(&profile->functions);
	cairn_table_clear(&profile->frames);
	cairn_table_clear(&profile->locations);
	cairn_table_clear(&profile->processes);
	cairn_table_clear(&profile->threads);
	cairn_table_clear(&profile->mappings);
	cairn_table_clear(&profile->labels);
	cairn_table_clear(&profile->attributes);
	cairn_table_clear(&profile->warnings);
}

static struct cairn_error *add_fixed_rows(struct cairn_profile *profile)
{
	uint32_t id;
	CAIRN_TRY(cairn_profile_string(profile, "", &id));
	for (uint32_t mode = CAIRN_MODE_UNKNOWN; mode <= CAIRN_MODE_KERNEL; mode++) {
		struct cairn_attributes plain = { mode, CAIRN_STATE_RUNNING, CAIRN_NONE };
		CAIRN_TRY(cairn_table_intern(&profile->attributes, &plain, &id));
	}
	return cairn_profile_reset_segment(profile);
}

struct cairn_error *cairn_profile_new(struct cairn_profile **out)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY_ALLOC(profile, 1);
	profile->main_event = CAIRN_NONE;
	CAIRN_TRY(add_fixed_rows(profile));
	*out = CAIRN_MOVE(profile);
	return NULL;
}

void cairn_profile_free(struct cairn_profile *profile)
{
	if (!profile)
		return;
	clear_rows(profile);
	cairn_strings_clear(&profile->strings);
	cairn_vec_clear(&profile->events);
	cairn_stacks_clear(&profile->stacks);
	cairn_vec_clear(&profile->samples);
	cairn_table_clear(&profile->facts);
	cairn_table_clear(&profile->counted_cpus);
	free(profile);
}

struct cairn_error *cairn_profile_reset_segment(struct cairn_profile *profile)
{
	profile->segment++;
	profile->samples.count = 0;
	profile->total_magnitude = profile->total_count = 0;
	return cairn_stacks_reset(&profile->stacks);
}

struct cairn_error *cairn_profile_reset(struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_strings) old = profile->strings;
	CAIRN_AUTO_FREE struct cairn_fact *facts = profile->facts.items;
	size_t fact_count = profile->facts.count;
	profile->strings = (struct cairn_strings){ 0 };
	profile->facts.items = NULL;
	cairn_table_clear(&profile->facts);
	clear_rows(profile);
	memset(profile->counters, 0, sizeof(profile->counters));
	profile->epoch++;

	CAIRN_TRY(add_fixed_rows(profile));
	CAIRN_VEC_EACH(event, &profile->events) {
		CAIRN_TRY(cairn_profile_string(profile, old.texts.items[event->name], &event->name));
		CAIRN_TRY(cairn_profile_string(profile, old.texts.items[event->unit], &event->unit));
	}
	for (size_t i = 0; i < fact_count; i++)
		CAIRN_TRY(cairn_profile_set_fact(profile, old.texts.items[facts[i].key],
						 old.texts.items[facts[i].value]));
	return NULL;
}

struct cairn_error *cairn_profile_image(struct cairn_profile *profile, const char *path, const char *build_id,
					enum cairn_image_kind kind, uint32_t *id)
{
	struct cairn_image image = { .kind = kind };
	CAIRN_TRY(cairn_profile_string(profile, path, &image.path));
	CAIRN_TRY(cairn_profile_string(profile, build_id, &image.build_id));
	return cairn_table_intern_by(&profile->images, &image, offsetof(struct cairn_image, problem), id);
}

struct cairn_error *cairn_profile_function(struct cairn_profile *profile, const struct cairn_function *function,
					   uint32_t *id)
{
	struct cairn_function row = *function;
	row.name = row.name ? row.name : row.symbol;
	return cairn_table_intern_by(&profile->functions, &row, offsetof(struct cairn_function, name), id);
}

struct cairn_error *cairn_profile_plain_frame(struct cairn_profile *profile, uint32_t function, uint32_t *frame)
{
	struct cairn_frame row = { .function = function, .outer = CAIRN_NONE };
	return cairn_table_intern(&profile->frames, &row, frame);
}

struct cairn_error *cairn_profile_plain_location(struct cairn_profile *profile, uint32_t function, uint32_t *location)
{
	struct cairn_location row = { .image = profile->functions.items[function].image };
	CAIRN_TRY(cairn_profile_plain_frame(profile, function, &row.frame));
	return cairn_table_intern(&profile->locations, &row, location);
}

static struct cairn_error *placeholder(struct cairn_profile *profile, const char *name, uint32_t image, uint32_t flags,
				       uint32_t *function)
{
	struct cairn_function row = { .image = image, .flags = flags };
	CAIRN_TRY(cairn_profile_string(profile, name, &row.symbol));
	return cairn_profile_function(profile, &row, function);
}

struct cairn_error *cairn_profile_unnamed_frame(struct cairn_profile *profile, uint32_t image, uint32_t *frame)
{
	const char *path = image == CAIRN_NONE ? "" : cairn_profile_text(profile, profile->images.items[image].path);
	const char *file = *cairn_base_name(path) ? cairn_base_name(path) : CAIRN_UNKNOWN;
	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_text_printf(&name, file[0] == '[' ? "%s" : "[%s]", file);
	CAIRN_TRY(cairn_text_error(&name));
	uint32_t function;
	CAIRN_TRY(placeholder(profile, cairn_text_get(&name), image, CAIRN_FUNCTION_UNNAMED, &function));
	return cairn_profile_plain_frame(profile, function, frame);
}

struct cairn_error *cairn_profile_marker(struct cairn_profile *profile, const char *name, uint32_t *location)
{
	uint32_t function;
	CAIRN_TRY(placeholder(profile, name, CAIRN_NONE, CAIRN_FUNCTION_MARKER, &function));
	return cairn_profile_plain_location(profile, function, location);
}

struct cairn_error *cairn_profile_event(struct cairn_profile *profile, const char *name, const char *unit,
					uint32_t flags, uint16_t *id)
{
	struct cairn_event event = { .flags = flags };
	CAIRN_TRY(cairn_profile_string(profile, name, &event.name));
	CAIRN_TRY(cairn_profile_string(profile, unit, &event.unit));
	for (*id = 0; *id < profile->events.count; ++*id)
		if (profile->events.items[*id].name == event.name && profile->events.items[*id].unit == event.unit)
			return NULL;
	if (profile->events.count == CAIRN_MAX_EVENTS)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than %d events", CAIRN_MAX_EVENTS);
	return cairn_vec_push(&profile->events, event);
}

struct cairn_error *cairn_profile_overflow(void)
{
	return cairn_error_new(CAIRN_ERROR_DATA, "the samples' weights or counts add up to more than 2^63");
}

struct cairn_error *cairn_profile_rescale(struct cairn_profile *profile, uint16_t event, uint32_t scale)
{
	for (uint32_t *current = &profile->events.items[event].scale; *current < scale; ++*current) {
		uint64_t magnitude = 0;
		CAIRN_VEC_EACH(sample, &profile->samples)
			magnitude += sample->event == event ? cairn_magnitude(sample->weight) : 0;
		if (magnitude > (INT64_MAX - profile->total_magnitude) / 9)
			return cairn_profile_overflow();
		profile->total_magnitude += 9 * magnitude;
		CAIRN_VEC_EACH(sample, &profile->samples)
			sample->weight *= sample->event == event ? 10 : 1;
	}
	return NULL;
}

uint32_t cairn_profile_main_event(const struct cairn_profile *profile)
{
	if (profile->main_event != CAIRN_NONE || !profile->events.count)
		return profile->main_event;
	uint32_t first = CAIRN_NONE;
	for (size_t i = 0; i < profile->samples.count && first != 0; i++)
		first = CAIRN_MIN(first, profile->samples.items[i].event);
	return first == CAIRN_NONE ? 0 : first;
}

struct sort_key {
	uint64_t time;
	size_t index;
};

static int compare_sort_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	return a->time != b->time ? CAIRN_COMPARE(a->time, b->time) : CAIRN_COMPARE(a->index, b->index);
}

struct cairn_error *cairn_profile_sort_samples(struct cairn_profile *profile)
{
	size_t count = profile->samples.count, ordered = 1;
	const struct cairn_sample *samples = profile->samples.items;
	while (ordered < count && samples[ordered - 1].time <= samples[ordered].time)
		ordered++;
	if (ordered >= count)
		return NULL;

	CAIRN_AUTO_FREE struct sort_key *keys = NULL;
	CAIRN_TRY_ALLOC(keys, count);
	for (size_t i = 0; i < count; i++)
		keys[i] = (struct sort_key){ samples[i].time, i };
	qsort(keys, count, sizeof(*keys), compare_sort_keys);
	struct cairn_sample *sorted;
	CAIRN_TRY_ALLOC(sorted, count);
	for (size_t i = 0; i < count; i++)
		sorted[i] = samples[keys[i].index];
	free(profile->samples.items);
	profile->samples.items = sorted;
	profile->samples.capacity = count;
	return NULL;
}

void cairn_profile_count(struct cairn_profile *profile, enum cairn_counter counter, uint64_t amount)
{
	uint64_t room = INT64_MAX - profile->counters[counter];
	profile->counters[counter] += CAIRN_MIN(amount, room);
}

struct cairn_error *cairn_profile_set_fact(struct cairn_profile *profile, const char *key, const char *value)
{
	if (!value || !*value)
		return NULL;
	struct cairn_fact fact;
	uint32_t id;
	CAIRN_TRY(cairn_profile_string(profile, key, &fact.key));
	CAIRN_TRY(cairn_profile_string(profile, value, &fact.value));
	CAIRN_TRY(cairn_table_intern_by(&profile->facts, &fact, sizeof(fact.key), &id));
	profile->facts.items[id] = fact;
	return NULL;
}

const char *cairn_profile_fact(const struct cairn_profile *profile, const char *key)
{
	uint32_t id = cairn_strings_find(&profile->strings, key);
	CAIRN_VEC_EACH(fact, &profile->facts)
		if (fact->key == id)
			return cairn_profile_text(profile, fact->value);
	return NULL;
}

struct cairn_error *cairn_profile_warn(struct cairn_profile *profile, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	CAIRN_SCOPED(cairn_text) text = { 0 };
	cairn_text_vprintf(&text, format, args);
	va_end(args);
	CAIRN_TRY(cairn_text_error(&text));
	uint32_t string, id;
	CAIRN_TRY(cairn_profile_string(profile, cairn_text_get(&text), &string));
	return cairn_table_intern(&profile->warnings, &string, &id);
}
