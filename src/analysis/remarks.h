/* Keeping text that was made for the user. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/** Point *@kept at a copy of @text, cut at CAIRN_MAX_NAME, that lasts as long as @strings. */
CAIRN_MUST_USE struct cairn_error *cairn_keep_text(struct cairn_strings *strings, const struct cairn_text *text,
						   const char **kept);

/** Add a sentence for the user to @remarks, once. Does nothing if @remarks is NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_remark(struct cairn_strings *remarks, const char *format, ...)
	CAIRN_PRINTF(2, 3);
