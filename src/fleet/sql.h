/* The only way for outside text to enter a query. */
#pragma once

#include "base/cursor.h"
#include "base/text.h"

enum fleet_quote {
	FLEET_LITERAL = '\'',
	FLEET_IDENTIFIER = '`',
};

/** Add @text in quotes, with every byte but ASCII letters and digits written as \xNN. */
void fleet_quote(struct cairn_text *sql, enum fleet_quote quote, struct cairn_span text);

static inline struct cairn_span fleet_span(const char *text)
{
	return (struct cairn_span){ text, strlen(text) };
}
