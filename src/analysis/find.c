#include "analysis/find.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/guess.h"
#include "analysis/short_name.h"
#include "analysis/totals.h"

#define MAX_LISTED 8

/* Better matches come later. */
enum match {
	NO_MATCH,
	PART,
	WITHOUT_SCOPE,
	WITHOUT_PARAMETERS,
	EXACT
};

/* The ways to say where a function is, the most familiar first. */
enum place {
	IMAGE_NAME,
	FILE_NAME,
	IMAGE_PATH,
	FILE_PATH,
	ADDRESS,
	BUILD_ID,
	PLACE_COUNT
};

struct search {
	const struct cairn_display *display;
	enum match best;
	cairn_ids found;
	struct cairn_text scratch, wanted; // short names
};

static void search_clear(struct search *search)
{
	cairn_vec_clear(&search->found);
	cairn_text_clear(&search->scratch);
	cairn_text_clear(&search->wanted);
}

/* Empty if unknown. May point into @number. */
static const char *place_of(const struct cairn_display *display, uint32_t function, enum place place,
			    struct cairn_number *number)
{
	const struct cairn_profile *profile = display->profile;
	const struct cairn_shown_function *shown = &display->functions.items[function];
	if (place == BUILD_ID)
		return cairn_profile_text(
			profile, shown->image == CAIRN_NONE ? 0 : profile->images.items[shown->image].build_id);
	if (place == ADDRESS) {
		if (shown->function == CAIRN_NONE || !profile->functions.items[shown->function].end)
			return "";
		snprintf(number->text, sizeof(number->text), "0x%" PRIx64,
			 profile->functions.items[shown->function].start);
		return number->text;
	}
	const char *path = place == IMAGE_NAME || place == IMAGE_PATH ? cairn_display_image(display, function)
								      : cairn_display_file(display, function, NULL);
	return !path ? "" : place < IMAGE_PATH ? cairn_base_name(path) : path;
}

/* Whether @text is all of @whole, or its end after @separator. */
static bool is_tail(const char *whole, const char *text, char separator)
{
	size_t length = strlen(whole), tail = strlen(text);
	return cairn_ends_with(whole, text) && (length == tail || whole[length - tail - 1] == separator);
}

static bool is_at(const struct cairn_display *display, uint32_t function, const char *wanted)
{
	struct cairn_number number;
	for (enum place place = IMAGE_PATH; place < PLACE_COUNT; place++)
		if (*wanted && is_tail(place_of(display, function, place, &number), wanted, '/'))
			return true;
	return false;
}

/* Whether @name has the template arguments and parameters that @wanted spells out, if any. */
static bool has_details(const char *name, const char *wanted)
{
	const char *details = strpbrk(wanted, "<(");
	if (!details)
		return true;
	while (details > wanted && (isalnum((unsigned char)details[-1]) || details[-1] == '_'))
		details--;
	return strstr(name, details);
}

/* Runtimes put a kind before the name and a place after it: "JS:*fib app.js:1:13", "py::fib:app.py". */
static bool is_script_function(const char *name, const char *wanted)
{
	static const char *const kinds[] = { "JS:", "LazyCompile:", "Function:", "py::" };
	for (size_t i = 0; i < CAIRN_COUNT(kinds); i++) {
		if (!cairn_starts_with(name, kinds[i]))
			continue;
		const char *bare = name + strlen(kinds[i]);
		bare += strspn(bare, "*~^+");
		return cairn_starts_with(bare, wanted) && strcspn(bare, " :") == strlen(wanted);
	}
	return false;
}

static enum match match_name(struct search *search, uint32_t function, const char *wanted)
{
	const struct cairn_profile *profile = search->display->profile;
	const struct cairn_shown_function *shown = &search->display->functions.items[function];
	const char *name = shown->name, *symbol = name;
	if (shown->function != CAIRN_NONE) {
		name = cairn_profile_text(profile, profile->functions.items[shown->function].name);
		symbol = cairn_profile_text(profile, profile->functions.items[shown->function].symbol);
	}
	if (strcmp(shown->name, wanted) == 0 || strcmp(name, wanted) == 0 || strcmp(symbol, wanted) == 0)
		return EXACT;
	cairn_text_truncate(&search->scratch, 0);
	cairn_short_name(&search->scratch, name);
	const char *brief = cairn_text_get(&search->scratch);
	const char *bare = has_details(name, wanted) ? cairn_text_get(&search->wanted) : wanted;
	if (strcmp(brief, wanted) == 0 || strcmp(brief, bare) == 0)
		return WITHOUT_PARAMETERS;
	if (is_tail(brief, bare, ':') || is_tail(brief, bare, '.') || is_script_function(name, wanted))
		return WITHOUT_SCOPE;
	return strcasestr(name, wanted) ? PART : NO_MATCH;
}

