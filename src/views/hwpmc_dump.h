/* The records of a hwpmc log as text, in the layout of `pmcstat -R` without a report. */
#pragma once

#include <stdio.h>

#include "formats/source.h"

/** Write every record of @source in the file's own order. *@cut_short is set if the last is incomplete. */
CAIRN_MUST_USE struct cairn_error *cairn_write_hwpmc_dump(FILE *out, struct cairn_source *source, bool *cut_short);
