/*
 * The instructions of an annotated function. Each symbol that holds a copy of it (a host) is decoded whole, and every
 * instruction is named again, into a profile of its own, since the real one knows only the addresses that were sampled.
 */
#include <inttypes.h>

#include "analysis/annotation.h"
#include "analysis/decode.h"
#include "analysis/remarks.h"
#include "analysis/short_name.h"

/* A location in the annotated function. */
struct spot {
	uint64_t address; // in the binary's terms, inside its instruction
	uint64_t host_start;
	uint32_t host; // in the profile
	uint32_t occurrence;
};

struct lister {
	struct cairn_annotation *annotation;
	const struct cairn_display *display;
	const struct cairn_profile *profile;
	cairn_occurrences occurrences; // keys are instructions
	CAIRN_VEC(struct spot) spots; // by host and address
	struct cairn_naming naming;
	struct cairn_decoding decoding;
	struct cairn_text text;
};

static void lister_clear(struct lister *lister)
{
	cairn_vec_clear(&lister->occurrences);
	cairn_vec_clear(&lister->spots);
	cairn_profile_free(lister->naming.profile);
	cairn_decoding_clear(&lister->decoding);
	cairn_text_clear(&lister->text);
}

/* Keep the scratch text and empty it. */
static struct cairn_error *keep(struct lister *lister, const char **kept)
{
	CAIRN_TRY(cairn_keep_text(&lister->annotation->strings, &lister->text, kept));
	cairn_text_truncate(&lister->text, 0);
	return NULL;
}

static struct cairn_error *explain(struct lister *lister, const char *problem)
{
	const char *image = cairn_display_image(lister->display, lister->annotation->function);
	cairn_text_printf(&lister->text, "%s %s", image ?: "its image", problem);
	return keep(lister, &lister->annotation->no_code);
}

/* Add the name of a function that was named again, as the display would show it. */
static void add_name(struct lister *lister, uint32_t function)
{
	const struct cairn_profile *names = lister->naming.profile;
	const struct cairn_function *row = &names->functions.items[function];
	const char *name = cairn_profile_text(names, lister->display->shape.no_demangle ? row->symbol : row->name);
	if (lister->display->shape.short_names && !row->flags)
		cairn_short_name(&lister->text, name);
	else
		cairn_text_printf(&lister->text, "%s", name);
}

/* Set *@host to the function that the binary has at @address, or to NULL. It lasts until the next naming. */
static struct cairn_error *find_host(struct lister *lister, uint64_t address, const struct cairn_function **host)
{
	struct cairn_location location = { 0 };
	const struct cairn_profile *names = lister->naming.profile;
	CAIRN_TRY(cairn_binary_name(lister->annotation->code.binary, &lister->naming, address, &location.frame));
	*host = location.frame == CAIRN_NONE ? NULL : &names->functions.items[cairn_location_host(names, &location)];
	return NULL;
}

static struct cairn_error *name_target(struct lister *lister, uint64_t address, const char **name)
{
	const struct cairn_function *host;
	CAIRN_TRY(find_host(lister, address, &host));
	if (!host)
		return NULL;
	add_name(lister, (uint32_t)(host - lister->naming.profile->functions.items));
	if (address != host->start)
		cairn_text_printf(&lister->text, "+0x%" PRIx64, address - host->start);
	return keep(lister, name);
}

/* Whether a function that was named again is @own of the real profile. */
static bool is_same(const struct lister *lister, uint32_t function, uint32_t own)
{
	const struct cairn_profile *names = lister->naming.profile, *profile = lister->profile;
	const struct cairn_function *a = &names->functions.items[function], *b = &profile->functions.items[own];
	return strcmp(cairn_profile_text(names, a->name), cairn_profile_text(profile, b->name)) == 0 &&
	       strcmp(cairn_profile_text(names, a->file), cairn_profile_text(profile, b->file)) == 0;
}

static struct cairn_error *place(struct lister *lister, const struct cairn_profile *profile,
				 const struct cairn_frame *frame, struct cairn_instruction *instruction)
{
	if (!frame->file || !frame->line)
		return NULL;
	instruction->line = frame->line;
	return cairn_annotation_file(lister->annotation, cairn_profile_text(profile, frame->file), instruction->address,
				     0, &instruction->file);
}

