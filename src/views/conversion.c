#include "views/conversion.h"

#include <inttypes.h>
#include <math.h>

#include "formats/hwpmc/hwpmc.h"

static uint64_t counted_fact(const struct cairn_profile *profile, const char *key)
{
	return strtoull(cairn_profile_fact(profile, key) ?: "", NULL, 10);
}

/* For an event that does not count its samples, the caller tree shows weights in their place. */
static uint64_t samples_in(const struct cairn_profile *profile, const struct cairn_sample *sample)
{
	const struct cairn_event *event = &profile->events.items[sample->event];
	if (event->flags & CAIRN_EVENT_HAS_COUNTS)
		return sample->count;
	uint64_t magnitude = cairn_magnitude(sample->weight);
	return event->scale ? (uint64_t)llround((double)magnitude / pow(10, event->scale)) : magnitude;
}

/* The count that a sample with @stack goes into, or NULL if it landed in a named function. */
static uint64_t *count_for(struct cairn_conversion *conversion, const struct cairn_profile *profile, uint32_t stack)
{
	if (stack == CAIRN_ROOT)
		return &conversion->unclaimed;
	const struct cairn_location *leaf = &profile->locations.items[profile->stacks.nodes.items[stack].key];
	if (!(profile->functions.items[profile->frames.items[leaf->frame].function].flags & CAIRN_FUNCTION_UNNAMED))
		return NULL;
	if (leaf->image == CAIRN_NONE)
		return &conversion->unclaimed;
	uint32_t problem = profile->images.items[leaf->image].problem;
	bool was_read = problem == CAIRN_IMAGE_FINE || problem == CAIRN_IMAGE_NO_SYMBOLS;
	return was_read ? &conversion->unknown_function : &conversion->unknown_object;
}

void cairn_conversion_count(struct cairn_conversion *conversion, const struct cairn_selection *selection)
{
	const struct cairn_profile *profile = selection->profile;
	*conversion = (struct cairn_conversion){ counted_fact(profile, CAIRN_HWPMC_FACT_EXECS_FOUND),
						 counted_fact(profile, CAIRN_HWPMC_FACT_EXECS_MISSING) };
	CAIRN_VEC_EACH(sample, &profile->samples)
		conversion->samples += samples_in(profile, sample);
	CAIRN_EACH_SELECTED(sample, selection) {
		uint64_t *count = count_for(conversion, profile, sample->stack);
		if (count)
			*count += samples_in(profile, sample);
	}
}

void cairn_write_conversion(FILE *out, const struct cairn_conversion *conversion, bool zeros)
{
	// Scripts may look for any of pmcstat's lines, also those that count things that cairn never does.
	const struct {
		const char *label;
		uint64_t count;
	} lines[] = {
		{ "#exec/a.out", 0 },
		{ "#exec/elf", conversion->execs_found },
		{ "#exec/unknown", conversion->execs_missing },
		{ "#exec handling errors", 0 },
		{ "#samples/total", conversion->samples },
		{ "#samples/unclaimed", conversion->unclaimed },
		{ "#samples/unknown-object", conversion->unknown_object },
		{ "#samples/unknown-function", conversion->unknown_function },
		{ "#callchain/dubious-frames", 0 },
	};
	fputs("CONVERSION STATISTICS:\n", out);
	for (size_t i = 0; i < CAIRN_COUNT(lines); i++)
		if (lines[i].count || zeros)
			fprintf(out, " %-40s %" PRIu64 "\n", lines[i].label, lines[i].count);
}
