/* From the server's sums, and the rows that they refer to, back to samples. */
#pragma once

#include "fleet/server.h"

/** Bytes in a sum: the ids of its stack and context, its count and its weight. */
#define FLEET_SUM_SIZE 32

/** Add a sample to @profile for each of @sums, fetching what they refer to. The profile must have their events. */
CAIRN_MUST_USE struct cairn_error *fleet_decode(struct fleet_server *server, struct cairn_cursor sums,
						struct cairn_profile *profile);

/** Read the name, unit and scale of an event from @row. */
CAIRN_MUST_USE struct cairn_error *fleet_take_event(struct cairn_cursor *row, struct cairn_profile *profile,
						    struct cairn_event *event);
