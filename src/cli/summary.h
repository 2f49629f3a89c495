/* What `record` says on standard error when it has finished a file. */
#pragma once

#include "cli/digest.h"

struct cli_summary {
	const char *path; // of the file, as the user would type it; NULL if it cannot be read again
	uint64_t size; // of the file
	bool shows_functions; // and the next command to try
	bool shows_warnings;
	bool of_one_program; // so that CPU time well below the elapsed time means that it waited
};

/** Print @summary of the samples in @digest, which are put into the empty segment of @profile. */
CAIRN_MUST_USE struct cairn_error *cli_print_summary(const struct cli_summary *summary, const struct cli_digest *digest,
						     struct cairn_profile *profile);
