#include "formats/native/content.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "formats/native/column.h"

/* The rows of one table in one chunk. */
struct block {
	uint64_t table, rows;
	size_t column_count; // stored here: any more are from a later version
	struct {
		uint64_t encoding;
		struct cairn_cursor bytes;
	} columns[CAIRN_NATIVE_MAX_COLUMNS + 1];
};

static struct cairn_error *malformed(const struct block *block, const char *problem)
{
	return cairn_error_new(CAIRN_ERROR_DATA, "a block of %s rows %s", cairn_native_tables[block->table].name,
			       problem);
}

/* Extend a table to @count rows; the new ones are zeroed. */
static struct cairn_error *grow_table(struct cairn_native_content *content, size_t id, uint64_t count)
{
	__auto_type table = &content->tables[id];
	size_t size = cairn_native_tables[id].row_size;
	if (count > (id == CAIRN_NATIVE_EVENTS ? CAIRN_MAX_EVENTS : CAIRN_NONE))
		return cairn_error_new(CAIRN_ERROR_DATA, "too many %s rows", cairn_native_tables[id].name);
	if (count > table->capacity)
		CAIRN_TRY(cairn_vec_grow(&table->items, &table->capacity, count, size));
	if (count > table->count)
		memset((char *)table->items + table->count * size, 0, (count - table->count) * size);
	table->count = count;
	return NULL;
}

struct cairn_error *cairn_native_content_init(struct cairn_native_content *content)
{
	CAIRN_TRY(grow_table(content, CAIRN_NATIVE_STRINGS, 1));
	CAIRN_TRY(grow_table(content, CAIRN_NATIVE_STACKS, 1));
	const char **strings = content->tables[CAIRN_NATIVE_STRINGS].items;
	struct cairn_stack_node *stacks = content->tables[CAIRN_NATIVE_STACKS].items;
	strings[0] = "";
	stacks[CAIRN_ROOT] = (struct cairn_stack_node){ CAIRN_NONE, CAIRN_NONE };
	return NULL;
}

void cairn_native_content_clear(struct cairn_native_content *content)
{
	for (size_t i = 0; i < CAIRN_NATIVE_TABLE_COUNT; i++)
		cairn_vec_clear(&content->tables[i]);
	cairn_strings_clear(&content->texts);
	cairn_vec_clear(&content->values);
	cairn_vec_clear(&content->numbers);
}

void cairn_native_content_new_segment(struct cairn_native_content *content)
{
	content->segment_base = content->tables[CAIRN_NATIVE_STACKS].count - 1;
}

static struct cairn_error *add_strings(struct cairn_native_content *content, const struct block *block)
{
	size_t first = content->tables[CAIRN_NATIVE_STRINGS].count;
	CAIRN_TRY(grow_table(content, CAIRN_NATIVE_STRINGS, first + block->rows));
	const char **strings = content->tables[CAIRN_NATIVE_STRINGS].items;
	struct cairn_cursor cur = block->columns[0].bytes;
	for (size_t i = 0; i < block->rows; i++) {
		struct cairn_span text = cairn_cursor_string(&cur);
		if (cur.overrun)
			return malformed(block, "ends inside a string");
		uint32_t id;
		CAIRN_TRY(cairn_strings_intern(&content->texts, text.text, text.length, &id));
		strings[first + i] = content->texts.texts.items[id];
	}
	return cairn_cursor_left(&cur) ? malformed(block, "has more strings than it says") : NULL;
}

static struct cairn_error *decode_column(const struct block *block, size_t index, cairn_words *values)
{
	if (block->columns[index].encoding >= CAIRN_NATIVE_ENCODING_COUNT)
		return malformed(block, "has a column in an unknown encoding");
	CAIRN_TRY(cairn_vec_resize(values, block->rows, 0));
	if (!cairn_native_decode(block->columns[index].encoding, block->columns[index].bytes, values->items,
				 block->rows))
		return malformed(block, "has a column of the wrong length");
	return NULL;
}

