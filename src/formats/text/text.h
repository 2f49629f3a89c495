/* The readers of text formats. None has a magic number, so each judges the first lines of a file. */
#pragma once

#include "formats/reader.h"

extern const struct cairn_reader cairn_bpftrace_reader;
extern const struct cairn_reader cairn_dtrace_reader;
extern const struct cairn_reader cairn_folded_reader;
extern const struct cairn_reader cairn_perf_script_reader;
extern const struct cairn_reader cairn_pmcstat_reader;

/** If @head is text in an encoding that no reader takes: the cause and its fix. Else NULL. */
const char *cairn_foreign_text(const uint8_t *head, size_t size);
