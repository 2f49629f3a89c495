/* Names and numbers as views show them, and finding functions and events by name. */
#include "analysis/find.h"
#include "analysis/short_name.h"
#include "support/check.h"

TEST(short_names_keep_scope_and_name)
{
	static const char *const cases[][2] = {
		{ "main", "main" },
		{ "ns::Parser::next(char const*, int) const", "ns::Parser::next" },
		{ "std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back" },
		{ "unsigned long hash<std::pair<int, int> >(std::pair<int, int>)", "hash" },
		{ "std::optional<int> const& ns::get<int>(void (*)(int))", "ns::get" },
		{ "(anonymous namespace)::helper(int) [clone .cold]", "(anonymous namespace)::helper" },
		{ "Matrix::operator()(int, int) const", "Matrix::operator()" },
		{ "Key::operator<(Key const&) const", "Key::operator<" },
		{ "std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<<" },
		{ "Box<int>::operator->()", "Box::operator->" },
		{ "operator new(unsigned long)", "operator new" },
		{ "Box<int>::operator bool() const", "Box::operator bool" },
		{ "run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda(int)#1}::operator()" },
		{ "name[abi:cxx11](int)", "name" },
		{ "core::ptr::drop_in_place::<alloc::string::String>", "core::ptr::drop_in_place" },
		{ "<alloc::vec::Vec<T> as core::ops::Drop>::drop", "<alloc::vec::Vec<T> as core::ops::Drop>::drop" },
		{ "main.(*Server).handle", "main.(*Server).handle" },
		{ "<module> (app.py:12)", "<module> (app.py:12)" },
		{ "unbalanced<(", "unbalanced<(" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_SCOPED(cairn_text) text = { 0 };
		cairn_short_name(&text, cases[i][0]);
		assert_string_equal(cairn_text_get(&text), cases[i][1]);
	}
}

TEST(weights_are_written_by_unit_and_scale)
{
	static const struct {
		const char *unit;
		uint32_t scale;
		int64_t weight;
		const char *exact, *readable;
	} cases[] = {
		{ "nanoseconds", 0, 987750000, "987750000", "988 ms" },
		{ "nanoseconds", 0, 999600000, "999600000", "1.00 s" },
		{ "nanoseconds", 0, -1500, "-1500", "-1.50 us" },
		{ "milliseconds", 1, 25, "2.5", "2.50 ms" },
		{ "bytes", 0, 3 << 19, "1572864", "1.50 MiB" },
		{ "bytes", 0, 12, "12", "12 B" },
		{ "count", 0, 9120, "9120", "9,120" },
		{ "count", 0, 2410000000, "2410000000", "2.41 G" },
		{ "samples", 0, 1234567, "1234567", "1,234,567" },
		{ "samples", 3, -50, "-0.05", "-0.05" },
		{ "samples", 3, 0, "0", "0" },
		{ "count", 9, INT64_MAX, "9223372036.854775807", "9.22 G" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_AUTO(cairn_profile) profile = NULL;
		uint16_t event;
		assert_ok(cairn_profile_new(&profile));
		assert_ok(cairn_profile_event(profile, "event", cases[i].unit, 0, &event));
		assert_ok(cairn_profile_rescale(profile, event, cases[i].scale));
		assert_string_equal(cairn_format_exact(cases[i].weight, cases[i].scale).text, cases[i].exact);
		assert_string_equal(cairn_format_weight(profile, event, cases[i].weight).text, cases[i].readable);
	}
}

TEST(events_may_hold_commas_and_slashes)
{
	static const char *const names[] = { "cpu/event=0x3c,umask=1/", "cpu", "cycles:u", "alloc_space/bytes" };
	static const char *const cases[][2] = {
		{ "cpu/event=0x3c,umask=1/", "0" },
		{ "cpu,cpu/event=0x3c,umask=1/,cpu", "10" },
		{ "alloc_space,cycles", "32" },
		{ "cycle", NULL },
		{ "cpu,", NULL },
	};
	CAIRN_AUTO(cairn_profile) profile = NULL;
	assert_ok(cairn_profile_new(&profile));
	uint16_t event;
	for (size_t i = 0; i < CAIRN_COUNT(names); i++)
		assert_ok(cairn_profile_event(profile, names[i], "count", 0, &event));
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		const char *list = cases[i][0];
		CAIRN_AUTO_VEC cairn_ids events = { 0 };
		struct cairn_error *err =
			cairn_filter_events(&(struct cairn_filter){ .events = { &list, 1 } }, profile, false, &events);
		if (!cases[i][1]) {
			assert_error(err, "cycles:u, alloc_space/bytes");
			continue;
		}
		assert_ok(err);
		assert_int_equal(events.count, strlen(cases[i][1]));
		for (size_t j = 0; j < events.count; j++)
			assert_int_equal(events.items[j], cases[i][1][j] - '0');
	}
}

static const struct {
	const char *name, *image, *file;
	uint64_t start; // 0 for an inlined copy
	char shown, shortened; // equal letters are one function
} functions[] = {
	{ "init", "/bin/demo", "/src/a.c", 0x100, 'a', 'a' },    { "init", "/bin/demo", "/src/a.c", 0, 'a', 'a' },
	{ "init", "/bin/demo", "/src/b.c", 0x200, 'b', 'b' },    { "step", "/bin/demo", NULL, 0x300, 'c', 'c' },
	{ "step", "/bin/demo", NULL, 0x400, 'd', 'd' },          { "open", "/old/lib.so", NULL, 0x100, 'e', 'e' },
	{ "open", "/new/lib.so", NULL, 0x100, 'f', 'f' },        { "ns::put(int)", "/bin/demo", NULL, 0x500, 'g', 'g' },
	{ "ns::put(char)", "/bin/demo", NULL, 0x600, 'h', 'g' }, { "ns::get(int)", "/bin/demo", NULL, 0x700, 'i', 'i' },
	{ "memcpy@plt", "/bin/demo", NULL, 0x800, 'j', 'j' },
};

static struct cairn_profile *make_profile(void)
{
	struct cairn_profile *profile;
	assert_ok(cairn_profile_new(&profile));
	for (size_t i = 0; i < CAIRN_COUNT(functions); i++) {
		struct cairn_function function = { functions[i].start,
						   functions[i].start ? functions[i].start + 16 : 0 };
		struct cairn_sample sample = { .weight = 1, .count = 1, .thread = CAIRN_NONE };
		uint32_t id;
		assert_ok(cairn_profile_string(profile, functions[i].name, &function.symbol));
		assert_ok(cairn_profile_string(profile, functions[i].file, &function.file));
		assert_ok(cairn_profile_image(profile, functions[i].image, NULL, CAIRN_IMAGE_FILE, &function.image));
		assert_ok(cairn_profile_function(profile, &function, &id));
		assert_ok(cairn_profile_plain_location(profile, id, &id));
		assert_ok(cairn_stacks_push(&profile->stacks, &sample.stack, id));
		assert_ok(cairn_profile_event(profile, "samples", "samples", 0, &sample.event));
		assert_ok(cairn_profile_add_sample(profile, &sample));
	}
	return profile;
}

TEST(copies_are_one_function_and_namesakes_are_two)
{
	CAIRN_AUTO(cairn_profile) profile = make_profile();
	CAIRN_SCOPED(cairn_display) plain = { 0 }, brief = { 0 };
	assert_ok(cairn_display_init(&plain, profile, NULL));
	assert_ok(cairn_display_init(&brief, profile, &(struct cairn_shape){ .short_names = true }));
	for (size_t i = 0; i < CAIRN_COUNT(functions); i++) {
		for (size_t j = 0; j < i; j++) {
			assert_int_equal(plain.of_function[i] == plain.of_function[j],
					 functions[i].shown == functions[j].shown);
			assert_int_equal(brief.of_function[i] == brief.of_function[j],
					 functions[i].shortened == functions[j].shortened);
		}
	}
}

TEST(a_name_finds_one_function_or_says_what_to_type)
{
	static const struct {
		const char *typed;
		size_t function;
		const char *error;
	} cases[] = {
		{ "ns::get(int)", 9 },
		{ "ns::get", 9 },
		{ "get", 9 },
		{ "memcpy@plt", 10 },
		{ "memcpy@plt@demo", 10 },
		{ "init", .error = "'init@a.c', 'init@b.c'" },
		{ "init@b.c", 2 },
		{ "step", .error = "'step@0x300', 'step@0x400'" },
		{ "step@0x400", 4 },
		{ "open", .error = "'open@/new/lib.so', 'open@/old/lib.so'" },
		{ "open@old/lib.so", 5 },
		{ "put", .error = "'ns::put(char)', 'ns::put(int)'" },
		{ "memcpy", .error = "did you mean 'memcpy@plt'" },
		{ "stpe", .error = "did you mean 'step'" },
		{ "absent", .error = "cairn report --limit 0" },
	};
	CAIRN_AUTO(cairn_profile) profile = make_profile();
	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	assert_ok(cairn_display_init(&display, profile, NULL));
	assert_ok(cairn_select(&selection, &display, NULL, 0));
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		uint32_t found;
		assert_error(cairn_find_function(&selection, cases[i].typed, &found), cases[i].error);
		if (!cases[i].error)
			assert_int_equal(found, display.of_function[cases[i].function]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_names_keep_scope_and_name),
		cmocka_unit_test(weights_are_written_by_unit_and_scale),
		cmocka_unit_test(events_may_hold_commas_and_slashes),
		cmocka_unit_test(copies_are_one_function_and_namesakes_are_two),
		cmocka_unit_test(a_name_finds_one_function_or_says_what_to_type),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
