#include "formats/pprof/pprof.h"
#include "formats/varint.h"
#include "support/arbitrary.h"
#include "support/check.h"
#include "support/describe.h"

static const struct cairn_load_options by_address = { .detail = CAIRN_DETAIL_ADDRESS };

enum {
	SAMPLE_TYPE = 1,
	SAMPLE,
	MAPPING,
	LOCATION,
	FUNCTION,
	STRING,
	DATE = 9,
	PERIOD_TYPE = 11,
	PERIOD,
	COMMENT,
	DEFAULT
};

static void put_numbers(cairn_bytes *out, const uint64_t *pairs, size_t count)
{
	for (size_t i = 0; i < count; i += 2) {
		assert_ok(cairn_varint_append(out, pairs[i] << 3));
		assert_ok(cairn_varint_append(out, pairs[i + 1]));
	}
}

/* Add numeric fields, given as pairs of a field's number and its value. */
#define NUMBERS(out, ...) put_numbers(out, (uint64_t[]){ __VA_ARGS__ }, CAIRN_COUNT(((uint64_t[]){ __VA_ARGS__ })))

static void put_bytes(cairn_bytes *out, unsigned field, const void *data, size_t size)
{
	assert_ok(cairn_varint_append(out, field << 3 | 2));
	assert_ok(cairn_varint_append(out, size));
	assert_ok(cairn_vec_append(out, data, size));
}

/* Move @message into @out. */
static void put_message(cairn_bytes *out, unsigned field, cairn_bytes *message)
{
	put_bytes(out, field, message->items, message->count);
	cairn_vec_clear(message);
}

#define MESSAGE(out, field, ...) \
	do { \
		cairn_bytes message_ = { 0 }; \
		NUMBERS(&message_, __VA_ARGS__); \
		put_message(out, field, &message_); \
	} while (0)

enum {
	EMPTY,
	SAMPLES,
	COUNT,
	SPACE,
	BYTES,
	PATH,
	BUILD_ID,
	MANGLED,
	OUTER,
	FILE_NAME,
	TID,
	COMM,
	SERVER,
	NOTE
};

/* Values are not packed, ids are not dense, and the strings come last. */
static void make_example(cairn_bytes *file)
{
	cairn_bytes part = { 0 };
	MESSAGE(file, SAMPLE_TYPE, 1, SPACE, 2, BYTES);
	MESSAGE(file, SAMPLE_TYPE, 1, SAMPLES, 2, COUNT);
	NUMBERS(&part, 1, 900, 1, 7, 2, (uint64_t)-4096, 2, 3);
	MESSAGE(&part, 3, 1, BYTES, 3, 64, 4, BYTES);
	MESSAGE(&part, 3, 1, TID, 3, 42);
	MESSAGE(&part, 3, 1, COMM, 2, SERVER);
	put_message(file, SAMPLE, &part);
	MESSAGE(file, SAMPLE, 2, 5, 2, 1);
	MESSAGE(file, MAPPING, 1, 5, 2, 0x7000, 3, 0x9000, 4, 0x1000, 5, PATH, 6, BUILD_ID);
	NUMBERS(&part, 1, 900, 2, 5, 3, 0x7010);
	MESSAGE(&part, 4, 1, 1, 2, 11);
	MESSAGE(&part, 4, 1, UINT64_MAX, 2, 22);
	put_message(file, LOCATION, &part);
	MESSAGE(file, LOCATION, 1, 7, 2, 5, 3, 0x8000);
	MESSAGE(file, FUNCTION, 1, 1, 2, MANGLED, 3, MANGLED, 4, FILE_NAME, 5, 10);
	MESSAGE(file, FUNCTION, 1, UINT64_MAX, 2, OUTER);
	MESSAGE(file, PERIOD_TYPE, 1, SPACE, 2, BYTES);
	NUMBERS(file, PERIOD, 512, DEFAULT, SPACE, DATE, 1000, COMMENT, NOTE, 99, 1);
	static const char *const strings[] = {
		"",      "samples", "count", "space", "bytes", "/nowhere/app", "AB01",
		"_Z1fi", "outer",   "f.cc",  "tid",   "comm",  "server",       "a note"
	};
	for (size_t i = 0; i < CAIRN_COUNT(strings); i++)
		put_bytes(file, STRING, strings[i], strlen(strings[i]));
}

static const char example[] = "start 0 date 1000 main event 0\n"
			      "counters 0 0 0 0 0 0 0\n"
			      "event space/bytes/bytes scale 0 flags 1 period 512 frequency 0\n"
			      "event samples/count/count scale 0 flags 5 period 0 frequency 0\n"
			      "mapping 0x7000-0x9000 offset 0x1000 address 0x1000 time 0 </nowhere/app|ab01|0|2|>\n"
			      "fact comment=a note\n"
			      "sample space/bytes time 0 weight -4096 count 3 cpu 65535 mode 1 state 0"
			      " process -2147483648 server thread 42  bytes=64(bytes) tid=42() comm=server\n"
			      "  0x1010/5 </nowhere/app|ab01|0|2|>\n"
			      "    f.cc:11 in _Z1fi=f(int)/0 0-0 f.cc:10\n"
			      "    :22 in outer=outer/0 0-0 :0\n"
			      "  0x2000/5 </nowhere/app|ab01|0|2|>\n"
			      "    :0 in [app]=[app]/1 0-0 :0\n"
			      "sample space/bytes time 0 weight 5 count 1 cpu 65535 mode 0 state 0\n"
			      "  0/0 <>\n"
			      "    :0 in [unknown]=[unknown]/1 0-0 :0\n";

