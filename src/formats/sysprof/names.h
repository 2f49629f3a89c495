/* The names that a Sysprof capture carries with it, in frames that may be anywhere in the file. */
#pragma once

#include "base/scan.h"
#include "base/table.h"

/** A file that the capture embeds in pieces. */
struct cairn_sysprof_file {
	cairn_bytes bytes;
	bool gzipped, whole;
};

struct cairn_sysprof_symbol {
	uint64_t start, end;
	int32_t pid;
	const char *name;
};

/** A zeroed value has no names. */
struct cairn_sysprof_names {
	struct cairn_strings jit_names;
	struct cairn_map jit_tokens; // to ids of `jit_names`
	struct cairn_sysprof_file kallsyms, symbol_table;
	CAIRN_VEC(struct cairn_sysprof_symbol) symbols; // sorted; they point into `symbol_table`
	struct cairn_map
		same_code; // from a pid that runs its parent's code, and so may have no symbols, to that parent
};

/* These two take the body of a frame, and leave @body overrun if it is too short for its content. */
CAIRN_MUST_USE struct cairn_error *cairn_sysprof_add_jitmap(struct cairn_sysprof_names *names,
							    struct cairn_cursor *body);
CAIRN_MUST_USE struct cairn_error *cairn_sysprof_add_file_chunk(struct cairn_sysprof_names *names,
								struct cairn_cursor *body);

/** Call after the last frame. Unpacks `kallsyms` and makes the symbols searchable. */
CAIRN_MUST_USE struct cairn_error *cairn_sysprof_finish_names(struct cairn_sysprof_names *names, bool big_endian);

/** The name of an address as it was sampled, or NULL. @context is the names; this is ingest's `own_name`. */
const char *cairn_sysprof_name(void *context, int32_t pid, uint64_t address, bool in_kernel);

void cairn_sysprof_names_clear(struct cairn_sysprof_names *names);

/** Step over a string and its NUL; the end of @cur ends it too. */
static inline struct cairn_span cairn_sysprof_string(struct cairn_cursor *cur)
{
	struct cairn_cursor rest = *cur;
	struct cairn_span text = cairn_cursor_string(&rest);
	cur->offset = rest.overrun ? cur->size : rest.offset;
	return text;
}
