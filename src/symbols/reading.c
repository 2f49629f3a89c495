#include "symbols/reading.h"

#include <errno.h>

#include "base/bounds.h"

#define READ_SIZE 65536
#define LINE_SEARCH_STEP 256
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

static bool is_blank(char c)
{
	return (unsigned char)c <= ' ';
}

static void advance(struct cairn_span *text, size_t length)
{
	text->text += length;
	text->length -= length;
}

static void skip_blanks(struct cairn_span *text)
{
	while (text->length && is_blank(text->text[0]))
		advance(text, 1);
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
	advance(text, line->length);
	if (line->length >= strlen(BYTE_ORDER_MARK) &&
	    memcmp(line->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		advance(line, strlen(BYTE_ORDER_MARK));
	skip_blanks(line);
	while (line->length && is_blank(line->text[line->length - 1]))
		line->length--;
	return true;
}

struct cairn_span cairn_take_word(struct cairn_span *line)
{
	struct cairn_span word = { line->text, 0 };
	while (word.length < line->length && !is_blank(word.text[word.length]))
		word.length++;
	advance(line, word.length);
	skip_blanks(line);
	return word;
}

bool cairn_take_hex(struct cairn_span *line, uint64_t *value)
{
	// Each digit's value plus one. With addresses for input, a branch for each digit would often be mispredicted.
	static const uint8_t digits[256] = {
		['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, // decimal
		['A'] = 11, 12, 13, 14, 15, 16, // upper case
		['a'] = 11, 12, 13, 14, 15, 16, // lower case
	};
	if (line->length > 2 && line->text[0] == '0' && (line->text[1] == 'x' || line->text[1] == 'X'))
		advance(line, 2);
	uint64_t number = 0;
	size_t length = 0;
	for (; length < line->length && digits[(uint8_t)line->text[length]]; length++)
		number = number << 4 | (digits[(uint8_t)line->text[length]] - 1);
	if (!length || length > 2 * sizeof(number) || length == line->length || !is_blank(line->text[length]))
		return false;
	advance(line, length);
	skip_blanks(line);
	*value = number;
	return true;
}
