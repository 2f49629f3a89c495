/* The parts of the recorder that real recordings here cannot reach: scaling, event codes and a full queue. */
#include "support/check.h"

#if CAIRN_CAN_RECORD
#include "formats/perf/abi.h"
#include "record/counting.h"
#include "record/event.h"
#include "record/files.h"
#include "record/queue.h"

TEST(counts_are_scaled_to_the_whole_time)
{
	static const struct {
		const char *name;
		uint64_t raw, enabled, running, estimate;
		bool counted;
	} cases[] = {
		{ "all the time", 1000, 50, 50, 1000, true },
		{ "a quarter of it", 1000, 200, 50, 4000, true },
		{ "rounded", 1, 5, 3, 2, true },
		{ "a product beyond 64 bits", 1ULL << 50, 1ULL << 45, 1ULL << 44, 1ULL << 51, true },
		{ "a target that never ran", 0, 0, 0, 0, true },
		{ "never had a counter", 0, 50, 0, 0, false },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		struct cairn_count count = { .raw = cases[i].raw,
					     .enabled_ns = cases[i].enabled,
					     .running_ns = cases[i].running };
		uint64_t estimate;
		if (cairn_count_estimate(&count, &estimate) != cases[i].counted || estimate != cases[i].estimate)
			fail_msg("%s: got %llu", cases[i].name, (unsigned long long)estimate);
	}
}

TEST(names_give_the_kernels_codes)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
		unsigned exclude_user, exclude_kernel, precision;
	} cases[] = {
		{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "branch-misses:upp", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0, 1, 2 },
		{ "ref-cycles:k", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 1, 0 },
		{ "dTLB-store-misses", PERF_TYPE_HW_CACHE, 0x10103 },
		{ "LLC-prefetches", PERF_TYPE_HW_CACHE, 0x202 },
		{ "r1a8:u", PERF_TYPE_RAW, 0x1a8, 0, 1 },
		{ "perf::PERF_COUNT_SW_PAGE_FAULTS_MAJ:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 0, 1 },
	};
	for (size_t i = 0; i < CAIRN_COUNT(cases); i++) {
		CAIRN_AUTO_VEC cairn_event_specs specs = { 0 };
		assert_ok(cairn_events_parse(cases[i].name, &specs));
		const struct perf_event_attr *attr = &specs.items[0].attr;
		if (attr->type != cases[i].type || attr->config != cases[i].config ||
		    attr->exclude_user != cases[i].exclude_user || attr->exclude_kernel != cases[i].exclude_kernel ||
		    attr->precise_ip != cases[i].precision)
			fail_msg("%s: got type %u, config %#llx", cases[i].name, attr->type, attr->config);
	}
}

/* Returns how many fitted. Only their first bytes are touched, so this takes little real memory. */
static uint64_t fill(struct cairn_queue *queue, uint64_t first_time)
{
	const uint16_t size = 65528;
	uint64_t count = 0;
	for (struct cairn_sample_record *record; (record = cairn_queue_reserve(queue, size)); count++) {
		*record = (struct cairn_sample_record){ { PERF_RECORD_SAMPLE, 0, size }, .time = first_time + count };
		cairn_queue_commit(queue, &record->header);
	}
	return count;
}

TEST(a_full_queue_refuses_until_records_are_released)
{
	CAIRN_SCOPED(cairn_queue) queue = { 0 };
	assert_ok(cairn_queue_init(&queue, 4));
	uint64_t count = fill(&queue, 0), time = 0;
	assert_int_equal(cairn_queue_backlog(&queue), 4 << 20);
	for (const struct perf_event_header *record; (record = cairn_queue_next(&queue)); time++)
		assert_int_equal(cairn_record_origin(record).time, time);
	assert_int_equal(time, count);
	assert_int_equal(fill(&queue, count), 0);
	cairn_queue_release(&queue, count / 2 - 1);
	assert_int_equal(fill(&queue, count), count / 2);
	assert_int_equal(cairn_record_origin(cairn_queue_next(&queue)).time, count);
}

TEST(files_mapped_long_ago_are_forgotten)
{
	CAIRN_SCOPED(cairn_map) opened = { 0 };
	CAIRN_AUTO_FREE struct cairn_map_record *map = calloc(1, sizeof(*map) + sizeof("/bin/sh"));
	assert_non_null(map);
	memcpy(map->path, "/bin/sh", sizeof("/bin/sh"));
	map->header.misc = CAIRN_PERF_MISC_MMAP_BUILD_ID;
	for (uint64_t second = 1; second <= 1000; second++) {
		map->identity.inode = second;
		CAIRN_AUTO_CLOSE int fd = cairn_mapped_file_open(&opened, map, second * CAIRN_NS_PER_SECOND);
		assert_true(fd >= 0);
		map->identity.inode = CAIRN_MAX(second - 1, 1);
		assert_int_equal(cairn_mapped_file_open(&opened, map, second * CAIRN_NS_PER_SECOND), -1);
	}
	assert_in_range(opened.count, CAIRN_FILE_LIFE_SECONDS / 2, 2 * CAIRN_FILE_LIFE_SECONDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_are_scaled_to_the_whole_time),
		cmocka_unit_test(names_give_the_kernels_codes),
		cmocka_unit_test(a_full_queue_refuses_until_records_are_released),
		cmocka_unit_test(files_mapped_long_ago_are_forgotten),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

#else
int main(void)
{
	return 0;
}
#endif
