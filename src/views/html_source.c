/* The hot source lines of the dearest functions, for the page. */
#include "analysis/annotation.h"
#include "analysis/totals.h"
#include "views/html_data.h"

/* Each listing takes a pass over the stacks, and shows a piece of the source to whoever gets the page. */
#define MAX_BY_SELF 40
#define MAX_BY_TOTAL 20
#define CONTEXT_LINES 2

static void write_line(struct cairn_json *json, const struct cairn_source_file *source, uint32_t line,
		       const struct cairn_tally *cost)
{
	cairn_json_open(json, NULL, '{');
	cairn_html_write_text(json, "file", source->path);
	cairn_json_integer(json, "line", line);
	cairn_html_write_text(json, "text", cairn_source_file_line(source, line));
	cairn_json_integer(json, "self", cost->self.weight);
	cairn_json_integer(json, "total", cost->total.weight);
	cairn_json_close(json, '}');
}

static void write_context(struct cairn_json *json, const struct cairn_source_file *source, uint64_t from, uint64_t to)
{
	for (uint64_t line = from; line < to && line <= source->starts.count; line++)
		write_line(json, source, (uint32_t)line, &(struct cairn_tally){ 0 });
}

static void write_file(struct cairn_json *json, const struct cairn_annotated_file *file)
{
	uint64_t next = 1;
	CAIRN_VEC_EACH(hot, &file->lines) {
		uint64_t line = hot->line;
		write_context(json, &file->source, CAIRN_MAX(next, line - CAIRN_MIN(line, CONTEXT_LINES)), line);
		write_line(json, &file->source, hot->line, &hot->cost);
		next = line + 1 + CONTEXT_LINES;
		if (hot != cairn_vec_last(&file->lines))
			next = CAIRN_MIN(next, hot[1].line);
		write_context(json, &file->source, line + 1, next);
	}
}

static void write_problems(struct cairn_json *json, const struct cairn_annotation *annotation)
{
	cairn_json_open(json, "notes", '[');
	CAIRN_VEC_EACH(file, &annotation->files) {
		const char *problem = cairn_source_state_problem(file->source.state);
		if (!problem || !file->lines.count)
			continue;
		CAIRN_SCOPED(cairn_text) note = { 0 };
		cairn_text_printf(&note, "%s %s", file->source.path, problem);
		json->failed |= note.failed;
		cairn_html_write_text(json, NULL, cairn_text_get(&note));
	}
	cairn_json_close(json, ']');
}

static struct cairn_error *write_listing(struct cairn_json *json, const struct cairn_selection *selection,
					 uint32_t function, const struct cairn_places *places)
{
	CAIRN_SCOPED(cairn_annotation) annotation = { 0 };
	CAIRN_TRY(cairn_annotation_init(&annotation, selection, function, places));
	if (!annotation.line_count)
		return NULL;
	cairn_json_open(json, NULL, '{');
	cairn_json_integer(json, "event", selection->event);
	cairn_json_integer(json, "function", function);
	cairn_json_integer(json, "whole", (int64_t)selection->magnitude);
	cairn_json_open(json, "lines", '[');
	CAIRN_VEC_EACH(file, &annotation.files)
		write_file(json, file);
	cairn_json_close(json, ']');
	write_problems(json, &annotation);
	cairn_json_close(json, '}');
	return NULL;
}

static void choose_dearest(struct cairn_totals *totals, enum cairn_sort sort, size_t limit, const bool *has_lines,
			   bool *chosen)
{
	cairn_totals_sort(totals, sort);
	CAIRN_VEC_EACH(row, &totals->rows) {
		if (limit && has_lines[row->function]) {
			chosen[row->function] = true;
			limit--;
		}
	}
}

static struct cairn_error *write_event(struct cairn_json *json, const struct cairn_html *html, uint32_t event,
				       const bool *has_lines)
{
	const struct cairn_display *display = html->selection->display;
	CAIRN_SCOPED(cairn_selection) selection = { 0 };
	CAIRN_SCOPED(cairn_totals) totals = { 0 };
	CAIRN_AUTO_FREE bool *chosen = NULL;
	CAIRN_TRY(cairn_select(&selection, display,
			       &(struct cairn_filter){ .only = html->selection->keep, .idle = true }, event));
	CAIRN_TRY(cairn_totals_init(&totals, &selection, CAIRN_GROUP_FUNCTION));
	CAIRN_TRY_ALLOC(chosen, display->functions.count);
	choose_dearest(&totals, CAIRN_SORT_SELF, MAX_BY_SELF, has_lines, chosen);
	choose_dearest(&totals, CAIRN_SORT_TOTAL, MAX_BY_TOTAL, has_lines, chosen);
	for (uint32_t function = 0; function < display->functions.count; function++)
		if (chosen[function])
			CAIRN_TRY(write_listing(json, &selection, function, html->source));
	return NULL;
}

struct cairn_error *cairn_html_write_listings(struct cairn_json *json, const struct cairn_html *html)
{
	const struct cairn_display *display = html->selection->display;
	CAIRN_AUTO_FREE bool *has_lines = NULL;
	CAIRN_TRY_ALLOC(has_lines, display->functions.count);
	CAIRN_VEC_EACH(shown, &display->frames)
		has_lines[shown->function] |= display->profile->frames.items[shown->frame].line != 0;
	cairn_json_open(json, "listings", '[');
	for (uint32_t event = 0; event < display->profile->events.count; event++)
		CAIRN_TRY(write_event(json, html, event, has_lines));
	cairn_json_close(json, ']');
	return NULL;
}
