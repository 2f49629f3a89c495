#include "symbols/locate.h"

#include <errno.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#ifdef __linux__
#include <linux/fs.h>
#include <sys/auxv.h>
#endif

#include "base/file.h"
#include "symbols/debuginfod.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"
#define DELETED_SUFFIX " (deleted)"

/* A search through many places. Once it has its file, or an error, trying another place does nothing. */
struct hunt {
	const struct cairn_search *search;
	const char *build_id; // that the file must have, or NULL
	bool has_crc; // tells a debug file without a build id
	uint32_t crc;
	const struct cairn_binary_request *original; // the file must be the one this describes, not a copy; or NULL
	bool (*suffices)(const struct cairn_elf *file); // NULL if any file does
	struct cairn_elf *found, *second_best; // the latter has symbols but does not suffice
	enum cairn_image_problem problem; // of the first file that was refused
	struct cairn_error *err;
};

static bool is_over(const struct hunt *hunt)
{
	return hunt->found || hunt->err;
}

static struct cairn_error *end_hunt(struct hunt *hunt, struct cairn_elf **out)
{
	*out = hunt->found || hunt->err ? hunt->found : CAIRN_MOVE(hunt->second_best);
	cairn_elf_free(hunt->second_best);
	return hunt->err;
}

static void refuse(struct hunt *hunt, enum cairn_image_problem problem)
{
	if (!hunt->problem)
		hunt->problem = problem;
}

static int64_t unix_ns(struct timespec time)
{
	return CAIRN_MIN(CAIRN_MAX(time.tv_sec, 0), INT64_MAX / CAIRN_NS_PER_SECOND - 1) * CAIRN_NS_PER_SECOND +
	       time.tv_nsec;
}

static bool was_replaced(int fd, const struct cairn_binary_request *request)
{
	struct stat status;
	if (fstat(fd, &status) < 0)
		return true;
	// overlayfs and btrfs show stat() another device than they show perf, and overlayfs other high inode bits.
	if (request->inode && (uint32_t)request->inode != (uint32_t)status.st_ino)
		return true;
#ifdef FS_IOC_GETVERSION
	// A linker deletes its output and at once gets the same inode number again.
	unsigned generation[2] = { 0 }; // declared as a long, written as an int
	if (request->inode_generation && ioctl(fd, FS_IOC_GETVERSION, generation) == 0 &&
	    generation[0] != (uint32_t)request->inode_generation)
		return true;
#endif
	// The first time alone may have come out of an archive, and the second alone from chmod.
	return request->recorded_unix_ns && unix_ns(status.st_mtim) > request->recorded_unix_ns &&
	       unix_ns(status.st_ctim) > request->recorded_unix_ns;
}

static bool is_wanted(const struct hunt *hunt, const struct cairn_elf *file, int fd)
{
	if (hunt->build_id && (file->build_id[0] || !hunt->has_crc))
		return cairn_build_id_matches(hunt->build_id, file->build_id);
	if (hunt->has_crc) {
		struct cairn_cursor image = cairn_elf_image(file);
		return libdeflate_crc32(0, image.data, image.size) == hunt->crc;
	}
	return !hunt->original || !was_replaced(fd, hunt->original);
}

static void try_fd(struct hunt *hunt, int fd, const char *root, const char *path)
{
	CAIRN_AUTO(cairn_elf) file = NULL;
	if (fd < 0 || is_over(hunt) || (hunt->err = cairn_elf_open(fd, &file)))
		return;
	if (!file || !is_wanted(hunt, file, fd))
		refuse(hunt, file ? CAIRN_IMAGE_STALE : CAIRN_IMAGE_UNREADABLE);
	else if ((root && !(file->root = strdup(root))) || (path && !(file->path = strdup(path))))
		hunt->err = cairn_error_no_memory();
	else if (!hunt->suffices || hunt->suffices(file))
		hunt->found = CAIRN_MOVE(file);
	else if (!hunt->second_best && cairn_elf_has_symtab(file))
		hunt->second_best = CAIRN_MOVE(file);
}

static CAIRN_PRINTF(3, 4) void try_path(struct hunt *hunt, const char *root, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (is_over(hunt) || length < 0 || length >= PATH_MAX)
		return;
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(root, path);
	if (fd < 0 && errno == EACCES)
		refuse(hunt, CAIRN_IMAGE_UNREADABLE);
	try_fd(hunt, fd, root, path);
}

