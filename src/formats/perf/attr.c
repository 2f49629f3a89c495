#include "formats/perf/attr.h"

#include <inttypes.h>

#include "base/bounds.h"

#define ATTR_SIZE_USED 112
#define SMALLEST_ATTR_SIZE 64

/* The flags are C bit-fields, which a big-endian compiler fills from the top bit of each byte. */
static uint64_t read_flags(struct cairn_cursor *cur)
{
	uint64_t flags = 0;
	for (unsigned byte = 0; byte < 8; byte++) {
		uint8_t bits = cairn_cursor_u8(cur);
		for (unsigned bit = 0; bit < 8; bit++)
			flags |= (uint64_t)(bits >> (cur->big_endian ? 7 - bit : bit) & 1) << (8 * byte + bit);
	}
	return flags;
}

struct cairn_error *cairn_perf_attrs_add(struct cairn_perf_attrs *attrs, struct cairn_cursor bytes)
{
	size_t size = cairn_cursor_left(&bytes);
	if (size < SMALLEST_ATTR_SIZE)
		return cairn_error_new(CAIRN_ERROR_DATA, "an event's description has only %zu bytes", size);
	if (attrs->list.count == CAIRN_MAX_EVENTS)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than %d events", CAIRN_MAX_EVENTS);
	uint8_t padded[ATTR_SIZE_USED] = { 0 };
	memcpy(padded, bytes.data + bytes.offset, CAIRN_MIN(size, sizeof(padded)));
	struct cairn_cursor cur = { .data = padded, .size = sizeof(padded), .big_endian = bytes.big_endian };

	struct cairn_perf_attr attr = { .event = CAIRN_NONE };
	attr.type = cairn_cursor_u32(&cur);
	attr.size = cairn_cursor_u32(&cur);
	if (attr.size >= SMALLEST_ATTR_SIZE && attr.size < sizeof(padded))
		memset(padded + attr.size, 0, sizeof(padded) - attr.size);
	attr.config = cairn_cursor_u64(&cur);
	attr.period = cairn_cursor_u64(&cur);
	attr.fields = cairn_cursor_u64(&cur);
	attr.read_fields = cairn_cursor_u64(&cur);
	attr.flags = read_flags(&cur);
	cairn_cursor_take(&cur, 24); // wake-up threshold, breakpoint
	attr.branch_fields = cairn_cursor_u64(&cur);
	attr.user_registers = cairn_cursor_u64(&cur);
	cairn_cursor_take(&cur, 4); // size of the stack copy
	attr.clock = (int32_t)cairn_cursor_u32(&cur);
	cairn_cursor_take(&cur, 12); // interrupt registers, AUX watermark
	attr.max_stack = cairn_cursor_u16(&cur);
	return cairn_vec_push(&attrs->list, attr);
}

struct cairn_error *cairn_perf_attrs_add_ids(struct cairn_perf_attrs *attrs, size_t index, struct cairn_cursor ids)
{
	while (cairn_cursor_left(&ids) >= 8)
		CAIRN_TRY(cairn_map_put(&attrs->by_id, cairn_cursor_u64(&ids), (uint32_t)index));
	return NULL;
}

struct cairn_error *cairn_perf_attr_set_name(struct cairn_perf_attr *attr, struct cairn_span name)
{
	if (!name.length)
		return NULL;
	free(attr->name);
	attr->name = strndup(name.text, name.length);
	return attr->name ? NULL : cairn_error_no_memory();
}

static void add_generic_name(const struct cairn_perf_attr *attr, struct cairn_text *name)
{
	static const char *const hardware[] = {
		"cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
		"branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
		"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
	};
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node" };
	static const char *const accesses[][2] = { { "loads", "load-misses" },
						   { "stores", "store-misses" },
						   { "prefetches", "prefetch-misses" } };
	uint32_t config = (uint32_t)attr->config; // a hybrid CPU's core type is in the upper half
	uint8_t cache = config, access = config >> 8, missed = config >> 16;
	if (attr->type == CAIRN_PERF_HARDWARE && config < CAIRN_COUNT(hardware))
		cairn_text_printf(name, "%s", hardware[config]);
	else if (attr->type == CAIRN_PERF_SOFTWARE && config < CAIRN_COUNT(software))
		cairn_text_printf(name, "%s", software[config]);
	else if (attr->type == CAIRN_PERF_CACHE && cache < CAIRN_COUNT(caches) && access < 3 && missed < 2)
		cairn_text_printf(name, "%s-%s", caches[cache], accesses[access][missed]);
	else if (attr->type == CAIRN_PERF_TRACEPOINT)
		cairn_text_printf(name, "tracepoint-%" PRIu64, attr->config);
	else
		cairn_text_printf(name, "raw-%" PRIu32 "-0x%" PRIx64, attr->type, attr->config);
}

