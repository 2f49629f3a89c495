#include "formats/text/lines.h"

#include <inttypes.h>

#include "base/text.h"
#include "formats/text/text.h"

#define MAX_COMPLAINTS 4 // with the count of the rest, as many warnings as views show
#define MAX_QUOTED 60

const char *cairn_foreign_text(const uint8_t *head, size_t size)
{
	struct cairn_span text = { (const char *)head, size };
	if (cairn_span_starts(text, "\xff\xfe") || cairn_span_starts(text, "\xfe\xff"))
		return "this is UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`";
	if (size && memchr(head, '\r', size - 1) && !memchr(head, '\n', size) && !memchr(head, '\0', size))
		return "its lines end in bare carriage returns: convert it with `tr '\\r' '\\n'`";
	return NULL;
}

/* Make the next @length bytes of the window the current line. */
static inline void take_line(struct cairn_lines *lines, size_t length, bool terminated)
{
	struct cairn_span line = { lines->window.text + lines->used, length };
	lines->used += length + terminated;
	lines->place.line++;
	lines->unterminated = !terminated;
	cairn_take_bom(&line);
	while (line.length && (cairn_is_blank(line.text[line.length - 1]) || line.text[line.length - 1] == '\r'))
		line.length--;
	lines->line = line;
}

struct cairn_lines cairn_lines_of_head(const uint8_t *head, size_t size)
{
	struct cairn_span text = { (const char *)head, cairn_foreign_text(head, size) ? 0 : size };
	const char *last_end = size >= CAIRN_DETECT_SIZE ? cairn_span_find_last(text, '\n') : NULL;
	// A line that fills most of the head may be all that there is to judge by.
	if (last_end && (size_t)(last_end - text.text) > size / 2)
		text = cairn_span_between(text.text, last_end + 1);
	return (struct cairn_lines){ .window = text };
}

bool cairn_lines_next_of_head(struct cairn_lines *lines)
{
	while (lines->used < lines->window.length) {
		struct cairn_span rest = cairn_span_after(lines->window, lines->used);
		const char *end = memchr(rest.text, '\n', rest.length);
		take_line(lines, end ? (size_t)(end - rest.text) : rest.length, end);
		if (memchr(lines->line.text, '\0', lines->line.length))
			return false;
		if (lines->line.length && !cairn_is_comment(lines->line))
			return true;
	}
	return false;
}

void cairn_lines_cut_short(struct cairn_lines *lines)
{
	if (!lines->profile->counters[CAIRN_COUNTER_CUT_SHORT])
		cairn_profile_count(lines->profile, CAIRN_COUNTER_CUT_SHORT, 1);
}

struct cairn_error *cairn_lines_complain(struct cairn_lines *lines, struct cairn_place place, const char *problem)
{
	lines->last_rejected = place;
	if (++lines->rejected > MAX_COMPLAINTS)
		return NULL;
	return cairn_profile_warn(lines->profile, "line %" PRIu64 " (byte %" PRIu64 ") %s", place.line, place.offset,
				  problem);
}

struct cairn_error *cairn_lines_reject(struct cairn_lines *lines, const char *expected)
{
	if (lines->unterminated)
		cairn_lines_cut_short(lines);
	struct cairn_span line = cairn_span_trim(lines->line);
	size_t shown = CAIRN_MIN(line.length, MAX_QUOTED);
	while (shown && shown < line.length && (line.text[shown] & 0xc0) == 0x80) // keep a character whole
		shown--;
	CAIRN_SCOPED(cairn_text) problem = { 0 };
	cairn_text_printf(&problem, "is not %s and was left out: correct or remove \"%.*s%s\"", expected, (int)shown,
			  line.text, shown < line.length ? "..." : "");
	CAIRN_TRY(cairn_text_error(&problem));
	return cairn_lines_complain(lines, lines->place, cairn_text_get(&problem));
}

/* Show a window that holds a newline, unless the input ends first. */
static struct cairn_error *refill(struct cairn_lines *lines)
{
	cairn_source_consume(lines->source, lines->used);
	size_t searched = lines->window.length - lines->used;
	lines->used = 0;
	for (;;) {
		const uint8_t *data;
		size_t size;
		CAIRN_TRY(cairn_source_peek(lines->source, searched + 1, &data, &size));
		lines->window = (struct cairn_span){ (const char *)data, size };
		if (size == searched || memchr(data + searched, '\n', size - searched))
			return NULL;
		searched = size;
	}
}

static struct cairn_error *at_line(const struct cairn_lines *lines, struct cairn_error *err)
{
	return cairn_error_wrap(err, "line %" PRIu64 " (byte %" PRIu64 ")", lines->place.line, lines->place.offset);
}

/* Handle the window's whole lines; at the end of the input, the unterminated rest. */
static struct cairn_error *read_window(struct cairn_lines *lines, struct cairn_error *(*handle)(void *reader),
				       void *reader)
{
	uint64_t offset = cairn_source_offset(lines->source);
	bool has_nul = memchr(lines->window.text, '\0', lines->window.length);
	while (lines->used < lines->window.length) {
		struct cairn_span rest = cairn_span_after(lines->window, lines->used);
		const char *end = memchr(rest.text, '\n', rest.length);
		if (!end && lines->used)
			break;
		lines->place.offset = offset + lines->used;
		take_line(lines, end ? (size_t)(end - rest.text) : rest.length, end);
		struct cairn_error *err;
		if (!end && cairn_source_was_cut(lines->source)) // "main 12" may be the start of "main 1234"
			err = cairn_lines_reject(lines, "complete");
		else if (has_nul && memchr(lines->line.text, '\0', lines->line.length))
			err = cairn_lines_reject(lines, "text (it holds a zero byte)");
		else
			err = handle(reader);
		if (err)
			return at_line(lines, err);
	}
	return NULL;
}

struct cairn_error *cairn_lines_read(struct cairn_lines *lines, const struct cairn_import *import,
				     struct cairn_error *(*handle)(void *reader), void *reader)
{
	lines->profile = import->profile;
	lines->source = import->source;
	do {
		CAIRN_TRY(refill(lines));
		CAIRN_TRY(read_window(lines, handle, reader));
	} while (lines->window.length);
	return NULL;
}

struct cairn_error *cairn_lines_finish(struct cairn_lines *lines)
{
	if (lines->rejected <= MAX_COMPLAINTS)
		return NULL;
	return cairn_profile_warn(lines->profile,
				  "%" PRIu64 " more lines, up to line %" PRIu64
				  ", were not understood: check that the file holds only one tool's output",
				  lines->rejected - MAX_COMPLAINTS, lines->last_rejected.line);
}
