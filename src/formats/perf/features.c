#include "formats/perf/features.h"

#include <inttypes.h>

enum feature {
	TRACING_DATA = 1,
	BUILD_IDS = 2,
	HOST = 3,
	RELEASE = 4,
	ARCH = 6,
	CPU = 8,
	COMMAND = 11,
	EVENTS = 12,
	CLOCK = 29,
};

#define UPDATE_NAME 2

bool cairn_perf_uses_feature(uint64_t feature)
{
	const uint64_t used = 1 << TRACING_DATA | 1 << BUILD_IDS | 1 << HOST | 1 << RELEASE | 1 << ARCH | 1 << CPU |
			      1 << COMMAND | 1 << EVENTS | 1 << CLOCK;
	return feature < 64 && (used >> feature & 1);
}

static struct cairn_span read_string(struct cairn_cursor *cur)
{
	return cairn_cursor_text(cur, cairn_cursor_u32(cur));
}

/* A fact made of @count strings, joined by spaces. */
static struct cairn_error *read_fact(struct cairn_profile *profile, const char *key, struct cairn_cursor *cur,
				     uint32_t count)
{
	CAIRN_SCOPED(cairn_text) value = { 0 };
	for (uint32_t i = 0; i < count && !cur->overrun; i++) {
		struct cairn_span word = read_string(cur);
		cairn_text_add(&value, " ", i > 0);
		cairn_text_add(&value, word.text, word.length);
	}
	CAIRN_TRY(cairn_text_error(&value));
	cairn_text_truncate(&value, UINT16_MAX);
	return cairn_profile_set_fact(profile, key, cairn_text_get(&value));
}

static struct cairn_error *read_build_id(struct cairn_perf_decoder *decoder, uint16_t misc, struct cairn_cursor *entry)
{
	cairn_cursor_u32(entry); // pid
	const uint8_t *id = cairn_cursor_take(entry, CAIRN_PERF_BUILD_ID_SIZE + 4);
	struct cairn_span path = cairn_cursor_text(entry, cairn_cursor_left(entry));
	unsigned mode = misc & CAIRN_PERF_MODE_MASK;
	if (!id || mode > CAIRN_PERF_MODE_USER)
		return NULL;
	size_t size = misc & CAIRN_PERF_MISC_BUILD_ID_SIZE ? id[CAIRN_PERF_BUILD_ID_SIZE] : CAIRN_PERF_BUILD_ID_SIZE;
	return cairn_perf_add_build_id(decoder, path, mode == CAIRN_PERF_MODE_KERNEL, id, size);
}

static struct cairn_error *read_build_ids(struct cairn_perf_decoder *decoder, struct cairn_cursor *cur)
{
	while (cairn_cursor_left(cur) && !cur->overrun) {
		cairn_cursor_u32(cur); // type
		uint16_t misc = cairn_cursor_u16(cur);
		struct cairn_cursor entry = cairn_cursor_part(cur, (uint64_t)cairn_cursor_u16(cur) - 8);
		CAIRN_TRY(read_build_id(decoder, misc, &entry));
	}
	return NULL;
}

static struct cairn_error *read_event_names(struct cairn_perf_attrs *attrs, struct cairn_cursor *cur)
{
	uint32_t count = cairn_cursor_u32(cur), attr_size = cairn_cursor_u32(cur);
	for (uint32_t i = 0; i < count && i < attrs->list.count; i++) {
		cairn_cursor_take(cur, attr_size);
		uint32_t id_count = cairn_cursor_u32(cur);
		CAIRN_TRY(cairn_perf_attr_set_name(&attrs->list.items[i], read_string(cur)));
		cairn_cursor_take_array(cur, id_count, 8);
	}
	return NULL;
}

static void read_clock(struct cairn_profile *profile, struct cairn_cursor *cur)
{
	cairn_cursor_take(cur, 8); // version, clock id
	profile->start_unix_ns = (int64_t)(cairn_cursor_u64(cur) & INT64_MAX);
	profile->start_time = cairn_cursor_u64(cur);
}

