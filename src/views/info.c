#include "views/info.h"

#include <time.h>

#include "analysis/owners.h"
#include "views/grid.h"

#define LABEL_WIDTH 13

struct rank {
	struct cairn_cost cost;
	uint32_t index;
};

static int compare_ranks(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;
	int order = cairn_cost_compare(a->cost, b->cost);
	return order ? order : CAIRN_COMPARE(a->index, b->index);
}

struct cairn_error *cairn_info_order(const struct cairn_presence *places, size_t count, bool all, cairn_ids *order)
{
	CAIRN_AUTO_VEC CAIRN_VEC(struct rank) ranks = { 0 };
	for (uint32_t i = 0; i < count; i++)
		if (all || places[i].rows)
			CAIRN_TRY(cairn_vec_push(&ranks, (struct rank){ { places[i].weight, places[i].samples }, i }));
	cairn_vec_sort(&ranks, compare_ranks);
	order->count = 0;
	CAIRN_VEC_EACH(rank, &ranks)
		CAIRN_TRY(cairn_vec_push(order, rank->index));
	return NULL;
}

const char *cairn_image_problem_name(const struct cairn_image *image)
{
	static const char *const names[] = {
		[CAIRN_IMAGE_NO_SYMBOLS] = "no symbols",
		[CAIRN_IMAGE_MISSING] = "missing",
		[CAIRN_IMAGE_STALE] = "stale",
		[CAIRN_IMAGE_UNREADABLE] = "unreadable",
	};
	return image->problem < CAIRN_COUNT(names) ? names[image->problem] : NULL;
}

static void print_fact(struct cairn_page *page, const char *key, const char *value)
{
	size_t width = cairn_page_measure(page, key);
	cairn_page_add(page, CAIRN_INK_BOLD, key);
	cairn_page_spaces(page, 2 + LABEL_WIDTH - CAIRN_MIN(width, LABEL_WIDTH));
	cairn_page_add(page, CAIRN_INK_PLAIN, value);
	cairn_page_end_line(page);
}

static void print_facts(struct cairn_page *page, const struct cairn_summary *summary)
{
	const struct cairn_profile *profile = summary->selection->profile;
	CAIRN_VEC_EACH(fact, &profile->facts)
		print_fact(page, cairn_profile_text(profile, fact->key), cairn_profile_text(profile, fact->value));
	time_t seconds = profile->start_unix_ns / CAIRN_NS_PER_SECOND;
	struct tm date;
	char text[64];
	if (seconds && gmtime_r(&seconds, &date) && strftime(text, sizeof(text), "%F %T UTC", &date))
		print_fact(page, "started", text);
	if (summary->duration)
		print_fact(page, "duration", cairn_format_duration((double)summary->duration).text);
	if (profile->counters[CAIRN_COUNTER_USER_NS] || profile->counters[CAIRN_COUNTER_KERNEL_NS]) {
		print_fact(page, "user time",
			   cairn_format_duration((double)profile->counters[CAIRN_COUNTER_USER_NS]).text);
		print_fact(page, "kernel time",
			   cairn_format_duration((double)profile->counters[CAIRN_COUNTER_KERNEL_NS]).text);
	}
}

static struct cairn_error *print_events(struct cairn_page *page, const struct cairn_info *info)
{
	static const struct cairn_column columns[] = {
		{ "Samples", .is_number = true },
		{ "Weight", .is_number = true },
		{ "Event" },
		{ "Unit" },
		{ "Sampled" },
	};
	const struct cairn_profile *profile = info->summary->selection->profile;
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	CAIRN_VEC_EACH(id, info->events) {
		const struct cairn_event *event = &profile->events.items[*id];
		struct cairn_cost cost = info->summary->events[*id];
		char rate[64] = "";
		if (event->frequency)
			snprintf(rate, sizeof(rate), "at %s Hz", cairn_format_count(event->frequency).text);
		else if (event->period)
			snprintf(rate, sizeof(rate), "every %s", cairn_format_count(event->period).text);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN,
			       event->flags & CAIRN_EVENT_HAS_COUNTS ? cairn_format_count(cost.count).text : NULL);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_format_weight(profile, *id, cost.weight).text);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_profile_text(profile, event->name));
		cairn_grid_add(&grid, CAIRN_INK_DIM, cairn_profile_text(profile, event->unit));
		cairn_grid_add(&grid, CAIRN_INK_DIM, rate);
	}
	cairn_page_end_line(page);
	return cairn_grid_print(&grid);
}

