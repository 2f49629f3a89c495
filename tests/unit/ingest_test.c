/* The images here do not exist, so every frame is named after its image: "[a]". */
#include <fcntl.h>

#include "ingest/ingest.h"
#include "ingest/order.h"
#include "support/check.h"
#include "support/samples.h"

struct rig {
	struct cairn_profile *profile;
	struct cairn_ingest *ingest;
};

static struct rig rig_with(const struct cairn_ingest_options *options)
{
	struct rig rig;
	uint16_t event;
	assert_ok(cairn_profile_new(&rig.profile));
	assert_ok(cairn_profile_event(rig.profile, "ticks", "count", 0, &event));
	assert_ok(cairn_ingest_new(rig.profile, options, &rig.ingest));
	return rig;
}

static struct rig new_rig(enum cairn_detail detail)
{
	return rig_with(&(struct cairn_ingest_options){ .detail = detail });
}

static void rig_clear(struct rig *rig)
{
	cairn_ingest_free(rig->ingest);
	cairn_profile_free(rig->profile);
}

static void map(struct rig *rig, uint64_t time, int32_t pid, uint64_t start, uint64_t end, char name)
{
	char path[] = "/nonexistent/?";
	*strchr(path, '?') = name;
	struct cairn_map_event event = { .time = time, .pid = pid, .start = start, .end = end };
	assert_ok(cairn_ingest_image(rig->ingest, &(struct cairn_binary_request){ .path = path }, &event.image));
	assert_ok(cairn_ingest_map(rig->ingest, &event));
}

static void sample_chain(struct rig *rig, uint64_t time, struct cairn_task task, const uint64_t *chain, size_t length)
{
	struct cairn_raw_sample raw = {
		.time = time, .weight = 1, .count = 1, .task = task, .chain = chain, .chain_length = length
	};
	assert_ok(cairn_ingest_sample(rig->ingest, &raw));
}

static void sample(struct rig *rig, uint64_t time, int32_t pid, int32_t tid, uint64_t address)
{
	sample_chain(rig, time, (struct cairn_task){ pid, tid }, &address, 1);
}

static struct cairn_span span(const char *text)
{
	return (struct cairn_span){ text, strlen(text) };
}

TEST(forks_execs_and_reused_pids_hold_for_late_samples_too)
{
	CAIRN_SCOPED(rig) rig = new_rig(CAIRN_DETAIL_FUNCTION);
	const struct cairn_task shell = { 1, 1 }, child = { 2, 2 }, worker = { 2, 3 };
	assert_ok(cairn_ingest_name(rig.ingest, 0, shell, span("sh")));
	map(&rig, 0, 1, 100, 200, 'a');
	assert_ok(cairn_ingest_fork(rig.ingest, 10, shell, child));
	assert_ok(cairn_ingest_exec(rig.ingest, 20, child, span("cc")));
	map(&rig, 21, 2, 100, 200, 'b');
	assert_ok(cairn_ingest_fork(rig.ingest, 22, child, worker));
	sample(&rig, 23, 2, 3, 150);
	assert_ok(cairn_ingest_name(rig.ingest, 24, worker, span("pool")));
	cairn_ingest_exit(rig.ingest, 29, worker);
	cairn_ingest_exit(rig.ingest, 30, child);
	map(&rig, 35, 1, 100, 200, 'c');
	assert_ok(cairn_ingest_fork(rig.ingest, 40, shell, child));
	static const uint64_t times[] = { 41, 31, 20, 11 };
	for (size_t i = 0; i < CAIRN_COUNT(times); i++)
		sample(&rig, times[i], 2, 2, 150);
	static const char *const expected[] = { "cc/pool [b]", "sh/sh [c]", "cc/cc [b]", "cc/cc [unknown]",
						"sh/sh [a]" };
	assert_samples(rig.profile, expected, CAIRN_COUNT(expected));
	assert_int_equal(rig.profile->processes.count, 3);
}

