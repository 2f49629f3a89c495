/* Files depend on the order and type of these columns: add new ones at the end, with a new minor version. */
#include "formats/native/schema.h"

// clang-format off
#define COLUMN(row, field, type, limit, encoding) \
	{ #field, offsetof(struct cairn_##row, field), sizeof(((struct cairn_##row *)0)->field), \
	  CAIRN_NATIVE_##type, limit, CAIRN_NATIVE_##encoding }
#define VALUE(row, field, type, encoding) COLUMN(row, field, type, 0, encoding)
#define ID(row, field, table, encoding) COLUMN(row, field, ID, CAIRN_NATIVE_##table, encoding)
#define OPTIONAL_ID(row, field, table, encoding) COLUMN(row, field, OPTIONAL_ID, CAIRN_NATIVE_##table, encoding)
#define STRING(row, field) ID(row, field, STRINGS, RISING)

#define FUNCTION_FLAGS (CAIRN_FUNCTION_UNNAMED | CAIRN_FUNCTION_MARKER)
#define LOCATION_FLAGS (CAIRN_LOCATION_HAS_ADDRESS | CAIRN_LOCATION_RETURN | CAIRN_LOCATION_OFFSET)
#define EVENT_FLAGS (CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_HAS_TIMES | CAIRN_EVENT_UNWEIGHTED)
#define MAX_SCALE 9

const struct cairn_native_table cairn_native_tables[CAIRN_NATIVE_TABLE_COUNT] = {
	[CAIRN_NATIVE_STRINGS] = { "string", sizeof(const char *) },
	[CAIRN_NATIVE_IMAGES] = { "image", sizeof(struct cairn_image), {
		STRING(image, path),
		STRING(image, build_id),
		COLUMN(image, kind, CHOICE, CAIRN_IMAGE_JIT, PLAIN),
		COLUMN(image, problem, CHOICE, CAIRN_IMAGE_UNREADABLE, PLAIN),
		STRING(image, remedy),
	} },
	[CAIRN_NATIVE_FUNCTIONS] = { "function", sizeof(struct cairn_function), {
		VALUE(function, start, NUMBER, PLAIN),
		VALUE(function, end, LENGTH, PLAIN),
		STRING(function, symbol),
		STRING(function, name),
		OPTIONAL_ID(function, image, IMAGES, PLAIN),
		STRING(function, file),
		VALUE(function, line, NUMBER, PLAIN),
		COLUMN(function, flags, FLAGS, FUNCTION_FLAGS, PLAIN),
	} },
	[CAIRN_NATIVE_FRAMES] = { "frame", sizeof(struct cairn_frame), {
		ID(frame, function, FUNCTIONS, RISING),
		ID(frame, file, STRINGS, PLAIN),
		VALUE(frame, line, NUMBER, PLAIN),
		OPTIONAL_ID(frame, outer, FRAMES, RISING),
	} },
	[CAIRN_NATIVE_LOCATIONS] = { "location", sizeof(struct cairn_location), {
		VALUE(location, address, NUMBER, DELTA),
		OPTIONAL_ID(location, image, IMAGES, PLAIN),
		ID(location, frame, FRAMES, RISING),
		COLUMN(location, flags, FLAGS, LOCATION_FLAGS, PLAIN),
	} },
	[CAIRN_NATIVE_PROCESSES] = { "process", sizeof(struct cairn_process), {
		VALUE(process, pid, SIGNED, DELTA),
		STRING(process, name),
	} },
	[CAIRN_NATIVE_THREADS] = { "thread", sizeof(struct cairn_thread), {
		ID(thread, process, PROCESSES, RISING),
		VALUE(thread, tid, SIGNED, DELTA),
		STRING(thread, name),
	} },
	[CAIRN_NATIVE_MAPPINGS] = { "mapping", sizeof(struct cairn_mapping), {
		VALUE(mapping, start, NUMBER, PLAIN),
		VALUE(mapping, end, LENGTH, PLAIN),
		VALUE(mapping, offset, NUMBER, PLAIN),
		VALUE(mapping, address, NUMBER, PLAIN),
		VALUE(mapping, time, NUMBER, DELTA),
		OPTIONAL_ID(mapping, process, PROCESSES, DELTA),
		ID(mapping, image, IMAGES, PLAIN),
	} },
	[CAIRN_NATIVE_LABELS] = { "label", sizeof(struct cairn_label), {
		ID(label, key, STRINGS, PLAIN),
		OPTIONAL_ID(label, text, STRINGS, RISING),
		VALUE(label, number, SIGNED, DELTA),
		ID(label, unit, STRINGS, PLAIN),
		OPTIONAL_ID(label, next, LABELS, RISING),
	} },
	[CAIRN_NATIVE_ATTRIBUTES] = { "attribute set", sizeof(struct cairn_attributes), {
		COLUMN(attributes, mode, CHOICE, CAIRN_MODE_KERNEL, PLAIN),
		COLUMN(attributes, state, CHOICE, CAIRN_STATE_IDLE, PLAIN),
		OPTIONAL_ID(attributes, labels, LABELS, RISING),
	} },
	[CAIRN_NATIVE_EVENTS] = { "event", sizeof(struct cairn_event), {
		STRING(event, name),
		STRING(event, unit),
		COLUMN(event, scale, NUMBER, MAX_SCALE, PLAIN),
		COLUMN(event, flags, FLAGS, EVENT_FLAGS, PLAIN),
		VALUE(event, period, NUMBER, PLAIN),
		VALUE(event, frequency, NUMBER, PLAIN),
	} },
	[CAIRN_NATIVE_FACTS] = { "fact", sizeof(struct cairn_fact), {
		STRING(fact, key),
		STRING(fact, value),
	} },
	[CAIRN_NATIVE_WARNINGS] = { "warning", sizeof(uint32_t), {
		{ "text", 0, sizeof(uint32_t), CAIRN_NATIVE_ID, CAIRN_NATIVE_STRINGS, CAIRN_NATIVE_RISING },
	} },
	[CAIRN_NATIVE_CPUS] = { "counted CPU", sizeof(uint32_t), {
		{ "cpu", 0, sizeof(uint32_t), CAIRN_NATIVE_NUMBER, CAIRN_NO_CPU, CAIRN_NATIVE_DELTA },
	} },
	[CAIRN_NATIVE_COUNTERS] = { "counter", sizeof(uint64_t), {
		{ "value", 0, sizeof(uint64_t), CAIRN_NATIVE_NUMBER, 0, CAIRN_NATIVE_PLAIN },
	} },
	[CAIRN_NATIVE_RECORDING] = { "recording", sizeof(struct cairn_native_recording), {
		VALUE(native_recording, start_time, NUMBER, PLAIN),
		VALUE(native_recording, start_unix_ns, SIGNED, PLAIN),
		OPTIONAL_ID(native_recording, main_event, EVENTS, PLAIN),
	} },
	[CAIRN_NATIVE_STACKS] = { "stack", sizeof(struct cairn_stack_node), {
		ID(stack_node, parent, STACKS, RISING),
		ID(stack_node, key, LOCATIONS, RISING),
	} },
	[CAIRN_NATIVE_SAMPLES] = { "sample", sizeof(struct cairn_sample), {
		VALUE(sample, time, NUMBER, STRIDE),
		VALUE(sample, weight, SIGNED, DELTA),
		VALUE(sample, count, NUMBER, PLAIN),
		ID(sample, stack, STACKS, RISING),
		OPTIONAL_ID(sample, thread, THREADS, PLAIN),
		ID(sample, attributes, ATTRIBUTES, PLAIN),
		VALUE(sample, cpu, OPTIONAL_NUMBER, PLAIN),
		ID(sample, event, EVENTS, PLAIN),
	} },
};
// clang-format on
