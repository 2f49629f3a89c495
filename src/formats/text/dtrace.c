/* A DTrace aggregation keyed by stack(), ustack() or jstack(): "module`function+0x1f" lines, then a count. */
#include "formats/text/aggregation.h"
#include "formats/text/names.h"
#include "formats/text/text.h"

#define FRAME_INDENT 14 // other keys have 2
#define PID_WIDTH 9 // of a 32-bit key; counts are wider

struct dtrace {
	struct cairn_aggregation all;
	struct cairn_place start; // of the record being read
	struct cairn_text key; // the line of other keys above its frames
	bool key_may_be_count; // that line is one number, which a blank line would show to be an empty stack's count
};

static void dtrace_clear(struct dtrace *reader)
{
	cairn_aggregation_clear(&reader->all);
	cairn_text_clear(&reader->key);
}

/* "CPU ID FUNCTION:NAME" and the probes listed under it. */
static bool is_probe_line(struct cairn_span line)
{
	struct cairn_span first = cairn_take_word(&line), second = cairn_take_word(&line);
	uint64_t number;
	if (cairn_span_is(first, "CPU") && cairn_span_is(second, "ID"))
		return true;
	return cairn_span_number(first, 10, &number) && cairn_span_number(second, 10, &number) &&
	       cairn_span_find(cairn_take_word(&line), ":");
}

static bool is_chatter(struct cairn_span line)
{
	return is_probe_line(line) || cairn_span_starts(line, "dtrace: ") || cairn_is_tracer_prompt(line);
}

/* One backquote after a module's name, unlike a quotation in prose. */
static bool is_named_frame(struct cairn_span line)
{
	struct cairn_span symbol = cairn_span_trim(line), module = cairn_take_until(&symbol, "`");
	return module.length && symbol.length && !cairn_is_blank(module.text[module.length - 1]) &&
	       !cairn_is_blank(symbol.text[0]) && !cairn_span_find(symbol, "`") && !cairn_span_find(module, ";");
}

static bool is_frame(struct cairn_span line)
{
	uint64_t address;
	return is_named_frame(line) || cairn_is_address(cairn_span_trim(line), &address);
}

static bool ends_in_count(struct cairn_span *line, int64_t *count)
{
	struct cairn_span rest = *line;
	if (!cairn_span_integer(cairn_take_last_word(&rest), count))
		return false;
	*line = rest;
	return true;
}

static bool detect(const uint8_t *head, size_t size)
{
	size_t frames = 0, ends = 0, other = 0;
	bool in_stack = false, has_banner = false;
	struct cairn_lines lines = cairn_lines_of_head(head, size);
	while (cairn_lines_next_of_head(&lines)) {
		struct cairn_span line = lines.line;
		int64_t count;
		if (is_chatter(line)) {
			has_banner |= cairn_span_ends(line, "FUNCTION:NAME");
		} else if (ends_in_count(&line, &count)) {
			ends += in_stack && (!line.length || cairn_indent(lines.line));
			other += !in_stack && line.length;
			in_stack = false;
		} else if (is_frame(line) && !cairn_span_ends(line, "'")) {
			frames++;
			in_stack = true;
		} else {
			other += cairn_indent(line) < FRAME_INDENT;
		}
	}
	return frames && frames >= other && (ends || has_banner);
}

static enum cairn_mode mode_of(struct cairn_span module, struct cairn_span symbol)
{
	uint64_t address;
	if (!module.length && cairn_is_address(symbol, &address) && cairn_address_mode(address) == CAIRN_MODE_KERNEL)
		return CAIRN_MODE_KERNEL;
	enum cairn_image_kind kind = cairn_image_kind_of(module);
	if (kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE)
		return CAIRN_MODE_KERNEL;
	if (cairn_span_find(module, ".so") || cairn_span_ends(module, ".dylib") || cairn_span_is(module, "a.out"))
		return CAIRN_MODE_USER;
	return CAIRN_MODE_UNKNOWN;
}

static bool in_record(const struct dtrace *reader)
{
	return reader->key.bytes.count || cairn_aggregation_has_frames(&reader->all);
}

static struct cairn_error *read_frame(struct dtrace *reader)
{
	struct cairn_span symbol = cairn_span_trim(reader->all.lines.line), module = { symbol.text, 0 };
	if (is_named_frame(symbol))
		module = cairn_take_until(&symbol, "`");
	if (!in_record(reader))
		reader->start = reader->all.lines.place;
	reader->key_may_be_count = false;
	uint32_t group;
	CAIRN_TRY(cairn_intern_span(reader->all.profile, module, &group));
	return cairn_aggregation_frame(&reader->all, cairn_without_offset(symbol), module, mode_of(module, symbol),
				       group);
}

/* Keys stand in columns, so one space is part of a name. */
static void add_keys(struct cairn_aggregation *all, struct cairn_span keys)
{
	while (keys.length)
		cairn_aggregation_key(all, cairn_take_until(&keys, "  "));
}

