#include "formats/text/perf_syntax.h"

#include "formats/text/lines.h"
#include "formats/text/names.h"

/* perf pads its numbers. With the space before them, these widths tell apart numbers that otherwise look alike. */
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17

static const char *const extra_fields[] = { " ABI:", " ilen:", " insn:" };

bool cairn_script_parse_frame(struct cairn_span line, struct cairn_script_frame *frame)
{
	*frame = (struct cairn_script_frame){ 0 };
	if (!cairn_span_number(cairn_take_word(&line), 16, &frame->address))
		return false;
	frame->image = cairn_take_image(&line);
	frame->inlined = cairn_span_is(frame->image, "inlined");
	frame->image = cairn_without_offset(frame->image);
	frame->symbol = cairn_without_offset(line);
	return true;
}

/* "SECONDS.FRACTION:" */
static bool parse_time(struct cairn_span word, uint64_t *time)
{
	uint64_t seconds, fraction;
	if (!cairn_take_suffix(&word, ":") || !cairn_take_number(&word, 10, &seconds) ||
	    !cairn_take_prefix(&word, ".") || word.length > 9 || !cairn_span_number(word, 10, &fraction) ||
	    seconds >= INT64_MAX / CAIRN_NS_PER_SECOND)
		return false;
	for (size_t digits = word.length; digits < 9; digits++)
		fraction *= 10;
	*time = seconds * CAIRN_NS_PER_SECOND + fraction;
	return true;
}

static bool parse_period(struct cairn_span word, int64_t *period)
{
	return !cairn_span_starts(word, "-") && cairn_span_integer(word, period);
}

static bool parse_cpu(struct cairn_span word, uint16_t *cpu)
{
	int64_t number;
	if (!cairn_take_prefix(&word, "[") || !cairn_take_suffix(&word, "]") || !cairn_span_integer(word, &number))
		return false;
	*cpu = number >= 0 && number < CAIRN_NO_CPU ? (uint16_t)number : CAIRN_NO_CPU;
	return true;
}

static bool parse_ids(struct cairn_span word, struct cairn_script_task *task)
{
	int32_t pid = CAIRN_NO_PID, tid;
	if (cairn_span_find(word, "/") && !cairn_parse_pid(cairn_take_until(&word, "/"), &pid))
		return false;
	if (!cairn_parse_pid(word, &tid))
		return false;
	task->pid = pid;
	task->tid = tid;
	return true;
}

static bool consists_of(struct cairn_span word, const char *characters)
{
	for (size_t i = 0; i < word.length; i++)
		if (!strchr(characters, word.text[i]))
			return false;
	return word.length;
}

/* Drop the date and time of -F +tod, and the letters of -F +misc. */
static struct cairn_span without_unused_fields(struct cairn_span text)
{
	struct cairn_span rest = text, word = cairn_take_last_word(&rest);
	if (cairn_span_find(word, ":") && consists_of(word, "0123456789:.") &&
	    consists_of(cairn_take_last_word(&rest), "0123456789-"))
		text = rest;
	rest = text;
	if (consists_of(cairn_take_last_word(&rest), "KUHGgMESp") && rest.length &&
	    (cairn_is_digit(rest.text[rest.length - 1]) || cairn_span_ends(rest, "]")))
		text = rest;
	return text;
}

struct cairn_script_task cairn_script_parse_task(struct cairn_span text)
{
	struct cairn_script_task task = { .pid = CAIRN_NO_PID, .tid = CAIRN_NO_PID, .cpu = CAIRN_NO_CPU };
	struct cairn_span rest = text = without_unused_fields(text);
	if (parse_cpu(cairn_take_last_word(&rest), &task.cpu))
		text = rest;
	rest = text;
	if (parse_ids(cairn_take_last_word(&rest), &task))
		text = rest;
	task.name = cairn_span_trim(text);
	return task;
}

