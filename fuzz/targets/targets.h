/* The fuzz targets. libFuzzer drives them for ./dev fuzz, and fuzz/replay.c for the tests. */
#pragma once

#include "symbols/binary.h"

struct fuzz_input {
	const uint8_t *data;
	size_t size;
	uint64_t choices; // picks options and views; see fuzz_choose()
	const struct cairn_search *search; // leads only into an empty temporary folder
};

struct fuzz_target {
	const char *name;
	/** An error is a fine answer to bad input. What must never happen aborts. */
	struct cairn_error *(*run)(struct fuzz_input *input);
};

/** Exits if there is none of that name. */
const struct fuzz_target *fuzz_find_target(const char *name);

/** Run @target on @data, with choices that depend only on those bytes and @variant. */
CAIRN_MUST_USE struct cairn_error *fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size,
					    uint64_t variant);

/** The next choice, below @count. */
static inline uint32_t fuzz_choose(struct fuzz_input *input, uint32_t count)
{
	input->choices = cairn_mix(input->choices + UINT64_C(0x9e3779b97f4a7c15));
	return input->choices % count;
}

/** Abort with the message of @err, if there is one. */
void fuzz_require(struct cairn_error *err, const char *what);

/** Put @size bytes of @data in the temporary folder as @name, until the run ends. Returns the whole path. */
const char *fuzz_write_file(const char *name, const uint8_t *data, size_t size);

/** Filter @profile and draw one of its views or exports. */
CAIRN_MUST_USE struct cairn_error *fuzz_show(struct fuzz_input *input, const struct cairn_profile *profile);

/** Open the first @size bytes of the input as a program. *@out is NULL if they are not one. */
CAIRN_MUST_USE struct cairn_error *fuzz_open_binary(const struct fuzz_input *input, size_t size,
						    enum cairn_image_kind kind, struct cairn_binary **out);

CAIRN_MUST_USE struct cairn_error *fuzz_profile(struct fuzz_input *input);
CAIRN_MUST_USE struct cairn_error *fuzz_native(struct fuzz_input *input);
CAIRN_MUST_USE struct cairn_error *fuzz_hwpmc(struct fuzz_input *input);
CAIRN_MUST_USE struct cairn_error *fuzz_pull(struct fuzz_input *input);
CAIRN_MUST_USE struct cairn_error *fuzz_symbols(struct fuzz_input *input);
CAIRN_MUST_USE struct cairn_error *fuzz_unwind(struct fuzz_input *input);
