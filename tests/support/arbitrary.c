#include "support/arbitrary.h"

#include <stdio.h>

#include "support/check.h"

struct maker {
	struct cairn_profile *profile;
	uint64_t *seed;
};

static uint32_t below(struct maker *maker, size_t limit)
{
	return test_random(maker->seed) % limit;
}

/* Of any width, so small values and the top bit both turn up. */
static uint64_t any_number(struct maker *maker)
{
	uint64_t value = test_random(maker->seed);
	return below(maker, 8) ? value >> below(maker, 64) : 0 - (value & 1);
}

static uint32_t any_name(struct maker *maker)
{
	static const char *const stems[] = { "main",     "a;b c", "</script>", "caf\xc3\xa9",
					     "\xff\xfe", "%s%n",  "/lib/x.so" };
	char text[32];
	const char *stem = stems[below(maker, CAIRN_COUNT(stems))];
	snprintf(text, sizeof(text), "%s%u", stem, below(maker, 40));
	uint32_t id;
	assert_ok(cairn_profile_string(maker->profile, text, &id));
	return id;
}

static uint32_t any_string(struct maker *maker)
{
	return below(maker, 4) ? any_name(maker) : 0;
}

/* An existing row of a table with @count rows, or CAIRN_NONE to ask for a new one. */
static uint32_t reuse(struct maker *maker, size_t count)
{
	return count && below(maker, 4) ? below(maker, count) : CAIRN_NONE;
}

static uint32_t any_image(struct maker *maker)
{
	struct cairn_profile *profile = maker->profile;
	if (!below(maker, 5))
		return CAIRN_NONE;
	// An image's problem follows from its identity, as it does in two recordings of one machine.
	uint32_t id, choice = below(maker, 12);
	char path[32];
	snprintf(path, sizeof(path), "/nowhere/lib%u.so", choice / 2);
	assert_ok(cairn_profile_image(profile, path, choice % 2 ? "00ff12" : NULL, choice % 4, &id));
	profile->images.items[id].problem = choice % 5;
	assert_ok(cairn_profile_string(profile, choice % 5 > 2 ? "try again" : "", &profile->images.items[id].remedy));
	return id;
}

static uint32_t any_function(struct maker *maker)
{
	uint32_t id = reuse(maker, maker->profile->functions.count);
	if (id != CAIRN_NONE)
		return id;
	struct cairn_function function = { .start = any_number(maker) >> 1 };
	function.end = function.start + (test_random(maker->seed) >> 40);
	function.symbol = any_name(maker);
	function.name = any_string(maker);
	function.file = any_string(maker);
	function.image = any_image(maker);
	function.flags = below(maker, 3);
	function.line = (uint32_t)any_number(maker);
	assert_ok(cairn_profile_function(maker->profile, &function, &id));
	return id;
}

static uint32_t any_location(struct maker *maker)
{
	struct cairn_profile *profile = maker->profile;
	uint32_t id = reuse(maker, profile->locations.count);
	if (id != CAIRN_NONE)
		return id;
	struct cairn_location location = { .address = any_number(maker), .frame = CAIRN_NONE };
	for (uint32_t depth = 1 + below(maker, 3); depth; depth--) {
		struct cairn_frame frame = { .function = any_function(maker), .outer = location.frame };
		frame.file = any_string(maker);
		frame.line = (uint32_t)any_number(maker);
		assert_ok(cairn_table_intern(&profile->frames, &frame, &location.frame));
	}
	location.image = any_image(maker);
	location.flags = below(maker, 8);
	assert_ok(cairn_table_intern(&profile->locations, &location, &id));
	return id;
}

static uint32_t any_thread(struct maker *maker)
{
	struct cairn_profile *profile = maker->profile;
	uint32_t id = reuse(maker, profile->threads.count);
	if (id != CAIRN_NONE || !below(maker, 4))
		return id;
	struct cairn_thread thread = { .process = reuse(maker, profile->processes.count) };
	if (thread.process == CAIRN_NONE) {
		struct cairn_process process = { .name = any_string(maker) };
		process.pid = below(maker, 5) ? (int32_t)any_number(maker) : CAIRN_NO_PID;
		assert_ok(cairn_table_intern(&profile->processes, &process, &thread.process));
	}
	thread.tid = below(maker, 5) ? (int32_t)any_number(maker) : CAIRN_NO_PID;
	thread.name = any_string(maker);
	assert_ok(cairn_table_intern(&profile->threads, &thread, &id));
	return id;
}

