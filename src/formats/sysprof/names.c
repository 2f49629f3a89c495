#include "formats/sysprof/names.h"

#include "formats/source.h"

#define CHUNK_PATH_SIZE 256
#define SYMBOL_ENTRY_SIZE 32
#define MAX_GENERATIONS 16 // reused pids can make a cycle
/* What Sysprof calls code of a file for which it found no symbol. */
#define NO_SYMBOL_PREFIX "In file "

struct cairn_error *cairn_sysprof_add_jitmap(struct cairn_sysprof_names *names, struct cairn_cursor *body)
{
	for (uint32_t count = cairn_cursor_u32(body); count && !body->overrun; count--) {
		uint64_t token = cairn_cursor_u64(body);
		struct cairn_span name = cairn_sysprof_string(body);
		uint32_t id;
		CAIRN_TRY(cairn_strings_intern(&names->jit_names, name.text, name.length, &id));
		CAIRN_TRY(cairn_map_put(&names->jit_tokens, token, id));
	}
	return NULL;
}

struct cairn_error *cairn_sysprof_add_file_chunk(struct cairn_sysprof_names *names, struct cairn_cursor *body)
{
	bool is_last = cairn_cursor_u16(body) & (body->big_endian ? 0x8000 : 1); // a C bit-field
	uint16_t size = cairn_cursor_u16(body);
	struct cairn_span path = cairn_cursor_text(body, CHUNK_PATH_SIZE);
	const uint8_t *data = cairn_cursor_take(body, size);

	struct cairn_sysprof_file *file = NULL;
	if (cairn_span_is(path, "/proc/kallsyms") || cairn_span_is(path, "/proc/kallsyms.gz"))
		file = &names->kallsyms;
	else if (cairn_span_is(path, "__symbols__") || cairn_span_is(path, "__symbols__.gz"))
		file = &names->symbol_table;
	if (!data || !file || file->whole)
		return NULL;
	file->gzipped = path.text[path.length - 1] == 'z';
	file->whole = is_last;
	return cairn_vec_append(&file->bytes, data, size);
}

static struct cairn_error *unpack(struct cairn_sysprof_file *file)
{
	// Part of a symbol list would give the code of every missing function to the one before it.
	if (!file->whole)
		cairn_vec_clear(&file->bytes);
	if (!file->gzipped || !file->bytes.count)
		return NULL;
	CAIRN_AUTO_VEC cairn_bytes packed = file->bytes;
	CAIRN_AUTO(cairn_source) source = NULL;
	file->bytes = (cairn_bytes){ 0 };
	CAIRN_TRY(cairn_source_from_memory(packed.items, packed.count, &source));
	return cairn_source_read_all(source, &file->bytes);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct cairn_sysprof_symbol *a = left, *b = right;
	return a->pid != b->pid ? CAIRN_COMPARE(a->pid, b->pid) : CAIRN_COMPARE(a->start, b->start);
}

static struct cairn_error *index_symbols(struct cairn_sysprof_names *names, bool big_endian)
{
	cairn_bytes *table = &names->symbol_table.bytes;
	CAIRN_TRY(cairn_vec_push(table, '\0')); // ends the last name, whatever the file says
	struct cairn_cursor cur = { .data = table->items, .size = table->count, .big_endian = big_endian };
	while (cairn_cursor_left(&cur) >= SYMBOL_ENTRY_SIZE) {
		struct cairn_cursor entry = cairn_cursor_part(&cur, SYMBOL_ENTRY_SIZE);
		struct cairn_sysprof_symbol symbol = { .start = cairn_cursor_u64(&entry) };
		symbol.end = cairn_cursor_u64(&entry);
		symbol.pid = (int32_t)cairn_cursor_u32(&entry);
		uint32_t name = cairn_cursor_u32(&entry);
		if (!symbol.start && !symbol.end && !name)
			break;
		if (!name || name >= table->count)
			continue;
		symbol.name = (const char *)table->items + name;
		if (!cairn_starts_with(symbol.name, NO_SYMBOL_PREFIX))
			CAIRN_TRY(cairn_vec_push(&names->symbols, symbol));
	}
	cairn_vec_sort(&names->symbols, compare_symbols);
	return NULL;
}

struct cairn_error *cairn_sysprof_finish_names(struct cairn_sysprof_names *names, bool big_endian)
{
	CAIRN_TRY(cairn_error_wrap(unpack(&names->kallsyms), "the embedded kallsyms"));
	CAIRN_TRY(cairn_error_wrap(unpack(&names->symbol_table), "the embedded symbols"));
	return index_symbols(names, big_endian);
}

static const char *find_symbol(const struct cairn_sysprof_names *names, int32_t pid, uint64_t address)
{
	struct cairn_sysprof_symbol wanted = { .start = address, .pid = pid };
	size_t low = 0, high = names->symbols.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (compare_symbols(&names->symbols.items[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	// Old versions include a symbol's end and new ones do not, so the end counts unless another starts there.
	const struct cairn_sysprof_symbol *found = low ? &names->symbols.items[low - 1] : NULL;
	return found && found->pid == pid && address <= found->end ? found->name : NULL;
}

const char *cairn_sysprof_name(void *context, int32_t pid, uint64_t address, bool in_kernel)
{
	const struct cairn_sysprof_names *names = context;
	uint32_t token = in_kernel ? CAIRN_NONE : cairn_map_get(&names->jit_tokens, address);
	if (token != CAIRN_NONE)
		return names->jit_names.texts.items[token];

	const char *name = NULL;
	uint32_t owner = (uint32_t)pid;
	for (int generation = 0; !name && owner != CAIRN_NONE && generation < MAX_GENERATIONS; generation++) {
		name = find_symbol(names, (int32_t)owner, address);
		owner = cairn_map_get(&names->same_code, owner);
	}
	return name;
}

void cairn_sysprof_names_clear(struct cairn_sysprof_names *names)
{
	cairn_strings_clear(&names->jit_names);
	cairn_map_clear(&names->jit_tokens);
	cairn_vec_clear(&names->kallsyms.bytes);
	cairn_vec_clear(&names->symbol_table.bytes);
	cairn_vec_clear(&names->symbols);
	cairn_map_clear(&names->same_code);
}