static void add_presence(struct cairn_grid *grid, const struct cairn_summary *summary,
			 const struct cairn_presence *place)
{
	cairn_grid_add(grid, CAIRN_INK_PLAIN, summary->has_counts ? cairn_format_count(place->samples).text : NULL);
	cairn_grid_percent(grid, CAIRN_INK_PLAIN, cairn_percent(place->weight, summary->magnitude));
}

static struct cairn_error *print_table(struct cairn_grid *grid, size_t count)
{
	size_t shown = grid->cells.count / grid->column_count;
	if (shown)
		cairn_page_end_line(grid->page);
	CAIRN_TRY(cairn_grid_print(grid));
	if (shown < count) {
		cairn_page_printf(grid->page, CAIRN_INK_DIM, "and %s more (--limit 0 shows all)",
				  cairn_format_count(count - shown).text);
		cairn_page_end_line(grid->page);
	}
	return NULL;
}

static struct cairn_error *print_owners(struct cairn_page *page, const struct cairn_info *info, enum cairn_split kind,
					const struct cairn_presence *places, const char *title)
{
	const struct cairn_profile *profile = info->summary->selection->profile;
	size_t count = cairn_owner_count(profile, kind);
	CAIRN_AUTO_VEC cairn_ids order = { 0 };
	CAIRN_TRY(cairn_info_order(places, count, false, &order));
	if (order.count == 1 && order.items[0] == count - 1)
		return NULL;
	const struct cairn_column columns[] = { { "Samples", .is_number = true },
						{ "Share", .is_number = true },
						{ title } };
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	CAIRN_SCOPED(cairn_text) name = { 0 };
	for (size_t i = 0; i < order.count && (!info->limit || i < info->limit); i++) {
		cairn_text_truncate(&name, 0);
		cairn_owner_name(profile, kind, count, order.items[i], &name);
		add_presence(&grid, info->summary, &places[order.items[i]]);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN, cairn_text_get(&name));
	}
	CAIRN_TRY(cairn_text_error(&name));
	return print_table(&grid, order.count);
}

static struct cairn_error *print_images(struct cairn_page *page, const struct cairn_info *info)
{
	static const struct cairn_column columns[] = {
		{ "Samples", .is_number = true },
		{ "Share", .is_number = true },
		{ "Image" },
		{ "Problem" },
	};
	const struct cairn_profile *profile = info->summary->selection->profile;
	CAIRN_AUTO_VEC cairn_ids order = { 0 };
	CAIRN_TRY(cairn_info_order(info->summary->images, profile->images.count, true, &order));
	CAIRN_SCOPED(cairn_grid) grid = { page, columns, CAIRN_COUNT(columns) };
	for (size_t i = 0; i < order.count && (!info->limit || i < info->limit); i++) {
		const struct cairn_image *image = &profile->images.items[order.items[i]];
		add_presence(&grid, info->summary, &info->summary->images[order.items[i]]);
		cairn_grid_add(&grid, CAIRN_INK_PLAIN,
			       image->path ? cairn_profile_text(profile, image->path) : CAIRN_UNKNOWN);
		cairn_grid_add(&grid, CAIRN_INK_YELLOW, cairn_image_problem_name(image));
	}
	return print_table(&grid, order.count);
}

static void print_quality(struct cairn_page *page, const struct cairn_info *info)
{
	const uint64_t *counters = info->summary->selection->profile->counters;
	cairn_page_end_line(page);
	if (info->summary->has_counts) {
		print_fact(page, "lost samples", cairn_format_count(counters[CAIRN_COUNTER_LOST_SAMPLES]).text);
		print_fact(page, "truncated", cairn_format_count(info->quality->truncated).text);
		print_fact(page, "unnamed", cairn_format_count(info->quality->unnamed).text);
	}
	print_fact(page, "input", counters[CAIRN_COUNTER_CUT_SHORT] ? "cut short" : "complete");
}

struct cairn_error *cairn_write_info(struct cairn_page *page, const struct cairn_info *info)
{
	print_facts(page, info->summary);
	CAIRN_TRY(print_events(page, info));
	CAIRN_TRY(print_owners(page, info, CAIRN_SPLIT_PROCESS, info->summary->processes, "Process"));
	CAIRN_TRY(print_owners(page, info, CAIRN_SPLIT_THREAD, info->summary->threads, "Thread"));
	CAIRN_TRY(print_owners(page, info, CAIRN_SPLIT_CPU, info->summary->cpus, "CPU"));
	CAIRN_TRY(print_images(page, info));
	print_quality(page, info);
	return cairn_page_error(page);
}
