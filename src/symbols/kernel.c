#include "symbols/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "base/bounds.h"
#include "base/file.h"
#include "symbols/kallsyms.h"
#include "symbols/locate.h"
#include "symbols/reading.h"

#define HIDDEN_REMEDY "/proc/kallsyms hides its addresses; run as root, or pass --kallsyms with a copy that root made"
#define OTHER_KERNEL_REMEDY \
	"pass --kallsyms with a copy of the recorded machine's /proc/kallsyms, or --debug-dir with its vmlinux"
#define BAD_COPY_REMEDY "the file given to --kallsyms has no addresses of functions; copy /proc/kallsyms as root"
#define MODULE_REMEDY "pass --kallsyms with a copy of /proc/kallsyms made while the recorded module was loaded"

struct cairn_kernel {
	const struct cairn_search *search;
	char *build_id, *release, *base_symbol; // each may be NULL
	uint64_t base_address;
	bool running;

	bool has_vmlinux, has_symbols; // each was looked for
	struct cairn_binary *vmlinux; // or NULL
	uint64_t vmlinux_shift; // a recorded address minus the same place in it
	struct cairn_kallsyms symbols;
	bool from_this_boot; // the symbols are this machine's own
	uint64_t shift; // a recorded address minus the same place in `symbols`
	enum cairn_image_problem problem; // why there are no symbols
	const char *remedy;
};

static struct cairn_error *copy_text(const char *text, char **copy)
{
	return text && *text && !(*copy = strdup(text)) ? cairn_error_no_memory() : NULL;
}

struct cairn_error *cairn_kernel_new(const struct cairn_search *search, const struct cairn_kernel_request *request,
				     struct cairn_kernel **out)
{
	CAIRN_AUTO(cairn_kernel) kernel = NULL;
	CAIRN_TRY_ALLOC(kernel, 1);
	kernel->search = search;
	kernel->base_address = request->base_address;
	kernel->running = request->running;
	CAIRN_TRY(copy_text(request->build_id, &kernel->build_id));
	CAIRN_TRY(copy_text(request->release, &kernel->release));
	CAIRN_TRY(copy_text(request->base_symbol, &kernel->base_symbol));
	if (request->kallsyms && !search->kallsyms)
		CAIRN_TRY(cairn_vec_append(&kernel->symbols.text, request->kallsyms,
					   CAIRN_MIN(request->kallsyms_size, CAIRN_MAX_UNPACKED)));
	*out = CAIRN_MOVE(kernel);
	return NULL;
}

void cairn_kernel_free(struct cairn_kernel *kernel)
{
	if (!kernel)
		return;
	cairn_binary_free(kernel->vmlinux);
	cairn_kallsyms_clear(&kernel->symbols);
	free(kernel->build_id);
	free(kernel->release);
	free(kernel->base_symbol);
	free(kernel);
}

struct cairn_error *cairn_kernel_build_id(const char *module, char build_id[CAIRN_BUILD_ID_SIZE])
{
	char path[PATH_MAX] = "/sys/kernel/notes";
	if (module)
		snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module);
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(NULL, path);
	CAIRN_AUTO_VEC cairn_bytes notes = { 0 };
	CAIRN_TRY(cairn_read_rest(fd, &notes));
	build_id[0] = '\0';
	struct cairn_cursor cur = { .data = notes.items, .size = notes.count, .big_endian = CAIRN_HOST_IS_BIG_ENDIAN };
	cairn_build_id_from_notes(cur, build_id);
	return NULL;
}

static struct cairn_error *is_running(const struct cairn_kernel *kernel, bool *running)
{
	*running = kernel->running;
	if (kernel->running || kernel->search->foreign)
		return NULL;
	char build_id[CAIRN_BUILD_ID_SIZE];
	CAIRN_TRY(cairn_kernel_build_id(NULL, build_id));
	*running = kernel->build_id && build_id[0] ? cairn_build_id_matches(kernel->build_id, build_id)
						   : cairn_is_running_release(kernel->release);
	return NULL;
}

/* Replace the symbols by those in @fd, which this closes. */
static struct cairn_error *read_symbols(struct cairn_kernel *kernel, int fd)
{
	CAIRN_AUTO_CLOSE int owned = fd;
	cairn_kallsyms_clear(&kernel->symbols);
	CAIRN_TRY(cairn_read_rest(owned, &kernel->symbols.text));
	return cairn_kallsyms_parse(&kernel->symbols);
}

static struct cairn_error *find_symbols(struct cairn_kernel *kernel)
{
	const char *given = kernel->search->kallsyms;
	kernel->problem = CAIRN_IMAGE_NO_SYMBOLS;
	const cairn_bytes *text = kernel->search->kallsyms_text;
	kernel->remedy = BAD_COPY_REMEDY;
	if (text) {
		CAIRN_TRY(cairn_vec_append(&kernel->symbols.text, text->items, text->count));
		return cairn_kallsyms_parse(&kernel->symbols);
	}
	if (given) {
		int fd = open(given, O_RDONLY | O_CLOEXEC); // the user's own word, so a pipe will do
		return fd < 0 ? cairn_error_errno(CAIRN_ERROR_NO_INPUT, "cannot open %s", given)
			      : read_symbols(kernel, fd);
	}
	CAIRN_TRY(cairn_kallsyms_parse(&kernel->symbols));
	if (kernel->symbols.ranges.count)
		return NULL;

