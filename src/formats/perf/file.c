#include "formats/perf/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/file.h"
#include "formats/perf/features.h"
#include "formats/perf/pump.h"

#define HEADER_SIZE 104
#define HEADER_SIZE_WITHOUT_FEATURES 72
#define SECTION_SIZE 16
#define EVENT_TYPE_SIZE 72
#define FEATURE_COUNT 256
#define FEATURE_HOST 3
#define FEATURE_DIRECTORY 24

struct section {
	uint64_t offset, size;
};

/* A range of a file, being read from front to back. */
struct range {
	int fd;
	uint64_t offset, end;
	bool ended_early;
	char name[24]; // of a directory's further files
};

struct file {
	const struct cairn_import *import;
	struct cairn_perf_decoder *decoder;
	bool big_endian;
	int fd;
	uint64_t size;
	uint64_t attr_slot_size, features[FEATURE_COUNT / 64];
	struct section attrs, data, event_types;
	bool was_cut;
	CAIRN_VEC(struct range) ranges; // the first has the borrowed `fd`
	cairn_bytes kallsyms;
};

static void file_clear(struct file *file)
{
	for (size_t i = 1; i < file->ranges.count; i++)
		close(file->ranges.items[i].fd);
	cairn_vec_clear(&file->ranges);
	cairn_vec_clear(&file->kallsyms);
}

static struct cairn_error *read_range(void *context, void *buffer, size_t capacity, size_t *size)
{
	struct range *range = context;
	size_t wanted = CAIRN_MIN(capacity, range->end - range->offset);
	ssize_t got;
	while ((got = pread(range->fd, buffer, wanted, (off_t)range->offset)) < 0)
		if (errno != EINTR)
			return cairn_error_at(range->offset, "%s", strerror(errno));
	range->ended_early |= wanted && !got;
	range->offset += *size = got;
	return NULL;
}

static bool is_inside(const struct file *file, struct section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* Read a section into @bytes and point @cur at it. */
static struct cairn_error *load_section(const struct file *file, struct section section, const char *what,
					cairn_bytes *bytes, struct cairn_cursor *cur)
{
	if (section.size && !is_inside(file, section))
		return cairn_error_at(CAIRN_MIN(section.offset, file->size),
				      "the file ends before its %s (%" PRIu64 " bytes at %" PRIu64 ")", what,
				      section.size, section.offset);
	if (section.size > CAIRN_MAX_RECORD)
		return cairn_error_at(section.offset, "the %s is over the limit of %zu MiB", what,
				      CAIRN_MAX_RECORD >> 20);
	CAIRN_TRY(cairn_vec_reserve(bytes, section.size + 1));
	struct range range = { .fd = file->fd, .offset = section.offset, .end = section.offset + section.size };
	size_t size;
	for (bytes->count = 0; bytes->count < section.size; bytes->count += size) {
		CAIRN_TRY(read_range(&range, bytes->items + bytes->count, SIZE_MAX, &size));
		if (!size)
			return cairn_error_at(range.offset, "the file shrank while it was being read");
	}
	*cur = (struct cairn_cursor){ .data = bytes->items, .size = bytes->count, .big_endian = file->big_endian };
	return NULL;
}

static struct section read_section(struct cairn_cursor *cur)
{
	struct section section;
	section.offset = cairn_cursor_u64(cur);
	section.size = cairn_cursor_u64(cur);
	return section;
}

static bool has_feature(const struct file *file, unsigned feature)
{
	return file->features[feature / 64] >> feature % 64 & 1;
}

static struct cairn_error *read_header(struct file *file)
{
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	struct cairn_cursor cur = { 0 };
	CAIRN_TRY(load_section(file, (struct section){ 0, HEADER_SIZE }, "header", &bytes, &cur));
	cairn_cursor_take(&cur, 8); // magic
	uint64_t size = cairn_cursor_u64(&cur);
	if (size < HEADER_SIZE && size != HEADER_SIZE_WITHOUT_FEATURES)
		return cairn_error_at(8, "a header of %" PRIu64 " bytes is not one that perf writes", size);
	file->attr_slot_size = cairn_cursor_u64(&cur);
	file->attrs = read_section(&cur);
	file->data = read_section(&cur);
	file->event_types = read_section(&cur);
	for (size_t i = 0; size >= HEADER_SIZE && i < CAIRN_COUNT(file->features); i++)
		file->features[i] = cairn_cursor_u64(&cur);
	// A 32-bit big-endian writer stores 32-bit words, which shows as a missing host name.
	bool swap_halves = file->big_endian && !has_feature(file, FEATURE_HOST);
	for (size_t i = 0; swap_halves && i < CAIRN_COUNT(file->features); i++)
		file->features[i] = file->features[i] << 32 | file->features[i] >> 32;
	return NULL;
}

static struct cairn_error *read_attrs(struct file *file)
{
	if (file->attr_slot_size <= SECTION_SIZE || file->attr_slot_size > file->attrs.size)
		return cairn_error_at(16, "the header describes no event");
	struct cairn_perf_attrs *attrs = &file->decoder->attrs;
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 }, id_bytes = { 0 };
	struct cairn_cursor slots = { 0 }, ids = { 0 }, types = { 0 };
	CAIRN_TRY(load_section(file, file->attrs, "table of events", &bytes, &slots));
	while (cairn_cursor_left(&slots) >= file->attr_slot_size) {
		uint64_t offset = file->attrs.offset + slots.offset;
		struct cairn_cursor attr = cairn_cursor_part(&slots, file->attr_slot_size - SECTION_SIZE);
		CAIRN_TRY(cairn_perf_error_at(cairn_perf_attrs_add(attrs, attr), offset));
		CAIRN_TRY(load_section(file, read_section(&slots), "list of event ids", &id_bytes, &ids));
		CAIRN_TRY(cairn_perf_attrs_add_ids(attrs, attrs->list.count - 1, ids));
	}
	CAIRN_TRY(load_section(file, file->event_types, "table of event names", &bytes, &types));
	for (size_t i = 0; i < attrs->list.count && cairn_cursor_left(&types) >= EVENT_TYPE_SIZE; i++)
		CAIRN_TRY(cairn_perf_read_event_type(file->decoder, cairn_cursor_part(&types, EVENT_TYPE_SIZE)));
	return NULL;
}

