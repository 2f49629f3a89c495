/* The text of `perf script`: for each sample a header line, then its frames from the innermost outwards. */
#include "formats/text/lines.h"
#include "formats/text/names.h"
#include "formats/text/perf_stack.h"
#include "formats/text/perf_syntax.h"
#include "formats/text/text.h"

#define ADDRESS_DIGITS 16

/* Where the last line left us. A sample is added only when the next starts, so that a stray blank line cannot split it.
 */
enum state {
	OUTSIDE,
	AFTER_HEADER,
	IN_CHAIN,
	AFTER_BLANK,
};

struct task {
	uint32_t thread;
	uint16_t cpu;
};

struct script {
	struct cairn_lines lines;
	struct cairn_profile *profile;
	struct cairn_script_stack stack;
	enum state state;
	struct cairn_sample sample;
	bool has_own_frame; // the only frame so far is from the header line
	bool after_record; // the last line was a PERF_RECORD_*

	/* What the lines so far were like. */
	bool has_headers, has_certain_headers, has_events, has_chains, has_images, has_flat_samples;

	struct cairn_text_memo task_texts; // to tasks
	CAIRN_VEC(struct task) tasks;
	struct cairn_text_memo event_names[2]; // to events, without and with periods
	struct cairn_map processes; // from a pid to its latest process
	struct cairn_map leaders; // from a pid to the name that its first thread last had
};

static void script_clear(struct script *reader)
{
	cairn_script_stack_clear(&reader->stack);
	cairn_text_memo_clear(&reader->task_texts);
	cairn_vec_clear(&reader->tasks);
	cairn_text_memo_clear(&reader->event_names[0]);
	cairn_text_memo_clear(&reader->event_names[1]);
	cairn_map_clear(&reader->processes);
	cairn_map_clear(&reader->leaders);
}

/* A process goes by the name of its first thread. When that changes it has most likely run another program. */
static struct cairn_error *thread_of_process(struct script *reader, const struct cairn_script_task *task,
					     uint32_t *thread)
{
	struct cairn_profile *profile = reader->profile;
	uint32_t pid = (uint32_t)task->pid, leader = cairn_map_get(&reader->leaders, pid);
	struct cairn_thread row = { .process = cairn_map_get(&reader->processes, pid), .tid = task->tid };
	CAIRN_TRY(cairn_intern_span(profile, task->name, &row.name));
	bool leads = task->pid == task->tid;
	if (row.process == CAIRN_NONE || (leads && leader != CAIRN_NONE && leader != row.name)) {
		row.process = (uint32_t)profile->processes.count;
		CAIRN_TRY(cairn_vec_push(&profile->processes, (struct cairn_process){ task->pid, row.name }));
		CAIRN_TRY(cairn_map_put(&reader->processes, pid, row.process));
	}
	if (leads) {
		profile->processes.items[row.process].name = row.name;
		CAIRN_TRY(cairn_map_put(&reader->leaders, pid, row.name));
	}
	return cairn_table_intern(&profile->threads, &row, thread);
}

static struct cairn_error *find_task(struct script *reader, struct cairn_span text, struct task *found)
{
	uint32_t id = cairn_text_memo_get(&reader->task_texts, text);
	if (id != CAIRN_NONE) {
		*found = reader->tasks.items[id];
		return NULL;
	}
	struct cairn_script_task task = cairn_script_parse_task(text);
	found->cpu = task.cpu;
	CAIRN_TRY(task.pid == CAIRN_NO_PID
			  ? cairn_named_thread(reader->profile, task.name, task.pid, task.tid, &found->thread)
			  : thread_of_process(reader, &task, &found->thread));
	CAIRN_TRY(cairn_vec_push(&reader->tasks, *found));
	return cairn_text_memo_put(&reader->task_texts, text, (uint32_t)reader->tasks.count - 1);
}

static struct cairn_error *find_event(struct script *reader, const struct cairn_script_header *header, uint16_t *event)
{
	struct cairn_text_memo *names = &reader->event_names[header->has_period];
	uint32_t id = cairn_text_memo_get(names, header->event);
	*event = (uint16_t)id;
	if (id != CAIRN_NONE)
		return NULL;
	bool is_clock = cairn_span_starts(header->event, "cpu-clock") || cairn_span_starts(header->event, "task-clock");
	const char *unit = !header->has_period ? "samples" : is_clock ? "nanoseconds" : "count";
	uint32_t flags = CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_HAS_TIMES, name;
	CAIRN_TRY(cairn_intern_span(reader->profile, header->event, &name));
	CAIRN_TRY(cairn_profile_event(reader->profile, name ? cairn_profile_text(reader->profile, name) : "samples",
				      unit, header->has_period ? flags : flags | CAIRN_EVENT_UNWEIGHTED, event));
	return cairn_text_memo_put(names, header->event, *event);
}

