/* Folded stacks: "outer;inner COUNT" on each line. */
#include "base/bounds.h"
#include "formats/text/lines.h"
#include "formats/text/memo.h"
#include "formats/text/names.h"
#include "formats/text/text.h"

#define MAX_SCALE 9
#define MAX_EXPONENT 400 // beyond that of any double

/* The number digits * 10^exponent. */
struct count {
	uint64_t digits;
	int64_t exponent;
	bool negative;
};

struct folded {
	struct cairn_lines lines;
	struct cairn_profile *profile;
	struct cairn_text_memo locations; // by name
	uint16_t event;
	bool marks_kernel;
	size_t lines_with_two_counts;
};

static void folded_clear(struct folded *reader)
{
	cairn_text_memo_clear(&reader->locations);
}

/* Digits with at most one point. Those that do not fit in 63 bits are dropped, which makes a whole number too large. */
static bool take_mantissa(struct cairn_span *text, struct count *count)
{
	bool after_point = false, any = false;
	for (; text->length; *text = cairn_span_after(*text, 1)) {
		if (text->text[0] == '.' && !after_point) {
			after_point = true;
			continue;
		}
		if (!cairn_is_digit(text->text[0]))
			break;
		unsigned digit = text->text[0] - '0';
		any = true;
		bool full = count->digits > INT64_MAX / 10;
		if (!full)
			count->digits = count->digits * 10 + digit;
		count->exponent += full - after_point;
	}
	return any;
}

static bool take_minus(struct cairn_span *text)
{
	return !cairn_take_prefix(text, "+") && cairn_take_prefix(text, "-");
}

static bool parse_count(struct cairn_span text, struct count *count)
{
	*count = (struct count){ .negative = take_minus(&text) };
	if (!take_mantissa(&text, count))
		return false;
	if (cairn_take_prefix(&text, "e") || cairn_take_prefix(&text, "E")) {
		bool negative = take_minus(&text);
		uint64_t exponent;
		if (!cairn_take_number(&text, 10, &exponent) || exponent > MAX_EXPONENT)
			return false;
		count->exponent += negative ? -(int64_t)exponent : (int64_t)exponent;
	}
	for (; count->exponent < -MAX_SCALE; count->exponent++)
		count->digits = (count->digits + (count->exponent == -MAX_SCALE - 1 ? 5 : 0)) / 10;
	for (; count->exponent < 0 && count->digits % 10 == 0; count->exponent++)
		count->digits /= 10;
	return !text.length;
}

/* A stack may be empty, but the blank before its count is still there. */
static bool parse_line(struct cairn_span line, struct cairn_span *stack, struct count *count)
{
	*stack = line;
	struct cairn_span last = cairn_take_last_word(stack);
	return last.length < line.length && parse_count(last, count);
}

/* Prose puts a space after its semicolons, and a table has only numbers between them. */
static bool has_two_frames(struct cairn_span stack)
{
	while (stack.length) {
		cairn_take_until(&stack, ";");
		if (stack.length && !cairn_is_blank(stack.text[0]) &&
		    (!cairn_is_digit(stack.text[0]) || cairn_span_starts(stack, "0x")))
			return true;
	}
	return false;
}

/* One word that is no number, or several that end as signatures and positions do. */
static bool is_like_a_symbol(struct cairn_span name)
{
	uint64_t address;
	if (!name.length || (cairn_is_digit(name.text[0]) && !cairn_is_address(name, &address)))
		return false;
	if (cairn_span_ends(name, ":") || cairn_span_ends(name, ",") || cairn_span_ends(name, "="))
		return false;
	struct cairn_span rest = name;
	cairn_take_word(&rest);
	return !rest.length || cairn_span_ends(name, ")") || cairn_span_find(name, "::");
}

