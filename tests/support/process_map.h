/* The executable mappings of a test's process, for unwinding its stacks without a recording. */
#pragma once

#include "unwind/unwind.h"

struct test_mapping {
	struct cairn_code code;
	struct cairn_binary *binary;
	char *path;
};

struct test_process_map {
	CAIRN_VEC(struct test_mapping) mappings;
	struct cairn_search search;
	cairn_words frame_pointer_chain; // for the next snapshot; may be empty
	const char *missing; // files with this in their path are treated as gone; may be NULL
};

/** Add the mappings in @path, which is in the format of /proc/PID/maps, except those that are known already. */
CAIRN_MUST_USE struct cairn_error *test_process_map_read(struct test_process_map *map, const char *path);

/** NULL if @address is not mapped. */
struct test_mapping *test_process_map_at(struct test_process_map *map, uint64_t address);

/** Replace @frames with the addresses of @snapshot's stack, without markers. */
CAIRN_MUST_USE struct cairn_error *test_unwind(struct test_process_map *map, const char *arch,
					       const struct cairn_thread_snapshot *snapshot, cairn_words *frames,
					       bool *complete);

/** Print addresses as file and ELF address. */
void test_print_frames(struct test_process_map *map, const char *title, const uint64_t *frames, size_t count);

void test_process_map_clear(struct test_process_map *map);
