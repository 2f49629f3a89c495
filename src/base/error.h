/* Errors are objects: NULL means success, and whoever receives one owns it. */
#pragma once

#include <errno.h>

#include "base/memory.h"

/** What went wrong. The values are the program's exit statuses. */
enum cairn_error_kind {
	CAIRN_ERROR_USAGE = 64,
	CAIRN_ERROR_DATA = 65,
	CAIRN_ERROR_NO_INPUT = 66,
	CAIRN_ERROR_UNAVAILABLE = 69,
	CAIRN_ERROR_SYSTEM = 71,
	CAIRN_ERROR_WRITE = 74,
	CAIRN_ERROR_PERMISSION = 77,
};

struct cairn_error {
	enum cairn_error_kind kind;
	const char *message; // one line without a full stop; may hold raw bytes of the input
};

CAIRN_MUST_USE struct cairn_error *cairn_error_new(enum cairn_error_kind kind, const char *format, ...)
	CAIRN_PRINTF(2, 3) __attribute__((returns_nonnull));

/** Like cairn_error_new(), with ": " and the text of errno appended. */
CAIRN_MUST_USE struct cairn_error *cairn_error_errno(enum cairn_error_kind kind, const char *format, ...)
	CAIRN_PRINTF(2, 3) __attribute__((returns_nonnull));

/** Unreadable data: "byte OFFSET: ...". The loader puts the file's name in front. */
CAIRN_MUST_USE struct cairn_error *cairn_error_at(uint64_t offset, const char *format, ...) CAIRN_PRINTF(2, 3)
	__attribute__((returns_nonnull));

/** Needs no memory itself. */
CAIRN_MUST_USE struct cairn_error *cairn_error_no_memory(void) __attribute__((returns_nonnull));

bool cairn_error_is_no_memory(const struct cairn_error *err);

/** Consume @err and return one with "CONTEXT: " in front. NULL stays NULL. */
CAIRN_MUST_USE struct cairn_error *cairn_error_wrap(struct cairn_error *err, const char *format, ...)
	CAIRN_PRINTF(2, 3);

/** Accepts NULL. */
void cairn_error_free(struct cairn_error *err);
CAIRN_DEFINE_AUTO(cairn_error)

/** Return from the calling function if @call fails. */
#define CAIRN_TRY(call) \
	do { \
		struct cairn_error *tried_ = (call); \
		if (CAIRN_UNLIKELY(tried_)) \
			return tried_; \
	} while (0)

/**
 * The error of @call, or else "out of memory" if an allocation failed during it. For work done by libraries that answer
 * a lack of memory as they answer "not found" or "damaged".
 */
#define CAIRN_WATCH_MEMORY(call) \
	({ \
		errno = 0; \
		struct cairn_error *watched_ = (call); \
		errno == ENOMEM && !watched_ ? cairn_error_no_memory() : watched_; \
	})

/** Point @pointer at @count zeroed elements, or return from the calling function. */
#define CAIRN_TRY_ALLOC(pointer, count) \
	do { \
		(pointer) = cairn_allocate((count), sizeof(*(pointer))); \
		if (CAIRN_UNLIKELY(!(pointer))) \
			return cairn_error_no_memory(); \
	} while (0)
