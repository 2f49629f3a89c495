#include <sys/utsname.h>

#include "formats/load.h"
#include "formats/native/chunk.h"
#include "formats/native/column.h"
#include "formats/native/writer.h"
#include "profile/merge.h"
#include "support/arbitrary.h"
#include "support/check.h"
#include "support/describe.h"
#include "symbols/jit.h"

static const struct cairn_load_options by_address = { .detail = CAIRN_DETAIL_ADDRESS };

/* A .cairn file in memory. `data` and `size` are current after each flush. */
struct memory_file {
	char *data;
	size_t size;
	FILE *stream;
	struct cairn_native_writer *writer;
};

static void memory_file_open(struct memory_file *file)
{
	assert_non_null(file->stream = open_memstream(&file->data, &file->size));
	assert_ok(cairn_native_writer_new(file->stream, &file->writer));
}

static void memory_file_clear(struct memory_file *file)
{
	cairn_native_writer_free(file->writer);
	fclose(file->stream);
	free(file->data);
}

static struct cairn_profile *load(const struct memory_file *file, size_t size)
{
	struct cairn_profile *profile = NULL;
	assert_ok(cairn_load_memory(file->data, size, &by_address, &profile));
	return profile;
}

/* Write @flushes segments of @samples each, noting the file's size after each and, in @expected, the samples. */
static void record(struct memory_file *file, size_t flushes, size_t samples, size_t *sizes, struct cairn_text *expected)
{
	uint64_t seed = flushes, time = 1;
	CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
	memory_file_open(file);
	for (size_t i = 0; i < flushes; i++) {
		arbitrary_samples(profile, &seed, samples, &time);
		describe_samples(expected, profile);
		assert_ok(cairn_native_flush(file->writer, profile));
		assert_ok(cairn_profile_reset_segment(profile));
		sizes[i] = file->size;
	}
	assert_ok(cairn_native_finish(file->writer, profile));
	assert_int_equal(cairn_native_size(file->writer), file->size);
}

TEST(columns_keep_every_value)
{
	uint64_t seed = 0, values[300], decoded[CAIRN_COUNT(values)];
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	for (int encoding = 0; encoding < CAIRN_NATIVE_ENCODING_COUNT; encoding++) {
		for (unsigned shift = encoding == CAIRN_NATIVE_RISING ? 2 : 0; shift < 64; shift++) {
			for (size_t i = 0; i < CAIRN_COUNT(values); i++)
				values[i] = (i % 7 ? test_random(&seed) : 0 - i % 2) >> shift;
			assert_ok(cairn_native_encode(encoding, values, CAIRN_COUNT(values), &bytes));
			struct cairn_cursor cur = { .data = bytes.items, .size = bytes.count };
			assert_true(cairn_native_decode(encoding, cur, decoded, CAIRN_COUNT(values)));
			assert_memory_equal(values, decoded, sizeof(values));
			assert_false(cairn_native_decode(encoding, cur, decoded, CAIRN_COUNT(values) - 1));
		}
	}
}

TEST(a_round_trip_loses_nothing_in_either_detail)
{
	for (uint64_t round = 0; round < 150; round++) {
		uint64_t seed = round, time = round % 2;
		CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
		arbitrary_samples(profile, &seed, round, &time);
		CAIRN_SCOPED(memory_file) file = { 0 };
		memory_file_open(&file);
		assert_ok(cairn_native_finish(file.writer, profile));
		CAIRN_AUTO(cairn_profile) loaded = load(&file, file.size);
		assert_same_profile(loaded, profile);
		assert_string_equal(cairn_profile_fact(loaded, CAIRN_FACT_FORMAT), "cairn");

		CAIRN_AUTO(cairn_profile) coarse = NULL;
		CAIRN_AUTO(cairn_profile) projected = NULL;
		assert_ok(cairn_load_memory(file.data, file.size, &(struct cairn_load_options){ 0 }, &coarse));
		assert_ok(cairn_profile_new(&projected));
		assert_ok(cairn_profile_merge(projected, profile, &(struct cairn_merge_options){ 0 }));
		assert_same_profile(coarse, projected);
	}
}