static struct cairn_error *finish_sample(struct script *reader, bool cut)
{
	if (reader->state == OUTSIDE)
		return NULL;
	reader->state = OUTSIDE;
	reader->has_flat_samples |= reader->has_own_frame;
	CAIRN_TRY(cairn_script_stack_finish(&reader->stack, cut, &reader->sample));
	return cairn_profile_add_sample(reader->profile, &reader->sample);
}

static struct cairn_error *start_sample(struct script *reader, const struct cairn_script_header *header)
{
	CAIRN_TRY(finish_sample(reader, false));
	struct task task;
	CAIRN_TRY(find_task(reader, header->task, &task));
	reader->sample = (struct cairn_sample){ .time = header->time,
						.weight = header->has_period ? header->period : 1,
						.count = 1,
						.thread = task.thread,
						.cpu = task.cpu };
	CAIRN_TRY(find_event(reader, header, &reader->sample.event));
	if (!header->has_time)
		reader->profile->events.items[reader->sample.event].flags &= ~CAIRN_EVENT_HAS_TIMES;
	reader->state = AFTER_HEADER;
	reader->has_own_frame = header->frame.length;
	if (!reader->has_own_frame)
		return NULL;
	CAIRN_TRY(cairn_script_stack_add(&reader->stack, header->frame));
	reader->has_images |= reader->stack.frames.items[0].has_image;
	return NULL;
}

static struct cairn_error *reject(struct script *reader, const char *expected)
{
	// This may be a damaged header, whose frames must not join the sample before.
	if (reader->state == AFTER_BLANK)
		CAIRN_TRY(finish_sample(reader, false));
	return cairn_lines_reject(&reader->lines, expected);
}

/* Whether the input stops in the middle of @frame, the end of the current line. */
static bool is_cut_frame(const struct script *reader, struct cairn_span frame)
{
	return reader->lines.unterminated && reader->has_images && !cairn_take_image(&frame).length;
}

/* Words such as "bad" are also addresses. Where frames name their image, only inlined calls do not, and those are
 * padded. */
static bool is_plausible_frame(const struct script *reader, struct cairn_span line)
{
	struct cairn_span rest = line, address = cairn_take_word(&rest);
	if (!reader->has_images || cairn_take_image(&rest).length || cairn_without_offset(rest).length < rest.length)
		return true;
	return cairn_span_end(address) - line.text >= ADDRESS_DIGITS;
}

static struct cairn_error *read_frame(struct script *reader)
{
	struct cairn_span line = reader->lines.line;
	if (!reader->has_headers && (reader->state == OUTSIDE || reader->state == AFTER_BLANK)) {
		struct cairn_span none = cairn_span_of("");
		CAIRN_TRY(start_sample(reader, &(struct cairn_script_header){ .task = none, .event = none }));
	}
	if (reader->state == OUTSIDE)
		return reject(reader, "part of a sample");
	if (is_cut_frame(reader, line))
		return reject(reader, "complete");
	if (!is_plausible_frame(reader, line))
		return reject(reader, "a sample or a frame of `perf script`");
	if (reader->has_own_frame) // with a chain, the header's address is that of the data
		reader->stack.frames.count = 0;
	reader->has_own_frame = false;
	reader->has_chains = true;
	reader->state = IN_CHAIN;
	CAIRN_TRY(cairn_script_stack_add(&reader->stack, line));
	reader->has_images |= cairn_vec_last(&reader->stack.frames)->has_image;
	return NULL;
}

static struct cairn_error *read_header(struct script *reader, const struct cairn_script_header *header)
{
	if (reader->lines.unterminated && reader->has_events && !header->event.length)
		return reject(reader, "complete");
	struct cairn_script_header whole = *header;
	if ((header->frame.length || (reader->has_flat_samples && !reader->has_chains)) &&
	    is_cut_frame(reader, header->frame)) {
		cairn_lines_cut_short(&reader->lines);
		whole.frame.length = 0;
	}
	reader->has_headers = true;
	reader->has_events = header->event.length;
	return start_sample(reader, &whole);
}

static struct cairn_error *read_record(struct script *reader, struct cairn_span record)
{
	uint64_t lost;
	if (cairn_span_starts(record, "PERF_RECORD_LOST") &&
	    cairn_span_number(cairn_take_last_word(&record), 10, &lost))
		cairn_profile_count(reader->profile, CAIRN_COUNTER_LOST_SAMPLES, lost);
	reader->after_record = true;
	return finish_sample(reader, false);
}