void cairn_perf_attr_name(const struct cairn_perf_attr *attr, struct cairn_text *name)
{
	if (attr->name) {
		cairn_text_printf(name, "%s", attr->name);
		return;
	}
	add_generic_name(attr, name);
	uint64_t flags = attr->flags;
	int precise = (int)(flags >> CAIRN_PERF_PRECISE_SHIFT & 3);
	bool modes = flags & (CAIRN_PERF_EXCLUDE_KERNEL | CAIRN_PERF_EXCLUDE_USER | CAIRN_PERF_EXCLUDE_HYPERVISOR);
	// perf leaves out the host and guest letters where its own syntax implies them.
	bool machines = (flags & CAIRN_PERF_EXCLUDE_HOST) || !!(flags & CAIRN_PERF_EXCLUDE_GUEST) == (modes || precise);
	cairn_text_printf(name, "%s%s%s%s%.*s%s%s", modes || precise || machines ? ":" : "",
			  modes && !(flags & CAIRN_PERF_EXCLUDE_KERNEL) ? "k" : "",
			  modes && !(flags & CAIRN_PERF_EXCLUDE_USER) ? "u" : "",
			  modes && !(flags & CAIRN_PERF_EXCLUDE_HYPERVISOR) ? "h" : "", precise, "ppp",
			  machines && !(flags & CAIRN_PERF_EXCLUDE_HOST) ? "H" : "",
			  machines && !(flags & CAIRN_PERF_EXCLUDE_GUEST) ? "G" : "");
}

bool cairn_perf_attr_is_clock(const struct cairn_perf_attr *attr)
{
	return attr->type == CAIRN_PERF_SOFTWARE && attr->config <= 1;
}

struct cairn_perf_attr *cairn_perf_attr_by_id(const struct cairn_perf_attrs *attrs, uint64_t id)
{
	uint32_t index = attrs->list.count == 1 || !id ? 0 : cairn_map_get(&attrs->by_id, id);
	return index < attrs->list.count ? &attrs->list.items[index] : NULL;
}

/* The size of those of the 8-byte fields in @wanted that @attr has. */
static size_t size_of(const struct cairn_perf_attr *attr, uint64_t wanted)
{
	return 8 * (size_t)__builtin_popcountll(attr->fields & wanted);
}

static uint64_t word_from_start(struct cairn_cursor body, size_t distance)
{
	cairn_cursor_take(&body, distance);
	return cairn_cursor_u64(&body);
}

static uint64_t word_from_end(struct cairn_cursor body, size_t distance)
{
	return word_from_start(body, cairn_cursor_left(&body) - distance);
}

struct cairn_perf_attr *cairn_perf_attr_of(const struct cairn_perf_attrs *attrs, const struct cairn_perf_record *record)
{
	struct cairn_perf_attr *first = attrs->list.items;
	bool is_sample = record->type == CAIRN_PERF_SAMPLE;
	if (attrs->list.count <= 1 || !(first->fields & (CAIRN_PERF_IDENTIFIER | CAIRN_PERF_ID)) ||
	    !(is_sample || (first->flags & CAIRN_PERF_SAMPLE_ID_ALL)))
		return attrs->list.count ? first : NULL;

	size_t before = 0, after = 0;
	if (!(first->fields & CAIRN_PERF_IDENTIFIER)) {
		before = size_of(first, CAIRN_PERF_IP | CAIRN_PERF_TID | CAIRN_PERF_TIME | CAIRN_PERF_ADDR);
		after = size_of(first, CAIRN_PERF_STREAM_ID | CAIRN_PERF_CPU);
	}
	uint64_t id = is_sample ? word_from_start(record->body, before) : word_from_end(record->body, after + 8);
	return cairn_perf_attr_by_id(attrs, id);
}

#define TRAILER_FROM_TIME \
	(CAIRN_PERF_TIME | CAIRN_PERF_ID | CAIRN_PERF_STREAM_ID | CAIRN_PERF_CPU | CAIRN_PERF_IDENTIFIER)

uint64_t cairn_perf_record_time(const struct cairn_perf_attrs *attrs, const struct cairn_perf_record *record)
{
	const struct cairn_perf_attr *attr = cairn_perf_attr_of(attrs, record);
	// Unless every record has a time, only file order is right.
	if (!attr || !(attr->fields & CAIRN_PERF_TIME) || !(attr->flags & CAIRN_PERF_SAMPLE_ID_ALL))
		return 0;
	uint64_t time = record->type == CAIRN_PERF_SAMPLE
				? word_from_start(record->body,
						  size_of(attr, CAIRN_PERF_IDENTIFIER | CAIRN_PERF_IP | CAIRN_PERF_TID))
				: word_from_end(record->body, size_of(attr, TRAILER_FROM_TIME));
	return time == UINT64_MAX ? 0 : time;
}

void cairn_perf_attrs_clear(struct cairn_perf_attrs *attrs)
{
	CAIRN_VEC_EACH(attr, &attrs->list)
		free(attr->name);
	cairn_vec_clear(&attrs->list);
	cairn_map_clear(&attrs->by_id);
}
