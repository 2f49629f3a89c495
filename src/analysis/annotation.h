/*
 * The cost of one function by source line and by instruction. Load the profile with CAIRN_DETAIL_ADDRESS.
 * The hottest lines of a whole profile are the rows of CAIRN_GROUP_LINE (totals.h).
 */
#pragma once

#include "analysis/code.h"
#include "analysis/source_file.h"
#include "analysis/tally.h"

/** `total` includes what the line calls, inlined or not, and counts a sample once however deep the recursion. */
struct cairn_line_cost {
	uint32_t line;
	struct cairn_tally cost;
};

struct cairn_annotated_file {
	struct cairn_source_file source;
	uint32_t declaration; // the function's first line if it is in this file; else 0
	CAIRN_VEC(struct cairn_line_cost) lines; // those with cost, in order
};

/** Strings are raw bytes and last as long as the annotation. */
struct cairn_instruction {
	uint64_t address; // in the binary's terms
	struct cairn_tally cost;
	const char *text; // NULL without the binary, and then only sampled addresses are listed
	const char *target; // where a call or jump leads: "hash", "parse+0x1c"; for an indirect call, what was sampled
	const char *host; // the function that this copy is inlined into, or NULL
	const char *inlined; // the function inlined here that the instruction came from, or NULL
	uint32_t file; // among the annotation's, or CAIRN_NONE
	uint32_t line; // of the annotated function; 0 if unknown
	bool follows_gap; // the instruction before it in memory is not listed
};

/** A node of the stacks that are left without all other functions. They are in preorder, after a root. */
struct cairn_own_call {
	uint32_t frame; // in the display
	uint32_t end; // of its subtree
	struct cairn_tally cost;
};
typedef CAIRN_VEC(struct cairn_own_call) cairn_own_calls;

/** Must not move once it is filled. */
struct cairn_annotation {
	const struct cairn_selection *selection;
	const struct cairn_places *places;
	uint32_t function; // in the display
	struct cairn_tally cost;
	struct cairn_tally unplaced; // of its code that has no line
	CAIRN_VEC(struct cairn_annotated_file) files; // the declaring one first; a file may have no lines with cost
	size_t line_count; // with cost, in all files

	CAIRN_VEC(struct cairn_instruction) instructions; // by address; see cairn_annotation_disassemble()
	const char *no_code; // why they have no text, or are none, and the fix; else NULL

	/* Private. */
	struct cairn_code code;
	struct cairn_strings strings;
	cairn_own_calls calls;
};

/** Fill the zeroed @annotation with lines and their source text. It borrows @selection and @places. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_init(struct cairn_annotation *annotation,
							 const struct cairn_selection *selection, uint32_t function,
							 const struct cairn_places *places);

/** Add, once, the instructions of each copy of the function that has cost. May add files. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_disassemble(struct cairn_annotation *annotation);

void cairn_annotation_clear(struct cairn_annotation *annotation);

/** Set *@index to that of @path among the files, loading it if it is new. The binary's @address is in code from it. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_file(struct cairn_annotation *annotation, const char *path,
							 uint64_t address, uint32_t last_line, uint32_t *index);

static inline bool cairn_tally_is_zero(const struct cairn_tally *tally)
{
	return cairn_cost_is_zero(tally->self) && cairn_cost_is_zero(tally->total);
}

/** A frame of the display that is in the annotated function. */
struct cairn_occurrence {
	uint32_t frame; // among the display's
	uint32_t location;
	uint32_t key; // for the caller to set
};
typedef CAIRN_VEC(struct cairn_occurrence) cairn_occurrences;

/** Fill the empty @occurrences, all with the key 0. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_occurrences(const struct cairn_annotation *annotation,
								cairn_occurrences *occurrences);

/** Fill the annotation's `calls` from all its @occurrences. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_gather(struct cairn_annotation *annotation,
							   const cairn_occurrences *occurrences);

/** Set *@out to an array, which the caller frees, with the cost of each of the @key_count keys of @occurrences. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_tally(const struct cairn_annotation *annotation,
							  const cairn_occurrences *occurrences, size_t key_count,
							  struct cairn_tally **out);

/** Give indirect calls the targets that the selected samples show. The keys of @occurrences are instructions. */
CAIRN_MUST_USE struct cairn_error *cairn_annotation_name_targets(struct cairn_annotation *annotation,
								 const cairn_occurrences *occurrences);
