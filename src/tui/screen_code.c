/* The source or the instructions of one function, with their cost. */
#include <inttypes.h>

#include "tui/app.h"
#include "views/annotate.h"

#define SHIFT_COLUMNS 8

enum kind {
	FILE_NAME,
	SOURCE, // also above the instructions that came from it
	UNPLACED,
	HOST, // names the function that the following instructions are inlined into
	INSTRUCTION,
};

struct row {
	enum kind kind;
	uint32_t file, line;
	const struct cairn_tally *cost; // NULL if it has none
	const struct cairn_instruction *instruction;
};

enum wish {
	EITHER, // source, unless there is only assembly to read
	WANTS_SOURCE,
	WANTS_ASSEMBLY,
};

struct state {
	const struct tui_app *app;
	uint64_t subject; // the key of the function
	bool is_annotated; // it is in this model
	enum wish wish;
	bool shows_assembly;
	struct cairn_places places;
	struct cairn_annotation annotation;
	CAIRN_VEC(struct row) rows;
	struct tui_list list;
	size_t shift; // columns of source that are scrolled out to the left
};

static struct cairn_error *add_source_rows(struct state *state)
{
	const struct cairn_annotation *annotation = &state->annotation;
	for (uint32_t id = 0; id < annotation->files.count; id++) {
		const struct cairn_annotated_file *file = &annotation->files.items[id];
		if (!file->lines.count)
			continue;
		CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ FILE_NAME, id }));
		const struct cairn_line_cost *next = file->lines.items, *end = next + file->lines.count;
		for (uint32_t line = 1; line <= file->source.starts.count; line++) {
			const struct cairn_tally *cost = next < end && next->line == line ? &next++->cost : NULL;
			CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ SOURCE, id, line, cost }));
		}
		for (; next < end; next++)
			CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ SOURCE, id, next->line, &next->cost }));
	}
	if (cairn_tally_is_zero(&annotation->unplaced))
		return NULL;
	return cairn_vec_push(&state->rows, (struct row){ UNPLACED, CAIRN_NONE, 0, &annotation->unplaced });
}

static struct cairn_error *add_assembly_rows(struct state *state)
{
	const struct cairn_instruction *before = &(struct cairn_instruction){ .file = CAIRN_NONE };
	CAIRN_VEC_EACH(at, &state->annotation.instructions) {
		if (at->host != before->host)
			CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ HOST, CAIRN_NONE, .instruction = at }));
		if (at->file != CAIRN_NONE && (at->file != before->file || at->line != before->line))
			CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ SOURCE, at->file, at->line }));
		const struct cairn_tally *cost = cairn_tally_is_zero(&at->cost) ? NULL : &at->cost;
		CAIRN_TRY(cairn_vec_push(&state->rows, (struct row){ INSTRUCTION, at->file, at->line, cost, at }));
		before = at;
	}
	return NULL;
}

static const struct cairn_source_file *source_of(const struct state *state, const struct row *row)
{
	return row->file == CAIRN_NONE ? NULL : &state->annotation.files.items[row->file].source;
}

static uint64_t key_of(const struct state *state, const struct row *row)
{
	uint64_t place = row->instruction          ? row->instruction->address
			 : row->file == CAIRN_NONE ? 0
						   : tui_text_key(source_of(state, row)->path) + row->line;
	return cairn_mix(cairn_mix(place) + row->kind) | 1;
}

static bool is_hotter(const struct row *a, const struct row *b)
{
	int order = cairn_cost_compare(a->cost->total, b->cost->total);
	return order ? order < 0 : a < b;
}

/* Go to the hottest row that is less hot than @after, or with NULL the hottest of all. */
static bool go_to_hot_row(struct state *state, const struct row *after)
{
	const struct row *best = NULL;
	CAIRN_VEC_EACH(row, &state->rows)
		if (row->cost && (!after || is_hotter(after, row)) && (!best || is_hotter(row, best)))
			best = row;
	if (best)
		tui_list_jump(&state->list, best - state->rows.items);
	return best != NULL;
}

