/*
 * What a recording's summary needs of the samples that have been written and dropped. Each stack is cut down to a few
 * frames, so a digest grows with distinct addresses and not with time. A zeroed digest is empty.
 */
#pragma once

#include "analysis/cost.h"

/** A cut-down stack: locations from the outermost in, of which any may be CAIRN_NONE. */
enum cli_digest_part {
	CLI_DIGEST_TRUNCATED, // the marker
	CLI_DIGEST_OUTERMOST, // of a truncated stack, if it is not one of those below: where unwinding stopped
	CLI_DIGEST_CALLER, // the nearest that is in another function
	CLI_DIGEST_SUBJECT, // what ran; for a wait, the program's own call and not the kernel's or C library's
	CLI_DIGEST_STATE, // the marker of a wait
	CLI_DIGEST_PARTS,
};

struct cli_digest_row {
	uint32_t locations[CLI_DIGEST_PARTS];
	uint32_t event, attributes;
	uint32_t reserved; // 0
	struct cairn_cost cost;
};

struct cli_digest {
	CAIRN_TABLE(struct cli_digest_row) rows;
};

/** Add the profile's samples, and reset its segment. */
CAIRN_MUST_USE struct cairn_error *cli_digest_take(struct cli_digest *digest, struct cairn_profile *profile);

/** Give the profile, whose segment is empty, one sample for each row, in the same order. */
CAIRN_MUST_USE struct cairn_error *cli_digest_restore(const struct cli_digest *digest, struct cairn_profile *profile);

void cli_digest_clear(struct cli_digest *digest);
