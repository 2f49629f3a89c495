/* What the readers of kallsyms, perf maps and jitdumps share. */
#pragma once

#include "base/scan.h"
#include "base/vec.h"

/** Append the rest of @fd to @bytes. A failed read counts as the end, as does CAIRN_MAX_UNPACKED. */
CAIRN_MUST_USE struct cairn_error *cairn_read_rest(int fd, cairn_bytes *bytes);

/** Take the next line of *@text without the blanks at its ends, or return false. CRLF gives an empty line too. */
bool cairn_take_line(struct cairn_span *text, struct cairn_span *line);

/** Take a hex number, with or without 0x, and the blanks that must follow it. */
bool cairn_take_hex(struct cairn_span *line, uint64_t *value);
