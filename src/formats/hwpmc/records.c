/* Framing and decoding single records. */
#include <inttypes.h>

#include "formats/hwpmc/log.h"

#define MAGIC 0xee
#define PROCESS_NAME_SIZE 20

/*
 * The fields after a record's header, in each layout; NULL where the layout has no such record.
 *   32 bits: p pid, k child, t thread, c counter, e event, f flags, w value, _ unused
 *   v 64-bit value, a and b addresses, n name of a process or thread, s text to the end
 */
static const char *const fields[CAIRN_HWPMC_UNKNOWN][3] = {
	[CAIRN_HWPMC_CLOSELOG] = { "", "", "" },
	[CAIRN_HWPMC_DROPNOTIFY] = { "", "", "" },
	[CAIRN_HWPMC_INITIALIZE] = { "", "", "" }, // cairn_hwpmc_open() has read them
	[CAIRN_HWPMC_PCSAMPLE] = { "pacf", NULL, NULL },
	[CAIRN_HWPMC_ALLOCATE] = { "cef", "cef_v", "cef_v" },
	[CAIRN_HWPMC_ATTACH] = { "cps", "cps", "cps" },
	[CAIRN_HWPMC_DETACH] = { "cp", "cp", "cp" },
	[CAIRN_HWPMC_PROCCSW] = { "cvp", "vcpt", "vcpt" },
	[CAIRN_HWPMC_PROCEXEC] = { "pacs", "pcas", "pcabs" },
	[CAIRN_HWPMC_PROCEXIT] = { "cvp", "cpv", "cpv" },
	[CAIRN_HWPMC_PROCFORK] = { "pk", "pk", "pk" },
	[CAIRN_HWPMC_SYSEXIT] = { "p", "p", "p" },
	[CAIRN_HWPMC_USERDATA] = { "w", "w", "w" },
	[CAIRN_HWPMC_MAP_IN] = { "pas", "pfas", "pfas" },
	[CAIRN_HWPMC_MAP_OUT] = { "pab", "p_ab", "p_ab" },
	[CAIRN_HWPMC_CALLCHAIN] = { "", "", "" }, // see read_sample()
	[CAIRN_HWPMC_ALLOCATE_SOFTWARE] = { "cefs", "cef_vs", "cef_vs" },
	[CAIRN_HWPMC_THR_CREATE] = { NULL, "tpf_n", "tpf_n" },
	[CAIRN_HWPMC_THR_EXIT] = { NULL, "t", "t" },
	[CAIRN_HWPMC_PROC_CREATE] = { NULL, "pfn", "pfn" },
};

static enum cairn_hwpmc_type type_of(const struct cairn_hwpmc_log *log, uint32_t word)
{
	uint32_t type = word >> 16 & 0xff;
	if (log->layout == CAIRN_HWPMC_V3 && type < CAIRN_HWPMC_PCSAMPLE)
		type = type < CAIRN_HWPMC_INITIALIZE ? type + 1 : CAIRN_HWPMC_UNKNOWN;
	return type < CAIRN_HWPMC_UNKNOWN && fields[type][log->layout] ? type : CAIRN_HWPMC_UNKNOWN;
}

struct cairn_error *cairn_hwpmc_length(const struct cairn_hwpmc_log *log, const uint8_t *bytes, uint64_t offset,
				       size_t *length)
{
	struct cairn_cursor cur = { .data = bytes, .size = sizeof(uint32_t), .big_endian = log->big_endian };
	uint32_t word = cairn_cursor_u32(&cur);
	*length = word & 0xffff;
	bool is_record = word >> 24 == MAGIC && *length % 4 == 0 && *length >= cairn_hwpmc_header_size(log);
	if (CAIRN_LIKELY(is_record && (type_of(log, word) != CAIRN_HWPMC_INITIALIZE || offset == log->first_record)))
		return NULL;
	if (is_record || cairn_hwpmc_detect(bytes, cur.size))
		return cairn_error_at(offset, "another hwpmc log starts here; name each log as a file of its own");
	return cairn_error_at(offset, "no hwpmc record starts here; `head -c %" PRIu64 "` keeps the undamaged part",
			      offset);
}

static void read_field(const struct cairn_hwpmc_log *log, char field, struct cairn_cursor *cur,
		       struct cairn_hwpmc_record *record)
{
	switch (field) {
	case 'p':
		record->pid = (int32_t)cairn_cursor_u32(cur);
		break;
	case 'k':
		record->child = (int32_t)cairn_cursor_u32(cur);
		break;
	case 't':
		record->tid = (int32_t)cairn_cursor_u32(cur);
		break;
	case 'c':
		record->counter = cairn_cursor_u32(cur);
		break;
	case 'e':
		record->event = cairn_cursor_u32(cur);
		break;
	case 'f':
		record->flags = cairn_cursor_u32(cur);
		break;
	case 'w':
		record->value = cairn_cursor_u32(cur);
		break;
	case 'v':
		record->value = cairn_hwpmc_u64(cur);
		break;
	case 'a':
		record->first = cairn_hwpmc_address(log, cur);
		break;
	case 'b':
		record->second = cairn_hwpmc_address(log, cur);
		break;
	case 'n':
		record->text = cairn_cursor_text(cur, PROCESS_NAME_SIZE);
		break;
	case 's':
		record->text = cairn_cursor_text(cur, cairn_cursor_left(cur));
		break;
	default:
		cairn_cursor_u32(cur);
	}
}