/* "# KEY : VALUE", from --header. */
static struct cairn_error *read_comment(struct cairn_profile *profile, struct cairn_span line)
{
	static const struct {
		const char *key, *fact;
	} facts[] = {
		{ "# hostname", CAIRN_FACT_HOST }, { "# os release", CAIRN_FACT_KERNEL }, { "# arch", CAIRN_FACT_ARCH },
		{ "# cpudesc", CAIRN_FACT_CPU },   { "# cmdline", CAIRN_FACT_COMMAND },
	};
	struct cairn_span key = cairn_span_trim(cairn_take_until(&line, " : "));
	for (size_t i = 0; i < CAIRN_COUNT(facts); i++) {
		if (!cairn_span_is(key, facts[i].key))
			continue;
		uint32_t value;
		CAIRN_TRY(cairn_intern_span(profile, line, &value));
		return cairn_profile_set_fact(profile, facts[i].fact, cairn_profile_text(profile, value));
	}
	return NULL;
}

/* Whether a line without a time, or a thread and an event, starts a sample. Only its place in the file can tell. */
static bool is_bare_header(const struct script *reader, const struct cairn_script_header *header)
{
	if (reader->has_certain_headers || reader->state == IN_CHAIN || (reader->has_chains && !reader->has_headers))
		return false;
	if (reader->has_events && !header->event.length)
		return false;
	if (reader->state == AFTER_HEADER)
		return reader->has_own_frame && header->frame.length;
	return true;
}

static struct cairn_error *read_blank(struct script *reader)
{
	reader->state = reader->state == OUTSIDE ? OUTSIDE : AFTER_BLANK;
	return NULL;
}

static struct cairn_error *read_unindented(struct script *reader)
{
	struct cairn_span line = reader->lines.line, file;
	struct cairn_script_header header = cairn_script_parse_header(line);
	if (cairn_span_starts(line, "# ")) {
		if (cairn_script_is_certain(&header) && reader->state == AFTER_BLANK) // a sample, commented out
			CAIRN_TRY(finish_sample(reader, false));
		return read_comment(reader->profile, line);
	}
	if (!header.has_time && cairn_script_is_extra(line)) // it takes the place of the blank line
		return read_blank(reader);
	if (header.record.length)
		return read_record(reader, header.record);
	if (cairn_script_is_certain(&header)) {
		reader->has_certain_headers = true;
		return read_header(reader, &header);
	}
	if (cairn_is_comment(line))
		return NULL;

	struct cairn_script_frame frame;
	bool is_frame = cairn_script_parse_frame(line, &frame), inlined;
	uint32_t number;
	if (reader->stack.frames.count && !header.frame.length && !(is_frame && frame.symbol.length) &&
	    cairn_script_parse_position(line, &file, &number, &inlined)) {
		cairn_vec_last(&reader->stack.frames)->inlined |= inlined;
		return cairn_script_stack_place(&reader->stack, file, number);
	}
	if (is_bare_header(reader, &header))
		return read_header(reader, &header);
	if (is_frame)
		return read_frame(reader);
	return reject(reader, "a sample or a frame of `perf script`");
}

static struct cairn_error *read_line(void *context)
{
	struct script *reader = context;
	struct cairn_span line = reader->lines.line;
	if (!line.length)
		return read_blank(reader);
	if (CAIRN_LIKELY(reader->state == IN_CHAIN)) {
		const struct cairn_script_entry *known = cairn_script_stack_recall(&reader->stack, line);
		if (CAIRN_LIKELY(known))
			return cairn_vec_push(&reader->stack.frames, *known);
	}
	if (reader->after_record && cairn_span_starts(line, "\t\t")) // a list of namespaces goes on
		return NULL;
	reader->after_record = false;
	struct cairn_span rest = line;
	uint64_t address;
	if (line.text[0] == '\t' && !reader->has_flat_samples && !reader->has_own_frame &&
	    cairn_span_number(cairn_take_word(&rest), 16, &address))
		return read_frame(reader);
	return read_unindented(reader);
}

static struct cairn_error *read_script(const struct cairn_import *import)
{
	struct cairn_profile *profile = import->profile;
	CAIRN_SCOPED(script) reader = { .profile = profile,
					.stack = { .profile = profile, .detail = import->options->detail } };
	CAIRN_TRY(cairn_profile_set_fact(profile, CAIRN_FACT_OS, "Linux"));
	CAIRN_TRY(cairn_lines_read(&reader.lines, import, read_line, &reader));

	// A missing blank line at the end proves nothing, as editors remove it.
	bool lacks_chain = reader.state == AFTER_HEADER && reader.has_chains && !reader.has_own_frame;
	if (lacks_chain || cairn_source_was_cut(import->source))
		cairn_lines_cut_short(&reader.lines);
	bool cut = profile->counters[CAIRN_COUNTER_CUT_SHORT] && (lacks_chain || reader.state == IN_CHAIN);
	CAIRN_TRY(finish_sample(&reader, cut));
	CAIRN_TRY(cairn_lines_finish(&reader.lines));
	return cairn_profile_sort_samples(profile);
}

const struct cairn_reader cairn_perf_script_reader = { .format = "perf-script",
						       .detect = cairn_script_detect,
						       .read = read_script };
