/* Opening a mapped file while its process still has it: it may be in a container, or about to be deleted or rebuilt. */
#pragma once

#include "base/map.h"
#include "record/records.h"

/** A file that nothing has mapped for this long may be closed. */
#define CAIRN_FILE_LIFE_SECONDS 30

/** Equal for mappings of the same file. */
uint64_t cairn_mapped_file_key(const struct cairn_map_record *map);

/**
 * Open the file of @map, made at @time, unless @opened shows that it still is. Returns a descriptor or -1.
 * A failure is harmless, since the file is then looked for by its path.
 */
int cairn_mapped_file_open(struct cairn_map *opened, const struct cairn_map_record *map, uint64_t time);

/**
 * A descriptor does not help against `cp new old`, which rewrites the very file. So unless @path is one of the
 * system's, replace @fd by a copy in memory if that fits in *@budget bytes, which is lowered. Returns the one to use.
 */
int cairn_mapped_file_protect(int fd, const char *path, size_t *budget);
