#include "symbols/spelling.h"

#include <libiberty/demangle.h>

/* glibc calls its own functions through aliases with this prefix. */
#define GLIBC_ALIAS "__GI_"
/* To tell a constructor, libiberty takes over 70 bytes of stack for each byte of the symbol, and sets no limit. */
#define MAX_PARSED_SYMBOL 8192

/* Those of link-time optimisers come first. */
#define LINK_TIME_SUFFIXES 2
static const struct {
	const char *text;
	bool numbered;
} suffixes[] = {
	{ ".lto_priv.", true }, { ".llvm.", true }, { ".constprop.", true },
	{ ".isra.", true },     { ".part.", true }, { ".specialized.", true },
	{ ".cold.", true },     { ".cold", false }, { ".localalias", false },
};

/* The length of the suffix, among the first @count, with which @rest starts; 0 if none. */
static size_t suffix_length(struct cairn_span rest, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t word = strlen(suffixes[i].text), length = word;
		if (word > rest.length || memcmp(rest.text, suffixes[i].text, word) != 0)
			continue;
		while (length < rest.length && rest.text[length] >= '0' && rest.text[length] <= '9')
			length++;
		if ((length > word) == suffixes[i].numbered && (length == rest.length || rest.text[length] == '.'))
			return length;
	}
	return 0;
}

static void add_without_suffixes(struct cairn_text *text, struct cairn_span symbol, size_t count)
{
	size_t added = 0;
	for (size_t at = 1; at < symbol.length;) {
		struct cairn_span rest = { symbol.text + at, symbol.length - at };
		size_t length = rest.text[0] == '.' ? suffix_length(rest, count) : 0;
		if (length) {
			cairn_text_add(text, symbol.text + added, at - added);
			added = at + length;
		}
		at += CAIRN_MAX(length, 1);
	}
	cairn_text_add(text, symbol.text + added, symbol.length - added);
}

void cairn_spell_unnumbered(struct cairn_text *text, struct cairn_span symbol)
{
	add_without_suffixes(text, symbol, LINK_TIME_SUFFIXES);
}

void cairn_spell_original(struct cairn_text *text, struct cairn_span symbol)
{
	add_without_suffixes(text, symbol, CAIRN_COUNT(suffixes));
}

static bool is_unified(const char *symbol)
{
	return is_gnu_v3_mangled_ctor(symbol) == gnu_v3_unified_ctor ||
	       is_gnu_v3_mangled_dtor(symbol) == gnu_v3_unified_dtor;
}

/* GCC declares constructors and destructors as C4 and D4, but emits them as C2 and D2. */
static void choose_emitted_variant(char *symbol)
{
	if ((!strstr(symbol, "C4") && !strstr(symbol, "D4")) || !is_unified(symbol))
		return;
	// The same letters can be part of a name, so the demangler says which ones count.
	for (char *digit = symbol + 1; (digit = strchr(digit, '4')); digit++) {
		if (digit[-1] != 'C' && digit[-1] != 'D')
			continue;
		*digit = '2';
		if (is_gnu_v3_mangled_ctor(symbol) == gnu_v3_base_object_ctor ||
		    is_gnu_v3_mangled_dtor(symbol) == gnu_v3_base_object_dtor)
			return;
		*digit = '4';
	}
}

void cairn_spell_linkage_name(struct cairn_text *text, const char *name)
{
	size_t start = text->bytes.count;
	name += cairn_starts_with(name, GLIBC_ALIAS) ? strlen(GLIBC_ALIAS) : 0;
	cairn_text_add(text, name, strlen(name));
	if (!text->failed && cairn_starts_with(name, "_Z") && strlen(name) <= MAX_PARSED_SYMBOL)
		choose_emitted_variant(text->bytes.items + start);
}
