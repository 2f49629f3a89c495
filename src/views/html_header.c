/* The part of the page's data that is JSON. Its types are in web/types.js. */
#include "analysis/owners.h"
#include "analysis/quality.h"
#include "analysis/short_name.h"
#include "views/diff_words.h"
#include "views/flame.h"
#include "views/html_data.h"

#define MAX_TAILS 8

void cairn_html_write_text(struct cairn_json *json, const char *key, const char *raw)
{
	CAIRN_SCOPED(cairn_text) safe = { 0 };
	cairn_text_add_safe(&safe, raw ? raw : "");
	json->failed |= safe.failed;
	cairn_json_string(json, key, cairn_text_get(&safe));
}

static void write_texts(struct cairn_json *json, const char *key, const cairn_texts *texts)
{
	cairn_json_open(json, key, '[');
	CAIRN_VEC_EACH(text, texts)
		cairn_html_write_text(json, NULL, *text);
	cairn_json_close(json, ']');
}

static void write_facts(struct cairn_json *json, const struct cairn_profile *profile)
{
	cairn_json_open(json, "facts", '[');
	for (size_t i = 0; i < profile->facts.count; i++) {
		cairn_json_open(json, NULL, '{');
		cairn_html_write_text(json, "key", cairn_profile_text(profile, profile->facts.items[i].key));
		cairn_html_write_text(json, "value", cairn_profile_text(profile, profile->facts.items[i].value));
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

static void write_events(struct cairn_json *json, const struct cairn_profile *profile)
{
	cairn_json_open(json, "events", '[');
	for (uint32_t i = 0; i < profile->events.count; i++) {
		const struct cairn_event *event = &profile->events.items[i];
		cairn_json_open(json, NULL, '{');
		cairn_html_write_text(json, "name", cairn_profile_text(profile, event->name));
		cairn_html_write_text(json, "unit",
				      event->flags & CAIRN_EVENT_UNWEIGHTED ? "samples"
									    : cairn_profile_text(profile, event->unit));
		cairn_json_integer(json, "scale", event->scale);
		cairn_json_real(json, "nanoseconds", cairn_event_nanoseconds(profile, i));
		cairn_json_bool(json, "hasCounts", event->flags & CAIRN_EVENT_HAS_COUNTS);
		cairn_json_bool(json, "hasTimes", event->flags & CAIRN_EVENT_HAS_TIMES);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

static void write_threads(struct cairn_json *json, const struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_text) name = { 0 };
	size_t count = cairn_owner_count(profile, CAIRN_SPLIT_THREAD);
	cairn_json_open(json, "threads", '[');
	for (uint32_t thread = 0; thread < count; thread++) {
		cairn_text_truncate(&name, 0);
		cairn_owner_name(profile, CAIRN_SPLIT_THREAD, count, thread, &name);
		cairn_html_write_text(json, NULL, cairn_text_get(&name));
	}
	cairn_json_close(json, ']');
	json->failed |= name.failed;
}

static void write_tails(struct cairn_json *json, const char *name)
{
	cairn_json_open(json, "tails", '[');
	for (size_t count = 0; count < MAX_TAILS && (name = cairn_skip_qualifier(name)); count++)
		cairn_html_write_text(json, NULL, name);
	cairn_json_close(json, ']');
}

static void write_functions(struct cairn_json *json, const struct cairn_html *html)
{
	const struct cairn_display *display = html->selection->display;
	CAIRN_SCOPED(cairn_text) brief = { 0 };
	cairn_json_open(json, "functions", '[');
	for (uint32_t function = 0; function < display->functions.count; function++) {
		const char *name = cairn_display_name(display, function);
		uint32_t line;
		const char *file = cairn_display_file(display, function, &line);
		cairn_text_truncate(&brief, 0);
		cairn_short_name(&brief, name);
		cairn_json_open(json, NULL, '{');
		cairn_html_write_text(json, "name", name);
		if (strcmp(name, cairn_text_get(&brief)) != 0)
			cairn_html_write_text(json, "brief", cairn_text_get(&brief));
		write_tails(json, cairn_text_get(&brief));
		cairn_html_write_text(json, "image", cairn_display_image(display, function));
		cairn_json_integer(json, "kind", cairn_code_kind(display, function));
		if (file) {
			cairn_html_write_text(json, "file", file);
			cairn_json_integer(json, "line", line);
		}
		if (html->comparison)
			cairn_html_write_text(json, "verdict",
					      cairn_verdict_name(html->comparison->verdicts[function]));
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
	json->failed |= brief.failed;
}

static void write_comparison(struct cairn_json *json, const struct cairn_comparison *comparison)
{
	cairn_json_open(json, "comparison", '{');
	const struct cairn_diff *diff = comparison->diff;
	cairn_json_open(json, "factors", '[');
	for (size_t run = 0; run < diff->runs->list.count; run++)
		cairn_json_real(json, NULL,
				diff->shares ? cairn_of_baseline(diff, diff->factors[run]) : diff->factors[run]);
	cairn_json_close(json, ']');
	cairn_json_real(json, "minVanished", CAIRN_MIN_VANISHED);
	cairn_json_bool(json, "shares", diff->shares);
	write_texts(json, "findings", &comparison->findings);
	cairn_json_close(json, '}');
}

struct cairn_error *cairn_html_write_header(FILE *out, const struct cairn_html *html,
					    const struct cairn_html_clock *clock)
{
	const struct cairn_profile *profile = html->selection->profile;
	if (html->main_event == CAIRN_NONE)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events, so there is nothing to show");
	CAIRN_SCOPED(cairn_quality) quality = { 0 };
	CAIRN_TRY(cairn_quality_init(&quality, html->selection));

	struct cairn_json json = { .out = out };
	cairn_json_open(&json, NULL, '{');
	cairn_json_integer(&json, "mainEvent", html->main_event);
	cairn_json_integer(&json, "tick", (int64_t)clock->tick);
	cairn_json_integer(&json, "ticks", (int64_t)clock->ticks);
	cairn_json_bool(&json, "omitsIdle", !cairn_cost_is_zero(html->selection->idle));
	cairn_html_write_text(&json, "command", cairn_profiled_command(profile));
	write_texts(&json, "warnings", html->comparison ? html->comparison->remarks : &quality.warnings);
	write_facts(&json, profile);
	write_events(&json, profile);
	write_threads(&json, profile);
	write_functions(&json, html);
	if (html->comparison)
		write_comparison(&json, html->comparison);
	if (html->source)
		CAIRN_TRY(cairn_html_write_listings(&json, html));
	return cairn_json_finish(&json);
}
