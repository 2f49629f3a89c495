#include "views/gprof.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "analysis/calls.h"
#include "analysis/code.h"
#include "analysis/remarks.h"
#include "base/file.h"
#include "symbols/elf_file.h"
#include "symbols/freebsd.h"
#include "views/labels.h"

#define GMON_VERSION 0x00051879
#define HEADER_FIELDS_SIZE 24 // after its two addresses
#define CODE_PER_CELL 4
#define MIN_HOLE_CELLS 4096
#define MAX_CODE_SIZE (UINT64_C(1) << 29) // so that the file's size fits its field, with wide cells too

/* Samples that landed at `from`, or with a `to`, that were in a call from there. */
struct entry {
	uint32_t image, event;
	uint64_t from, to;
	int64_t weight;
	uint64_t samples;
};

struct writer {
	const struct cairn_export *export;
	const struct cairn_profile *profile;
	CAIRN_VEC(struct entry) entries; // by image, event and address
	struct cairn_cost *totals; // of each event
	struct cairn_strings event_labels, image_labels; // with the ids of their rows
	struct cairn_text text, map;
	bool left_out; // some sample was
	size_t file_count;
};

/* What the files of one image share. */
struct layout {
	uint64_t origin; // from the profile's addresses to the binary's
	uint64_t start, end; // in the profile's terms
	size_t word_size;
	bool big_endian;
};

static void writer_clear(struct writer *writer)
{
	cairn_vec_clear(&writer->entries);
	free(writer->totals);
	cairn_strings_clear(&writer->event_labels);
	cairn_strings_clear(&writer->image_labels);
	cairn_text_clear(&writer->text);
	cairn_text_clear(&writer->map);
}

static struct cairn_error *add_site(struct writer *writer, const struct cairn_site *site)
{
	const struct cairn_profile *profile = writer->profile;
	const struct cairn_location *location =
		site->location == CAIRN_NONE ? NULL : &profile->locations.items[site->location];
	bool is_leaf = site->callee == CAIRN_NONE;
	if (is_leaf)
		cairn_cost_add(&writer->totals[site->event], site->cost);
	if (!location || !cairn_location_is_placed(location) || location->image == CAIRN_NONE ||
	    profile->images.items[location->image].kind == CAIRN_IMAGE_JIT) {
		writer->left_out |= is_leaf;
		return NULL;
	}
	struct cairn_cost cost = is_leaf ? site->cost : site->held;
	struct entry entry = { location->image, site->event, cairn_location_pc(location), 0, cost.weight, cost.count };
	if (!is_leaf) {
		const struct cairn_shown_function *callee =
			&writer->export->selection->display->functions.items[site->callee];
		if (site->is_inlined || callee->image != location->image || callee->flags)
			return NULL;
		entry.to = profile->functions.items[callee->function].start;
	}
	return is_leaf || entry.to ? cairn_vec_push(&writer->entries, entry) : NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = CAIRN_COMPARE(cairn_pair(a->image, a->event), cairn_pair(b->image, b->event));
	order = order ? order : CAIRN_COMPARE(a->to, b->to);
	return order ? order : CAIRN_COMPARE(a->from, b->from);
}

static struct cairn_error *collect(struct writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	CAIRN_AUTO_VEC cairn_sites sites = { 0 };
	CAIRN_TRY_ALLOC(writer->totals, profile->events.count);
	CAIRN_TRY(cairn_find_sites(writer->export->selection, &sites));
	CAIRN_VEC_EACH(site, &sites) {
		if (site->cost.weight < 0)
			return cairn_error_new(CAIRN_ERROR_DATA, "the profile has negative weights, which gprof's "
								 "format cannot hold: export it as pprof");
		CAIRN_TRY(add_site(writer, site));
	}
	cairn_vec_sort(&writer->entries, compare_entries);
	const char *label;
	CAIRN_VEC_EACH(event, &profile->events)
		CAIRN_TRY(cairn_unique_label(&writer->event_labels, cairn_profile_text(profile, event->name),
					     &cairn_file_name_rules, &label));
	CAIRN_VEC_EACH(image, &profile->images)
		CAIRN_TRY(cairn_unique_label(&writer->image_labels,
					     cairn_base_name(cairn_profile_text(profile, image->path)),
					     &cairn_file_name_rules, &label));
	return NULL;
}

