/* Writing JSON as it is made, so that a table of any size needs no memory. Each item of an array gets a line. */
#pragma once

#include <stdio.h>

#include "analysis/filter.h"

/**
 * Start with only `out` set. Every function takes the @key of the value, which is NULL in an array and at the top.
 * Keys are plain ASCII chosen by the caller. Failures are remembered until cairn_json_finish().
 */
struct cairn_json {
	FILE *out;
	unsigned depth;
	bool has_items, failed;
};

/** @bracket is '{' or '[', and to close, '}' or ']'. */
void cairn_json_open(struct cairn_json *json, const char *key, char bracket);
void cairn_json_close(struct cairn_json *json, char bracket);

/** NULL is written as null. Text that is not UTF-8 is written as cairn_text_add_safe() shows it. */
void cairn_json_string(struct cairn_json *json, const char *key, const char *text);

/** @literal is valid JSON, such as "null". */
void cairn_json_literal(struct cairn_json *json, const char *key, const char *literal);

void cairn_json_bool(struct cairn_json *json, const char *key, bool value);
void cairn_json_integer(struct cairn_json *json, const char *key, int64_t value);

/** @value if it is @known, else null. */
void cairn_json_optional(struct cairn_json *json, const char *key, bool known, int64_t value);

/** Null if @value is not finite. */
void cairn_json_real(struct cairn_json *json, const char *key, double value);

/** The keys "self", "total", "self_samples" and "total_samples"; those of self only if @self is not NULL. */
void cairn_json_costs(struct cairn_json *json, const struct cairn_selection *selection, const struct cairn_cost *self,
		      struct cairn_cost total);

/** The keys "name" and "image" of a function of the display. */
void cairn_json_function(struct cairn_json *json, const struct cairn_display *display, uint32_t function);

/** Open the top object of a view, with the keys "event", "unit", "total" and "samples". */
void cairn_json_open_view(struct cairn_json *json, const struct cairn_selection *selection);

/** Close the top object and end the line. */
CAIRN_MUST_USE struct cairn_error *cairn_json_finish(struct cairn_json *json);
