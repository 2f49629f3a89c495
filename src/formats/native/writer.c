#include "formats/native/writer.h"

#include "formats/native/chunk.h"
#include "formats/native/column.h"
#include "formats/varint.h"

/* A chunk is written once it holds this much, and no block of rows is more than a few times as large. */
#define CHUNK_TARGET ((size_t)1 << 20)
#define BLOCK_ROWS ((size_t)1 << 16)
/* Shorter columns do not repay an entropy table of their own. */
#define MIN_ZSTD_BLOCK 200
/* A flush that finds this many stacks in the file's segment starts another, which bounds the writer's memory. */
#define SEGMENT_STACKS ((size_t)1 << 18)

struct cairn_native_writer {
	struct cairn_chunk_writer chunk;
	bool started, closed;

	size_t string_count; // in the file
	cairn_bytes written[CAIRN_NATIVE_STACKS]; // each numbered table as the file has it, to find what changed
	uint32_t epoch, segment; // of the profile at the last flush
	size_t sample_count; // of that segment, in the file

	/* The file's segment outlasts many of the profile's, so a stack that recurs is stored once. */
	struct cairn_stacks stacks;
	cairn_ids stack_ids; // the profile's to the file's

	cairn_ids rows, pending;
	cairn_words values;
	cairn_bytes column;
	CAIRN_VEC(struct cairn_sample) samples;
};

struct cairn_error *cairn_native_writer_new(FILE *file, struct cairn_native_writer **out)
{
	CAIRN_AUTO(cairn_native_writer) writer = NULL;
	CAIRN_TRY_ALLOC(writer, 1);
	writer->chunk.file = file;
	writer->string_count = 1; // the empty string is implied
	CAIRN_TRY(cairn_stacks_reset(&writer->stacks));
	CAIRN_TRY(cairn_chunk_write_file_header(&writer->chunk));
	*out = CAIRN_MOVE(writer);
	return NULL;
}

void cairn_native_writer_free(struct cairn_native_writer *writer)
{
	if (!writer)
		return;
	cairn_chunk_writer_clear(&writer->chunk);
	for (size_t i = 0; i < CAIRN_COUNT(writer->written); i++)
		cairn_vec_clear(&writer->written[i]);
	cairn_stacks_clear(&writer->stacks);
	cairn_vec_clear(&writer->stack_ids);
	cairn_vec_clear(&writer->rows);
	cairn_vec_clear(&writer->pending);
	cairn_vec_clear(&writer->values);
	cairn_vec_clear(&writer->column);
	cairn_vec_clear(&writer->samples);
	free(writer);
}

static struct cairn_error *begin_block(struct cairn_native_writer *writer, enum cairn_native_table_id table,
				       size_t rows, size_t columns)
{
	cairn_bytes *content = &writer->chunk.content;
	if (content->count >= CHUNK_TARGET)
		CAIRN_TRY(cairn_chunk_write(&writer->chunk, CAIRN_CHUNK_ROWS));
	CAIRN_TRY(cairn_varint_append(content, table));
	CAIRN_TRY(cairn_varint_append(content, rows));
	return cairn_varint_append(content, columns);
}

/* Move the bytes in `column` to the chunk. */
static struct cairn_error *add_column(struct cairn_native_writer *writer, enum cairn_native_encoding encoding)
{
	struct cairn_chunk_writer *chunk = &writer->chunk;
	CAIRN_TRY(cairn_varint_append(&chunk->content, encoding));
	CAIRN_TRY(cairn_varint_append(&chunk->content, writer->column.count));
	CAIRN_TRY(cairn_vec_append(&chunk->content, writer->column.items, writer->column.count));
	return writer->column.count < MIN_ZSTD_BLOCK ? NULL : cairn_vec_push(&chunk->breaks, chunk->content.count);
}

static struct cairn_error *add_values(struct cairn_native_writer *writer, enum cairn_native_encoding encoding)
{
	CAIRN_TRY(cairn_native_encode(encoding, writer->values.items, writer->values.count, &writer->column));
	return add_column(writer, encoding);
}

static uint64_t stored_value(const struct cairn_native_column *column, const void *row)
{
	uint64_t value = cairn_native_get(column, row);
	switch (column->type) {
	case CAIRN_NATIVE_SIGNED:
		return column->width == sizeof(int32_t) ? (uint64_t)(int32_t)value : value;
	case CAIRN_NATIVE_LENGTH:
		return value - cairn_native_get(column - 1, row);
	case CAIRN_NATIVE_OPTIONAL_NUMBER:
	case CAIRN_NATIVE_OPTIONAL_ID:
		return (value + 1) & cairn_native_mask(column);
	default:
		return value;
	}
}

