/* Sample records: their fields, their call chains and the counters that they read. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/perf/decoder.h"

#define DEFAULT_MAX_STACK 127
#define REGISTERS_32_BIT 1
#define BRANCH_SIZE 24
#define GUEST_MARKER ((uint64_t)-2048)

/* The parts of a record from which its chain is made. */
struct parts {
	uint64_t ip;
	uint64_t marker; // of the mode that was interrupted
	struct cairn_cursor chain, branches, registers;
};

static void skip_if(struct cairn_cursor *cur, uint64_t present)
{
	if (present)
		cairn_cursor_take(cur, 8);
}

static struct cairn_cursor take_words(struct cairn_cursor *cur, uint64_t count, size_t size)
{
	return cairn_cursor_part(cur, count > UINT16_MAX ? UINT64_MAX : count * size);
}

static struct cairn_cursor take_counters(struct cairn_cursor *cur, uint64_t fields)
{
	size_t times = __builtin_popcountll(fields & (CAIRN_PERF_READ_TIME_ENABLED | CAIRN_PERF_READ_TIME_RUNNING));
	size_t each = 1 + __builtin_popcountll(fields & (CAIRN_PERF_READ_ID | CAIRN_PERF_READ_LOST));
	if (!(fields & CAIRN_PERF_READ_GROUP))
		return take_words(cur, times + each, 8);
	uint64_t count = cairn_cursor_u64(cur);
	take_words(cur, times, 8);
	return take_words(cur, count, 8 * each);
}

static void read_snapshot(struct cairn_cursor *cur, struct cairn_perf_sample *sample, struct parts *parts)
{
	const struct cairn_perf_attr *attr = sample->attr;
	uint64_t abi = attr->fields & CAIRN_PERF_REGS_USER ? cairn_cursor_u64(cur) : 0;
	if (abi)
		parts->registers = take_words(cur, __builtin_popcountll(attr->user_registers), 8);
	if (!(attr->fields & CAIRN_PERF_STACK_USER))
		return;
	struct cairn_cursor stack = cairn_cursor_part(cur, cairn_cursor_u64(cur));
	uint64_t used = stack.size ? cairn_cursor_u64(cur) : 0;
	sample->snapshot = (struct cairn_thread_snapshot){
		.register_mask = attr->user_registers,
		.registers = parts->registers.data,
		.is_32_bit = abi == REGISTERS_32_BIT,
		.stack = stack.data,
		.stack_size = CAIRN_MIN(used, stack.size),
	};
	// A kernel thread has no user registers.
	sample->raw.snapshot = abi ? &sample->snapshot : NULL;
}

static void read_fields(struct cairn_cursor *cur, struct cairn_perf_sample *sample, struct parts *parts)
{
	const struct cairn_perf_attr *attr = sample->attr;
	struct cairn_raw_sample *raw = &sample->raw;
	uint64_t fields = attr->fields;
	skip_if(cur, fields & CAIRN_PERF_IDENTIFIER);
	if (fields & CAIRN_PERF_IP)
		parts->ip = cairn_cursor_u64(cur);
	if (fields & CAIRN_PERF_TID) {
		raw->task.pid = (int32_t)cairn_cursor_u32(cur);
		raw->task.tid = (int32_t)cairn_cursor_u32(cur);
	}
	if (fields & CAIRN_PERF_TIME)
		raw->time = cairn_cursor_u64(cur);
	skip_if(cur, fields & CAIRN_PERF_ADDR);
	skip_if(cur, fields & CAIRN_PERF_ID);
	skip_if(cur, fields & CAIRN_PERF_STREAM_ID);
	if (fields & CAIRN_PERF_CPU) {
		uint32_t cpu = cairn_cursor_u32(cur);
		raw->cpu = CAIRN_MIN(cpu, CAIRN_NO_CPU);
		cairn_cursor_u32(cur);
	}
	if (fields & CAIRN_PERF_PERIOD)
		raw->weight = (int64_t)cairn_cursor_u64(cur);
	if (fields & CAIRN_PERF_READ)
		sample->counters = take_counters(cur, attr->read_fields);
	if (fields & CAIRN_PERF_CALLCHAIN)
		parts->chain = take_words(cur, cairn_cursor_u64(cur), 8);
	if (fields & CAIRN_PERF_RAW)
		cairn_cursor_take(cur, cairn_cursor_u32(cur));
	if (fields & CAIRN_PERF_BRANCH_STACK) {
		uint64_t count = cairn_cursor_u64(cur);
		skip_if(cur, attr->branch_fields & CAIRN_PERF_BRANCH_HW_INDEX);
		parts->branches = take_words(cur, count, BRANCH_SIZE);
		take_words(cur, attr->branch_fields & CAIRN_PERF_BRANCH_COUNTERS ? count : 0, 8);
	}
	read_snapshot(cur, sample, parts);
}

