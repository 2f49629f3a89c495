#include "symbols/jitdump.h"

#include "base/bounds.h"

#define MAGIC UINT32_C(0x4a695444)
#define FILE_HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_TIMES_ARE_TICKS 1
#define SAME_FILE_AS_BEFORE '\xff'
/* V8 adds the size of an ELF header to the addresses in line tables, to suit the files that `perf inject` makes. */
#define V8_LINE_BIAS 64
/* What V8 puts in the header's padding. */
#define V8_PADDING UINT32_C(0xdeadbeef)
#define V8_RECORD_ALIGNMENT 8
#define MAX_SPACES_TRIED 8

enum record_type {
	RECORD_LOAD = 0,
	RECORD_MOVE = 1,
	RECORD_LINES = 2
};

static void read_header(struct cairn_jitdump *dump, struct cairn_cursor *cur)
{
	uint32_t magic = cairn_cursor_u32(cur);
	cur->big_endian = dump->big_endian = magic == __builtin_bswap32(MAGIC);
	cairn_cursor_u32(cur); // version
	uint32_t size = cairn_cursor_u32(cur);
	cairn_cursor_u32(cur); // machine
	dump->is_v8 = cairn_cursor_u32(cur) == V8_PADDING;
	cairn_cursor_take(cur, 12); // pid, time
	if (cairn_cursor_u64(cur) & FLAG_TIMES_ARE_TICKS)
		dump->monotonic = false;
	dump->broken = !cur->overrun && ((magic != MAGIC && !dump->big_endian) || size < FILE_HEADER_SIZE);
	cairn_cursor_take(cur, size - FILE_HEADER_SIZE);
	dump->has_header = !cur->overrun;
}

static bool repeats_file(struct cairn_cursor cur)
{
	return (char)cairn_cursor_u8(&cur) == SAME_FILE_AS_BEFORE && cairn_cursor_u8(&cur) == 0;
}

/*
 * Give @piece the lines in the waiting table, or none if they make no sense. If @script is not empty, it is the file
 * of every line, and each entry that spells out a file has that many bytes in its place.
 */
static struct cairn_error *read_lines(const struct cairn_jitdump *dump, struct cairn_span script,
				      struct cairn_jit_code *code, struct cairn_jit_piece *piece)
{
	struct cairn_cursor cur = { dump->line_table.items, dump->line_table.count, .big_endian = dump->big_endian };
	if (cairn_cursor_u64(&cur) != piece->start)
		return NULL;
	piece->first_line = code->lines.count;
	struct cairn_jit_line line = { .file = CAIRN_NONE };
	bool sound = true;
	for (uint64_t count = cairn_cursor_u64(&cur); count && sound; count--) {
		line.offset = cairn_cursor_u64(&cur) - (dump->is_v8 ? V8_LINE_BIAS : 0) - piece->start;
		line.line = cairn_cursor_u32(&cur);
		cairn_cursor_u32(&cur); // column
		bool is_garbled = script.length && !repeats_file(cur);
		cairn_cursor_take(&cur, is_garbled ? script.length + 1 : 0);
		struct cairn_span file = is_garbled ? script : cairn_cursor_string(&cur);
		sound = !cur.overrun && (!dump->is_v8 || line.offset <= piece->size);
		if (line.file == CAIRN_NONE || file.length != 1 || file.text[0] != SAME_FILE_AS_BEFORE)
			CAIRN_TRY(cairn_jit_code_string(code, file, &line.file));
		CAIRN_TRY(cairn_vec_push(&code->lines, line));
	}
	if (!sound || (dump->is_v8 && cairn_cursor_left(&cur) >= V8_RECORD_ALIGNMENT))
		code->lines.count = piece->first_line;
	piece->line_count = code->lines.count - piece->first_line;
	return NULL;
}

/*
 * Some versions of V8 write file names from freed memory, so that only their length is right. The script is also in
 * the code's @name, "JS:*fib /app.js:1:13", and fits the table unless code from another one was inlined.
 */
