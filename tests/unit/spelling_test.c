#include "support/check.h"
#include "symbols/spelling.h"

static void suffixes_go_only_where_a_compiler_put_them(void **state)
{
	(void)state;
	static const struct {
		const char *symbol, *unnumbered, *original;
	} cases[] = {
		{ "parse", "parse", "parse" },
		{ "parse.lto_priv.15.lto_priv.0", "parse", "parse" },
		{ "parse.isra.0.lto_priv.1.cold", "parse.isra.0.cold", "parse" },
		{ "parse.llvm.123456.cold.1", "parse.cold.1", "parse" },
		{ "main.coldStart", "main.coldStart", "main.coldStart" },
		{ "tool.llvm.func1", "tool.llvm.func1", "tool.llvm.func1" },
		{ ".cold", ".cold", ".cold" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		struct cairn_span symbol = { cases[i].symbol, strlen(cases[i].symbol) };
		CAIRN_SCOPED(cairn_text) unnumbered = { 0 };
		CAIRN_SCOPED(cairn_text) original = { 0 };
		cairn_spell_unnumbered(&unnumbered, symbol);
		cairn_spell_original(&original, symbol);
		assert_string_equal(cairn_text_get(&unnumbered), cases[i].unnumbered);
		assert_string_equal(cairn_text_get(&original), cases[i].original);
	}
}

static void linkage_names_become_the_emitted_symbols(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "_ZN3BoxC4Ev", "_ZN3BoxC2Ev" },
		{ "_ZN3RC4D4Ev", "_ZN3RC4D2Ev" },
		{ "_ZN3RC44initEv", "_ZN3RC44initEv" },
		{ "__GI_globfree", "globfree" },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_SCOPED(cairn_text) text = { 0 };
		cairn_spell_linkage_name(&text, cases[i][0]);
		assert_string_equal(cairn_text_get(&text), cases[i][1]);
	}
}

static void a_huge_linkage_name_is_kept_as_it_is(void **state)
{
	(void)state;
	CAIRN_SCOPED(cairn_text) name = { 0 }, text = { 0 };
	cairn_text_printf(&name, "_ZN500000a%0499999dC4Ev", 0);
	cairn_spell_linkage_name(&text, cairn_text_get(&name));
	assert_int_equal(text.bytes.count, 500013);
	assert_true(strcmp(cairn_text_get(&text), cairn_text_get(&name)) == 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(suffixes_go_only_where_a_compiler_put_them),
		cmocka_unit_test(linkage_names_become_the_emitted_symbols),
		cmocka_unit_test(a_huge_linkage_name_is_kept_as_it_is),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
