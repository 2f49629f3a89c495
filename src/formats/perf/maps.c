/* Mapping records, and the build ids of the files that they name. */
#include <stdio.h>

#include "formats/perf/decoder.h"
#include "profile/names.h"
#include "symbols/jit.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define PROT_EXECUTE 4

/* perf writes zeros where it knows no build id. */
static struct cairn_perf_build_id known_build_id(const uint8_t *id, size_t size)
{
	char hex[CAIRN_BUILD_ID_SIZE];
	cairn_build_id_format(id, CAIRN_MIN(size, CAIRN_PERF_BUILD_ID_SIZE), hex);
	struct cairn_perf_build_id result = { "" };
	if (hex[strspn(hex, "0")])
		memcpy(result.hex, hex, strlen(hex));
	return result;
}

static bool is_module(const char *path)
{
	return (path[0] == '[' && !cairn_starts_with(path, "[kernel.")) ||
	       cairn_image_kind_of(cairn_span_of(path)) == CAIRN_IMAGE_MODULE;
}

struct cairn_error *cairn_perf_add_build_id(struct cairn_perf_decoder *decoder, struct cairn_span path, bool in_kernel,
					    const uint8_t *id, size_t size)
{
	uint32_t index;
	CAIRN_TRY(cairn_strings_intern(&decoder->build_id_paths, path.text, path.length, &index));
	CAIRN_TRY(cairn_vec_resize(&decoder->build_ids, decoder->build_id_paths.texts.count, 0));
	decoder->build_ids.items[index] = known_build_id(id, size);
	const char *name = decoder->build_id_paths.texts.items[index];
	if (in_kernel && !is_module(name) && (cairn_starts_with(name, KERNEL_NAME) || strstr(name, "vmlinu")))
		decoder->kernel_build_id = decoder->build_ids.items[index];
	return NULL;
}

struct cairn_error *cairn_perf_map_kernel(struct cairn_perf_decoder *decoder, const char *base_symbol, uint64_t base)
{
	decoder->has_kernel = true;
	struct cairn_kernel_request kernel = {
		.build_id = decoder->kernel_build_id.hex,
		.release = cairn_profile_fact(decoder->profile, CAIRN_FACT_KERNEL),
		.base_symbol = base_symbol && *base_symbol ? base_symbol : NULL,
		.base_address = base,
		.running = decoder->options.live,
		.kallsyms = decoder->kallsyms.text,
		.kallsyms_size = decoder->kallsyms.length,
	};
	CAIRN_TRY(cairn_ingest_linux_kernel(decoder->ingest, &kernel));
	struct cairn_binary_request image = { .path = KERNEL_NAME,
					      .build_id = kernel.build_id,
					      .kind = CAIRN_IMAGE_KERNEL };
	// It reaches to the top, because kallsyms also names BPF programs and trampolines, which have no mapping.
	struct cairn_map_event map = {
		.pid = CAIRN_KERNEL_PID, .start = base, .end = UINT64_MAX, .offset = base, .has_address = true
	};
	CAIRN_TRY(cairn_ingest_image(decoder->ingest, &image, &map.image));
	return cairn_ingest_map(decoder->ingest, &map);
}

static struct cairn_error *map_in_kernel(struct cairn_perf_decoder *decoder, struct cairn_map_event *map,
					 struct cairn_binary_request *request)
{
	if (cairn_starts_with(request->path, KERNEL_NAME) || (!decoder->has_kernel && !is_module(request->path))) {
		if (request->build_id && *request->build_id)
			snprintf(decoder->kernel_build_id.hex, sizeof(decoder->kernel_build_id.hex), "%s",
				 request->build_id);
		const char *bracket = strrchr(request->path, ']');
		CAIRN_TRY(cairn_perf_map_kernel(decoder, bracket ? bracket + 1 : NULL, map->offset));
		// This record comes first, and the samples only once two rounds have been read.
		bool is_sampled =
			decoder->attrs.list.count && !(decoder->attrs.list.items[0].flags & CAIRN_PERF_EXCLUDE_KERNEL);
		return is_sampled && !decoder->options.live ? cairn_ingest_prepare_kernel(decoder->ingest) : NULL;
	}
	if (!is_module(request->path)) // an entry trampoline
		return NULL;
	if (!decoder->has_kernel)
		CAIRN_TRY(cairn_perf_map_kernel(decoder, NULL, 0));
	request->kind = CAIRN_IMAGE_MODULE;
	map->pid = CAIRN_KERNEL_PID;
	map->has_address = true;
	CAIRN_TRY(cairn_ingest_image(decoder->ingest, request, &map->image));
	return cairn_ingest_map(decoder->ingest, map);
}

