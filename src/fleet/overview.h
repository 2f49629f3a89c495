/* What the chosen rows of `sums` hold apart from their stacks: events, facts, quality and totals. */
#pragma once

#include "fleet/server.h"

struct fleet_overview {
	uint64_t rows, count;
	uint64_t weight; // modulo 2^64 and over all events, only to check the sums with
	uint32_t first_time, last_time; // of the rows
	struct cairn_strings hosts;
};

/** Fill the zeroed @overview and the new @profile from the rows that the clause @rows picks by @ids. */
CAIRN_MUST_USE struct cairn_error *fleet_overview_fetch(struct fleet_overview *overview, struct fleet_server *server,
							const char *rows, const cairn_words *ids,
							struct cairn_profile *profile);

void fleet_overview_clear(struct fleet_overview *overview);