static void choose(struct state *state)
{
	state->list.chosen = state->rows.count ? key_of(state, &state->rows.items[state->list.cursor]) : 0;
}

/* The function's own source file, if there are lines to show but not their text. */
static const struct cairn_source_file *missing_source(const struct state *state)
{
	const struct cairn_annotation *annotation = &state->annotation;
	const struct cairn_source_file *source = annotation->line_count ? &annotation->files.items->source : NULL;
	return source && !source->starts.count ? source : NULL;
}

static struct cairn_error *make_rows(struct state *state)
{
	bool is_forced = state->wish == WANTS_ASSEMBLY || !state->annotation.line_count;
	bool is_better = state->wish == EITHER && missing_source(state);
	state->rows.count = 0;
	if (is_forced || is_better)
		CAIRN_TRY(cairn_annotation_disassemble(&state->annotation));
	state->shows_assembly = is_forced || (is_better && !state->annotation.no_code);
	CAIRN_TRY(state->shows_assembly ? add_assembly_rows(state) : add_source_rows(state));
	tui_list_resize(&state->list, state->rows.count);
	if (!state->list.chosen) {
		go_to_hot_row(state, NULL);
		choose(state);
	}
	// One source line may stand above several runs of instructions.
	for (size_t step = 0; step < state->rows.count; step++) {
		size_t row = (state->list.cursor + step) % state->rows.count;
		if (key_of(state, &state->rows.items[row]) == state->list.chosen) {
			tui_list_jump(&state->list, row);
			break;
		}
	}
	return NULL;
}

static struct cairn_error *annotate(struct tui_app *app, struct state *state)
{
	uint32_t function = tui_function_of(&app->model, state->subject);
	cairn_annotation_clear(&state->annotation);
	state->annotation = (struct cairn_annotation){ 0 };
	state->rows.count = 0;
	state->is_annotated = function != CAIRN_NONE;
	if (!state->is_annotated)
		return NULL;
	state->places = (struct cairn_places){ app->options.search, app->options.source_maps };
	CAIRN_TRY(cairn_annotation_init(&state->annotation, &app->model.selection, function, &state->places));
	return make_rows(state);
}

static struct cairn_error *update(struct tui_app *app, void *context)
{
	struct state *state = context;
	state->app = app;
	state->subject = app->is_entered ? state->subject : 0; // `enter` is about to do the work
	return annotate(app, state);
}

static struct cairn_error *enter(struct tui_app *app, void *context)
{
	struct state *state = context;
	const struct cairn_tree_node *leaves = app->model.trees[CAIRN_CALLERS].nodes.items;
	if (tui_function_of(&app->model, app->subject) == CAIRN_NONE && leaves->child_count)
		app->subject = app->model.keys[leaves[leaves->first_child].function];
	if (state->subject == app->subject)
		return NULL;
	state->subject = app->subject;
	state->list = (struct tui_list){ 0 };
	state->shift = 0;
	state->wish = state->wish == WANTS_ASSEMBLY ? WANTS_ASSEMBLY : EITHER;
	return annotate(app, state);
}

static void add_share(struct tui_app *app, const struct state *state, struct cairn_cost cost)
{
	if (cairn_cost_is_zero(cost))
		tui_spaces(&app->canvas, TUI_SHARE_WIDTH);
	else
		tui_share(&app->canvas,
			  cairn_percent(cost.weight, cairn_magnitude(state->annotation.cost.total.weight)));
}

static const char *text_of(const struct state *state, const struct row *row)
{
	if (row->kind == SOURCE)
		return cairn_source_file_line(source_of(state, row), row->line) ?: "";
	return row->kind == INSTRUCTION ? row->instruction->text ?: "?" : "";
}

