/* The files that give names: ELF with its debug data, jitdump, and text, read as kallsyms and as a perf map. */
#include "base/file.h"
#include "symbols/checksum.h"
#include "symbols/elf_file.h"
#include "symbols/freebsd.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"
#include "targets.h"

/* Where the seeds other than ELF files have their code. */
#define TEXT_START 0x1000
#define ADDRESSES_PER_RANGE 24
#define MAX_RANGES 6

struct cairn_error *fuzz_open_binary(const struct fuzz_input *input, size_t size, enum cairn_image_kind kind,
				     struct cairn_binary **out)
{
	CAIRN_AUTO_CLOSE int fd = cairn_open_regular(NULL, fuzz_write_file("program", input->data, size));
	struct cairn_binary_request request = { .path = "/program", .kind = kind, .has_fd = true, .fd = fd };
	enum cairn_image_problem problem;
	return cairn_binary_open(input->search, &request, out, &problem);
}

static struct cairn_error *add_sample(const struct cairn_naming *naming, uint64_t address, uint32_t frame)
{
	*naming->reach = (struct cairn_reach){ 0 };
	if (frame == CAIRN_NONE)
		return NULL;
	struct cairn_location row = { address, naming->image, frame, CAIRN_LOCATION_HAS_ADDRESS };
	struct cairn_sample sample = { .weight = 1, .count = 1, .thread = CAIRN_NONE, .cpu = CAIRN_NO_CPU };
	uint32_t location;
	CAIRN_TRY(cairn_table_intern(&naming->profile->locations, &row, &location));
	CAIRN_TRY(cairn_stacks_push(&naming->profile->stacks, &sample.stack, location));
	return cairn_profile_add_sample(naming->profile, &sample);
}

static struct cairn_error *name_in_binary(struct fuzz_input *input, struct cairn_naming *naming)
{
	enum cairn_image_kind kind = fuzz_choose(input, 8) ? CAIRN_IMAGE_FILE : CAIRN_IMAGE_VDSO;
	CAIRN_AUTO(cairn_binary) binary = NULL;
	CAIRN_TRY(fuzz_open_binary(input, input->size, kind, &binary));
	if (!binary)
		return cairn_error_new(CAIRN_ERROR_DATA, "not an ELF file");
	CAIRN_TRY(cairn_profile_image(naming->profile, "/program", NULL, kind, &naming->image));
	uint64_t address;
	cairn_binary_mapped_address(binary, 0, 0x1000, &address);
	struct cairn_freebsd_layout layout;
	if (cairn_freebsd_layout(binary, &layout) && layout.interpreter)
		CAIRN_TRY(cairn_profile_set_fact(naming->profile, "interpreter", layout.interpreter));
	size_t ranges = 0;
	for (struct cairn_section section = { 0 }; cairn_elf_next_section(cairn_binary_file(binary), &section);) {
		if (!(section.header.sh_flags & SHF_EXECINSTR) || ++ranges > MAX_RANGES)
			continue;
		for (uint64_t i = 0; i < ADDRESSES_PER_RANGE; i++) {
			uint32_t frame;
			address = section.header.sh_addr + section.header.sh_size * i / ADDRESSES_PER_RANGE;
			CAIRN_TRY(cairn_binary_name(binary, naming, address, &frame));
			CAIRN_TRY(add_sample(naming, address, frame));
		}
		const uint8_t *md5;
		CAIRN_TRY(cairn_binary_source_checksum(binary, section.header.sh_addr, "/src/<stdin>", &md5));
	}
	return NULL;
}

static struct cairn_error *name_generated_code(struct fuzz_input *input, struct cairn_naming *naming, bool is_dump)
{
	struct cairn_search search = *input->search;
	search.debug_dirs = &search.sysroot;
	search.debug_dir_count = 1;
	fuzz_write_file(is_dump ? "jit-7.dump" : "perf-7.map", input->data, input->size);
	CAIRN_AUTO(cairn_jit) jit = NULL;
	CAIRN_TRY(cairn_jit_new(&search, &(struct cairn_jit_request){ .pid = 7 }, &jit));
	CAIRN_TRY(cairn_jit_add_dump(jit, "/jit-7.dump", fuzz_choose(input, 2)));
	CAIRN_TRY(cairn_profile_image(naming->profile, "/tmp/perf-7.map", NULL, CAIRN_IMAGE_JIT, &naming->image));
	for (uint64_t i = 0; i < ADDRESSES_PER_RANGE; i++) {
		uint32_t frame;
		bool stable;
		CAIRN_TRY(cairn_jit_name(jit, naming, TEXT_START + 24 * i, 10 * i, &frame, &stable));
		CAIRN_TRY(add_sample(naming, TEXT_START + 24 * i, frame));
	}
	return NULL;
}

static struct cairn_error *name_in_kernel(struct fuzz_input *input, struct cairn_naming *naming)
{
	struct cairn_kernel_request request = { .base_symbol = "_text",
						.base_address = TEXT_START,
						.kallsyms = (const char *)input->data,
						.kallsyms_size = input->size };
	CAIRN_AUTO(cairn_kernel) kernel = NULL;
	CAIRN_TRY(cairn_kernel_new(input->search, &request, &kernel));
	for (uint64_t i = 0; i < ADDRESSES_PER_RANGE; i++) {
		uint32_t frame;
		CAIRN_TRY(cairn_profile_image(naming->profile, i % 2 ? "[disk]" : "[kernel.kallsyms]", NULL,
					      i % 2 ? CAIRN_IMAGE_MODULE : CAIRN_IMAGE_KERNEL, &naming->image));
		CAIRN_TRY(cairn_kernel_name(kernel, naming, TEXT_START + 24 * i, TEXT_START, &frame));
		CAIRN_TRY(add_sample(naming, 24 * i, frame));
	}
	return NULL;
}

static bool starts_with(const struct fuzz_input *input, const char *magic)
{
	return input->size >= strlen(magic) && memcmp(input->data, magic, strlen(magic)) == 0;
}

struct cairn_error *fuzz_symbols(struct fuzz_input *input)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_profile_new(&profile));
	uint16_t event;
	CAIRN_TRY(cairn_profile_event(profile, "samples", "samples", CAIRN_EVENT_HAS_COUNTS, &event));
	struct cairn_reach reach = { 0 };
	struct cairn_naming naming = { .profile = profile, .reach = &reach, .inlines = fuzz_choose(input, 4) };
	naming.lines = fuzz_choose(input, 2);
	if (starts_with(input, ELFMAG)) {
		CAIRN_TRY(name_in_binary(input, &naming));
	} else if (starts_with(input, "JiTD") || starts_with(input, "DTiJ")) {
		CAIRN_TRY(name_generated_code(input, &naming, true));
	} else {
		CAIRN_TRY(name_generated_code(input, &naming, false));
		CAIRN_TRY(name_in_kernel(input, &naming));
	}
	return fuzz_choose(input, 4) ? NULL : fuzz_show(input, profile);
}
