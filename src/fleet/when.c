#include "fleet/when.h"

#include <time.h>

#define DIGITS "0123456789"
#define MAX_DIGITS 11 // so that no product or sum overflows

static bool skip(const char **text, const char *word)
{
	bool found = cairn_starts_with(*text, word);
	*text += found ? strlen(word) : 0;
	return found;
}

static bool take_number(const char **text, int64_t *number)
{
	size_t length = strspn(*text, DIGITS);
	*number = strtoll(*text, NULL, 10);
	*text += length;
	return length && length <= MAX_DIGITS;
}

/* The seconds in the unit at *@text, of which any start will do: "m", "min", "minutes". 0 if there is none. */
static int64_t take_unit(const char **text)
{
	static const struct {
		const char *name;
		int64_t seconds;
	} units[] = { { "seconds", 1 },  { "secs", 1 },     { "minutes", 60 },  { "mins", 60 },
		      { "hours", 3600 }, { "days", 86400 }, { "weeks", 604800 } };
	const char *word = *text;
	size_t length = strcspn(word, DIGITS " ");
	*text += length;
	for (size_t i = 0; length && i < CAIRN_COUNT(units); i++)
		if (strncmp(word, units[i].name, length) == 0)
			return units[i].seconds;
	return 0;
}

static bool parse_span(const char *text, int64_t now, int64_t *out)
{
	skip(&text, "-");
	*out = now;
	do {
		int64_t number;
		if (!take_number(&text, &number))
			return false;
		skip(&text, " ");
		int64_t unit = take_unit(&text);
		if (!unit)
			return false;
		*out = CAIRN_MAX(*out - number * unit, 0);
		skip(&text, " ");
	} while (*text && strcmp(text, "ago") != 0);
	return true;
}

static bool parse_word(const char *text, int64_t now, int64_t *out)
{
	if (skip(&text, "@"))
		return take_number(&text, out) && !*text;
	*out = now;
	bool is_yesterday = strcmp(text, "yesterday") == 0;
	if (!is_yesterday && strcmp(text, "today") != 0)
		return strcmp(text, "now") == 0;
	struct tm day;
	localtime_r(&(time_t){ now }, &day);
	*out = mktime(&(struct tm){
		.tm_year = day.tm_year, .tm_mon = day.tm_mon, .tm_mday = day.tm_mday - is_yesterday, .tm_isdst = -1 });
	return true;
}

static bool parse_date(const char *text, int64_t *out)
{
	struct tm date = { .tm_isdst = -1 }, zone = { 0 };
	text = strspn(text, DIGITS) == 4 ? strptime(text, "%Y-%m-%d", &date) : NULL;
	if (text && (skip(&text, "T") || skip(&text, "t") || skip(&text, " ")))
		text = strptime(text, "%H:%M", &date);
	if (text && skip(&text, ":"))
		text = strptime(text, "%S", &date);
	if (!text)
		return false;
	if (skip(&text, "."))
		text += strspn(text, DIGITS);

	struct tm day = { .tm_year = date.tm_year, .tm_mon = date.tm_mon, .tm_mday = date.tm_mday };
	timegm(&day);
	if (day.tm_mday != date.tm_mday) // February the 30th
		return false;
	if (!*text) {
		*out = mktime(&date);
		return true;
	}
	if (!skip(&text, "z") && !skip(&text, " UTC"))
		text = strptime(text, " %z", &zone);
	*out = timegm(&date) - zone.tm_gmtoff;
	return text && !*text;
}

struct cairn_error *fleet_parse_time(const char *option, const char *text, int64_t now, int64_t *out)
{
	if (!parse_word(text, now, out) && !parse_span(text, now, out) && !parse_date(text, out))
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "%s takes a time such as 2026-03-10, '2026-03-10 14:00', "
				       "2026-03-10T14:00:00Z, yesterday or 6h, not '%s'",
				       option, text);
	*out = CAIRN_MIN(CAIRN_MAX(*out, 0), FLEET_END_OF_TIME);
	return NULL;
}

struct fleet_date fleet_format_time(int64_t seconds)
{
	struct fleet_date date = { "" };
	struct tm parts;
	if (gmtime_r(&(time_t){ seconds }, &parts))
		strftime(date.text, sizeof(date.text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return date;
}
