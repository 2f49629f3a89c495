/* Reading .cairn files. Later rows replace earlier ones, so a file is read to its end before anything is interned. */
#include "formats/native/native.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "formats/native/chunk.h"
#include "formats/native/content.h"
#include "profile/merge.h"
#include "symbols/rename.h"

#define FORMAT "cairn"

static bool detect(const uint8_t *head, size_t size)
{
	return size >= CAIRN_NATIVE_MAGIC_SIZE && memcmp(head, CAIRN_NATIVE_MAGIC, CAIRN_NATIVE_MAGIC_SIZE) == 0;
}

/* Read up to the end chunk, or as far as the input is whole. */
static struct cairn_error *read_chunks(const struct cairn_import *import, struct cairn_native_content *content,
				       bool *finished)
{
	CAIRN_SCOPED(cairn_chunk_reader) chunk = { .source = import->source };
	bool has_header;
	CAIRN_TRY(cairn_chunk_read_file_header(import->source, &has_header));
	for (*finished = false; has_header && !*finished;) {
		enum cairn_chunk_status status;
		CAIRN_TRY(cairn_chunk_read(&chunk, &status));
		if (status == CAIRN_CHUNK_DAMAGED_TAIL)
			return cairn_profile_warn(import->profile,
						  "the file is damaged from byte %" PRIu64
						  " to its end, and only what comes before is shown: "
						  "copy it again if this is a copy",
						  chunk.offset);
		if (status == CAIRN_CHUNK_CUT)
			break;
		if (strcmp(chunk.kind, CAIRN_CHUNK_ROWS) == 0) {
			CAIRN_TRY(cairn_chunk_unpack(&chunk));
			struct cairn_error *err =
				cairn_native_content_add(content, chunk.content.items, chunk.content.count);
			CAIRN_TRY(cairn_error_wrap(err, "byte %" PRIu64, chunk.offset));
		} else if (strcmp(chunk.kind, CAIRN_CHUNK_SEGMENT) == 0) {
			cairn_native_content_new_segment(content);
		}
		*finished = strcmp(chunk.kind, CAIRN_CHUNK_END) == 0;
	}
	return NULL;
}

/* A recorder learns of some samples, such as long waits, only after it has written later ones. */
static struct cairn_error *restore_time_order(struct cairn_profile *profile)
{
	CAIRN_AUTO_FREE uint64_t *latest = NULL; // by thread plus one
	CAIRN_TRY_ALLOC(latest, profile->threads.count + 1);
	CAIRN_VEC_EACH(sample, &profile->samples) {
		uint64_t *time = &latest[(uint32_t)(sample->thread + 1)];
		if (sample->time && sample->time < *time)
			return cairn_profile_sort_samples(profile);
		*time = CAIRN_MAX(*time, sample->time);
	}
	return NULL;
}

/* Some runtimes write their perf map only as they exit. On another host, a map of that name is a stranger's. */
static bool may_have_late_jit_names(const struct cairn_profile *profile)
{
	struct utsname here;
	CAIRN_VEC_EACH(fact, &profile->facts)
		if (strcmp(cairn_profile_text(profile, fact->key), CAIRN_FACT_HOST) == 0 &&
		    (uname(&here) != 0 || strcmp(cairn_profile_text(profile, fact->value), here.nodename) != 0))
			return false;
	CAIRN_VEC_EACH(image, &profile->images)
		if (image->kind == CAIRN_IMAGE_JIT && image->problem != CAIRN_IMAGE_FINE)
			return true;
	return false;
}

/* Unless the user points at files, a report must not depend on what is installed where it is made. */
static struct cairn_error *add_to_profile(const struct cairn_import *import, const struct cairn_profile *stored)
{
	const struct cairn_search *search = &import->options->search;
	struct cairn_merge_options wanted = { .detail = import->options->detail };
	bool asked = search->sysroot || search->debug_dir_count || search->kallsyms || search->debuginfod;
	if (!asked && !may_have_late_jit_names(stored))
		return cairn_profile_merge(import->profile, stored, &wanted);

	CAIRN_AUTO(cairn_profile) named = NULL;
	CAIRN_TRY(cairn_profile_new(&named));
	CAIRN_TRY(cairn_profile_merge(named, stored, &(struct cairn_merge_options){ .detail = CAIRN_DETAIL_ADDRESS }));
	CAIRN_TRY(cairn_name_unnamed(named, search, asked ? CAIRN_RENAME_ALL : CAIRN_RENAME_JIT));
	return cairn_profile_merge(import->profile, named, &wanted);
}

static struct cairn_error *read_file(const struct cairn_import *import, bool *finished)
{
	CAIRN_SCOPED(cairn_native_content) content = { 0 };
	struct cairn_profile stored;
	CAIRN_TRY(cairn_native_content_init(&content));
	CAIRN_TRY(read_chunks(import, &content, finished));
	CAIRN_TRY(cairn_error_wrap(cairn_native_content_view(&content, &stored), "byte %" PRIu64,
				   cairn_source_offset(import->source)));
	return add_to_profile(import, &stored);
}

/* Finished files that were joined with cat are added together. */
static struct cairn_error *read_native(const struct cairn_import *import)
{
	struct cairn_profile *profile = import->profile;
	const uint8_t *next;
	size_t left = 0;
	do {
		bool finished = false;
		CAIRN_TRY(read_file(import, &finished));
		cairn_profile_count(profile, CAIRN_COUNTER_CUT_SHORT, !finished);
		left = 0;
		if (finished)
			CAIRN_TRY(cairn_source_peek(import->source, CAIRN_NATIVE_MAGIC_SIZE, &next, &left));
	} while (left && detect(next, left));
	if (left)
		CAIRN_TRY(cairn_profile_warn(profile,
					     "the profile ends at byte %" PRIu64
					     ", and what follows was ignored: check what else wrote to the file",
					     cairn_source_offset(import->source)));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_FORMAT, FORMAT));
	return restore_time_order(profile);
}

const struct cairn_reader cairn_native_reader = {
	.format = FORMAT,
	.has_magic = true,
	.detect = detect,
	.read = read_native,
};
