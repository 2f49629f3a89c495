/* cairn's own file format; writer.h makes it. */
#pragma once

#include "formats/reader.h"

extern const struct cairn_reader cairn_native_reader;
