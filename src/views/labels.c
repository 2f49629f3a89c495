#include "views/labels.h"

#include <unictype.h>

#include "analysis/remarks.h"

/* Leaves room in a file name for a number and an extension. */
#define MAX_LABEL 200

const struct cairn_label_rules cairn_identifier_rules = { "", "_" };
const struct cairn_label_rules cairn_file_name_rules = { ".-+:=,[]", "~" };

struct cairn_error *cairn_unique_label(struct cairn_strings *taken, const char *name,
				       const struct cairn_label_rules *rules, const char **label)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	for (size_t i = 0; name[i] && i < MAX_LABEL; i++) {
		// A dot in front would hide a file, or lead out of its directory.
		bool is_allowed = uc_is_alnum((uint8_t)name[i]) && !(name[i] & 0x80);
		is_allowed |= strchr(rules->punctuation, name[i]) && (i || name[i] != '.');
		cairn_text_add(&text, is_allowed ? &name[i] : "_", 1);
	}
	cairn_text_add(&text, "_", !*name);
	size_t length = text.bytes.count;
	for (unsigned number = 1; !text.failed && cairn_strings_find(taken, cairn_text_get(&text)) != CAIRN_NONE;
	     number++) {
		cairn_text_truncate(&text, length);
		cairn_text_printf(&text, "%s%03u", rules->numbering, number);
	}
	return cairn_keep_text(taken, &text, label);
}
