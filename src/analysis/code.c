#include "analysis/code.h"

#include "analysis/decode.h"
#include "symbols/freebsd.h"

static const char *explain(enum cairn_image_problem problem)
{
	if (problem == CAIRN_IMAGE_STALE)
		return "is no longer the file that ran: record again, or put the old one in a --debug-dir";
	if (problem == CAIRN_IMAGE_UNREADABLE)
		return "cannot be read: put a readable copy in a --debug-dir";
	return "was not found: say where it is with --sysroot or --debug-dir";
}

static struct cairn_error *open_kernel(struct cairn_code *code, const struct cairn_profile *profile,
				       const struct cairn_image *image)
{
	code->problem = "is a Linux module, whose code cairn does not read: objdump -d shows it";
	if (image->kind == CAIRN_IMAGE_MODULE)
		return NULL;
	code->problem = "has no vmlinux here: install the kernel's debug package, or use --debug-dir";
	return cairn_binary_open_vmlinux(&code->search, cairn_profile_text(profile, image->build_id),
					 cairn_profile_fact(profile, CAIRN_FACT_KERNEL),
					 cairn_profile_fact(profile, CAIRN_FACT_KERNEL_BASE) ?: "_text", &code->binary,
					 &code->origin);
}

struct cairn_error *cairn_code_open(struct cairn_code *code, const struct cairn_profile *profile, uint32_t image,
				    const struct cairn_search *search)
{
	*code = (struct cairn_code){ .problem = "is not a file, so its code was not kept" };
	if (image == CAIRN_NONE || profile->images.items[image].kind == CAIRN_IMAGE_JIT)
		return NULL;
	const struct cairn_image *row = &profile->images.items[image];
	if (search)
		code->search = *search;
	const char *os = cairn_profile_fact(profile, CAIRN_FACT_OS) ?: "Linux";
	if (strcmp(os, "FreeBSD") == 0)
		cairn_freebsd_search(&code->search);
	else if (strcmp(os, "Linux") != 0)
		code->search.foreign = true;
	else if (row->kind == CAIRN_IMAGE_KERNEL || row->kind == CAIRN_IMAGE_MODULE)
		return open_kernel(code, profile, row);

	struct cairn_binary_request request = {
		.path = cairn_profile_text(profile, row->path),
		.build_id = cairn_profile_text(profile, row->build_id),
		.kind = row->kind,
		.kernel_release = cairn_profile_fact(profile, CAIRN_FACT_KERNEL),
		// The loader knew more, such as the inode, so a file that it refused must stay refused.
		.recorded_unix_ns = row->problem == CAIRN_IMAGE_STALE ? 1 : profile->start_unix_ns,
	};
	enum cairn_image_problem problem;
	CAIRN_TRY(cairn_binary_open(&code->search, &request, &code->binary, &problem));
	code->problem = explain(problem);
	return NULL;
}

void cairn_code_clear(struct cairn_code *code)
{
	cairn_binary_free(CAIRN_MOVE(code->binary));
}

struct cairn_cursor cairn_code_bytes(const struct cairn_code *code, uint64_t start, uint64_t end)
{
	const struct cairn_elf *file = code->binary ? cairn_binary_file(code->binary) : NULL;
	for (struct cairn_section section = { 0 }; file && cairn_elf_next_section(file, &section);) {
		if (!(section.header.sh_flags & SHF_EXECINSTR) ||
		    start - section.header.sh_addr >= section.header.sh_size)
			continue;
		struct cairn_cursor bytes = cairn_elf_bytes(file, &section);
		cairn_cursor_take(&bytes, start - section.header.sh_addr);
		return cairn_cursor_part(&bytes, end - start);
	}
	return (struct cairn_cursor){ 0 };
}

uint32_t cairn_location_host(const struct cairn_profile *profile, const struct cairn_location *location)
{
	const struct cairn_frame *frame = &profile->frames.items[location->frame];
	while (frame->outer != CAIRN_NONE)
		frame = &profile->frames.items[frame->outer];
	return frame->function;
}

struct return_address {
	uint64_t address;
	uint32_t image, location;
};

static int compare_returns(const void *left, const void *right)
{
	const struct return_address *a = left, *b = right;
	return a->image != b->image ? CAIRN_COMPARE(a->image, b->image) : CAIRN_COMPARE(a->address, b->address);
}

/* Instructions of varying length cannot be read backwards, so each function is swept once from its start. */
static void find_calls(const struct cairn_code *code, const struct cairn_profile *profile,
		       const struct return_address *returns, size_t count, uint64_t *addresses)
{
	uint64_t known = 0; // an instruction starts here
	for (const struct return_address *at = returns; at < returns + count; at++) {
		uint32_t host = cairn_location_host(profile, &profile->locations.items[at->location]);
		const struct cairn_function *function = &profile->functions.items[host];
		if (at->address <= function->start || at->address > function->end)
			continue;
		uint64_t from = CAIRN_MAX(known, function->start);
		size_t size = cairn_last_instruction_size(
			cairn_binary_file(code->binary),
			cairn_code_bytes(code, from + code->origin, at->address + code->origin));
		if (size)
			known = addresses[at->location] = at->address - size;
	}
}

struct cairn_error *cairn_instruction_addresses(const struct cairn_profile *profile, const struct cairn_search *search,
						uint64_t **out)
{
	CAIRN_AUTO_FREE uint64_t *addresses = NULL;
	CAIRN_AUTO_VEC CAIRN_VEC(struct return_address) returns = { 0 };
	CAIRN_TRY_ALLOC(addresses, profile->locations.count);
	for (uint32_t id = 0; id < profile->locations.count; id++) {
		const struct cairn_location *location = &profile->locations.items[id];
		addresses[id] = cairn_location_pc(location);
		if (cairn_location_is_placed(location) && (location->flags & CAIRN_LOCATION_RETURN))
			CAIRN_TRY(cairn_vec_push(&returns,
						 (struct return_address){ location->address, location->image, id }));
	}
	cairn_vec_sort(&returns, compare_returns);
	for (size_t first = 0, next = 0; first < returns.count; first = next) {
		while (next < returns.count && returns.items[next].image == returns.items[first].image)
			next++;
		CAIRN_SCOPED(cairn_code) code = { 0 };
		CAIRN_TRY(cairn_code_open(&code, profile, returns.items[first].image, search));
		if (code.binary)
			find_calls(&code, profile, returns.items + first, next - first, addresses);
	}
	*out = CAIRN_MOVE(addresses);
	return NULL;
}
