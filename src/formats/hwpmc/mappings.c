/*
 * Placing images. A log gives only a path and one address, so the rest comes from the file's ELF headers. Where the
 * file is missing, its code is taken to reach up to the next mapping, within a limit.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "formats/hwpmc/state.h"

/* The most code that a missing file is taken to have. */
#define MAX_MODULE_MIB 64
#define MAX_IMAGE_MIB 256
/* Programs with a fixed address are linked within this range, and run-time linkers are loaded above it. */
#define LOWEST_PROGRAM 0x1000
#define PROGRAM_LIMIT 0x20000000

#define KERNEL_DIRECTORY "/boot/kernel"
#define MODULE_DIRECTORY "/boot/modules"
#define LINKER "/libexec/ld-elf.so.1"
#define LINKER_32 "/libexec/ld-elf32.so.1"

static bool is_hex(const char *text)
{
	return *text && !text[strspn(text, "0123456789abcdef")];
}

static struct cairn_error *open_file(struct cairn_hwpmc_state *state, const char *path, enum cairn_image_kind kind,
				     struct cairn_hwpmc_file *file)
{
	struct cairn_binary_request request = { .path = path, .kind = kind };
	if (kind == CAIRN_IMAGE_KERNEL && is_hex(state->log->kernel_build_id))
		request.build_id = state->log->kernel_build_id;
	*file = (struct cairn_hwpmc_file){ 0 };
	CAIRN_TRY(cairn_ingest_image(state->ingest, &request, &file->image));
	uint32_t index = cairn_map_get(&state->file_index, (uintptr_t)file->image);
	if (index != CAIRN_NONE) {
		*file = state->files.items[index];
		return NULL;
	}
	struct cairn_binary *binary;
	CAIRN_TRY(cairn_ingest_binary(state->ingest, file->image, &binary));
	file->found = binary && cairn_freebsd_layout(binary, &file->layout);
	CAIRN_TRY(cairn_vec_push(&state->files, *file));
	return cairn_map_put(&state->file_index, (uintptr_t)file->image, (uint32_t)state->files.count - 1);
}

static struct cairn_error *open_in(struct cairn_hwpmc_state *state, const char *directory, struct cairn_span name,
				   enum cairn_image_kind kind, struct cairn_hwpmc_file *file)
{
	CAIRN_SCOPED(cairn_text) path = { 0 };
	if (directory)
		cairn_text_printf(&path, cairn_ends_with(directory, "/") ? "%s" : "%s/", directory);
	cairn_text_add(&path, name.text, name.length);
	CAIRN_TRY(cairn_text_error(&path));
	return open_file(state, cairn_text_get(&path), kind, file);
}

/* Before FreeBSD 14 the kernel and its modules are logged without their directory. */
static struct cairn_error *open_kernel_file(struct cairn_hwpmc_state *state, struct cairn_span path,
					    enum cairn_image_kind kind, struct cairn_hwpmc_file *file)
{
	if (path.length && path.text[0] == '/')
		return open_in(state, NULL, path, kind, file);
	CAIRN_TRY(open_in(state, state->options->kernel_dir ?: KERNEL_DIRECTORY, path, kind, file));
	if (file->found || kind == CAIRN_IMAGE_KERNEL)
		return NULL;
	struct cairn_hwpmc_file other;
	CAIRN_TRY(open_in(state, MODULE_DIRECTORY, path, kind, &other));
	*file = other.found ? other : *file;
	return NULL;
}

/* Map a file that was found, whose addresses were moved by @bias. */
static struct cairn_error *map_found(struct cairn_hwpmc_state *state, int32_t pid, const struct cairn_hwpmc_file *file,
				     uint64_t bias)
{
	const struct cairn_freebsd_layout *layout = &file->layout;
	struct cairn_map_event map = {
		.time = state->time,
		.pid = pid,
		.start = layout->code_start + bias,
		.end = layout->code_end + bias,
		.image = file->image,
		.offset = layout->code_offset,
		.has_address = true,
		.address = layout->code_start,
	};
	return cairn_ingest_map(state->ingest, &map);
}

