#include "support/describe.h"

#include <inttypes.h>

#include "support/check.h"

#define TEXT(id) cairn_profile_text(profile, id)

static void describe_image(struct cairn_text *text, const struct cairn_profile *profile, uint32_t id)
{
	if (id == CAIRN_NONE) {
		cairn_text_printf(text, "<>");
		return;
	}
	const struct cairn_image *image = &profile->images.items[id];
	cairn_text_printf(text, "<%s|%s|%u|%u|%s>", TEXT(image->path), TEXT(image->build_id), image->kind,
			  image->problem, TEXT(image->remedy));
}

static void describe_location(struct cairn_text *text, const struct cairn_profile *profile, uint32_t id)
{
	const struct cairn_location *location = &profile->locations.items[id];
	cairn_text_printf(text, "  %#" PRIx64 "/%u ", location->address, location->flags);
	describe_image(text, profile, location->image);
	cairn_text_printf(text, "\n");
	for (uint32_t at = location->frame; at != CAIRN_NONE; at = profile->frames.items[at].outer) {
		const struct cairn_frame *frame = &profile->frames.items[at];
		const struct cairn_function *function = &profile->functions.items[frame->function];
		cairn_text_printf(text, "    %s:%u in %s=%s/%u %#" PRIx64 "-%#" PRIx64 " %s:%u", TEXT(frame->file),
				  frame->line, TEXT(function->symbol), TEXT(function->name), function->flags,
				  function->start, function->end, TEXT(function->file), function->line);
		if (function->image != location->image)
			describe_image(text, profile, function->image);
		cairn_text_printf(text, "\n");
	}
}

static void describe_process(struct cairn_text *text, const struct cairn_profile *profile, uint32_t id)
{
	if (id != CAIRN_NONE)
		cairn_text_printf(text, " process %d %s", profile->processes.items[id].pid,
				  TEXT(profile->processes.items[id].name));
}

void describe_sample(struct cairn_text *text, const struct cairn_profile *profile, size_t index)
{
	const struct cairn_sample *sample = &profile->samples.items[index];
	const struct cairn_attributes *attributes = &profile->attributes.items[sample->attributes];
	cairn_text_printf(text, "sample %s time %" PRIu64 " weight %" PRId64 " count %" PRIu64,
			  TEXT(profile->events.items[sample->event].name), sample->time, sample->weight, sample->count);
	cairn_text_printf(text, " cpu %u mode %u state %u", sample->cpu, attributes->mode, attributes->state);
	if (sample->thread != CAIRN_NONE) {
		const struct cairn_thread *thread = &profile->threads.items[sample->thread];
		describe_process(text, profile, thread->process);
		cairn_text_printf(text, " thread %d %s", thread->tid, TEXT(thread->name));
	}
	for (uint32_t at = attributes->labels; at != CAIRN_NONE; at = profile->labels.items[at].next) {
		const struct cairn_label *label = &profile->labels.items[at];
		if (label->text == CAIRN_NONE)
			cairn_text_printf(text, " %s=%" PRId64 "(%s)", TEXT(label->key), label->number,
					  TEXT(label->unit));
		else
			cairn_text_printf(text, " %s=%s", TEXT(label->key), TEXT(label->text));
	}
	cairn_text_printf(text, "\n");
	for (uint32_t at = sample->stack; at != CAIRN_ROOT; at = profile->stacks.nodes.items[at].parent)
		describe_location(text, profile, profile->stacks.nodes.items[at].key);
}

void describe_samples(struct cairn_text *text, const struct cairn_profile *profile)
{
	for (size_t i = 0; i < profile->samples.count; i++)
		describe_sample(text, profile, i);
}

void describe_summary(struct cairn_text *text, const struct cairn_profile *profile)
{
	cairn_text_printf(text, "start %" PRIu64 " date %" PRId64 " main event %d\ncounters", profile->start_time,
			  profile->start_unix_ns, (int)profile->main_event);
	for (size_t i = 0; i <= CAIRN_COUNTER_ELAPSED_NS; i++)
		cairn_text_printf(text, " %" PRIu64, profile->counters[i]);
	cairn_text_printf(text, "\n");
	CAIRN_VEC_EACH(event, &profile->events)
		cairn_text_printf(text, "event %s/%s scale %u flags %u period %" PRIu64 " frequency %" PRIu64 "\n",
				  TEXT(event->name), TEXT(event->unit), event->scale, event->flags, event->period,
				  event->frequency);
	CAIRN_VEC_EACH(mapping, &profile->mappings) {
		cairn_text_printf(text, "mapping %#" PRIx64 "-%#" PRIx64 " offset %#" PRIx64, mapping->start,
				  mapping->end, mapping->offset);
		cairn_text_printf(text, " address %#" PRIx64 " time %" PRIu64 " ", mapping->address, mapping->time);
		describe_image(text, profile, mapping->image);
		describe_process(text, profile, mapping->process);
		cairn_text_printf(text, "\n");
	}
	CAIRN_VEC_EACH(fact, &profile->facts)
		if (strcmp(TEXT(fact->key), CAIRN_FACT_FORMAT) != 0)
			cairn_text_printf(text, "fact %s=%s\n", TEXT(fact->key), TEXT(fact->value));
	CAIRN_VEC_EACH(warning, &profile->warnings)
		cairn_text_printf(text, "warning %s\n", TEXT(*warning));
	CAIRN_VEC_EACH(cpu, &profile->counted_cpus)
		cairn_text_printf(text, "counted cpu %u\n", *cpu);
}

void assert_same_text(const char *got, const char *expected)
{
	size_t line = 0, number = 1;
	for (size_t i = 0; got[i] == expected[i]; i++) {
		if (!got[i])
			return;
		if (got[i] == '\n') {
			line = i + 1;
			number++;
		}
	}
	fail_msg("line %zu\n     got: %.*s\nexpected: %.*s", number, (int)strcspn(got + line, "\n"), got + line,
		 (int)strcspn(expected + line, "\n"), expected + line);
}

void assert_same_profile(const struct cairn_profile *got, const struct cairn_profile *expected)
{
	CAIRN_SCOPED(cairn_text) got_text = { 0 }, expected_text = { 0 };
	describe_summary(&got_text, got);
	describe_samples(&got_text, got);
	describe_summary(&expected_text, expected);
	describe_samples(&expected_text, expected);
	assert_same_text(cairn_text_get(&got_text), cairn_text_get(&expected_text));
}
