/*
 * Runs a fuzz target without libFuzzer, the same way every time.
 *
 *   replay TARGET ROUNDS FILE...
 *
 * Each file runs whole, with many choices of options and views, then ROUNDS times cut short and ROUNDS times with a few
 * bytes changed. A line for each file tells how many runs of these three kinds ended without an error.
 */
#include <fcntl.h>
#include <stdio.h>

#include "symbols/reading.h"
#include "targets/targets.h"

#define WHOLE_RUNS 40
#define SECONDS_PER_RUN 60

/* The copy has no spare bytes, so that a sanitizer sees a read past its end. */
static bool run(const struct fuzz_target *target, const cairn_bytes *file, size_t size, size_t changes, uint64_t seed)
{
	CAIRN_AUTO_FREE uint8_t *copy = malloc(CAIRN_MAX(size, 1));
	if (!copy)
		abort();
	memcpy(copy, file->items, size);
	for (struct fuzz_input dice = { .choices = seed }; size && changes; changes--) {
		uint8_t *byte = &copy[fuzz_choose(&dice, size)];
		const uint8_t values[] = { *byte ^ 1 << fuzz_choose(&dice, 8), *byte + 1, 0, 0x7f, 0x80, 0xff };
		*byte = values[fuzz_choose(&dice, CAIRN_COUNT(values))];
	}
	alarm(SECONDS_PER_RUN);
	CAIRN_AUTO(cairn_error) err = fuzz_run(target, copy, size, seed);
	if (err && (!*err->message || cairn_error_is_no_memory(err)))
		fuzz_require(err, "a small input must get a message of its own");
	return !err;
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return CAIRN_ERROR_USAGE;
	const struct fuzz_target *target = fuzz_find_target(argv[1]);
	size_t rounds = strtoul(argv[2], NULL, 10);
	for (char **path = argv + 3; *path; path++) {
		CAIRN_AUTO_CLOSE int fd = open(*path, O_RDONLY | O_CLOEXEC);
		CAIRN_AUTO_VEC cairn_bytes file = { 0 };
		fuzz_require(fd < 0 ? cairn_error_errno(CAIRN_ERROR_NO_INPUT, "cannot open")
				    : cairn_read_rest(fd, &file),
			     *path);
		printf("%s ", cairn_base_name(*path));
		fflush(stdout);
		size_t whole = 0, cut = 0, changed = 0;
		for (size_t i = 0; i < WHOLE_RUNS; i++)
			whole += run(target, &file, file.count, 0, i);
		for (size_t i = 0; i < rounds; i++) {
			cut += run(target, &file, file.count * i / rounds, 0, i);
			changed += run(target, &file, file.count, 1 + i % 4, i);
		}
		printf("%zu %zu %zu\n", whole, cut, changed);
	}
	return 0;
}
