/* A million children under one node, in every view. */
#include "support/check.h"
#include "views/export.h"
#include "views/report.h"
#include "views/trees.h"

#define CHILDREN 1000000

static void push_function(struct cairn_profile *profile, uint32_t *stack, const char *name)
{
	struct cairn_function function = { .image = CAIRN_NONE };
	struct cairn_frame frame = { .function = (uint32_t)profile->functions.count, .outer = CAIRN_NONE };
	struct cairn_location location = { .image = CAIRN_NONE, .frame = frame.function };
	assert_ok(cairn_profile_string(profile, name, &function.symbol));
	function.name = function.symbol;
	assert_ok(cairn_vec_push(&profile->functions, function));
	assert_ok(cairn_vec_push(&profile->frames, frame));
	assert_ok(cairn_vec_push(&profile->locations, location));
	assert_ok(cairn_stacks_push(&profile->stacks, stack, location.frame));
}

/* How many lines were written since the last call. */
static size_t take_lines(FILE *file)
{
	size_t lines = 0;
	long size = ftell(file);
	rewind(file);
	while (size--)
		lines += getc_unlocked(file) == '\n';
	rewind(file);
	return lines;
}

TEST(every_view_takes_a_million_children)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	struct cairn_sample sample = { .weight = 1, .count = 1, .thread = CAIRN_NONE };
	uint32_t parent = CAIRN_ROOT;
	assert_ok(cairn_profile_new(&profile));
	assert_ok(cairn_profile_event(profile, "samples", "samples", CAIRN_EVENT_HAS_COUNTS, &sample.event));
	push_function(profile, &parent, "main");
	for (int64_t i = 0; i < CHILDREN; i++) {
		sample.stack = parent;
		push_function(profile, &sample.stack, cairn_format_exact(CHILDREN + i, 0).text);
		assert_ok(cairn_profile_add_sample(profile, &sample));
	}
	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	assert_ok(cairn_display_init(&display, profile, NULL));
	assert_ok(cairn_select(&selection, &display, NULL, 0));
	CAIRN_SCOPED(cairn_page) page = { .out = tmpfile() };
	assert_non_null(page.out);

	assert_ok(cairn_write_report(&page, &selection, &(struct cairn_report_options){ .limit = 30 }));
	assert_int_equal(take_lines(page.out), 3 + 30 + 2);
	assert_ok(cairn_write_calltree(&page, &selection, &(struct cairn_tree_options){ 0 }));
	assert_int_equal(take_lines(page.out), 2 + CHILDREN);
	assert_ok(cairn_write_callgraph(&page, &selection, &(struct cairn_tree_options){ .percent = 0.1 }));
	assert_int_equal(take_lines(page.out), 2);
	assert_ok(cairn_write_function(&page, &selection, display.of_function[0],
				       &(struct cairn_tree_options){ .percent = 0.1 }));
	assert_int_equal(take_lines(page.out), 12);
	const struct cairn_exporter *folded;
	assert_ok(cairn_find_exporter("folded", NULL, &folded));
	assert_ok(folded->write(
		&(struct cairn_export){ &selection, &(struct cairn_export_options){ 0 }, .out = page.out }));
	assert_int_equal(take_lines(page.out), CHILDREN);
	fclose(page.out);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_view_takes_a_million_children) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
