#include "fleet/dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bounds.h"
#include "fleet/rowbinary.h"

/* Remembering more would only save questions. */
#define MAX_REMEMBERED (4u << 20)
/* Bounds the size of one reply. */
#define IDS_PER_FETCH (1u << 19)

struct cairn_error *fleet_ids_add(struct fleet_ids *set, uint64_t id)
{
	if (fleet_ids_find(set, id))
		return NULL;
	CAIRN_TRY(cairn_vec_push(&set->ids, id));
	CAIRN_TRY(cairn_vec_push(&set->values, CAIRN_NONE));
	return cairn_map_put(&set->index, id, (uint32_t)set->ids.count - 1);
}

void fleet_ids_clear(struct fleet_ids *set)
{
	cairn_vec_clear(&set->ids);
	cairn_vec_clear(&set->values);
	cairn_map_clear(&set->index);
}

struct cairn_error *fleet_dictionary_add(struct fleet_dictionary *dictionary, const struct cairn_text *content,
					 uint64_t *id)
{
	CAIRN_TRY(cairn_text_error(content));
	size_t size = content->bytes.count;
	*id = XXH3_64bits(cairn_text_get(content), size);
	if (cairn_map_get(&dictionary->stored, *id) != CAIRN_NONE || fleet_ids_find(&dictionary->pending, *id))
		return NULL;
	if (dictionary->rows.bytes.count + size > CAIRN_MAX_UNPACKED)
		return cairn_error_new(CAIRN_ERROR_DATA, "its %s take over 2 GB: push a shorter recording",
				       dictionary->table->name);
	CAIRN_TRY(fleet_ids_add(&dictionary->pending, *id));
	*cairn_vec_last(&dictionary->pending.values) = (uint32_t)(sizeof(*id) + size);
	fleet_put_number(&dictionary->rows, *id, 8);
	cairn_text_add(&dictionary->rows, cairn_text_get(content), size);
	return cairn_text_error(&dictionary->rows);
}

static struct cairn_error *select_rows(struct fleet_server *server, const struct fleet_table *table, bool only_ids,
				       const cairn_words *ids, struct cairn_text *reply)
{
	CAIRN_SCOPED(cairn_text) sql = { 0 };
	cairn_text_printf(&sql, "SELECT %s", only_ids ? "id" : "");
	if (!only_ids)
		fleet_list_columns(&sql, table);
	cairn_text_printf(&sql, " FROM %s WHERE id IN wanted FORMAT RowBinary", table->name);
	CAIRN_TRY(cairn_text_error(&sql));
	return fleet_send(server, &(struct fleet_request){ cairn_text_get(&sql), .ids = ids }, reply);
}

static struct cairn_error *learn_stored(struct fleet_dictionary *dictionary, struct fleet_server *server)
{
	CAIRN_SCOPED(cairn_text) reply = { 0 };
	CAIRN_TRY(select_rows(server, dictionary->table, true, &dictionary->pending.ids, &reply));
	for (struct cairn_cursor rows = fleet_rows(&reply); cairn_cursor_left(&rows);) {
		uint64_t id = cairn_cursor_u64(&rows);
		if (rows.overrun || !fleet_ids_find(&dictionary->pending, id))
			return fleet_bad_reply(dictionary->table->name);
		CAIRN_TRY(cairn_map_put(&dictionary->stored, id, 0));
	}
	return NULL;
}

struct cairn_error *fleet_dictionary_store(struct fleet_dictionary *dictionary, struct fleet_server *server)
{
	struct fleet_ids *pending = &dictionary->pending;
	if (!pending->ids.count)
		return NULL;
	if (dictionary->stored.count > MAX_REMEMBERED)
		cairn_map_clear(&dictionary->stored);
	CAIRN_TRY(learn_stored(dictionary, server));
	char *rows = dictionary->rows.bytes.items;
	size_t kept = 0;
	for (size_t i = 0, offset = 0; i < pending->ids.count; offset += pending->values.items[i++]) {
		if (cairn_map_get(&dictionary->stored, pending->ids.items[i]) != CAIRN_NONE)
			continue;
		memmove(rows + kept, rows + offset, pending->values.items[i]);
		kept += pending->values.items[i];
		CAIRN_TRY(cairn_map_put(&dictionary->stored, pending->ids.items[i], 0));
	}
	cairn_text_truncate(&dictionary->rows, kept);
	CAIRN_TRY(fleet_insert(server, dictionary->table, &dictionary->rows));
	cairn_text_truncate(&dictionary->rows, 0);
	fleet_ids_clear(pending);
	return NULL;
}

void fleet_dictionary_clear(struct fleet_dictionary *dictionary)
{
	cairn_text_clear(&dictionary->rows);
	fleet_ids_clear(&dictionary->pending);
	cairn_map_clear(&dictionary->stored);
}

struct cairn_error *fleet_dictionary_fetch(struct fleet_server *server, const struct fleet_table *table,
					   struct fleet_ids *set, fleet_row_reader *read, void *context)
{
	CAIRN_SCOPED(cairn_text) reply = { 0 };
	for (size_t done = 0; done < set->ids.count; done += IDS_PER_FETCH) {
		cairn_words some = { set->ids.items + done, CAIRN_MIN(set->ids.count - done, IDS_PER_FETCH) };
		CAIRN_TRY(select_rows(server, table, false, &some, &reply));
		for (struct cairn_cursor rows = fleet_rows(&reply); cairn_cursor_left(&rows);) {
			uint64_t id = cairn_cursor_u64(&rows);
			uint32_t *value = fleet_ids_find(set, id);
			size_t start = rows.offset;
			if (value)
				CAIRN_TRY(read(context, &rows, value));
			if (!value || rows.overrun || XXH3_64bits(rows.data + start, rows.offset - start) != id)
				return fleet_bad_reply(table->name);
		}
	}
	CAIRN_VEC_EACH(value, &set->values)
		if (*value == CAIRN_NONE)
			return cairn_error_new(
				CAIRN_ERROR_DATA,
				"the server's table '%s' lacks rows that its sums refer to: wait for its "
				"replicas to catch up, or restore the table",
				table->name);
	return NULL;
}
