/* perf.data written by hand, for what real recordings cannot be made to contain. The images do not exist. */
#include <zstd.h>

#include "formats/load.h"
#include "formats/perf/abi.h"
#include "support/check.h"
#include "support/samples.h"
#include "unwind/chain.h"

#define ATTR_SIZE 112
#define FILE_DATA_OFFSET (104 + ATTR_SIZE + 16)

struct writer {
	cairn_bytes bytes;
	bool big_endian;
	size_t record; // where the open one starts
};

static void writer_clear(struct writer *writer)
{
	cairn_vec_clear(&writer->bytes);
}

static void put_at(struct writer *writer, size_t offset, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		writer->bytes.items[offset + (writer->big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

static void pad(struct writer *writer, size_t size)
{
	assert_ok(cairn_vec_resize(&writer->bytes, writer->bytes.count + size, 0));
}

static void put(struct writer *writer, uint64_t value, size_t size)
{
	pad(writer, size);
	put_at(writer, writer->bytes.count - size, value, size);
}

static void begin(struct writer *writer, uint32_t type, uint16_t misc)
{
	writer->record = writer->bytes.count;
	put(writer, type, 4);
	put(writer, misc, 2);
	put(writer, 0, 2);
}

static void end(struct writer *writer)
{
	put_at(writer, writer->record + 6, writer->bytes.count - writer->record, 2);
}

static void put_task(struct writer *writer, uint32_t pid)
{
	put(writer, pid, 4);
	put(writer, pid, 4);
}

static void end_with_trailer(struct writer *writer, const char *text, uint32_t pid, uint64_t time)
{
	assert_ok(cairn_vec_append(&writer->bytes, text, strlen(text)));
	pad(writer, *text ? 8 - strlen(text) % 8 : 0);
	put_task(writer, pid);
	put(writer, time, 8);
	end(writer);
}

/* cpu-clock in user mode only, every 1000 ns, with chains of at most 4 frames. */
static void put_attr(struct writer *writer)
{
	put(writer, 1, 4);
	put(writer, ATTR_SIZE, 4);
	put(writer, 0, 8);
	put(writer, 1000, 8);
	put(writer, CAIRN_PERF_IP | CAIRN_PERF_TID | CAIRN_PERF_TIME | CAIRN_PERF_CALLCHAIN, 8);
	put(writer, 0, 8);
	size_t flags = writer->bytes.count;
	pad(writer, 68);
	static const unsigned bits[] = { 5, 6, 18 }; // exclude_kernel, exclude_hv, sample_id_all
	for (size_t i = 0; i < CAIRN_COUNT(bits); i++)
		writer->bytes.items[flags + bits[i] / 8] |= 1 << (writer->big_endian ? 7 - bits[i] % 8 : bits[i] % 8);
	put(writer, 4, 2);
	pad(writer, 2);
}

static void put_map(struct writer *writer, uint64_t time, uint32_t pid, const char *path)
{
	begin(writer, CAIRN_PERF_MMAP, CAIRN_PERF_MODE_USER);
	put_task(writer, pid);
	put(writer, 0x1000, 8);
	put(writer, 0x1000, 8);
	put(writer, 0, 8);
	end_with_trailer(writer, path, pid, time);
}

static void put_exec(struct writer *writer, uint64_t time, uint32_t pid, const char *name)
{
	begin(writer, CAIRN_PERF_COMM, CAIRN_PERF_MISC_COMM_EXEC);
	put_task(writer, pid);
	end_with_trailer(writer, name, pid, time);
}

static void put_fork(struct writer *writer, uint64_t time, uint32_t parent, uint32_t child)
{
	begin(writer, CAIRN_PERF_FORK, 0);
	for (int twice = 0; twice < 2; twice++) {
		put(writer, child, 4);
		put(writer, parent, 4);
	}
	put(writer, time, 8);
	end_with_trailer(writer, "", parent, time);
}

static void put_sample(struct writer *writer, uint64_t time, uint32_t pid, size_t depth)
{
	begin(writer, CAIRN_PERF_SAMPLE, CAIRN_PERF_MODE_USER);
	put(writer, 0x1800, 8);
	put_task(writer, pid);
	put(writer, time, 8);
	put(writer, depth + 1, 8);
	put(writer, CAIRN_CHAIN_USER, 8);
	while (depth--)
		put(writer, 0x1800, 8);
	end(writer);
}

static void put_round(struct writer *writer)
{
	begin(writer, CAIRN_PERF_FINISHED_ROUND, 0);
	end(writer);
}

/* Samples come a whole round before the records that explain them, as they may across CPUs. */
static void put_story(struct writer *writer)
{
	put_sample(writer, 30, 7, 1);
	put_sample(writer, 50, 8, 2);
	put_round(writer);
	put_exec(writer, 10, 7, "sh");
	put_map(writer, 20, 7, "/nonexistent/a");
	put_fork(writer, 40, 7, 8);
	put_sample(writer, 80, 8, 4);
	put_sample(writer, 110, 8, 0);
	put_round(writer);
	put_exec(writer, 60, 8, "cc");
	put_map(writer, 70, 8, "/nonexistent/b");
	put_map(writer, 90, 7, "/nonexistent/c");
	put_fork(writer, 100, 7, 8);
}

static const char *const story[] = {
	"sh/sh [a]",
	"sh/sh [a];[a]",
	"cc/cc [truncated];[b];[b];[b];[b]",
	"sh/sh [c]",
};

static void put_header(struct writer *writer, bool is_pipe)
{
	put(writer, 0x32454c4946524550, 8);
	put(writer, is_pipe ? 16 : 104, 8);
	if (is_pipe) {
		begin(writer, CAIRN_PERF_HEADER_ATTR, 0);
		put_attr(writer);
		end(writer);
		return;
	}
	const uint64_t fields[] = { ATTR_SIZE + 16, 104, ATTR_SIZE + 16, FILE_DATA_OFFSET };
	for (size_t i = 0; i < CAIRN_COUNT(fields); i++)
		put(writer, fields[i], 8);
	pad(writer, 104 - writer->bytes.count);
	put_attr(writer);
	pad(writer, 16);
}

static void finish_file(struct writer *writer)
{
	put_at(writer, 48, writer->bytes.count - FILE_DATA_OFFSET, 8);
}

static struct cairn_error *load(const struct writer *writer, size_t size, struct cairn_profile **profile)
{
	return cairn_load_memory(writer->bytes.items, size, &(struct cairn_load_options){ 0 }, profile);
}

static void assert_story(const struct writer *writer, bool cut_short)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(load(writer, writer->bytes.count, &profile));
	assert_samples(profile, story, CAIRN_COUNT(story));
	assert_string_equal(cairn_profile_text(profile, profile->events.items[0].name), "cpu-clock:u");
	assert_int_equal(profile->total_magnitude, 4000);
	assert_int_equal(profile->counters[CAIRN_COUNTER_CUT_SHORT], cut_short);
}

TEST(records_apply_in_time_order_in_every_mode_and_byte_order)
{
	for (int variant = 0; variant < 4; variant++) {
		CAIRN_SCOPED(writer) writer = { .big_endian = variant & 1 };
		bool is_pipe = variant & 2;
		put_header(&writer, is_pipe);
		put_story(&writer);
		if (!is_pipe) {
			assert_story(&writer, true); // as a killed perf leaves it
			finish_file(&writer);
		}
		assert_story(&writer, false);
	}
}

TEST(compressed_records_may_straddle_their_chunks)
{
	CAIRN_SCOPED(writer) plain = { 0 }, writer = { 0 };
	put_story(&plain);
	put_header(&writer, true);
	ZSTD_CStream *zstd = ZSTD_createCStream();
	for (size_t at = 0; at < plain.bytes.count; at += 37) {
		uint8_t chunk[256];
		ZSTD_inBuffer in = { plain.bytes.items + at, CAIRN_MIN(37, plain.bytes.count - at), 0 };
		ZSTD_outBuffer out = { chunk, sizeof(chunk), 0 };
		assert_int_equal(ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_flush), 0);
		begin(&writer, at % 2 ? CAIRN_PERF_COMPRESSED : CAIRN_PERF_COMPRESSED2, 0);
		put(&writer, out.pos, at % 2 ? 0 : 8);
		assert_ok(cairn_vec_append(&writer.bytes, chunk, out.pos));
		end(&writer);
	}
	ZSTD_freeCStream(zstd);
	assert_story(&writer, false);
}

TEST(messages_between_the_records_of_a_pipe_are_passed_over)
{
	static const char message[] = "[ perf record: Woken up 1 times to write data ]\n";
	CAIRN_SCOPED(writer) writer = { 0 };
	put_header(&writer, true);
	assert_ok(cairn_vec_append(&writer.bytes, message, strlen(message)));
	put_story(&writer);
	assert_ok(cairn_vec_append(&writer.bytes, message, strlen(message)));
	assert_story(&writer, false);
}

TEST(a_file_cut_anywhere_gives_every_whole_sample_before_the_cut)
{
	CAIRN_SCOPED(writer) writer = { 0 };
	put_header(&writer, false);
	for (uint64_t time = 1; time <= 5; time++)
		put_sample(&writer, time, 7, 1);
	finish_file(&writer);
	size_t sample_size = (writer.bytes.count - FILE_DATA_OFFSET) / 5;
	for (size_t size = 8; size < writer.bytes.count; size++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		if (size < FILE_DATA_OFFSET) {
			assert_error(load(&writer, size, &profile), "the file ends before");
			continue;
		}
		assert_ok(load(&writer, size, &profile));
		assert_int_equal(profile->samples.count, (size - FILE_DATA_OFFSET) / sample_size);
		assert_int_equal(profile->counters[CAIRN_COUNTER_CUT_SHORT], 1);
	}
}

TEST(damage_is_named_with_its_offset)
{
	static const struct {
		size_t offset, size;
		uint64_t value;
		const char *message;
	} cases[] = {
		{ 8, 8, 40, "byte 8: a header of 40 bytes" },
		{ 16, 8, 0, "byte 16: the header describes no event" },
		{ FILE_DATA_OFFSET + 6, 2, 4, "byte 232: not a record" },
		{ FILE_DATA_OFFSET + 32, 8, UINT64_C(1) << 61, "byte 232: a record of type 9 is too short" },
		{ FILE_DATA_OFFSET, 4, CAIRN_PERF_COMPRESSED, "byte 232: damaged zstd data" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_SCOPED(writer) writer = { 0 };
		CAIRN_AUTO(cairn_profile) profile = NULL;
		put_header(&writer, false);
		put_story(&writer);
		finish_file(&writer);
		put_at(&writer, cases[i].offset, cases[i].value, cases[i].size);
		assert_error(load(&writer, writer.bytes.count, &profile), cases[i].message);
	}
}

TEST(blocks_are_reused_only_after_their_records)
{
	CAIRN_SCOPED(writer) writer = { 0 };
	put_header(&writer, false);
	put_map(&writer, 1, 7, "/nonexistent/a");
	uint64_t seed = 3, count = 0;
	for (uint64_t round = 1; round <= 60; round++) {
		for (uint64_t left = test_random(&seed) % 12000; left--; count++)
			put_sample(&writer, round * 1000 + test_random(&seed) % 1900, 7, 1 + count % 3);
		put_round(&writer);
	}
	finish_file(&writer);
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(load(&writer, writer.bytes.count, &profile));
	assert_int_equal(profile->samples.count, count);
	uint64_t by_depth[4] = { 0 };
	CAIRN_VEC_EACH(sample, &profile->samples) {
		assert_true(sample == profile->samples.items || sample[-1].time <= sample->time);
		assert_in_range(sample->stack, 1, 3);
		by_depth[sample->stack]++;
	}
	assert_int_equal(by_depth[1], (count + 2) / 3);
	assert_int_equal(by_depth[3], count / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_apply_in_time_order_in_every_mode_and_byte_order),
		cmocka_unit_test(compressed_records_may_straddle_their_chunks),
		cmocka_unit_test(messages_between_the_records_of_a_pipe_are_passed_over),
		cmocka_unit_test(a_file_cut_anywhere_gives_every_whole_sample_before_the_cut),
		cmocka_unit_test(damage_is_named_with_its_offset),
		cmocka_unit_test(blocks_are_reused_only_after_their_records),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
