/* Matching names against the patterns of an option. */
#pragma once

#include <regex.h>

#include "analysis/display.h"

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
