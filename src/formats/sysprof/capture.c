#include "formats/sysprof/capture.h"

#include <time.h>

#include "base/text.h"

#define VERSION 1
#define FILE_HEADER_SIZE 256
#define DATE_SIZE 64
#define FRAME_HEADER_SIZE 24
#define METADATA_KEY_SIZE 40

struct cairn_sysprof_frame cairn_sysprof_frame_at(const struct cairn_sysprof_capture *capture, size_t offset)
{
	struct cairn_cursor cur = { capture->bytes.items, capture->bytes.count, offset, capture->big_endian };
	struct cairn_sysprof_frame frame = { .offset = offset };
	size_t length = cairn_cursor_u16(&cur);
	int16_t cpu = (int16_t)cairn_cursor_u16(&cur);
	frame.cpu = cpu < 0 ? CAIRN_NO_CPU : cpu;
	frame.pid = (int32_t)cairn_cursor_u32(&cur);
	int64_t time = (int64_t)cairn_cursor_u64(&cur);
	frame.time = CAIRN_MAX(time, 0);
	frame.type = cairn_cursor_u8(&cur);
	cairn_cursor_take(&cur, offset + FRAME_HEADER_SIZE - cur.offset);
	frame.body = cairn_cursor_part(&cur, length - FRAME_HEADER_SIZE); // too short a length wraps, and overruns
	return frame;
}

struct cairn_error *cairn_sysprof_check(const struct cairn_sysprof_frame *frame)
{
	if (!frame->body.overrun)
		return NULL;
	return cairn_error_at(frame->offset, "a frame of type %u is too short for what it holds", frame->type);
}

struct cairn_sysprof_stack cairn_sysprof_stack_of(struct cairn_sysprof_frame *frame)
{
	struct cairn_cursor *body = &frame->body;
	struct cairn_sysprof_stack stack = { 0 };
	if (frame->type == CAIRN_SYSPROF_ALLOCATION) {
		cairn_cursor_u64(body); // the block's address
		stack.size = (int64_t)cairn_cursor_u64(body);
		stack.tid = (int32_t)cairn_cursor_u32(body);
	}
	size_t count = cairn_cursor_u16(body);
	cairn_cursor_u16(body);
	if (frame->type == CAIRN_SYSPROF_SAMPLE)
		stack.tid = (int32_t)cairn_cursor_u32(body);
	stack.addresses = cairn_cursor_part(body, count * sizeof(uint64_t));
	return stack;
}

/* An ISO 8601 date in Unix nanoseconds, to the second; 0 if it is not one. */
static int64_t parse_date(struct cairn_span span)
{
	char text[DATE_SIZE + 1] = { 0 };
	memcpy(text, span.text, span.length);
	struct tm fields = { 0 };
	const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
	if (!rest || !strptime(rest + strspn(rest, ".0123456789"), "%z", &fields))
		return 0;
	int64_t zone = fields.tm_gmtoff, date;
	return __builtin_mul_overflow(timegm(&fields) - zone, CAIRN_NS_PER_SECOND, &date) ? 0 : CAIRN_MAX(date, 0);
}

/* Sets *@duration to what the header says, which is negative or 0 if the writer never finished. */
static struct cairn_error *read_header(struct cairn_sysprof_capture *capture, struct cairn_profile *profile,
				       int64_t *duration)
{
	struct cairn_cursor cur = { .data = capture->bytes.items, .size = capture->bytes.count };
	cairn_cursor_take(&cur, strlen(CAIRN_SYSPROF_MAGIC));
	unsigned version = cairn_cursor_u8(&cur);
	if (version != VERSION && !cur.overrun)
		return cairn_error_at(cur.offset - 1, "the capture has version %u, and cairn reads version %d", version,
				      VERSION);
	cur.big_endian = capture->big_endian = !(cairn_cursor_u8(&cur) & 1);
	cairn_cursor_u16(&cur);
	profile->start_unix_ns = parse_date(cairn_cursor_text(&cur, DATE_SIZE));
	int64_t start = (int64_t)cairn_cursor_u64(&cur), end = (int64_t)cairn_cursor_u64(&cur);
	profile->start_time = CAIRN_MAX(start, 0);
	*duration = CAIRN_MAX(end, 0) - (int64_t)profile->start_time;
	return cairn_profile_set_fact(profile, CAIRN_FACT_OS, "Linux");
}

static struct cairn_error *add_overlay(struct cairn_sysprof_capture *capture, struct cairn_sysprof_frame *frame)
{
	struct cairn_cursor *body = &frame->body;
	struct cairn_sysprof_overlay overlay = { .layer = cairn_cursor_u8(body) };
	cairn_cursor_take(body, 3);
	size_t outside_length = cairn_cursor_u16(body), inside_length = cairn_cursor_u16(body);
	overlay.outside = cairn_cursor_text(body, outside_length + 1);
	overlay.inside = cairn_cursor_text(body, inside_length + 1);
	while (overlay.inside.length && overlay.inside.text[overlay.inside.length - 1] == '/')
		overlay.inside.length--;
	overlay.next = cairn_map_get(&capture->first_overlays, (uint32_t)frame->pid);
	CAIRN_TRY(cairn_map_put(&capture->first_overlays, (uint32_t)frame->pid, capture->overlays.count));
	return cairn_vec_push(&capture->overlays, overlay);
}