static struct cairn_error *recover_v8_lines(const struct cairn_jitdump *dump, struct cairn_span name,
					    struct cairn_jit_code *code, struct cairn_jit_piece *piece)
{
	const char *end = memrchr(name.text, ':', name.length), *digits = end;
	while (digits && digits > name.text && digits[-1] >= '0' && digits[-1] <= '9')
		digits--;
	if (digits != end && digits > name.text && digits[-1] == ':') // older versions give no column
		end = digits - 1;
	const char *space = end ? memchr(name.text, ' ', end - name.text) : NULL;
	// Both the function and the script may have spaces in their names.
	for (int i = 0; space && !piece->line_count && i < MAX_SPACES_TRIED; i++) {
		struct cairn_span script = { space + 1, end - space - 1 };
		CAIRN_TRY(read_lines(dump, script, code, piece));
		space = memchr(script.text, ' ', script.length);
	}
	return NULL;
}

static struct cairn_error *read_load(struct cairn_jitdump *dump, struct cairn_cursor *cur, uint64_t time,
				     struct cairn_jit_code *code)
{
	struct cairn_jit_piece piece = { .time = time };
	cairn_cursor_take(cur, 16); // pid, tid, virtual address
	piece.start = cairn_cursor_u64(cur);
	piece.size = cairn_cursor_u64(cur);
	uint64_t index = cairn_cursor_u64(cur);
	struct cairn_span name = cairn_cursor_string(cur);
	if (cur->overrun || !name.length)
		return NULL;
	CAIRN_TRY(read_lines(dump, (struct cairn_span){ "", 0 }, code, &piece));
	if (dump->is_v8)
		CAIRN_TRY(recover_v8_lines(dump, name, code, &piece));
	dump->line_table.count = 0;
	CAIRN_TRY(cairn_jit_code_string(code, name, &piece.name));
	size_t id = code->pieces.count;
	CAIRN_TRY(cairn_jit_code_add(code, &piece));
	return id < code->pieces.count ? cairn_map_put(&dump->loads, index, id) : NULL;
}

static struct cairn_error *read_move(struct cairn_jitdump *dump, struct cairn_cursor *cur, uint64_t time,
				     struct cairn_jit_code *code)
{
	cairn_cursor_take(cur, 24); // pid, tid, virtual address, old address
	uint64_t start = cairn_cursor_u64(cur), size = cairn_cursor_u64(cur);
	uint32_t id = cairn_map_get(&dump->loads, cairn_cursor_u64(cur));
	if (cur->overrun || id == CAIRN_NONE)
		return NULL;
	struct cairn_jit_piece piece = code->pieces.items[id];
	piece.start = start;
	piece.size = size;
	piece.time = time;
	return cairn_jit_code_add(code, &piece);
}

struct cairn_error *cairn_jitdump_read(struct cairn_jitdump *dump, const cairn_bytes *bytes,
				       struct cairn_jit_code *code, size_t *used)
{
	struct cairn_cursor cur = { .data = bytes->items, .size = bytes->count, .big_endian = dump->big_endian };
	if (!dump->has_header && !dump->broken)
		read_header(dump, &cur);
	*used = 0;
	while (!dump->broken && !cur.overrun) {
		*used = cur.offset;
		uint32_t type = cairn_cursor_u32(&cur), size = cairn_cursor_u32(&cur);
		uint64_t stamp = cairn_cursor_u64(&cur), time = dump->monotonic ? stamp : 0;
		dump->broken = !cur.overrun && (size < RECORD_HEADER_SIZE || size > CAIRN_MAX_RECORD);
		struct cairn_cursor body = cairn_cursor_part(&cur, size - RECORD_HEADER_SIZE);
		if (dump->broken || cur.overrun)
			break;
		if (type == RECORD_LOAD) {
			CAIRN_TRY(read_load(dump, &body, time, code));
		} else if (type == RECORD_MOVE) {
			CAIRN_TRY(read_move(dump, &body, time, code));
		} else if (type == RECORD_LINES) {
			dump->line_table.count = 0;
			CAIRN_TRY(cairn_vec_append(&dump->line_table, body.data, body.size));
		}
	}
	if (dump->broken)
		*used = bytes->count;
	return NULL;
}

void cairn_jitdump_clear(struct cairn_jitdump *dump)
{
	cairn_map_clear(&dump->loads);
	cairn_vec_clear(&dump->line_table);
}