static bool matches(const void *context, size_t index)
{
	const struct state *state = context;
	const struct row *row = &state->rows.items[index];
	return tui_matches(state->app, text_of(state, row)) ||
	       (row->kind == INSTRUCTION && tui_matches(state->app, row->instruction->target ?: ""));
}

static void add_source(struct tui_app *app, const struct state *state, const struct row *row, int ink)
{
	struct tui_canvas *canvas = &app->canvas;
	const char *text = text_of(state, row);
	if (state->shows_assembly) {
		tui_printf(canvas, CAIRN_INK_DIM, "%s:%u  ", cairn_base_name(source_of(state, row)->path), row->line);
		tui_add(canvas, ink ? ink : CAIRN_INK_CYAN, text + strspn(text, " "));
		return;
	}
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	cairn_text_add_safe(&safe, text);
	size_t columns, skipped = cairn_text_fit(cairn_text_get(&safe), state->shift, &columns);
	tui_printf(canvas, CAIRN_INK_DIM, "%5u  ", row->line);
	tui_add(canvas, ink, cairn_text_get(&safe) + skipped);
}

static void add_instruction(struct tui_canvas *canvas, const struct cairn_instruction *instruction, int ink)
{
	tui_printf(canvas, CAIRN_INK_DIM, "%8" PRIx64 "  ", instruction->address);
	CAIRN_SCOPED(cairn_instruction_words) words = { 0 };
	cairn_instruction_words_init(&words, &canvas->page, instruction);
	tui_add(canvas, ink, cairn_text_get(&words.code));
	tui_add(canvas, CAIRN_INK_DIM, cairn_text_get(&words.origin));
}

static void draw_row(struct tui_app *app, const struct state *state, size_t index)
{
	struct tui_canvas *canvas = &app->canvas;
	const struct row *row = &state->rows.items[index];
	int ink = matches(state, index) ? TUI_INK_MATCH : row->cost ? CAIRN_INK_BOLD : CAIRN_INK_PLAIN;
	struct cairn_tally cost = row->cost ? *row->cost : (struct cairn_tally){ 0 };
	tui_list_line(&state->list, canvas, index, true);
	add_share(app, state, cost.self);
	add_share(app, state, cost.total);
	if (row->kind == SOURCE)
		add_source(app, state, row, ink);
	else if (row->kind == INSTRUCTION)
		add_instruction(canvas, row->instruction, ink);
	else if (row->kind == FILE_NAME)
		tui_field(canvas, CAIRN_INK_CYAN, source_of(state, row)->path, tui_room(canvas));
	else if (row->kind == HOST)
		tui_printf(canvas, CAIRN_INK_BOLD, "%s%s:", row->instruction->host ? "inlined into " : "out of line",
			   row->instruction->host ?: "");
	else
		tui_add(canvas, CAIRN_INK_DIM, "    ?  (code without a line: Tab shows it)");
}

/* Say what is wrong with the code under the cursor, and take the lines for that from @area. */
static struct cairn_error *draw_problem(struct tui_app *app, const struct state *state, struct tui_area *area)
{
	const struct cairn_source_file *source =
		state->rows.count ? source_of(state, &state->rows.items[state->list.cursor]) : NULL;
	if (state->shows_assembly)
		source = state->wish == EITHER ? missing_source(state) : NULL;
	CAIRN_SCOPED(cairn_text) text = { 0 };
	if (state->shows_assembly && state->annotation.no_code)
		cairn_text_printf(&text, "%s", state->annotation.no_code);
	else if (source && source->state != CAIRN_SOURCE_FOUND)
		cairn_text_printf(&text, "%s %s", source->path, cairn_source_state_problem(source->state));
	else if (!state->rows.count)
		cairn_text_printf(&text, "There is no code to show.");
	tui_cut_top(area, tui_paragraph(&app->canvas, *area, 0, CAIRN_INK_YELLOW, cairn_text_get(&text)));
	return cairn_text_error(&text);
}

