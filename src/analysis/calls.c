/*
 * Each thread is replayed: from one sample to the next, only the frames that differ are left and entered. A call is
 * credited, when it is left, with how far the running sum of cost has moved since it was entered.
 */
#include "analysis/calls.h"

/* From one function to another. */
struct edge {
	uint32_t active; // how often the current stack holds it
	bool is_counted; // its current run
	uint64_t left; // the step at which it last left the stack
};

/* What the replay knows of a site beyond the result. */
struct site_state {
	uint32_t edge;
	bool is_used; // by a selected sample
};

/* A frame of the current stack. */
struct level {
	uint32_t node; // of the profile's stacks
	uint32_t function;
	uint32_t frame; // among the display's, or CAIRN_NONE
	uint32_t site; // that called it; CAIRN_NONE for collapsed recursion and unwanted calls
	struct cairn_cost entered;
	uint64_t entered_rows;
};

struct replay {
	const struct cairn_selection *selection;
	const struct cairn_display *display;
	cairn_sites *sites;
	uint32_t subject; // the only function whose calls are wanted, or CAIRN_NONE
	CAIRN_VEC(struct site_state) states;
	CAIRN_VEC(struct edge) edges;
	struct cairn_map site_index, edge_index; // of the current event
	CAIRN_VEC(struct level) levels; // the first stands above all functions
	uint32_t *active; // how often the current stack holds each function
	cairn_ids pending;
	uint32_t event, stack, split;
	uint64_t step;
	struct cairn_cost sum; // of the selected samples so far
	uint64_t rows;
};

static void replay_clear(struct replay *replay)
{
	cairn_vec_clear(&replay->states);
	cairn_vec_clear(&replay->edges);
	cairn_map_clear(&replay->site_index);
	cairn_map_clear(&replay->edge_index);
	cairn_vec_clear(&replay->levels);
	cairn_vec_clear(&replay->pending);
	free(replay->active);
}

static struct cairn_error *add_site(struct replay *replay, const struct level *top, uint32_t callee, bool is_inlined)
{
	struct cairn_site site = { top->function, callee, CAIRN_NONE, CAIRN_NONE, replay->event, is_inlined };
	if (top->frame != CAIRN_NONE) {
		site.location = replay->display->profile->stacks.nodes.items[top->node].key;
		site.frame = replay->display->frames.items[top->frame].frame;
	}
	struct site_state state = { cairn_map_get(&replay->edge_index, cairn_pair(top->function, callee)) };
	if (state.edge == CAIRN_NONE) {
		state.edge = (uint32_t)replay->edges.count;
		CAIRN_TRY(cairn_vec_push(&replay->edges, (struct edge){ 0 }));
		CAIRN_TRY(cairn_map_put(&replay->edge_index, cairn_pair(top->function, callee), state.edge));
	}
	CAIRN_TRY(cairn_vec_push(&replay->states, state));
	return cairn_vec_push(replay->sites, site);
}

/* Find or add the site at which the innermost frame so far calls @callee, which may be CAIRN_NONE. */
static struct cairn_error *find_site(struct replay *replay, uint32_t callee, bool is_inlined, uint32_t *site)
{
	const struct level *top = cairn_vec_last(&replay->levels);
	// Frames that the display made are numbered after its own, and the root (CAIRN_NONE) first among them.
	uint32_t from =
		top->frame != CAIRN_NONE ? top->frame : (uint32_t)replay->display->frames.count + top->function + 1;
	*site = cairn_map_get(&replay->site_index, cairn_pair(from, callee));
	if (CAIRN_LIKELY(*site != CAIRN_NONE))
		return NULL;
	*site = (uint32_t)replay->sites->count;
	CAIRN_TRY(add_site(replay, top, callee, is_inlined));
	return cairn_map_put(&replay->site_index, cairn_pair(from, callee), *site);
}

static struct cairn_error *enter(struct replay *replay, uint32_t node, uint32_t function, uint32_t frame)
{
	const struct level *top = cairn_vec_last(&replay->levels);
	struct level level = { node, function, frame, CAIRN_NONE, replay->sum, replay->rows };
	bool is_wanted =
		replay->subject == CAIRN_NONE || replay->subject == function || replay->subject == top->function;
	if (is_wanted && (!replay->display->shape.collapse_recursion || top->function != function)) {
		CAIRN_TRY(find_site(replay, function, frame != CAIRN_NONE && top->node == node, &level.site));
		struct edge *edge = &replay->edges.items[replay->states.items[level.site].edge];
		if (!edge->active++ && edge->left != replay->step)
			edge->is_counted = false;
		replay->active[function]++;
	}
	return cairn_vec_push(&replay->levels, level);
}

static void leave(struct replay *replay)
{
	const struct level *level = &replay->levels.items[--replay->levels.count];
	if (level->site == CAIRN_NONE)
		return;
	struct cairn_site *site = &replay->sites->items[level->site];
	struct site_state *state = &replay->states.items[level->site];
	struct edge *edge = &replay->edges.items[state->edge];
	struct cairn_cost cost = replay->sum;
	cairn_cost_subtract(&cost, level->entered);
	bool was_selected = replay->rows != level->entered_rows;
	state->is_used |= was_selected;
	if (!--replay->active[level->function])
		cairn_cost_add(&site->cost, cost);
	if (--edge->active)
		return;
	cairn_cost_add(&site->held, cost);
	edge->left = replay->step;
	site->calls += was_selected && !edge->is_counted;
	edge->is_counted |= was_selected;
}

static void leave_all(struct replay *replay)
{
	while (replay->levels.count > 1)
		leave(replay);
	replay->stack = CAIRN_ROOT;
	replay->split = CAIRN_NONE;
}