static size_t depth_limit(const struct cairn_perf_attr *attr)
{
	return attr->max_stack ? attr->max_stack : DEFAULT_MAX_STACK;
}

/* The kernel does not say when it cut a chain short, so one that is exactly at its limit counts as cut. */
static bool is_at_depth_limit(const struct cairn_perf_attr *attr, struct cairn_cursor chain)
{
	size_t length = chain.size / 8, limit = depth_limit(attr);
	if (length < limit)
		return false;
	// Before Linux 4.7 the markers counted too, and before 3.5 the limit was 255.
	if (attr->size < 112 && (length == limit || length == 255))
		return true;
	size_t frames = length;
	for (uint64_t address = 0; address != CAIRN_CHAIN_USER && cairn_cursor_left(&chain);)
		frames -= (address = cairn_cursor_u64(&chain)) >= CAIRN_CHAIN_FIRST_MARKER;
	return frames == limit;
}

static struct cairn_error *note_depth_limit(struct cairn_perf_decoder *decoder, const struct cairn_perf_attr *attr)
{
	char limit[16];
	snprintf(limit, sizeof(limit), "%zu", depth_limit(attr));
	decoder->met_depth_limit = true;
	return cairn_profile_set_fact(decoder->profile, CAIRN_FACT_STACK_LIMIT, limit);
}

/* The hardware's own call stack holds the addresses of the calls themselves, so each gets a marker. */
static struct cairn_error *add_hardware_stack(cairn_words *chain, struct cairn_cursor branches)
{
	while (cairn_cursor_left(&branches)) {
		struct cairn_cursor branch = cairn_cursor_part(&branches, BRANCH_SIZE);
		uint64_t call[] = { CAIRN_CHAIN_USER, cairn_cursor_u64(&branch) };
		CAIRN_TRY(cairn_vec_append(chain, call, 2));
	}
	return NULL;
}

/* The slow path: a chain that starts at the sampled address, in this machine's byte order. */
static struct cairn_error *rebuild_chain(cairn_words *chain, struct parts *parts, bool has_hardware_stack)
{
	uint64_t start[] = { parts->marker, parts->ip }, marker = parts->marker;
	chain->count = 0;
	CAIRN_TRY(cairn_vec_append(chain, start, parts->ip ? 2 : 1));
	for (bool first = parts->ip, interrupted = true; cairn_cursor_left(&parts->chain);) {
		uint64_t address = cairn_cursor_u64(&parts->chain);
		if (address >= CAIRN_CHAIN_FIRST_MARKER) {
			marker = address;
			interrupted = true;
			continue;
		}
		// With precise sampling the chain starts a little after the sampled address, which takes its place.
		if (!first || marker != parts->marker) {
			CAIRN_TRY(interrupted ? cairn_vec_push(chain, marker) : NULL);
			CAIRN_TRY(cairn_vec_push(chain, address));
		}
		first = interrupted = false;
		if (has_hardware_stack && marker == CAIRN_CHAIN_USER)
			break;
	}
	return has_hardware_stack ? add_hardware_stack(chain, parts->branches) : NULL;
}

static struct cairn_error *make_chain(struct cairn_perf_decoder *decoder, struct cairn_perf_sample *sample,
				      struct parts *parts)
{
	struct cairn_raw_sample *raw = &sample->raw;
	bool has_hardware_stack = (sample->attr->branch_fields & CAIRN_PERF_BRANCH_CALL_STACK) && parts->branches.size;
	size_t calls = parts->branches.size / BRANCH_SIZE;
	raw->truncated =
		has_hardware_stack ? calls == 16 || calls >= 32 : is_at_depth_limit(sample->attr, parts->chain);
	if (raw->truncated && !has_hardware_stack && !raw->snapshot && !decoder->met_depth_limit)
		CAIRN_TRY(note_depth_limit(decoder, sample->attr));
	raw->chain = parts->chain.data;
	raw->chain_length = parts->chain.size / 8;

	struct cairn_cursor head = parts->chain;
	bool is_native = head.big_endian == CAIRN_HOST_IS_BIG_ENDIAN;
	if (is_native && !has_hardware_stack && cairn_cursor_u64(&head) == parts->marker &&
	    cairn_cursor_u64(&head) == parts->ip)
		return NULL;
	CAIRN_TRY(rebuild_chain(&decoder->chain, parts, has_hardware_stack));
	raw->chain = decoder->chain.items;
	raw->chain_length = decoder->chain.count;
	return NULL;
}

struct cairn_error *cairn_perf_decode_sample(struct cairn_perf_decoder *decoder, const struct cairn_perf_record *record,
					     struct cairn_perf_sample *sample)
{
	struct cairn_perf_attr *attr = cairn_perf_attr_of(&decoder->attrs, record);
	if (!attr)
		return cairn_error_new(CAIRN_ERROR_DATA, "a sample belongs to none of the recorded events");
	if (CAIRN_UNLIKELY(attr->event == CAIRN_NONE))
		CAIRN_TRY(cairn_perf_add_event(decoder, attr));

