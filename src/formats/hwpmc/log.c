/* The start of a log: the file header of `pmc record`, the first record, and the width of addresses. */
#include "formats/hwpmc/log.h"

#include <inttypes.h>

#define FILE_MAGIC 0x504d434c
#define FIRST_WORD_V3 0xee02 // the upper half: the magic byte and the type of INITIALIZE
#define FIRST_WORD 0xee03
#define I386_INITIALIZE_SIZE 104
/* How far to look for the end of the file header, and then for a record that shows the width of addresses. */
#define LOOK_AHEAD ((size_t)4 << 20)

enum block_type {
	BLOCK_END = 0,
	BLOCK_SYSTEM = 1
};

static uint32_t first_word(const uint8_t *head, size_t size, bool big_endian)
{
	return cairn_cursor_u32(&(struct cairn_cursor){ .data = head, .size = size, .big_endian = big_endian });
}

static bool starts_log(uint32_t word)
{
	return (word >> 16 == FIRST_WORD_V3 || word >> 16 == FIRST_WORD) && word % 4 == 0;
}

static bool starts_file(uint32_t word)
{
	return word == FILE_MAGIC || starts_log(word);
}

bool cairn_hwpmc_detect(const uint8_t *head, size_t size)
{
	// The letters of the file header's magic could begin a line of text, but the version that follows is binary.
	if (size > 5 && head[4] >= '\t' && head[5] >= '\t' && (head[0] == 'L' || head[0] == 'P'))
		return false;
	return starts_file(first_word(head, size, false)) || starts_file(first_word(head, size, true));
}

/* A cursor on @size bytes from @offset; it has overrun if the input ends before them. */
static struct cairn_error *peek_at(struct cairn_source *source, const struct cairn_hwpmc_log *log, size_t offset,
				   size_t size, struct cairn_cursor *cur)
{
	struct cairn_cursor all = { .big_endian = log->big_endian };
	CAIRN_TRY(cairn_source_peek(source, offset + size, &all.data, &all.size));
	cairn_cursor_take(&all, offset);
	*cur = cairn_cursor_part(&all, size);
	return NULL;
}

static void read_text(struct cairn_cursor *cur, char text[CAIRN_HWPMC_TEXT_SIZE + 1])
{
	struct cairn_span span = cairn_cursor_text(cur, CAIRN_HWPMC_TEXT_SIZE);
	memcpy(text, span.text, span.length);
	text[span.length] = '\0';
}

static struct cairn_error *read_file_header(struct cairn_source *source, struct cairn_hwpmc_log *log)
{
	static const struct {
		const char *name;
		unsigned width; // 0 where it is in doubt: kernels for powerpc64 have written 32-bit addresses
	} arches[] = { { NULL }, { "x86_64", 8 }, { "aarch64", 8 }, { "ppc64" }, { "riscv64", 8 }, { "arm", 4 } };
	enum {
		HEAD_SIZE = 8
	};
	struct cairn_cursor cur;
	CAIRN_TRY(peek_at(source, log, 0, HEAD_SIZE, &cur));
	cairn_cursor_u32(&cur);
	uint16_t version = cairn_cursor_u16(&cur), arch = cairn_cursor_u16(&cur);
	if (version)
		return cairn_error_at(4, "version %u of the `pmc record` header is newer than this cairn", version);
	if (arch < CAIRN_COUNT(arches)) {
		log->arch = arches[arch].name;
		log->width = arches[arch].width;
	}
	for (log->first_record = HEAD_SIZE; log->first_record < LOOK_AHEAD;) {
		CAIRN_TRY(peek_at(source, log, log->first_record, HEAD_SIZE, &cur));
		uint8_t type = cairn_cursor_u8(&cur);
		cairn_cursor_u8(&cur);
		uint16_t size = cairn_cursor_u16(&cur);
		if (cur.overrun)
			break;
		log->first_record += HEAD_SIZE;
		if (type == BLOCK_END)
			return NULL;
		if (type == BLOCK_SYSTEM) {
			CAIRN_TRY(peek_at(source, log, log->first_record, size, &cur));
			read_text(&cur, log->cpu_model);
			read_text(&cur, log->release);
			read_text(&cur, log->kernel_build_id);
		}
		log->first_record += size;
	}
	return cairn_error_at(log->first_record, "the `pmc record` header does not end");
}

static struct cairn_error *choose_layout(struct cairn_hwpmc_log *log)
{
	uint32_t major = log->version >> 24;
	bool is_old = log->layout == CAIRN_HWPMC_V3;
	if (is_old ? major == 2 || major == 3 : major == 9 || major == 10) {
		log->layout = major == 9 ? CAIRN_HWPMC_V9 : log->layout;
		return NULL;
	}
	return cairn_error_at(log->first_record, "hwpmc log version %" PRIu32 " %s; cairn reads versions 3, 9 and 10",
			      major,
			      major > 10               ? "is newer than this cairn"
			      : major > 3 && major < 9 ? "existed only while FreeBSD 12 was in development"
						       : "does not go with these record headers");
}

/* The date is the kernel's own timespec, and so in its own byte order and sizes. */
static int64_t read_date(struct cairn_cursor *cur, unsigned width)
{
	uint64_t seconds = cur->size == I386_INITIALIZE_SIZE ? cairn_cursor_u32(cur) : cairn_cursor_u64(cur);
	uint64_t nanoseconds = width == 8 ? cairn_cursor_u64(cur) : cairn_cursor_u32(cur);
	if (seconds > UINT32_MAX)
		return 0;
	return (int64_t)(seconds * CAIRN_NS_PER_SECOND + (nanoseconds < CAIRN_NS_PER_SECOND ? nanoseconds : 0));
}

