/* perf.data in file and directory mode, where a header points at the parts. */
#pragma once

#include "formats/perf/decoder.h"
#include "formats/reader.h"

CAIRN_MUST_USE struct cairn_error *cairn_perf_read_file(const struct cairn_import *import,
							struct cairn_perf_decoder *decoder, bool big_endian);