	bool running;
	CAIRN_TRY(is_running(kernel, &running));
	kernel->problem = running ? CAIRN_IMAGE_NO_SYMBOLS : CAIRN_IMAGE_MISSING;
	kernel->remedy = running ? HIDDEN_REMEDY : OTHER_KERNEL_REMEDY;
	if (running)
		CAIRN_TRY(read_symbols(kernel, cairn_open_regular(NULL, "/proc/kallsyms")));
	kernel->from_this_boot = kernel->symbols.ranges.count != 0;
	if (kernel->from_this_boot)
		return NULL;
	return read_symbols(kernel, cairn_open_cached(kernel->search, kernel->build_id, "kallsyms"));
}

static struct cairn_error *load_symbols(struct cairn_kernel *kernel)
{
	if (kernel->has_symbols)
		return NULL;
	kernel->has_symbols = true;
	CAIRN_TRY(find_symbols(kernel));
	uint64_t base;
	if (kernel->symbols.ranges.count && kernel->base_symbol && kernel->base_address &&
	    cairn_kallsyms_address(&kernel->symbols, kernel->base_symbol, &base))
		kernel->shift = kernel->base_address - base;
	return NULL;
}

static struct cairn_error *load_vmlinux(struct cairn_kernel *kernel)
{
	if (kernel->has_vmlinux || !kernel->build_id || kernel->search->kallsyms)
		return NULL;
	kernel->has_vmlinux = true;
	const char *base_symbol = kernel->base_address ? kernel->base_symbol : NULL;
	uint64_t base;
	CAIRN_TRY(cairn_binary_open_vmlinux(kernel->search, kernel->build_id, kernel->release, base_symbol,
					    &kernel->vmlinux, &base));
	kernel->vmlinux_shift = base_symbol ? kernel->base_address - base : 0;
	return NULL;
}

struct cairn_error *cairn_kernel_prepare(struct cairn_kernel *kernel, bool inlines_or_lines)
{
	CAIRN_TRY(load_vmlinux(kernel));
	return kernel->vmlinux ? cairn_binary_prepare(kernel->vmlinux, inlines_or_lines) : load_symbols(kernel);
}

/* What kallsyms calls the module recorded as "[snd_hda]" or ".../snd-hda.ko.xz". */
static void module_name(const char *path, char name[NAME_MAX])
{
	const char *file = cairn_base_name(path);
	file += file[0] == '[';
	snprintf(name, NAME_MAX, "%.*s", (int)strcspn(file, "]."), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
}

/* A module can be rebuilt and loaded again while its kernel stays the same. */
static struct cairn_error *is_other_module(const char *name, const char *recorded_id, bool *other)
{
	char build_id[CAIRN_BUILD_ID_SIZE];
	CAIRN_TRY(cairn_kernel_build_id(name, build_id));
	*other = build_id[0] && !cairn_build_id_matches(recorded_id, build_id);
	return NULL;
}

static struct cairn_error *name_in_module(struct cairn_kernel *kernel, const struct cairn_naming *naming,
					  uint64_t address, uint64_t base, uint32_t *frame, struct cairn_reach *reach)
{
	const struct cairn_image *image = &naming->profile->images.items[naming->image];
	char name[NAME_MAX];
	module_name(cairn_profile_text(naming->profile, image->path), name);
	uint64_t listed_base;
	if (!cairn_kallsyms_module_base(&kernel->symbols, name, &listed_base))
		return cairn_naming_problem(naming, CAIRN_IMAGE_MISSING, MODULE_REMEDY);
	bool other = false;
	if (kernel->from_this_boot && !kernel->running && image->build_id)
		CAIRN_TRY(is_other_module(name, cairn_profile_text(naming->profile, image->build_id), &other));
	if (other)
		return cairn_naming_problem(naming, CAIRN_IMAGE_STALE, MODULE_REMEDY);

	struct cairn_symbol symbol;
	struct cairn_span owner;
	cairn_ranges_clip(&kernel->symbols.ranges, address - base + listed_base, reach);
	if (!cairn_kallsyms_find(&kernel->symbols, address - base + listed_base, &symbol, &owner) ||
	    !cairn_span_is(owner, name))
		return NULL;
	return cairn_naming_frame(naming, symbol.name, symbol.start - listed_base, symbol.end - listed_base, frame);
}

struct cairn_error *cairn_kernel_name(struct cairn_kernel *kernel, const struct cairn_naming *naming, uint64_t address,
				      uint64_t base, uint32_t *frame)
{
	*frame = CAIRN_NONE;
	struct cairn_reach *reach = cairn_naming_open_reach(naming);
	bool in_module = naming->profile->images.items[naming->image].kind == CAIRN_IMAGE_MODULE;
	CAIRN_TRY(load_vmlinux(kernel));
	bool use_vmlinux = kernel->vmlinux && !in_module;
	if (use_vmlinux)
		CAIRN_TRY(cairn_binary_name_from(kernel->vmlinux, naming, address - kernel->vmlinux_shift,
						 base - kernel->vmlinux_shift, frame));
	if (*frame != CAIRN_NONE)
		return NULL;
	CAIRN_TRY(load_symbols(kernel));
	if (!kernel->symbols.ranges.count)
		return use_vmlinux ? NULL : cairn_naming_problem(naming, kernel->problem, kernel->remedy);
	if (in_module)
		return name_in_module(kernel, naming, address, base, frame, reach);

	// Modules and BPF programs without a mapping of their own land here too; they do not move with the kernel.
	struct cairn_symbol symbol;
	struct cairn_span module;
	cairn_ranges_clip(&kernel->symbols.ranges, address - kernel->shift, reach);
	if (!cairn_kallsyms_find(&kernel->symbols, address - kernel->shift, &symbol, &module) ||
	    (module.length && kernel->shift))
		return NULL;
	uint64_t listed_base = base - kernel->shift;
	return cairn_naming_frame(naming, symbol.name, symbol.start - listed_base, symbol.end - listed_base, frame);
}
