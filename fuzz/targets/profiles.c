/* Whole profiles, in any format. */
#include "formats/hwpmc/log.h"
#include "formats/load.h"
#include "formats/native/chunk.h"
#include "targets.h"
#include "views/hwpmc_dump.h"

struct cairn_error *fuzz_profile(struct fuzz_input *input)
{
	struct cairn_load_options options = { .search = *input->search };
	// With the files that the seeds name, samples are unwound and named too.
	const char *sysroot = getenv("CAIRN_FUZZ_SYSROOT");
	if (sysroot && fuzz_choose(input, 2))
		options.search.sysroot = sysroot;
	options.detail = fuzz_choose(input, 2) ? CAIRN_DETAIL_ADDRESS : CAIRN_DETAIL_FUNCTION;
	options.no_inline = !fuzz_choose(input, 4);
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_load_memory(input->data, input->size, &options, &profile));
	return fuzz_show(input, profile);
}

/* `pmcstat -R` lists a log's records without loading it. */
struct cairn_error *fuzz_hwpmc(struct fuzz_input *input)
{
	if (fuzz_choose(input, 8) || !cairn_hwpmc_detect(input->data, input->size))
		return fuzz_profile(input);
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY(cairn_source_from_memory(input->data, input->size, &source));
	FILE *out = fopen("/dev/null", "we");
	if (!out)
		return cairn_error_no_memory();
	bool cut_short;
	struct cairn_error *err = cairn_write_hwpmc_dump(out, source, &cut_short);
	fclose(out);
	return err;
}

static struct cairn_error *write_chunks(const struct fuzz_input *input, FILE *file)
{
	CAIRN_SCOPED(cairn_chunk_writer) writer = { .file = file };
	CAIRN_TRY(cairn_chunk_write_file_header(&writer));
	for (const uint8_t *at = input->data, *end = at + input->size;;) {
		const uint8_t *segment = memmem(at, end - at, CAIRN_CHUNK_SEGMENT, CAIRN_CHUNK_KIND_SIZE);
		CAIRN_TRY(cairn_vec_append(&writer.content, at, (segment ? segment : end) - at));
		CAIRN_TRY(cairn_chunk_write(&writer, CAIRN_CHUNK_ROWS));
		if (!segment)
			return cairn_chunk_write(&writer, CAIRN_CHUNK_END);
		CAIRN_TRY(cairn_chunk_write(&writer, CAIRN_CHUNK_SEGMENT));
		at = segment + CAIRN_CHUNK_KIND_SIZE;
	}
}

/*
 * Few mutations of a .cairn file get past its compression and checksums. So an input without the magic number is
 * taken as bare blocks of rows, with "SEGM" between segments, and a sound file is built around them.
 */
struct cairn_error *fuzz_native(struct fuzz_input *input)
{
	if (!input->size || input->data[0] == (uint8_t)CAIRN_NATIVE_MAGIC[0])
		return fuzz_profile(input);
	CAIRN_AUTO_FREE char *bytes = NULL;
	struct fuzz_input wrapped = *input;
	FILE *file = open_memstream(&bytes, &wrapped.size);
	if (!file)
		return cairn_error_no_memory();
	fuzz_require(write_chunks(input, file), "wrapping rows");
	fclose(file);
	wrapped.data = (const uint8_t *)bytes;
	return fuzz_profile(&wrapped);
}
