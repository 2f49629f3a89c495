#include "symbols/reading.h"

#include <errno.h>

#include "base/bounds.h"

#define READ_SIZE 65536
#define LINE_SEARCH_STEP 256

struct cairn_error *cairn_read_rest(int fd, cairn_bytes *bytes)
{
	while (bytes->count < CAIRN_MAX_UNPACKED - READ_SIZE) {
		CAIRN_TRY(cairn_vec_reserve(bytes, bytes->count + READ_SIZE));
		ssize_t got = read(fd, bytes->items + bytes->count, READ_SIZE);
		if (got == 0 || (got < 0 && errno != EINTR))
			break;
		bytes->count += CAIRN_MAX(got, 0);
	}
	return NULL;
}

/* With its end, which is LF or CR. The search goes in steps, since a file may have none of one kind. */
static size_t line_length(struct cairn_span text)
{
	for (size_t done = 0; done < text.length; done += LINE_SEARCH_STEP) {
		const char *part = text.text + done;
		size_t size = CAIRN_MIN(text.length - done, LINE_SEARCH_STEP);
		const char *feed = memchr(part, '\n', size);
		const char *carriage = memchr(part, '\r', feed ? (size_t)(feed - part) : size);
		if (carriage || feed)
			return (carriage ? carriage : feed) + 1 - text.text;
	}
	return text.length;
}

bool cairn_take_line(struct cairn_span *text, struct cairn_span *line)
{
	if (!text->length)
		return false;
	*line = (struct cairn_span){ text->text, line_length(*text) };
	*text = cairn_span_after(*text, line->length);
	cairn_take_bom(line);
	// A file that was emptied while its writer went on starts with zeros.
	while (line->length && (uint8_t)line->text[0] <= ' ')
		*line = cairn_span_after(*line, 1);
	line->length = strnlen(line->text, line->length);
	while (line->length && (uint8_t)line->text[line->length - 1] <= ' ')
		line->length--;
	return true;
}

bool cairn_take_hex(struct cairn_span *line, uint64_t *value)
{
	struct cairn_span rest = *line;
	if (!cairn_take_prefix(&rest, "0x"))
		cairn_take_prefix(&rest, "0X");
	if (!cairn_take_number(&rest, 16, value) || !rest.length || !cairn_is_blank(rest.text[0]))
		return false;
	*line = cairn_span_trim(rest);
	return true;
}
