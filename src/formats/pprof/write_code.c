#include "formats/pprof/code.h"

/*
 * One of pprof's mappings. Our locations are shared by all processes, so each part of an image is written once,
 * at the place where it was first seen.
 */
struct region {
	uint64_t size, offset, address; // as in struct cairn_mapping
	uint32_t image;
	uint32_t reserved; // 0; the fields so far identify the region
	uint64_t start;
	uint32_t next; // of the same image, or CAIRN_NONE
	uint32_t location_count;
	bool has_files, has_lines, has_inlines;
};

/* pprof gives a frame the file of its function, so a function with code from two files is written twice. */
struct function_in_file {
	uint32_t function, file;
};

struct code_writer {
	struct cairn_pprof_stream *stream;
	const struct cairn_profile *profile;
	CAIRN_TABLE(struct region) regions; // the pprof id of each row here is its own plus one
	CAIRN_TABLE(struct function_in_file) functions; // likewise
	cairn_ids image_regions; // the first of each image
	CAIRN_VEC(CairnPprof__Line) lines;
	CAIRN_VEC(CairnPprof__Line *) line_pointers;
};

static void code_writer_clear(struct code_writer *writer)
{
	cairn_table_clear(&writer->regions);
	cairn_table_clear(&writer->functions);
	cairn_vec_clear(&writer->image_regions);
	cairn_vec_clear(&writer->lines);
	cairn_vec_clear(&writer->line_pointers);
}

static struct cairn_error *put_string(struct code_writer *writer, uint32_t string, int64_t *index)
{
	return cairn_pprof_put_string(writer->stream, cairn_profile_text(writer->profile, string), index);
}

static struct cairn_error *add_region(struct code_writer *writer, struct region region, uint32_t *id)
{
	uint32_t *first = &writer->image_regions.items[region.image];
	size_t known = writer->regions.count;
	region.next = *first;
	CAIRN_TRY(cairn_table_intern_by(&writer->regions, &region, offsetof(struct region, start), id));
	if (*id == known)
		*first = *id;
	return NULL;
}

static struct cairn_error *collect_regions(struct code_writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	CAIRN_TRY(cairn_vec_resize(&writer->image_regions, profile->images.count, 0xff));
	CAIRN_VEC_EACH(mapping, &profile->mappings) {
		struct region region = { mapping->end - mapping->start, mapping->offset, mapping->address,
					 mapping->image, .start = mapping->start };
		uint32_t id;
		CAIRN_TRY(add_region(writer, region, &id));
	}
	return NULL;
}

/* Set the mapping and run-time address of @message. */
static struct cairn_error *place(struct code_writer *writer, const struct cairn_location *location,
				 CairnPprof__Location *message)
{
	bool has_address = location->flags & CAIRN_LOCATION_HAS_ADDRESS,
	     is_offset = location->flags & CAIRN_LOCATION_OFFSET;
	message->address = has_address ? location->address - !!(location->flags & CAIRN_LOCATION_RETURN) : 0;
	if (location->image == CAIRN_NONE)
		return NULL;
	uint32_t id = writer->image_regions.items[location->image];
	for (; id != CAIRN_NONE && has_address; id = writer->regions.items[id].next) {
		const struct region *region = &writer->regions.items[id];
		uint64_t inside = message->address - (is_offset ? region->offset : region->address);
		if (inside < region->size) {
			message->address = region->start + inside;
			break;
		}
	}
	// Where the mapping is unknown, one of the whole file keeps an offset, and an empty one any other address.
	if (id == CAIRN_NONE)
		CAIRN_TRY(add_region(writer, (struct region){ is_offset ? UINT64_MAX : 0, .image = location->image },
				     &id));
	message->mapping_id = id + 1;
	return NULL;
}

static struct cairn_error *write_function(struct code_writer *writer, const struct cairn_frame *frame, uint64_t *id)
{
	const struct cairn_function *function = &writer->profile->functions.items[frame->function];
	struct function_in_file key = { frame->function, frame->file ? frame->file : function->file };
	size_t known = writer->functions.count;
	uint32_t row;
	CAIRN_TRY(cairn_table_intern(&writer->functions, &key, &row));
	*id = row + 1;
	if (row < known)
		return NULL;
	CairnPprof__Function message = CAIRN_PPROF__FUNCTION__INIT;
	message.id = *id;
	message.line = key.file == function->file ? function->line : 0;
	CAIRN_TRY(put_string(writer, function->name, &message.name));
	CAIRN_TRY(put_string(writer, function->symbol, &message.symbol));
	CAIRN_TRY(put_string(writer, key.file, &message.file));
	return cairn_pprof_put_message(writer->stream, CAIRN_PPROF_FUNCTION, &message.base);
}

