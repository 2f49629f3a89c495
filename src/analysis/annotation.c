#include "analysis/annotation.h"

#include <sys/stat.h>

#include "base/file.h"
#include "symbols/checksum.h"

/* A line of the function. The one with no file stands for all code without a line. */
struct place {
	uint32_t file, line;
	uint64_t address; // of some code there
	struct cairn_tally cost;
};
typedef CAIRN_VEC(struct place) place_list;

struct cairn_error *cairn_annotation_occurrences(const struct cairn_annotation *annotation,
						 cairn_occurrences *occurrences)
{
	const struct cairn_display *display = annotation->selection->display;
	for (uint32_t location = 0; location < display->profile->locations.count; location++)
		for (uint32_t at = display->first_frame[location]; at < display->first_frame[location + 1]; at++)
			if (display->frames.items[at].function == annotation->function)
				CAIRN_TRY(cairn_vec_push(occurrences, (struct cairn_occurrence){ at, location }));
	return NULL;
}

/* The latest moment at which the code can have been compiled, or 0. */
static int64_t build_time(const struct cairn_annotation *annotation)
{
	int64_t recorded = annotation->selection->profile->start_unix_ns, built;
	const struct cairn_elf *file = annotation->code.binary ? cairn_binary_file(annotation->code.binary) : NULL;
	CAIRN_AUTO_CLOSE int fd = file && file->path ? cairn_open_regular(file->root, file->path) : -1;
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 ||
	    __builtin_mul_overflow(status.st_mtim.tv_sec, CAIRN_NS_PER_SECOND, &built) ||
	    __builtin_add_overflow(built, status.st_mtim.tv_nsec, &built))
		return recorded;
	return recorded ? CAIRN_MIN(recorded, built) : built;
}

struct cairn_error *cairn_annotation_file(struct cairn_annotation *annotation, const char *path, uint64_t address,
					  uint32_t last_line, uint32_t *index)
{
	for (*index = 0; *index < annotation->files.count; ++*index)
		if (strcmp(annotation->files.items[*index].source.path, path) == 0)
			return NULL;
	struct cairn_source_origin origin = { .built_unix_ns = build_time(annotation), .last_line = last_line };
	if (annotation->code.binary)
		CAIRN_TRY(cairn_binary_source_checksum(annotation->code.binary, address, path, &origin.md5));
	uint32_t kept, line;
	CAIRN_TRY(cairn_strings_intern(&annotation->strings, path, strlen(path), &kept));
	const char *home = cairn_display_file(annotation->selection->display, annotation->function, &line);
	struct cairn_annotated_file file = { .declaration = home && strcmp(home, path) == 0 ? line : 0 };
	CAIRN_TRY(cairn_vec_push(&annotation->files, file));
	return cairn_source_file_load(&cairn_vec_last(&annotation->files)->source,
				      annotation->strings.texts.items[kept], annotation->places, &origin);
}

static struct cairn_error *find_places(const struct cairn_annotation *annotation, cairn_occurrences *occurrences,
				       place_list *found)
{
	const struct cairn_display *display = annotation->selection->display;
	const struct cairn_profile *profile = display->profile;
	CAIRN_SCOPED(cairn_map) index = { 0 };
	CAIRN_VEC_EACH(occurrence, occurrences) {
		const struct cairn_frame *frame =
			&profile->frames.items[display->frames.items[occurrence->frame].frame];
		struct place place = { 0 };
		if (frame->file && frame->line)
			place = (struct place){ frame->file, frame->line,
						cairn_location_pc(&profile->locations.items[occurrence->location]) };
		occurrence->key = cairn_map_get(&index, cairn_pair(place.file, place.line));
		if (occurrence->key != CAIRN_NONE)
			continue;
		occurrence->key = (uint32_t)found->count;
		CAIRN_TRY(cairn_map_put(&index, cairn_pair(place.file, place.line), occurrence->key));
		CAIRN_TRY(cairn_vec_push(found, place));
	}
	CAIRN_AUTO_FREE struct cairn_tally *tallies = NULL;
	CAIRN_TRY(cairn_annotation_tally(annotation, occurrences, found->count, &tallies));
	for (size_t i = 0; i < found->count; i++)
		found->items[i].cost = tallies[i];
	return NULL;
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	return CAIRN_COMPARE(cairn_pair(a->file, a->line), cairn_pair(b->file, b->line));
}

/* Add the @count places of one file. */
static struct cairn_error *add_lines(struct cairn_annotation *annotation, const struct place *first, size_t count)
{
	uint32_t index = CAIRN_NONE;
	for (const struct place *place = first; place < first + count; place++) {
		if (cairn_tally_is_zero(&place->cost))
			continue;
		if (index == CAIRN_NONE)
			CAIRN_TRY(cairn_annotation_file(
				annotation, cairn_profile_text(annotation->selection->profile, place->file),
				place->address + annotation->code.origin, first[count - 1].line, &index));
		CAIRN_TRY(cairn_vec_push(&annotation->files.items[index].lines,
					 (struct cairn_line_cost){ place->line, place->cost }));
		annotation->line_count++;
	}
	return NULL;
}

static int compare_files(const void *left, const void *right)
{
	const struct cairn_annotated_file *a = left, *b = right;
	int order = CAIRN_COMPARE(b->declaration, a->declaration);
	return order ? order : strcmp(a->source.path, b->source.path);
}

struct cairn_error *cairn_annotation_init(struct cairn_annotation *annotation, const struct cairn_selection *selection,
					  uint32_t function, const struct cairn_places *places)
{
	*annotation = (struct cairn_annotation){ selection, places, function };
	CAIRN_TRY(cairn_code_open(&annotation->code, selection->profile,
				  selection->display->functions.items[function].image, &places->search));
	CAIRN_AUTO_VEC cairn_occurrences occurrences = { 0 };
	CAIRN_AUTO_FREE struct cairn_tally *whole = NULL;
	CAIRN_TRY(cairn_annotation_occurrences(annotation, &occurrences));
	CAIRN_TRY(cairn_annotation_gather(annotation, &occurrences));
	CAIRN_TRY(cairn_annotation_tally(annotation, &occurrences, 1, &whole));
	annotation->cost = whole[0];

	CAIRN_AUTO_VEC place_list found = { 0 };
	CAIRN_TRY(find_places(annotation, &occurrences, &found));
	cairn_vec_sort(&found, compare_places);
	for (size_t first = 0, next = 0; first < found.count; first = next) {
		while (next < found.count && found.items[next].file == found.items[first].file)
			next++;
		if (found.items[first].file)
			CAIRN_TRY(add_lines(annotation, found.items + first, next - first));
		else
			annotation->unplaced = found.items[first].cost;
	}
	cairn_vec_sort(&annotation->files, compare_files);
	return NULL;
}

void cairn_annotation_clear(struct cairn_annotation *annotation)
{
	CAIRN_VEC_EACH(file, &annotation->files) {
		cairn_source_file_clear(&file->source);
		cairn_vec_clear(&file->lines);
	}
	cairn_vec_clear(&annotation->files);
	cairn_vec_clear(&annotation->instructions);
	cairn_vec_clear(&annotation->calls);
	cairn_code_clear(&annotation->code);
	cairn_strings_clear(&annotation->strings);
}
