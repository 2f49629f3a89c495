/* Names for places that take only some characters, such as a column or a file. */
#pragma once

#include "base/table.h"

struct cairn_label_rules {
	const char *punctuation; // allowed beside ASCII letters and digits; anything else becomes '_'
	const char *numbering; // what stands between a label that is taken and its number
};

extern const struct cairn_label_rules cairn_identifier_rules, cairn_file_name_rules;

/** Add to @taken, and point *@label at, a short form of the raw @name that keeps @rules and is not yet among them. */
CAIRN_MUST_USE struct cairn_error *cairn_unique_label(struct cairn_strings *taken, const char *name,
						      const struct cairn_label_rules *rules, const char **label);