static bool detect(const uint8_t *head, size_t size)
{
	size_t good = 0, bad = 0, stacks = 0, symbols = 0;
	struct cairn_lines lines = cairn_lines_of_head(head, size);
	while (cairn_lines_next_of_head(&lines)) {
		struct cairn_span stack;
		struct count count;
		if (parse_line(lines.line, &stack, &count)) {
			good++;
			stacks += has_two_frames(stack);
			// Settings and tables line their numbers up.
			symbols += is_like_a_symbol(stack) && !cairn_is_blank(cairn_span_end(stack)[1]);
		} else if (lines.unterminated && size >= CAIRN_DETECT_SIZE) {
			// The count of a very deep stack lies beyond the head. Minified code has semicolons too, but
			// braces.
			bool deep = has_two_frames(lines.line) && !cairn_span_find(lines.line, ";}") &&
				    !cairn_span_find(lines.line, "){");
			good += deep;
			stacks += deep;
		} else {
			bad++;
		}
	}
	return stacks ? good >= bad && (stacks + symbols) * 4 > good + bad : symbols * 3 >= (good + bad) * 2 && symbols;
}

/* FlameGraph's suffixes stay part of the name, so that it is written out as it came. They also tell the image. */
static struct cairn_error *image_of(struct folded *reader, struct cairn_span name, uint32_t *image)
{
	*image = CAIRN_NONE;
	if (cairn_span_ends(name, "_[k]")) {
		reader->marks_kernel = true;
		return cairn_profile_image(reader->profile, CAIRN_TEXT_KERNEL, NULL, CAIRN_IMAGE_KERNEL, image);
	}
	if (cairn_span_ends(name, "_[j]"))
		return cairn_profile_image(reader->profile, "[jit]", NULL, CAIRN_IMAGE_JIT, image);
	return NULL;
}

static struct cairn_error *find_location(struct folded *reader, struct cairn_span name, uint32_t *location)
{
	*location = cairn_text_memo_get(&reader->locations, name);
	if (*location != CAIRN_NONE)
		return NULL;
	uint32_t image;
	CAIRN_TRY(image_of(reader, name, &image));
	CAIRN_TRY(cairn_named_location(reader->profile, name, image, location));
	return cairn_text_memo_put(&reader->locations, name, *location);
}

static struct cairn_span take_frame(struct cairn_span *frames)
{
	const char *end = memchr(frames->text, ';', frames->length);
	struct cairn_span name = end ? cairn_span_between(frames->text, end) : *frames;
	*frames = cairn_span_after(*frames, name.length + (end != NULL));
	return cairn_span_trim(name);
}

/* Add the calls marked "_[i]" at the start of @frames to *@location. */
static struct cairn_error *take_inlined(struct cairn_profile *profile, struct cairn_span *frames, uint32_t *location)
{
	for (size_t depth = 1; depth < CAIRN_MAX_INLINE_DEPTH; depth++) {
		struct cairn_span rest = *frames, name = take_frame(&rest);
		if (!cairn_span_ends(name, "_[i]"))
			break;
		uint32_t inner;
		CAIRN_TRY(cairn_named_location(profile, name, profile->locations.items[*location].image, &inner));
		CAIRN_TRY(cairn_inline_into(profile, cairn_frame_at(profile, inner), location));
		*frames = rest;
	}
	return NULL;
}

static struct cairn_error *add_stack(struct folded *reader, struct cairn_span frames, struct cairn_sample *sample)
{
	struct cairn_profile *profile = reader->profile;
	bool has_inlined = cairn_span_find(frames, "_[i]");
	uint32_t location;
	size_t depth = 0;
	cairn_take_prefix(&frames, ";");
	do {
		CAIRN_TRY(cairn_check_depth(++depth));
		CAIRN_TRY(find_location(reader, take_frame(&frames), &location));
		if (has_inlined)
			CAIRN_TRY(take_inlined(profile, &frames, &location));
		CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample->stack, location));
	} while (frames.length);
	sample->attributes = cairn_image_mode(profile, profile->locations.items[location].image);
	return NULL;
}

