/*
 * Preloaded into a program, this makes a mishap happen at the worst moment.
 *
 *   SHRINK=FILE SHRINK_TO=SIZE   truncate FILE once it has been mapped, or just before it is first read
 *   SIGNAL_AT_FLUSH=NUMBER       raise that signal once a result has been written, but is not yet in place
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static void shrink_if_chosen(int fd)
{
	const char *path = getenv("SHRINK"), *size = getenv("SHRINK_TO");
	struct stat chosen, given;
	if (path && size && stat(path, &chosen) == 0 && fstat(fd, &given) == 0 && chosen.st_ino == given.st_ino &&
	    chosen.st_dev == given.st_dev && truncate(path, strtol(size, NULL, 10)) < 0)
		abort();
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	shrink_if_chosen(fd);
	return REAL(read)(fd, buf, nbytes);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	void *memory = REAL(mmap)(addr, len, prot, flags, fd, offset);
	shrink_if_chosen(fd);
	return memory;
}

int fflush(FILE *stream)
{
	int result = REAL(fflush)(stream);
	const char *number = getenv("SIGNAL_AT_FLUSH");
	if (number)
		raise((int)strtol(number, NULL, 10));
	return result;
}