/* The features come last in the file, so one that is cut off loses them first. */
static struct cairn_error *read_features(struct file *file)
{
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	struct cairn_cursor cur = { 0 };
	struct section entry = { file->data.offset + file->data.size, SECTION_SIZE };
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
		if (!has_feature(file, feature))
			continue;
		if ((file->was_cut |= !is_inside(file, entry)))
			break;
		CAIRN_TRY(load_section(file, entry, "table of features", &bytes, &cur));
		entry.offset += SECTION_SIZE;
		struct section section = read_section(&cur);
		if ((file->was_cut |= !is_inside(file, section)))
			break;
		if (!cairn_perf_uses_feature(feature))
			continue;
		CAIRN_TRY(load_section(file, section, "feature section", &bytes, &cur));
		CAIRN_TRY(cairn_perf_error_at(cairn_perf_read_feature(file->decoder, feature, cur), section.offset));
	}
	return NULL;
}

/* Add the files data.0, data.1 and so on, which `perf record --threads` writes. */
static struct cairn_error *add_directory(struct file *file)
{
	const char *directory = file->import->directory;
	if (!directory)
		return cairn_error_at(0, "this is one part of a recording made with --threads: name its directory");
	for (unsigned number = 0;; number++) {
		CAIRN_TRY(cairn_vec_reserve(&file->ranges, file->ranges.count + 1));
		struct range range = { 0 };
		snprintf(range.name, sizeof(range.name), "data.%u", number);
		range.fd = cairn_open_regular(directory, range.name);
		if (range.fd < 0)
			return errno == ENOENT ? NULL : cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s", range.name);
		struct stat status = { 0 };
		fstat(range.fd, &status);
		range.end = status.st_size;
		file->ranges.items[file->ranges.count++] = range;
	}
}

/* `perf record --kcore` saves the kernel's symbols beside the data. */
static struct cairn_error *read_saved_kallsyms(struct file *file)
{
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(file->import->directory, "kcore_dir/kallsyms");
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return NULL;
	struct cairn_cursor text = { 0 };
	CAIRN_TRY(load_section(&(struct file){ .fd = fd, .size = status.st_size },
			       (struct section){ 0, status.st_size }, "copy of kallsyms", &file->kallsyms, &text));
	file->decoder->kallsyms = (struct cairn_span){ (const char *)text.data, text.size };
	return NULL;
}

static struct cairn_error *read_records(struct file *file, bool is_unfinished)
{
	CAIRN_AUTO_FREE struct cairn_perf_input *inputs = NULL;
	CAIRN_TRY_ALLOC(inputs, file->ranges.count);
	uint64_t total = 0;
	for (size_t i = 0; i < file->ranges.count; i++) {
		struct range *range = &file->ranges.items[i];
		inputs[i] = (struct cairn_perf_input){ read_range, range, range->offset, i ? range->name : NULL };
		total += range->end - range->offset;
	}
	struct cairn_perf_stream_options options = {
		.attrs = &file->decoder->attrs,
		.big_endian = file->big_endian,
		.inputs = inputs,
		.input_count = file->ranges.count,
		.is_unfinished = is_unfinished,
	};
	CAIRN_AUTO(cairn_perf_stream) stream = NULL;
	CAIRN_TRY(cairn_perf_stream_new(&options, &stream));
	CAIRN_TRY(
		cairn_perf_pump_ahead(stream, file->decoder, file->big_endian, &file->import->options->watcher, total));
	file->was_cut |= cairn_perf_stream_was_cut(stream);
	CAIRN_VEC_EACH(range, &file->ranges)
		file->was_cut |= range->ended_early;
	return NULL;
}

struct cairn_error *cairn_perf_read_file(const struct cairn_import *import, struct cairn_perf_decoder *decoder,
					 bool big_endian)
{
	CAIRN_SCOPED(file) file = { .import = import, .decoder = decoder, .big_endian = big_endian };
	CAIRN_TRY(cairn_source_seekable(import->source, &file.fd, &file.size));
	CAIRN_TRY(read_header(&file));
	CAIRN_TRY(read_attrs(&file));

	// perf fills in the data's size, and writes the features, only when it ends normally.
	bool is_unfinished = !file.data.size;
	struct range data = { .fd = file.fd, .offset = CAIRN_MIN(file.data.offset, file.size), .end = file.size };
	file.was_cut = is_unfinished || !is_inside(&file, file.data);
	if (!file.was_cut) {
		data.end = data.offset + file.data.size;
		CAIRN_TRY(read_features(&file));
	}
	CAIRN_TRY(cairn_vec_push(&file.ranges, data));
	if (has_feature(&file, FEATURE_DIRECTORY))
		CAIRN_TRY(add_directory(&file));
	if (import->directory)
		CAIRN_TRY(read_saved_kallsyms(&file));
	CAIRN_TRY(read_records(&file, is_unfinished));
	cairn_profile_count(import->profile, CAIRN_COUNTER_CUT_SHORT, file.was_cut);
	return NULL;
}