/* Give @instruction its line if it belongs to @own, a function of the real profile, as all in its own symbol do. */
static struct cairn_error *find_line(struct lister *lister, uint32_t own, struct cairn_instruction *instruction,
				     bool *belongs)
{
	const struct cairn_profile *names = lister->naming.profile;
	uint32_t innermost;
	CAIRN_TRY(
		cairn_binary_name(lister->annotation->code.binary, &lister->naming, instruction->address, &innermost));
	for (uint32_t at = innermost; at != CAIRN_NONE; at = names->frames.items[at].outer) {
		const struct cairn_frame *frame = &names->frames.items[at];
		if (!is_same(lister, frame->function, own) && (instruction->host || frame->outer != CAIRN_NONE))
			continue;
		*belongs = true;
		if (at != innermost) {
			add_name(lister, names->frames.items[innermost].function);
			CAIRN_TRY(keep(lister, &instruction->inlined));
		}
		return place(lister, names, frame, instruction);
	}
	return NULL;
}

static const struct cairn_frame *frame_of(const struct lister *lister, const struct spot *spot)
{
	uint32_t shown = lister->occurrences.items[spot->occurrence].frame;
	return &lister->profile->frames.items[lister->display->frames.items[shown].frame];
}

static struct cairn_instruction new_instruction(const struct lister *lister, uint32_t host, uint64_t address)
{
	uint32_t shown = lister->display->of_function[host];
	return (struct cairn_instruction){
		.address = address,
		.host = shown == lister->annotation->function ? NULL : cairn_display_name(lister->display, shown),
		.file = CAIRN_NONE,
	};
}

static struct cairn_error *list_decoded(struct lister *lister, const struct spot *spot, const struct spot *end)
{
	struct cairn_annotation *annotation = lister->annotation;
	uint32_t host = spot->host, own = frame_of(lister, spot)->function;
	bool belonged = false;
	CAIRN_VEC_EACH(decoded, &lister->decoding.instructions) {
		struct cairn_instruction instruction = new_instruction(lister, host, decoded->address);
		bool is_last = decoded == cairn_vec_last(&lister->decoding.instructions), belongs = !instruction.host;
		for (; spot < end && (is_last || spot->address < decoded[1].address); spot++, belongs = true)
			lister->occurrences.items[spot->occurrence].key = (uint32_t)annotation->instructions.count;
		CAIRN_TRY(find_line(lister, own, &instruction, &belongs));
		instruction.follows_gap = !belonged;
		belonged = belongs;
		if (!belongs)
			continue;
		cairn_text_printf(&lister->text, "%s", lister->decoding.strings.texts.items[decoded->text]);
		CAIRN_TRY(keep(lister, &instruction.text));
		if (decoded->target)
			CAIRN_TRY(name_target(lister, decoded->target, &instruction.target));
		CAIRN_TRY(cairn_vec_push(&annotation->instructions, instruction));
	}
	return NULL;
}

static struct cairn_error *list_sampled(struct lister *lister, const struct spot *first, const struct spot *end)
{
	struct cairn_annotation *annotation = lister->annotation;
	for (const struct spot *spot = first; spot < end; spot++) {
		if (spot == first || spot->address != spot[-1].address) {
			struct cairn_instruction instruction = new_instruction(lister, spot->host, spot->address);
			CAIRN_TRY(place(lister, lister->profile, frame_of(lister, spot), &instruction));
			CAIRN_TRY(cairn_vec_push(&annotation->instructions, instruction));
		}
		lister->occurrences.items[spot->occurrence].key = (uint32_t)annotation->instructions.count - 1;
	}
	return NULL;
}