TEST(a_return_address_belongs_to_the_byte_before_it)
{
	CAIRN_SCOPED(rig) rig = new_rig(CAIRN_DETAIL_ADDRESS);
	map(&rig, 0, 1, 100, 200, 'a');
	map(&rig, 0, 1, 200, 300, 'b');
	map(&rig, 0, CAIRN_KERNEL_PID, 100, 300, 'k');
	static const uint64_t chain[] = { CAIRN_CHAIN_KERNEL, 200, 200, CAIRN_CHAIN_USER, 200, 200, 0 };
	sample_chain(&rig, 1, (struct cairn_task){ 1, 1 }, chain, 7);
	sample_chain(&rig, 2, (struct cairn_task){ 1, 1 }, chain + 5, 2);
	sample_chain(&rig, 3, (struct cairn_task){ 1, 1 }, chain, 1);
	static const char *const expected[] = { "/ [a];[b];[k];[k]", "/ [b]", "/ [unknown]" };
	assert_samples(rig.profile, expected, CAIRN_COUNT(expected));
}

#define ADDRESSES 24
#define STEPS 400

/* Choose a chain that often shares its outer part with the previous one, and write what it should be called. */
static size_t random_chain(uint64_t *seed, uint64_t chain[8], const char owners[2][ADDRESSES],
			   struct cairn_text *expected)
{
	size_t length = 1 + test_random(seed) % 7;
	for (size_t i = 0, changed = test_random(seed) % 4; i <= changed; i++) {
		uint64_t choice = test_random(seed) % (ADDRESSES + 3);
		chain[test_random(seed) % 7] = choice < 2   ? CAIRN_CHAIN_USER
					       : choice < 4 ? CAIRN_CHAIN_KERNEL
							    : choice - 3;
	}
	char names[8];
	size_t frames = 0;
	bool in_kernel = false, is_return = false;
	for (const uint64_t *address = chain + 8 - length; address < chain + 8; address++) {
		bool is_marker = *address >= CAIRN_CHAIN_FIRST_MARKER;
		if (is_marker)
			in_kernel = *address == CAIRN_CHAIN_KERNEL;
		else
			names[frames++] = owners[in_kernel][*address - is_return];
		is_return = !is_marker;
	}
	cairn_text_truncate(expected, 0);
	cairn_text_printf(expected, "/ ");
	while (frames--)
		cairn_text_printf(expected, "[%.*s]%s", names[frames] ? 1 : 7,
				  names[frames] ? &names[frames] : "unknown", frames ? ";" : "");
	return length;
}

TEST(caches_never_change_what_a_naive_history_gives)
{
	CAIRN_SCOPED(cairn_text) expected = { 0 }, got = { 0 };
	for (uint64_t round = 0; round < 60; round++) {
		CAIRN_SCOPED(rig) rig = new_rig(round % 2 ? CAIRN_DETAIL_ADDRESS : CAIRN_DETAIL_FUNCTION);
		uint64_t seed = round, chain[8] = { 1, 2, 3, 4, 5, 6, 7, 8 };
		char history[STEPS][2][ADDRESSES] = { 0 };
		for (uint64_t now = 1; now < STEPS; now++) {
			memcpy(history[now], history[now - 1], sizeof(history[now]));
			uint64_t action = test_random(&seed) % 40, start = test_random(&seed) % ADDRESSES;
			uint64_t end = start + 1 + test_random(&seed) % (ADDRESSES - start);
			int32_t pid = action % 2 ? CAIRN_KERNEL_PID : 1;
			if (action < 4) {
				char name = 'a' + test_random(&seed) % 5;
				map(&rig, now, pid, start, end, name);
				memset(history[now][action % 2] + start, name, end - start);
			} else if (action < 6) {
				assert_ok(cairn_ingest_unmap(rig.ingest, now, pid, start, end));
				memset(history[now][action % 2] + start, 0, end - start);
			} else if (action < 8) {
				assert_ok(
					(action % 2 ? cairn_profile_reset : cairn_profile_reset_segment)(rig.profile));
			} else {
				uint64_t time = action < 14 ? 1 + test_random(&seed) % now : now;
				size_t length = random_chain(&seed, chain, history[time], &expected);
				sample_chain(&rig, time, (struct cairn_task){ 1, 1 }, chain + 8 - length, length);
				assert_string_equal(sample_text(rig.profile, rig.profile->samples.count - 1, &got),
						    cairn_text_get(&expected));
			}
		}
	}
}

