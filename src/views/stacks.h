/* Listings of single samples. Both work for one event or all, and repeat a row that stands for several samples. */
#pragma once

#include <stdio.h>

#include "analysis/filter.h"

/** Every frame of every sample, leaf first, in the layout of pmcstat -a. */
CAIRN_MUST_USE struct cairn_error *cairn_write_stacks(FILE *out, const struct cairn_selection *selection);

/**
 * Each sample's address, symbol and the symbol's bounds, in the layout of pmcstat -m. It has no line for a sample
 * without a symbol, so @notes, which may be NULL, is told how many there were.
 */
CAIRN_MUST_USE struct cairn_error *cairn_write_leaves(FILE *out, const struct cairn_selection *selection,
						      struct cairn_strings *notes);
