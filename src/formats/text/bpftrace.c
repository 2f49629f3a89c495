/* bpftrace maps keyed by kstack or ustack: "@name[KEY, ", a frame on each line, ", KEY]: VALUE". */
#include <ctype.h>

#include "formats/text/aggregation.h"
#include "formats/text/names.h"
#include "formats/text/text.h"

struct bpftrace {
	struct cairn_aggregation all;
	bool in_record;
	struct cairn_place start;
	uint32_t map; // string
	uint32_t position; // in the key, counting from 0
};

static void bpftrace_clear(struct bpftrace *reader)
{
	cairn_aggregation_clear(&reader->all);
}

/* "@name[" */
static bool take_opening(struct cairn_span *line, struct cairn_span *map)
{
	struct cairn_span rest = cairn_span_trim(*line);
	cairn_take_prefix(&rest, "^C");
	if (!cairn_span_starts(rest, "@"))
		return false;
	size_t length = 1;
	while (length < rest.length && (isalnum((unsigned char)rest.text[length]) || rest.text[length] == '_'))
		length++;
	*map = (struct cairn_span){ rest.text, length > 1 ? length : 0 };
	rest = cairn_span_after(rest, length);
	if (!cairn_take_prefix(&rest, "["))
		return false;
	*line = rest;
	return true;
}

/* "]: VALUE". The value may be missing or of another kind, as with hist(). */
static bool take_closing(struct cairn_span *line, struct cairn_span *value)
{
	const char *bracket = cairn_span_find_last(*line, ']');
	if (!bracket)
		return false;
	*value = cairn_span_between(bracket, cairn_span_end(*line));
	if (!cairn_take_prefix(value, "]:"))
		return false;
	*value = cairn_span_trim(*value);
	*line = cairn_span_between(line->text, bracket);
	return true;
}

static bool continues_key(struct cairn_span line)
{
	return cairn_span_starts(line, ",") || cairn_span_starts(line, "]");
}

static bool detect(const uint8_t *head, size_t size)
{
	size_t inside = 0, outside = 0, frames = 0;
	bool open = false, has_stack = false, has_banner = false;
	struct cairn_lines lines = cairn_lines_of_head(head, size);
	while (cairn_lines_next_of_head(&lines)) {
		struct cairn_span line = cairn_span_trim(lines.line), map, value;
		if (take_opening(&line, &map)) {
			open = !take_closing(&line, &value);
			frames = 0;
			inside++;
		} else if (!open) {
			has_banner |= cairn_span_starts(line, "Attach");
			outside += !cairn_is_tracer_prompt(line);
		} else {
			open = !continues_key(line) || !take_closing(&line, &value);
			has_stack |= frames && !open;
			frames++;
			inside++;
		}
	}
	return (has_stack || (has_banner && open && frames)) && (has_banner || inside >= outside);
}

/* Frames carry no image by default, but stacks end in well-known places. */
static enum cairn_mode mode_of(struct cairn_span symbol)
{
	static const char *const kernel[] = { "entry_SYSCALL",      "do_syscall_64",     "ret_from_",
					      "secondary_startup_", "common_startup_64", "cpu_startup_entry",
					      "asm_exc_",           "asm_sysvec_",       "asm_common_interrupt",
					      "el0t_64_",           "el1h_64_",          "handle_mm_fault" };
	static const char *const user[] = { "__libc_start_", "start_thread", "runtime.goexit" };
	for (size_t i = 0; i < CAIRN_COUNT(kernel); i++)
		if (cairn_span_starts(symbol, kernel[i]))
			return CAIRN_MODE_KERNEL;
	for (size_t i = 0; i < CAIRN_COUNT(user); i++)
		if (cairn_span_starts(symbol, user[i]))
			return CAIRN_MODE_USER;
	return CAIRN_MODE_UNKNOWN;
}

