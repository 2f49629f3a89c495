#include "cli/summary.h"

#include "cli/terminal.h"
#include "cli/view.h"
#include "views/grid.h"

#define MAX_ROWS 10
#define MIN_PERCENT 0.5
#define MIN_NO_STACK_PERCENT 10
/* A program that ran for at least this long, and was on a CPU for less than this part of it, mostly waited. */
#define MIN_WAITING_NS 100000000
#define MAX_BUSY_PERCENT 50

/* The cost of a function in one state, or the part of that with one line or one caller. */
enum aspect {
	WHOLE,
	BY_LINE,
	BY_CALLER,
};

struct tally {
	uint32_t function, state; // in the display; the state is a marker, or CAIRN_NONE
	uint32_t aspect;
	uint32_t detail, line; // a file and line, or a caller
	uint32_t reserved; // 0
	int64_t weight;
};

struct hot_spots {
	const struct cairn_selection *selection;
	CAIRN_TABLE(struct tally) tallies;
	struct cairn_text text;
};

static void hot_spots_clear(struct hot_spots *spots)
{
	cairn_table_clear(&spots->tallies);
	cairn_text_clear(&spots->text);
}

static struct cairn_error *add_to(struct hot_spots *spots, struct tally tally, int64_t weight)
{
	uint32_t id;
	CAIRN_TRY(cairn_table_intern_by(&spots->tallies, &tally, offsetof(struct tally, weight), &id));
	spots->tallies.items[id].weight += weight;
	return NULL;
}

/* The innermost of @location's first @count frames that is not in function @except, or CAIRN_NONE. */
static uint32_t innermost(const struct cairn_display *display, uint32_t location, size_t count, uint32_t except)
{
	size_t all = 0;
	const struct cairn_shown_frame *frames =
		location == CAIRN_NONE ? NULL : cairn_display_frames(display, location, &all);
	for (size_t i = CAIRN_MIN(count, all); i--;)
		if (frames[i].function != except)
			return frames[i].function;
	return CAIRN_NONE;
}

static bool is_in_system_header(const struct cairn_profile *profile, uint32_t frame)
{
	const char *file = cairn_profile_text(profile, profile->frames.items[frame].file);
	return strstr(file, "/include/c++/") || cairn_starts_with(file, "/usr/include/") ||
	       cairn_starts_with(file, "/rustc/");
}

static struct cairn_error *tally_row(struct hot_spots *spots, const struct cli_digest_row *row)
{
	const struct cairn_display *display = spots->selection->display;
	uint32_t subject = row->locations[CLI_DIGEST_SUBJECT];
	uint32_t state = innermost(display, row->locations[CLI_DIGEST_STATE], SIZE_MAX, CAIRN_NONE);
	size_t depth;
	const struct cairn_shown_frame *frames = cairn_display_frames(display, subject, &depth);
	while (state != CAIRN_NONE && depth > 1 && is_in_system_header(display->profile, frames[depth - 1].frame))
		depth--;
	uint32_t function = frames[depth - 1].function, caller = innermost(display, subject, depth, function);
	if (caller == CAIRN_NONE)
		caller = innermost(display, row->locations[CLI_DIGEST_CALLER], SIZE_MAX, function);

	const struct cairn_frame *frame = &display->profile->frames.items[frames[depth - 1].frame];
	int64_t weight = row->cost.weight;
	if (frame->line)
		CAIRN_TRY(add_to(spots, (struct tally){ function, state, BY_LINE, frame->file, frame->line }, weight));
	if (caller != CAIRN_NONE)
		CAIRN_TRY(add_to(spots, (struct tally){ function, state, BY_CALLER, caller }, weight));
	return add_to(spots, (struct tally){ function, state, WHOLE }, weight);
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;
	return a->weight != b->weight ? CAIRN_COMPARE(b->weight, a->weight) : memcmp(a, b, sizeof(*a));
}

/* Add a cell for the dearest line or caller of @whole, with its share of it. */
static void add_aspect(struct hot_spots *spots, struct cairn_grid *grid, const struct tally *whole, enum aspect aspect)
{
	const struct cairn_display *display = spots->selection->display;
	cairn_text_truncate(&spots->text, 0);
	CAIRN_VEC_EACH(part, &spots->tallies) {
		if (part->function != whole->function || part->state != whole->state || part->aspect != aspect)
			continue;
		if (aspect == BY_LINE)
			cairn_text_printf(&spots->text, "%s:%u",
					  cairn_base_name(cairn_profile_text(display->profile, part->detail)),
					  part->line);
		else
			cairn_text_printf(&spots->text, "%s", cairn_display_name(display, part->detail));
		if (part->weight < whole->weight)
			cairn_text_printf(&spots->text, " (%.0f%%)", cairn_percent(part->weight, whole->weight));
		break;
	}
	cairn_grid_add(grid, CAIRN_INK_DIM, cairn_text_get(&spots->text));
}

