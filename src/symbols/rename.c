#include "symbols/rename.h"

#include "symbols/binary.h"
#include "symbols/freebsd.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"

/* The state of one pass. Images are opened one at a time. */
struct renamer {
	struct cairn_naming naming;
	const struct cairn_search *search;
	uint32_t main_kernel; // the image that modules belong to, or CAIRN_NONE
	bool has_several_kernels; // with different build ids, as after a merge
	bool is_kallsyms_ambiguous; // one was given, and several kernels lack names
	struct cairn_kernel *kernel;
	uint32_t kernel_image; // that `kernel` was made for
	struct cairn_binary *binary;
	struct cairn_jit *jit;
	uint64_t base; // of a Linux kernel or module
	bool is_freebsd, has_layout;
	struct cairn_freebsd_layout layout; // of the binary
};

static void close_image(struct renamer *renamer)
{
	cairn_binary_free(CAIRN_MOVE(renamer->binary));
	cairn_jit_free(CAIRN_MOVE(renamer->jit));
}

static void renamer_clear(struct renamer *renamer)
{
	close_image(renamer);
	cairn_kernel_free(renamer->kernel);
}

static const struct cairn_mapping *first_mapping(const struct cairn_profile *profile, uint32_t image)
{
	CAIRN_VEC_EACH(mapping, &profile->mappings) {
		if (mapping->image == image)
			return mapping;
	}
	return NULL;
}

static uint64_t text_base(const struct cairn_profile *profile, uint32_t image)
{
	const struct cairn_mapping *mapping = first_mapping(profile, image);
	return mapping ? mapping->start - mapping->address : 0;
}

static bool is_linux_kernel(const struct renamer *renamer, const struct cairn_image *image)
{
	return !renamer->search->foreign && (image->kind == CAIRN_IMAGE_KERNEL || image->kind == CAIRN_IMAGE_MODULE);
}

/* The first kernel among the images that @wanted flags, or among all if it is NULL. Says whether another differs. */
static uint32_t find_kernel(const struct cairn_profile *profile, const bool *wanted, bool *has_several)
{
	const struct cairn_image *images = profile->images.items;
	uint32_t first = CAIRN_NONE;
	for (uint32_t id = 0; id < profile->images.count; id++) {
		if (images[id].kind != CAIRN_IMAGE_KERNEL || (wanted && !wanted[id]))
			continue;
		first = CAIRN_MIN(first, id);
		*has_several |= images[id].build_id != images[first].build_id;
	}
	return first;
}

/* Leaves *@opened false where the names could be those of another kernel. */
static struct cairn_error *open_kernel(struct renamer *renamer, bool *opened)
{
	struct cairn_profile *profile = renamer->naming.profile;
	uint32_t id = renamer->naming.image;
	bool is_module = profile->images.items[id].kind == CAIRN_IMAGE_MODULE;
	if (is_module ? renamer->has_several_kernels : renamer->is_kallsyms_ambiguous)
		return cairn_profile_warn(
			profile, "the profile holds several kernels, and %s: name each recording before merging them",
			is_module ? "does not say which one a module ran in" : "--kallsyms can describe only one");
	*opened = true;
	renamer->base = text_base(profile, id);
	id = is_module ? renamer->main_kernel : id;
	if (renamer->kernel && renamer->kernel_image == id)
		return NULL;
	struct cairn_kernel_request request = {
		.release = cairn_profile_fact(profile, CAIRN_FACT_KERNEL),
		.base_symbol = cairn_profile_fact(profile, CAIRN_FACT_KERNEL_BASE),
	};
	if (id != CAIRN_NONE) {
		request.build_id = cairn_profile_text(profile, profile->images.items[id].build_id);
		request.base_address = text_base(profile, id);
		if (renamer->has_several_kernels && !*request.build_id)
			request.release = NULL; // it may be another's, and there is no build id to show that
	}
	cairn_kernel_free(CAIRN_MOVE(renamer->kernel));
	renamer->kernel_image = id;
	return cairn_kernel_new(renamer->search, &request, &renamer->kernel);
}

