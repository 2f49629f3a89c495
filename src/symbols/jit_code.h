/* Pieces of generated code, whose addresses are used again over time. Adding one takes constant time. */
#pragma once

#include "base/cursor.h"
#include "base/table.h"
#include "symbols/ranges.h"

struct cairn_jit_line {
	uint64_t offset; // from the start of the code; the line lasts until the next one's
	uint32_t file; // in `strings`
	uint32_t line;
};

struct cairn_jit_piece {
	uint64_t start, size;
	uint64_t time; // when it came to be here; 0 if unknown
	uint32_t name; // in `strings`
	uint32_t first_line, line_count;
};

/** A zeroed value is empty. */
struct cairn_jit_code {
	CAIRN_VEC(struct cairn_jit_piece) pieces;
	CAIRN_VEC(struct cairn_jit_line) lines;
	struct cairn_strings strings;
	/* Pieces are filed by the power of two that covers their size, under the one or two blocks that they touch. */
	uint64_t size_classes; // a bit for each in use
	struct cairn_map blocks; // to the newest link
	CAIRN_VEC(struct cairn_jit_link) links;
};

/** Intern @text in `strings`. */
CAIRN_MUST_USE struct cairn_error *cairn_jit_code_string(struct cairn_jit_code *code, struct cairn_span text,
							 uint32_t *id);

CAIRN_MUST_USE struct cairn_error *cairn_jit_code_add(struct cairn_jit_code *code, const struct cairn_jit_piece *piece);

/**
 * The last piece added at @address no later than @time, or else the first one after it; NULL if there never was one.
 * Sets *@stable unless another time gives another piece. Clips @reach.
 */
const struct cairn_jit_piece *cairn_jit_code_find(const struct cairn_jit_code *code, uint64_t address, uint64_t time,
						  bool *stable, struct cairn_reach *reach);

/** The line of @piece that holds @address, or NULL. */
const struct cairn_jit_line *cairn_jit_code_line(const struct cairn_jit_code *code, const struct cairn_jit_piece *piece,
						 uint64_t address);

void cairn_jit_code_clear(struct cairn_jit_code *code);
