#include "profile/names.h"

static bool is_kernel(struct cairn_span path, struct cairn_span file)
{
	static const char *const kernels[] = { "kernel", "unix", "genunix", "mach_kernel", "kernel.development" };
	for (size_t i = 0; i < CAIRN_COUNT(kernels); i++)
		if (cairn_span_is(file, kernels[i]))
			return file.length == path.length || cairn_span_find(path, "/boot/");
	return cairn_span_starts(file, "[kernel") || cairn_span_starts(file, "[guest.kernel") ||
	       cairn_span_starts(file, "vmlinux") || cairn_span_starts(path, "kernel.release");
}

/* Memory with no file behind it, or the perf map that stands for such memory. */
static bool is_generated_code(struct cairn_span path, struct cairn_span file)
{
	static const char *const prefixes[] = { "//anon", "/anon_hugepage", "/dev/zero",   "/memfd:",
						"/SYSV",  "[anon",          "anon_inode:", "[heap",
						"[stack", "[JIT",           "[jit" };
	for (size_t i = 0; i < CAIRN_COUNT(prefixes); i++)
		if (cairn_span_starts(path, prefixes[i]))
			return true;
	return cairn_span_starts(file, "perf-") && cairn_span_ends(file, ".map");
}

enum cairn_image_kind cairn_image_kind_of(struct cairn_span path)
{
	const char *slash = cairn_span_find_last(path, '/');
	struct cairn_span file = slash ? cairn_span_between(slash + 1, cairn_span_end(path)) : path;
	if (is_generated_code(path, file))
		return CAIRN_IMAGE_JIT;
	if (cairn_span_ends(file, ".ko") || cairn_span_find(file, ".ko."))
		return CAIRN_IMAGE_MODULE;
	if (is_kernel(path, file))
		return CAIRN_IMAGE_KERNEL;
	return cairn_span_starts(path, "[vdso") ? CAIRN_IMAGE_VDSO : CAIRN_IMAGE_FILE;
}

enum cairn_mode cairn_image_mode(const struct cairn_profile *profile, uint32_t image)
{
	if (image == CAIRN_NONE)
		return CAIRN_MODE_UNKNOWN;
	uint32_t kind = profile->images.items[image].kind;
	return kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE ? CAIRN_MODE_KERNEL : CAIRN_MODE_USER;
}

const char *cairn_marker_named(struct cairn_span name)
{
	static const char *const markers[] = { CAIRN_TRUNCATED, CAIRN_BLOCKED, CAIRN_RUNNABLE, CAIRN_NO_STACK,
					       CAIRN_RUNNING };
	for (size_t i = 0; i < CAIRN_COUNT(markers); i++)
		if (cairn_span_is(name, markers[i]))
			return markers[i];
	return NULL;
}