static struct cairn_error *write_location(struct code_writer *writer, const struct cairn_location *location,
					  uint32_t id)
{
	const struct cairn_frame *frames = writer->profile->frames.items;
	CairnPprof__Location message = CAIRN_PPROF__LOCATION__INIT;
	message.id = id;
	CAIRN_TRY(place(writer, location, &message));
	writer->lines.count = writer->line_pointers.count = 0;
	for (uint32_t at = location->frame; at != CAIRN_NONE; at = frames[at].outer) {
		CairnPprof__Line line = CAIRN_PPROF__LINE__INIT;
		line.line = frames[at].line;
		CAIRN_TRY(write_function(writer, &frames[at], &line.function_id));
		CAIRN_TRY(cairn_vec_push(&writer->lines, line));
	}
	CAIRN_VEC_EACH(line, &writer->lines)
		CAIRN_TRY(cairn_vec_push(&writer->line_pointers, line));
	message.line = writer->line_pointers.items;
	message.n_line = writer->line_pointers.count;
	if (message.mapping_id) {
		struct region *region = &writer->regions.items[message.mapping_id - 1];
		region->location_count++;
		region->has_files |= frames[location->frame].file != 0;
		region->has_lines |= frames[location->frame].line != 0;
		region->has_inlines |= message.n_line > 1;
	}
	return cairn_pprof_put_message(writer->stream, CAIRN_PPROF_LOCATION, &message.base);
}

static struct cairn_error *write_mapping(struct code_writer *writer, const struct region *region)
{
	const struct cairn_image *image = &writer->profile->images.items[region->image];
	CairnPprof__Mapping message = CAIRN_PPROF__MAPPING__INIT;
	message.id = region - writer->regions.items + 1;
	message.start = region->start;
	message.end = region->start + region->size;
	message.offset = region->offset;
	if (image->kind == CAIRN_IMAGE_KERNEL || image->kind == CAIRN_IMAGE_MODULE)
		message.start -= region->address; // readers count from the start of the text
	message.has_functions = true; // or pprof would name the addresses again, from whatever file it finds
	message.has_files = region->has_files;
	message.has_lines = region->has_lines;
	message.has_inlines = region->has_inlines;
	CAIRN_TRY(put_string(writer, image->path, &message.path));
	CAIRN_TRY(put_string(writer, image->build_id, &message.build_id));
	return cairn_pprof_put_message(writer->stream, CAIRN_PPROF_MAPPING, &message.base);
}

/* pprof takes the first mapping for the main program. A shell that started it has fewer sampled addresses. */
static struct cairn_error *write_mappings(struct code_writer *writer)
{
	const struct region *first = NULL;
	CAIRN_VEC_EACH(region, &writer->regions) {
		const struct cairn_image *image = &writer->profile->images.items[region->image];
		const char *file = cairn_base_name(cairn_profile_text(writer->profile, image->path));
		if (image->kind == CAIRN_IMAGE_FILE && !strstr(file, ".so") &&
		    region->location_count > (first ? first->location_count : 0))
			first = region;
	}
	if (first)
		CAIRN_TRY(write_mapping(writer, first));
	CAIRN_VEC_EACH(region, &writer->regions)
		if (region->location_count && region != first)
			CAIRN_TRY(write_mapping(writer, region));
	return NULL;
}

/* Set the id of each location that some sample has in its stack to 0. */
static struct cairn_error *mark_used(const struct cairn_profile *profile, cairn_ids *ids)
{
	CAIRN_AUTO_FREE bool *reached = NULL;
	CAIRN_TRY_ALLOC(reached, profile->stacks.nodes.count);
	CAIRN_VEC_EACH(sample, &profile->samples)
		reached[sample->stack] = true;
	for (size_t node = profile->stacks.nodes.count - 1; node != CAIRN_ROOT; node--) {
		if (reached[node]) {
			reached[profile->stacks.nodes.items[node].parent] = true;
			ids->items[profile->stacks.nodes.items[node].key] = 0;
		}
	}
	return NULL;
}

struct cairn_error *cairn_pprof_write_code(struct cairn_pprof_stream *stream, const struct cairn_profile *profile,
					   cairn_ids *ids)
{
	CAIRN_SCOPED(code_writer) writer = { stream, profile };
	CAIRN_TRY(cairn_vec_resize(ids, profile->locations.count, 0xff));
	CAIRN_TRY(mark_used(profile, ids));
	CAIRN_TRY(collect_regions(&writer));
	uint32_t written = 0;
	for (size_t i = 0; i < profile->locations.count; i++) {
		if (ids->items[i] == CAIRN_NONE)
			continue;
		ids->items[i] = ++written;
		CAIRN_TRY(write_location(&writer, &profile->locations.items[i], written));
	}
	return write_mappings(&writer);
}
