/*
 * Preloaded into a program, this fails its allocation number STARVE_AT.
 * At exit it writes the number of allocations to the file STARVE_COUNT. Counting starts when libraries are set up.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_long count;
static long first;
static bool started, sanitized;

__attribute__((constructor)) static void start(void)
{
	const char *at = getenv("STARVE_AT");
	first = at ? strtol(at, NULL, 10) : 0;
	sanitized = getenv("CAIRN_SANITIZED");
	started = true;
}

__attribute__((destructor)) static void finish(void)
{
	const char *path = getenv("STARVE_COUNT");
	long total = count;
	FILE *file = path ? fopen(path, "w") : NULL;
	if (file) {
		fprintf(file, "%ld\n", total);
		fclose(file);
	}
}

static bool fails(void)
{
	// A sanitizer gives up if it cannot allocate as a thread starts.
	if (!started || (sanitized && gettid() != getpid()) || ++count != first)
		return false;
	errno = ENOMEM;
	return true;
}

#define UNLESS_STARVED(function, ...) \
	({ \
		static __typeof__(function) *real; \
		if (!real) \
			real = dlsym(RTLD_NEXT, #function); \
		fails() ? NULL : real(__VA_ARGS__); \
	})

void *malloc(size_t size)
{
	return UNLESS_STARVED(malloc, size);
}

void *calloc(size_t nmemb, size_t size)
{
	return UNLESS_STARVED(calloc, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return UNLESS_STARVED(realloc, ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return UNLESS_STARVED(aligned_alloc, alignment, size);
}