/* The last address in @text that is padded as a sample's own is, with all after it. Empty if there is none. */
static struct cairn_span find_padded_frame(struct cairn_span text)
{
	const char *end = cairn_span_end(text);
	struct cairn_span frame = { end, 0 };
	for (const char *field = text.text; text.length;) {
		struct cairn_span word = cairn_take_word(&text);
		uint64_t address;
		if (cairn_span_end(word) - field >= ADDRESS_WIDTH && cairn_span_number(word, 16, &address))
			frame = cairn_span_between(word.text, end);
		field = cairn_span_end(word);
	}
	return frame;
}

/* @text follows the event's name: a tracepoint's fields or a data address, and then perhaps a frame. */
static struct cairn_span find_own_frame(struct cairn_span text)
{
	for (size_t i = 0; i < CAIRN_COUNT(extra_fields) && !cairn_span_ends(text, ")"); i++) {
		struct cairn_span rest = text;
		text = cairn_take_until(&rest, extra_fields[i]);
	}
	struct cairn_span found = find_padded_frame(text);
	struct cairn_script_frame frame;
	if (!found.length && cairn_script_parse_frame(text, &frame) && frame.image.length)
		return cairn_span_trim(text);
	return found;
}

static bool is_event(struct cairn_span word)
{
	return word.length > 1 && cairn_span_ends(word, ":");
}

static void parse_after_time(struct cairn_span text, struct cairn_script_header *header)
{
	const char *field = text.text, *end = cairn_span_end(text);
	struct cairn_span word = cairn_take_word(&text);
	struct cairn_span ahead = text;
	if (cairn_span_end(word) - field < ADDRESS_WIDTH || is_event(cairn_take_word(&ahead)))
		header->has_period = parse_period(word, &header->period);
	if (header->has_period) {
		field = cairn_span_end(word);
		word = cairn_take_word(&text);
	}
	if (cairn_span_starts(word, "PERF_RECORD_")) {
		header->record = cairn_span_between(word.text, end);
		return;
	}
	if (is_event(word)) {
		header->event = (struct cairn_span){ word.text, word.length - 1 };
		field = cairn_span_end(word);
	}
	header->frame = find_own_frame(cairn_span_between(field, end));
}

/* With no time between them, a last number is the period if it is padded as one, or if it follows a CPU or pid/tid. */
static void split_task_and_period(struct cairn_span text, struct cairn_script_header *header)
{
	struct cairn_span rest = text, word = cairn_take_last_word(&rest);
	struct cairn_script_task task = cairn_script_parse_task(rest);
	bool padded = rest.length ? cairn_span_end(word) - cairn_span_end(rest) >= PERIOD_WIDTH
				  : cairn_span_end(word) - text.text >= PERIOD_WIDTH - 1;
	header->has_period =
		(padded || task.pid != CAIRN_NO_PID || task.cpu != CAIRN_NO_CPU) && parse_period(word, &header->period);
	header->task = header->has_period ? rest : cairn_span_trim(text);
}

struct cairn_script_header cairn_script_parse_header(struct cairn_span line)
{
	const char *end = cairn_span_end(line);
	struct cairn_span none = { end, 0 }, event = none;
	struct cairn_script_header header = { .task = none, .event = none, .frame = none, .record = none };
	bool after_number = false, settled = false;
	for (struct cairn_span rest = line; rest.length;) {
		struct cairn_span word = cairn_take_word(&rest);
		if (cairn_span_starts(word, "PERF_RECORD_")) {
			header.record = cairn_span_between(word.text, end);
			return header;
		}
		if (parse_time(word, &header.time)) {
			header.has_time = true;
			header.task = cairn_span_trim(cairn_span_between(line.text, word.text));
			parse_after_time(cairn_span_between(cairn_span_end(word), end), &header);
			return header;
		}
		// A command's name may hold a colon too, but not after the thread's id.
		if (is_event(word) && !settled && (after_number || !event.length)) {
			event = word;
			settled = after_number;
		}
		after_number =
			word.length && (cairn_is_digit(word.text[word.length - 1]) || cairn_span_ends(word, "]"));
	}