static struct cairn_map_event missing_at(const struct cairn_hwpmc_state *state, int32_t pid,
					 const struct cairn_hwpmc_file *file, uint64_t start, uint64_t most_mib)
{
	return (struct cairn_map_event){
		.time = state->time,
		.pid = pid,
		.start = start,
		.end = start + CAIRN_MIN(most_mib << 20, UINT64_MAX - start),
		.end_is_guess = true,
		.image = file->image,
	};
}

/* Map a file whose address 0 is at @base. */
static struct cairn_error *map_at_base(struct cairn_hwpmc_state *state, int32_t pid,
				       const struct cairn_hwpmc_file *file, uint64_t base)
{
	if (file->found)
		return map_found(state, pid, file, file->layout.is_fixed ? 0 : base);
	struct cairn_map_event map = missing_at(state, pid, file, base, MAX_IMAGE_MIB);
	map.has_address = true;
	if (!base) {
		map.start = map.address = LOWEST_PROGRAM;
		map.end = PROGRAM_LIMIT;
	}
	return cairn_ingest_map(state->ingest, &map);
}

static struct cairn_error *warn_of_misfit(struct cairn_hwpmc_state *state, struct cairn_span path)
{
	return cairn_profile_warn(state->profile,
				  "the copy of %.*s does not fit the addresses in the log, so its names may be wrong: "
				  "pass --sysroot with the very files that ran",
				  (int)path.length, path.text);
}

/* Newer kernels log the page size, which decides where a file's executable mapping begins. */
static struct cairn_error *note_page_size(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *record,
					  uint64_t *page_size)
{
	unsigned shift = record->flags & 0xff;
	*page_size = CAIRN_FREEBSD_PAGE_SIZE;
	if (state->log->layout != CAIRN_HWPMC_V10 || shift <= 12 || shift > 16)
		return NULL;
	*page_size = UINT64_C(1) << shift;
	char text[sizeof("65536")];
	snprintf(text, sizeof(text), "%" PRIu64, *page_size);
	return cairn_profile_set_fact(state->profile, CAIRN_FACT_PAGE_SIZE, text);
}

struct cairn_error *cairn_hwpmc_map_in(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *record)
{
	struct cairn_span path = record->text;
	enum cairn_image_kind kind = CAIRN_IMAGE_FILE;
	struct cairn_hwpmc_file file;
	if (record->pid == CAIRN_KERNEL_PID) {
		bool is_module =
			state->has_kernel || (path.length > 3 && !memcmp(path.text + path.length - 3, ".ko", 3));
		kind = is_module ? CAIRN_IMAGE_MODULE : CAIRN_IMAGE_KERNEL;
		state->has_kernel |= !is_module;
		CAIRN_TRY(open_kernel_file(state, path, kind, &file));
	} else {
		CAIRN_TRY(open_in(state, NULL, path, kind, &file));
	}
	uint64_t page_size, address;
	CAIRN_TRY(note_page_size(state, record, &page_size));
	if (!file.found) {
		struct cairn_map_event map = missing_at(state, record->pid, &file, record->first,
							kind == CAIRN_IMAGE_MODULE ? MAX_MODULE_MIB : MAX_IMAGE_MIB);
		return cairn_ingest_map(state->ingest, &map);
	}
	if (!cairn_freebsd_mapped_address(&file.layout, kind, record->first, page_size, &address))
		CAIRN_TRY(warn_of_misfit(state, path));
	return map_found(state, record->pid, &file, record->first - address);
}

