#include "tui/model.h"

#include "analysis/owners.h"
#include "base/table.h"
#include "profile/merge.h"

uint64_t tui_text_key(const char *name)
{
	return cairn_hash(name, strlen(name)) | 1;
}

static struct cairn_error *make_keys(struct tui_model *model)
{
	const struct cairn_display *display = &model->display;
	CAIRN_TRY_ALLOC(model->keys, display->functions.count);
	for (uint32_t id = 0; id < display->functions.count; id++) {
		uint64_t key = tui_text_key(cairn_display_name(display, id));
		key = cairn_mix(key) + tui_text_key(cairn_display_image(display, id) ?: "");
		key = (cairn_mix(key) + tui_text_key(cairn_display_file(display, id, NULL) ?: "")) | 1;
		// Namesakes without a source file are told apart by their order, which is that of their addresses.
		while (tui_function_of(model, key) != CAIRN_NONE)
			key += 2;
		model->keys[id] = key;
		CAIRN_TRY(cairn_map_put(&model->functions, key, id));
	}
	return NULL;
}

/* Clear the flag in @only of each sample that is not of the scope's owner. */
static struct cairn_error *keep_owner(const struct cairn_profile *profile, const struct tui_scope *scope, bool *only)
{
	size_t count = cairn_owner_count(profile, scope->owner_kind);
	CAIRN_SCOPED(cairn_text) name = { 0 };
	CAIRN_AUTO_FREE bool *is_meant = NULL;
	CAIRN_TRY_ALLOC(is_meant, count);
	for (uint32_t owner = 0; owner < count; owner++) {
		cairn_text_truncate(&name, 0);
		cairn_owner_name(profile, scope->owner_kind, count, owner, &name);
		is_meant[owner] = strcmp(cairn_text_get(&name), cairn_text_get(&scope->owner)) == 0;
	}
	for (size_t i = 0; i < profile->samples.count; i++)
		only[i] &= is_meant[cairn_owner_of(profile, scope->owner_kind, count, &profile->samples.items[i])];
	return cairn_text_error(&name);
}

static struct cairn_error *select_samples(const struct tui_model *model, const struct tui_scope *scope, uint32_t event,
					  bool narrows, struct cairn_selection *selection)
{
	const struct cairn_profile *profile = model->profile;
	struct cairn_filter filter = scope->filter;
	CAIRN_AUTO_FREE bool *only = NULL;
	if (narrows || scope->cpu != CAIRN_NONE) {
		CAIRN_TRY_ALLOC(only, profile->samples.count);
		for (size_t i = 0; i < profile->samples.count; i++)
			only[i] = scope->cpu == CAIRN_NONE || profile->samples.items[i].cpu == scope->cpu;
		filter.only = only;
	}
	if (narrows)
		CAIRN_TRY(keep_owner(profile, scope, only));
	return cairn_select(selection, &model->display, &filter, event);
}

struct cairn_error *tui_model_select_all(const struct tui_model *model, const struct tui_scope *scope,
					 struct cairn_selection *selection)
{
	return select_samples(model, scope, model->selection.event, false, selection);
}

static struct cairn_error *split_leaves(struct tui_model *model, enum cairn_leaf_names leaves)
{
	CAIRN_TRY(cairn_profile_new(&model->copy));
	CAIRN_TRY(cairn_profile_merge(model->copy, model->profile,
				      &(struct cairn_merge_options){ .detail = CAIRN_DETAIL_ADDRESS }));
	model->profile = model->copy;
	return cairn_profile_restack(model->copy, &(struct cairn_restack){ .leaves = leaves });
}

struct cairn_error *tui_model_init(struct tui_model *model, const struct cairn_profile *profile,
				   const struct tui_scope *scope)
{
	model->profile = profile;
	if (scope->leaves)
		CAIRN_TRY(split_leaves(model, scope->leaves));
	CAIRN_TRY(cairn_filter_events(&scope->filter, model->profile, true, &model->events));
	if (!model->events.count)
		return NULL;
	uint32_t event = scope->event < profile->events.count ? scope->event
			 : scope->filter.events.count         ? model->events.items[0]
							      : cairn_profile_main_event(model->profile);
	CAIRN_TRY(cairn_display_init(&model->display, model->profile, &scope->shape));
	CAIRN_TRY(make_keys(model));
	CAIRN_TRY(select_samples(model, scope, event, scope->owner_kind != CAIRN_SPLIT_NONE, &model->selection));
	CAIRN_VEC_EACH(sample, &model->profile->samples)
		model->event_count += sample->event == model->selection.event ? sample->count : 0;
	CAIRN_TRY(cairn_quality_init(&model->quality, &model->selection));
	CAIRN_TRY(cairn_totals_init(&model->totals, &model->selection, CAIRN_GROUP_FUNCTION));
	CAIRN_TRY(cairn_paths_init(&model->paths, &model->selection));
	CAIRN_TRY(cairn_paths_index(&model->paths));
	for (size_t direction = 0; direction < CAIRN_COUNT(model->trees); direction++) {
		CAIRN_TRY(cairn_tree_init(&model->trees[direction], &model->paths, direction, CAIRN_NONE));
		CAIRN_TRY(cairn_tree_open(&model->trees[direction], CAIRN_ROOT));
	}
	return NULL;
}

void tui_model_clear(struct tui_model *model)
{
	for (size_t direction = 0; direction < CAIRN_COUNT(model->trees); direction++)
		cairn_tree_clear(&model->trees[direction]);
	cairn_paths_clear(&model->paths);
	cairn_totals_clear(&model->totals);
	cairn_quality_clear(&model->quality);
	cairn_selection_clear(&model->selection);
	cairn_display_clear(&model->display);
	cairn_vec_clear(&model->events);
	cairn_map_clear(&model->functions);
	free(model->keys);
	cairn_profile_free(model->copy);
	*model = (struct tui_model){ 0 };
}

uint32_t tui_sampled_cpu(const struct cairn_profile *profile, uint32_t event, uint32_t first)
{
	uint32_t lowest = CAIRN_NONE;
	CAIRN_VEC_EACH(sample, &profile->samples)
		if (sample->event == event && sample->cpu != CAIRN_NO_CPU && sample->cpu >= first)
			lowest = CAIRN_MIN(lowest, sample->cpu);
	return lowest;
}

void tui_next_counter(const struct tui_model *model, struct tui_scope *scope)
{
	bool is_merged = scope->cpu == CAIRN_NONE;
	scope->event = model->selection.event;
	if (!is_merged && (scope->cpu = tui_sampled_cpu(model->profile, scope->event, scope->cpu + 1)) != CAIRN_NONE)
		return;
	size_t at = 0;
	while (at + 1 < model->events.count && model->events.items[at] != scope->event)
		at++;
	scope->event = model->events.items[(at + 1) % model->events.count];
	if (!is_merged)
		scope->cpu = tui_sampled_cpu(model->profile, scope->event, 0);
}

const char *tui_image_name(const struct tui_model *model, uint32_t function)
{
	return cairn_base_name(cairn_display_image(&model->display, function) ?: "");
}
