#include "fleet/labels.h"

static int compare_keys(const void *left, const void *right)
{
	struct cairn_span a = ((const struct fleet_label *)left)->key, b = ((const struct fleet_label *)right)->key;
	int order = memcmp(a.text, b.text, CAIRN_MIN(a.length, b.length));
	return order ? order : CAIRN_COMPARE(a.length, b.length);
}

static bool repeats_key(const fleet_labels *labels, size_t index)
{
	return index && index < labels->count && compare_keys(&labels->items[index - 1], &labels->items[index]) == 0;
}

struct cairn_error *fleet_parse_labels(const cairn_texts *arguments, bool may_repeat, fleet_labels *labels)
{
	CAIRN_VEC_EACH(argument, arguments) {
		const char *equals = strchr(*argument, '=');
		if (!equals || equals == *argument || !equals[1])
			return cairn_error_new(CAIRN_ERROR_USAGE,
					       "--label takes KEY=VALUE, such as service=web, not '%s'", *argument);
		struct fleet_label label = { { *argument, equals - *argument }, fleet_span(equals + 1) };
		CAIRN_TRY(cairn_vec_push(labels, label));
	}
	cairn_vec_sort(labels, compare_keys);
	for (size_t i = 0; !may_repeat && i < labels->count; i++)
		if (repeats_key(labels, i))
			return cairn_error_new(CAIRN_ERROR_USAGE,
					       "--label gives '%.*s' twice, but a label has one value",
					       (int)labels->items[i].key.length, labels->items[i].key.text);
	return NULL;
}

void fleet_match_labels(struct cairn_text *sql, const fleet_labels *labels)
{
	for (size_t i = 0; i < labels->count; i++) {
		if (!repeats_key(labels, i)) {
			cairn_text_printf(sql, " AND label_values[indexOf(label_keys, ");
			fleet_quote(sql, FLEET_LITERAL, labels->items[i].key);
			cairn_text_printf(sql, ")] IN (");
		}
		fleet_quote(sql, FLEET_LITERAL, labels->items[i].value);
		cairn_text_printf(sql, repeats_key(labels, i + 1) ? ", " : ")");
	}
}