/* Whether recorded paths lead anywhere: to the sysroot, or to this machine's own files. */
static bool has_root(const struct cairn_search *search)
{
	return search->sysroot || !search->foreign;
}

/* It comes from the recording and goes into paths. */
static bool is_build_id(const char *text)
{
	size_t length = text ? strspn(text, "0123456789abcdef") : 0;
	return length > 2 && length < CAIRN_BUILD_ID_SIZE && !text[length];
}

/* Open DIR/.build-id/XX/REST + @suffix. Older perf pads the ids of 8 and 16 bytes, which such a path does not. */
static int open_by_build_id(const char *root, const char *dir, const char *build_id, const char *suffix,
			    char path[PATH_MAX])
{
	if (!is_build_id(build_id))
		return -1;
	const int full = strlen(build_id), lengths[] = { full, 32, 16 };
	for (size_t i = 0; i < CAIRN_COUNT(lengths); i++) {
		int length = lengths[i];
		if (i && (length >= full || build_id[length + strspn(build_id + length, "0")]))
			continue;
		if (snprintf(path, PATH_MAX, "%s/.build-id/%.2s/%.*s%s", dir, build_id, length - 2, build_id + 2,
			     suffix) >= PATH_MAX)
			break;
		int fd = cairn_open_regular(root, path);
		if (fd >= 0)
			return fd;
	}
	return -1;
}

static void try_build_id(struct hunt *hunt, const char *root, const char *dir, const char *suffix)
{
	char path[PATH_MAX] = "";
	CAIRN_AUTO_CLOSE int fd = is_over(hunt) ? -1 : open_by_build_id(root, dir, hunt->build_id, suffix, path);
	try_fd(hunt, fd, root, path);
}

int cairn_open_cached(const struct cairn_search *search, const char *build_id, const char *leaf)
{
	char suffix[NAME_MAX], cache[PATH_MAX], path[PATH_MAX];
	snprintf(suffix, sizeof(suffix), "/%s", leaf);
	// What `perf archive` packed may have been unpacked anywhere.
	for (size_t i = 0; i < search->debug_dir_count; i++) {
		int fd = open_by_build_id(NULL, search->debug_dirs[i], build_id, suffix, path);
		if (fd >= 0)
			return fd;
	}
	const char *home = getenv("HOME");
	if (search->foreign || !home || snprintf(cache, sizeof(cache), "%s/.debug", home) >= PATH_MAX)
		return -1;
	return open_by_build_id(NULL, cache, build_id, suffix, path);
}

static void try_cache(struct hunt *hunt, const char *leaf)
{
	CAIRN_AUTO_CLOSE int fd = is_over(hunt) ? -1 : cairn_open_cached(hunt->search, hunt->build_id, leaf);
	try_fd(hunt, fd, NULL, NULL);
}

static void try_debuginfod(struct hunt *hunt, enum cairn_debuginfod_kind kind)
{
	if (is_over(hunt) || !hunt->search->debuginfod || !is_build_id(hunt->build_id))
		return;
	CAIRN_AUTO_CLOSE int fd = cairn_debuginfod_open(kind, hunt->build_id);
	try_fd(hunt, fd, NULL, NULL);
}

/* The places where a debug file is kept under its build id. */
static void try_debug_stores(struct hunt *hunt)
{
	const struct cairn_search *search = hunt->search;
	for (size_t i = 0; i < search->debug_dir_count; i++)
		try_build_id(hunt, NULL, search->debug_dirs[i], ".debug");
	if (has_root(search))
		try_build_id(hunt, search->sysroot, SYSTEM_DEBUG_DIR, ".debug");
	try_cache(hunt, "debug");
}

/* Look in the user's directories for @path + @suffix, whole and by its last part. */
static void try_debug_dirs(struct hunt *hunt, const char *path, const char *suffix)
{
	for (size_t i = 0; i < hunt->search->debug_dir_count; i++) {
		try_path(hunt, hunt->search->debug_dirs[i], "%s%s", path, suffix);
		try_path(hunt, NULL, "%s/%s%s", hunt->search->debug_dirs[i], cairn_base_name(path), suffix);
	}
}

