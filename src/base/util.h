/* Small macros that every folder uses: ids, scope cleanup and checked arithmetic. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/** The 32-bit id that names nothing. */
#define CAIRN_NONE UINT32_MAX

#define CAIRN_NS_PER_SECOND INT64_C(1000000000)

#define CAIRN_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CAIRN_MUST_USE __attribute__((warn_unused_result))
#define CAIRN_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define CAIRN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CAIRN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* These three evaluate their arguments twice. */
#define CAIRN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CAIRN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CAIRN_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/** Let `CAIRN_AUTO(type) x` declare a `struct type *` that type_free() releases at the end of its scope. */
#define CAIRN_DEFINE_AUTO(type) \
	static inline void type##_auto_free(struct type **pointer) \
	{ \
		type##_free(*pointer); \
	}
#define CAIRN_AUTO(type) __attribute__((cleanup(type##_auto_free), unused)) struct type *

/** Declare a `struct type` value that type_clear() releases at the end of its scope. */
#define CAIRN_SCOPED(type) __attribute__((cleanup(type##_clear))) struct type

static inline void cairn_auto_free(void *pointer)
{
	free(*(void **)pointer);
}

static inline void cairn_auto_close(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define CAIRN_AUTO_FREE __attribute__((cleanup(cairn_auto_free), unused))
#define CAIRN_AUTO_CLOSE __attribute__((cleanup(cairn_auto_close), unused))

/** Take a pointer out of a scoped variable, so that it survives the scope. */
#define CAIRN_MOVE(pointer) \
	({ \
		__typeof__(pointer) moved_ = (pointer); \
		(pointer) = NULL; \
		moved_; \
	})

static inline bool cairn_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool cairn_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);
	return length >= suffix_length && memcmp(text + length - suffix_length, suffix, suffix_length) == 0;
}

/** The part of @path after its last slash. */
static inline const char *cairn_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

/** The absolute value of a weight; defined for INT64_MIN too. */
static inline uint64_t cairn_magnitude(int64_t value)
{
	return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}
