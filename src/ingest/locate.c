/* From a run-time address to a named location. Each distinct address of an image is named once. */
#include "ingest/state.h"
#include "symbols/demangle.h"

/* One address on its way to a location. */
struct spot {
	uint64_t runtime;
	bool is_return, in_kernel;
	struct cairn_ingest_image *image; // NULL if it is unmapped
	uint64_t address; // in the image's terms
	bool is_offset;
	struct cairn_reach reach;
	bool stable; // its name is the same at all times
};

static struct cairn_error *name_from_image(struct cairn_sighting *sighting, struct spot *spot, uint32_t *frame)
{
	struct cairn_ingest *ingest = sighting->ingest;
	struct cairn_ingest_image *image = spot->image;
	struct cairn_naming naming = {
		.profile = ingest->profile,
		.image = image->row,
		.inlines = !ingest->options.no_inline,
		.lines = ingest->options.detail == CAIRN_DETAIL_ADDRESS,
		.reach = &spot->reach,
	};
	uint64_t runtime = spot->runtime - spot->is_return;
	if (image->jit)
		return cairn_jit_name(image->jit, &naming, runtime, sighting->time, frame, &spot->stable);
	if (image->binary && !spot->is_offset)
		return cairn_binary_name(image->binary, &naming, spot->address - spot->is_return, frame);
	if (ingest->kernel && spot->in_kernel)
		return cairn_kernel_name(ingest->kernel, &naming, runtime, spot->runtime - spot->address, frame);
	spot->reach = (struct cairn_reach){ UINT64_MAX, UINT64_MAX };
	return NULL;
}

static struct cairn_error *name_from_source(struct cairn_sighting *sighting, const struct spot *spot, uint32_t image,
					    uint32_t *frame)
{
	const struct cairn_ingest_options *options = &sighting->ingest->options;
	struct cairn_profile *profile = sighting->ingest->profile;
	if (!options->own_name ||
	    (*frame != CAIRN_NONE &&
	     !(profile->functions.items[profile->frames.items[*frame].function].flags & CAIRN_FUNCTION_UNNAMED)))
		return NULL;
	const char *name = options->own_name(options->context, sighting->process->pid, spot->runtime, spot->in_kernel);
	if (!name || !*name)
		return NULL;
	struct cairn_function function = { .image = image };
	uint32_t id;
	CAIRN_TRY(cairn_profile_string(profile, name, &function.symbol));
	CAIRN_TRY(cairn_add_function(profile, &function, &id));
	return cairn_profile_plain_frame(profile, id, frame);
}

static struct cairn_error *make_location(struct cairn_sighting *sighting, struct spot *spot, uint32_t *location)
{
	struct cairn_profile *profile = sighting->ingest->profile;
	struct cairn_location row = { .image = spot->image ? spot->image->row : CAIRN_NONE, .frame = CAIRN_NONE };
	if (spot->image)
		CAIRN_TRY(name_from_image(sighting, spot, &row.frame));
	CAIRN_TRY(name_from_source(sighting, spot, row.image, &row.frame));
	if (row.frame == CAIRN_NONE)
		CAIRN_TRY(cairn_profile_unnamed_frame(profile, row.image, &row.frame));
	if (sighting->ingest->options.detail == CAIRN_DETAIL_ADDRESS) {
		row.address = spot->address;
		row.flags = CAIRN_LOCATION_HAS_ADDRESS | (spot->is_return ? CAIRN_LOCATION_RETURN : 0) |
			    (spot->is_offset ? CAIRN_LOCATION_OFFSET : 0);
	}
	return cairn_table_intern(&profile->locations, &row, location);
}

static struct cairn_error *locate_unmapped(struct cairn_sighting *sighting, struct spot *spot, uint32_t *location)
{
	struct cairn_ingest *ingest = sighting->ingest;
	if (ingest->options.detail == CAIRN_DETAIL_ADDRESS || ingest->options.own_name)
		return make_location(sighting, spot, location);
	if (ingest->unknown == CAIRN_NONE)
		CAIRN_TRY(make_location(sighting, spot, &ingest->unknown));
	*location = ingest->unknown;
	return NULL;
}

static struct cairn_error *record_mapping(struct cairn_sighting *sighting, const struct cairn_region *region,
					  bool in_kernel)
{
	struct cairn_mapping mapping = {
		.start = region->start,
		.end = region->end,
		.offset = region->offset,
		.address = region->address,
		.time = region->born,
		.process = in_kernel ? CAIRN_NONE : sighting->process->row,
		.image = region->image->row,
	};
	return cairn_vec_push(&sighting->ingest->profile->mappings, mapping);
}

struct cairn_error *cairn_region_ready(struct cairn_sighting *sighting, struct cairn_region *region, bool in_kernel)
{
	struct cairn_ingest *ingest = sighting->ingest;
	struct cairn_ingest_image *image = region->image;
	if (image) {
		CAIRN_TRY(cairn_region_place(ingest, region));
	} else {
		CAIRN_TRY(cairn_image_generated(ingest, sighting->process));
		image = sighting->process->generated;
		region->address = region->start;
	}
	CAIRN_TRY(cairn_image_row(ingest, image));
	if (region->image && ingest->options.detail == CAIRN_DETAIL_ADDRESS)
		CAIRN_TRY(record_mapping(sighting, region, in_kernel));
	region->known = region->placement == CAIRN_PLACEMENT_OFFSET ? &image->by_offset : &image->by_address;
	region->epoch = ingest->epoch;
	return NULL;
}

struct cairn_error *cairn_locate(struct cairn_sighting *sighting, const struct cairn_region *region, uint64_t runtime,
				 bool is_return, bool in_kernel, uint32_t *location)
{
	struct spot spot = {
		.runtime = runtime, .address = runtime, .is_return = is_return, .in_kernel = in_kernel, .stable = true
	};
	if (!region)
		return locate_unmapped(sighting, &spot, location);
	spot.image = region->image ? region->image : sighting->process->generated;
	spot.address = runtime - region->start + region->address;
	spot.is_offset = region->placement == CAIRN_PLACEMENT_OFFSET;
	CAIRN_TRY(make_location(sighting, &spot, location));
	if (!spot.stable) {
		sighting->unstable = true;
		return NULL;
	}
	const struct cairn_ingest_options *options = &sighting->ingest->options;
	if (options->detail == CAIRN_DETAIL_ADDRESS || options->own_name)
		spot.reach = (struct cairn_reach){ 0 };
	return cairn_known_add(region->known, spot.address - is_return, is_return, spot.reach, *location);
}