/* The places where a copy of the file at @path may be. */
static void try_copies(struct hunt *hunt, const char *path)
{
	for (size_t i = 0; i < hunt->search->debug_dir_count; i++)
		try_build_id(hunt, NULL, hunt->search->debug_dirs[i], "");
	try_debug_dirs(hunt, path, "");
	try_cache(hunt, "elf");
}

bool cairn_is_running_release(const char *release)
{
	struct utsname system;
	return release && uname(&system) == 0 && strcmp(system.release, release) == 0;
}

static void try_own_vdso(struct hunt *hunt, const char *release)
{
#ifdef __linux__
	const char *mapped = (const char *)getauxval(AT_SYSINFO_EHDR);
	if (is_over(hunt) || !mapped || hunt->search->foreign)
		return;
	// The section headers come last.
	const Elf64_Ehdr *wide = (const void *)mapped;
	const Elf32_Ehdr *narrow = (const void *)mapped;
	size_t size = mapped[EI_CLASS] == ELFCLASS64 ? wide->e_shoff + wide->e_shnum * sizeof(Elf64_Shdr)
						     : narrow->e_shoff + narrow->e_shnum * sizeof(Elf32_Shdr);
	void *copy = malloc(size);
	CAIRN_AUTO(cairn_elf) file = NULL;
	hunt->err = copy ? cairn_elf_adopt(memcpy(copy, mapped, size), size, &file) : cairn_error_no_memory();
	if (file && (hunt->build_id ? cairn_build_id_matches(hunt->build_id, file->build_id)
				    : cairn_is_running_release(release)))
		hunt->found = CAIRN_MOVE(file);
#else
	(void)hunt, (void)release;
#endif
}

static void try_recorded_place(struct hunt *hunt, const struct cairn_binary_request *request, const char *path)
{
	if (!has_root(hunt->search))
		return;
	hunt->original = hunt->search->sysroot ? NULL : request;
	try_path(hunt, hunt->search->sysroot, "%s", path);
	hunt->original = NULL;
}

struct cairn_error *cairn_locate_binary(const struct cairn_search *search, const struct cairn_binary_request *request,
					struct cairn_elf **out, enum cairn_image_problem *problem)
{
	const char *build_id = request->build_id;
	struct hunt hunt = { search, build_id && build_id[strspn(build_id, "0")] ? build_id : NULL };
	bool deleted = cairn_ends_with(request->path, DELETED_SUFFIX);
	CAIRN_AUTO_FREE char *path = strndup(request->path, strlen(request->path) - deleted * strlen(DELETED_SUFFIX));
	if (!path)
		return cairn_error_no_memory();

	if (request->has_fd)
		try_fd(&hunt, request->fd, NULL, path);
	if (request->kind == CAIRN_IMAGE_VDSO) {
		if (hunt.build_id || strcmp(path, CAIRN_VDSO32_PATH) != 0)
			try_own_vdso(&hunt, request->kernel_release);
		try_cache(&hunt, "vdso");
	} else {
		// What now has the name of a deleted file is another file, unless the build id says otherwise.
		if (!deleted || hunt.build_id || search->sysroot)
			try_recorded_place(&hunt, request, path);
		try_copies(&hunt, path);
	}
	try_debuginfod(&hunt, CAIRN_DEBUGINFOD_EXECUTABLE);
	if (hunt.build_id) {
		try_debug_stores(&hunt);
		try_debug_dirs(&hunt, path, ".debug");
		try_debuginfod(&hunt, CAIRN_DEBUGINFOD_DEBUG_FILE);
	}
	refuse(&hunt, CAIRN_IMAGE_MISSING);
	*problem = hunt.found ? CAIRN_IMAGE_FINE : hunt.problem;
	return end_hunt(&hunt, out);
}

static int directory_length(const char *path)
{
	return cairn_base_name(path) - path;
}

/* Look for @name where GDB does: next to the file at @path, in .debug there, and in the debug directories. */
static void try_debug_name(struct hunt *hunt, const struct cairn_elf *file, const char *path, const char *name)
{
	const struct cairn_search *search = hunt->search;
	if (file->path) {
		try_path(hunt, file->root, "%.*s%s", directory_length(file->path), file->path, name);
		try_path(hunt, file->root, "%.*s.debug/%s", directory_length(file->path), file->path, name);
	}
	for (size_t i = 0; i < search->debug_dir_count; i++) {
		try_path(hunt, search->debug_dirs[i], "%.*s%s", directory_length(path), path, name);
		try_path(hunt, NULL, "%s/%s", search->debug_dirs[i], name);
	}
	if (has_root(search))
		try_path(hunt, search->sysroot, SYSTEM_DEBUG_DIR "/%.*s%s", directory_length(path), path, name);
}