/* Write @count rows of @items: those that @numbers lists, or for a table that is not numbered, the first. */
static struct cairn_error *add_rows(struct cairn_native_writer *writer, enum cairn_native_table_id id,
				    const void *items, const uint32_t *numbers, size_t count)
{
	const struct cairn_native_table *table = &cairn_native_tables[id];
	for (size_t first = 0; first < count; first += BLOCK_ROWS) {
		size_t rows = CAIRN_MIN(count - first, BLOCK_ROWS);
		CAIRN_TRY(begin_block(writer, id, rows, cairn_native_column_count(table) + (numbers != NULL)));
		CAIRN_TRY(cairn_vec_resize(&writer->values, rows, 0));
		uint64_t *values = writer->values.items;
		if (numbers) {
			for (size_t i = 0; i < rows; i++)
				values[i] = numbers[first + i];
			CAIRN_TRY(add_values(writer, CAIRN_NATIVE_DELTA));
		}
		for (const struct cairn_native_column *column = table->columns; column->name; column++) {
			for (size_t i = 0; i < rows; i++) {
				size_t row = numbers ? numbers[first + i] : first + i;
				values[i] = stored_value(column, (const char *)items + row * table->row_size);
				if (column->type == CAIRN_NATIVE_ID && values[i] == CAIRN_NONE)
					return cairn_error_new(CAIRN_ERROR_DATA, "the input is damaged: a %s has no %s",
							       table->name, column->name);
			}
			CAIRN_TRY(add_values(writer, column->encoding));
		}
	}
	return NULL;
}

static struct cairn_error *add_strings(struct cairn_native_writer *writer, const struct cairn_profile *profile)
{
	size_t total = profile->strings.texts.count;
	while (writer->string_count < total) {
		size_t first = writer->string_count;
		for (writer->column.count = 0; writer->string_count < total && writer->column.count < CHUNK_TARGET;) {
			const char *text = cairn_profile_text(profile, writer->string_count++);
			CAIRN_TRY(cairn_vec_append(&writer->column, text, strlen(text) + 1));
		}
		CAIRN_TRY(begin_block(writer, CAIRN_NATIVE_STRINGS, writer->string_count - first, 1));
		CAIRN_TRY(add_column(writer, CAIRN_NATIVE_PLAIN));
	}
	return NULL;
}

/* Write the rows that are new or differ from what the file has. */
static struct cairn_error *add_changes(struct cairn_native_writer *writer, enum cairn_native_table_id id,
				       const void *items, size_t count)
{
	cairn_bytes *written = &writer->written[id];
	size_t size = cairn_native_tables[id].row_size, known = CAIRN_MIN(count, written->count / size);
	size_t first = known && memcmp(written->items, items, known * size) != 0 ? 0 : known;
	if (count > known)
		CAIRN_TRY(cairn_vec_resize(written, count * size, 0));
	writer->rows.count = 0;
	for (size_t i = first; i < count; i++) {
		const char *row = (const char *)items + i * size;
		if (i < known && memcmp(written->items + i * size, row, size) == 0)
			continue;
		memcpy(written->items + i * size, row, size);
		CAIRN_TRY(cairn_vec_push(&writer->rows, (uint32_t)i));
	}
	return add_rows(writer, id, items, writer->rows.items, writer->rows.count);
}

/* In the order of their ids, each table refers only to itself and those before it. */
static struct cairn_error *add_tables(struct cairn_native_writer *writer, const struct cairn_profile *profile)
{
	struct cairn_native_recording recording = { profile->start_time, profile->start_unix_ns, profile->main_event };
	const struct {
		const void *items;
		size_t count;
	} tables[CAIRN_NATIVE_STACKS] = {
		[CAIRN_NATIVE_IMAGES] = { profile->images.items, profile->images.count },
		[CAIRN_NATIVE_FUNCTIONS] = { profile->functions.items, profile->functions.count },
		[CAIRN_NATIVE_FRAMES] = { profile->frames.items, profile->frames.count },
		[CAIRN_NATIVE_LOCATIONS] = { profile->locations.items, profile->locations.count },
		[CAIRN_NATIVE_PROCESSES] = { profile->processes.items, profile->processes.count },
		[CAIRN_NATIVE_THREADS] = { profile->threads.items, profile->threads.count },
		[CAIRN_NATIVE_MAPPINGS] = { profile->mappings.items, profile->mappings.count },
		[CAIRN_NATIVE_LABELS] = { profile->labels.items, profile->labels.count },
		[CAIRN_NATIVE_ATTRIBUTES] = { profile->attributes.items, profile->attributes.count },
		[CAIRN_NATIVE_EVENTS] = { profile->events.items, profile->events.count },
		[CAIRN_NATIVE_FACTS] = { profile->facts.items, profile->facts.count },
		[CAIRN_NATIVE_WARNINGS] = { profile->warnings.items, profile->warnings.count },
		[CAIRN_NATIVE_CPUS] = { profile->counted_cpus.items, profile->counted_cpus.count },
		[CAIRN_NATIVE_COUNTERS] = { profile->counters, CAIRN_COUNTER_COUNT },
		[CAIRN_NATIVE_RECORDING] = { &recording, 1 },
	};
	CAIRN_TRY(add_strings(writer, profile));
	for (size_t id = CAIRN_NATIVE_IMAGES; id < CAIRN_COUNT(tables); id++)
		CAIRN_TRY(add_changes(writer, id, tables[id].items, tables[id].count));
	return NULL;
}