/* @place may be NULL. */
static struct cairn_error *collect(struct search *search, const cairn_ids *functions, const char *name,
				   const char *place)
{
	cairn_text_truncate(&search->wanted, 0);
	cairn_short_name(&search->wanted, name);
	CAIRN_TRY(cairn_text_error(&search->wanted));
	CAIRN_VEC_EACH(function, functions) {
		enum match match = match_name(search, *function, name);
		if (match == NO_MATCH || match < search->best || (place && !is_at(search->display, *function, place)))
			continue;
		search->found.count = match > search->best ? 0 : search->found.count;
		search->best = match;
		CAIRN_TRY(cairn_vec_push(&search->found, *function));
	}
	return cairn_text_error(&search->scratch);
}

static struct cairn_error *search_among(struct search *search, const cairn_ids *functions, const char *name)
{
	CAIRN_TRY(collect(search, functions, name, NULL));
	// Both a name ("memcpy@plt") and a path may hold the sign.
	for (const char *sign = name; search->best <= PART && (sign = strchr(sign, '@')); sign++) {
		CAIRN_AUTO_FREE char *bare = strndup(name, sign - name);
		CAIRN_TRY(bare ? collect(search, functions, bare, sign + 1) : cairn_error_no_memory());
	}
	return NULL;
}

/* Add the name of @function, with a place that tells it from the others that were found. */
static void add_choice(const struct search *search, uint32_t function, struct cairn_text *text)
{
	const struct cairn_display *display = search->display;
	const char *name = cairn_display_name(display, function), *chosen = "";
	struct cairn_number number;
	for (enum place place = IMAGE_NAME; place < PLACE_COUNT && !*chosen; place++) {
		chosen = place_of(display, function, place, &number);
		bool has_namesake = false, is_shared = false;
		CAIRN_VEC_EACH(other, &search->found) {
			if (*other != function && strcmp(cairn_display_name(display, *other), name) == 0) {
				has_namesake = true;
				is_shared |= is_at(display, *other, chosen);
			}
		}
		chosen = has_namesake && !is_shared ? chosen : "";
	}
	cairn_text_printf(text, "'%s%s%s'", name, *chosen ? "@" : "", chosen);
}

static struct cairn_error *refuse(const struct search *search, const struct cairn_totals *totals, const char *name)
{
	CAIRN_SCOPED(cairn_text) list = { 0 };
	for (size_t i = 0; i < search->found.count && i < MAX_LISTED; i++) {
		cairn_text_printf(&list, "%s", i ? ", " : "");
		add_choice(search, search->found.items[i], &list);
	}
	if (search->found.count > MAX_LISTED)
		cairn_text_printf(&list, " and %zu more", search->found.count - MAX_LISTED);
	if (search->best > PART)
		return cairn_error_new(CAIRN_ERROR_USAGE, "'%s' matches %zu functions: choose one of %s", name,
				       search->found.count, cairn_text_get(&list));
	struct cairn_guess guess = { .typed = name };
	CAIRN_VEC_EACH(row, &totals->rows)
		cairn_guess_offer(&guess, row->name);
	if (!search->found.count && guess.best)
		cairn_text_printf(&list, "'%s'", guess.best);
	if (list.bytes.count)
		return cairn_error_new(CAIRN_ERROR_USAGE, "no sampled function is named '%s': did you mean %s?", name,
				       cairn_text_get(&list));
	return cairn_error_new(CAIRN_ERROR_USAGE,
			       "no sampled function is named '%s': `cairn report --limit 0` lists them", name);
}

struct cairn_error *cairn_find_function(const struct cairn_selection *selection, const char *name, uint32_t *function)
{
	CAIRN_SCOPED(search) selected = { .display = selection->display }, all = { .display = selection->display };
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	CAIRN_TRY(cairn_totals_init(&totals, selection, CAIRN_GROUP_FUNCTION));
	cairn_totals_sort(&totals, CAIRN_SORT_TOTAL);
	CAIRN_AUTO_VEC cairn_ids functions = { 0 };
	CAIRN_VEC_EACH(row, &totals.rows)
		CAIRN_TRY(cairn_vec_push(&functions, row->function));
	CAIRN_TRY(search_among(&selected, &functions, name));

	// A better match that only other samples hold has no cost here, which is an answer too.
	functions.count = 0;
	for (uint32_t id = 0; selected.best < EXACT && id < selection->display->no_frames; id++)
		CAIRN_TRY(cairn_vec_push(&functions, id));
	CAIRN_TRY(search_among(&all, &functions, name));
	const struct search *search = all.best > PART && all.best > selected.best ? &all : &selected;
	if (search->best <= PART || search->found.count != 1)
		return refuse(search, &totals, name);
	*function = search->found.items[0];
	return NULL;
}
