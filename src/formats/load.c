#include "formats/load.h"

#include <sys/stat.h>

#include "base/text.h"
#include "formats/reader.h"
#include "formats/text/text.h"
#include "profile/merge.h"

static struct cairn_error *unrecognised(const uint8_t *head, size_t size)
{
	if (!size)
		return cairn_error_at(0, "the input is empty");
	const char *cause = cairn_foreign_text(head, size);
	if (cause)
		return cairn_error_at(0, "%s", cause);
	CAIRN_SCOPED(cairn_text) formats = { 0 };
	for (const struct cairn_reader *const *reader = cairn_readers; *reader; reader++)
		cairn_text_printf(&formats, "%s%s", reader == cairn_readers ? "" : ", ", (*reader)->format);
	return cairn_error_at(0, "not a profile in a format that cairn reads (%s)", cairn_text_get(&formats));
}

static struct cairn_error *detect(struct cairn_source *source, const struct cairn_reader **found)
{
	const uint8_t *head;
	size_t size;
	for (int by_magic = 1; by_magic >= 0; by_magic--) {
		CAIRN_TRY(cairn_source_peek(source, by_magic ? CAIRN_MAGIC_SIZE : CAIRN_DETECT_SIZE, &head, &size));
		size = CAIRN_MIN(size, CAIRN_DETECT_SIZE);
		for (const struct cairn_reader *const *reader = cairn_readers; *reader; reader++) {
			*found = *reader;
			if ((*reader)->has_magic == by_magic && (*reader)->detect(head, size))
				return NULL;
		}
	}
	return unrecognised(head, size);
}

static struct cairn_error *run_import(const struct cairn_import *import)
{
	struct cairn_profile *profile = import->profile;
	const struct cairn_reader *reader = NULL;
	CAIRN_TRY(detect(import->source, &reader));
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_FORMAT, reader->format));
	CAIRN_TRY(reader->read(import));
	if (cairn_source_was_cut(import->source) && !profile->counters[CAIRN_COUNTER_CUT_SHORT])
		cairn_profile_count(profile, CAIRN_COUNTER_CUT_SHORT, 1);
	return NULL;
}

static struct cairn_error *import_path(struct cairn_profile *profile, const char *path,
				       const struct cairn_load_options *options)
{
	struct stat status;
	bool is_directory = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
	CAIRN_SCOPED(cairn_text) file = { 0 };
	cairn_text_printf(&file, is_directory ? "%s/data" : "%s", path);
	CAIRN_TRY(cairn_text_error(&file));
	if (is_directory && (stat(cairn_text_get(&file), &status) < 0 || !S_ISREG(status.st_mode)))
		return cairn_error_new(CAIRN_ERROR_NO_INPUT,
				       "a directory, and not one that perf recorded: name the files in it");

	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_TRY(cairn_source_open(cairn_text_get(&file), &options->watcher, &source));
	return run_import(&(struct cairn_import){ profile, source, options, is_directory ? path : NULL });
}

struct cairn_error *cairn_load_into(struct cairn_profile *profile, const char *path,
				    const struct cairn_load_options *options)
{
	return cairn_error_wrap(import_path(profile, path, options), "%s",
				strcmp(path, "-") == 0 ? "standard input" : path);
}

struct cairn_error *cairn_load(const char *const *paths, size_t count, const struct cairn_load_options *options,
			       struct cairn_profile **out)
{
	CAIRN_AUTO(cairn_profile) sum = NULL;
	CAIRN_TRY(cairn_profile_new(&sum));
	if (count)
		CAIRN_TRY(cairn_load_into(sum, paths[0], options));
	for (size_t i = 1; i < count; i++) {
		CAIRN_AUTO(cairn_profile) part = NULL;
		CAIRN_TRY(cairn_profile_new(&part));
		CAIRN_TRY(cairn_load_into(part, paths[i], options));
		struct cairn_merge_options merge = { .detail = options->detail, .file = paths[i] };
		CAIRN_TRY(cairn_error_wrap(cairn_profile_merge(sum, part, &merge), "%s", paths[i]));
	}
	*out = CAIRN_MOVE(sum);
	return NULL;
}

struct cairn_error *cairn_load_memory(const void *data, size_t size, const struct cairn_load_options *options,
				      struct cairn_profile **out)
{
	CAIRN_AUTO(cairn_source) source = NULL;
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_source_from_memory(data, size, &source));
	CAIRN_TRY(cairn_profile_new(&profile));
	CAIRN_TRY(run_import(&(struct cairn_import){ profile, source, options, NULL }));
	*out = CAIRN_MOVE(profile);
	return NULL;
}

bool cairn_format_is_live(const struct cairn_profile *profile)
{
	const char *format = cairn_profile_fact(profile, CAIRN_FACT_FORMAT);
	for (const struct cairn_reader *const *reader = cairn_readers; format && *reader; reader++)
		if (strcmp((*reader)->format, format) == 0)
			return (*reader)->live;
	return false;
}