/* Leave in `numbers` the row that each of the block's rows goes to, and make room for them. */
static struct cairn_error *place_rows(struct cairn_native_content *content, const struct block *block)
{
	uint64_t count = content->tables[block->table].count;
	if (cairn_native_is_numbered(block->table)) {
		CAIRN_TRY(decode_column(block, 0, &content->numbers));
		CAIRN_VEC_EACH(number, &content->numbers) {
			if (*number > count)
				return malformed(block, "skips a row number");
			count += *number == count;
		}
	} else {
		CAIRN_TRY(cairn_vec_resize(&content->numbers, block->rows, 0));
		CAIRN_VEC_EACH(number, &content->numbers)
			*number = count++;
	}
	return grow_table(content, block->table, count);
}

/* Turn a stored *@value into that of the field in @row, and return whether it is valid. Ids are below @id_limit. */
static bool convert(const struct cairn_native_column *column, const void *row, uint64_t id_limit, uint64_t *value)
{
	switch (column->type) {
	case CAIRN_NATIVE_NUMBER:
		return *value <= (column->limit ? column->limit : cairn_native_mask(column));
	case CAIRN_NATIVE_SIGNED:
		return column->width == sizeof(int64_t) || *value == (uint64_t)(int32_t)*value;
	case CAIRN_NATIVE_LENGTH:
		*value += cairn_native_get(column - 1, row);
		return true;
	case CAIRN_NATIVE_CHOICE:
		*value = *value <= column->limit ? *value : 0;
		return true;
	case CAIRN_NATIVE_FLAGS:
		*value &= column->limit;
		return true;
	case CAIRN_NATIVE_OPTIONAL_NUMBER:
		return (*value)-- <= cairn_native_mask(column);
	case CAIRN_NATIVE_OPTIONAL_ID:
		return (*value)-- <= id_limit;
	default:
		return *value < id_limit;
	}
}

static struct cairn_error *store_column(struct cairn_native_content *content, size_t id,
					const struct cairn_native_column *column)
{
	const struct cairn_native_table *table = &cairn_native_tables[id];
	bool is_id = column->type == CAIRN_NATIVE_ID || column->type == CAIRN_NATIVE_OPTIONAL_ID;
	bool is_link = is_id && column->limit == id;
	uint64_t base = is_id && column->limit == CAIRN_NATIVE_STACKS ? content->segment_base : 0;
	uint64_t target_rows = is_id ? content->tables[column->limit].count : 0;
	for (size_t i = 0; i < content->values.count; i++) {
		uint64_t value = content->values.items[i], number = content->numbers.items[i];
		void *row = (char *)content->tables[id].items + number * table->row_size;
		if (!convert(column, row, (is_link ? number : target_rows) - base, &value))
			return cairn_error_new(CAIRN_ERROR_DATA, "%s %" PRIu64 " has an impossible %s, %" PRIu64,
					       table->name, number, column->name, content->values.items[i]);
		cairn_native_set(column, row, value ? value + base : 0);
	}
	return NULL;
}

static struct cairn_error *add_block(struct cairn_native_content *content, const struct block *block)
{
	const struct cairn_native_table *table = &cairn_native_tables[block->table];
	size_t index = cairn_native_is_numbered(block->table);
	size_t needed = block->table == CAIRN_NATIVE_STRINGS ? 1 : index + cairn_native_column_count(table);
	if (block->column_count < needed)
		return malformed(block, "lacks a column");
	// A row takes a byte of each column, so no count can claim more memory than the content pays for.
	for (size_t i = 0; i < needed; i++)
		if (block->rows > block->columns[i].bytes.size)
			return malformed(block, "has a column of the wrong length");
	if (block->table == CAIRN_NATIVE_STRINGS)
		return add_strings(content, block);

	CAIRN_TRY(place_rows(content, block));
	for (const struct cairn_native_column *column = table->columns; column->name; column++) {
		CAIRN_TRY(decode_column(block, index++, &content->values));
		CAIRN_TRY(store_column(content, block->table, column));
	}
	return NULL;
}

struct cairn_error *cairn_native_content_add(struct cairn_native_content *content, const uint8_t *data, size_t size)
{
	for (struct cairn_cursor cur = { .data = data, .size = size }; cairn_cursor_left(&cur);) {
		struct block block = { .table = cairn_cursor_varint(&cur) };
		block.rows = cairn_cursor_varint(&cur);
		for (uint64_t columns = cairn_cursor_varint(&cur); columns && !cur.overrun; columns--) {
			uint64_t encoding = cairn_cursor_varint(&cur);
			struct cairn_cursor bytes = cairn_cursor_part(&cur, cairn_cursor_varint(&cur));
			if (block.column_count < CAIRN_COUNT(block.columns)) {
				block.columns[block.column_count].encoding = encoding;
				block.columns[block.column_count++].bytes = bytes;
			}
		}
		if (cur.overrun)
			return cairn_error_new(CAIRN_ERROR_DATA, "a block of rows is longer than its chunk");
		if (block.table < CAIRN_NATIVE_TABLE_COUNT)
			CAIRN_TRY(add_block(content, &block));
	}
	return NULL;
}

