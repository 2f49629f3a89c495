#include "support/process_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

static struct cairn_error *open_binary(struct test_process_map *map, struct test_mapping *mapping, uint64_t offset)
{
	struct cairn_code *code = &mapping->code;
	struct utsname machine;
	uname(&machine);
	struct cairn_binary_request request = { .path = mapping->path, .kernel_release = machine.release };
	if (strcmp(mapping->path, "[vdso]") == 0)
		request.kind = CAIRN_IMAGE_VDSO;
	enum cairn_image_problem problem;
	uint64_t address;
	CAIRN_TRY(cairn_binary_open(&map->search, &request, &mapping->binary, &problem));
	if (!mapping->binary ||
	    !cairn_binary_mapped_address(mapping->binary, offset, code->end - code->start, &address))
		return NULL;
	code->bias = code->start - address;
	return cairn_unwind_rules_new(mapping->binary, &code->rules);
}

static struct cairn_error *add_line(struct test_process_map *map, char *line)
{
	struct test_mapping mapping = { 0 };
	mapping.code.start = strtoull(line, &line, 16);
	mapping.code.end = strtoull(line + 1, &line, 16);
	if (line[3] != 'x' || test_process_map_at(map, mapping.code.start))
		return NULL;
	uint64_t offset = strtoull(line + 5, &line, 16);
	line += strcspn(line, "/[");
	mapping.path = strndup(line, strcspn(line, "\n"));
	if (!mapping.path)
		return cairn_error_no_memory();
	mapping.code.generated = !*mapping.path;
	if (!mapping.code.generated && !(map->missing && strstr(mapping.path, map->missing)))
		CAIRN_TRY(open_binary(map, &mapping, offset));
	return cairn_vec_push(&map->mappings, mapping);
}

struct cairn_error *test_process_map_read(struct test_process_map *map, const char *path)
{
	FILE *file = fopen(path, "r");
	if (!file)
		return cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s", path);
	struct cairn_error *err = NULL;
	for (char line[4096]; !err && fgets(line, sizeof(line), file);)
		err = add_line(map, line);
	fclose(file);
	return err;
}

struct test_mapping *test_process_map_at(struct test_process_map *map, uint64_t address)
{
	CAIRN_VEC_EACH(mapping, &map->mappings)
		if (address >= mapping->code.start && address < mapping->code.end)
			return mapping;
	return NULL;
}

static struct cairn_error *find_code(void *context, uint64_t address, struct cairn_code *code)
{
	struct test_mapping *mapping = test_process_map_at(context, address);
	*code = mapping ? mapping->code : (struct cairn_code){ 0 };
	return NULL;
}

struct cairn_error *test_unwind(struct test_process_map *map, const char *arch,
				const struct cairn_thread_snapshot *snapshot, cairn_words *frames, bool *complete)
{
	struct cairn_unwind_request request = {
		.cpu = cairn_unwind_cpu_find(arch),
		.snapshot = snapshot,
		.find_code = find_code,
		.context = map,
		.frame_pointer_chain = map->frame_pointer_chain.items,
		.frame_pointer_count = map->frame_pointer_chain.count,
	};
	frames->count = 0;
	CAIRN_TRY(cairn_unwind(&request, frames, complete));
	size_t kept = 0;
	CAIRN_VEC_EACH(address, frames)
		if (*address != CAIRN_CHAIN_USER)
			frames->items[kept++] = *address;
	frames->count = kept;
	return NULL;
}

void test_print_frames(struct test_process_map *map, const char *title, const uint64_t *frames, size_t count)
{
	fprintf(stderr, "%s:", title);
	for (size_t i = 0; i < count; i++) {
		const struct test_mapping *mapping = test_process_map_at(map, frames[i]);
		fprintf(stderr, " %s+%#" PRIx64, mapping ? cairn_base_name(mapping->path) : "",
			frames[i] - (mapping ? mapping->code.bias : 0));
	}
	fputc('\n', stderr);
}

void test_process_map_clear(struct test_process_map *map)
{
	CAIRN_VEC_EACH(mapping, &map->mappings) {
		cairn_unwind_rules_free(mapping->code.rules);
		cairn_binary_free(mapping->binary);
		free(mapping->path);
	}
	cairn_vec_clear(&map->mappings);
	cairn_vec_clear(&map->frame_pointer_chain);
}
