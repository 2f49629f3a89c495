#include "formats/pprof/code.h"

#include <ctype.h>

#include "base/bounds.h"
#include "base/text.h"
#include "profile/names.h"
#include "symbols/binary.h"
#include "symbols/demangle.h"
#include "symbols/rename.h"

struct code_reader {
	const struct cairn_pprof_file *file;
	struct cairn_profile *profile;
	CAIRN_VEC(struct cairn_mapping) mappings; // `image` is CAIRN_NONE for one without a path
	CAIRN_VEC(struct cairn_function) functions; // without an image, which each location gives
	struct cairn_pprof_ids mapping_ids, function_ids;
};

static void code_reader_clear(struct code_reader *reader)
{
	cairn_vec_clear(&reader->mappings);
	cairn_vec_clear(&reader->functions);
	cairn_pprof_ids_clear(&reader->mapping_ids);
	cairn_pprof_ids_clear(&reader->function_ids);
}

/* Other kinds of id, such as Go's own or "unknown", cannot be compared with a file's. */
static void add_hex_build_id(struct cairn_text *hex, const char *build_id)
{
	if (build_id[strspn(build_id, "0123456789abcdefABCDEF")])
		return;
	for (const char *digit = build_id; *digit; digit++)
		cairn_text_printf(hex, "%c", tolower(*digit));
}

static struct cairn_error *read_mapping(struct code_reader *reader, const struct cairn_pprof_part *part)
{
	CAIRN_PPROF_AUTO CairnPprof__Mapping *message = NULL;
	CAIRN_TRY(cairn_pprof_unpack(reader->file, part, &cairn_pprof__mapping__descriptor, &message));
	const char *path, *build_id;
	CAIRN_TRY(cairn_pprof_text(reader->file, part, message->path, &path));
	CAIRN_TRY(cairn_pprof_text(reader->file, part, message->build_id, &build_id));
	CAIRN_SCOPED(cairn_text) hex = { 0 };
	add_hex_build_id(&hex, build_id);
	CAIRN_TRY(cairn_text_error(&hex));

	enum cairn_image_kind kind =
		strcmp(path, "jit") == 0 ? CAIRN_IMAGE_JIT : cairn_image_kind_of(cairn_span_of(path));
	struct cairn_mapping mapping = {
		.start = message->start,
		.end = CAIRN_MAX(message->start, message->end),
		.offset = message->offset,
		.process = CAIRN_NONE,
		.image = CAIRN_NONE,
	};
	if (kind != CAIRN_IMAGE_KERNEL && kind != CAIRN_IMAGE_MODULE)
		mapping.address = kind == CAIRN_IMAGE_JIT ? mapping.start : mapping.offset;
	if (*path || hex.bytes.count)
		CAIRN_TRY(cairn_profile_image(reader->profile, path, cairn_text_get(&hex), kind, &mapping.image));
	CAIRN_TRY(cairn_pprof_ids_put(&reader->mapping_ids, part, message->id, reader->mappings.count));
	return cairn_vec_push(&reader->mappings, mapping);
}

