/* The mappings, functions and locations of a pprof file. */
#pragma once

#include "formats/pprof/file.h"
#include "formats/pprof/stream.h"

/**
 * Add every location of @file to @profile with its address, naming from binaries those that have no name.
 * Afterwards sample N of @profile has a stack of just one location, and @ids maps that location's id to N.
 * The samples are of event 0 and weigh nothing.
 */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_read_code(const struct cairn_pprof_file *file,
							 const struct cairn_search *search,
							 struct cairn_profile *profile, struct cairn_pprof_ids *ids);

/** Write the locations that the samples of @profile use, and set @ids to the pprof id of each of its locations. */
CAIRN_MUST_USE struct cairn_error *cairn_pprof_write_code(struct cairn_pprof_stream *stream,
							  const struct cairn_profile *profile, cairn_ids *ids);
