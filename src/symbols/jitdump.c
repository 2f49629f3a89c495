#include "symbols/jitdump.h"

#include "base/bounds.h"

#define MAGIC UINT32_C(0x4a695444)
#define FILE_HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_TIMES_ARE_TICKS 1
#define SAME_FILE_AS_BEFORE "\xff"
/* V8 adds the size of an ELF header to the addresses in line tables, to suit the files that `perf inject` makes. */
#define V8_LINE_BIAS 64
/* What V8 puts in the header's padding. */
#define V8_PADDING UINT32_C(0xdeadbeef)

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
	dump->line_bias = cairn_cursor_u32(cur) == V8_PADDING ? V8_LINE_BIAS : 0;
	cairn_cursor_take(cur, 12); // pid, time
	if (cairn_cursor_u64(cur) & FLAG_TIMES_ARE_TICKS)
		dump->monotonic = false;
	dump->broken = !cur->overrun && ((magic != MAGIC && !dump->big_endian) || size < FILE_HEADER_SIZE);
	cairn_cursor_take(cur, size - FILE_HEADER_SIZE);
	dump->has_header = !cur->overrun;
}

static struct cairn_span take_string(struct cairn_cursor *cur)
{
	struct cairn_cursor rest = *cur;
	struct cairn_span text = cairn_cursor_text(&rest, cairn_cursor_left(cur));
	cairn_cursor_take(cur, text.length + 1);
	return text;
}

static struct cairn_error *read_lines(struct cairn_jitdump *dump, struct cairn_cursor *cur, struct cairn_jit_code *code)
{
	dump->lines_address = cairn_cursor_u64(cur);
	dump->first_line = code->lines.count;
	dump->line_count = 0;
	struct cairn_jit_line line = { .file = CAIRN_NONE };
	for (uint64_t count = cairn_cursor_u64(cur); count; count--) {
		line.offset = cairn_cursor_u64(cur) - dump->line_bias - dump->lines_address;
		line.line = cairn_cursor_u32(cur);
		cairn_cursor_u32(cur); // column
		struct cairn_span file = take_string(cur);
		if (cur->overrun)
			break;
		if (line.file == CAIRN_NONE || strcmp(file.text, SAME_FILE_AS_BEFORE) != 0)
			CAIRN_TRY(cairn_jit_code_string(code, file, &line.file));
		CAIRN_TRY(cairn_vec_push(&code->lines, line));
		dump->line_count++;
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
	struct cairn_span name = take_string(cur);
	if (cur->overrun || !name.length)
		return NULL;
	if (dump->lines_address == piece.start) {
		piece.first_line = dump->first_line;
		piece.line_count = dump->line_count;
		dump->line_count = 0;
	}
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
		if (type == RECORD_LOAD)
			CAIRN_TRY(read_load(dump, &body, time, code));
		else if (type == RECORD_MOVE)
			CAIRN_TRY(read_move(dump, &body, time, code));
		else if (type == RECORD_LINES)
			CAIRN_TRY(read_lines(dump, &body, code));
	}
	if (dump->broken)
		*used = bytes->count;
	return NULL;
}

void cairn_jitdump_clear(struct cairn_jitdump *dump)
{
	cairn_map_clear(&dump->loads);
}