	header.frame = find_padded_frame(line);
	if (event.length && event.text < header.frame.text) {
		header.event = (struct cairn_span){ event.text, event.length - 1 };
		header.frame = find_own_frame(cairn_span_between(cairn_span_end(event), end));
	}
	split_task_and_period(cairn_span_between(line.text, header.event.length ? event.text : header.frame.text),
			      &header);
	return header;
}

bool cairn_script_is_certain(const struct cairn_script_header *header)
{
	if (header->has_time || !header->event.length)
		return header->has_time;
	struct cairn_script_task task = cairn_script_parse_task(header->task);
	return task.name.length && task.tid != CAIRN_NO_PID;
}

bool cairn_script_parse_position(struct cairn_span line, struct cairn_span *file, uint32_t *number, bool *inlined)
{
	if (!cairn_take_prefix(&line, "  ") || !line.length || cairn_is_blank(line.text[0]))
		return false;
	*inlined = cairn_take_suffix(&line, " (inlined)");
	*file = (struct cairn_span){ line.text, 0 };
	*number = 0;
	// Without line tables perf prints "IMAGE[ADDRESS]" or "SYMBOL+OFFSET".
	if (cairn_span_ends(line, "]") || cairn_without_offset(line).length < line.length)
		return true;
	const char *colon = cairn_span_find_last(line, ':');
	uint64_t value;
	if (!colon || !cairn_span_number(cairn_span_between(colon + 1, cairn_span_end(line)), 10, &value))
		return cairn_span_starts(line, "??");
	if (value && value <= UINT32_MAX && !cairn_span_starts(line, "??")) {
		*file = cairn_span_between(line.text, colon);
		*number = (uint32_t)value;
	}
	return true;
}

bool cairn_script_is_extra(struct cairn_span line)
{
	for (size_t i = 0; i < CAIRN_COUNT(extra_fields); i++)
		if (cairn_span_starts(line, extra_fields[i]))
			return true;
	return cairn_take_prefix(&line, "|") && line.length && cairn_is_digit(line.text[0]);
}

/* Whether @text is a frame by more than starting with a number, as rows of many tables do. */
static bool is_telling_frame(struct cairn_span text)
{
	struct cairn_script_frame frame;
	if (!cairn_script_parse_frame(text, &frame))
		return false;
	struct cairn_span rest = text, address = cairn_take_word(&rest);
	if (cairn_span_starts(frame.image, "/") || cairn_span_starts(frame.image, "["))
		return true;
	if (text.text[0] == '\t')
		return cairn_span_end(address) - text.text == ADDRESS_WIDTH || frame.image.length;
	return frame.address > 0xfffff && address.text[0] != '0' && frame.symbol.length &&
	       !consists_of(address, "0123456789") && address.length <= 16;
}

bool cairn_script_detect(const uint8_t *head, size_t size)
{
	size_t telling = 0, fitting = 0, other = 0;
	struct cairn_lines lines = cairn_lines_of_head(head, size);
	while (cairn_lines_next_of_head(&lines)) {
		struct cairn_script_header header = cairn_script_parse_header(lines.line);
		struct cairn_script_frame frame;
		struct cairn_span file;
		uint32_t number;
		bool inlined, is_frame = cairn_script_parse_frame(lines.line, &frame);
		bool is_whole = header.has_time && header.event.length &&
				cairn_script_parse_task(header.task).tid != CAIRN_NO_PID;
		if (is_whole || is_telling_frame(header.frame) || (header.has_time && header.record.length) ||
		    (is_frame && (frame.image.length || lines.line.text[0] == '\t') && is_telling_frame(lines.line)))
			telling++;
		else if (is_frame || header.frame.length || cairn_script_is_certain(&header) ||
			 cairn_script_is_extra(lines.line) ||
			 cairn_script_parse_position(lines.line, &file, &number, &inlined))
			fitting++;
		else
			other++;
	}
	return telling && telling + fitting >= other && telling * 8 >= fitting + other;
}