/* gprof reads the file in the word size and byte order of the binary. */
static struct cairn_error *find_layout(const struct writer *writer, const struct entry *first, const struct entry *end,
				       struct layout *layout)
{
	CAIRN_SCOPED(cairn_code) code = { 0 };
	CAIRN_TRY(cairn_code_open(&code, writer->profile, first->image, writer->export->search));
	*layout = (struct layout){ code.origin, UINT64_MAX, 0, sizeof(void *), CAIRN_HOST_IS_BIG_ENDIAN };
	struct cairn_freebsd_layout file;
	if (code.binary && cairn_freebsd_layout(code.binary, &file)) {
		layout->word_size = file.is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
		layout->big_endian = cairn_binary_file(code.binary)->header.e_ident[EI_DATA] == ELFDATA2MSB;
		// A Linux kernel has code in far corners of its address space.
		if (!code.origin) {
			layout->start = file.code_start;
			layout->end = file.code_end;
		}
	}
	for (const struct entry *entry = first; entry < end; entry++) {
		layout->start = CAIRN_MIN(layout->start, entry->from);
		layout->end = CAIRN_MAX(layout->end, entry->from + (entry->from < UINT64_MAX));
	}
	layout->start -= layout->start % CODE_PER_CELL;
	return NULL;
}

static void put(FILE *out, const struct layout *layout, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		putc_unlocked((uint8_t)(value >> 8 * (layout->big_endian ? size - 1 - i : i)), out);
}

/* The entries of one image and event: first those of the histogram, then the arcs. */
struct gmon {
	const struct layout *layout;
	const struct entry *first, *arcs, *end;
	size_t cell_size;
	double unit; // the weight that a count of 1 stands for
};

/* The weight of the cell of *@entry, which is moved to the next. */
static int64_t take_cell(const struct gmon *gmon, const struct entry **entry)
{
	int64_t weight = 0;
	for (uint64_t cell = (*entry)->from / CODE_PER_CELL;
	     *entry < gmon->arcs && (*entry)->from / CODE_PER_CELL == cell; ++*entry)
		weight += (*entry)->weight;
	return weight;
}

/* A count is a sample of mean weight, or as many more as it takes for the fullest cell to fit. */
static struct cairn_error *choose_unit(const struct writer *writer, struct gmon *gmon, const char *path)
{
	struct cairn_cost total = writer->totals[gmon->first->event];
	gmon->unit = total.count && total.weight ? (double)total.weight / (double)total.count : 1;
	double fullest = 0;
	for (const struct entry *entry = gmon->first; entry < gmon->arcs;)
		fullest = fmax(fullest, (double)take_cell(gmon, &entry) / gmon->unit);
	if (gmon->cell_size > sizeof(uint16_t) || fullest <= UINT16_MAX)
		return NULL;
	double factor = ceil(fullest / UINT16_MAX);
	gmon->unit *= factor;
	return cairn_remark(writer->export->notes,
			    "a count in %s stands for %.0f samples, so that it fits 16 bits: --wide-cells (pmcstat -e) "
			    "keeps them whole",
			    path, factor);
}

static uint64_t count_of(const struct gmon *gmon, int64_t weight)
{
	return (uint64_t)round(fmin((double)weight / gmon->unit, (double)INT64_MAX));
}

static void write_gmon(FILE *out, const struct writer *writer, const struct gmon *gmon)
{
	const struct layout *layout = gmon->layout;
	uint64_t cells = (layout->end - layout->start + CODE_PER_CELL - 1) / CODE_PER_CELL;
	double period = gmon->unit * cairn_event_nanoseconds(writer->profile, gmon->first->event);
	put(out, layout, layout->word_size, layout->origin + layout->start);
	put(out, layout, layout->word_size, layout->origin + layout->start + cells * CODE_PER_CELL);
	put(out, layout, sizeof(uint32_t), 2 * layout->word_size + HEADER_FIELDS_SIZE + cells * gmon->cell_size);
	put(out, layout, sizeof(uint32_t), GMON_VERSION);
	// With the true rate, gprof's seconds are real ones.
	put(out, layout, sizeof(uint32_t), period >= 1 ? (uint64_t)round((double)CAIRN_NS_PER_SECOND / period) : 0);
	put(out, layout, sizeof(uint32_t), gmon->cell_size > sizeof(uint16_t) ? 8 * gmon->cell_size : 0);
	put(out, layout, sizeof(uint64_t), 0);
	const struct entry *entry = gmon->first;
	for (uint64_t cell = 0; cell < cells; cell++) {
		// Empty cells become a hole, or two far addresses in a tiny profile would fill a disk.
		uint64_t next = entry < gmon->arcs ? (entry->from - layout->start) / CODE_PER_CELL : cells - 1;
		if (next - cell >= MIN_HOLE_CELLS &&
		    fseeko(out, (off_t)((next - cell) * gmon->cell_size), SEEK_CUR) == 0)
			cell = next;
		bool is_hit = entry < gmon->arcs && (entry->from - layout->start) / CODE_PER_CELL == cell;
		put(out, layout, gmon->cell_size, is_hit ? count_of(gmon, take_cell(gmon, &entry)) : 0);
	}
	// gprof divides a function's time among its callers by these counts, so samples serve better than calls.
	for (entry = gmon->arcs; entry < gmon->end; entry++) {
		if (!count_of(gmon, entry->weight))
			continue;
		put(out, layout, layout->word_size, layout->origin + entry->from);
		put(out, layout, layout->word_size, layout->origin + entry->to);
		put(out, layout, layout->word_size, count_of(gmon, entry->weight));
	}
}

