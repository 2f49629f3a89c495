/* The tables whose rows are identified by the hash of their content: frames, stacks and contexts. */
#pragma once

#include "fleet/schema.h"

/** Ids, each with a number of the user's choice. A zeroed set is empty. */
struct fleet_ids {
	cairn_words ids;
	cairn_ids values; // parallel to the ids; CAIRN_NONE until set
	struct cairn_map index; // of both
};

/** Add @id if it is new. */
CAIRN_MUST_USE struct cairn_error *fleet_ids_add(struct fleet_ids *set, uint64_t id);

/** Where the value of @id is until the set grows, or NULL if it is not in the set. */
static inline uint32_t *fleet_ids_find(const struct fleet_ids *set, uint64_t id)
{
	uint32_t index = cairn_map_get(&set->index, id);
	return index == CAIRN_NONE ? NULL : &set->values.items[index];
}

void fleet_ids_clear(struct fleet_ids *set);

/** Rows on their way to the server. */
struct fleet_dictionary {
	const struct fleet_table *table;
	struct cairn_text rows;
	struct fleet_ids pending; // the size of each row, in their order
	struct cairn_map stored; // ids that the server is known to have
};

/** Set *@id to the id of the row whose other columns are @content, and keep the row if it is new. */
CAIRN_MUST_USE struct cairn_error *fleet_dictionary_add(struct fleet_dictionary *dictionary,
							const struct cairn_text *content, uint64_t *id);

/** Send the rows that the server lacks. After an error the dictionary can only be cleared. */
CAIRN_MUST_USE struct cairn_error *fleet_dictionary_store(struct fleet_dictionary *dictionary,
							  struct fleet_server *server);

void fleet_dictionary_clear(struct fleet_dictionary *dictionary);

/** Read the columns after the id from @row, and set *@value to anything but CAIRN_NONE. */
typedef struct cairn_error *fleet_row_reader(void *context, struct cairn_cursor *row, uint32_t *value);

/** Fetch the row of each id in @set, check its hash, and let @read give its value. A missing row is an error. */
CAIRN_MUST_USE struct cairn_error *fleet_dictionary_fetch(struct fleet_server *server, const struct fleet_table *table,
							  struct fleet_ids *set, fleet_row_reader *read, void *context);
