/* perf's tracing data, read only for the names of tracepoints. */
#include "formats/perf/features.h"

#define MAGIC "\x17\x08\x44tracing"

static struct cairn_span read_file(struct cairn_cursor *cur)
{
	return cairn_cursor_text(cur, cairn_cursor_u64(cur));
}

/* A format starts "name: NAME\nID: NUMBER\n", and the number is the attr's config. */
static struct cairn_error *name_tracepoint(struct cairn_perf_attrs *attrs, struct cairn_span system,
					   struct cairn_span format)
{
	char head[512];
	size_t length = CAIRN_MIN(format.length, sizeof(head) - 1);
	memcpy(head, format.text, length);
	head[length] = '\0';
	char *id = strstr(head, "\nID: ");
	if (!id || !cairn_starts_with(head, "name: "))
		return NULL;
	*id = '\0';
	uint64_t config = strtoull(id + strlen("\nID: "), NULL, 10);

	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_text_add(&name, system.text, CAIRN_MIN(system.length, sizeof(head)));
	cairn_text_printf(&name, ":%s", head + strlen("name: "));
	CAIRN_TRY(cairn_text_error(&name));
	CAIRN_VEC_EACH(attr, &attrs->list)
		if (attr->type == CAIRN_PERF_TRACEPOINT && attr->config == config && !attr->name)
			CAIRN_TRY(cairn_perf_attr_set_name(attr,
							   (struct cairn_span){ name.bytes.items, name.bytes.count }));
	return NULL;
}

static struct cairn_error *read_system(struct cairn_perf_attrs *attrs, struct cairn_span system,
				       struct cairn_cursor *cur)
{
	for (uint32_t left = cairn_cursor_u32(cur); left && !cur->overrun; left--)
		CAIRN_TRY(name_tracepoint(attrs, system, read_file(cur)));
	return NULL;
}

struct cairn_error *cairn_perf_read_tracing_data(struct cairn_perf_decoder *decoder, struct cairn_cursor data)
{
	const uint8_t *magic = cairn_cursor_take(&data, strlen(MAGIC));
	if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
		return NULL;
	cairn_cursor_string(&data); // version
	cairn_cursor_take(&data, 6); // byte order, size of a long, size of a page
	for (int header = 0; header < 2; header++) {
		cairn_cursor_string(&data);
		read_file(&data);
	}
	CAIRN_TRY(read_system(&decoder->attrs, (struct cairn_span){ "ftrace", 6 }, &data));
	for (uint32_t left = cairn_cursor_u32(&data); left && !data.overrun; left--) {
		struct cairn_span system = cairn_cursor_string(&data);
		CAIRN_TRY(read_system(&decoder->attrs, system, &data));
	}
	return NULL;
}