static struct cairn_error *make_directory(const char *path)
{
	return mkdir(path, 0777) == 0 || errno == EEXIST ? NULL
							 : cairn_error_errno(CAIRN_ERROR_WRITE, "creating %s", path);
}

static struct cairn_error *write_file(struct writer *writer, struct gmon *gmon)
{
	struct cairn_text *path = &writer->text;
	CAIRN_TRY(make_directory(writer->export->directory));
	cairn_text_truncate(path, 0);
	cairn_text_printf(path, "%s/%s", writer->export->directory,
			  writer->event_labels.texts.items[gmon->first->event]);
	CAIRN_TRY(cairn_text_error(path));
	CAIRN_TRY(make_directory(cairn_text_get(path)));
	cairn_text_printf(path, "/%s.gmon", writer->image_labels.texts.items[gmon->first->image]);
	CAIRN_TRY(cairn_text_error(path));
	CAIRN_TRY(choose_unit(writer, gmon, cairn_text_get(path)));
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, cairn_text_get(path)));
	write_gmon(output.file, writer, gmon);
	writer->file_count++;
	return cairn_output_commit(&output);
}

/* Write the files of one image, and add their samples to its line of the map. */
static struct cairn_error *write_image(struct writer *writer, const struct entry *first, const struct entry *end)
{
	struct layout layout;
	CAIRN_TRY(find_layout(writer, first, end, &layout));
	struct gmon gmon = { &layout, .end = first,
			     .cell_size = writer->export->options->wide_cells ? sizeof(uint64_t) : sizeof(uint16_t) };
	while (gmon.end < end) {
		uint64_t samples = 0;
		for (gmon.first = gmon.arcs = gmon.end; gmon.end < end && gmon.end->event == gmon.first->event;
		     gmon.end++) {
			samples += gmon.end->to ? 0 : gmon.end->samples;
			gmon.arcs += !gmon.end->to;
		}
		if (gmon.arcs == gmon.first)
			continue;
		if (layout.end - layout.start > MAX_CODE_SIZE) {
			writer->left_out = true;
			continue;
		}
		cairn_text_printf(&writer->map, " %s/%" PRIu64, writer->event_labels.texts.items[gmon.first->event],
				  samples);
		if (writer->export->directory)
			CAIRN_TRY(write_file(writer, &gmon));
	}
	return NULL;
}

struct cairn_error *cairn_write_gprof(const struct cairn_export *export, FILE *map)
{
	const struct cairn_profile *profile = export->selection->profile;
	CAIRN_SCOPED(writer) writer = { export, profile };
	CAIRN_TRY(collect(&writer));
	cairn_text_printf(&writer.map, "MAP:\n");
	for (size_t image = 0, next = 0; image < profile->images.count; image++) {
		cairn_text_printf(&writer.map, " \"");
		cairn_text_add_safe(&writer.map, cairn_profile_text(profile, profile->images.items[image].path));
		cairn_text_printf(&writer.map, "\" => \"%s.gmon\"", writer.image_labels.texts.items[image]);
		size_t first = next;
		while (next < writer.entries.count && writer.entries.items[next].image == image)
			next++;
		if (next > first)
			CAIRN_TRY(write_image(&writer, writer.entries.items + first, writer.entries.items + next));
		cairn_text_printf(&writer.map, "\n");
	}
	CAIRN_TRY(cairn_text_error(&writer.map));
	if (map)
		fputs(cairn_text_get(&writer.map), map);
	if (!export->directory || !writer.left_out)
		return NULL;
	return cairn_remark(writer.file_count ? export->notes : export->warnings,
			    "%s, for lack of an address in a known binary: the Callgrind format holds every sample",
			    writer.file_count ? "some samples are in no gmon file" : "no gmon file was written");
}

static struct cairn_error *write_export(const struct cairn_export *export)
{
	if (!export->options->map)
		return cairn_write_gprof(export, NULL);
	CAIRN_SCOPED(cairn_output) map = { 0 };
	CAIRN_TRY(cairn_output_open(&map, export->options->map));
	CAIRN_TRY(cairn_write_gprof(export, map.file));
	return cairn_output_commit(&map);
}

const struct cairn_exporter cairn_gprof_exporter = {
	.name = "gprof",
	.detail = CAIRN_DETAIL_ADDRESS,
	.all_events = true,
	.to_directory = true,
	.write = write_export,
};
