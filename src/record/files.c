#include "record/files.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/table.h"
#include "formats/perf/abi.h"
#include "symbols/jit.h"

/* Files stay open until they are first sampled, and most never are; this many descriptors are left for other uses. */
#define SPARE_DESCRIPTORS 128
#define MAX_COPIED_SIZE ((size_t)64 << 20)

uint64_t cairn_mapped_file_key(const struct cairn_map_record *map)
{
	return cairn_hash(&map->identity, sizeof(map->identity)) ^ cairn_hash(map->path, strlen(map->path));
}

/* The program itself can be opened by its own user even after it is deleted. */
static int open_program(const struct cairn_map_record *map)
{
	char link[64], target[PATH_MAX];
	snprintf(link, sizeof(link), "/proc/%d/exe", map->task.tid);
	ssize_t length = readlink(link, target, sizeof(target) - 1);
	target[CAIRN_MAX(length, 0)] = '\0';
	if (!cairn_starts_with(target, map->path))
		return -1;
	const char *rest = target + strlen(map->path);
	return !*rest || strcmp(rest, " (deleted)") == 0 ? cairn_open_regular(NULL, link) : -1;
}

/* A build id is compared when the file is read. Inode numbers differ in their high bits on overlayfs. */
static int if_same_file(int fd, const struct cairn_map_record *map)
{
	struct stat status;
	if (fd < 0 || (map->header.misc & CAIRN_PERF_MISC_MMAP_BUILD_ID) ||
	    (fstat(fd, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)map->identity.inode))
		return fd;
	close(fd);
	return -1;
}

static int open_file(const struct cairn_map_record *map)
{
	char path[96];
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, map->task.tid, map->start,
		 map->start + map->size);
	int fd = if_same_file(cairn_open_regular(NULL, path), map);
	if (fd < 0)
		fd = if_same_file(open_program(map), map);
	snprintf(path, sizeof(path), "/proc/%d/root", map->task.tid);
	if (fd < 0)
		fd = if_same_file(cairn_open_regular(path, map->path), map);
	return fd < 0 ? if_same_file(cairn_open_regular(NULL, map->path), map) : fd;
}

static bool is_recent(uint32_t last_mapped, uint32_t second)
{
	return last_mapped != CAIRN_NONE && second < last_mapped + CAIRN_FILE_LIFE_SECONDS / 2;
}

/* A service meets new files for ever, so drop the old ones before the map grows. At worst one is opened again. */
static void note_mapped(struct cairn_map *opened, uint64_t key, uint32_t second)
{
	if (opened->count >= opened->capacity / 2) {
		CAIRN_SCOPED(cairn_map) all = *opened;
		*opened = (struct cairn_map){ 0 };
		for (size_t i = 0; i < all.capacity; i++)
			if (is_recent(all.slots[i].stored - 1, second))
				cairn_error_free(cairn_map_put(opened, all.slots[i].key, all.slots[i].stored - 1));
	}
	cairn_error_free(cairn_map_put(opened, key, second));
}

int cairn_mapped_file_open(struct cairn_map *opened, const struct cairn_map_record *map, uint64_t time)
{
	uint64_t key = cairn_mapped_file_key(map);
	bool is_file = map->path[0] == '/' && map->path[1] != '/' && !cairn_is_jitdump_path(map->path);
	uint32_t second = time / CAIRN_NS_PER_SECOND;
	bool is_open = is_recent(cairn_map_get(opened, key), second);
	int fd = is_file && !is_open ? open_file(map) : -1;
	if (is_open || fd >= 0)
		note_mapped(opened, key, second);
	if (fd < 0)
		return -1;
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur)
		return fd;
	close(fd);
	return -1;
}

int cairn_mapped_file_protect(int fd, const char *path, size_t *budget)
{
	// Package managers put a new file in the place of the old one.
	bool is_packaged = cairn_starts_with(path, "/usr/") || cairn_starts_with(path, "/lib");
	struct stat status;
	if (is_packaged || fstat(fd, &status) < 0 || (size_t)status.st_size > CAIRN_MIN(*budget, MAX_COPIED_SIZE))
		return fd;
	int copy = memfd_create("cairn-image", MFD_CLOEXEC);
	bool copied = copy >= 0 && sendfile(copy, fd, &(off_t){ 0 }, status.st_size) == status.st_size;
	*budget -= copied ? status.st_size : 0;
	cairn_auto_close(copied ? &fd : &copy);
	return copied ? copy : fd;
}