static struct cairn_error *end_record(struct dtrace *reader, struct cairn_span last_keys, int64_t count)
{
	add_keys(&reader->all, cairn_span_of(cairn_text_get(&reader->key)));
	add_keys(&reader->all, last_keys);
	cairn_text_truncate(&reader->key, 0);
	reader->key_may_be_count = false;
	return cairn_aggregation_record(&reader->all, 0, count, reader->start);
}

/* What was taken for keys above a stack has none below it. If it ends in a number, it was a record with an empty stack.
 */
static struct cairn_error *end_frameless(struct dtrace *reader)
{
	struct cairn_span keys = cairn_span_of(cairn_text_get(&reader->key));
	int64_t count;
	if (!ends_in_count(&keys, &count)) {
		cairn_text_truncate(&reader->key, 0);
		return cairn_lines_complain(&reader->all.lines, reader->start,
					    "is not part of a stack and was left out: correct or remove it");
	}
	cairn_text_truncate(&reader->key, keys.length ? cairn_span_end(keys) - cairn_text_get(&reader->key) : 0);
	return end_record(reader, cairn_span_of(""), count);
}

static struct cairn_error *start_with_keys(struct dtrace *reader, bool may_be_count)
{
	if (reader->key.bytes.count)
		CAIRN_TRY(end_frameless(reader));
	reader->start = reader->all.lines.place;
	reader->key_may_be_count = may_be_count;
	cairn_text_add(&reader->key, reader->all.lines.line.text, reader->all.lines.line.length);
	return cairn_text_error(&reader->key);
}

/* With keys after the stack, a line of keys above the frames can only be an earlier record whose stack was empty. */
static struct cairn_error *end_with_keys(struct dtrace *reader, struct cairn_span keys, int64_t count)
{
	struct cairn_span above = cairn_span_of(cairn_text_get(&reader->key));
	int64_t earlier;
	if (ends_in_count(&above, &earlier) && above.length) {
		size_t stacks = reader->all.stacks.count, records = reader->all.records.count;
		reader->all.stacks.count = records ? reader->all.records.items[records - 1].stacks_end : 0;
		CAIRN_TRY(end_frameless(reader));
		reader->all.stacks.count = stacks;
	}
	return end_record(reader, keys, count);
}

/* "dtrace: 12 aggregation drops on CPU 3" */
static void count_drops(struct cairn_profile *profile, struct cairn_span line)
{
	uint64_t drops;
	if (cairn_take_prefix(&line, "dtrace: ") && cairn_take_number(&line, 10, &drops) &&
	    cairn_span_find(line, " drop"))
		cairn_profile_count(profile, CAIRN_COUNTER_LOST_SAMPLES, drops);
}

static struct cairn_error *read_line(void *context)
{
	struct dtrace *reader = context;
	struct cairn_span line = reader->all.lines.line;
	cairn_take_prefix(&line, "^C");
	if (!line.length) {
		reader->all.in_stack = false;
		return reader->key_may_be_count ? end_frameless(reader) : NULL;
	}
	if (cairn_is_comment(line) || is_chatter(line)) {
		count_drops(reader->all.profile, line);
		return NULL;
	}

	struct cairn_span keys = line;
	int64_t count;
	size_t indent = cairn_indent(line);
	bool has_count = ends_in_count(&keys, &count), has_frames = cairn_aggregation_has_frames(&reader->all);
	if (has_count && !keys.length) {
		if (in_record(reader) && !reader->key_may_be_count)
			return end_record(reader, keys, count);
		return start_with_keys(reader, line.length != PID_WIDTH);
	}
	// jstack() and ustack helpers print names of any shape.
	if (is_frame(line) || indent > FRAME_INDENT / 2)
		return read_frame(reader);
	if (indent && !has_frames)
		return start_with_keys(reader, false);
	if (indent && has_count)
		return end_with_keys(reader, keys, count);
	return cairn_lines_reject(&reader->all.lines, "a frame, key or count of DTrace");
}

static struct cairn_error *read_dtrace(const struct cairn_import *import)
{
	CAIRN_SCOPED(dtrace) reader = { .all.profile = import->profile };
	CAIRN_TRY(cairn_lines_read(&reader.all.lines, import, read_line, &reader));
	if (cairn_aggregation_has_frames(&reader.all)) {
		cairn_lines_cut_short(&reader.all.lines);
		CAIRN_TRY(cairn_aggregation_abandon(&reader.all, reader.start));
	} else if (reader.key.bytes.count) {
		CAIRN_TRY(end_frameless(&reader));
	}
	return cairn_aggregation_finish(&reader.all);
}

const struct cairn_reader cairn_dtrace_reader = { .format = "dtrace", .detect = detect, .read = read_dtrace };