static void assert_is_example(const struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	describe_summary(&text, profile);
	for (int negative = 1; negative >= 0; negative--)
		for (size_t i = 0; i < profile->samples.count; i++)
			if (!profile->samples.items[i].event && (profile->samples.items[i].weight < 0) == negative)
				describe_sample(&text, profile, i);
	assert_same_text(cairn_text_get(&text), example);
}

static struct cairn_profile *round_trip(const struct cairn_profile *profile)
{
	CAIRN_AUTO_FREE char *data = NULL;
	size_t size;
	FILE *stream = open_memstream(&data, &size);
	assert_ok(cairn_pprof_write(profile, stream));
	fclose(stream);
	struct cairn_profile *loaded = NULL;
	assert_ok(cairn_load_memory(data, size, &by_address, &loaded));
	return loaded;
}

TEST(every_field_is_read_and_written_again)
{
	CAIRN_AUTO_VEC cairn_bytes file = { 0 };
	make_example(&file);
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_load_memory(file.items, file.count, &by_address, &profile));
	assert_is_example(profile);
	CAIRN_AUTO(cairn_profile) again = round_trip(profile);
	assert_is_example(again);
}

TEST(a_cut_file_says_so)
{
	CAIRN_AUTO_VEC cairn_bytes file = { 0 };
	make_example(&file);
	size_t with_samples = 0;
	for (size_t size = 6; size < file.count; size++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		struct cairn_error *err = cairn_load_memory(file.items, size, &by_address, &profile);
		if (err) { // between two strings
			assert_error(err, "cut short");
			continue;
		}
		assert_int_equal(profile->counters[CAIRN_COUNTER_CUT_SHORT], 1);
		with_samples += profile->samples.count == 4;
	}
	assert_true(with_samples > file.count / 2);
}

TEST(broken_references_are_refused_with_their_place)
{
	static const struct {
		const char *message;
		unsigned field;
		uint64_t pairs[6];
	} cases[] = {
		{ "there is no location 8", SAMPLE, { 1, 8, 2, 1, 2, 1 } },
		{ "a sample has 3 values, but there are 2 sample types", SAMPLE, { 2, 1, 2, 1, 2, 1 } },
		{ "there is no string 14", FUNCTION, { 1, 2, 2, 14, 3, 0 } },
		{ "id 7 is defined twice", LOCATION, { 1, 7, 2, 0, 3, 0 } },
		{ "a damaged Location message", LOCATION, { 1, 8, 4, 1, 4, 1 } },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_AUTO_VEC cairn_bytes file = { 0 }, part = { 0 };
		make_example(&file);
		char expected[96];
		snprintf(expected, sizeof(expected), "byte %zu: %s", file.count + 2, cases[i].message);
		put_numbers(&part, cases[i].pairs, CAIRN_COUNT(cases[i].pairs));
		put_message(&file, cases[i].field, &part);
		CAIRN_AUTO(cairn_profile) profile = NULL;
		assert_error(cairn_load_memory(file.items, file.count, &by_address, &profile), expected);
	}
}

TEST(a_long_string_table_may_come_first)
{
	CAIRN_AUTO_VEC cairn_bytes file = { 0 };
	put_bytes(&file, STRING, "", 0);
	while (file.count < 2 * CAIRN_DETECT_SIZE)
		put_bytes(&file, STRING, "name", 4);
	MESSAGE(&file, SAMPLE_TYPE, 1, 1, 2, 1);
	MESSAGE(&file, SAMPLE, 2, 5);
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_load_memory(file.items, file.count, &by_address, &profile));
	assert_int_equal(profile->total_magnitude, 5);
}

static int64_t event_weight(const struct cairn_profile *profile, size_t event)
{
	int64_t sum = 0;
	CAIRN_VEC_EACH(sample, &profile->samples)
		sum += sample->event == event ? sample->weight : 0;
	return sum;
}

TEST(any_changed_byte_gives_an_error_or_a_sound_profile)
{
	CAIRN_AUTO_VEC cairn_bytes file = { 0 };
	make_example(&file);
	size_t loaded = 0;
	for (size_t bit = 0; bit < 8 * file.count; bit++) {
		file.items[bit / 8] ^= 1 << bit % 8;
		CAIRN_AUTO(cairn_profile) profile = NULL;
		CAIRN_AUTO(cairn_error) err = cairn_load_memory(file.items, file.count, &by_address, &profile);
		file.items[bit / 8] ^= 1 << bit % 8;
		if (err)
			continue;
		CAIRN_AUTO(cairn_profile) again = round_trip(profile);
		for (size_t event = 0; event < profile->events.count; event++) {
			bool kept = !event_weight(profile, event);
			for (size_t other = 0; other < again->events.count; other++)
				kept |= event_weight(again, other) == event_weight(profile, event);
			assert_true(kept);
		}
		loaded++;
	}
	assert_in_range(loaded, file.count, 7 * file.count);
}

