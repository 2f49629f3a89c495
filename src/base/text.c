#include "base/text.h"

#include <stdio.h>
#include <unistr.h>
#include <uniwidth.h>

static bool make_room(struct cairn_text *text, size_t added)
{
	CAIRN_AUTO(cairn_error) err = cairn_vec_reserve(&text->bytes, text->bytes.count + added + 1);
	text->failed |= err != NULL;
	return !err;
}

void cairn_text_add(struct cairn_text *text, const char *bytes, size_t length)
{
	if (!length || !make_room(text, length))
		return;
	memcpy(text->bytes.items + text->bytes.count, bytes, length);
	text->bytes.count += length;
	text->bytes.items[text->bytes.count] = '\0';
}

void cairn_text_printf(struct cairn_text *text, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	cairn_text_vprintf(text, format, args);
	va_end(args);
}

void cairn_text_vprintf(struct cairn_text *text, const char *format, va_list args)
{
	for (size_t room = 64; make_room(text, room);) {
		va_list copy;
		va_copy(copy, args);
		int length = vsnprintf(text->bytes.items + text->bytes.count, room + 1, format, copy);
		va_end(copy);
		text->failed |= length < 0;
		if (length >= 0 && (size_t)length <= room) {
			text->bytes.count += length;
			return;
		}
		text->bytes.items[text->bytes.count] = '\0';
		if (length < 0)
			return;
		room = length;
	}
}

static bool is_unsafe(ucs4_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
	       c == 0xfffe || c == 0xffff;
}

void cairn_text_add_safe(struct cairn_text *text, const char *name)
{
	while (*name) {
		size_t plain = 0;
		while (name[plain] >= ' ' && name[plain] <= '~')
			plain++;
		cairn_text_add(text, name, plain);
		name += plain;
		if (!*name)
			break;
		ucs4_t c;
		int length = u8_strmbtouc(&c, (const uint8_t *)name);
		if (length > 0 && !is_unsafe(c)) {
			cairn_text_add(text, name, length);
			name += length;
		} else {
			cairn_text_printf(text, "\\x%02x", (unsigned char)*name++);
		}
	}
}

void cairn_text_truncate(struct cairn_text *text, size_t length)
{
	if (length < text->bytes.count)
		text->bytes.items[text->bytes.count = length] = '\0';
}

void cairn_text_clear(struct cairn_text *text)
{
	cairn_vec_clear(&text->bytes);
	text->failed = false;
}

size_t cairn_text_fit(const char *safe, size_t max_columns, size_t *columns)
{
	size_t size = 0, length = strlen(safe);
	for (*columns = 0; size < length;) {
		ucs4_t c;
		int bytes = u8_mbtouc(&c, (const uint8_t *)safe + size, length - size);
		int width = c < 0x80 ? 1 : uc_width(c, "UTF-8");
		if (*columns + CAIRN_MAX(width, 0) > max_columns)
			break;
		*columns += CAIRN_MAX(width, 0);
		size += bytes;
	}
	return size;
}

size_t cairn_text_width(const char *safe)
{
	size_t columns;
	cairn_text_fit(safe, SIZE_MAX, &columns);
	return columns;
}
