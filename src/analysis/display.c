#include "analysis/display.h"

#include "analysis/owners.h"
#include "analysis/patterns.h"
#include "analysis/remarks.h"
#include "analysis/short_name.h"

/* One function of the profile, with all that decides which others it is shown with. */
struct candidate {
	const char *name, *file;
	const struct cairn_profile *profile;
	uint64_t place; // tells apart functions that nothing else does; else 0
	uint32_t image, function;
};

static int compare_images(const struct cairn_profile *profile, uint32_t left, uint32_t right)
{
	if (left == right || left == CAIRN_NONE || right == CAIRN_NONE)
		return CAIRN_COMPARE(left, right);
	int order = strcmp(cairn_profile_text(profile, profile->images.items[left].path),
			   cairn_profile_text(profile, profile->images.items[right].path));
	return order ? order : CAIRN_COMPARE(left, right);
}

static int compare_sources(const struct candidate *a, const struct candidate *b)
{
	int order = strcmp(a->name, b->name);
	order = order ? order : compare_images(a->profile, a->image, b->image);
	return order ? order : strcmp(a->file, b->file);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	int order = compare_sources(a, b);
	order = order ? order : CAIRN_COMPARE(a->place, b->place);
	return order ? order : CAIRN_COMPARE(a->function, b->function);
}

static struct cairn_error *describe(struct cairn_display *display, uint32_t id, struct cairn_text *scratch,
				    struct candidate *candidate)
{
	const struct cairn_profile *profile = display->profile;
	const struct cairn_function *function = &profile->functions.items[id];
	// A JIT compiles one function many times, to many places.
	bool is_jit = function->image != CAIRN_NONE && profile->images.items[function->image].kind == CAIRN_IMAGE_JIT;
	*candidate = (struct candidate){
		.name = cairn_profile_text(profile, display->shape.no_demangle ? function->symbol : function->name),
		.file = cairn_profile_text(profile, function->file),
		.profile = profile,
		.place = function->file || is_jit ? 0 : function->end,
		.image = function->image,
		.function = id,
	};
	if (!display->shape.short_names || function->flags)
		return NULL;
	cairn_text_truncate(scratch, 0);
	cairn_short_name(scratch, candidate->name);
	if (strcmp(cairn_text_get(scratch), candidate->name) == 0)
		return NULL;
	candidate->place = 0;
	return cairn_keep_text(&display->names, scratch, &candidate->name);
}

static struct cairn_error *group_functions(struct cairn_display *display)
{
	const struct cairn_profile *profile = display->profile;
	size_t count = profile->functions.count;
	CAIRN_SCOPED(cairn_text) scratch = { 0 };
	CAIRN_AUTO_FREE struct candidate *candidates = NULL;
	CAIRN_TRY_ALLOC(candidates, count);
	CAIRN_TRY_ALLOC(display->of_function, count);
	for (uint32_t id = 0; id < count; id++)
		CAIRN_TRY(describe(display, id, &scratch, &candidates[id]));
	qsort(candidates, count, sizeof(*candidates), compare_candidates);

	for (const struct candidate *at = candidates; at < candidates + count; at++) {
		const struct cairn_function *function = &profile->functions.items[at->function];
		bool joins = at > candidates && (!at[-1].place || at[-1].place == at->place) &&
			     compare_sources(at - 1, at) == 0;
		if (!joins) {
			struct cairn_shown_function shown = { at->name, at->function, at->image, function->flags,
							      .only_inlined = true };
			CAIRN_TRY(cairn_vec_push(&display->functions, shown));
		}
		struct cairn_shown_function *shown = cairn_vec_last(&display->functions);
		if (function->end && !profile->functions.items[shown->function].end)
			shown->function = at->function;
		display->of_function[at->function] = (uint32_t)display->functions.count - 1;
	}
	CAIRN_VEC_EACH(frame, &profile->frames)
		if (frame->outer == CAIRN_NONE)
			display->functions.items[display->of_function[frame->function]].only_inlined = false;
	return NULL;
}

static struct cairn_error *hide_functions(struct cairn_display *display, const cairn_texts *hide)
{
	CAIRN_SCOPED(cairn_patterns) patterns = { 0 };
	CAIRN_TRY(cairn_patterns_init(&patterns, hide, "--hide"));
	CAIRN_VEC_EACH(function, &display->functions)
		CAIRN_TRY(cairn_patterns_match(&patterns, function->name, &function->hidden));
	return NULL;
}