/* Turn *@stack from an id of the profile into one of the file. */
static struct cairn_error *translate_stack(struct cairn_native_writer *writer, const struct cairn_stack_node *nodes,
					   uint32_t *stack)
{
	uint32_t *ids = writer->stack_ids.items, at = *stack;
	for (; ids[at] == CAIRN_NONE; at = nodes[at].parent)
		CAIRN_TRY(cairn_vec_push(&writer->pending, at));
	for (*stack = ids[at]; writer->pending.count; ids[at] = *stack) {
		at = writer->pending.items[--writer->pending.count];
		CAIRN_TRY(cairn_stacks_push(&writer->stacks, stack, nodes[at].key));
	}
	return NULL;
}

static struct cairn_error *add_samples(struct cairn_native_writer *writer, const struct cairn_profile *profile)
{
	if (writer->segment != profile->segment)
		writer->sample_count = 0;
	writer->segment = profile->segment;
	writer->stack_ids.count = 0;
	CAIRN_TRY(cairn_vec_resize(&writer->stack_ids, profile->stacks.nodes.count, 0xff));
	writer->stack_ids.items[CAIRN_ROOT] = CAIRN_ROOT;

	while (writer->sample_count < profile->samples.count) {
		size_t count = CAIRN_MIN(profile->samples.count - writer->sample_count, BLOCK_ROWS);
		size_t known = writer->stacks.nodes.count;
		writer->samples.count = 0;
		CAIRN_TRY(cairn_vec_append(&writer->samples, profile->samples.items + writer->sample_count, count));
		CAIRN_VEC_EACH(sample, &writer->samples)
			CAIRN_TRY(translate_stack(writer, profile->stacks.nodes.items, &sample->stack));
		CAIRN_TRY(add_rows(writer, CAIRN_NATIVE_STACKS, writer->stacks.nodes.items + known, NULL,
				   writer->stacks.nodes.count - known));
		CAIRN_TRY(add_rows(writer, CAIRN_NATIVE_SAMPLES, writer->samples.items, NULL, count));
		writer->sample_count += count;
	}
	return NULL;
}

struct cairn_error *cairn_native_flush(struct cairn_native_writer *writer, const struct cairn_profile *profile)
{
	if (writer->closed)
		return cairn_error_new(CAIRN_ERROR_WRITE, "cannot write: the file has ended");
	if (writer->started && writer->epoch != profile->epoch)
		return cairn_error_new(CAIRN_ERROR_SYSTEM, "the profile was reset while it was being written");
	writer->started = true;
	writer->epoch = profile->epoch;

	writer->closed = true; // a failure from here on leaves the file behind what we remember of it
	if (writer->stacks.nodes.count >= SEGMENT_STACKS && profile->samples.count) {
		CAIRN_TRY(cairn_stacks_reset(&writer->stacks));
		CAIRN_TRY(cairn_chunk_write(&writer->chunk, CAIRN_CHUNK_SEGMENT));
	}
	CAIRN_TRY(add_tables(writer, profile));
	CAIRN_TRY(add_samples(writer, profile));
	if (writer->chunk.content.count)
		CAIRN_TRY(cairn_chunk_write(&writer->chunk, CAIRN_CHUNK_ROWS));
	writer->closed = false;
	return NULL;
}

struct cairn_error *cairn_native_finish(struct cairn_native_writer *writer, const struct cairn_profile *profile)
{
	CAIRN_TRY(cairn_native_flush(writer, profile));
	writer->closed = true;
	return cairn_chunk_write(&writer->chunk, CAIRN_CHUNK_END);
}

uint64_t cairn_native_size(const struct cairn_native_writer *writer)
{
	return writer->chunk.size;
}

struct cairn_error *cairn_native_write(const struct cairn_profile *profile, FILE *file)
{
	CAIRN_AUTO(cairn_native_writer) writer = NULL;
	CAIRN_TRY(cairn_native_writer_new(file, &writer));
	return cairn_native_finish(writer, profile);
}
