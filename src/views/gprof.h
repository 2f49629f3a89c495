/* Files for gprof, in the BSD layout: one for each image and event, as pmcstat -g writes them. */
#pragma once

#include "views/export.h"

/**
 * Write DIRECTORY/EVENT/IMAGE.gmon, unless the export's directory is NULL. Then list the files on @map, unless that is
 * NULL, as pmcstat -M does.
 */
CAIRN_MUST_USE struct cairn_error *cairn_write_gprof(const struct cairn_export *export, FILE *map);