/* Check the length of every chain that the uint32_t at @link_offset of a table's rows makes. */
static struct cairn_error *check_depth(const struct cairn_native_content *content, size_t id, size_t link_offset,
				       uint32_t max_links)
{
	const struct cairn_native_table *table = &cairn_native_tables[id];
	if (content->tables[id].count <= max_links)
		return NULL;
	CAIRN_AUTO_FREE uint32_t *depths = NULL;
	CAIRN_TRY_ALLOC(depths, content->tables[id].count);
	for (size_t i = 0; i < content->tables[id].count; i++) {
		uint32_t link;
		memcpy(&link, (const char *)content->tables[id].items + i * table->row_size + link_offset,
		       sizeof(link));
		depths[i] = link == CAIRN_NONE ? 0 : depths[link] + 1;
		if (depths[i] > max_links)
			return cairn_error_new(CAIRN_ERROR_DATA, "%s %zu is nested more than %" PRIu32 " deep",
					       table->name, i, max_links);
	}
	return NULL;
}

#define BORROW(vec, id) ((vec).items = content->tables[id].items, (vec).count = content->tables[id].count)

struct cairn_error *cairn_native_content_view(const struct cairn_native_content *content, struct cairn_profile *view)
{
	*view = (struct cairn_profile){ .main_event = CAIRN_NONE };
	BORROW(view->strings.texts, CAIRN_NATIVE_STRINGS);
	BORROW(view->images, CAIRN_NATIVE_IMAGES);
	BORROW(view->functions, CAIRN_NATIVE_FUNCTIONS);
	BORROW(view->frames, CAIRN_NATIVE_FRAMES);
	BORROW(view->locations, CAIRN_NATIVE_LOCATIONS);
	BORROW(view->processes, CAIRN_NATIVE_PROCESSES);
	BORROW(view->threads, CAIRN_NATIVE_THREADS);
	BORROW(view->mappings, CAIRN_NATIVE_MAPPINGS);
	BORROW(view->labels, CAIRN_NATIVE_LABELS);
	BORROW(view->attributes, CAIRN_NATIVE_ATTRIBUTES);
	BORROW(view->events, CAIRN_NATIVE_EVENTS);
	BORROW(view->facts, CAIRN_NATIVE_FACTS);
	BORROW(view->warnings, CAIRN_NATIVE_WARNINGS);
	BORROW(view->counted_cpus, CAIRN_NATIVE_CPUS);
	BORROW(view->stacks.nodes, CAIRN_NATIVE_STACKS);
	BORROW(view->samples, CAIRN_NATIVE_SAMPLES);

	const uint64_t *counters = content->tables[CAIRN_NATIVE_COUNTERS].items;
	for (size_t i = 0; i < content->tables[CAIRN_NATIVE_COUNTERS].count && i < CAIRN_COUNTER_COUNT; i++)
		view->counters[i] = counters[i];
	if (content->tables[CAIRN_NATIVE_RECORDING].count) {
		const struct cairn_native_recording *recording = content->tables[CAIRN_NATIVE_RECORDING].items;
		view->start_time = recording->start_time;
		view->start_unix_ns = recording->start_unix_ns;
		view->main_event = recording->main_event;
	}

	for (size_t i = 0; i < view->functions.count; i++)
		if (!*cairn_profile_text(view, view->functions.items[i].symbol))
			return cairn_error_new(CAIRN_ERROR_DATA, "function %zu has no symbol", i);
	CAIRN_TRY(
		check_depth(content, CAIRN_NATIVE_FRAMES, offsetof(struct cairn_frame, outer), CAIRN_MAX_INLINE_DEPTH));
	return check_depth(content, CAIRN_NATIVE_STACKS, offsetof(struct cairn_stack_node, parent), CAIRN_MAX_DEPTH);
}