static struct cairn_error *add_metadata(struct cairn_profile *profile, struct cairn_cursor *body)
{
	struct cairn_span key = cairn_cursor_text(body, METADATA_KEY_SIZE), value = cairn_sysprof_string(body);
	if (!cairn_span_is(key, "uname.machine"))
		return NULL;
	CAIRN_SCOPED(cairn_text) text = { 0 };
	cairn_text_add(&text, value.text, value.length);
	CAIRN_TRY(cairn_text_error(&text));
	return cairn_profile_set_fact(profile, CAIRN_FACT_ARCH, cairn_text_get(&text));
}

static struct cairn_error *note_thread(struct cairn_sysprof_capture *capture, struct cairn_sysprof_frame *frame)
{
	int32_t tid = cairn_sysprof_stack_of(frame).tid;
	if (frame->pid < 0)
		return NULL;
	CAIRN_TRY(cairn_map_put(&capture->thread_owners, (uint32_t)tid, frame->pid));
	return cairn_map_put(&capture->thread_owners, frame->pid, frame->pid);
}

static struct cairn_error *survey_frame(struct cairn_sysprof_capture *capture, struct cairn_profile *profile,
					struct cairn_sysprof_frame *frame)
{
	switch (frame->type) {
	case CAIRN_SYSPROF_JITMAP:
		return cairn_sysprof_add_jitmap(&capture->names, &frame->body);
	case CAIRN_SYSPROF_FILE_CHUNK:
		return cairn_sysprof_add_file_chunk(&capture->names, &frame->body);
	case CAIRN_SYSPROF_OVERLAY:
		return add_overlay(capture, frame);
	case CAIRN_SYSPROF_METADATA:
		return add_metadata(profile, &frame->body);
	case CAIRN_SYSPROF_SAMPLE:
	case CAIRN_SYSPROF_ALLOCATION:
		CAIRN_TRY(note_thread(capture, frame));
		break;
	case CAIRN_SYSPROF_FORK:
		CAIRN_TRY(cairn_map_put(&capture->parents, (uint32_t)frame->pid, 0));
		CAIRN_TRY(cairn_map_put(&capture->children, cairn_cursor_u32(&frame->body), 0));
		break;
	case CAIRN_SYSPROF_MAP:
	case CAIRN_SYSPROF_PROCESS:
		break;
	default:
		return NULL;
	}
	return cairn_vec_push(&capture->timeline, (uint32_t)frame->offset);
}

/* A converted capture has the header of its conversion, so the header's times count only if they span the samples. */
static void settle_times(struct cairn_sysprof_capture *capture, struct cairn_profile *profile, int64_t duration)
{
	uint64_t first = UINT64_MAX, last = 0;
	CAIRN_VEC_EACH(offset, &capture->timeline) {
		struct cairn_sysprof_frame frame = cairn_sysprof_frame_at(capture, *offset);
		if (frame.type == CAIRN_SYSPROF_SAMPLE || frame.type == CAIRN_SYSPROF_ALLOCATION) {
			first = CAIRN_MIN(first, frame.time);
			last = CAIRN_MAX(last, frame.time);
		}
	}
	if (first < profile->start_time)
		profile->start_time = first;
	else if (duration > 0)
		cairn_profile_count(profile, CAIRN_COUNTER_ELAPSED_NS, duration);
	uint64_t span = last > profile->start_time ? last - profile->start_time : 0;
	if (!profile->start_unix_ns ||
	    __builtin_add_overflow(profile->start_unix_ns, span + CAIRN_NS_PER_SECOND, &capture->end_unix_ns))
		capture->end_unix_ns = 0;
}

struct cairn_error *cairn_sysprof_capture_read(struct cairn_sysprof_capture *capture, const struct cairn_import *import)
{
	struct cairn_profile *profile = import->profile;
	int64_t duration = 0;
	CAIRN_TRY(cairn_source_read_all(import->source, &capture->bytes));
	CAIRN_TRY(read_header(capture, profile, &duration));
	size_t offset = FILE_HEADER_SIZE;
	while (offset < capture->bytes.count) {
		struct cairn_sysprof_frame frame = cairn_sysprof_frame_at(capture, offset);
		if (frame.body.overrun)
			break;
		CAIRN_TRY(survey_frame(capture, profile, &frame));
		CAIRN_TRY(cairn_sysprof_check(&frame));
		offset += FRAME_HEADER_SIZE + frame.body.size;
	}
	cairn_profile_count(profile, CAIRN_COUNTER_CUT_SHORT, offset != capture->bytes.count);
	settle_times(capture, profile, duration);
	return cairn_sysprof_finish_names(&capture->names, capture->big_endian);
}

void cairn_sysprof_capture_clear(struct cairn_sysprof_capture *capture)
{
	cairn_vec_clear(&capture->bytes);
	cairn_vec_clear(&capture->timeline);
	cairn_sysprof_names_clear(&capture->names);
	cairn_vec_clear(&capture->overlays);
	cairn_map_clear(&capture->first_overlays);
	cairn_map_clear(&capture->thread_owners);
	cairn_map_clear(&capture->parents);
	cairn_map_clear(&capture->children);
}
