/* The tables and columns of a .cairn file, and where each value lives in memory. Every number here is stored. */
#pragma once

#include "profile/profile.h"

#define CAIRN_NATIVE_MAJOR 1
#define CAIRN_NATIVE_MINOR 0

enum cairn_native_table_id {
	CAIRN_NATIVE_STRINGS = 0,
	CAIRN_NATIVE_IMAGES = 1,
	CAIRN_NATIVE_FUNCTIONS = 2,
	CAIRN_NATIVE_FRAMES = 3,
	CAIRN_NATIVE_LOCATIONS = 4,
	CAIRN_NATIVE_PROCESSES = 5,
	CAIRN_NATIVE_THREADS = 6,
	CAIRN_NATIVE_MAPPINGS = 7,
	CAIRN_NATIVE_LABELS = 8,
	CAIRN_NATIVE_ATTRIBUTES = 9,
	CAIRN_NATIVE_EVENTS = 10,
	CAIRN_NATIVE_FACTS = 11,
	CAIRN_NATIVE_WARNINGS = 12,
	CAIRN_NATIVE_CPUS = 13,
	CAIRN_NATIVE_COUNTERS = 14,
	CAIRN_NATIVE_RECORDING = 15,
	CAIRN_NATIVE_STACKS = 16,
	CAIRN_NATIVE_SAMPLES = 17,
	CAIRN_NATIVE_TABLE_COUNT
};

/** The one row of CAIRN_NATIVE_RECORDING. */
struct cairn_native_recording {
	uint64_t start_time;
	int64_t start_unix_ns;
	uint32_t main_event;
	uint32_t reserved; // 0
};

/** How a column's values become varints. The file says which, so a writer may choose. */
enum cairn_native_encoding {
	CAIRN_NATIVE_PLAIN = 0,
	CAIRN_NATIVE_DELTA = 1,
	CAIRN_NATIVE_STRIDE = 2, // the change of the delta, for a steady clock
	CAIRN_NATIVE_RISING = 3, // ids that are either new, so near the highest so far, or old favourites
	CAIRN_NATIVE_ENCODING_COUNT
};

enum cairn_native_type {
	CAIRN_NATIVE_NUMBER, // at most `limit`, unless that is 0
	CAIRN_NATIVE_SIGNED,
	CAIRN_NATIVE_LENGTH, // the field minus that of the column before
	CAIRN_NATIVE_CHOICE, // values above `limit` come from a later version and read as 0
	CAIRN_NATIVE_FLAGS, // likewise the bits outside `limit`
	CAIRN_NATIVE_OPTIONAL_NUMBER, // plus one, so that "none" (all bits set) is 0
	CAIRN_NATIVE_ID, // a row of table `limit`; in a row of that same table, an earlier one
	CAIRN_NATIVE_OPTIONAL_ID, // likewise, plus one
};

struct cairn_native_column {
	const char *name;
	uint8_t offset, width; // of the field in memory
	enum cairn_native_type type;
	uint32_t limit;
	enum cairn_native_encoding encoding; // what our writer uses
};

#define CAIRN_NATIVE_MAX_COLUMNS 8

struct cairn_native_table {
	const char *name; // of one row
	size_t row_size;
	struct cairn_native_column columns[CAIRN_NATIVE_MAX_COLUMNS + 1]; // ends at one without a name
};

/** By id. The strings' entry has only a name. */
extern const struct cairn_native_table cairn_native_tables[CAIRN_NATIVE_TABLE_COUNT];

/** Whether the table's rows can be replaced later, and so have a first column of row numbers. */
static inline bool cairn_native_is_numbered(enum cairn_native_table_id table)
{
	return table > CAIRN_NATIVE_STRINGS && table < CAIRN_NATIVE_STACKS;
}

static inline size_t cairn_native_column_count(const struct cairn_native_table *table)
{
	size_t count = 0;
	while (table->columns[count].name)
		count++;
	return count;
}

/** The field's greatest value. */
static inline uint64_t cairn_native_mask(const struct cairn_native_column *column)
{
	return UINT64_MAX >> (64 - 8 * column->width);
}

static inline uint64_t cairn_native_get(const struct cairn_native_column *column, const void *row)
{
	const void *field = (const char *)row + column->offset;
	if (column->width == sizeof(uint32_t))
		return *(const uint32_t *)field;
	return column->width == sizeof(uint64_t) ? *(const uint64_t *)field : *(const uint16_t *)field;
}

static inline void cairn_native_set(const struct cairn_native_column *column, void *row, uint64_t value)
{
	void *field = (char *)row + column->offset;
	if (column->width == sizeof(uint32_t))
		*(uint32_t *)field = (uint32_t)value;
	else if (column->width == sizeof(uint64_t))
		*(uint64_t *)field = value;
	else
		*(uint16_t *)field = (uint16_t)value;
}