/* "function+12" or "0xADDRESS"; in perf mode, "ADDRESS function+12 (image)". */
static struct cairn_error *read_frame(struct bpftrace *reader, struct cairn_span line)
{
	struct cairn_span rest = line, first = cairn_take_word(&rest), image = { line.text, 0 };
	uint64_t address = 0;
	if (rest.length && cairn_span_number(first, 16, &address)) {
		image = cairn_take_image(&rest);
		line = rest;
	}
	struct cairn_span symbol = cairn_without_offset(line);
	enum cairn_mode mode = mode_of(symbol);
	if (address || cairn_is_address(symbol, &address))
		mode = cairn_address_mode(address);
	// Stacks in one position of one map's keys come from the same expression.
	uint32_t group = (uint32_t)cairn_mix(cairn_pair(reader->map, reader->position));
	if (mode == CAIRN_MODE_USER && reader->all.in_stack && cairn_vec_last(&reader->all.stacks)->mode)
		mode = CAIRN_MODE_UNKNOWN; // only a comma ends a stack
	return cairn_aggregation_frame(&reader->all, symbol, image, mode, group);
}

static struct cairn_error *read_keys(struct bpftrace *reader, struct cairn_span keys)
{
	struct cairn_span value;
	bool closes = take_closing(&keys, &value);
	reader->all.in_stack = false;
	for (; cairn_span_find(keys, ","); reader->position++)
		cairn_aggregation_key(&reader->all, cairn_take_until(&keys, ","));
	cairn_aggregation_key(&reader->all, keys);
	if (!closes)
		return NULL;
	reader->in_record = false;
	int64_t number;
	if (cairn_span_integer(value, &number))
		return cairn_aggregation_record(&reader->all, reader->map, number, reader->start);
	if (reader->all.lines.unterminated)
		cairn_lines_cut_short(&reader->all.lines);
	return cairn_aggregation_abandon(&reader->all, reader->start);
}

static struct cairn_error *read_line(void *context)
{
	struct bpftrace *reader = context;
	struct cairn_span line = cairn_span_trim(reader->all.lines.line), map;
	if (!line.length || cairn_is_comment(line))
		return NULL;
	if (take_opening(&line, &map)) {
		if (reader->in_record)
			CAIRN_TRY(cairn_aggregation_abandon(&reader->all, reader->start));
		reader->in_record = true;
		reader->start = reader->all.lines.place;
		reader->position = 0;
		CAIRN_TRY(cairn_intern_span(reader->all.profile, map, &reader->map));
		return read_keys(reader, line);
	}
	if (reader->in_record && continues_key(line))
		return read_keys(reader, line);
	if (reader->in_record) {
		// Indented or not, a frame has an offset or is an address.
		uint64_t address;
		struct cairn_span rest = line, first = cairn_take_word(&rest);
		if (cairn_indent(reader->all.lines.line) || cairn_without_offset(line).length < line.length ||
		    cairn_is_address(first, &address) || cairn_span_number(first, 16, &address))
			return read_frame(reader, line);
	}
	uint64_t lost;
	if (cairn_take_prefix(&line, "Lost ") && cairn_take_number(&line, 10, &lost))
		cairn_profile_count(reader->all.profile, CAIRN_COUNTER_LOST_SAMPLES, lost);
	else if (!cairn_is_tracer_prompt(line))
		return cairn_lines_reject(&reader->all.lines, "part of a bpftrace map of stacks");
	return NULL;
}

static struct cairn_error *read_bpftrace(const struct cairn_import *import)
{
	CAIRN_SCOPED(bpftrace) reader = { .all.profile = import->profile };
	CAIRN_TRY(cairn_lines_read(&reader.all.lines, import, read_line, &reader));
	if (reader.in_record) {
		cairn_lines_cut_short(&reader.all.lines);
		CAIRN_TRY(cairn_aggregation_abandon(&reader.all, reader.start));
	}
	return cairn_aggregation_finish(&reader.all);
}

const struct cairn_reader cairn_bpftrace_reader = { .format = "bpftrace", .detect = detect, .read = read_bpftrace };