static struct cairn_error *expand_location(struct cairn_display *display, const struct cairn_location *location)
{
	const struct cairn_frame *frames = display->profile->frames.items;
	size_t first = display->frames.count;
	for (uint32_t at = location->frame; at != CAIRN_NONE; at = frames[at].outer) {
		struct cairn_shown_frame shown = { display->of_function[frames[at].function], at };
		bool left_out = display->shape.no_inline && frames[at].outer != CAIRN_NONE;
		if (!left_out && !display->functions.items[shown.function].hidden)
			CAIRN_TRY(cairn_vec_push(&display->frames, shown));
	}
	for (size_t end = display->frames.count; first + 1 < end; first++, end--) {
		struct cairn_shown_frame inner = display->frames.items[first];
		display->frames.items[first] = display->frames.items[end - 1];
		display->frames.items[end - 1] = inner;
	}
	return NULL;
}

static struct cairn_error *expand_locations(struct cairn_display *display)
{
	const struct cairn_profile *profile = display->profile;
	CAIRN_TRY_ALLOC(display->first_frame, profile->locations.count + 1);
	CAIRN_TRY(cairn_vec_reserve(&display->frames, profile->locations.count + 1));
	for (size_t i = 0; i < profile->locations.count; i++) {
		CAIRN_TRY(expand_location(display, &profile->locations.items[i]));
		if (display->frames.count >= CAIRN_NONE)
			return cairn_error_new(CAIRN_ERROR_DATA, "more than 4 billion inlined frames");
		display->first_frame[i + 1] = (uint32_t)display->frames.count;
	}
	return NULL;
}

static struct cairn_error *add_marker(struct cairn_display *display, const char *name)
{
	struct cairn_shown_function marker = { name, CAIRN_NONE, CAIRN_NONE, CAIRN_FUNCTION_MARKER };
	return cairn_vec_push(&display->functions, marker);
}

static struct cairn_error *add_owners(struct cairn_display *display)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	display->owner_count = cairn_owner_count(display->profile, display->shape.split);
	for (uint32_t owner = 0; owner < display->owner_count; owner++) {
		const char *name;
		cairn_text_truncate(&text, 0);
		cairn_owner_name(display->profile, display->shape.split, display->owner_count, owner, &text);
		CAIRN_TRY(cairn_keep_text(&display->names, &text, &name));
		CAIRN_TRY(add_marker(display, name));
	}
	return NULL;
}

struct cairn_error *cairn_display_init(struct cairn_display *display, const struct cairn_profile *profile,
				       const struct cairn_shape *shape)
{
	*display = (struct cairn_display){ .profile = profile };
	if (shape)
		display->shape = *shape;
	CAIRN_TRY(group_functions(display));
	CAIRN_TRY(hide_functions(display, &display->shape.hide));
	CAIRN_TRY(expand_locations(display));
	display->no_frames = (uint32_t)display->functions.count;
	CAIRN_TRY(add_marker(display, CAIRN_NO_FRAMES));
	return display->shape.split ? add_owners(display) : NULL;
}

void cairn_display_clear(struct cairn_display *display)
{
	cairn_vec_clear(&display->functions);
	cairn_vec_clear(&display->frames);
	cairn_strings_clear(&display->names);
	free(display->of_function);
	free(display->first_frame);
	*display = (struct cairn_display){ 0 };
}

uint32_t cairn_display_split(const struct cairn_display *display, const struct cairn_sample *sample)
{
	if (!display->shape.split)
		return CAIRN_NONE;
	return display->no_frames + 1 +
	       cairn_owner_of(display->profile, display->shape.split, display->owner_count, sample);
}

const char *cairn_display_image(const struct cairn_display *display, uint32_t function)
{
	uint32_t image = display->functions.items[function].image;
	uint32_t path = image == CAIRN_NONE ? 0 : display->profile->images.items[image].path;
	return path ? cairn_profile_text(display->profile, path) : NULL;
}

const char *cairn_display_file(const struct cairn_display *display, uint32_t function, uint32_t *line)
{
	uint32_t id = display->functions.items[function].function;
	struct cairn_function row =
		id == CAIRN_NONE ? (struct cairn_function){ 0 } : display->profile->functions.items[id];
	if (line)
		*line = row.line;
	return row.file ? cairn_profile_text(display->profile, row.file) : NULL;
}
