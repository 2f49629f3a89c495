/* FreeBSD's hwpmc(4) logs, as written by `pmcstat -O` and `pmc record`. */
#pragma once

#include "formats/reader.h"

extern const struct cairn_reader cairn_hwpmc_reader;

/* Facts: how many execs were of a program that could be read, and of one that could not. Absent if none. */
#define CAIRN_HWPMC_FACT_EXECS_FOUND "execs"
#define CAIRN_HWPMC_FACT_EXECS_MISSING "execs of missing files"