static struct cairn_error *open_jit(struct renamer *renamer)
{
	const struct cairn_profile *profile = renamer->naming.profile;
	const char *path = cairn_profile_text(profile, profile->images.items[renamer->naming.image].path);
	const char *file = cairn_base_name(path);
	bool is_dump = cairn_is_jitdump_path(path);
	if (!is_dump && !cairn_starts_with(file, "perf-")) // other names, such as "/memfd:code-7", hold no pid
		return NULL;
	struct cairn_jit_request request = { .pid = strtol(strchr(file, '-') + 1, NULL, 10) };
	if (request.pid <= 0)
		return NULL;
	CAIRN_TRY(cairn_jit_new(renamer->search, &request, &renamer->jit));
	return is_dump ? cairn_jit_add_dump(renamer->jit, path, true) : NULL;
}

static struct cairn_error *open_binary(struct renamer *renamer)
{
	const struct cairn_profile *profile = renamer->naming.profile;
	const struct cairn_image *image = &profile->images.items[renamer->naming.image];
	struct cairn_binary_request request = {
		.path = cairn_profile_text(profile, image->path),
		.build_id = cairn_profile_text(profile, image->build_id),
		.kind = image->kind,
		.kernel_release = cairn_profile_fact(profile, CAIRN_FACT_KERNEL),
	};
	// Without a build id, only a file older than the recording can be trusted at the recorded place.
	request.recorded_unix_ns =
		profile->start_unix_ns && image->problem != CAIRN_IMAGE_STALE ? profile->start_unix_ns : 1;
	enum cairn_image_problem problem;
	CAIRN_TRY(cairn_binary_open(renamer->search, &request, &renamer->binary, &problem));
	renamer->has_layout =
		renamer->is_freebsd && renamer->binary && cairn_freebsd_layout(renamer->binary, &renamer->layout);
	return NULL;
}

/* The ELF address at the start of @mapping. FreeBSD logs no file offsets, so there they count from the logged start. */
static bool mapped_address(const struct renamer *renamer, const struct cairn_mapping *mapping, uint64_t *address)
{
	const struct cairn_profile *profile = renamer->naming.profile;
	if (!renamer->is_freebsd)
		return cairn_binary_mapped_address(renamer->binary, mapping->offset, mapping->end - mapping->start,
						   address);
	uint64_t page_size = strtoul(cairn_profile_fact(profile, CAIRN_FACT_PAGE_SIZE) ?: "", NULL, 10), first;
	if (!renamer->has_layout ||
	    !cairn_freebsd_mapped_address(&renamer->layout, profile->images.items[mapping->image].kind,
					  mapping->start - mapping->offset, page_size ?: CAIRN_FREEBSD_PAGE_SIZE,
					  &first))
		return false;
	*address = first + mapping->offset;
	return true;
}

/* Turn a file offset into an ELF address. */
static bool place_offset(const struct renamer *renamer, struct cairn_location *location)
{
	CAIRN_VEC_EACH(mapping, &renamer->naming.profile->mappings) {
		uint64_t size = mapping->end - mapping->start, address;
		uint64_t inside = location->address - !!(location->flags & CAIRN_LOCATION_RETURN) - mapping->offset;
		if (mapping->image == location->image && inside < size && mapped_address(renamer, mapping, &address)) {
			location->address += address - mapping->offset;
			location->flags &= ~CAIRN_LOCATION_OFFSET;
			return true;
		}
	}
	return false;
}

static bool is_unnamed(const struct cairn_profile *profile, uint32_t frame)
{
	return profile->functions.items[profile->frames.items[frame].function].flags & CAIRN_FUNCTION_UNNAMED;
}

static struct cairn_error *rename_location(struct renamer *renamer, uint32_t id)
{
	struct cairn_profile *profile = renamer->naming.profile;
	struct cairn_location location = profile->locations.items[id];
	if ((location.flags & CAIRN_LOCATION_OFFSET) && !(renamer->binary && place_offset(renamer, &location)))
		return NULL;
	uint64_t address = location.address - !!(location.flags & CAIRN_LOCATION_RETURN);
	uint32_t frame;
	bool stable = true; // a location has no time, so code that shared its address with other code stays unnamed
	if (renamer->binary)
		CAIRN_TRY(cairn_binary_name(renamer->binary, &renamer->naming, address, &frame));
	else if (renamer->jit)
		CAIRN_TRY(cairn_jit_name(renamer->jit, &renamer->naming, address, UINT64_MAX, &frame, &stable));
	else
		CAIRN_TRY(cairn_kernel_name(renamer->kernel, &renamer->naming, renamer->base + address, renamer->base,
					    &frame));
	if (frame != CAIRN_NONE && stable)
		location.frame = frame;
	profile->locations.items[id] = location;
	return NULL;
}