static struct cairn_error *move_to(struct replay *replay, uint32_t stack)
{
	const struct cairn_stack_node *nodes = replay->display->profile->stacks.nodes.items;
	uint32_t common = replay->stack;
	replay->stack = stack;
	// A parent has a lower id than its children, so the higher of the two cannot be their common ancestor.
	while (common != stack) {
		if (common > stack) {
			common = nodes[common].parent;
		} else {
			CAIRN_TRY(cairn_vec_push(&replay->pending, stack));
			stack = nodes[stack].parent;
		}
	}
	while (cairn_vec_last(&replay->levels)->node > common ||
	       cairn_vec_last(&replay->levels)->function == replay->display->no_frames)
		leave(replay);
	while (replay->pending.count) {
		uint32_t node = replay->pending.items[--replay->pending.count];
		const uint32_t *frames = &replay->display->first_frame[nodes[node].key];
		for (uint32_t frame = frames[0]; frame < frames[1]; frame++)
			CAIRN_TRY(enter(replay, node, replay->display->frames.items[frame].function, frame));
	}
	return replay->levels.count > 1 ? NULL : enter(replay, CAIRN_ROOT, replay->display->no_frames, CAIRN_NONE);
}

static struct cairn_error *play(struct replay *replay, const struct cairn_sample *sample, bool is_selected)
{
	replay->step++;
	uint32_t split = cairn_display_split(replay->display, sample), site;
	if (split != replay->split) {
		leave_all(replay);
		replay->split = split;
		CAIRN_TRY(enter(replay, CAIRN_ROOT, split, CAIRN_NONE));
	}
	CAIRN_TRY(move_to(replay, sample->stack));
	if (!is_selected)
		return NULL;
	cairn_cost_add(&replay->sum, cairn_sample_cost(sample));
	replay->rows++;
	if (replay->subject != CAIRN_NONE)
		return NULL;
	CAIRN_TRY(find_site(replay, CAIRN_NONE, false, &site));
	replay->states.items[site].is_used = true;
	cairn_cost_add(&replay->sites->items[site].cost, cairn_sample_cost(sample));
	return NULL;
}

/* The samples of one thread and event, as a list. */
struct strand {
	uint32_t event, first, last;
};
typedef CAIRN_VEC(struct strand) strands;

static int compare_strands(const void *left, const void *right)
{
	const struct strand *a = left, *b = right;
	return CAIRN_COMPARE(cairn_pair(a->event, a->first), cairn_pair(b->event, b->first));
}

/* A strand starts at a selected sample. Those that a filter drops stay in it, since they end runs all the same. */
static struct cairn_error *find_strands(const struct cairn_selection *selection, strands *found, uint32_t *next)
{
	CAIRN_SCOPED(cairn_map) index = { 0 };
	for (uint32_t i = 0; i < selection->profile->samples.count; i++) {
		const struct cairn_sample *sample = &selection->profile->samples.items[i];
		uint64_t key = cairn_pair(sample->event, sample->thread);
		uint32_t strand = cairn_map_get(&index, key);
		next[i] = CAIRN_NONE;
		if (strand < found->count) {
			next[found->items[strand].last] = i;
			found->items[strand].last = i;
		} else if (selection->keep[i]) {
			CAIRN_TRY(cairn_map_put(&index, key, (uint32_t)found->count));
			CAIRN_TRY(cairn_vec_push(found, (struct strand){ sample->event, i, i }));
		}
	}
	cairn_vec_sort(found, compare_strands);
	return NULL;
}

struct cairn_error *cairn_find_sites_of(const struct cairn_selection *selection, uint32_t function, cairn_sites *sites)
{
	const struct cairn_profile *profile = selection->profile;
	if (profile->samples.count >= CAIRN_NONE)
		return cairn_error_new(CAIRN_ERROR_DATA, "more than 4 billion samples");
	CAIRN_SCOPED(replay) replay = { selection, selection->display, sites, function, .split = CAIRN_NONE };
	CAIRN_AUTO_VEC strands found = { 0 };
	CAIRN_AUTO_FREE uint32_t *next = NULL;
	CAIRN_TRY_ALLOC(next, profile->samples.count);
	CAIRN_TRY_ALLOC(replay.active, selection->display->functions.count);
	CAIRN_TRY(cairn_vec_push(&replay.levels, (struct level){ CAIRN_ROOT, CAIRN_NONE, CAIRN_NONE, CAIRN_NONE }));
	CAIRN_TRY(find_strands(selection, &found, next));
	CAIRN_VEC_EACH(strand, &found) {
		if (strand->event != replay.event) {
			cairn_map_clear(&replay.site_index);
			cairn_map_clear(&replay.edge_index);
			replay.event = strand->event;
		}
		for (uint32_t i = strand->first; i != CAIRN_NONE; i = next[i])
			CAIRN_TRY(play(&replay, &profile->samples.items[i], selection->keep[i]));
		leave_all(&replay);
	}
	sites->count = 0;
	for (size_t i = 0; i < replay.states.count; i++)
		if (replay.states.items[i].is_used)
			sites->items[sites->count++] = sites->items[i];
	return NULL;
}

struct cairn_error *cairn_find_sites(const struct cairn_selection *selection, cairn_sites *sites)
{
	return cairn_find_sites_of(selection, CAIRN_NONE, sites);
}

bool cairn_can_estimate_calls(const struct cairn_selection *selection)
{
	// Summed profiles, such as pprof's and folded stacks, have neither times nor CPUs.
	CAIRN_EACH_SELECTED(sample, selection)
		if (!sample->time && sample->cpu == CAIRN_NO_CPU &&
		    !(selection->profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES))
			return false;
	return true;
}