static uint32_t line_number(int64_t line)
{
	return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static struct cairn_error *read_function(struct code_reader *reader, const struct cairn_pprof_part *part)
{
	CAIRN_PPROF_AUTO CairnPprof__Function *message = NULL;
	CAIRN_TRY(cairn_pprof_unpack(reader->file, part, &cairn_pprof__function__descriptor, &message));
	const char *name, *symbol, *file;
	CAIRN_TRY(cairn_pprof_text(reader->file, part, message->name, &name));
	CAIRN_TRY(cairn_pprof_text(reader->file, part, message->symbol, &symbol));
	CAIRN_TRY(cairn_pprof_text(reader->file, part, message->file, &file));
	struct cairn_function function = { .line = line_number(message->line) };
	CAIRN_TRY(cairn_profile_string(reader->profile, *symbol ? symbol : name, &function.symbol));
	CAIRN_TRY(cairn_profile_string(reader->profile, name, &function.name));
	CAIRN_TRY(cairn_profile_string(reader->profile, file, &function.file));
	if (function.name == function.symbol)
		function.name = 0; // it may still be mangled
	CAIRN_TRY(cairn_pprof_ids_put(&reader->function_ids, part, message->id, reader->functions.count));
	return cairn_vec_push(&reader->functions, function);
}

/* pprof has no flags, so the stand-ins that cairn wrote are known by their names. */
static uint32_t function_flags(const struct cairn_profile *profile, const char *name, uint32_t image)
{
	if (cairn_marker_named(cairn_span_of(name)))
		return CAIRN_FUNCTION_MARKER;
	if (strcmp(name, CAIRN_UNKNOWN) == 0)
		return CAIRN_FUNCTION_UNNAMED;
	if (image == CAIRN_NONE)
		return 0;
	const char *file = cairn_base_name(cairn_profile_text(profile, profile->images.items[image].path));
	bool bracketed = name[0] == '[' && file[0] != '[';
	if (!cairn_starts_with(name + bracketed, file))
		return 0;
	const char *rest = name + bracketed + strlen(file);
	bool is_whole_image = bracketed ? strcmp(rest, "]") == 0 : file[0] == '[' && !*rest;
	return is_whole_image || cairn_starts_with(rest, "+0x") ? CAIRN_FUNCTION_UNNAMED : 0;
}

/* Put @line inside the chain that `location->frame` has so far. */
static struct cairn_error *add_line(struct code_reader *reader, const struct cairn_pprof_part *part,
				    const CairnPprof__Line *line, struct cairn_location *location)
{
	struct cairn_profile *profile = reader->profile;
	uint32_t index = cairn_pprof_ids_get(&reader->function_ids, line->function_id);
	if (index == CAIRN_NONE)
		return line->function_id ? cairn_pprof_missing(reader->file, part, "function", line->function_id)
					 : NULL;
	struct cairn_function function = reader->functions.items[index];
	if (!function.symbol)
		return NULL;
	function.image = location->image;
	function.flags = function_flags(profile, cairn_profile_text(profile, function.symbol), function.image);
	struct cairn_frame frame = { .file = function.file, .line = line_number(line->line), .outer = location->frame };
	CAIRN_TRY(cairn_add_function(profile, &function, &frame.function));
	return cairn_table_intern(&profile->frames, &frame, &location->frame);
}

/* An address outside its mapping, as in the empty one that Go writes where it knows none, is kept as it is. */
static struct cairn_error *place(struct code_reader *reader, const struct cairn_mapping *mapping,
				 struct cairn_location *location)
{
	location->image = mapping->image;
	if (mapping->image == CAIRN_NONE || !location->flags ||
	    location->address - mapping->start >= mapping->end - mapping->start)
		return NULL;
	location->address += mapping->address - mapping->start;
	enum cairn_image_kind kind = reader->profile->images.items[mapping->image].kind;
	if (kind == CAIRN_IMAGE_FILE || kind == CAIRN_IMAGE_VDSO)
		location->flags |= CAIRN_LOCATION_OFFSET;
	uint32_t id;
	return cairn_table_intern(&reader->profile->mappings, mapping, &id);
}

static struct cairn_error *read_location(struct code_reader *reader, const struct cairn_pprof_part *part,
					 struct cairn_pprof_ids *ids)
{
	struct cairn_profile *profile = reader->profile;
	CAIRN_PPROF_AUTO CairnPprof__Location *message = NULL;
	CAIRN_TRY(cairn_pprof_unpack(reader->file, part, &cairn_pprof__location__descriptor, &message));
	if (message->n_line > CAIRN_MAX_INLINE_DEPTH)
		return cairn_error_at(part->offset, "more than %d inlined calls at one address",
				      CAIRN_MAX_INLINE_DEPTH);
	struct cairn_location location = {
		.address = message->address,
		.image = CAIRN_NONE,
		.frame = CAIRN_NONE,
		.flags = message->address ? CAIRN_LOCATION_HAS_ADDRESS : 0,
	};
	// Like pprof itself, take a mapping that is not there for none.
	uint32_t mapping = cairn_pprof_ids_get(&reader->mapping_ids, message->mapping_id);
	if (mapping != CAIRN_NONE)
		CAIRN_TRY(place(reader, &reader->mappings.items[mapping], &location));
	for (size_t i = message->n_line; i--;)
		CAIRN_TRY(add_line(reader, part, message->line[i], &location));
	if (location.frame == CAIRN_NONE)
		CAIRN_TRY(cairn_profile_unnamed_frame(profile, location.image, &location.frame));
	uint32_t function = profile->frames.items[location.frame].function;
	if (location.image != CAIRN_NONE && (profile->functions.items[function].flags & CAIRN_FUNCTION_UNNAMED))
		profile->images.items[location.image].problem = CAIRN_IMAGE_NO_SYMBOLS;

	uint32_t id;
	struct cairn_sample sample = { .stack = CAIRN_ROOT, .thread = CAIRN_NONE };
	CAIRN_TRY(cairn_table_intern(&profile->locations, &location, &id));
	CAIRN_TRY(cairn_stacks_push(&profile->stacks, &sample.stack, id));
	CAIRN_TRY(cairn_pprof_ids_put(ids, part, message->id, profile->samples.count));
	return cairn_profile_add_sample(profile, &sample);
}

/* Tell a stripped file from one that is missing or was rebuilt, since each has its own fix. */
static struct cairn_error *diagnose_images(struct cairn_profile *profile, const struct cairn_search *search)
{
	CAIRN_VEC_EACH(image, &profile->images) {
		if (image->problem == CAIRN_IMAGE_FINE || image->kind != CAIRN_IMAGE_FILE)
			continue;
		struct cairn_binary_request request = {
			.path = cairn_profile_text(profile, image->path),
			.build_id = cairn_profile_text(profile, image->build_id),
			.recorded_unix_ns = profile->start_unix_ns ? profile->start_unix_ns : 1,
		};
		CAIRN_AUTO(cairn_binary) binary = NULL;
		enum cairn_image_problem problem;
		CAIRN_TRY(cairn_binary_open(search, &request, &binary, &problem));
		if (!binary)
			image->problem = problem;
	}
	return NULL;
}

struct cairn_error *cairn_pprof_read_code(const struct cairn_pprof_file *file, const struct cairn_search *search,
					  struct cairn_profile *profile, struct cairn_pprof_ids *ids)
{
	CAIRN_SCOPED(code_reader) reader = { file, profile };
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_MAPPING])
		CAIRN_TRY(read_mapping(&reader, part));
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_FUNCTION])
		CAIRN_TRY(read_function(&reader, part));
	CAIRN_VEC_EACH(part, &file->parts[CAIRN_PPROF_LOCATION])
		CAIRN_TRY(read_location(&reader, part, ids));
	CAIRN_TRY(cairn_name_unnamed(profile, search, CAIRN_RENAME_ALL));
	return diagnose_images(profile, search);
}
