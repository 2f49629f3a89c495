#include "analysis/cost.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Plain numbers below these are written out. */
#define MAX_UNABRIDGED 1e4
#define MAX_UNABRIDGED_SAMPLES 1e9

static uint64_t power_of_ten(uint32_t exponent)
{
	uint64_t power = 1;
	while (exponent--)
		power *= 10;
	return power;
}

struct cairn_number cairn_format_exact(int64_t weight, uint32_t scale)
{
	uint64_t digits = cairn_magnitude(weight);
	for (; scale && digits % 10 == 0; scale--)
		digits /= 10;
	char reversed[sizeof(struct cairn_number)];
	size_t length = 0;
	for (uint32_t place = 0; digits || place <= scale; place++, digits /= 10) {
		if (place && place == scale)
			reversed[length++] = '.';
		reversed[length++] = (char)('0' + digits % 10);
	}
	if (weight < 0)
		reversed[length++] = '-';
	struct cairn_number number = { 0 };
	for (size_t i = 0; i < length; i++)
		number.text[i] = reversed[length - 1 - i];
	return number;
}

struct cairn_number cairn_format_count(uint64_t count)
{
	char digits[24];
	struct cairn_number number = { 0 };
	char *out = number.text;
	for (int length = snprintf(digits, sizeof(digits), "%" PRIu64, count), i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return number;
}

/* @units ends with NULL, and each is @step times the one before. */
static struct cairn_number abridge(double value, double step, const char *const *units)
{
	bool whole = value == floor(value);
	for (; units[1] && fabs(value) >= 999.5; units++) {
		value /= step;
		whole = false;
	}
	int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
	struct cairn_number number;
	snprintf(number.text, sizeof(number.text), "%.*f %s", decimals, value, *units);
	return number;
}

struct cairn_number cairn_format_duration(double nanoseconds)
{
	return abridge(nanoseconds, 1000, (const char *const[]){ "ns", "us", "ms", "s", NULL });
}

double cairn_event_nanoseconds(const struct cairn_profile *profile, uint32_t event)
{
	static const struct {
		const char *unit;
		double nanoseconds;
	} clocks[] = { { "nanoseconds", 1 }, { "microseconds", 1e3 }, { "milliseconds", 1e6 }, { "seconds", 1e9 } };
	const struct cairn_event *row = &profile->events.items[event];
	for (size_t i = 0; i < CAIRN_COUNT(clocks) && !(row->flags & CAIRN_EVENT_UNWEIGHTED); i++)
		if (strcmp(cairn_profile_text(profile, row->unit), clocks[i].unit) == 0)
			return clocks[i].nanoseconds / (double)power_of_ten(row->scale);
	return 0;
}

struct cairn_number cairn_format_weight(const struct cairn_profile *profile, uint32_t event, int64_t weight)
{
	const struct cairn_event *row = &profile->events.items[event];
	double value = (double)weight / (double)power_of_ten(row->scale);
	double nanoseconds = cairn_event_nanoseconds(profile, event);
	if (weight && nanoseconds > 0)
		return cairn_format_duration((double)weight * nanoseconds);
	if (weight && strcmp(cairn_profile_text(profile, row->unit), "bytes") == 0)
		return abridge(value, 1024, (const char *const[]){ "B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL });
	bool is_samples =
		row->flags & CAIRN_EVENT_UNWEIGHTED || strcmp(cairn_profile_text(profile, row->unit), "samples") == 0;
	if (fabs(value) >= (is_samples ? MAX_UNABRIDGED_SAMPLES : MAX_UNABRIDGED))
		return abridge(value, 1000, (const char *const[]){ "", "k", "M", "G", "T", "P", "E", NULL });
	if (value != floor(value))
		return cairn_format_exact(weight, row->scale);
	struct cairn_number number;
	snprintf(number.text, sizeof(number.text), "%s%.30s", weight < 0 ? "-" : "",
		 cairn_format_count((uint64_t)fabs(value)).text);
	return number;
}
