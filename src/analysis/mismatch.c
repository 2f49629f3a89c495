#include "analysis/mismatch.h"

#include <inttypes.h>

#include "analysis/remarks.h"
#include "analysis/totals.h"

#define MAX_LISTED 8

/* What the samples offer in place of what was asked for. */
struct offers {
	const struct cairn_selection *all; // of the event
	struct cairn_strings seen;
	struct cairn_text item;
};

static void offers_clear(struct offers *offers)
{
	cairn_strings_clear(&offers->seen);
	cairn_text_clear(&offers->item);
}

static struct cairn_error *keep_item(struct offers *offers)
{
	const char *kept;
	if (offers->seen.texts.count <= MAX_LISTED)
		CAIRN_TRY(cairn_keep_text(&offers->seen, &offers->item, &kept));
	cairn_text_truncate(&offers->item, 0);
	return NULL;
}

#define OFFER(offers, ...) (cairn_text_printf(&(offers)->item, __VA_ARGS__), keep_item(offers))

static struct cairn_error *offer_rows(struct offers *offers, enum cairn_group group)
{
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	CAIRN_TRY(cairn_totals_init(&totals, offers->all, group));
	cairn_totals_sort(&totals, CAIRN_SORT_TOTAL);
	CAIRN_VEC_EACH(row, &totals.rows)
		if (!cairn_starts_with(row->name, "[unknown "))
			CAIRN_TRY(OFFER(offers, "%s", row->name));
	return NULL;
}

static struct cairn_error *offer_modes(struct offers *offers)
{
	CAIRN_EACH_SELECTED(sample, offers->all) {
		uint32_t mode = offers->all->profile->attributes.items[sample->attributes].mode;
		if (mode != CAIRN_MODE_UNKNOWN)
			return OFFER(offers, "only %s samples", mode == CAIRN_MODE_USER ? "user" : "kernel");
	}
	return NULL;
}

static struct cairn_error *offer_labels(struct offers *offers)
{
	const struct cairn_profile *profile = offers->all->profile;
	CAIRN_VEC_EACH(label, &profile->labels) {
		const char *key = cairn_profile_text(profile, label->key);
		CAIRN_TRY(label->text == CAIRN_NONE
				  ? OFFER(offers, "%s=%" PRId64, key, label->number)
				  : OFFER(offers, "%s=%s", key, cairn_profile_text(profile, label->text)));
	}
	return NULL;
}

static struct cairn_error *offer_times(struct offers *offers)
{
	const struct cairn_profile *profile = offers->all->profile;
	uint64_t start = cairn_start_time(profile), first = UINT64_MAX, last = 0;
	CAIRN_EACH_SELECTED(sample, offers->all) {
		if (profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_TIMES) {
			first = CAIRN_MIN(first, CAIRN_MAX(sample->time, start));
			last = CAIRN_MAX(last, CAIRN_MAX(sample->time, start));
		}
	}
	if (first > last)
		return NULL;
	return OFFER(offers, "samples from %.3f to %.3f seconds", (double)(first - start) / 1e9,
		     (double)(last - start) / 1e9);
}

/* One option of a filter. */
struct part {
	const char *option;
	struct cairn_filter alone;
	const char *subject; // what the profile may not record
	enum cairn_group group; // the rows to offer, without an `offer`
	struct cairn_error *(*offer)(struct offers *offers);
};

static struct cairn_error *explain_part(const struct cairn_selection *all, const struct part *part,
					struct cairn_text *text)
{
	CAIRN_SCOPED(offers) offers = { .all = all };
	CAIRN_TRY(part->offer ? part->offer(&offers) : offer_rows(&offers, part->group));
	cairn_text_printf(text, "no sample passes %s: the profile ", part->option);
	if (!offers.seen.texts.count)
		cairn_text_printf(text, "records no %s", part->subject);
	for (size_t i = 0; i < offers.seen.texts.count; i++)
		cairn_text_printf(text, "%s%s", i ? ", " : "has ", i < MAX_LISTED ? offers.seen.texts.items[i] : "...");
	return NULL;
}

struct cairn_error *cairn_explain_mismatch(const struct cairn_selection *selection, const struct cairn_filter *filter,
					   struct cairn_text *text)
{
	const struct cairn_profile *profile = selection->profile;
	CAIRN_SCOPED(cairn_selection) all = { 0 };
	CAIRN_TRY(cairn_select(&all, selection->display,
			       &(struct cairn_filter){ .events = filter->events, .idle = true }, selection->event));
	if (!all.rows) {
		cairn_text_printf(text, "%s",
				  profile->samples.count
					  ? "the event has no samples: `cairn info` shows which events have"
					  : "the profile has no samples: record for longer, or at a higher rate (-F)");
		return NULL;
	}
	const struct part parts[] = {
		{ "--pids", { .pids = filter->pids }, "processes", CAIRN_GROUP_PROCESS },
		{ "--processes", { .processes = filter->processes }, "processes", CAIRN_GROUP_PROCESS },
		{ "--lwps", { .tids = filter->tids }, "threads", CAIRN_GROUP_THREAD },
		{ "--threads", { .threads = filter->threads }, "threads", CAIRN_GROUP_THREAD },
		{ "--cpus", { .cpus = filter->cpus }, "CPUs", CAIRN_GROUP_CPU },
		{ filter->kernel ? "--kernel" : "--user",
		  { .kernel = filter->kernel, .user = filter->user },
		  "modes",
		  .offer = offer_modes },
		{ "--time", { .time = filter->time }, "times", .offer = offer_times },
		{ "--label", { .labels = filter->labels }, "labels", .offer = offer_labels },
		{ "--ldlat", { .min_load_latency = filter->min_load_latency }, "labels", .offer = offer_labels },
		{ "--oplat", { .min_op_latency = filter->min_op_latency }, "labels", .offer = offer_labels },
		{ "--mmio", { .mmio = filter->mmio }, "labels", .offer = offer_labels },
		{ "--focus", { .focus = filter->focus }, "functions", CAIRN_GROUP_FUNCTION },
		{ "--ignore", { .ignore = filter->ignore }, "functions", CAIRN_GROUP_FUNCTION },
	};
	for (size_t i = 0; i < CAIRN_COUNT(parts); i++) {
		struct cairn_filter alone = parts[i].alone;
		alone.events = filter->events;
		alone.idle = true;
		CAIRN_SCOPED(cairn_selection) passed = { 0 };
		CAIRN_TRY(cairn_select(&passed, selection->display, &alone, selection->event));
		if (!passed.rows)
			return explain_part(&all, &parts[i], text);
	}
	cairn_text_printf(text, "no sample passes all the filters at once: leave one out");
	return NULL;
}
