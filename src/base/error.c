#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const struct cairn_error no_memory = { CAIRN_ERROR_SYSTEM, "out of memory" };

struct cairn_error *cairn_error_no_memory(void)
{
	return (struct cairn_error *)&no_memory;
}

bool cairn_error_is_no_memory(const struct cairn_error *err)
{
	return err == &no_memory;
}

/* The message is "PREFIX" "FORMAT" and, unless @cause is NULL, ": CAUSE". It shares the error's allocation. */
CAIRN_PRINTF(4, 0)
static struct cairn_error *compose(enum cairn_error_kind kind, const char *prefix, const char *cause,
				   const char *format, va_list args)
{
	char *text;
	if (vasprintf(&text, format, args) < 0)
		return cairn_error_no_memory();
	size_t size = strlen(prefix) + strlen(text) + (cause ? strlen(cause) + 2 : 0) + 1;
	struct cairn_error *err = malloc(sizeof(*err) + size);
	if (err) {
		char *message = (char *)(err + 1);
		snprintf(message, size, "%s%s%s%s", prefix, text, cause ? ": " : "", cause ? cause : "");
		*err = (struct cairn_error){ kind, message };
	}
	free(text);
	return err ? err : cairn_error_no_memory();
}

#define COMPOSE(kind, prefix, cause, format) \
	({ \
		va_list args; \
		va_start(args, format); \
		struct cairn_error *composed = compose(kind, prefix, cause, format, args); \
		va_end(args); \
		composed; \
	})

struct cairn_error *cairn_error_new(enum cairn_error_kind kind, const char *format, ...)
{
	return COMPOSE(kind, "", NULL, format);
}

struct cairn_error *cairn_error_errno(enum cairn_error_kind kind, const char *format, ...)
{
	const char *cause = strerror(errno);
	return COMPOSE(kind, "", cause, format);
}

struct cairn_error *cairn_error_at(uint64_t offset, const char *format, ...)
{
	char prefix[32];
	snprintf(prefix, sizeof(prefix), "byte %" PRIu64 ": ", offset);
	return COMPOSE(CAIRN_ERROR_DATA, prefix, NULL, format);
}

struct cairn_error *cairn_error_wrap(struct cairn_error *err, const char *format, ...)
{
	if (!err || cairn_error_is_no_memory(err))
		return err;
	struct cairn_error *wrapped = COMPOSE(err->kind, "", err->message, format);
	free(err);
	return wrapped;
}

void cairn_error_free(struct cairn_error *err)
{
	if (!cairn_error_is_no_memory(err))
		free(err);
}
