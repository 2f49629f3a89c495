/* The contracts of cairn.h that its examples do not reach. */
#include <cairn.h>
#include <pthread.h>

#include "base/util.h"
#include "support/check.h"

#define OPTIONS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define KEYS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t)

struct visits {
	size_t count, limit, deepest;
	int64_t self;
};

static int count_visit(const struct cairn_node *node, void *context)
{
	struct visits *visits = context;
	visits->self += cairn_node_self(node);
	visits->deepest = CAIRN_MAX(visits->deepest, cairn_node_depth(node));
	assert_int_equal(cairn_node_function(node, cairn_node_depth(node)), CAIRN_NO_FUNCTION);
	return ++visits->count == visits->limit;
}

static struct cairn *create(void)
{
	struct cairn *profile;
	assert_ok(cairn_create("steps", "count", &profile));
	return profile;
}

TEST(keys_of_one_name_are_one_function)
{
	struct cairn *profile = create();
	struct cairn_view *view;
	assert_ok(cairn_name_key(profile, 7, "_Z4worki"));
	assert_ok(cairn_add_keys(profile, KEYS(7, 0), 1));
	assert_ok(cairn_add_keys(profile, KEYS(8, 7, UINT64_MAX), 2));
	assert_ok(cairn_add_names(profile, OPTIONS("work(int)"), 1, 4));
	assert_ok(cairn_name_key(profile, 8, "work(int)"));
	assert_ok(cairn_view_create(profile, NULL, &view));

	uint32_t work, outer = cairn_find_key(view, UINT64_MAX);
	assert_ok(cairn_find_name(view, "work", &work));
	assert_int_equal(cairn_find_key(view, 7), work);
	assert_int_equal(cairn_find_key(view, 8), work);
	assert_int_equal(cairn_function_self(view, work), 7);
	assert_int_equal(cairn_function_total(view, work), 7);
	assert_in_range(cairn_function_key(view, work), 7, 8);
	assert_string_equal(cairn_function_name(view, outer), "0xffffffffffffffff");
	assert_int_equal(cairn_function_key(view, outer), UINT64_MAX);
	assert_int_equal(cairn_function_total(view, cairn_find_key(view, 0)), 1);

	assert_int_equal(cairn_find_key(view, 9), CAIRN_NO_FUNCTION);
	assert_null(cairn_function_name(view, CAIRN_NO_FUNCTION));
	assert_null(cairn_function_image(view, CAIRN_NO_FUNCTION));
	assert_int_equal(cairn_function_total(view, CAIRN_NO_FUNCTION), 0);
	cairn_view_destroy(view);
	cairn_destroy(profile);
}

TEST(weights_may_be_negative_but_never_overflow)
{
	struct cairn *profile = create();
	struct cairn_view *weights, *counts;
	assert_ok(cairn_add_keys(profile, KEYS(1), 5));
	assert_ok(cairn_add_keys(profile, KEYS(1), -9));
	assert_ok(cairn_add_keys(profile, KEYS(1), 1));
	assert_ok(cairn_add_keys(profile, NULL, 0, 100));
	assert_error(cairn_add_keys(profile, KEYS(1), INT64_MAX), "");
	assert_ok(cairn_view_create(profile, NULL, &weights));
	assert_ok(cairn_view_create(profile, OPTIONS("--samples"), &counts));
	assert_int_equal(cairn_function_self(weights, cairn_find_key(weights, 1)), -3);
	assert_int_equal(cairn_view_total(weights), 97);
	assert_int_equal(cairn_view_total(counts), 4);
	assert_string_equal(cairn_view_unit(counts, NULL), "samples");
	cairn_view_destroy(weights);
	cairn_view_destroy(counts);
	cairn_destroy(profile);
}

