#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "formats/source.h"
#include "support/check.h"

#define PLAIN_SIZE ((size_t)700 << 10) // several of the source's buffers

static void add_gzip(cairn_bytes *packed, const uint8_t *data, size_t size)
{
	z_stream stream = { .next_in = data, .avail_in = size };
	assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
	stream.avail_out = deflateBound(&stream, size);
	assert_ok(cairn_vec_reserve(packed, packed->count + stream.avail_out));
	stream.next_out = packed->items + packed->count;
	assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
	packed->count += stream.total_out;
	deflateEnd(&stream);
}

static void add_zstd(cairn_bytes *packed, const uint8_t *data, size_t size)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	assert_ok(cairn_vec_reserve(packed, packed->count + ZSTD_compressBound(size)));
	size_t added = ZSTD_compress2(context, packed->items + packed->count, ZSTD_compressBound(size), data, size);
	assert_false(ZSTD_isError(added));
	packed->count += added;
	ZSTD_freeCCtx(context);
}

static const struct {
	const char *damage;
	void (*add)(cairn_bytes *packed, const uint8_t *data, size_t size);
} packers[] = { { "damaged gzip data", add_gzip }, { "damaged zstd data", add_zstd } };

static void make_plain(cairn_bytes *plain)
{
	uint64_t seed = 1;
	while (plain->count < PLAIN_SIZE)
		assert_ok(cairn_vec_push(plain, 'a' + test_random(&seed) % 26));
}

/* Check that @size bytes of @packed unpack to the start of @plain, and return how much of it. */
static size_t unpacked_prefix(const cairn_bytes *packed, size_t size, const cairn_bytes *plain, bool cut)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_AUTO_VEC cairn_bytes got = { 0 };
	assert_ok(cairn_source_from_memory(packed->items, size, &source));
	assert_ok(cairn_source_read_all(source, &got));
	assert_in_range(got.count, 0, plain->count);
	assert_memory_equal(got.items, plain->items, got.count);
	assert_int_equal(cairn_source_offset(source), got.count);
	assert_int_equal(cairn_source_was_cut(source), cut);
	return got.count;
}

TEST(concatenated_members_are_one_input)
{
	CAIRN_AUTO_VEC cairn_bytes plain = { 0 };
	make_plain(&plain);
	for (size_t i = 0; i < CAIRN_COUNT(packers); i++) {
		CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
		packers[i].add(&packed, plain.items, 5);
		packers[i].add(&packed, plain.items, 0);
		packers[i].add(&packed, plain.items + 5, PLAIN_SIZE - 5);
		assert_int_equal(unpacked_prefix(&packed, packed.count, &plain, false), PLAIN_SIZE);
	}
}

TEST(a_cut_stream_gives_what_it_holds)
{
	CAIRN_AUTO_VEC cairn_bytes plain = { 0 };
	make_plain(&plain);
	for (size_t i = 0; i < CAIRN_COUNT(packers); i++) {
		CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
		packers[i].add(&packed, plain.items, PLAIN_SIZE);
		assert_int_equal(unpacked_prefix(&packed, 5, &plain, true), 0);
		assert_in_range(unpacked_prefix(&packed, packed.count / 2, &plain, true), PLAIN_SIZE / 4,
				PLAIN_SIZE - 1);
		assert_int_equal(unpacked_prefix(&packed, packed.count - 1, &plain, true), PLAIN_SIZE);
	}
}

TEST(damage_is_an_error)
{
	CAIRN_AUTO_VEC cairn_bytes plain = { 0 };
	make_plain(&plain);
	for (size_t i = 0; i < CAIRN_COUNT(packers); i++) {
		CAIRN_AUTO(cairn_source) source = NULL;
		CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
		CAIRN_AUTO_VEC cairn_bytes got = { 0 };
		packers[i].add(&packed, plain.items, PLAIN_SIZE);
		packed.items[packed.count / 2] ^= 0x55;
		assert_ok(cairn_source_from_memory(packed.items, packed.count, &source));
		assert_error(cairn_source_read_all(source, &got), packers[i].damage);
	}
}

TEST(peeks_of_any_size_see_the_same_bytes)
{
	CAIRN_AUTO_VEC cairn_bytes plain = { 0 };
	make_plain(&plain);
	for (size_t i = 0; i < CAIRN_COUNT(packers); i++) {
		CAIRN_AUTO(cairn_source) source = NULL;
		CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
		packers[i].add(&packed, plain.items, PLAIN_SIZE);
		assert_ok(cairn_source_from_memory(packed.items, packed.count, &source));
		for (size_t at = 0, wanted = 1; at < PLAIN_SIZE; wanted *= 3) {
			const uint8_t *data;
			size_t available, step = CAIRN_MIN(wanted, PLAIN_SIZE - at);
			assert_ok(cairn_source_peek(source, wanted, &data, &available));
			assert_in_range(available, step, PLAIN_SIZE - at);
			assert_memory_equal(data, plain.items + at, available);
			cairn_source_consume(source, step);
			at += step;
		}
	}
}

TEST(a_compressed_input_can_be_made_seekable)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_AUTO_VEC cairn_bytes packed = { 0 };
	add_gzip(&packed, (const uint8_t *)"abcdef", 6);
	assert_ok(cairn_source_from_memory(packed.items, packed.count, &source));
	int fd;
	uint64_t size;
	char tail[4] = "";
	assert_ok(cairn_source_seekable(source, &fd, &size));
	assert_int_equal(size, 6);
	assert_int_equal(pread(fd, tail, 3, 3), 3);
	assert_string_equal(tail, "def");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(concatenated_members_are_one_input),
		cmocka_unit_test(a_cut_stream_gives_what_it_holds),
		cmocka_unit_test(damage_is_an_error),
		cmocka_unit_test(peeks_of_any_size_see_the_same_bytes),
		cmocka_unit_test(a_compressed_input_can_be_made_seekable),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