/* One of 3,000 threads in up to 30 user frames, and every third sample in a kernel frame too. */
static size_t busy_chain(uint64_t number, uint64_t chain[33], struct cairn_text *expected)
{
	uint64_t seed = number, pattern = test_random(&seed) % 4096;
	size_t depth = 1 + test_random(&seed) % 30, length = 0;
	cairn_text_truncate(expected, 0);
	cairn_text_printf(expected, "/ ");
	for (size_t level = 0; level < depth; level++)
		cairn_text_printf(expected, "%s[%c]", level ? ";" : "", pattern >> level / 3 & 1 ? 'b' : 'a');
	if (number % 3 == 0) {
		chain[length++] = CAIRN_CHAIN_KERNEL;
		chain[length++] = number % 2 ? 0x1010 : 0x1110;
		cairn_text_printf(expected, number % 2 ? ";odd" : ";even");
	}
	chain[length++] = CAIRN_CHAIN_USER;
	while (depth--)
		chain[length++] = pattern >> depth / 3 & 1 ? 250 : 150;
	return length;
}

TEST(work_in_the_background_gives_every_sample_its_own_stack)
{
	static const char kallsyms[] = "1000 T odd\n1100 T even\n1200 T _etext\n";
	// The first ends while the kernel's symbols are awaited, and the second goes round the batches many times.
	static const uint64_t sizes[] = { 100, 200000 };
	CAIRN_SCOPED(cairn_text) expected = { 0 }, got = { 0 };
	uint64_t chain[33];
	for (size_t i = 0; i < CAIRN_COUNT(sizes); i++) {
		CAIRN_SCOPED(rig) rig = rig_with(&(struct cairn_ingest_options){ .in_background = true });
		struct cairn_kernel_request kernel = { .kallsyms = kallsyms, .kallsyms_size = strlen(kallsyms) };
		struct cairn_binary_request image = { .path = "[kernel]", .kind = CAIRN_IMAGE_KERNEL };
		struct cairn_map_event event = { .pid = CAIRN_KERNEL_PID, .start = 0x1000, .end = 0x2000 };
		assert_ok(cairn_ingest_linux_kernel(rig.ingest, &kernel));
		assert_ok(cairn_ingest_prepare_kernel(rig.ingest));
		assert_ok(cairn_ingest_image(rig.ingest, &image, &event.image));
		assert_ok(cairn_ingest_map(rig.ingest, &event));
		map(&rig, 0, 1, 100, 200, 'a');
		map(&rig, 0, 1, 200, 300, 'b');
		for (uint64_t number = 0; number < sizes[i]; number++) {
			struct cairn_task task = { 1, (int32_t)(2 + (number % 2 ? number / 8 % 3000 : 0)) };
			sample_chain(&rig, 1 + number, task, chain, busy_chain(number, chain, &expected));
		}
		assert_ok(cairn_ingest_finish(rig.ingest));
		assert_int_equal(rig.profile->samples.count, sizes[i]);
		for (uint64_t number = 0; number < sizes[i]; number++) {
			busy_chain(number, chain, &expected);
			assert_string_equal(sample_text(rig.profile, number, &got), cairn_text_get(&expected));
		}
	}
}