/* A missing program cannot name its linker, so that is the usual one for the address where it was put. */
static struct cairn_error *open_linker(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_file *program,
				       uint64_t address, struct cairn_hwpmc_file *linker)
{
	bool is_32_on_64 = state->log->width == 8 && address <= UINT32_MAX && state->log->cpu_type < 0x100;
	const char *usual = is_32_on_64 ? LINKER_32 : LINKER;
	const char *path = program->found ? program->layout.interpreter : usual;
	// A 64-bit kernel gives 32-bit programs its own linker for them in place of the one that they name.
	if (program->found && is_32_on_64 && !program->layout.is_64_bit && strcmp(path, LINKER) == 0)
		path = LINKER_32;
	return open_file(state, path, CAIRN_IMAGE_FILE, linker);
}

/* Map the file that holds the first instruction executed. */
static struct cairn_error *map_by_entry(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *exec,
					const struct cairn_hwpmc_file *file, struct cairn_span path)
{
	if (!file->found) {
		// A linker's code begins with its entry point.
		uint64_t start = exec->first - exec->first % CAIRN_FREEBSD_PAGE_SIZE;
		struct cairn_map_event map = missing_at(state, exec->pid, file, start, MAX_IMAGE_MIB);
		return cairn_ingest_map(state->ingest, &map);
	}
	uint64_t bias = exec->first - file->layout.entry;
	if (file->layout.is_fixed ? bias : bias % CAIRN_FREEBSD_PAGE_SIZE)
		CAIRN_TRY(warn_of_misfit(state, path));
	return map_at_base(state, exec->pid, file, bias);
}

/* Before FreeBSD 14 an exec gives only the entry point, which is the linker's if there is one. */
static struct cairn_error *map_old_program(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *exec,
					   const struct cairn_hwpmc_file *program)
{
	if (program->found && !program->layout.interpreter)
		return map_by_entry(state, exec, program, exec->text);
	if (!program->found || program->layout.is_fixed)
		CAIRN_TRY(map_at_base(state, exec->pid, program, 0));
	else
		CAIRN_TRY(cairn_profile_warn(
			state->profile,
			"this log version does not say where %.*s was loaded, so its own code is " CAIRN_UNKNOWN
			": start it before the recording, or link it with -no-pie",
			(int)exec->text.length, exec->text.text));
	if (!program->found && exec->first < PROGRAM_LIMIT)
		return NULL;
	struct cairn_hwpmc_file linker;
	CAIRN_TRY(open_linker(state, program, exec->first, &linker));
	return map_by_entry(state, exec, &linker, (struct cairn_span){ "the run-time linker", 19 });
}

struct cairn_error *cairn_hwpmc_map_program(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *exec)
{
	struct cairn_hwpmc_file program, linker;
	CAIRN_TRY(open_in(state, NULL, exec->text, CAIRN_IMAGE_FILE, &program));
	++*(program.found ? &state->execs_found : &state->execs_missing);
	if (state->log->layout != CAIRN_HWPMC_V10)
		return map_old_program(state, exec, &program);

	uint64_t linker_base = exec->first, program_base = exec->second;
	if (program.found && program.layout.is_fixed != !program_base)
		CAIRN_TRY(warn_of_misfit(state, exec->text));
	CAIRN_TRY(map_at_base(state, exec->pid, &program, program_base));
	if (!linker_base || linker_base == program_base || (program.found && !program.layout.interpreter))
		return NULL;
	CAIRN_TRY(open_linker(state, &program, linker_base, &linker));
	return map_at_base(state, exec->pid, &linker, linker_base);
}

struct cairn_error *cairn_hwpmc_explain_image(struct cairn_hwpmc_state *state, uint32_t image)
{
	struct cairn_profile *profile = state->profile;
	struct cairn_image *row = &profile->images.items[image];
	if (row->problem == CAIRN_IMAGE_FINE || row->problem == CAIRN_IMAGE_NO_SYMBOLS)
		return NULL;
	CAIRN_TRY(cairn_profile_string(profile, "pass --sysroot with a copy of the FreeBSD machine's files",
				       &row->remedy));
	return cairn_profile_warn(profile,
				  "the log gives no sizes, so each missing file is taken to reach the next mapping, "
				  "and stray addresses may count as its code: pass --sysroot");
}