TEST(rows_changed_after_a_flush_are_read_as_they_ended)
{
	for (uint64_t round = 0; round < 40; round++) {
		uint64_t seed = round, time = 1;
		CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
		CAIRN_SCOPED(memory_file) file = { 0 };
		memory_file_open(&file);
		for (uint32_t flush = 0; flush < 5; flush++) {
			arbitrary_samples(profile, &seed, 30, &time);
			assert_ok(cairn_native_flush(file.writer, profile));
			uint32_t name;
			assert_ok(cairn_profile_string(profile, &"renamed"[flush], &name));
			profile->threads.items[test_random(&seed) % profile->threads.count].name = name;
			profile->processes.items[0].name = profile->images.items[0].remedy = name;
			profile->locations.items[flush].frame = profile->frames.count - 1;
			CAIRN_VEC_EACH(mapping, &profile->mappings)
				mapping->address++;
			profile->start_time++;
			cairn_profile_count(profile, CAIRN_COUNTER_LOST_SAMPLES, 3);
			assert_ok(cairn_profile_set_fact(profile, CAIRN_FACT_HOST, &"hostname"[flush]));
		}
		assert_ok(cairn_native_finish(file.writer, profile));
		CAIRN_AUTO(cairn_profile) loaded = load(&file, file.size);
		assert_same_profile(loaded, profile);
	}
}

TEST(a_flush_with_nothing_new_writes_nothing)
{
	uint64_t seed = 1, time = 1;
	CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
	arbitrary_samples(profile, &seed, 50, &time);
	CAIRN_SCOPED(memory_file) file = { 0 };
	memory_file_open(&file);
	assert_ok(cairn_native_flush(file.writer, profile));
	size_t size = file.size;
	assert_ok(cairn_native_flush(file.writer, profile));
	assert_int_equal(file.size, size);
	assert_ok(cairn_profile_reset(profile));
	assert_error(cairn_native_flush(file.writer, profile), "reset");
}

TEST(a_cut_at_any_byte_keeps_every_whole_flush)
{
	enum {
		FLUSHES = 4,
		SAMPLES = 8
	};
	CAIRN_SCOPED(memory_file) file = { 0 };
	CAIRN_SCOPED(cairn_text) expected = { 0 };
	size_t sizes[FLUSHES], whole = 0;
	record(&file, FLUSHES, SAMPLES, sizes, &expected);
	for (size_t size = CAIRN_NATIVE_MAGIC_SIZE; size <= file.size; size++) {
		whole += whole < FLUSHES && size == sizes[whole];
		CAIRN_AUTO(cairn_profile) loaded = load(&file, size);
		assert_int_equal(loaded->samples.count, whole * SAMPLES);
		assert_int_equal(loaded->counters[CAIRN_COUNTER_CUT_SHORT], size < file.size);
		CAIRN_SCOPED(cairn_text) got = { 0 };
		describe_samples(&got, loaded);
		assert_true(cairn_starts_with(cairn_text_get(&expected), cairn_text_get(&got)));
	}
}

TEST(damage_to_any_byte_is_noticed)
{
	enum {
		FLUSHES = 3,
		SAMPLES = 5
	};
	CAIRN_SCOPED(memory_file) file = { 0 };
	CAIRN_SCOPED(cairn_text) expected = { 0 };
	size_t sizes[FLUSHES], whole = 0;
	record(&file, FLUSHES, SAMPLES, sizes, &expected);
	for (size_t at = CAIRN_NATIVE_HEADER_SIZE; at < file.size; at++) {
		whole += whole < FLUSHES && at == sizes[whole];
		char place[32];
		snprintf(place, sizeof(place), "byte %zu", whole ? sizes[whole - 1] : CAIRN_NATIVE_HEADER_SIZE);
		file.data[at] ^= 1 << at % 8;

		CAIRN_AUTO(cairn_profile) refused = NULL;
		if (whole < FLUSHES)
			assert_error(cairn_load_memory(file.data, file.size, &by_address, &refused), place);
		CAIRN_AUTO(cairn_profile) tail = load(&file, whole < FLUSHES ? sizes[whole] : file.size);
		assert_int_equal(tail->samples.count, whole * SAMPLES);
		assert_int_equal(tail->counters[CAIRN_COUNTER_CUT_SHORT], 1);
		assert_non_null(strstr(cairn_profile_text(tail, tail->warnings.items[0]), place));
		file.data[at] ^= 1 << at % 8;
	}
}