struct cairn_error *cairn_locate_debug_file(const struct cairn_search *search, const struct cairn_elf *file,
					    const char *path, struct cairn_elf **out)
{
	struct hunt hunt = { search, file->build_id[0] ? file->build_id : NULL, .suffices = cairn_elf_has_dwarf };
	try_debug_stores(&hunt);

	struct cairn_section section;
	if (cairn_elf_section(file, ".gnu_debuglink", &section)) {
		struct cairn_cursor link = cairn_elf_bytes(file, &section);
		struct cairn_span name = cairn_cursor_string(&link);
		cairn_cursor_take(&link, -link.offset % 4);
		hunt.crc = cairn_cursor_u32(&link);
		hunt.has_crc = name.length && !link.overrun;
		if (hunt.has_crc)
			try_debug_name(&hunt, file, path, cairn_base_name(name.text));
	}
	// A name alone is no proof, except in another system's tree, where nothing better may exist.
	bool provable = hunt.build_id || hunt.has_crc;
	char name[NAME_MAX + 1];
	if ((provable || search->foreign) &&
	    snprintf(name, sizeof(name), "%s.debug", cairn_base_name(path)) <= NAME_MAX)
		try_debug_name(&hunt, file, path, name);
	if (provable)
		try_copies(&hunt, path);
	try_debuginfod(&hunt, CAIRN_DEBUGINFOD_DEBUG_FILE);
	return end_hunt(&hunt, out);
}

struct cairn_error *cairn_locate_shared_dwarf(const struct cairn_search *search, const struct cairn_elf *file,
					      struct cairn_elf **out)
{
	*out = NULL;
	struct cairn_section section;
	if (!cairn_elf_section(file, ".gnu_debugaltlink", &section))
		return NULL;
	struct cairn_cursor link = cairn_elf_bytes(file, &section);
	const char *path = cairn_cursor_string(&link).text;
	if (link.overrun || !*path)
		return NULL;
	char build_id[CAIRN_BUILD_ID_SIZE];
	cairn_build_id_format(link.data + link.offset, cairn_cursor_left(&link), build_id);

	struct hunt hunt = { search, build_id };
	if (path[0] == '/' && has_root(search))
		try_path(&hunt, search->sysroot, "%s", path);
	if (path[0] != '/' && file->path) {
		// The path is relative to where the file really is, and entries of .build-id are often links.
		CAIRN_AUTO_FREE char *real = file->root ? NULL : realpath(file->path, NULL);
		const char *from = real ? real : file->path;
		try_path(&hunt, file->root, "%.*s%s", directory_length(from), from, path);
	}
	try_debug_stores(&hunt);
	try_debug_dirs(&hunt, cairn_starts_with(path, SYSTEM_DEBUG_DIR "/") ? path + strlen(SYSTEM_DEBUG_DIR) : path,
		       "");
	try_debuginfod(&hunt, CAIRN_DEBUGINFOD_DEBUG_FILE);
	return end_hunt(&hunt, out);
}

struct cairn_error *cairn_locate_vmlinux(const struct cairn_search *search, const char *build_id, const char *release,
					 struct cairn_elf **out)
{
	static const struct {
		const char *before, *after; // the release
	} places[] = {
		{ SYSTEM_DEBUG_DIR "/boot/vmlinux-", "" },
		{ SYSTEM_DEBUG_DIR "/lib/modules/", "/vmlinux" },
		{ "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	struct hunt hunt = { search, build_id, .suffices = cairn_elf_has_symtab };
	try_debug_stores(&hunt);
	try_copies(&hunt, "vmlinux");
	for (size_t i = 0; release && i < search->debug_dir_count; i++)
		try_path(&hunt, search->debug_dirs[i], "vmlinux-%s", release);
	for (size_t i = 0; release && has_root(search) && i < CAIRN_COUNT(places); i++)
		try_path(&hunt, search->sysroot, "%s%s%s", places[i].before, release, places[i].after);
	try_debuginfod(&hunt, CAIRN_DEBUGINFOD_DEBUG_FILE);
	return end_hunt(&hunt, out);
}
