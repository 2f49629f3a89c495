/* Interning: tables in which equal rows, or equal strings, get one 32-bit id. Zeroed tables are empty. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/** A vector with an index, so the cairn_vec macros work on it. @type must have no padding. */
#define CAIRN_TABLE(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
		struct cairn_map index; \
	}

/**
 * Set *@id to the row whose first @key_size bytes equal those of *@row, adding a copy of *@row if there is none.
 * Rows added by cairn_vec_push(), and rows whose key has changed since, are not found.
 */
#define cairn_table_intern_by(table, row, key_size, id) \
	cairn_table_intern_bytes(&(table)->items, &(table)->count, &(table)->capacity, &(table)->index, \
				 1 ? (row) : (table)->items, sizeof(*(table)->items), (key_size), (id))

/** The same, with the whole row as the key. */
#define cairn_table_intern(table, row, id) cairn_table_intern_by(table, row, sizeof(*(table)->items), id)

#define cairn_table_clear(table) \
	do { \
		cairn_vec_clear(table); \
		cairn_map_clear(&(table)->index); \
	} while (0)

CAIRN_MUST_USE struct cairn_error *cairn_table_intern_bytes(void *items_pointer, size_t *count, size_t *capacity,
							    struct cairn_map *index, const void *row, size_t row_size,
							    size_t key_size, uint32_t *id);

/** Strings never move, so a pointer to one lasts until the table is cleared. Ids count up from 0. */
struct cairn_strings {
	CAIRN_VEC(const char *) texts;
	CAIRN_VEC(char *) blocks;
	char *unused; // the free end of the last block
	size_t unused_size;
	struct cairn_map index;
};

/** Intern @length bytes of @text, or those before a NUL among them. Refuses more than CAIRN_MAX_NAME. */
CAIRN_MUST_USE struct cairn_error *cairn_strings_intern(struct cairn_strings *strings, const char *text, size_t length,
							uint32_t *id);

/** The id of @text, or CAIRN_NONE. */
uint32_t cairn_strings_find(const struct cairn_strings *strings, const char *text);

void cairn_strings_clear(struct cairn_strings *strings);

uint64_t cairn_hash(const void *data, size_t size);