TEST(a_full_disk_is_an_error_and_keeps_what_fitted)
{
	uint64_t seed = 3, time = 1;
	char disk[6000];
	FILE *stream = fmemopen(disk, sizeof(disk), "w");
	CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
	CAIRN_AUTO(cairn_native_writer) writer = NULL;
	assert_ok(cairn_native_writer_new(stream, &writer));
	size_t saved = 0;
	for (struct cairn_error *err = NULL; !err;) {
		saved = profile->samples.count;
		arbitrary_samples(profile, &seed, 10, &time);
		if ((err = cairn_native_flush(writer, profile)))
			assert_error(err, "cannot write");
	}
	assert_error(cairn_native_finish(writer, profile), "cannot write");
	fclose(stream);
	CAIRN_AUTO(cairn_profile) loaded = NULL;
	assert_ok(cairn_load_memory(disk, sizeof(disk), &by_address, &loaded));
	assert_true(saved > 0);
	assert_int_equal(loaded->samples.count, saved);
}

static size_t count_chunks(const struct memory_file *file, const char *kind)
{
	size_t count = 0;
	struct cairn_cursor cur = { (const uint8_t *)file->data, file->size, CAIRN_NATIVE_HEADER_SIZE };
	while (cairn_cursor_left(&cur)) {
		count += memcmp(cairn_cursor_take(&cur, CAIRN_CHUNK_KIND_SIZE), kind, CAIRN_CHUNK_KIND_SIZE) == 0;
		uint32_t packed_size = cairn_cursor_u32(&cur);
		assert_in_range(cairn_cursor_u32(&cur), 0, 4 << 20);
		assert_non_null(cairn_cursor_take(&cur, 2 * sizeof(uint32_t) + packed_size));
	}
	return count;
}

/* Each sample's stack spells its number in base 4, innermost digit first, and that is its weight too. */
TEST(long_recordings_span_chunks_and_segments)
{
	enum {
		FLUSHES = 3,
		SAMPLES = 150000,
		DIGITS = 10
	};
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_profile_new(&profile));
	struct cairn_sample sample = { .thread = CAIRN_NONE };
	assert_ok(cairn_profile_event(profile, "cycles", "count", 0, &sample.event));
	uint32_t digits[4];
	for (size_t i = 0; i < CAIRN_COUNT(digits); i++)
		assert_ok(cairn_profile_marker(profile, &"3210"[3 - i], &digits[i]));
	CAIRN_SCOPED(memory_file) file = { 0 };
	memory_file_open(&file);
	for (; sample.weight < FLUSHES * SAMPLES; sample.weight++) {
		sample.stack = CAIRN_ROOT;
		for (int i = 0; i < DIGITS; i++)
			assert_ok(
				cairn_stacks_push(&profile->stacks, &sample.stack, digits[sample.weight >> 2 * i & 3]));
		assert_ok(cairn_profile_add_sample(profile, &sample));
		if (profile->samples.count == SAMPLES) {
			assert_ok(cairn_native_flush(file.writer, profile));
			assert_ok(cairn_profile_reset_segment(profile));
		}
	}
	assert_ok(cairn_native_finish(file.writer, profile));
	assert_true(count_chunks(&file, CAIRN_CHUNK_SEGMENT) > 0);
	assert_true(count_chunks(&file, CAIRN_CHUNK_ROWS) > FLUSHES);

	CAIRN_AUTO(cairn_profile) loaded = load(&file, file.size);
	assert_int_equal(loaded->samples.count, FLUSHES * SAMPLES);
	CAIRN_VEC_EACH(row, &loaded->samples) {
		int64_t number = 0;
		for (uint32_t at = row->stack; at != CAIRN_ROOT; at = loaded->stacks.nodes.items[at].parent) {
			uint32_t frame = loaded->locations.items[loaded->stacks.nodes.items[at].key].frame;
			uint32_t name = loaded->functions.items[loaded->frames.items[frame].function].name;
			number = 4 * number + *cairn_profile_text(loaded, name) - '0';
		}
		assert_int_equal(number, row->weight);
		assert_int_equal(number, row - loaded->samples.items);
	}
}