/* @cur has read the fields of @record, which began at @body. */
static void settle_variants(const struct cairn_hwpmc_log *log, struct cairn_cursor cur, size_t body,
			    struct cairn_hwpmc_record *record)
{
	if (record->type == CAIRN_HWPMC_PCSAMPLE) {
		cur.offset = body + sizeof(record->pid);
		record->type = CAIRN_HWPMC_CALLCHAIN;
		record->words = cairn_cursor_part(&cur, log->width);
		uint32_t cpu = record->counter >> 24 == 0xff ? UINT16_MAX : record->counter >> 24;
		record->flags = cpu << 16 | (record->flags ? CAIRN_HWPMC_USER_MODE : 0);
	} else if (record->type == CAIRN_HWPMC_ALLOCATE_SOFTWARE && record->value >> 32) {
		// FreeBSD's header declares the name where its kernel has so far written the rate.
		cur.offset = body + 4 * sizeof(uint32_t);
		record->value = 0;
		record->text = cairn_cursor_text(&cur, cairn_cursor_left(&cur));
	}
}

/* Nearly every record is a sample, so these do not go through the table. False if it is too short. */
static bool read_sample(const struct cairn_hwpmc_log *log, struct cairn_cursor cur, struct cairn_hwpmc_record *record)
{
	record->pid = (int32_t)cairn_cursor_u32(&cur);
	if (log->layout != CAIRN_HWPMC_V3)
		record->tid = (int32_t)cairn_cursor_u32(&cur);
	record->counter = cairn_cursor_u32(&cur);
	record->flags = cairn_cursor_u32(&cur);
	record->words.data = cur.data + cur.offset;
	record->words.size = cairn_cursor_left(&cur);
	record->words.big_endian = cur.big_endian;
	return !cur.overrun;
}

static __attribute__((noinline)) bool read_other(const struct cairn_hwpmc_log *log, const uint8_t *bytes, size_t length,
						 struct cairn_hwpmc_record *record)
{
	if (record->type == CAIRN_HWPMC_UNKNOWN)
		return true;
	size_t body = cairn_hwpmc_header_size(log);
	struct cairn_cursor cur = { bytes, length, body, log->big_endian };
	for (const char *field = fields[record->type][log->layout]; *field; field++)
		read_field(log, *field, &cur, record);
	if (!cur.overrun)
		settle_variants(log, cur, body, record);
	return !cur.overrun;
}

struct cairn_error *cairn_hwpmc_decode(const struct cairn_hwpmc_log *log, const uint8_t *bytes, size_t length,
				       uint64_t offset, struct cairn_hwpmc_record *record)
{
	static const struct cairn_hwpmc_record empty = { .text = { "", 0 } };
	*record = empty;
	struct cairn_cursor cur = { .data = bytes, .size = length, .big_endian = log->big_endian };
	uint32_t word = cairn_cursor_u32(&cur);
	record->type = type_of(log, word);
	record->stored_type = word >> 16 & 0xff;
	record->timestamp = cairn_cursor_u32(&cur);
	if (log->layout == CAIRN_HWPMC_V3)
		cairn_cursor_u32(&cur); // nanoseconds, without their top bits
	else
		record->timestamp = cairn_cursor_u64(&cur);
	if (record->type == CAIRN_HWPMC_CALLCHAIN ? read_sample(log, cur, record)
						  : read_other(log, bytes, length, record))
		return NULL;
	return cairn_error_at(offset, "a hwpmc record of type %" PRIu32 " has only %zu bytes", record->stored_type,
			      length);
}

struct cairn_error *cairn_hwpmc_each(const struct cairn_hwpmc_log *log, struct cairn_source *source,
				     const struct cairn_hwpmc_visitor *visitor, bool *cut_short)
{
	const uint8_t *bytes;
	size_t available, length;
	CAIRN_TRY(cairn_source_peek(source, log->first_record, &bytes, &available));
	for (length = log->first_record;;) {
		cairn_source_consume(source, length);
		uint64_t offset = cairn_source_offset(source);
		length = sizeof(uint32_t);
		CAIRN_TRY(cairn_source_peek(source, length, &bytes, &available));
		if (available >= length)
			CAIRN_TRY(cairn_hwpmc_length(log, bytes, offset, &length));
		if (available < length)
			CAIRN_TRY(cairn_source_peek(source, length, &bytes, &available));
		if (available < length)
			break;
		struct cairn_hwpmc_record record;
		CAIRN_TRY(cairn_hwpmc_decode(log, bytes, length, offset, &record));
		CAIRN_TRY(visitor->visit(visitor->context, &record));
	}
	*cut_short = available != 0;
	return NULL;
}