static uint32_t any_attributes(struct maker *maker)
{
	struct cairn_profile *profile = maker->profile;
	uint32_t id = reuse(maker, profile->attributes.count);
	if (id != CAIRN_NONE)
		return id;
	struct cairn_attributes attributes = { .mode = below(maker, 3), .labels = CAIRN_NONE };
	attributes.state = below(maker, 4);
	for (uint32_t count = below(maker, 3); count; count--) {
		struct cairn_label label = { .key = any_name(maker), .text = CAIRN_NONE, .next = attributes.labels };
		if (below(maker, 2)) {
			label.text = any_string(maker);
		} else {
			label.number = (int64_t)any_number(maker);
			label.unit = any_string(maker);
		}
		assert_ok(cairn_table_intern(&profile->labels, &label, &attributes.labels));
	}
	assert_ok(cairn_table_intern(&profile->attributes, &attributes, &id));
	return id;
}

static void maybe_map(struct maker *maker, const struct cairn_sample *sample)
{
	struct cairn_profile *profile = maker->profile;
	if (sample->stack == CAIRN_ROOT || below(maker, 6))
		return;
	struct cairn_mapping mapping = { .start = any_number(maker) >> 1, .time = sample->time };
	mapping.end = mapping.start + 1 + below(maker, 1 << 20);
	mapping.offset = any_number(maker);
	mapping.address = any_number(maker);
	mapping.process = sample->thread == CAIRN_NONE ? CAIRN_NONE : profile->threads.items[sample->thread].process;
	mapping.image = profile->locations.items[profile->stacks.nodes.items[sample->stack].key].image;
	uint32_t id;
	if (mapping.image != CAIRN_NONE)
		assert_ok(cairn_table_intern(&profile->mappings, &mapping, &id));
}

void arbitrary_samples(struct cairn_profile *profile, uint64_t *seed, size_t count, uint64_t *time)
{
	struct maker maker = { profile, seed };
	for (size_t i = 0; i < count; i++) {
		struct cairn_sample sample = { .stack = below(&maker, profile->stacks.nodes.count) };
		for (uint32_t depth = below(&maker, 3); depth; depth--)
			assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack, any_location(&maker)));
		sample.time = *time += any_number(&maker) >> 30;
		sample.weight = (int64_t)any_number(&maker) >> 40;
		sample.count = any_number(&maker) >> 44;
		sample.thread = any_thread(&maker);
		sample.attributes = any_attributes(&maker);
		sample.cpu = (uint16_t)any_number(&maker);
		sample.event = below(&maker, profile->events.count);
		assert_ok(cairn_profile_add_sample(profile, &sample));
		maybe_map(&maker, &sample);
	}
}

struct cairn_profile *arbitrary_profile(uint64_t *seed)
{
	static const char *const events[] = { "cpu-clock", "cycles", "alloc", "wall" };
	struct maker maker = { .seed = seed };
	assert_ok(cairn_profile_new(&maker.profile));
	struct cairn_profile *profile = maker.profile;
	for (uint32_t first = below(&maker, 4), i = 1 + below(&maker, 3); i; i--) {
		uint16_t id;
		assert_ok(cairn_profile_event(profile, events[(first + i) % 4], "count", below(&maker, 8), &id));
		profile->events.items[id].scale = below(&maker, 4);
		profile->events.items[id].period = any_number(&maker);
		profile->events.items[id].frequency = any_number(&maker);
	}
	profile->main_event = reuse(&maker, profile->events.count);
	profile->start_time = any_number(&maker) >> 8;
	profile->start_unix_ns = (int64_t)(any_number(&maker) >> 8);
	for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
		cairn_profile_count(profile, i, i == CAIRN_COUNTER_CUT_SHORT ? 0 : any_number(&maker) >> 2);
	for (uint32_t i = below(&maker, 4); i; i--) {
		uint32_t cpu = below(&maker, 4096), id, key = any_name(&maker), value = any_name(&maker);
		assert_ok(cairn_table_intern(&profile->counted_cpus, &cpu, &id));
		assert_ok(cairn_profile_warn(profile, "%s", cairn_profile_text(profile, any_name(&maker))));
		assert_ok(cairn_profile_set_fact(profile, cairn_profile_text(profile, key),
						 cairn_profile_text(profile, value)));
	}
	return profile;
}