TEST(late_samples_are_put_in_order)
{
	uint64_t seed = 5;
	CAIRN_AUTO(cairn_profile) profile = arbitrary_profile(&seed);
	CAIRN_SCOPED(memory_file) file = { 0 };
	memory_file_open(&file);
	for (uint64_t time = 30; time; time -= 10) {
		assert_ok(cairn_profile_add_sample(profile, &(struct cairn_sample){ time, .thread = CAIRN_NONE }));
		assert_ok(cairn_native_flush(file.writer, profile));
	}
	CAIRN_AUTO(cairn_profile) loaded = load(&file, file.size);
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(loaded->samples.items[i].time, 10 * (i + 1));
}

/* Whether JIT code that was recorded without a name on @host gets the one in this process's perf map. */
static bool is_named_late(const char *host, const char *map_path)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_profile_new(&profile));
	assert_ok(cairn_profile_set_fact(profile, CAIRN_FACT_HOST, host));
	struct cairn_location location = { .address = 0x1004, .flags = CAIRN_LOCATION_HAS_ADDRESS };
	assert_ok(cairn_profile_image(profile, map_path, NULL, CAIRN_IMAGE_JIT, &location.image));
	assert_ok(cairn_profile_unnamed_frame(profile, location.image, &location.frame));
	profile->images.items[location.image].problem = CAIRN_IMAGE_NO_SYMBOLS;
	struct cairn_sample sample = { .thread = CAIRN_NONE };
	assert_ok(cairn_vec_push(&profile->locations, location));
	assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack, 0));
	assert_ok(cairn_profile_event(profile, "cycles", "count", 0, &sample.event));
	assert_ok(cairn_profile_add_sample(profile, &sample));
	CAIRN_SCOPED(memory_file) file = { 0 };
	memory_file_open(&file);
	assert_ok(cairn_native_finish(file.writer, profile));
	CAIRN_AUTO(cairn_profile) loaded = load(&file, file.size);
	return cairn_strings_find(&loaded->strings, "Late.run") != CAIRN_NONE;
}

TEST(a_late_perf_map_is_used_only_on_the_recording_host)
{
	char path[64];
	snprintf(path, sizeof(path), CAIRN_JIT_PATH_FORMAT, getpid());
	FILE *map = fopen(path, "w");
	assert_non_null(map);
	fputs("1000 10 Late.run\n", map);
	fclose(map);
	struct utsname here;
	assert_int_equal(uname(&here), 0);
	bool named_here = is_named_late(here.nodename, path), named_elsewhere = is_named_late("not this host", path);
	unlink(path);
	assert_true(named_here);
	assert_false(named_elsewhere);
}

/* Load a file whose one chunk has good checksums and holds @content. */
static struct cairn_error *load_content(const void *content, size_t size)
{
	CAIRN_SCOPED(memory_file) file = { 0 };
	memory_file_open(&file);
	CAIRN_SCOPED(cairn_chunk_writer) chunk = { .file = file.stream };
	assert_ok(cairn_vec_append(&chunk.content, content, size));
	assert_ok(cairn_chunk_write(&chunk, CAIRN_CHUNK_ROWS));
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_load_memory(file.data, file.size, &by_address, &profile));
	CAIRN_SCOPED(cairn_text) text = { 0 };
	describe_summary(&text, profile); // follows every id
	describe_samples(&text, profile);
	return NULL;
}

#define ONE(value) CAIRN_NATIVE_PLAIN, 1, value // a column with one small value