/* A cursor on the record at @offset; it has overrun if the record is not whole. */
static struct cairn_error *peek_record(struct cairn_source *source, const struct cairn_hwpmc_log *log, size_t offset,
				       struct cairn_cursor *cur)
{
	size_t length;
	CAIRN_TRY(peek_at(source, log, offset, sizeof(uint32_t), cur));
	if (cur->overrun)
		return NULL;
	CAIRN_TRY(cairn_hwpmc_length(log, cur->data, offset, &length));
	return peek_at(source, log, offset, length, cur);
}

/* The width of addresses if this record shows it, else 0. */
static unsigned width_shown(const struct cairn_hwpmc_log *log, struct cairn_cursor cur)
{
	bool is_old = log->layout == CAIRN_HWPMC_V3;
	uint32_t type = cairn_cursor_u32(&cur) >> 16 & 0xff;
	cur.offset = cairn_hwpmc_header_size(log);
	int32_t pid = (int32_t)cairn_cursor_u32(&cur);
	cairn_cursor_take(&cur, is_old ? 0 : 4);
	if (type == CAIRN_HWPMC_CALLCHAIN)
		return cur.size % 8 ? 4 : 0;
	if (type == CAIRN_HWPMC_MAP_OUT)
		return cairn_cursor_left(&cur) < 16 ? 4 : 8;
	if (type != CAIRN_HWPMC_MAP_IN)
		return 0;
	// A letter of the path, or the top byte of a 64-bit address: zero in a process, and not ASCII in the kernel.
	uint8_t top = cairn_hwpmc_u64(&cur) >> 56;
	return !cairn_cursor_left(&cur) || cur.overrun || (top && (pid != -1 || top < 0x80)) ? 4 : 8;
}

/* The log never states the width, but its first mapping gives it away. */
static struct cairn_error *find_width(struct cairn_source *source, struct cairn_hwpmc_log *log)
{
	struct cairn_cursor cur = { 0 };
	for (size_t at = log->first_record; !log->width && at < log->first_record + LOOK_AHEAD; at += cur.size) {
		CAIRN_TRY(peek_record(source, log, at, &cur));
		if (cur.overrun)
			break;
		log->width = width_shown(log, cur);
	}
	log->width_is_guess = !log->width;
	log->width = log->width ? log->width : 8;
	return NULL;
}

static struct cairn_error *read_initialize(struct cairn_source *source, struct cairn_hwpmc_log *log)
{
	struct cairn_cursor cur;
	CAIRN_TRY(peek_at(source, log, log->first_record, sizeof(uint32_t), &cur));
	uint32_t word = cairn_cursor_u32(&cur);
	if (!starts_log(word))
		return cairn_error_at(log->first_record, "no hwpmc log follows the `pmc record` header");
	bool is_old = word >> 16 == FIRST_WORD_V3;
	log->layout = is_old ? CAIRN_HWPMC_V3 : CAIRN_HWPMC_V10;
	CAIRN_TRY(peek_record(source, log, log->first_record, &cur));
	cairn_cursor_u32(&cur);
	uint32_t seconds = cairn_cursor_u32(&cur);
	if (is_old)
		cairn_cursor_u32(&cur);
	log->first_timestamp = is_old ? seconds : cairn_cursor_u64(&cur);
	log->version = cairn_cursor_u32(&cur);
	log->cpu_type = cairn_cursor_u32(&cur);
	if (cur.overrun)
		return cairn_error_at(log->first_record, "the hwpmc log ends inside its first record");
	CAIRN_TRY(choose_layout(log));
	if (!log->width && (log->cpu_type >> 8 == 5 || cur.size == I386_INITIALIZE_SIZE))
		log->width = 4; // ARMv7 or i386
	else if (!log->width && log->cpu_type >> 8 == 6)
		log->width = 8; // ARMv8
	size_t fields_read = cur.offset;
	CAIRN_TRY(find_width(source, log));

	if (is_old) {
		log->frequency = 1;
		log->start_unix_ns = seconds * CAIRN_NS_PER_SECOND;
		return NULL;
	}
	CAIRN_TRY(peek_record(source, log, log->first_record, &cur)); // looking ahead may have moved the bytes
	cur.offset = fields_read;
	log->frequency = cairn_hwpmc_u64(&cur);
	log->start_unix_ns = read_date(&cur, log->width);
	if (cairn_cursor_left(&cur) >= CAIRN_HWPMC_TEXT_SIZE) {
		cur.offset = cur.size == I386_INITIALIZE_SIZE ? cur.offset : fields_read + 3 * sizeof(uint64_t);
		cur.offset = CAIRN_MIN(cur.offset, cur.size);
		read_text(&cur, log->cpu_id);
	}
	return NULL;
}

struct cairn_error *cairn_hwpmc_open(struct cairn_source *source, struct cairn_hwpmc_log *log)
{
	const uint8_t *head;
	size_t size;
	CAIRN_TRY(cairn_source_peek(source, 2 * sizeof(uint32_t), &head, &size));
	if (!cairn_hwpmc_detect(head, size))
		return cairn_error_at(0, "not a hwpmc log");
	*log = (struct cairn_hwpmc_log){ .big_endian = !starts_file(first_word(head, size, false)) };
	if (first_word(head, size, log->big_endian) == FILE_MAGIC)
		CAIRN_TRY(read_file_header(source, log));
	return read_initialize(source, log);
}