/* Try the @count locations in @keys, each the pair of this image and a location. */
static struct cairn_error *rename_image(struct renamer *renamer, const uint64_t *keys, size_t count)
{
	struct cairn_profile *profile = renamer->naming.profile;
	uint32_t id = renamer->naming.image = keys[0] >> 32;
	const struct cairn_image before = profile->images.items[id];
	bool in_kernel = false;
	close_image(renamer);
	if (is_linux_kernel(renamer, &before))
		CAIRN_TRY(open_kernel(renamer, &in_kernel));
	else
		CAIRN_TRY(before.kind == CAIRN_IMAGE_JIT ? open_jit(renamer) : open_binary(renamer));
	if (!in_kernel && !renamer->binary && !renamer->jit)
		return NULL;

	CAIRN_TRY(cairn_naming_problem(&renamer->naming, CAIRN_IMAGE_FINE, NULL));
	bool gained = false, had_offsets = false;
	for (size_t i = 0; i < count; i++) {
		uint32_t location = keys[i];
		had_offsets |= (profile->locations.items[location].flags & CAIRN_LOCATION_OFFSET) != 0;
		CAIRN_TRY(rename_location(renamer, location));
		gained |= !is_unnamed(profile, profile->locations.items[location].frame);
	}
	if (!renamer->binary && !gained)
		profile->images.items[id] = before; // what was said while recording knew more, such as the runtime
	CAIRN_VEC_EACH(mapping, &profile->mappings) {
		if (had_offsets && renamer->binary && mapping->image == id)
			mapped_address(renamer, mapping, &mapping->address);
	}
	return NULL;
}

static int compare_words(const void *a, const void *b)
{
	return CAIRN_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct cairn_error *cairn_name_unnamed(struct cairn_profile *profile, const struct cairn_search *search,
				       enum cairn_rename_scope scope)
{
	CAIRN_AUTO_VEC cairn_words keys = { 0 };
	CAIRN_AUTO_FREE bool *lacks_names = NULL; // by image
	CAIRN_TRY_ALLOC(lacks_names, profile->images.count + 1);
	for (uint32_t id = 0; id < profile->locations.count; id++) {
		const struct cairn_location *location = &profile->locations.items[id];
		if (!(location->flags & CAIRN_LOCATION_HAS_ADDRESS) || location->image == CAIRN_NONE ||
		    !is_unnamed(profile, location->frame) ||
		    (scope == CAIRN_RENAME_JIT && profile->images.items[location->image].kind != CAIRN_IMAGE_JIT))
			continue;
		lacks_names[location->image] = true;
		CAIRN_TRY(cairn_vec_push(&keys, cairn_pair(location->image, id)));
	}
	cairn_vec_sort(&keys, compare_words);

	struct cairn_search own_search = *search;
	const char *os = cairn_profile_fact(profile, CAIRN_FACT_OS);
	own_search.foreign |= os && strcmp(os, "Linux") != 0;
	CAIRN_SCOPED(renamer) renamer = { { profile, .inlines = true, .lines = true }, &own_search };
	renamer.main_kernel = find_kernel(profile, NULL, &renamer.has_several_kernels);
	if (search->kallsyms)
		find_kernel(profile, lacks_names, &renamer.is_kallsyms_ambiguous);
	renamer.is_freebsd = os && strcmp(os, "FreeBSD") == 0;
	for (size_t first = 0, next = 0; first < keys.count; first = next) {
		while (next < keys.count && keys.items[next] >> 32 == keys.items[first] >> 32)
			next++;
		CAIRN_TRY(rename_image(&renamer, keys.items + first, next - first));
	}
	return NULL;
}
