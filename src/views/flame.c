#include "views/flame.h"

#include <math.h>

enum cairn_code_kind cairn_code_kind(const struct cairn_display *display, uint32_t function)
{
	if (function == CAIRN_NONE)
		return CAIRN_CODE_MARKER;
	const struct cairn_shown_function *shown = &display->functions.items[function];
	if (strcmp(shown->name, CAIRN_BLOCKED) == 0)
		return CAIRN_CODE_BLOCKED;
	if (strcmp(shown->name, CAIRN_RUNNABLE) == 0)
		return CAIRN_CODE_RUNNABLE;
	if (shown->flags & CAIRN_FUNCTION_MARKER)
		return CAIRN_CODE_MARKER;
	uint32_t kind =
		shown->image == CAIRN_NONE ? CAIRN_IMAGE_FILE : display->profile->images.items[shown->image].kind;
	if (kind == CAIRN_IMAGE_KERNEL || kind == CAIRN_IMAGE_MODULE)
		return CAIRN_CODE_KERNEL;
	if (shown->flags & CAIRN_FUNCTION_UNNAMED)
		return CAIRN_CODE_UNNAMED;
	return kind == CAIRN_IMAGE_JIT ? CAIRN_CODE_JIT : CAIRN_CODE_USER;
}

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define PATH_LETTERS \
	UPPER "abcdefghijklmnopqrstuvwxyz" \
	      "0123456789_-./"

const char *cairn_skip_qualifier(const char *name)
{
	if (!*name || *name == '[')
		return NULL;
	size_t length = strspn(name, PATH_LETTERS);
	while (length && name[length - 1] != '/')
		length--;
	const char *rest = name + length, *scope = strstr(name, "::");
	if (!length && scope)
		rest = scope + strlen("::");
	// Only a dot before a type is a qualifier: those of "libc.so.6" and "parse.isra.0" are not.
	for (const char *dot = name; rest == name && (dot = strchr(dot + 1, '.'));)
		if (dot[-1] == ')' || strspn(dot + 1, UPPER "("))
			rest = dot + 1;
	return rest != name && *rest ? rest : NULL;
}

const char *cairn_profiled_command(const struct cairn_profile *profile)
{
	const char *command = cairn_profile_fact(profile, CAIRN_FACT_COMMAND);
	const char *verb = command ? strstr(command, "perf record ") : NULL, *end = verb ? strstr(verb, " -- ") : NULL;
	return end ? end + strlen(" -- ") : command;
}

static void add_self_changes(struct cairn_flame *flame, const struct cairn_comparison *comparison)
{
	const struct cairn_paths *paths = &flame->paths;
	const struct cairn_profile *profile = paths->selection->profile;
	for (size_t i = 0; i < profile->samples.count; i++) {
		uint32_t node = paths->of_sample[i];
		if (node == CAIRN_NONE)
			continue;
		struct cairn_flame_change *change = &flame->changes[node];
		const struct cairn_sample *sample = &profile->samples.items[i];
		double weight = (double)sample->weight * comparison->diff->factors[sample->thread];
		if (cairn_comparison_side(comparison, sample) == CAIRN_BEFORE) {
			change->before += weight;
			change->former_size += fabs(weight);
		} else {
			change->after += weight;
			change->size += fabs(weight);
		}
		change->is_significant = comparison->verdicts[paths->nodes[node].key] != CAIRN_UNCHANGED;
	}
}

static struct cairn_error *measure_changes(struct cairn_flame *flame, const struct cairn_comparison *comparison)
{
	const struct cairn_paths *paths = &flame->paths;
	CAIRN_TRY_ALLOC(flame->changes, paths->count);
	struct cairn_flame_change *changes = flame->changes;
	add_self_changes(flame, comparison);
	for (size_t node = paths->count - 1; node > 0; node--) {
		struct cairn_flame_change *parent = &changes[paths->nodes[node].parent];
		parent->before += changes[node].before;
		parent->after += changes[node].after;
		parent->size += changes[node].size;
		parent->former_size += changes[node].former_size;
		parent->is_significant |= changes[node].is_significant;
	}
	// Only the outermost vanished frame is held to the limit, so rare stacks that sampling missed widen nothing.
	double least = changes[CAIRN_ROOT].former_size * CAIRN_MIN_VANISHED;
	for (uint32_t node = 1; node < paths->count; node++) {
		if (changes[node].size > 0)
			continue;
		if (changes[node].former_size >= least) {
			for (uint32_t inner = node; inner < paths->end[node]; inner++)
				changes[inner].size = changes[inner].former_size;
			for (uint32_t outer = paths->nodes[node].parent; outer != CAIRN_NONE;
			     outer = paths->nodes[outer].parent)
				changes[outer].size += changes[node].size;
		}
		node = paths->end[node] - 1;
	}
	return NULL;
}

static double size_of(const struct cairn_flame *flame, uint32_t node)
{
	return flame->changes ? flame->changes[node].size : (double)cairn_paths_magnitude(&flame->paths, node);
}

static int compare_siblings(const void *left, const void *right)
{
	const struct cairn_flame_frame *a = left, *b = right;
	int order = CAIRN_COMPARE(b->width, a->width);
	return order ? order : CAIRN_COMPARE(a->node, b->node);
}

static struct cairn_error *place_children(struct cairn_flame *flame, struct cairn_flame_frame parent, double min_width)
{
	size_t first = flame->frames.count;
	CAIRN_EACH_CHILD(child, &flame->paths, parent.node) {
		double width = size_of(flame, child) / size_of(flame, CAIRN_ROOT);
		if (width >= min_width)
			CAIRN_TRY(cairn_vec_push(&flame->frames,
						 (struct cairn_flame_frame){ child, parent.depth + 1, 0, width }));
		else if (width > 0)
			flame->has_narrower = true;
	}
	qsort(flame->frames.items + first, flame->frames.count - first, sizeof(parent), compare_siblings);
	for (size_t i = first; i < flame->frames.count; i++) {
		flame->frames.items[i].left = parent.left;
		parent.left += flame->frames.items[i].width;
	}
	return NULL;
}

struct cairn_error *cairn_flame_init(struct cairn_flame *flame, const struct cairn_selection *selection,
				     const struct cairn_comparison *comparison, double min_width, uint32_t max_levels)
{
	CAIRN_TRY(cairn_paths_init(&flame->paths, selection));
	if (comparison)
		CAIRN_TRY(measure_changes(flame, comparison));
	CAIRN_TRY(cairn_vec_push(&flame->frames, (struct cairn_flame_frame){ CAIRN_ROOT, 0, 0, 1 }));
	for (size_t i = 0; i < flame->frames.count; i++) {
		struct cairn_flame_frame frame = flame->frames.items[i];
		flame->levels = frame.depth + 1;
		if (flame->levels == max_levels)
			flame->has_deeper |= flame->paths.end[frame.node] > frame.node + 1;
		else if (size_of(flame, frame.node) > 0)
			CAIRN_TRY(place_children(flame, frame, min_width));
	}
	return NULL;
}

void cairn_flame_clear(struct cairn_flame *flame)
{
	cairn_paths_clear(&flame->paths);
	free(CAIRN_MOVE(flame->changes));
	cairn_vec_clear(&flame->frames);
}