static struct cairn_error *print_hot_spots(struct cairn_page *page, const struct cairn_selection *selection,
					   const struct cli_digest *digest)
{
	CAIRN_SCOPED(hot_spots) spots = { selection };
	for (size_t i = 0; i < digest->rows.count; i++)
		if (selection->keep[i])
			CAIRN_TRY(tally_row(&spots, &digest->rows.items[i]));
	cairn_vec_sort(&spots.tallies, compare_tallies);

	static const struct cairn_column columns[] = {
		{ "Self%", .is_number = true },
		{ "Self", .is_number = true },
		{ "Function" },
		{ "State" },
		{ "Hottest line" },
		{ "Main caller" },
	};
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	size_t shown = 0;
	CAIRN_VEC_EACH(whole, &spots.tallies) {
		if (whole->aspect != WHOLE)
			continue;
		if (shown == MAX_ROWS || (shown && cairn_share(selection, whole->weight) < MIN_PERCENT))
			break;
		shown++;
		cairn_grid_cost(&grid, selection, whole->weight, true);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_display_name(selection->display, whole->function));
		cairn_grid_add(&grid, CAIRN_INK_PLAIN,
			       whole->state == CAIRN_NONE ? NULL
							  : cairn_display_name(selection->display, whole->state));
		add_aspect(&spots, &grid, whole, BY_LINE);
		add_aspect(&spots, &grid, whole, BY_CALLER);
	}
	CAIRN_TRY(cairn_text_error(&spots.text));
	cairn_page_end_line(page);
	cairn_page_heading(page, selection);
	cairn_page_end_line(page);
	CAIRN_TRY(cairn_grid_print(&grid));
	cairn_page_end_line(page);
	return cairn_page_error(page);
}

/* The CPU time that the samples stand for, or 0 if their event does not tell. */
static uint64_t sampled_ns(const struct cairn_selection *selection)
{
	double each = cairn_event_nanoseconds(selection->profile, selection->event);
	uint64_t frequency = selection->profile->events.items[selection->event].frequency;
	if (each > 0)
		return (uint64_t)(each * (double)selection->total.weight);
	return frequency ? selection->rows * CAIRN_NS_PER_SECOND / frequency : 0;
}

static void note_waiting(const struct cairn_selection *selection)
{
	const uint64_t *counters = selection->profile->counters;
	// The counters lack children that nobody waited for.
	uint64_t used =
		CAIRN_MAX(counters[CAIRN_COUNTER_USER_NS] + counters[CAIRN_COUNTER_KERNEL_NS], sampled_ns(selection));
	uint64_t elapsed = counters[CAIRN_COUNTER_ELAPSED_NS];
	if (elapsed >= MIN_WAITING_NS && cairn_percent((int64_t)used, elapsed) < MAX_BUSY_PERCENT)
		cli_note("the program was on a CPU for only %s of %s: record with --wall to see where it waited",
			 cairn_format_duration((double)used).text, cairn_format_duration((double)elapsed).text);
}

static void note_unseen_stacks(const struct cairn_selection *selection)
{
	const struct cairn_profile *profile = selection->profile;
	int64_t unseen = 0;
	CAIRN_EACH_SELECTED(sample, selection) {
		const struct cairn_stack_node *nodes = profile->stacks.nodes.items;
		uint32_t above = nodes[sample->stack].parent;
		uint32_t function = innermost(selection->display, nodes[above].key, SIZE_MAX, CAIRN_NONE);
		if (function != CAIRN_NONE &&
		    strcmp(cairn_display_name(selection->display, function), CAIRN_NO_STACK) == 0)
			unseen += sample->weight;
	}
	if (cairn_share(selection, unseen) >= MIN_NO_STACK_PERCENT && geteuid() != 0)
		cli_note("%.0f%% of the time has " CAIRN_NO_STACK
			 ": waits under 10 ms, waits for a CPU and time in the "
			 "kernel get theirs only when root records",
			 cairn_share(selection, unseen));
}

static bool mentions(const struct cairn_quality *quality, const char *text)
{
	CAIRN_VEC_EACH(warning, &quality->warnings)
		if (strstr(*warning, text))
			return true;
	return false;
}