static struct cairn_error *read_content(struct cairn_perf_decoder *decoder, uint64_t feature, struct cairn_cursor *cur)
{
	struct cairn_profile *profile = decoder->profile;
	switch (feature) {
	case TRACING_DATA:
		return cairn_perf_read_tracing_data(decoder, *cur);
	case BUILD_IDS:
		return read_build_ids(decoder, cur);
	case HOST:
		return read_fact(profile, CAIRN_FACT_HOST, cur, 1);
	case RELEASE:
		return read_fact(profile, CAIRN_FACT_KERNEL, cur, 1);
	case ARCH:
		return read_fact(profile, CAIRN_FACT_ARCH, cur, 1);
	case CPU:
		return read_fact(profile, CAIRN_FACT_CPU, cur, 1);
	case COMMAND:
		return read_fact(profile, CAIRN_FACT_COMMAND, cur, cairn_cursor_u32(cur));
	case EVENTS:
		return read_event_names(&decoder->attrs, cur);
	case CLOCK:
		read_clock(profile, cur);
		return NULL;
	default:
		return NULL;
	}
}

struct cairn_error *cairn_perf_read_feature(struct cairn_perf_decoder *decoder, uint64_t feature,
					    struct cairn_cursor content)
{
	if (!cairn_cursor_left(&content))
		return NULL;
	CAIRN_TRY(read_content(decoder, feature, &content));
	if (content.overrun)
		return cairn_error_new(CAIRN_ERROR_DATA, "feature section %" PRIu64 " is too short for its fields",
				       feature);
	return NULL;
}

/* The table does not give an event's type, so the first attr with this config and no name takes it. */
struct cairn_error *cairn_perf_read_event_type(struct cairn_perf_decoder *decoder, struct cairn_cursor entry)
{
	uint64_t config = cairn_cursor_u64(&entry);
	CAIRN_VEC_EACH(attr, &decoder->attrs.list)
		if (attr->config == config && !attr->name)
			return cairn_perf_attr_set_name(attr, cairn_cursor_text(&entry, cairn_cursor_left(&entry)));
	return NULL;
}

static struct cairn_error *read_attr_record(struct cairn_perf_attrs *attrs, struct cairn_cursor body)
{
	struct cairn_cursor head = body;
	cairn_cursor_u32(&head); // type
	uint32_t size = cairn_cursor_u32(&head);
	CAIRN_TRY(cairn_perf_attrs_add(attrs, cairn_cursor_part(&body, size)));
	return cairn_perf_attrs_add_ids(attrs, attrs->list.count - 1, body);
}

static struct cairn_error *read_update(struct cairn_perf_attrs *attrs, struct cairn_cursor body)
{
	uint64_t kind = cairn_cursor_u64(&body);
	struct cairn_perf_attr *attr = cairn_perf_attr_by_id(attrs, cairn_cursor_u64(&body));
	if (kind != UPDATE_NAME || !attr)
		return NULL;
	return cairn_perf_attr_set_name(attr, cairn_cursor_text(&body, cairn_cursor_left(&body)));
}

struct cairn_error *cairn_perf_read_header_record(struct cairn_perf_decoder *decoder,
						  const struct cairn_perf_record *record)
{
	struct cairn_cursor body = record->body;
	switch (record->type) {
	case CAIRN_PERF_HEADER_ATTR:
		return read_attr_record(&decoder->attrs, body);
	case CAIRN_PERF_HEADER_EVENT_TYPE:
		return cairn_perf_read_event_type(decoder, body);
	case CAIRN_PERF_HEADER_BUILD_ID:
		return read_build_id(decoder, record->misc, &body);
	case CAIRN_PERF_EVENT_UPDATE:
		return read_update(&decoder->attrs, body);
	case CAIRN_PERF_HEADER_FEATURE: {
		uint64_t feature = cairn_cursor_u64(&body);
		return cairn_perf_read_feature(decoder, feature, body);
	}
	default:
		return NULL;
	}
}
