/* Processes with their threads, to narrow all other screens to one of them. */
#include "analysis/owners.h"
#include "tui/app.h"

#define BAR_WIDTH 12

struct entry {
	const struct cairn_row *row; // NULL for everything
	enum cairn_split kind;
	size_t process, rank; // places in the sorted totals; a process has rank 0, and its threads follow
};

struct state {
	const struct tui_app *app;
	struct cairn_selection selection; // not narrowed
	struct cairn_totals processes, threads;
	CAIRN_VEC(struct entry) entries;
	struct tui_list list;
};

static void clear(void *context)
{
	struct state *state = context;
	cairn_selection_clear(&state->selection);
	cairn_totals_clear(&state->processes);
	cairn_totals_clear(&state->threads);
	cairn_vec_clear(&state->entries);
}

static const char *name_at(const struct state *state, size_t index)
{
	const struct cairn_row *row = state->entries.items[index].row;
	return row ? row->name : "all processes";
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	return CAIRN_COMPARE(cairn_pair(a->process, a->rank), cairn_pair(b->process, b->rank));
}

static struct cairn_error *make_entries(struct state *state)
{
	const struct cairn_profile *profile = state->selection.profile;
	size_t process_count = cairn_owner_count(profile, CAIRN_SPLIT_PROCESS);
	CAIRN_AUTO_FREE size_t *places = NULL;
	CAIRN_TRY_ALLOC(places, process_count);
	CAIRN_TRY(cairn_vec_push(&state->entries, (struct entry){ 0 }));
	CAIRN_VEC_EACH(row, &state->processes.rows) {
		places[row->id] = state->entries.count;
		CAIRN_TRY(cairn_vec_push(&state->entries, (struct entry){ row, CAIRN_SPLIT_PROCESS, places[row->id] }));
	}
	CAIRN_VEC_EACH(row, &state->threads.rows) {
		struct cairn_sample sample = { .thread = row->id < profile->threads.count ? row->id : CAIRN_NONE };
		size_t place = places[cairn_owner_of(profile, CAIRN_SPLIT_PROCESS, process_count, &sample)];
		// The only thread of a process would just repeat it.
		if (place && cairn_cost_compare(row->total, state->entries.items[place].row->total) != 0)
			CAIRN_TRY(cairn_vec_push(&state->entries, (struct entry){ row, CAIRN_SPLIT_THREAD, place,
										  state->entries.count }));
	}
	cairn_vec_sort(&state->entries, compare_entries);
	return NULL;
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	clear(state);
	state->app = app;
	if (app->model.events.count) {
		CAIRN_TRY(tui_model_select_all(&app->model, &app->scope, &state->selection));
		CAIRN_TRY(cairn_totals_init(&state->processes, &state->selection, CAIRN_GROUP_PROCESS));
		CAIRN_TRY(cairn_totals_init(&state->threads, &state->selection, CAIRN_GROUP_THREAD));
		cairn_totals_sort(&state->processes, CAIRN_SORT_SELF);
		cairn_totals_sort(&state->threads, CAIRN_SORT_SELF);
		CAIRN_TRY(make_entries(state));
	}
	tui_list_resize(&state->list, state->entries.count);
	for (size_t i = 0; i < state->entries.count; i++)
		if (tui_text_key(name_at(state, i)) == state->list.chosen)
			state->list.cursor = i;
	return NULL;
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	struct tui_canvas *canvas = &app->canvas;
	if (!state->entries.count)
		return NULL;
	tui_line(canvas, tui_cut_top(&area, 1), 0, TUI_INK_HEADING);
	tui_printf(canvas, CAIRN_INK_PLAIN, " SHARE %*s   PROCESS (PID) AND THREADS (PID/TID)",
		   BAR_WIDTH + TUI_AMOUNT_WIDTH, tui_amount_title(app));
	tui_list_place(&state->list, area);
	TUI_EACH_VISIBLE(index, &state->list)
	{
		const struct entry *entry = &state->entries.items[index];
		struct cairn_cost cost = entry->row ? entry->row->total : state->selection.total;
		const char *name = name_at(state, index);
		bool is_shown = entry->kind == app->scope.owner_kind &&
				(!entry->row || strcmp(name, cairn_text_get(&app->scope.owner)) == 0);
		tui_list_line(&state->list, canvas, index, true);
		tui_share(canvas, cairn_share(&state->selection, cost.weight));
		tui_bar(canvas, cairn_share(&state->selection, cost.weight), BAR_WIDTH);
		tui_add_amount(app, cost);
		tui_add(canvas, CAIRN_INK_BOLD, is_shown ? "* " : "  ");
		tui_spaces(canvas, entry->rank ? 2 : 0);
		int ink = entry->rank ? CAIRN_INK_PLAIN : CAIRN_INK_BOLD;
		tui_field(canvas, tui_matches(app, name) ? TUI_INK_MATCH : ink, name, tui_room(canvas));
	}
	return NULL;
}

static void choose(struct state *state)
{
	state->list.chosen = state->list.count ? tui_text_key(name_at(state, state->list.cursor)) : 0;
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (tui_list_move(&state->list, pressed))
		choose(state);
	if (pressed.code != TUI_ENTER || !state->list.count)
		return NULL;
	app->scope.owner_kind = state->entries.items[state->list.cursor].kind;
	cairn_text_truncate(&app->scope.owner, 0);
	cairn_text_printf(&app->scope.owner, "%s", name_at(state, state->list.cursor));
	CAIRN_TRY(cairn_text_error(&app->scope.owner));
	tui_go_back(app);
	tui_show_busy(app);
	return tui_rebuild(app);
}

static bool matches(const void *context, size_t index)
{
	const struct state *state = context;
	return index && tui_matches(state->app, name_at(state, index));
}

static struct cairn_error *find(struct tui_app *app __attribute__((unused)), void *context, bool next, bool *found)
{
	struct state *state = context;
	*found = tui_list_find(&state->list, next, matches, state);
	choose(state);
	return NULL;
}

const struct tui_screen tui_threads_screen = {
	.title = "Threads",
	.hints = "Enter Show only this|Esc Show all",
	.size = sizeof(struct state),
	.needs_no_samples = true,
	.update = update,
	.draw = draw,
	.key = key,
	.find = find,
	.clear = clear,
};