static void print_notes(const struct cli_summary *summary, const struct cairn_selection *selection,
			const struct cairn_quality *quality)
{
	const struct cairn_profile *profile = selection->profile;
	uint64_t unseen = profile->counters[CAIRN_COUNTER_UNSEEN_KERNEL_NS];
	uint64_t used = profile->counters[CAIRN_COUNTER_USER_NS] + profile->counters[CAIRN_COUNTER_KERNEL_NS];
	if (unseen && !mentions(quality, "perf_event_paranoid"))
		cli_note("%s in the kernel (%.1f%% of the CPU time) is not shown, because this user may not sample it",
			 cairn_format_duration((double)unseen).text, cairn_percent((int64_t)unseen, used));
	if (selection->idle.weight)
		cli_note("threads that never ran during the recording are left out (%s): --idle shows them",
			 cairn_format_weight(profile, selection->event, selection->idle.weight).text);
	note_unseen_stacks(selection);
	if (summary->of_one_program)
		note_waiting(selection);
}

static void add_shell_word(struct cairn_text *text, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
	const char *quote = word[strspn(word, plain)] ? "'" : "";
	cairn_text_printf(text, " %s%s", quote, *word == '-' ? "./" : "");
	for (; *word; word++)
		cairn_text_add(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
	cairn_text_printf(text, "%s", quote);
}

static struct cairn_error *print_ending(struct cairn_page *page, const struct cli_summary *summary,
					const struct cairn_selection *selection, bool all_idle)
{
	const struct cairn_profile *profile = selection->profile;
	uint64_t samples = 0;
	CAIRN_VEC_EACH(sample, &profile->samples)
		samples += profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_COUNTS ? sample->count : 0;
	page->style.width = 0; // a path or command that is cut is of no use
	cairn_page_printf(page, CAIRN_INK_PLAIN, "Wrote %s: %s sample%s over %s, %s bytes",
			  summary->path ? summary->path : "the recording", cairn_format_count(samples).text,
			  samples == 1 ? "" : "s",
			  cairn_format_duration((double)profile->counters[CAIRN_COUNTER_ELAPSED_NS]).text,
			  cairn_format_count(summary->size).text);
	cairn_page_end_line(page);
	if (!summary->shows_functions || !summary->path || !selection->rows)
		return cairn_page_error(page);
	CAIRN_SCOPED(cairn_text) file = { 0 };
	cairn_text_printf(&file, "%s", all_idle ? " --idle" : "");
	if (strcmp(summary->path, CLI_DEFAULT_PROFILE) != 0)
		add_shell_word(&file, summary->path);
	cairn_page_add(page, CAIRN_INK_PLAIN, "Next: ");
	cairn_page_printf(page, CAIRN_INK_BOLD, "cairn calltree%s", cairn_text_get(&file));
	cairn_page_add(page, CAIRN_INK_PLAIN, ", or for a flame graph ");
	cairn_page_printf(page, CAIRN_INK_BOLD, "cairn export -o flame.html%s", cairn_text_get(&file));
	cairn_page_end_line(page);
	CAIRN_TRY(cairn_text_error(&file));
	return cairn_page_error(page);
}

struct cairn_error *cli_print_summary(const struct cli_summary *summary, const struct cli_digest *digest,
				      struct cairn_profile *profile)
{
	CAIRN_TRY(cli_digest_restore(digest, profile));
	CAIRN_SCOPED(cairn_display) display = { 0 };
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	CAIRN_SCOPED(cairn_quality) quality = { 0 };
	uint32_t event = cairn_profile_main_event(profile);
	CAIRN_TRY(cairn_display_init(&display, profile, &(struct cairn_shape){ .short_names = true }));
	CAIRN_TRY(cairn_select(&selection, &display, NULL, event));
	bool all_idle = !selection.rows && selection.idle.weight; // a hang, where those waits are the answer
	if (all_idle) {
		cairn_selection_clear(&selection);
		CAIRN_TRY(cairn_select(&selection, &display, &(struct cairn_filter){ .idle = true }, event));
	}
	CAIRN_TRY(cairn_quality_init(&quality, &selection));

	CAIRN_SCOPED(cairn_page) page = { stderr, cli_style(stderr) };
	if (summary->shows_functions && selection.rows)
		CAIRN_TRY(print_hot_spots(&page, &selection, digest));
	if (summary->shows_functions && all_idle)
		cli_note("no thread ran during the recording, so views show these waits only with --idle");
	if (summary->shows_functions && !selection.rows)
		cli_note("there are no samples, because too little ran: record something longer, or sample more often");
	if (summary->shows_functions)
		print_notes(summary, &selection, &quality);
	CAIRN_VEC_EACH(warning, &quality.warnings)
		if (summary->shows_warnings)
			cli_warn("%s", *warning);
	return print_ending(&page, summary, &selection, all_idle);
}
