/* pprof's profile format. */
#pragma once

#include <stdio.h>

#include "formats/reader.h"

extern const struct cairn_reader cairn_pprof_reader;

/** Write every event of @profile that has samples, gzipped. Errors of @file are left for its owner to find. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_write(const struct cairn_profile *profile, FILE *file);
