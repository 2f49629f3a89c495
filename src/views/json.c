#include "views/json.h"

#include <jansson.h>
#include <math.h>
#include <unistr.h>

static void start_value(struct cairn_json *json, const char *key)
{
	if (json->has_items)
		fputs(key ? ", " : ",", json->out);
	if (key)
		fprintf(json->out, "\"%s\": ", key);
	else if (json->depth)
		fputs("\n  ", json->out);
	json->has_items = true;
}

void cairn_json_open(struct cairn_json *json, const char *key, char bracket)
{
	start_value(json, key);
	fputc(bracket, json->out);
	json->has_items = false;
	json->depth++;
}

void cairn_json_close(struct cairn_json *json, char bracket)
{
	if (bracket == ']' && json->has_items)
		fputc('\n', json->out);
	fputc(bracket, json->out);
	json->has_items = true;
	json->depth--;
}

void cairn_json_literal(struct cairn_json *json, const char *key, const char *literal)
{
	start_value(json, key);
	fputs(literal, json->out);
}

/* Consumes @value. Writing only ASCII keeps C1 controls and the like from a terminal. */
static void write_value(struct cairn_json *json, const char *key, json_t *value)
{
	start_value(json, key);
	json->failed |=
		json_dumpf(value, json->out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) < 0 &&
		!ferror(json->out);
	json_decref(value);
}

void cairn_json_string(struct cairn_json *json, const char *key, const char *text)
{
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	if (text && u8_check((const uint8_t *)text, strlen(text))) {
		cairn_text_add_safe(&safe, text);
		json->failed |= safe.failed;
		text = cairn_text_get(&safe);
	}
	write_value(json, key, text ? json_string_nocheck(text) : json_null());
}

void cairn_json_bool(struct cairn_json *json, const char *key, bool value)
{
	cairn_json_literal(json, key, value ? "true" : "false");
}

void cairn_json_integer(struct cairn_json *json, const char *key, int64_t value)
{
	cairn_json_optional(json, key, true, value);
}

void cairn_json_optional(struct cairn_json *json, const char *key, bool known, int64_t value)
{
	cairn_json_literal(json, key, known ? cairn_format_exact(value, 0).text : "null");
}

void cairn_json_real(struct cairn_json *json, const char *key, double value)
{
	write_value(json, key, isfinite(value) ? json_real(value) : json_null());
}

static void write_weight(struct cairn_json *json, const char *key, const struct cairn_selection *selection,
			 int64_t weight)
{
	cairn_json_literal(json, key,
			   cairn_format_exact(weight, selection->profile->events.items[selection->event].scale).text);
}

void cairn_json_costs(struct cairn_json *json, const struct cairn_selection *selection, const struct cairn_cost *self,
		      struct cairn_cost total)
{
	bool has_counts = cairn_selection_has_counts(selection);
	if (self)
		write_weight(json, "self", selection, self->weight);
	write_weight(json, "total", selection, total.weight);
	if (self)
		cairn_json_optional(json, "self_samples", has_counts, (int64_t)self->count);
	cairn_json_optional(json, "total_samples", has_counts, (int64_t)total.count);
}

void cairn_json_function(struct cairn_json *json, const struct cairn_display *display, uint32_t function)
{
	cairn_json_string(json, "name", function == CAIRN_NONE ? NULL : cairn_display_name(display, function));
	cairn_json_string(json, "image", function == CAIRN_NONE ? NULL : cairn_display_image(display, function));
}

void cairn_json_open_view(struct cairn_json *json, const struct cairn_selection *selection)
{
	const struct cairn_profile *profile = selection->profile;
	const struct cairn_event *event = &profile->events.items[selection->event];
	cairn_json_open(json, NULL, '{');
	cairn_json_string(json, "event", cairn_profile_text(profile, event->name));
	cairn_json_string(json, "unit", event->unit ? cairn_profile_text(profile, event->unit) : NULL);
	write_weight(json, "total", selection, selection->total.weight);
	cairn_json_optional(json, "samples", cairn_selection_has_counts(selection), (int64_t)selection->total.count);
}

struct cairn_error *cairn_json_finish(struct cairn_json *json)
{
	cairn_json_close(json, '}');
	fputc('\n', json->out);
	return json->failed ? cairn_error_no_memory() : NULL;
}