TEST(misuse_is_an_error_and_changes_nothing)
{
	struct cairn *profile = create(), *other = NULL;
	struct cairn_view *view = NULL;
	assert_error(cairn_create("", "count", &other), "name");
	assert_error(cairn_open("absent", OPTIONS("--sysroot=/absent/too"), &other), "--sysroot");
	assert_error(cairn_open("absent", OPTIONS("--sysroot=/dev/null"), &other), "not a directory");
	assert_error(cairn_view_create(profile, OPTIONS("--focus"), &view), "needs a value");
	assert_error(cairn_view_create(profile, OPTIONS("--idle=1"), &view), "takes no value");
	assert_error(cairn_view_create(profile, OPTIONS("--no-lines"), &view), "of cairn_open");
	assert_error(cairn_view_create(profile, OPTIONS("--split=day"), &view), "process");
	assert_error(cairn_view_create(profile, OPTIONS("--hide=x", "--focus=("), &view), "regular expression");
	assert_error(cairn_view_create(profile, OPTIONS("--events=other"), &view), "steps");
	assert_true(!view && !other);

	assert_ok(cairn_view_create(profile, NULL, &view));
	assert_error(cairn_add_keys(profile, KEYS(1), 1), "views");
	assert_error(cairn_name_key(profile, 1, "f"), "views");
	assert_error(cairn_walk(view, CAIRN_WALK_CALLERS, CAIRN_NO_FUNCTION, count_visit, NULL), "function");
	assert_error(cairn_walk(view, 99, 0, count_visit, NULL), "kind 99");
	assert_error(cairn_view_export(view, NULL, "no.such.extension"), "format");
	cairn_view_destroy(view);
	assert_ok(cairn_add_keys(profile, KEYS(1), 1));
	assert_null(cairn_event_name(profile, 1));
	cairn_destroy(profile);
}

TEST(every_walk_stops_when_asked_and_takes_any_depth)
{
	enum {
		DEPTH = 200000
	};
	struct cairn *profile = create();
	struct cairn_view *view;
	CAIRN_AUTO_FREE uint64_t *zeros = calloc(DEPTH, sizeof(*zeros));
	assert_ok(cairn_add_keys(profile, zeros, DEPTH, 3));
	assert_ok(cairn_add_keys(profile, KEYS(0, 1), 4));
	assert_ok(cairn_view_create(profile, NULL, &view));
	static const struct visits wanted[] = {
		[CAIRN_WALK_FUNCTIONS] = { .count = 2, .deepest = 1, .self = 7 },
		[CAIRN_WALK_STACKS] = { .count = 2, .deepest = DEPTH, .self = 7 },
		[CAIRN_WALK_NODES] = { .count = DEPTH + 1, .deepest = DEPTH, .self = 7 },
		[CAIRN_WALK_CALLERS] = { .count = 2, .deepest = 1 },
		[CAIRN_WALK_DESCENDANTS] = { .count = DEPTH, .deepest = DEPTH, .self = 7 },
	};
	for (unsigned kind = 0; kind < CAIRN_COUNT(wanted); kind++) {
		uint32_t function = kind > CAIRN_WALK_STACKS ? cairn_find_key(view, 0) : CAIRN_NO_FUNCTION;
		struct visits all = { 0 }, first = { .limit = 1 };
		assert_ok(cairn_walk(view, kind, function, count_visit, &all));
		assert_ok(cairn_walk(view, kind, function, count_visit, &first));
		assert_memory_equal(&all, &wanted[kind], sizeof(all));
		assert_int_equal(first.count, 1);
	}
	cairn_view_destroy(view);
	cairn_destroy(profile);
}

static void *make_views(void *profile)
{
	for (int i = 0; i < 200; i++) {
		struct cairn_view *view;
		struct cairn_error *err = cairn_view_create(profile, OPTIONS("--focus=0x1"), &view);
		if (err)
			return err;
		cairn_view_destroy(view);
	}
	return NULL;
}

TEST(threads_share_a_profile)
{
	struct cairn *profile = create();
	pthread_t threads[4];
	assert_ok(cairn_add_keys(profile, KEYS(1, 2), 1));
	for (size_t i = 0; i < CAIRN_COUNT(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, make_views, profile), 0);
	for (size_t i = 0; i < CAIRN_COUNT(threads); i++) {
		void *err;
		pthread_join(threads[i], &err);
		assert_ok(err);
	}
	assert_ok(cairn_add_keys(profile, KEYS(1), 1));
	cairn_destroy(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_of_one_name_are_one_function),
		cmocka_unit_test(weights_may_be_negative_but_never_overflow),
		cmocka_unit_test(misuse_is_an_error_and_changes_nothing),
		cmocka_unit_test(every_walk_stops_when_asked_and_takes_any_depth),
		cmocka_unit_test(threads_share_a_profile),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
