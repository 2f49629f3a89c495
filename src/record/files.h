/* Opening a mapped file while its process still has it: it may be in a container, or about to be deleted or rebuilt. */
#pragma once

#include "base/map.h"
#include "record/records.h"

/** Equal for mappings of the same file. */
uint64_t cairn_mapped_file_key(const struct cairn_map_record *map);

/**
 * Open the file of @map unless its key is in @opened, and add the key. Returns a descriptor or -1. A failure is
 * harmless, since the file is then looked for by its path.
 */
int cairn_mapped_file_open(struct cairn_map *opened, const struct cairn_map_record *map);

/**
 * A descriptor does not help against `cp new old`, which rewrites the very file. So unless @path is one of the
 * system's, replace @fd by a copy in memory if that fits in *@budget bytes, which is lowered. Returns the one to use.
 */
int cairn_mapped_file_protect(int fd, const char *path, size_t *budget);
