/*
 * The index maps a row's 64-bit hash to its id. When two different rows share a hash,
 * the later one is filed under the next free hash value, so lookups count upwards until a row matches.
 */
#include "base/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bounds.h"

#define STRING_BLOCK_SIZE ((size_t)64 << 10)

uint64_t cairn_hash(const void *data, size_t size)
{
	return XXH3_64bits(data, size);
}

static struct cairn_error *table_is_full(void)
{
	return cairn_error_new(CAIRN_ERROR_DATA, "more than 4 billion distinct names or addresses");
}

struct cairn_error *cairn_table_intern_bytes(void *items_pointer, size_t *count, size_t *capacity,
					     struct cairn_map *index, const void *row, size_t row_size, size_t key_size,
					     uint32_t *id)
{
	char *items;
	memcpy(&items, items_pointer, sizeof(items));
	uint64_t hash = cairn_hash(row, key_size);
	for (; (*id = cairn_map_get(index, hash)) != CAIRN_NONE; hash++)
		if (memcmp(items + *id * row_size, row, key_size) == 0)
			return NULL;

	if (*count >= CAIRN_NONE)
		return table_is_full();
	if (*count == *capacity) {
		CAIRN_TRY(cairn_vec_grow(&items, capacity, *count + 1, row_size));
		memcpy(items_pointer, &items, sizeof(items));
	}
	CAIRN_TRY(cairn_map_put(index, hash, (uint32_t)*count));
	memcpy(items + *count * row_size, row, row_size);
	*id = (uint32_t)(*count)++;
	return NULL;
}

/* Leaves in *@hash the value under which the string is, or would be, filed. */
static uint32_t find_string(const struct cairn_strings *strings, const char *text, size_t length, uint64_t *hash)
{
	for (*hash = cairn_hash(text, length);; ++*hash) {
		uint32_t id = cairn_map_get(&strings->index, *hash);
		if (id == CAIRN_NONE)
			return id;
		const char *known = strings->texts.items[id];
		if (strncmp(known, text, length) == 0 && !known[length])
			return id;
	}
}

uint32_t cairn_strings_find(const struct cairn_strings *strings, const char *text)
{
	uint64_t hash;
	return find_string(strings, text, strlen(text), &hash);
}

static struct cairn_error *add_block(struct cairn_strings *strings, size_t size)
{
	CAIRN_TRY(cairn_vec_reserve(&strings->blocks, strings->blocks.count + 1));
	char *block = malloc(size);
	if (!block)
		return cairn_error_no_memory();
	strings->blocks.items[strings->blocks.count++] = strings->unused = block;
	strings->unused_size = size;
	return NULL;
}

struct cairn_error *cairn_strings_intern(struct cairn_strings *strings, const char *text, size_t length, uint32_t *id)
{
	text = length ? text : "";
	length = strnlen(text, length);
	if (length > CAIRN_MAX_NAME)
		return cairn_error_new(CAIRN_ERROR_DATA, "a name of %zu bytes is over the limit of %zu", length,
				       CAIRN_MAX_NAME);
	uint64_t hash;
	*id = find_string(strings, text, length, &hash);
	if (*id != CAIRN_NONE)
		return NULL;

	if (strings->texts.count >= CAIRN_NONE)
		return table_is_full();
	if (length >= strings->unused_size)
		CAIRN_TRY(add_block(strings, CAIRN_MAX(STRING_BLOCK_SIZE, length + 1)));
	CAIRN_TRY(cairn_vec_reserve(&strings->texts, strings->texts.count + 1));
	CAIRN_TRY(cairn_map_put(&strings->index, hash, (uint32_t)strings->texts.count));
	memcpy(strings->unused, text, length);
	strings->unused[length] = '\0';
	*id = (uint32_t)strings->texts.count;
	strings->texts.items[strings->texts.count++] = strings->unused;
	strings->unused += length + 1;
	strings->unused_size -= length + 1;
	return NULL;
}

void cairn_strings_clear(struct cairn_strings *strings)
{
	CAIRN_VEC_EACH(block, &strings->blocks)
		free(*block);
	cairn_vec_clear(&strings->blocks);
	cairn_vec_clear(&strings->texts);
	cairn_map_clear(&strings->index);
	*strings = (struct cairn_strings){ 0 };
}
