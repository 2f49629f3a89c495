/* The report of `pmcstat -G`: for each sampled function, the tree of its callers. */
#include <inttypes.h>

#include "formats/text/lines.h"
#include "formats/text/names.h"
#include "formats/text/text.h"

/* " 66.67%  [4]   NAME @ IMAGE" */
struct tree_line {
	size_t depth;
	int64_t count;
	struct cairn_span name, image;
};

struct node {
	uint32_t location;
	int64_t rest; // its samples that no caller so far accounts for
};

struct report {
	struct cairn_lines lines;
	struct cairn_profile *profile;
	CAIRN_VEC(struct node) path; // from the sampled function to the caller on the last line
	uint32_t image; // of the last line, which the next has too unless it says otherwise
	uint16_t event;
	struct cairn_place title; // of the current section; line 0 before the first
	uint64_t announced, count_before; // the title's samples, and the profile's at that point
};

static void report_clear(struct report *reader)
{
	cairn_vec_clear(&reader->path);
}

/* "@ EVENT [123 samples]" */
static bool parse_title(struct cairn_span line, struct cairn_span *event, uint64_t *samples)
{
	if (!cairn_take_prefix(&line, "@ ") || !cairn_take_suffix(&line, " samples]"))
		return false;
	struct cairn_span number = cairn_take_last_word(&line);
	*event = line;
	return line.length && cairn_take_prefix(&number, "[") && cairn_span_number(number, 10, samples);
}

static bool parse_tree_line(struct cairn_span line, struct tree_line *parsed)
{
	parsed->depth = cairn_indent(line);
	struct cairn_span share = cairn_take_word(&line), count = cairn_take_word(&line);
	if (!cairn_span_ends(share, "%") || !cairn_is_digit(share.text[0]) || !cairn_take_prefix(&count, "[") ||
	    !cairn_take_suffix(&count, "]") || !cairn_span_integer(count, &parsed->count) || parsed->count < 0)
		return false;
	parsed->name = cairn_take_until(&line, " @ ");
	parsed->image = line;
	return parsed->name.length;
}

static bool detect(const uint8_t *head, size_t size)
{
	size_t titles = 0, nodes = 0, other = 0;
	struct cairn_lines lines = cairn_lines_of_head(head, size);
	while (cairn_lines_next_of_head(&lines)) {
		struct cairn_span event;
		struct tree_line parsed;
		uint64_t samples;
		if (parse_title(lines.line, &event, &samples))
			titles++;
		else if (parse_tree_line(lines.line, &parsed))
			nodes++;
		else
			other++;
	}
	return titles && titles + nodes >= other;
}

/* Shorten the path to @depth. What a node's callers leave over are the stacks that end in it, or with @cut are lost. */
static struct cairn_error *leave_to(struct report *reader, size_t depth, bool cut)
{
	struct cairn_profile *profile = reader->profile;
	for (; reader->path.count > depth; reader->path.count--) {
		int64_t rest = cairn_vec_last(&reader->path)->rest;
		if (!rest)
			continue;
		uint32_t image = profile->locations.items[reader->path.items[0].location].image, marker;
		struct cairn_sample sample = { .weight = rest,
					       .count = rest,
					       .thread = CAIRN_NONE,
					       .attributes = cairn_image_mode(profile, image),
					       .cpu = CAIRN_NO_CPU,
					       .event = reader->event };
		if (cut) {
			CAIRN_TRY(cairn_profile_marker(profile, CAIRN_TRUNCATED, &marker));
			CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample.stack, marker));
		}
		for (size_t i = reader->path.count; i-- > 0;)
			CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample.stack, reader->path.items[i].location));
		CAIRN_TRY(cairn_profile_add_sample(profile, &sample));
	}
	return NULL;
}

static struct cairn_error *end_section(struct report *reader, bool cut)
{
	CAIRN_TRY(leave_to(reader, 0, cut));
	uint64_t found = reader->profile->total_count - reader->count_before;
	if (found == reader->announced)
		return NULL;
	return cairn_profile_warn(
		reader->profile,
		"the section at line %" PRIu64 " announces %" PRIu64 " samples but lists %" PRIu64
		", and shares are of those listed: use the whole report, or the log that it came from",
		reader->title.line, reader->announced, found);
}

static struct cairn_error *start_section(struct report *reader, struct cairn_span event, uint64_t samples)
{
	CAIRN_TRY(end_section(reader, false));
	reader->title = reader->lines.place;
	reader->announced = samples;
	reader->count_before = reader->profile->total_count;
	uint32_t name;
	CAIRN_TRY(cairn_intern_span(reader->profile, event, &name));
	return cairn_profile_event(reader->profile, cairn_profile_text(reader->profile, name), "samples",
				   CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_UNWEIGHTED, &reader->event);
}

static struct cairn_error *read_node(struct report *reader, const struct tree_line *line)
{
	if (line->image.length)
		CAIRN_TRY(cairn_named_image(reader->profile, line->image, cairn_image_kind_of(line->image),
					    &reader->image));
	if (!reader->title.line)
		return cairn_lines_reject(&reader->lines, "under a title");
	if (line->depth > reader->path.count)
		return cairn_lines_reject(&reader->lines, "under a function that it could have called");
	CAIRN_TRY(leave_to(reader, line->depth, false));
	if (line->depth) {
		struct node *callee = cairn_vec_last(&reader->path);
		if (line->count > callee->rest)
			return cairn_lines_reject(&reader->lines, "within the count of the function that it called");
		callee->rest -= line->count;
	}
	struct node node = { .rest = line->count };
	CAIRN_TRY(cairn_check_depth(line->depth + 1));
	CAIRN_TRY(cairn_named_location(reader->profile, line->name, reader->image, &node.location));
	return cairn_vec_push(&reader->path, node);
}

static struct cairn_error *read_line(void *context)
{
	struct report *reader = context;
	struct cairn_span line = reader->lines.line, event;
	struct tree_line parsed;
	uint64_t samples;
	if (!line.length || cairn_is_comment(line))
		return NULL;
	if (parse_title(line, &event, &samples))
		return start_section(reader, event, samples);
	if (parse_tree_line(line, &parsed))
		return read_node(reader, &parsed);
	return cairn_lines_reject(&reader->lines, "a title or a function of `pmcstat -G`");
}

static struct cairn_error *read_report(const struct cairn_import *import)
{
	CAIRN_SCOPED(report) reader = { .profile = import->profile, .image = CAIRN_NONE };
	CAIRN_TRY(cairn_lines_read(&reader.lines, import, read_line, &reader));
	CAIRN_TRY(end_section(&reader, import->profile->counters[CAIRN_COUNTER_CUT_SHORT] ||
					       cairn_source_was_cut(import->source)));
	return cairn_lines_finish(&reader.lines);
}

const struct cairn_reader cairn_pmcstat_reader = { .format = "pmcstat", .detect = detect, .read = read_report };
