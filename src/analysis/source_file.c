#include "analysis/source_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "symbols/checksum.h"
#include "symbols/reading.h"

#define MAX_SOURCE_SIZE (64 << 20)
#define TAB_WIDTH 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* From libiberty, which does not install the header for it. */
void *md5_buffer(const char *buffer, size_t size, void *sum);

/* What follows the OLD of @map in @path, or NULL if it does not apply. Only whole parts of a path match. */
static const char *after_old(const char *map, const char *path)
{
	size_t length = strcspn(map, "=");
	if (cairn_starts_with(map, "./") || cairn_starts_with(map, ".=")) {
		map += 1 + (map[1] == '/');
		length = strcspn(map, "=");
	}
	if (!length)
		return *path == '/' ? NULL : path;
	while (length && map[length - 1] == '/')
		length--;
	return strncmp(path, map, length) == 0 && (path[length] == '/' || !path[length]) ? path + length : NULL;
}

static int try_path(struct cairn_source_file *file, const char *root, const char *path)
{
	int fd = cairn_open_regular(root, path);
	if (fd < 0 && (errno == EACCES || errno == EINVAL))
		file->state = CAIRN_SOURCE_UNREADABLE;
	return fd;
}

static struct cairn_error *find(struct cairn_source_file *file, const struct cairn_places *places, int *fd)
{
	CAIRN_SCOPED(cairn_text) mapped = { 0 };
	CAIRN_VEC_EACH(map, &places->source_maps) {
		const char *rest = after_old(*map, file->path), *new = strchr(*map, '=');
		if (*fd >= 0 || !rest || !new)
			continue;
		cairn_text_truncate(&mapped, 0);
		cairn_text_printf(&mapped, "%s%s%s", new[1] ? new + 1 : ".", *rest ? "/" : "", rest);
		CAIRN_TRY(cairn_text_error(&mapped));
		*fd = try_path(file, NULL, cairn_text_get(&mapped));
	}
	if (*fd < 0 && places->search.sysroot)
		*fd = try_path(file, places->search.sysroot, file->path);
	if (*fd < 0)
		*fd = try_path(file, NULL, file->path);
	return NULL;
}

static void add_line(struct cairn_text *text, const char *line, size_t length)
{
	for (size_t column = 0, at = 0, run; at < length; at += run) {
		if (line[at] == '\t') {
			size_t spaces = TAB_WIDTH - column % TAB_WIDTH;
			cairn_text_add(text, "        ", spaces);
			column += spaces;
			run = 1;
			continue;
		}
		for (run = 0; at + run < length && line[at + run] != '\t'; run++)
			column += (line[at + run] & 0xc0) != 0x80;
		cairn_text_add(text, line + at, run);
	}
	cairn_text_add(text, "", 1);
}

/* Lines end as compilers count them: at LF, CR LF or a lone CR. */
static struct cairn_error *split_lines(struct cairn_source_file *file, const char *text)
{
	if (cairn_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (*text) {
		size_t length = strcspn(text, "\r\n");
		CAIRN_TRY(cairn_vec_push(&file->starts, (uint32_t)file->text.bytes.count));
		add_line(&file->text, text, length);
		text += length;
		text += *text == '\r';
		text += *text == '\n';
	}
	return cairn_text_error(&file->text);
}

static enum cairn_source_state judge(const struct cairn_source_file *file, const cairn_bytes *bytes,
				     struct timespec written, const struct cairn_source_origin *origin)
{
	if (origin->md5) {
		uint32_t md5[CAIRN_MD5_SIZE / sizeof(uint32_t)];
		md5_buffer((const char *)bytes->items, bytes->count, md5);
		return memcmp(md5, origin->md5, sizeof(md5)) == 0 ? CAIRN_SOURCE_FOUND : CAIRN_SOURCE_CHANGED;
	}
	if (origin->last_line > file->starts.count)
		return CAIRN_SOURCE_CHANGED;
	int64_t seconds = origin->built_unix_ns / CAIRN_NS_PER_SECOND;
	bool is_newer = written.tv_sec == seconds ? written.tv_nsec > origin->built_unix_ns % CAIRN_NS_PER_SECOND
						  : written.tv_sec > seconds;
	return origin->built_unix_ns && is_newer ? CAIRN_SOURCE_NEWER : CAIRN_SOURCE_FOUND;
}

struct cairn_error *cairn_source_file_load(struct cairn_source_file *file, const char *path,
					   const struct cairn_places *places, const struct cairn_source_origin *origin)
{
	*file = (struct cairn_source_file){ path, CAIRN_SOURCE_MISSING };
	CAIRN_AUTO_CLOSE int fd = -1;
	CAIRN_TRY(find(file, places, &fd));
	if (fd < 0)
		return NULL;
	file->state = CAIRN_SOURCE_UNREADABLE;
	// The files of /proc claim to be empty, and reading some of them blocks or never ends.
	struct stat status;
	if (fstat(fd, &status) < 0 || status.st_size > MAX_SOURCE_SIZE)
		return NULL;
	CAIRN_AUTO_VEC cairn_bytes bytes = { 0 };
	if (status.st_size)
		CAIRN_TRY(cairn_read_rest(fd, &bytes));
	CAIRN_TRY(cairn_vec_push(&bytes, 0));
	if (--bytes.count > MAX_SOURCE_SIZE || memchr(bytes.items, 0, bytes.count))
		return NULL;
	CAIRN_TRY(split_lines(file, (const char *)bytes.items));
	file->state = judge(file, &bytes, status.st_mtim, origin);
	return NULL;
}

void cairn_source_file_clear(struct cairn_source_file *file)
{
	cairn_text_clear(&file->text);
	cairn_vec_clear(&file->starts);
}

static const struct {
	const char *name, *problem;
} states[] = {
	[CAIRN_SOURCE_FOUND] = { "found", NULL },
	[CAIRN_SOURCE_NEWER] = { "newer", "is newer than the build, so its lines may have moved: build and record "
					  "again, or point --source-map at the old version" },
	[CAIRN_SOURCE_CHANGED] = { "changed", "has changed since the build, so its lines may have moved: build and "
					      "record again, or point --source-map at the old version" },
	[CAIRN_SOURCE_MISSING] = { "missing", "was not found: say where the sources are with --source-map OLD=NEW" },
	[CAIRN_SOURCE_UNREADABLE] = { "unreadable", "is not a readable text file: point --source-map at a copy" },
};

const char *cairn_source_state_name(enum cairn_source_state state)
{
	return states[state].name;
}

const char *cairn_source_state_problem(enum cairn_source_state state)
{
	return states[state].problem;
}
