/* Sysprof's captures. */
#pragma once

#include "formats/reader.h"

extern const struct cairn_reader cairn_sysprof_reader;
