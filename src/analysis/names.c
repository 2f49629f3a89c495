#include "analysis/names.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bounds.h"

#include <ctype.h>

#define ANONYMOUS "(anonymous namespace)"
#define MAX_GUESSED_LENGTH 64

struct cairn_error *cairn_keep_text(struct cairn_strings *strings, const struct cairn_text *text, const char **kept)
{
	uint32_t id;
	CAIRN_TRY(cairn_text_error(text));
	CAIRN_TRY(cairn_strings_intern(strings, cairn_text_get(text), text->bytes.count, &id));
	*kept = strings->texts.items[id];
	return NULL;
}

struct cairn_error *cairn_remark(struct cairn_strings *remarks, const char *format, ...)
{
	if (!remarks)
		return NULL;
	va_list args;
	va_start(args, format);
	char *text;
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return cairn_error_no_memory();
	uint32_t id;
	struct cairn_error *err = cairn_strings_intern(remarks, text, CAIRN_MIN((size_t)length, CAIRN_MAX_NAME), &id);
	free(text);
	return err;
}

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* The length of "operator<<", "operator()" or "operator " at @at, whose signs are no brackets; else 0. */
static size_t operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
					     ">>",  "<=",  ">=",  "->",  "<",  ">",  " " };
	size_t length = strlen("operator");
	if (*at != 'o' || !cairn_starts_with(at, "operator") || (at > name && is_word(at[-1])))
		return 0;
	for (size_t i = 0; i < CAIRN_COUNT(signs); i++)
		if (cairn_starts_with(at + length, signs[i]))
			return length + strlen(signs[i]);
	return 0;
}

/* Just past the bracket that closes the one at @at, or NULL. */
static const char *skip_brackets(const char *name, const char *at)
{
	char open = *at, close = open == '<' ? '>' : open == '(' ? ')' : open == '[' ? ']' : '}';
	for (size_t depth = 0; *at; at++) {
		at += operator_length(name, at);
		if (!*at)
			break;
		// Parentheses in template arguments may hold comparisons.
		if (*at == open || (open == '<' && *at == '('))
			depth++;
		else if (((*at == close && !(close == '>' && at[-1] == '-')) || (open == '<' && *at == ')')) &&
			 !--depth)
			return at + 1;
	}
	return NULL;
}

/* Qualifiers after a parameter list, and gcc's "[clone .cold]". */
static const char *skip_qualifiers(const char *at)
{
	static const char *const qualifiers[] = { " const", " volatile", " &&", " &", " noexcept" };
	for (size_t i = 0; i < CAIRN_COUNT(qualifiers); i++)
		at += cairn_starts_with(at, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
	while (cairn_starts_with(at, " [clone ") && strchr(at, ']'))
		at = strchr(at, ']') + 1;
	return at;
}

/* Returns false if @name does not read as a declaration. */
static bool shorten(struct cairn_text *text, const char *name)
{
	size_t start = text->bytes.count;
	bool has_template = false, in_operator = false;
	for (const char *at = name, *end; *at; at = end) {
		size_t kept = cairn_starts_with(at, ANONYMOUS) ? strlen(ANONYMOUS) : operator_length(name, at);
		in_operator |= kept && *at == 'o';
		end = kept ? at + kept : strchr("<([{", *at) ? skip_brackets(name, at) : at + 1;
		if (!end)
			return false;
		// Rust's "<T as Trait>::f" and Go's "main.(*T).f" need their brackets.
		bool follows_name = at > name && at[-1] != '.' && (at[-1] != ' ' || in_operator);
		if (!kept && *at == '(' && follows_name) {
			end = skip_qualifiers(end);
		} else if (!kept && *at == '<' && follows_name) {
			if (cairn_ends_with(cairn_text_get(text), "::"))
				cairn_text_truncate(text, text->bytes.count - 2);
			has_template = true;
		} else if (*at == ' ' && in_operator && *end == '<') {
			continue;
		} else if (*at == ' ' && !in_operator && (has_template || strstr(at, ">(")) && strchr(at, '(')) {
			// Only templates have their return type in the symbol.
			cairn_text_truncate(text, start);
		} else if (!cairn_starts_with(at, "[abi:")) {
			cairn_text_add(text, at, end - at);
		}
	}
	return text->bytes.count > start;
}

void cairn_short_name(struct cairn_text *text, const char *name)
{
	// Shortening looks ahead at each space, so it leaves absurd names alone.
	size_t start = text->bytes.count, length = strlen(name);
	if (length < 65536 && strpbrk(name, "<(") && shorten(text, name))
		return;
	cairn_text_truncate(text, start);
	cairn_text_add(text, name, length);
}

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

/* How many insertions, deletions, changes and swaps of neighbours turn @a into @b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t steps[MAX_GUESSED_LENGTH + 1][MAX_GUESSED_LENGTH + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			size_t best = i + j;
			if (i && j) {
				best = CAIRN_MIN(steps[i - 1][j], steps[i][j - 1]) + 1U;
				best = CAIRN_MIN(best, (size_t)steps[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = CAIRN_MIN(best, steps[i - 2][j - 2] + 1U);
			steps[i][j] = (uint8_t)best;
		}
	}
	return steps[a_length][b_length];
}

void cairn_guess_offer(struct cairn_guess *guess, const char *name)
{
	size_t typed_length = strlen(guess->typed), length = strlen(name), allowed = 1 + typed_length / 5;
	if (typed_length > MAX_GUESSED_LENGTH || length > MAX_GUESSED_LENGTH)
		return;
	size_t distance = SIZE_MAX;
	if (length <= typed_length + allowed)
		distance = edit_distance(guess->typed, typed_length, name, length);
	if (distance > allowed && typed_length > 2 && strstr(name, guess->typed))
		distance = allowed;
	if (distance <= allowed && (!guess->best || distance < guess->distance)) {
		guess->best = name;
		guess->distance = distance;
	}
}