static struct cairn_error *map_in_process(struct cairn_perf_decoder *decoder, struct cairn_map_event *map,
					  struct cairn_binary_request *request)
{
	enum cairn_image_kind kind = cairn_image_kind_of(cairn_span_of(request->path));
	if (*request->path && kind != CAIRN_IMAGE_JIT) {
		request->kind = kind == CAIRN_IMAGE_VDSO ? kind : CAIRN_IMAGE_FILE; // a process maps no kernel
		// Old kernels give the address as the offset of memory without a file.
		map->offset = request->path[0] == '[' ? 0 : map->offset;
		request->recorded_unix_ns = decoder->recorded_unix_ns;
		if (decoder->describe_file)
			decoder->describe_file(decoder->context, map->pid, map->start, map->end, request);
		CAIRN_TRY(cairn_ingest_image(decoder->ingest, request, &map->image));
	}
	return cairn_ingest_map(decoder->ingest, map);
}

/* A 64-bit kernel gives 32-bit processes another vDSO under the same name. Only its address tells them apart. */
static bool is_narrow_vdso(const struct cairn_perf_decoder *decoder, const char *path, uint64_t end)
{
	if (end > UINT64_C(1) << 32 || strcmp(path, "[vdso]") != 0)
		return false;
	const char *arch = cairn_profile_fact(decoder->profile, CAIRN_FACT_ARCH);
	return arch && strstr(arch, "64");
}

/* MMAP2's extra fields. Returns whether the memory is executable. */
static bool read_identity(const struct cairn_perf_record *record, struct cairn_cursor *cur,
			  struct cairn_binary_request *request, struct cairn_perf_build_id *build_id)
{
	if (record->misc & CAIRN_PERF_MISC_MMAP_BUILD_ID) {
		const uint8_t *field = cairn_cursor_take(cur, 4 + CAIRN_PERF_BUILD_ID_SIZE);
		if (field)
			*build_id = known_build_id(field + 4, field[0]);
	} else {
		request->device = cairn_cursor_u64(cur);
		request->inode = cairn_cursor_u64(cur);
		request->inode_generation = cairn_cursor_u64(cur);
	}
	uint32_t protection = cairn_cursor_u32(cur);
	cairn_cursor_u32(cur); // flags
	return !protection || (protection & PROT_EXECUTE); // perf gives 0 for some that it makes up
}

struct cairn_error *cairn_perf_apply_map(struct cairn_perf_decoder *decoder, const struct cairn_perf_record *record,
					 uint64_t time)
{
	struct cairn_cursor cur = record->body;
	struct cairn_map_event map = { .time = time };
	map.pid = (int32_t)cairn_cursor_u32(&cur);
	cairn_cursor_u32(&cur); // tid
	map.start = cairn_cursor_u64(&cur);
	if (__builtin_add_overflow(map.start, cairn_cursor_u64(&cur), &map.end))
		map.end = UINT64_MAX;
	map.offset = cairn_cursor_u64(&cur);

	struct cairn_binary_request request = { 0 };
	struct cairn_perf_build_id build_id = { "" };
	bool is_code = record->type != CAIRN_PERF_MMAP2 || read_identity(record, &cur, &request, &build_id);
	struct cairn_span name = cairn_cursor_text(&cur, cairn_cursor_left(&cur));
	if (cur.overrun)
		return cairn_perf_too_short(record);
	CAIRN_AUTO_FREE char *path = strndup(name.text, name.length);
	if (!path)
		return cairn_error_no_memory();
	request.path = is_narrow_vdso(decoder, path, map.end) ? CAIRN_VDSO32_PATH : path;
	uint32_t known = cairn_strings_find(&decoder->build_id_paths, request.path);
	request.build_id = build_id.hex[0] || known == CAIRN_NONE ? build_id.hex : decoder->build_ids.items[known].hex;

	unsigned mode = record->misc & CAIRN_PERF_MODE_MASK;
	if (mode == CAIRN_PERF_MODE_KERNEL)
		return map_in_kernel(decoder, &map, &request);
	if (mode > CAIRN_PERF_MODE_USER || map.pid == CAIRN_KERNEL_PID) // a guest's
		return NULL;
	if (cairn_is_jitdump_path(path))
		return cairn_ingest_jitdump(decoder->ingest, time, map.pid, path);
	if (!is_code || (record->misc & CAIRN_PERF_MISC_MMAP_DATA))
		return NULL;
	return map_in_process(decoder, &map, &request);
}
