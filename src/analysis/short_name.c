#include "analysis/short_name.h"

#include <ctype.h>

#define ANONYMOUS "(anonymous namespace)"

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
