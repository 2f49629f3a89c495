#include "analysis/patterns.h"

#include <errno.h>

struct cairn_error *cairn_patterns_init(struct cairn_patterns *patterns, const cairn_texts *texts, const char *option)
{
	CAIRN_TRY_ALLOC(patterns->compiled, texts->count);
	for (; patterns->count < texts->count; patterns->count++) {
		const char *text = texts->items[patterns->count];
		regex_t *compiled = &patterns->compiled[patterns->count];
		int problem = regcomp(compiled, text, REG_EXTENDED | REG_NOSUB);
		if (problem == REG_ESPACE)
			return cairn_error_no_memory();
		if (problem) {
			char reason[128];
			regerror(problem, compiled, reason, sizeof(reason));
			return cairn_error_new(CAIRN_ERROR_USAGE, "%s '%s' is not a regular expression: %s", option,
					       text, reason);
		}
	}
	return NULL;
}

struct cairn_error *cairn_patterns_match(const struct cairn_patterns *patterns, const char *name, bool *matches)
{
	errno = 0; // glibc reports a lack of memory as no match
	*matches = false;
	for (size_t i = 0; i < patterns->count && !*matches; i++)
		*matches = regexec(&patterns->compiled[i], name, 0, NULL, 0) == 0;
	return !*matches && errno == ENOMEM ? cairn_error_no_memory() : NULL;
}

void cairn_patterns_clear(struct cairn_patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		regfree(&patterns->compiled[i]);
	free(patterns->compiled);
	*patterns = (struct cairn_patterns){ 0 };
}