static struct cairn_error *weigh(struct folded *reader, struct count count, struct cairn_sample *sample)
{
	struct cairn_event *event = &reader->profile->events.items[reader->event];
	if (count.exponent < 0)
		CAIRN_TRY(cairn_profile_rescale(reader->profile, reader->event, -count.exponent));
	if (count.digits > INT64_MAX)
		return cairn_profile_overflow();
	sample->weight = (int64_t)count.digits;
	for (int64_t i = 0; i < count.exponent + event->scale && sample->weight; i++)
		if (__builtin_mul_overflow(sample->weight, 10, &sample->weight))
			return cairn_profile_overflow();
	// Nothing was seen half a time, or fewer times than never: such numbers are weights only.
	if (event->scale || (count.negative && sample->weight))
		event->flags = 0;
	sample->count = event->flags ? sample->weight : 0;
	sample->weight *= count.negative ? -1 : 1;
	return NULL;
}

/* A thread may be called "#1", and nothing tells its stacks from ones that were commented out. */
static struct cairn_error *read_comment(struct cairn_lines *lines)
{
	struct cairn_span text = cairn_span_after(cairn_span_trim(lines->line), 1), frames;
	struct count count;
	if (!parse_line(text, &frames, &count) || cairn_is_blank(text.text[0]) || !cairn_span_find(frames, ";"))
		return NULL;
	return cairn_lines_complain(lines, lines->place,
				    "looks like a stack but was left out as a comment: put \";\" before its \"#\" to "
				    "count it, or a space after to keep it out");
}

static struct cairn_error *read_line(void *context)
{
	struct folded *reader = context;
	struct cairn_span line = reader->lines.line, frames, shorter;
	struct count count, other;
	if (!line.length)
		return NULL;
	if (cairn_is_comment(line))
		return read_comment(&reader->lines);
	if (!parse_line(line, &frames, &count))
		return cairn_lines_reject(&reader->lines, "a stack followed by a count");
	reader->lines_with_two_counts += parse_line(frames, &shorter, &other);

	struct cairn_sample sample = { .thread = CAIRN_NONE, .cpu = CAIRN_NO_CPU, .event = reader->event };
	CAIRN_TRY(weigh(reader, count, &sample));
	CAIRN_TRY(add_stack(reader, frames, &sample));
	return cairn_profile_add_sample(reader->profile, &sample);
}

static struct cairn_error *read_folded(const struct cairn_import *import)
{
	struct cairn_profile *profile = import->profile;
	CAIRN_SCOPED(folded) reader = { .profile = profile };
	CAIRN_TRY(cairn_profile_event(profile, "samples", "samples", CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_UNWEIGHTED,
				      &reader.event));
	CAIRN_TRY(cairn_lines_read(&reader.lines, import, read_line, &reader));
	CAIRN_TRY(cairn_lines_finish(&reader.lines));
	if (!profile->samples.count)
		return cairn_error_at(0, "line 1 starts like folded stacks, but no line ends in a count");

	bool has_counts = profile->events.items[reader.event].flags;
	profile->total_count = has_counts ? profile->total_count : 0;
	CAIRN_VEC_EACH(sample, &profile->samples) {
		sample->count = has_counts ? sample->count : 0;
		if (reader.marks_kernel && sample->attributes == CAIRN_MODE_UNKNOWN)
			sample->attributes = CAIRN_MODE_USER;
	}
	if (profile->samples.count > 1 && reader.lines_with_two_counts == profile->samples.count)
		return cairn_profile_warn(profile,
					  "every line ends in two numbers, as from difffolded.pl, and only the "
					  "last was taken as its count: give the two profiles to `cairn diff`");
	return NULL;
}

const struct cairn_reader cairn_folded_reader = { .format = "folded", .detect = detect, .read = read_folded };