TEST(impossible_rows_are_refused_by_name)
{
	static const struct {
		const char *message;
		size_t size;
		uint8_t content[32];
	} cases[] = {
		{ "byte 12: warning 0 has an impossible text, 1", 9, { CAIRN_NATIVE_WARNINGS, 1, 2, ONE(0), ONE(1) } },
		{ "skips a row number", 9, { CAIRN_NATIVE_WARNINGS, 1, 2, ONE(1), ONE(0) } },
		{ "lacks a column", 6, { CAIRN_NATIVE_WARNINGS, 1, 1, ONE(0) } },
		{ "wrong length", 12, { CAIRN_NATIVE_WARNINGS, 0xff, 0xff, 0xff, 0x7f, 2, ONE(0), ONE(0) } },
		{ "unknown encoding", 9, { CAIRN_NATIVE_WARNINGS, 1, 2, ONE(0), 9, 1, 0 } },
		{ "longer than its chunk", 8, { CAIRN_NATIVE_WARNINGS, 1, 2, ONE(0), ONE(0) } },
		{ "ends inside a string", 6, { CAIRN_NATIVE_STRINGS, 1, 1, ONE('a') } },
		{ "stack 1 has an impossible parent, 1", 9, { CAIRN_NATIVE_STACKS, 1, 2, ONE(1), ONE(0) } },
		{ "label 0 has an impossible next, 1",
		  21,
		  { CAIRN_NATIVE_LABELS, 1, 6, ONE(0), ONE(0), ONE(0), ONE(0), ONE(0), ONE(1) } },
		{ "function 0 has no symbol",
		  30,
		  { CAIRN_NATIVE_FUNCTIONS, 1, 9, ONE(0), ONE(0), ONE(0), ONE(0), ONE(0), ONE(0), ONE(0), ONE(0),
		    ONE(0) } },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++)
		assert_error(load_content(cases[i].content, cases[i].size), cases[i].message);
}

TEST(what_a_later_minor_version_adds_is_ignored)
{
	// clang-format off
	static const uint8_t content[] = {
		CAIRN_NATIVE_TABLE_COUNT, 1, 1, ONE(1), // a table
		CAIRN_NATIVE_WARNINGS, 1, 3, ONE(0), ONE(0), 99, 2, 0xff, 0xff, // a column, in a new encoding
		CAIRN_NATIVE_ATTRIBUTES, 1, 4, ONE(0), ONE(9), ONE(9), ONE(0), // a mode and a state
		CAIRN_NATIVE_COUNTERS, 12, 2, CAIRN_NATIVE_PLAIN, 12, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,
					      CAIRN_NATIVE_PLAIN, 12, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
	};
	// clang-format on
	assert_ok(load_content(content, sizeof(content)));
}

TEST(changed_content_gives_an_error_or_a_sound_profile)
{
	CAIRN_SCOPED(memory_file) file = { 0 };
	CAIRN_SCOPED(cairn_text) expected = { 0 };
	size_t size;
	record(&file, 1, 12, &size, &expected);
	uint8_t content[8192];
	size_t start = CAIRN_NATIVE_HEADER_SIZE + CAIRN_CHUNK_HEADER_SIZE, refused = 0;
	size = ZSTD_decompress(content, sizeof(content), file.data + start, size - start);
	assert_in_range(size, 1, sizeof(content));
	for (size_t i = 0; i < size; i++) {
		content[i] += 3;
		struct cairn_error *err = load_content(content, size);
		refused += err != NULL;
		if (err)
			assert_error(err, "");
		content[i] -= 3;
	}
	assert_in_range(refused, size / 20, size - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_keep_every_value),
		cmocka_unit_test(a_round_trip_loses_nothing_in_either_detail),
		cmocka_unit_test(rows_changed_after_a_flush_are_read_as_they_ended),
		cmocka_unit_test(a_flush_with_nothing_new_writes_nothing),
		cmocka_unit_test(a_cut_at_any_byte_keeps_every_whole_flush),
		cmocka_unit_test(damage_to_any_byte_is_noticed),
		cmocka_unit_test(a_full_disk_is_an_error_and_keeps_what_fitted),
		cmocka_unit_test(long_recordings_span_chunks_and_segments),
		cmocka_unit_test(late_samples_are_put_in_order),
		cmocka_unit_test(a_late_perf_map_is_used_only_on_the_recording_host),
		cmocka_unit_test(impossible_rows_are_refused_by_name),
		cmocka_unit_test(what_a_later_minor_version_adds_is_ignored),
		cmocka_unit_test(changed_content_gives_an_error_or_a_sound_profile),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
