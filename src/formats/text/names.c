#include "formats/text/names.h"

#include "base/bounds.h"
#include "formats/text/scan.h"
#include "symbols/demangle.h"

struct cairn_error *cairn_named_image(struct cairn_profile *profile, struct cairn_span path, enum cairn_image_kind kind,
				      uint32_t *image)
{
	uint32_t string;
	CAIRN_TRY(cairn_intern_span(profile, path, &string));
	return cairn_profile_image(profile, cairn_profile_text(profile, string), NULL, kind, image);
}

enum cairn_mode cairn_image_mode(const struct cairn_profile *profile, uint32_t image)
{
	if (image == CAIRN_NONE)
		return CAIRN_MODE_UNKNOWN;
	uint32_t kind = profile->images.items[image].kind;
	return kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE ? CAIRN_MODE_KERNEL : CAIRN_MODE_USER;
}

bool cairn_is_address(struct cairn_span name, uint64_t *address)
{
	return cairn_take_prefix(&name, "0x") && cairn_span_number(name, 16, address);
}

struct cairn_error *cairn_named_location(struct cairn_profile *profile, struct cairn_span name, uint32_t image,
					 uint32_t *location)
{
	if (!name.length || cairn_span_is(name, CAIRN_UNKNOWN)) {
		struct cairn_location row = { .image = image };
		CAIRN_TRY(cairn_profile_unnamed_frame(profile, image, &row.frame));
		return cairn_table_intern(&profile->locations, &row, location);
	}
	uint64_t address;
	struct cairn_function row = { .image = image };
	row.flags = cairn_is_address(name, &address) ? CAIRN_FUNCTION_UNNAMED : 0;
	uint32_t function;
	CAIRN_TRY(cairn_intern_span(profile, name, &row.symbol));
	CAIRN_TRY(cairn_add_function(profile, &row, &function));
	return cairn_profile_plain_location(profile, function, location);
}

struct cairn_error *cairn_inline_into(struct cairn_profile *profile, struct cairn_frame inner, uint32_t *location)
{
	struct cairn_location row = profile->locations.items[*location];
	inner.outer = row.frame;
	CAIRN_TRY(cairn_table_intern(&profile->frames, &inner, &row.frame));
	return cairn_table_intern(&profile->locations, &row, location);
}

struct cairn_error *cairn_named_thread(struct cairn_profile *profile, struct cairn_span name, int32_t pid, int32_t tid,
				       uint32_t *thread)
{
	*thread = CAIRN_NONE;
	if (!name.length && pid == CAIRN_NO_PID && tid == CAIRN_NO_PID)
		return NULL;
	struct cairn_process process = { .pid = pid };
	CAIRN_TRY(cairn_intern_span(profile, name, &process.name));
	struct cairn_thread row = { .tid = tid, .name = process.name };
	// Threads have names of their own, and the process goes by that of its first.
	size_t key_size = pid == CAIRN_NO_PID || tid == CAIRN_NO_PID ? sizeof(process) : sizeof(process.pid);
	CAIRN_TRY(cairn_table_intern_by(&profile->processes, &process, key_size, &row.process));
	if (pid == tid)
		profile->processes.items[row.process].name = process.name;
	return cairn_table_intern(&profile->threads, &row, thread);
}

struct cairn_error *cairn_check_depth(size_t depth)
{
	if (depth <= CAIRN_MAX_DEPTH)
		return NULL;
	return cairn_error_new(CAIRN_ERROR_DATA, "a stack is over the limit of %u frames", (unsigned)CAIRN_MAX_DEPTH);
}
