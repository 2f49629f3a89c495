/* A function's source or instructions with their cost. */
#pragma once

#include "analysis/annotation.h"
#include "views/page.h"

/** The lines with cost, and @context lines around each. */
CAIRN_MUST_USE struct cairn_error *cairn_write_source(struct cairn_page *page,
						      const struct cairn_annotation *annotation, uint32_t context);

/** The instructions with cost, and @context around each, under their source lines. */
CAIRN_MUST_USE struct cairn_error *cairn_write_assembly(struct cairn_page *page,
							const struct cairn_annotation *annotation, uint32_t context);

/** An instruction as raw text, in two parts that take different inks. */
struct cairn_instruction_words {
	struct cairn_text code; // "call    0x1040 <puts>"
	struct cairn_text origin; // "  ; from stir", or empty
};

/** Fill the zeroed @words, with names shortened to suit the rest of the line of @page, which remembers a failure. */
void cairn_instruction_words_init(struct cairn_instruction_words *words, struct cairn_page *page,
				  const struct cairn_instruction *instruction);

void cairn_instruction_words_clear(struct cairn_instruction_words *words);

CAIRN_MUST_USE struct cairn_error *cairn_write_annotation_json(FILE *out, const struct cairn_annotation *annotation,
							       bool with_instructions);
