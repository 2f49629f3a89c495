#include "formats/text/names.h"

#include "base/bounds.h"
#include "symbols/demangle.h"

struct cairn_span cairn_without_offset(struct cairn_span symbol)
{
	const char *plus = cairn_span_find_last(symbol, '+');
	if (!plus || plus == symbol.text)
		return symbol;
	struct cairn_span offset = cairn_span_between(plus + 1, cairn_span_end(symbol));
	uint64_t value;
	bool is_offset = cairn_is_address(offset, &value) || cairn_span_number(offset, 10, &value);
	return is_offset ? cairn_span_between(symbol.text, plus) : symbol;
}

/* The parenthesis that matches the one at the end of @text, or NULL. */
static const char *find_opening(struct cairn_span text)
{
	size_t depth = 0;
	for (size_t i = text.length; i-- > 0;) {
		depth += text.text[i] == ')';
		if (text.text[i] == '(' && !--depth)
			return text.text + i;
	}
	return NULL;
}

struct cairn_span cairn_take_image(struct cairn_span *frame)
{
	struct cairn_span none = { frame->text, 0 };
	const char *opening = cairn_span_ends(*frame, ")") ? find_opening(*frame) : NULL;
	if (!opening || (opening > frame->text && !cairn_is_blank(opening[-1])))
		return none;
	struct cairn_span image = cairn_span_between(opening + 1, cairn_span_end(*frame) - 1);
	if (!cairn_span_starts(image, "/") && !cairn_span_starts(image, "[") && cairn_span_find(image, " "))
		return none;
	*frame = cairn_span_trim(cairn_span_between(frame->text, opening));
	return image;
}

struct cairn_error *cairn_named_image(struct cairn_profile *profile, struct cairn_span path, enum cairn_image_kind kind,
				      uint32_t *image)
{
	*image = CAIRN_NONE;
	if (!path.length || cairn_span_is(path, CAIRN_UNKNOWN) || cairn_span_is(path, "unknown"))
		return NULL;
	uint32_t string;
	CAIRN_TRY(cairn_intern_span(profile, path, &string));
	return cairn_profile_image(profile, cairn_profile_text(profile, string), NULL, kind, image);
}

enum cairn_mode cairn_address_mode(uint64_t address)
{
	if (address >> 56 == 0xff)
		return CAIRN_MODE_KERNEL;
	return address >> 31 == 1 ? CAIRN_MODE_UNKNOWN : CAIRN_MODE_USER;
}

bool cairn_parse_pid(struct cairn_span word, int32_t *pid)
{
	int64_t number;
	if (!cairn_span_integer(word, &number) || number < -1 || number > INT32_MAX)
		return false;
	*pid = (int32_t)number;
	return true;
}

bool cairn_is_address(struct cairn_span name, uint64_t *address)
{
	return cairn_take_prefix(&name, "0x") && cairn_span_number(name, 16, address);
}

struct cairn_error *cairn_named_location(struct cairn_profile *profile, struct cairn_span name, uint32_t image,
					 uint32_t *location)
{
	const char *marker = cairn_marker_named(name);
	if (marker)
		return cairn_profile_marker(profile, marker, location);
	if (!name.length || cairn_span_is(name, CAIRN_UNKNOWN)) {
		struct cairn_location row = { .image = image };
		CAIRN_TRY(cairn_profile_unnamed_frame(profile, image, &row.frame));
		return cairn_table_intern(&profile->locations, &row, location);
	}
	uint64_t address;
	struct cairn_function row = { .image = image };
	row.flags = cairn_is_address(name, &address) ? CAIRN_FUNCTION_UNNAMED : 0;
	uint32_t function;
	CAIRN_TRY(cairn_intern_span(profile, name, &row.symbol));
	CAIRN_TRY(cairn_add_function(profile, &row, &function));
	return cairn_profile_plain_location(profile, function, location);
}

struct cairn_error *cairn_inline_into(struct cairn_profile *profile, struct cairn_frame inner, uint32_t *location)
{
	struct cairn_location row = profile->locations.items[*location];
	inner.outer = row.frame;
	CAIRN_TRY(cairn_table_intern(&profile->frames, &inner, &row.frame));
	return cairn_table_intern(&profile->locations, &row, location);
}

struct cairn_error *cairn_named_thread(struct cairn_profile *profile, struct cairn_span name, int32_t pid, int32_t tid,
				       uint32_t *thread)
{
	*thread = CAIRN_NONE;
	if (!name.length && pid == CAIRN_NO_PID && tid == CAIRN_NO_PID)
		return NULL;
	struct cairn_process process = { .pid = pid };
	CAIRN_TRY(cairn_intern_span(profile, name, &process.name));
	struct cairn_thread row = { .tid = tid, .name = process.name };
	CAIRN_TRY(cairn_table_intern(&profile->processes, &process, &row.process));
	return cairn_table_intern(&profile->threads, &row, thread);
}

struct cairn_error *cairn_check_depth(size_t depth)
{
	if (depth <= CAIRN_MAX_DEPTH)
		return NULL;
	return cairn_error_new(CAIRN_ERROR_DATA, "a stack is over the limit of %u frames", (unsigned)CAIRN_MAX_DEPTH);
}
