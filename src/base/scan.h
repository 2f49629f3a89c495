/* Taking a line of text apart. Every "take" shortens the span when it succeeds and leaves it alone when not. */
#pragma once

#include "base/cursor.h"

static inline bool cairn_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool cairn_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline struct cairn_span cairn_span_of(const char *text)
{
	return (struct cairn_span){ text, strlen(text) };
}

static inline struct cairn_span cairn_span_between(const char *start, const char *end)
{
	return (struct cairn_span){ start, end - start };
}

static inline const char *cairn_span_end(struct cairn_span span)
{
	return span.text + span.length;
}

/** All but the first @count bytes, which @span must have. */
static inline struct cairn_span cairn_span_after(struct cairn_span span, size_t count)
{
	return (struct cairn_span){ span.text + count, span.length - count };
}

static inline struct cairn_span cairn_span_trim(struct cairn_span span)
{
	while (span.length && cairn_is_blank(span.text[0]))
		span = cairn_span_after(span, 1);
	while (span.length && cairn_is_blank(span.text[span.length - 1]))
		span.length--;
	return span;
}

/** The column at which the text of @line starts, with a tab stop every eight. */
static inline size_t cairn_indent(struct cairn_span line)
{
	size_t column = 0;
	for (size_t i = 0; i < line.length && cairn_is_blank(line.text[i]); i++)
		column += line.text[i] == '\t' ? 8 - column % 8 : 1;
	return column;
}

static inline bool cairn_span_starts(struct cairn_span span, const char *prefix)
{
	return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static inline bool cairn_span_ends(struct cairn_span span, const char *suffix)
{
	size_t length = strlen(suffix);
	return span.length >= length && memcmp(cairn_span_end(span) - length, suffix, length) == 0;
}

static inline bool cairn_span_is(struct cairn_span span, const char *text)
{
	return span.length == strlen(text) && cairn_span_starts(span, text);
}

/** Where @part first occurs, or NULL. */
static inline const char *cairn_span_find(struct cairn_span span, const char *part)
{
	return span.length ? memmem(span.text, span.length, part, strlen(part)) : NULL;
}

/** Where @c last occurs, or NULL. */
static inline const char *cairn_span_find_last(struct cairn_span span, char c)
{
	return span.length ? memrchr(span.text, c, span.length) : NULL;
}

static inline bool cairn_take_prefix(struct cairn_span *span, const char *prefix)
{
	if (!cairn_span_starts(*span, prefix))
		return false;
	*span = cairn_span_after(*span, strlen(prefix));
	return true;
}

static inline bool cairn_take_suffix(struct cairn_span *span, const char *suffix)
{
	if (!cairn_span_ends(*span, suffix))
		return false;
	span->length -= strlen(suffix);
	return true;
}

/** A UTF-8 byte order mark. It can start any line, since files get concatenated. */
static inline bool cairn_take_bom(struct cairn_span *span)
{
	return cairn_take_prefix(span, "\xef\xbb\xbf");
}

/** The text before the first @separator, or all of it. */
static inline struct cairn_span cairn_take_until(struct cairn_span *span, const char *separator)
{
	const char *end = cairn_span_find(*span, separator);
	struct cairn_span part = end ? cairn_span_between(span->text, end) : *span;
	*span = cairn_span_after(*span, part.length + (end ? strlen(separator) : 0));
	return part;
}

/** The first word, empty if there is none. The rest is trimmed. */
static inline struct cairn_span cairn_take_word(struct cairn_span *span)
{
	struct cairn_span rest = cairn_span_trim(*span), word = { rest.text, 0 };
	while (word.length < rest.length && !cairn_is_blank(rest.text[word.length]))
		word.length++;
	*span = cairn_span_trim(cairn_span_after(rest, word.length));
	return word;
}

/** The last word, likewise. */
static inline struct cairn_span cairn_take_last_word(struct cairn_span *span)
{
	struct cairn_span rest = cairn_span_trim(*span);
	const char *end = cairn_span_end(rest);
	while (rest.length && !cairn_is_blank(rest.text[rest.length - 1]))
		rest.length--;
	*span = cairn_span_trim(rest);
	return cairn_span_between(cairn_span_end(rest), end);
}

/** One or more digits in @base, 10 or 16, whose value fits. */
static inline bool cairn_take_number(struct cairn_span *span, unsigned base, uint64_t *value)
{
	// Each digit's value plus one. With addresses for input, a branch for each digit would often be mispredicted.
	static const uint8_t digits[256] = {
		['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, // decimal
		['A'] = 11, 12, 13, 14, 15, 16, // upper case
		['a'] = 11, 12, 13, 14, 15, 16, // lower case
	};
	uint64_t sum = 0;
	size_t used = 0;
	for (unsigned digit; used < span->length && (digit = digits[(uint8_t)span->text[used]] - 1U) < base; used++)
		if (sum > UINT64_MAX / base || __builtin_add_overflow(sum * base, digit, &sum))
			return false;
	if (!used)
		return false;
	*span = cairn_span_after(*span, used);
	*value = sum;
	return true;
}

/** Whether all of @span is such a number. */
static inline bool cairn_span_number(struct cairn_span span, unsigned base, uint64_t *value)
{
	return cairn_take_number(&span, base, value) && !span.length;
}

/** Whether all of @span is a decimal number that fits, with or without a minus sign. */
static inline bool cairn_span_integer(struct cairn_span span, int64_t *value)
{
	bool negative = cairn_take_prefix(&span, "-");
	uint64_t magnitude;
	if (!cairn_span_number(span, 10, &magnitude) || magnitude > INT64_MAX)
		return false;
	*value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
	return true;
}
