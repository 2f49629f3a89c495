/* The one model between every reader and every view. Read its tables directly; change them through this header. */
#pragma once

#include "base/table.h"
#include "profile/rows.h"
#include "profile/stacks.h"

/** How finely a loader tells addresses apart. */
enum cairn_detail {
	CAIRN_DETAIL_FUNCTION, // one location for each function and inline chain, with no address or line
	CAIRN_DETAIL_ADDRESS,
};

/** Counters of what sampling missed. Merging adds them up. Their numbers are stored in .cairn files. */
enum cairn_counter {
	CAIRN_COUNTER_LOST_SAMPLES = 0,
	CAIRN_COUNTER_THROTTLES = 1, // times that the kernel paused sampling because it cost too much
	CAIRN_COUNTER_CUT_SHORT = 2, // inputs that ended early
	CAIRN_COUNTER_USER_NS = 3, // CPU time that the targets really used, when known
	CAIRN_COUNTER_KERNEL_NS = 4,
	CAIRN_COUNTER_UNSEEN_KERNEL_NS = 5, // the part of it that sampling was not allowed to see
	CAIRN_COUNTER_ELAPSED_NS = 6, // how long the recording ran, when known
	CAIRN_COUNTER_COUNT
};

/* Keys of facts that more than one folder uses. */
#define CAIRN_FACT_FORMAT "format" // of the file that was loaded
#define CAIRN_FACT_HOST "host"
#define CAIRN_FACT_OS "os" // "Linux", "FreeBSD"
#define CAIRN_FACT_KERNEL "kernel" // its release
#define CAIRN_FACT_KERNEL_BASE "kernel base" // the symbol at the start of the kernel's mapping
#define CAIRN_FACT_ARCH "arch" // as from uname -m
#define CAIRN_FACT_CPU "cpu"
#define CAIRN_FACT_COMMAND "command"
#define CAIRN_FACT_STACK_LIMIT "stack limit" // the depth at which the recorder cut some chains short
#define CAIRN_FACT_FULL_STACK_COPY "stack copy" // only there if --stack-size could not have been larger

struct cairn_fact {
	uint32_t key, value; // strings
};

typedef CAIRN_VEC(struct cairn_sample) cairn_samples;

struct cairn_profile {
	struct cairn_strings strings;
	CAIRN_TABLE(struct cairn_image) images;
	CAIRN_TABLE(struct cairn_function) functions;
	CAIRN_TABLE(struct cairn_frame) frames;
	CAIRN_TABLE(struct cairn_location) locations;
	CAIRN_TABLE(struct cairn_process) processes; // interned or just pushed, as suits the input
	CAIRN_TABLE(struct cairn_thread) threads; // likewise
	CAIRN_TABLE(struct cairn_mapping) mappings;
	CAIRN_TABLE(struct cairn_label) labels;
	CAIRN_TABLE(struct cairn_attributes) attributes;
	CAIRN_VEC(struct cairn_event) events;
	uint32_t main_event; // CAIRN_NONE leaves the choice to cairn_profile_main_event()

	/* The segment: what a live source writes out and resets to bound its memory. */
	struct cairn_stacks stacks; // keys are locations
	cairn_samples samples; // in time order within each thread

	uint64_t counters[CAIRN_COUNTER_COUNT];
	CAIRN_TABLE(struct cairn_fact) facts; // by key
	CAIRN_TABLE(uint32_t) warnings; // strings: doubts that only the source knows, each a sentence with its fix
	CAIRN_TABLE(uint32_t) counted_cpus; // CPUs that had a counter and so should have samples
	uint64_t start_time; // on the samples' clock; 0 when unknown, and the first sample then counts as the start
	int64_t start_unix_ns; // the same moment as a date; 0 when unknown

	/* Whoever keeps ids between calls compares these to learn that they are void. */
	uint32_t segment; // counts resets of the stacks and samples
	uint32_t epoch; // counts resets of everything

	uint64_t total_magnitude, total_count; // of all samples; both fit in int64_t, so no sum of them overflows
};

CAIRN_MUST_USE struct cairn_error *cairn_profile_new(struct cairn_profile **out);

/** Accepts NULL. */
void cairn_profile_free(struct cairn_profile *profile);
CAIRN_DEFINE_AUTO(cairn_profile)

