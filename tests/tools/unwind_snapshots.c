/* unwind_snapshots MAPS SNAPSHOTS: unwind what tests/programs/snapshots_arm.c wrote. Prints "SAMPLES COMPLETE WRONG".
 */
#include <stdio.h>

#include "support/process_map.h"

static struct {
	uint64_t registers[33], stack_size, frame_count, frames[64];
	uint8_t stack[16384];
} sample;

static struct cairn_error *check(struct test_process_map *map, bool *complete, bool *wrong)
{
	uint64_t mask = cairn_unwind_register_mask(cairn_unwind_cpu_find("aarch64"));
	uint64_t registers[CAIRN_COUNT(sample.registers)];
	for (size_t bit = 0, count = 0; bit < CAIRN_COUNT(registers); bit++)
		if (mask >> bit & 1)
			registers[count++] = sample.registers[bit];
	struct cairn_thread_snapshot snapshot = { .register_mask = mask,
						  .registers = (const uint8_t *)registers,
						  .stack = sample.stack,
						  .stack_size = sample.stack_size };
	CAIRN_AUTO_VEC cairn_words frames = { 0 };
	CAIRN_TRY(test_unwind(map, "aarch64", &snapshot, &frames, complete));
	// libgcc gives up in the PLT, which has no CFI, so there we know more. That is at most three frames in.
	bool same_depth = frames.count == sample.frame_count || sample.frame_count <= 3;
	size_t shared = CAIRN_MIN(frames.count, sample.frame_count);
	*wrong = memcmp(frames.items, sample.frames, shared * sizeof(uint64_t)) != 0 || (*complete && !same_depth);
	if (*wrong || !*complete) {
		test_print_frames(map, *wrong ? "wrong" : "truncated", frames.items, frames.count);
		test_print_frames(map, "    libgcc", sample.frames, sample.frame_count);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
	if (!file)
		return CAIRN_ERROR_USAGE;
	CAIRN_SCOPED(test_process_map) map = { 0 };
	CAIRN_AUTO(cairn_error) err = test_process_map_read(&map, argv[1]);
	unsigned samples = 0, complete_count = 0, wrong_count = 0;
	for (; !err && fread(&sample, sizeof(sample), 1, file) == 1; samples++) {
		bool complete = false, wrong = false;
		err = check(&map, &complete, &wrong);
		complete_count += complete;
		wrong_count += wrong;
	}
	fclose(file);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	printf("%u %u %u\n", samples, complete_count, wrong_count);
	return err != NULL;
}
