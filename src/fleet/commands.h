/* What cairn-fleet runs for the commands of cli/fleet.h. */
#pragma once

#include "cli/fleet.h"

CAIRN_MUST_USE struct cairn_error *fleet_push(struct cli_call *call);
CAIRN_MUST_USE struct cairn_error *fleet_pull(struct cli_call *call);

static inline const char *fleet_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
