#include <errno.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "support/check.h"

TEST(cursor_reads_only_whole_fields)
{
	static const uint8_t bytes[] = { 0x34, 0x12, 0x00, 0x80 };
	static const struct {
		const char *name;
		size_t size;
		bool big_endian;
		uint32_t value;
		bool overrun;
	} cases[] = {
		{ "little-endian", 4, false, 0x80001234, false },
		{ "big-endian", 4, true, 0x34120080, false },
		{ "one byte short", 3, false, 0, true },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		struct cairn_cursor cur = { .data = bytes, .size = cases[i].size, .big_endian = cases[i].big_endian };
		uint32_t value = cairn_cursor_u32(&cur);
		if (value != cases[i].value || cur.overrun != cases[i].overrun)
			fail_msg("%s: got %#x, overrun=%d", cases[i].name, value, cur.overrun);
	}
	struct cairn_cursor cur = { .data = bytes, .size = sizeof(bytes) };
	assert_null(cairn_cursor_take_array(&cur, UINT64_C(1) << 61, 8));
}

TEST(map_agrees_with_an_array_through_puts_and_removals)
{
	CAIRN_SCOPED(cairn_map) map = { 0 };
	uint32_t model[300];
	memset(model, 0xff, sizeof(model));
	uint64_t seed = 1;
	for (uint32_t step = 0; step < 20000; step++) {
		uint64_t key = test_random(&seed) % CAIRN_COUNT(model);
		model[key] = test_random(&seed) % 2 ? step : CAIRN_NONE;
		if (model[key] == CAIRN_NONE)
			cairn_map_remove(&map, key << 40);
		else
			assert_ok(cairn_map_put(&map, key << 40, step));
		for (key = 0; step % 50 == 0 && key < CAIRN_COUNT(model); key++)
			assert_int_equal(cairn_map_get(&map, key << 40), model[key]);
	}
}

TEST(strings_keep_their_ids_and_places)
{
	CAIRN_SCOPED(cairn_strings) strings = { 0 };
	uint32_t id;
	assert_ok(cairn_strings_intern(&strings, "first\0ignored", 13, &id));
	const char *first = strings.texts.items[id];
	for (uint32_t i = 1; i < 50000; i++) {
		char text[16];
		assert_ok(cairn_strings_intern(&strings, text, snprintf(text, sizeof(text), "%u", i), &id));
		assert_int_equal(id, i);
	}
	assert_string_equal(first, "first");
	assert_int_equal(cairn_strings_find(&strings, "123"), 123);
	assert_int_equal(cairn_strings_find(&strings, "firs"), CAIRN_NONE);
}

TEST(safe_text_has_no_controls_and_is_valid)
{
	static const struct {
		const char *name, *safe;
		size_t width;
	} cases[] = {
		{ "plain<T>", "plain<T>", 8 },
		{ "a\x1b[2Jb\n", "a\\x1b[2Jb\\x0a", 13 },
		{ "caf\xc3\xa9 \xe6\x97\xa5", "caf\xc3\xa9 \xe6\x97\xa5", 7 },
		{ "bad\xff\xc3", "bad\\xff\\xc3", 11 },
		{ "\xc2\x9b", "\\xc2\\x9b", 8 },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8", 12 },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_SCOPED(cairn_text) text = { 0 };
		cairn_text_add_safe(&text, cases[i].name);
		assert_string_equal(cairn_text_get(&text), cases[i].safe);
		assert_int_equal(cairn_text_width(cases[i].safe), cases[i].width);
	}
}

static void write_file(const char *path, const char *content, bool commit)
{
	CAIRN_SCOPED(cairn_output) output = { 0 };
	assert_ok(cairn_output_open(&output, path));
	fputs(content, output.file);
	if (commit)
		assert_ok(cairn_output_commit(&output));
}

static void assert_content(const char *root, const char *path, const char *expected)
{
	char content[32] = "";
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(root, path);
	assert_true(read(fd, content, sizeof(content) - 1) >= 0);
	assert_string_equal(content, expected);
}

TEST(files_are_replaced_whole_and_opened_only_inside_their_root)
{
	char folder[] = "/tmp/cairn-test-XXXXXX";
	assert_non_null(mkdtemp(folder));
	assert_int_equal(chdir(folder), 0);
	write_file("passwd", "old", true);
	write_file("passwd", "abandoned", false);
	assert_content(NULL, "passwd", "old");

	assert_int_equal(symlink("/", "etc") | mkfifo("fifo", 0600) | symlink("loop", "loop"), 0);
	assert_content(folder, "/etc/passwd", "old");
	assert_content(folder, "/../../etc/./passwd", "old");
	assert_int_equal(cairn_open_regular(folder, "/fifo"), -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(cairn_open_regular(folder, "/loop"), -1);
	assert_int_equal(errno, ELOOP);
	// Removing the folder also shows that no temporary file was left in it.
	assert_int_equal(unlink("etc") | unlink("fifo") | unlink("loop") | unlink("passwd") | rmdir(folder), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_reads_only_whole_fields),
		cmocka_unit_test(map_agrees_with_an_array_through_puts_and_removals),
		cmocka_unit_test(strings_keep_their_ids_and_places),
		cmocka_unit_test(safe_text_has_no_controls_and_is_valid),
		cmocka_unit_test(files_are_replaced_whole_and_opened_only_inside_their_root),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