	unsigned mode = record->misc & CAIRN_PERF_MODE_MASK;
	bool in_kernel = mode == CAIRN_PERF_MODE_KERNEL, in_user = mode == CAIRN_PERF_MODE_USER;
	sample->attr = attr;
	sample->counters = (struct cairn_cursor){ 0 };
	sample->raw = (struct cairn_raw_sample){
		.weight = attr->flags & CAIRN_PERF_FREQUENCY ? 1 : (int64_t)attr->period,
		.count = 1,
		.task = { CAIRN_NO_PID, CAIRN_NO_PID },
		.cpu = CAIRN_NO_CPU,
		.event = attr->event,
		.attributes = in_kernel ? CAIRN_MODE_KERNEL
			      : in_user ? CAIRN_MODE_USER
					: CAIRN_MODE_UNKNOWN,
		.starts_in_kernel = in_kernel,
	};
	struct parts parts = { .marker = in_kernel          ? CAIRN_CHAIN_KERNEL
					 : in_user || !mode ? CAIRN_CHAIN_USER
							    : GUEST_MARKER };
	struct cairn_cursor cur = record->body;
	read_fields(&cur, sample, &parts);
	if (cur.overrun)
		return cairn_perf_too_short(record);
	if (sample->raw.weight < 0)
		return cairn_error_new(CAIRN_ERROR_DATA, "a sample's period, %" PRIu64 ", is impossibly large",
				       (uint64_t)sample->raw.weight);
	// No CPU that the unwinder knows is big-endian.
	if (sample->raw.snapshot && cur.big_endian != CAIRN_HOST_IS_BIG_ENDIAN)
		sample->snapshot.register_mask = 0;
	if (CAIRN_UNLIKELY(in_kernel && !decoder->has_kernel))
		CAIRN_TRY(cairn_perf_map_kernel(decoder, NULL, 0));
	return make_chain(decoder, sample, &parts);
}

/* How much the counter with @key has grown since its last reading. */
static struct cairn_error *growth(struct cairn_perf_decoder *decoder, uint64_t key, uint64_t value, int64_t *grown)
{
	uint32_t index = cairn_map_get(&decoder->counter_index, key);
	if (index == CAIRN_NONE) {
		index = (uint32_t)decoder->counter_values.count;
		CAIRN_TRY(cairn_vec_push(&decoder->counter_values, 0));
		CAIRN_TRY(cairn_map_put(&decoder->counter_index, key, index));
	}
	*grown = (int64_t)(value - decoder->counter_values.items[index]);
	decoder->counter_values.items[index] = value;
	return NULL;
}

/* A record that reads counters is a sample of each of them, weighing what it counted since the previous one. */
static struct cairn_error *ingest_counters(struct cairn_perf_decoder *decoder, struct cairn_perf_sample *sample)
{
	uint64_t fields = sample->attr->read_fields;
	uint64_t thread = sample->attr->flags & CAIRN_PERF_INHERIT ? (uint32_t)sample->raw.task.tid : 0;
	for (struct cairn_cursor *cur = &sample->counters; cairn_cursor_left(cur) && !cur->overrun;) {
		uint64_t value = cairn_cursor_u64(cur);
		if (!(fields & CAIRN_PERF_READ_GROUP)) {
			skip_if(cur, fields & CAIRN_PERF_READ_TIME_ENABLED);
			skip_if(cur, fields & CAIRN_PERF_READ_TIME_RUNNING);
		}
		uint64_t id = cairn_cursor_u64(cur);
		skip_if(cur, fields & CAIRN_PERF_READ_LOST);
		struct cairn_perf_attr *attr = cairn_perf_attr_by_id(&decoder->attrs, id);
		if (!attr)
			return cairn_error_new(CAIRN_ERROR_DATA, "a sample reads a counter that was not recorded");
		CAIRN_TRY(cairn_perf_add_event(decoder, attr));
		CAIRN_TRY(growth(decoder, id ^ thread << 32, value, &sample->raw.weight));
		sample->raw.event = attr->event;
		if (sample->raw.weight > 0)
			CAIRN_TRY(cairn_ingest_sample(decoder->ingest, &sample->raw));
	}
	return NULL;
}

struct cairn_error *cairn_perf_apply_sample(struct cairn_perf_decoder *decoder, const struct cairn_perf_record *record)
{
	struct cairn_perf_sample sample;
	CAIRN_TRY(cairn_perf_decode_sample(decoder, record, &sample));
	if (sample.counters.size && (sample.attr->read_fields & CAIRN_PERF_READ_ID))
		return ingest_counters(decoder, &sample);
	return cairn_ingest_sample(decoder->ingest, &sample.raw);
}
