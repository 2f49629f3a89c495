#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#define MAX_LINKS_FOLLOWED 40
#define OWN_DESCRIPTORS "/proc/self/fd"

/* Resolve @path as if @root were "/", one component at a time, into @resolved. */
static bool resolve_inside(const char *root, const char *path, char resolved[PATH_MAX])
{
	char pending[PATH_MAX], target[PATH_MAX];
	size_t root_length = strlen(root), length = root_length;
	errno = ENAMETOOLONG;
	if (snprintf(resolved, PATH_MAX, "%s", root) >= PATH_MAX || snprintf(pending, PATH_MAX, "%s", path) >= PATH_MAX)
		return false;

	unsigned links = 0;
	for (const char *rest = pending; *(rest += strspn(rest, "/"));) {
		const char *part = rest;
		int size = (int)strcspn(part, "/");
		rest += size;
		if (size <= 2 && strncmp(part, "..", size) == 0) {
			while (size == 2 && length > root_length && resolved[--length] != '/')
				;
			resolved[length] = '\0';
			continue;
		}
		errno = ENAMETOOLONG;
		if (length + size + 1 >= PATH_MAX)
			return false;
		snprintf(resolved + length, PATH_MAX - length, "/%.*s", size, part);
		ssize_t target_length = readlink(resolved, target, sizeof(target));
		if (target_length < 0) {
			length += size + 1;
			continue;
		}
		errno = ELOOP;
		if (++links > MAX_LINKS_FOLLOWED || target_length + strlen(rest) >= PATH_MAX)
			return false;
		memmove(pending + target_length, rest, strlen(rest) + 1);
		rest = memcpy(pending, target, target_length);
		length = target[0] == '/' ? root_length : length;
		resolved[length] = '\0';
	}
	return true;
}

int cairn_open_regular(const char *root, const char *path)
{
	char resolved[PATH_MAX];
	if (root) {
		if (!resolve_inside(root, path, resolved))
			return -1;
		path = resolved;
	}
	// Merely opening a device can have effects, so look first; then look again in case it was swapped.
	struct stat status;
	if (stat(path, &status) < 0)
		return -1;
	if (S_ISREG(status.st_mode)) {
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
			return fd;
		close(fd);
	}
	errno = EINVAL;
	return -1;
}

bool cairn_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);
		if (written < 0 && errno != EINTR)
			return false;
		done += CAIRN_MAX(written, 0);
	}
	return true;
}

int cairn_open_scratch(void)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	errno = ENAMETOOLONG;
	if (snprintf(path, sizeof(path), "%s/cairn-XXXXXX", folder && *folder ? folder : "/tmp") >= PATH_MAX)
		return -1;
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

bool cairn_is_standard_output(const char *path)
{
	struct stat named, standard;
	if (!path || strcmp(path, "-") == 0)
		return true;
	return stat(path, &named) == 0 && !S_ISCHR(named.st_mode) && fstat(STDOUT_FILENO, &standard) == 0 &&
	       named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

static struct cairn_error *write_failed(const struct cairn_output *output)
{
	return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write %s", output->path ? output->path : "standard output");
}

/* A file without a name cannot be left behind, however the program ends. NULL where the file system has none. */
static FILE *open_nameless(const char *beside)
{
#ifdef O_TMPFILE
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%.*s.", (int)(cairn_base_name(beside) - beside), beside);
	int fd = access(OWN_DESCRIPTORS, X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	if (fd >= 0 && !file)
		close(fd);
	return file;
#else
	(void)beside;
	return NULL;
#endif
}

static bool open_temporary(struct cairn_output *output)
{
	if (asprintf(&output->temporary, "%s.%ld.tmp", output->path, (long)getpid()) < 0) {
		output->temporary = NULL;
		return false;
	}
	if (!(output->file = open_nameless(output->path)))
		output->is_named = (output->file = fopen(output->temporary, "wxe")) != NULL;
	return output->file;
}

static bool take_name(struct cairn_output *output, bool close_first)
{
	if (!output->is_named) {
		char own[sizeof(OWN_DESCRIPTORS) + 16];
		snprintf(own, sizeof(own), OWN_DESCRIPTORS "/%d", fileno(output->file));
		if (linkat(AT_FDCWD, own, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) < 0)
			return false;
		output->is_named = true;
	}
	if ((close_first && fclose(CAIRN_MOVE(output->file)) != 0) || rename(output->temporary, output->path) < 0)
		return false;
	output->is_named = false;
	free(CAIRN_MOVE(output->temporary));
	return true;
}

static struct cairn_error *put_in_place(struct cairn_output *output, bool close_first)
{
	// No signal may come between giving the file its temporary name and its real one.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	struct cairn_error *err = take_name(output, close_first) ? NULL : write_failed(output);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

struct cairn_error *cairn_output_open(struct cairn_output *output, const char *path)
{
	*output = (struct cairn_output){ 0 };
	if (cairn_is_standard_output(path)) {
		output->file = stdout;
		return NULL;
	}
	struct stat status;
	bool exists = stat(path, &status) == 0;
	bool in_place = exists && (!S_ISREG(status.st_mode) || cairn_starts_with(path, "/dev/std") ||
				   cairn_starts_with(path, "/dev/fd/"));
	// Replace what a symbolic link points at, not the link.
	output->path = exists && !in_place ? realpath(path, NULL) : strdup(path);
	if (!output->path)
		return cairn_error_errno(CAIRN_ERROR_WRITE, "cannot write %s", path);
	if (in_place ? !(output->file = fopen(path, "we")) : !open_temporary(output))
		return write_failed(output);
	if (exists && !in_place && fchmod(fileno(output->file), status.st_mode & 0777) < 0)
		return write_failed(output);
	return NULL;
}

struct cairn_error *cairn_output_commit(struct cairn_output *output)
{
	if (fflush(output->file) != 0 || ferror(output->file))
		return write_failed(output);
	if (!output->path)
		return NULL;
	if (!output->temporary)
		return fclose(CAIRN_MOVE(output->file)) == 0 ? NULL : write_failed(output);
	return put_in_place(output, true);
}

struct cairn_error *cairn_output_publish(struct cairn_output *output)
{
	return output->temporary ? put_in_place(output, false) : NULL;
}

void cairn_output_clear(struct cairn_output *output)
{
	if (output->file && output->path)
		fclose(output->file);
	if (output->is_named)
		unlink(output->temporary);
	free(output->temporary);
	free(output->path);
	*output = (struct cairn_output){ 0 };
}
