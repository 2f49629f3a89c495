#include "analysis/remarks.h"

#include "base/bounds.h"

struct cairn_error *cairn_keep_text(struct cairn_strings *strings, const struct cairn_text *text, const char **kept)
{
	uint32_t id;
	CAIRN_TRY(cairn_text_error(text));
	CAIRN_TRY(
		cairn_strings_intern(strings, cairn_text_get(text), CAIRN_MIN(text->bytes.count, CAIRN_MAX_NAME), &id));
	*kept = strings->texts.items[id];
	return NULL;
}

struct cairn_error *cairn_remark(struct cairn_strings *remarks, const char *format, ...)
{
	if (!remarks)
		return NULL;
	CAIRN_SCOPED(cairn_text) text = { 0 };
	va_list args;
	va_start(args, format);
	cairn_text_vprintf(&text, format, args);
	va_end(args);
	const char *kept;
	return cairn_keep_text(remarks, &text, &kept);
}