/* Decode the host of the spots from @first to @last, or say why not. */
static struct cairn_error *decode_host(struct lister *lister, const struct spot *first, const struct spot *last)
{
	const struct cairn_code *code = &lister->annotation->code;
	const struct cairn_function *recorded = &lister->profile->functions.items[first->host], *found;
	lister->decoding.instructions.count = 0;
	if (!code->binary)
		return explain(lister, code->problem);
	CAIRN_TRY(find_host(lister, first->address, &found));
	if (!found && !recorded->end)
		return explain(lister, "does not say where this code starts: install its debug symbols");
	// A pprof profile has no bounds, and a file without a build id has little else to be known by.
	uint64_t start = recorded->start + code->origin, end = recorded->end + code->origin;
	bool agrees = !found || (recorded->end ? found->start == start
					       : strcmp(cairn_profile_text(lister->naming.profile, found->symbol),
							cairn_profile_text(lister->profile, recorded->symbol)) == 0);
	if (found) {
		start = found->start;
		end = found->end;
	}
	if (!agrees || first->address < start || last->address >= end)
		return explain(lister, "has other code at these addresses: put the file that ran in a --debug-dir");
	struct cairn_cursor bytes = cairn_code_bytes(code, start, end);
	if (!bytes.size)
		return explain(lister, "is here only as a debug file: put the binary itself in a --debug-dir");
	CAIRN_TRY(cairn_decode(&lister->decoding, cairn_binary_file(code->binary), bytes, start));
	if (!lister->decoding.instructions.count)
		return explain(lister, "needs an objdump for its CPU: install llvm-objdump, or name one in OBJDUMP");
	return NULL;
}

static int compare_spots(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;
	int order = CAIRN_COMPARE(a->host_start, b->host_start);
	order = order ? order : CAIRN_COMPARE(a->host, b->host);
	return order ? order : CAIRN_COMPARE(a->address, b->address);
}

/* Keep the occurrences that have cost and an address, and make a spot of each. */
static struct cairn_error *find_spots(struct lister *lister)
{
	cairn_occurrences *occurrences = &lister->occurrences;
	CAIRN_TRY(cairn_annotation_occurrences(lister->annotation, occurrences));
	for (uint32_t i = 0; i < occurrences->count; i++)
		occurrences->items[i].key = i;
	CAIRN_AUTO_FREE struct cairn_tally *tallies = NULL;
	CAIRN_TRY(cairn_annotation_tally(lister->annotation, occurrences, occurrences->count, &tallies));
	CAIRN_VEC_EACH(occurrence, occurrences) {
		const struct cairn_location *location = &lister->profile->locations.items[occurrence->location];
		if (cairn_tally_is_zero(&tallies[occurrence->key]) || !(location->flags & CAIRN_LOCATION_HAS_ADDRESS))
			continue;
		uint32_t host = cairn_location_host(lister->profile, location);
		struct spot spot = { cairn_location_pc(location) + lister->annotation->code.origin,
				     lister->profile->functions.items[host].start, host,
				     (uint32_t)lister->spots.count };
		occurrences->items[spot.occurrence] = *occurrence;
		CAIRN_TRY(cairn_vec_push(&lister->spots, spot));
	}
	occurrences->count = lister->spots.count;
	cairn_vec_sort(&lister->spots, compare_spots);
	return NULL;
}

struct cairn_error *cairn_annotation_disassemble(struct cairn_annotation *annotation)
{
	if (annotation->instructions.count || annotation->no_code)
		return NULL;
	const struct cairn_display *display = annotation->selection->display;
	CAIRN_SCOPED(lister) lister = { annotation, display, display->profile,
					.naming = { .inlines = true, .lines = true } };
	CAIRN_TRY(cairn_profile_new(&lister.naming.profile));
	CAIRN_TRY(cairn_profile_image(lister.naming.profile, "", NULL, CAIRN_IMAGE_FILE, &lister.naming.image));
	CAIRN_TRY(find_spots(&lister));
	if (!lister.spots.count) {
		if (!cairn_tally_is_zero(&annotation->cost))
			annotation->no_code = "the profile has no addresses for it: record with `cairn record`";
		return NULL;
	}
	const struct spot *end = lister.spots.items + lister.spots.count;
	for (const struct spot *first = lister.spots.items, *next = first; first < end; first = next) {
		while (next < end && next->host == first->host)
			next++;
		CAIRN_TRY(decode_host(&lister, first, next - 1));
		CAIRN_TRY(lister.decoding.instructions.count ? list_decoded(&lister, first, next)
							     : list_sampled(&lister, first, next));
	}
	CAIRN_AUTO_FREE struct cairn_tally *tallies = NULL;
	CAIRN_TRY(cairn_annotation_tally(annotation, &lister.occurrences, annotation->instructions.count, &tallies));
	for (size_t i = 0; i < annotation->instructions.count; i++)
		annotation->instructions.items[i].cost = tallies[i];
	return cairn_annotation_name_targets(annotation, &lister.occurrences);
}
