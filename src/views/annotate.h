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

CAIRN_MUST_USE struct cairn_error *cairn_write_annotation_json(FILE *out, const struct cairn_annotation *annotation,
							       bool with_instructions);