/** Drop the samples and stacks. All other ids stay good. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_reset_segment(struct cairn_profile *profile);

/** Drop everything but the events (which keep their ids), facts, counted CPUs and start. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_reset(struct cairn_profile *profile);

/** The text of string @id; lasts until the profile is reset or freed. */
static inline const char *cairn_profile_text(const struct cairn_profile *profile, uint32_t id)
{
	return profile->strings.texts.items[id];
}

/** Intern @text; NULL counts as empty. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_profile_string(struct cairn_profile *profile, const char *text,
								      uint32_t *id)
{
	return cairn_strings_intern(&profile->strings, text, text ? strlen(text) : 0, id);
}

/** Find or add an image. @build_id may be NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_image(struct cairn_profile *profile, const char *path,
						       const char *build_id, enum cairn_image_kind kind, uint32_t *id);

/** Find or add a function. A `name` of 0 means the symbol; cairn_add_function() demangles it instead. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_function(struct cairn_profile *profile,
							  const struct cairn_function *function, uint32_t *id);

/** The frame of @function with no position, inlined into nothing. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_plain_frame(struct cairn_profile *profile, uint32_t function,
							     uint32_t *frame);

/** The location that stands for all of @function. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_plain_location(struct cairn_profile *profile, uint32_t function,
								uint32_t *location);

/** The frame for code of @image that nothing names or bounds: "[libfoo.so]", or "[unknown]" for CAIRN_NONE. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_unnamed_frame(struct cairn_profile *profile, uint32_t image,
							       uint32_t *frame);

#define CAIRN_UNKNOWN "[unknown]"
#define CAIRN_TRUNCATED "[truncated]" // the outermost frame of a stack that does not reach its thread's entry
#define CAIRN_BLOCKED "[blocked]"
#define CAIRN_RUNNABLE "[runnable]"
#define CAIRN_NO_STACK "[no stack]" // the only frame above a stretch of wall time whose stack was not seen
#define CAIRN_RUNNING "[running]" // ends such a stretch where it was not a wait

/** The location of a frame that is not code, such as CAIRN_TRUNCATED. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_marker(struct cairn_profile *profile, const char *name,
							uint32_t *location);

/** Find or add an event. Only a new one gets @flags. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_event(struct cairn_profile *profile, const char *name,
						       const char *unit, uint32_t flags, uint16_t *id);

/** Raise the decimal scale of @event to at least @scale, multiplying the weights that it has so far. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_rescale(struct cairn_profile *profile, uint16_t event, uint32_t scale);

/** The event that views show unless asked: `main_event`, else the first with samples. CAIRN_NONE without events. */
uint32_t cairn_profile_main_event(const struct cairn_profile *profile);

CAIRN_MUST_USE struct cairn_error *cairn_profile_overflow(void);

/** Count a sample that is about to be appended. Fails when the weights or counts no longer add up in 63 bits. */
static inline CAIRN_MUST_USE struct cairn_error *cairn_profile_admit(struct cairn_profile *profile,
								     const struct cairn_sample *sample)
{
	uint64_t magnitude = cairn_magnitude(sample->weight);
	if (magnitude > INT64_MAX - profile->total_magnitude || sample->count > INT64_MAX - profile->total_count)
		return cairn_profile_overflow();
	profile->total_magnitude += magnitude;
	profile->total_count += sample->count;
	return NULL;
}

static inline CAIRN_MUST_USE struct cairn_error *cairn_profile_add_sample(struct cairn_profile *profile,
									  const struct cairn_sample *sample)
{
	CAIRN_TRY(cairn_profile_admit(profile, sample));
	return cairn_vec_push(&profile->samples, *sample);
}

/** Put the samples in time order, keeping the order of equal times. Cheap when they already are. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_sort_samples(struct cairn_profile *profile);

/** Add to a counter; it stops at INT64_MAX. */
void cairn_profile_count(struct cairn_profile *profile, enum cairn_counter counter, uint64_t amount);

/** Set or replace a fact. An empty @value is ignored. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_set_fact(struct cairn_profile *profile, const char *key,
							  const char *value);

/** The value of a fact, or NULL. */
const char *cairn_profile_fact(const struct cairn_profile *profile, const char *key);

/** Add a warning, once: what is doubtful, a colon, and the fix. */
CAIRN_MUST_USE struct cairn_error *cairn_profile_warn(struct cairn_profile *profile, const char *format, ...)
	CAIRN_PRINTF(2, 3);