TEST(text_is_not_taken_for_pprof)
{
	static const char *const texts[] = { "\n\nmain;work 12\n", "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\nmain 1\n",
					     "2 Hello;Hi 3\n",     "\"a\";b 1\n",
					     "HaHaHa 1\n",         "" };
	for (size_t i = 0; i < CAIRN_COUNT(texts); i++)
		assert_false(cairn_pprof_reader.detect((const uint8_t *)texts[i], strlen(texts[i])));
}

/* A sum over the samples of @event that changes if weight or count moves to another stack, line or thread. */
static uint64_t fingerprint(const struct cairn_profile *profile, size_t event, bool with_counts)
{
	uint64_t sum = 0;
	CAIRN_SCOPED(cairn_text) text = { 0 };
	CAIRN_VEC_EACH(sample, &profile->samples) {
		if (sample->event != event)
			continue;
		cairn_text_truncate(&text, 0);
		for (uint32_t node = sample->stack; node != CAIRN_ROOT;
		     node = profile->stacks.nodes.items[node].parent) {
			uint32_t at = profile->locations.items[profile->stacks.nodes.items[node].key].frame;
			for (; at != CAIRN_NONE; at = profile->frames.items[at].outer) {
				const struct cairn_frame *frame = &profile->frames.items[at];
				uint32_t symbol = profile->functions.items[frame->function].symbol;
				cairn_text_printf(&text, "%s:%u;", cairn_profile_text(profile, symbol), frame->line);
			}
		}
		if (sample->stack == CAIRN_ROOT)
			cairn_text_printf(&text, CAIRN_UNKNOWN ":0;");
		int32_t tid = sample->thread == CAIRN_NONE ? CAIRN_NO_PID : profile->threads.items[sample->thread].tid;
		cairn_text_printf(&text, "%d %u", tid, profile->attributes.items[sample->attributes].state);
		sum += cairn_hash(text.bytes.items, text.bytes.count) *
		       ((uint64_t)sample->weight + (with_counts ? sample->count << 32 : 0));
	}
	return sum;
}

TEST(a_round_trip_keeps_each_weight_with_its_stack_and_thread)
{
	for (uint64_t round = 0; round < 100; round++) {
		uint64_t seed = round, time = 0;
		CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
		arbitrary_samples(profile, &seed, 60 + round, &time);
		CAIRN_AUTO(cairn_profile) once = round_trip(profile);
		CAIRN_AUTO(cairn_profile) twice = round_trip(once);
		assert_int_equal(twice->events.count, once->events.count);
		for (size_t i = 0; i < profile->events.count; i++) {
			const struct cairn_event *event = &profile->events.items[i];
			char name[32];
			snprintf(name, sizeof(name), "%s/count", cairn_profile_text(profile, event->name));
			uint16_t id;
			assert_ok(cairn_profile_event(twice, name, "count", 0, &id));
			bool counts = event->flags & CAIRN_EVENT_HAS_COUNTS;
			assert_int_equal(fingerprint(twice, id, counts), fingerprint(profile, i, counts));
			assert_int_equal(twice->events.items[id].scale, event->scale);
			assert_int_equal(twice->events.items[id].flags & CAIRN_EVENT_HAS_COUNTS, counts);
			assert_int_equal(twice->main_event == id, cairn_profile_main_event(profile) == i);
		}
	}
}

TEST(markers_come_back_as_markers)
{
	static const char *const names[] = { "[truncated]", "[blocked]", "[runnable]", "[no stack]", "[running]" };
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_profile_new(&profile));
	struct cairn_sample sample = { .stack = CAIRN_ROOT, .thread = CAIRN_NONE, .weight = 1 };
	assert_ok(cairn_profile_event(profile, "wall", "nanoseconds", 0, &sample.event));
	for (size_t i = 0; i < CAIRN_COUNT(names); i++) {
		uint32_t location;
		assert_ok(cairn_profile_marker(profile, names[i], &location));
		assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack, location));
	}
	assert_ok(cairn_profile_add_sample(profile, &sample));
	CAIRN_AUTO(cairn_profile) copy = round_trip(profile);
	assert_int_equal(copy->functions.count, CAIRN_COUNT(names));
	CAIRN_VEC_EACH(function, &copy->functions)
		assert_int_equal(function->flags, CAIRN_FUNCTION_MARKER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_is_read_and_written_again),
		cmocka_unit_test(a_cut_file_says_so),
		cmocka_unit_test(broken_references_are_refused_with_their_place),
		cmocka_unit_test(a_long_string_table_may_come_first),
		cmocka_unit_test(any_changed_byte_gives_an_error_or_a_sound_profile),
		cmocka_unit_test(text_is_not_taken_for_pprof),
		cmocka_unit_test(a_round_trip_keeps_each_weight_with_its_stack_and_thread),
		cmocka_unit_test(markers_come_back_as_markers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
