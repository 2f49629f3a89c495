/* Shortening and matching the names of functions. */
#pragma once

#include <regex.h>

#include "analysis/display.h"

/** Point *@kept at a copy of @text that lasts as long as @strings. */
CAIRN_MUST_USE struct cairn_error *cairn_keep_text(struct cairn_strings *strings, const struct cairn_text *text,
						   const char **kept);

/** Add a sentence for the user to @remarks, once. Does nothing if @remarks is NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_remark(struct cairn_strings *remarks, const char *format, ...)
	CAIRN_PRINTF(2, 3);

/** Add the C++ or Rust @name to @text without its return type, template arguments and parameters. */
void cairn_short_name(struct cairn_text *text, const char *name);

/** Extended regular expressions, of which any may match. */
struct cairn_patterns {
	regex_t *compiled;
	size_t count;
};

/** A mistake is a usage error that names @option. */
CAIRN_MUST_USE struct cairn_error *cairn_patterns_init(struct cairn_patterns *patterns, const cairn_texts *texts,
						       const char *option);

CAIRN_MUST_USE struct cairn_error *cairn_patterns_match(const struct cairn_patterns *patterns, const char *name,
							bool *matches);

void cairn_patterns_clear(struct cairn_patterns *patterns);

/** Offers names one by one to find those that a user may have meant. Start with only `typed` set. */
struct cairn_guess {
	const char *typed;
	const char *best; // NULL while none is close
	size_t distance;
};

void cairn_guess_offer(struct cairn_guess *guess, const char *name);