static struct cairn_error *draw(struct tui_app *app, void *context, struct tui_area area)
{
	struct state *state = context;
	struct tui_canvas *canvas = &app->canvas;
	if (!state->is_annotated) {
		tui_paragraph(canvas, area, 1, CAIRN_INK_PLAIN, "The function has no samples now.");
		return NULL;
	}
	tui_line(canvas, tui_cut_top(&area, 1), 0, CAIRN_INK_PLAIN);
	tui_share(canvas, tui_percent(app, state->annotation.cost.self));
	tui_share(canvas, tui_percent(app, state->annotation.cost.total));
	tui_add_function(app, state->annotation.function);
	CAIRN_TRY(draw_problem(app, state, &area));
	if (!state->rows.count)
		return NULL;
	tui_line(canvas, tui_cut_top(&area, 1), 0, TUI_INK_HEADING);
	tui_printf(canvas, CAIRN_INK_PLAIN, "  SELF  TOTAL %s, AS SHARES OF THIS FUNCTION",
		   state->shows_assembly ? " ADDRESS  ASSEMBLY" : " LINE  SOURCE");
	tui_list_place(&state->list, area);
	TUI_EACH_VISIBLE(row, &state->list)
	draw_row(app, state, row);
	return NULL;
}

/* Switch between source and assembly, and stay on the same line. */
static struct cairn_error *flip(struct tui_app *app, struct state *state)
{
	if (!state->annotation.line_count) {
		tui_say(app, "There are no source lines: build with -g, or give --debug-dir");
		return NULL;
	}
	struct row from = state->rows.count ? state->rows.items[state->list.cursor] : (struct row){ 0 };
	state->wish = state->shows_assembly ? WANTS_SOURCE : WANTS_ASSEMBLY;
	state->list = (struct tui_list){ 0 };
	CAIRN_TRY(make_rows(state));
	const struct row *best = NULL;
	CAIRN_VEC_EACH(row, &state->rows)
		if (row->file == from.file && row->line == from.line &&
		    (!best || (row->cost && (!best->cost || is_hotter(row, best)))))
			best = row;
	if (best)
		tui_list_jump(&state->list, best - state->rows.items);
	return NULL;
}

static struct cairn_error *key(struct tui_app *app, void *context, struct tui_key pressed)
{
	struct state *state = context;
	if (!state->is_annotated)
		return NULL;
	const struct row *row = state->rows.count ? &state->rows.items[state->list.cursor] : NULL;
	if (pressed.code == '\t' || pressed.code == 'a') {
		CAIRN_TRY(flip(app, state));
	} else if (pressed.code == 'e') {
		if (!row || !row->cost || !go_to_hot_row(state, row))
			go_to_hot_row(state, NULL);
	} else if (pressed.code == TUI_RIGHT) {
		state->shift += SHIFT_COLUMNS;
	} else if (pressed.code == TUI_LEFT) {
		state->shift -= CAIRN_MIN(state->shift, SHIFT_COLUMNS);
	} else {
		tui_list_move(&state->list, pressed);
	}
	choose(state);
	return NULL;
}

static struct cairn_error *find(struct tui_app *app __attribute__((unused)), void *context, bool next, bool *found)
{
	struct state *state = context;
	*found = state->rows.count && tui_list_find(&state->list, next, matches, state);
	if (*found)
		choose(state);
	return NULL;
}

static uint32_t function(const struct tui_app *app __attribute__((unused)), const void *context)
{
	const struct state *state = context;
	return state->is_annotated ? state->annotation.function : CAIRN_NONE;
}

static void clear(void *context)
{
	struct state *state = context;
	cairn_annotation_clear(&state->annotation);
	cairn_vec_clear(&state->rows);
}

const struct tui_screen tui_code_screen = {
	.title = "Code",
	.hints = "Tab Source/assembly|e Next hottest|Bksp Back",
	.size = sizeof(struct state),
	.update = update,
	.enter = enter,
	.draw = draw,
	.key = key,
	.find = find,
	.function = function,
	.clear = clear,
};
