/* The records of a jitdump file. */
#pragma once

#include "symbols/jit_code.h"

/** How far one file has been read. Zero all but `monotonic` to start. */
struct cairn_jitdump {
	bool monotonic; // the samples' clock is the one that runtimes use
	bool has_header, big_endian;
	bool broken; // the rest cannot be read
	bool is_v8; // whose line tables have quirks
	struct cairn_map loads; // from the runtime's code index to the piece
	cairn_bytes line_table; // waits here for the code that it describes
};

/** Add the whole records at the start of @bytes to @code, and set *@used to their size. */
CAIRN_MUST_USE struct cairn_error *cairn_jitdump_read(struct cairn_jitdump *dump, const cairn_bytes *bytes,
						      struct cairn_jit_code *code, size_t *used);

void cairn_jitdump_clear(struct cairn_jitdump *dump);
