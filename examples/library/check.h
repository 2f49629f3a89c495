/* All that these examples do about errors. */
#pragma once

#include <cairn.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(struct cairn_error *error)
{
	if (!error)
		return;
	int status = cairn_error_status(error);
	fprintf(stderr, "%s\n", cairn_error_message(error));
	cairn_error_destroy(error);
	exit(status);
}
