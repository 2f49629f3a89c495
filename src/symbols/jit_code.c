#include "symbols/jit_code.h"

#include "base/bounds.h"

/* Small functions share one class, so that a search has few to look through. */
#define SMALLEST_CLASS 8
#define CLASS_BITS 6

struct cairn_jit_link {
	uint32_t piece;
	uint32_t older; // link, or CAIRN_NONE
};

struct cairn_error *cairn_jit_code_string(struct cairn_jit_code *code, struct cairn_span text, uint32_t *id)
{
	return cairn_strings_intern(&code->strings, text.text, CAIRN_MIN(text.length, CAIRN_MAX_NAME), id);
}

static uint64_t block_key(uint64_t address, unsigned size_class)
{
	return address >> size_class << CLASS_BITS | size_class;
}

static struct cairn_error *file_last_piece(struct cairn_jit_code *code, uint64_t key)
{
	struct cairn_jit_link link = { code->pieces.count - 1, cairn_map_get(&code->blocks, key) };
	CAIRN_TRY(cairn_vec_push(&code->links, link));
	return cairn_map_put(&code->blocks, key, code->links.count - 1);
}

struct cairn_error *cairn_jit_code_add(struct cairn_jit_code *code, const struct cairn_jit_piece *piece)
{
	if (!piece->size || piece->size > INT64_MAX || piece->size > UINT64_MAX - piece->start)
		return NULL;
	unsigned size_class = CAIRN_MAX(64 - __builtin_clzll(piece->size), SMALLEST_CLASS);
	code->size_classes |= UINT64_C(1) << size_class;
	CAIRN_TRY(cairn_vec_push(&code->pieces, *piece));
	uint64_t first = block_key(piece->start, size_class),
		 last = block_key(piece->start + piece->size - 1, size_class);
	CAIRN_TRY(file_last_piece(code, first));
	return last == first ? NULL : file_last_piece(code, last);
}

const struct cairn_jit_piece *cairn_jit_code_find(const struct cairn_jit_code *code, uint64_t address, uint64_t time,
						  bool *stable, struct cairn_reach *reach)
{
	const struct cairn_jit_piece *before = NULL, *after = NULL;
	size_t seen = 0;
	if (code->size_classes) {
		// Only the pieces that touch this block are looked at.
		cairn_reach_clip(reach, address, address >> SMALLEST_CLASS << SMALLEST_CLASS);
		cairn_reach_clip(reach, address, ((address >> SMALLEST_CLASS) + 1) << SMALLEST_CLASS);
	}
	for (uint64_t classes = code->size_classes; classes; classes &= classes - 1) {
		uint32_t link = cairn_map_get(&code->blocks, block_key(address, __builtin_ctzll(classes)));
		for (; link != CAIRN_NONE; link = code->links.items[link].older) {
			const struct cairn_jit_piece *piece = &code->pieces.items[code->links.items[link].piece];
			cairn_reach_clip(reach, address, piece->start);
			cairn_reach_clip(reach, address, piece->start + piece->size);
			if (address - piece->start >= piece->size)
				continue;
			seen++;
			if (piece->time > time)
				after = after && after < piece ? after : piece;
			else if (!before || piece > before)
				before = piece;
			if (!piece->time)
				break; // it hides all older ones, at any time
		}
	}
	*stable = seen <= 1 || (!after && !before->time);
	// Runtimes may describe code a moment after it starts to run, or long after when asked for a dump.
	return before ? before : after;
}

const struct cairn_jit_line *cairn_jit_code_line(const struct cairn_jit_code *code, const struct cairn_jit_piece *piece,
						 uint64_t address)
{
	const struct cairn_jit_line *best = NULL;
	for (uint32_t i = 0; i < piece->line_count; i++) {
		const struct cairn_jit_line *line = &code->lines.items[piece->first_line + i];
		if (line->offset <= address - piece->start && (!best || line->offset >= best->offset))
			best = line;
	}
	return best;
}

void cairn_jit_code_clear(struct cairn_jit_code *code)
{
	cairn_vec_clear(&code->pieces);
	cairn_vec_clear(&code->lines);
	cairn_vec_clear(&code->links);
	cairn_strings_clear(&code->strings);
	cairn_map_clear(&code->blocks);
	code->size_classes = 0;
}