TEST(forgetting_drops_only_what_has_ended)
{
	CAIRN_SCOPED(rig) rig = new_rig(CAIRN_DETAIL_FUNCTION);
	for (int32_t pid = 1; pid <= 4; pid++) {
		assert_ok(cairn_ingest_exec(rig.ingest, 1, (struct cairn_task){ pid, pid }, span("p")));
		map(&rig, 1, pid, 100, 200, 'a');
	}
	assert_ok(cairn_ingest_fork(rig.ingest, 2, (struct cairn_task){ 2, 2 }, (struct cairn_task){ 2, 9 }));
	cairn_ingest_exit(rig.ingest, 5, (struct cairn_task){ 1, 1 });
	cairn_ingest_exit(rig.ingest, 5, (struct cairn_task){ 2, 2 }); // its other thread runs on
	cairn_ingest_exit(rig.ingest, 15, (struct cairn_task){ 3, 3 });
	cairn_ingest_forget(rig.ingest, 10);
	for (int32_t pid = 1; pid <= 4; pid++)
		sample(&rig, 20, pid, pid == 2 ? 9 : pid, 150);
	static const char *const expected[] = { "/ [unknown]", "p/p [a]", "p/p [a]", "p/p [a]" };
	assert_samples(rig.profile, expected, CAIRN_COUNT(expected));
}

static struct cairn_error *check_order(void *context, const struct cairn_ordered *ordered)
{
	struct cairn_ordered *last = context;
	assert_true(last->time < ordered->time || (last->time == ordered->time && last->tag < ordered->tag));
	*last = *ordered;
	return NULL;
}

TEST(the_queue_releases_by_time_and_then_by_arrival)
{
	CAIRN_SCOPED(cairn_order) order = { 0 };
	struct cairn_ordered last = { 0 };
	uint64_t seed = 7, tag = 0;
	for (uint64_t limit = 10; limit <= 500; limit += 10) {
		for (int i = 0; i < 100; i++)
			assert_ok(cairn_order_add(&order, limit - 9 + test_random(&seed) % 30, NULL, ++tag));
		assert_ok(cairn_order_release(&order, limit, check_order, &last));
		assert_true(last.time <= limit && order.waiting.items[0].time > limit);
	}
}

/* Whether a file that only a descriptor leads to can be read. */
static bool is_readable(struct rig *rig, int fd, struct cairn_ingest_image **image)
{
	struct cairn_binary_request request = { .path = "/nonexistent/a", .has_fd = fd >= 0, .fd = fd };
	struct cairn_binary *binary;
	assert_ok(cairn_ingest_image(rig->ingest, &request, image));
	assert_ok(cairn_ingest_binary(rig->ingest, *image, &binary));
	return binary;
}

static void pass_two_periods(struct rig *rig)
{
	cairn_ingest_close_unused(rig->ingest);
	cairn_ingest_close_unused(rig->ingest);
}

TEST(files_are_kept_while_mapped_and_can_come_back)
{
	CAIRN_SCOPED(rig) rig = new_rig(CAIRN_DETAIL_ADDRESS);
	CAIRN_AUTO_CLOSE int fd = open("/bin/sh", O_RDONLY);
	struct cairn_map_event event = { .time = 1, .pid = 1, .start = 100, .end = 200 };
	assert_true(is_readable(&rig, fd, &event.image));
	assert_ok(cairn_ingest_map(rig.ingest, &event));
	sample(&rig, 2, 1, 1, 150);
	pass_two_periods(&rig);
	assert_true(is_readable(&rig, -1, &event.image));

	cairn_ingest_exit(rig.ingest, 3, (struct cairn_task){ 1, CAIRN_NO_PID });
	cairn_ingest_forget(rig.ingest, 4);
	pass_two_periods(&rig);
	assert_false(is_readable(&rig, -1, &event.image));
	pass_two_periods(&rig);
	assert_true(is_readable(&rig, fd, &event.image));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_are_kept_while_mapped_and_can_come_back),
		cmocka_unit_test(forks_execs_and_reused_pids_hold_for_late_samples_too),
		cmocka_unit_test(a_return_address_belongs_to_the_byte_before_it),
		cmocka_unit_test(caches_never_change_what_a_naive_history_gives),
		cmocka_unit_test(work_in_the_background_gives_every_sample_its_own_stack),
		cmocka_unit_test(forgetting_drops_only_what_has_ended),
		cmocka_unit_test(the_queue_releases_by_time_and_then_by_arrival),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
