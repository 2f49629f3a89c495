/* A flame graph as a picture. It has no script, because sites that show it as an image would not run one. */
#include <math.h>

#include "analysis/quality.h"
#include "analysis/short_name.h"
#include "views/diff_words.h"
#include "views/export.h"
#include "views/flame.h"
#include "views/page.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 16
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define HEADER_HEIGHT 66
#define ROW_HEIGHT 18
#define LABEL_PADDING 4
#define COLUMN_WIDTH 6.65 // of an 11 px monospaced font
#define MIN_FRAME_WIDTH 1.0

#define MAX_LEVELS 200
#define MIN_LABEL_COLUMNS 3
#define TITLE_COLUMNS 110
#define NOTE_COLUMNS 170

static const char style[] = "<style>\n"
			    "text{font:11px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1f2328;"
			    "pointer-events:none}\n"
			    ".title,.note{font:12px system-ui,'Segoe UI',Helvetica,Arial,sans-serif;fill:#59636e}\n"
			    ".title{font-size:16px;font-weight:600;fill:#1f2328}\n"
			    ".paper{fill:#fff}\n"
			    "g:hover rect{stroke:#1f2328}\n"
			    ".gone{fill-opacity:.45;stroke:#3b7dd8;stroke-dasharray:3 2}\n"
			    "@media(prefers-color-scheme:dark){.paper{fill:#14171c}.title{fill:#e6e9ee}"
			    ".note{fill:#9aa4b2}.gone{fill-opacity:.8}}\n"
			    "</style>\n";

struct picture {
	FILE *out;
	const struct cairn_selection *selection;
	const struct cairn_comparison *comparison; // or NULL
	struct cairn_flame flame;
	struct cairn_quality quality;
	cairn_texts notes;
	struct cairn_text raw, safe;
};

static void picture_clear(struct picture *picture)
{
	cairn_flame_clear(&picture->flame);
	cairn_quality_clear(&picture->quality);
	cairn_vec_clear(&picture->notes);
	cairn_text_clear(&picture->raw);
	cairn_text_clear(&picture->safe);
}

static const char *make_safe(struct picture *picture, const char *raw)
{
	cairn_text_truncate(&picture->safe, 0);
	cairn_text_add_safe(&picture->safe, raw);
	return cairn_text_get(&picture->safe);
}

static void write_escaped(FILE *out, const char *safe, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("<>&", safe[i]))
			fprintf(out, "&#%d;", safe[i]);
		else
			fputc(safe[i], out);
	}
}

/* Write @raw as character data, ending in an ellipsis if it needs more than @room columns. */
static void write_text(struct picture *picture, const char *raw, size_t room)
{
	const char *safe = make_safe(picture, raw);
	size_t columns;
	bool fits = cairn_text_width(safe) <= room;
	write_escaped(picture->out, safe, fits ? strlen(safe) : cairn_text_fit(safe, room - 1, &columns));
	if (!fits)
		fputs("…", picture->out);
}

struct colour {
	double hue, saturation, lightness;
};

/* Not every program that draws SVG knows hsl(). */
static void write_colour(FILE *out, struct colour colour)
{
	double reach = colour.saturation * fmin(colour.lightness, 1 - colour.lightness);
	fputc('#', out);
	for (int channel = 0; channel < 3; channel++) {
		double sector = fmod(12 - 4 * channel + colour.hue / 30, 12);
		double value = colour.lightness - reach * fmax(-1, fmin(fmin(sector - 3, 9 - sector), 1));
		fprintf(out, "%02x", (unsigned)lround(255 * value));
	}
}

static struct colour colour_of_code(enum cairn_code_kind kind, const char *name)
{
	static const struct {
		struct colour first;
		double hues;
	} ranges[] = {
		[CAIRN_CODE_USER] = { { 10, 0.90, 0.70 }, 38 },     [CAIRN_CODE_KERNEL] = { { 178, 0.52, 0.66 }, 26 },
		[CAIRN_CODE_JIT] = { { 85, 0.48, 0.66 }, 50 },      [CAIRN_CODE_UNNAMED] = { { 25, 0.28, 0.74 }, 20 },
		[CAIRN_CODE_MARKER] = { { 215, 0.14, 0.80 }, 0 },   [CAIRN_CODE_BLOCKED] = { { 220, 0.70, 0.78 }, 0 },
		[CAIRN_CODE_RUNNABLE] = { { 285, 0.55, 0.78 }, 0 },
	};
	uint32_t hash = 0;
	for (; *name; name++)
		hash = (hash + (unsigned char)*name) * 0x9e3779b1U;
	struct colour colour = ranges[kind].first;
	colour.hue += ranges[kind].hues * (hash >> 24) / 255;
	colour.lightness += 0.06 * (hash >> 16 & 0xff) / 255;
	return colour;
}

static struct colour colour_of_change(const struct cairn_flame_change *change)
{
	double difference = change->after - change->before, larger = fmax(fabs(change->before), fabs(change->after));
	double strength = larger > 0 ? sqrt(fmin(1, fabs(difference) / larger)) : 0;
	if (!change->is_significant)
		strength *= 0.2;
	return (struct colour){ difference > 0 ? 4 : 214, fmin(0.88, 1.8 * strength), 0.88 - 0.24 * strength };
}

static void write_cost(struct picture *picture, uint32_t node)
{
	const struct cairn_selection *selection = picture->selection;
	if (picture->comparison) {
		const struct cairn_flame_change *change = &picture->flame.changes[node];
		const struct cairn_diff *diff = picture->comparison->diff;
		double difference = change->after - change->before;
		fprintf(picture->out, "before %s, after %s, change %s",
			cairn_diff_amount(diff, change->before, false).text,
			cairn_diff_amount(diff, change->after, false).text,
			cairn_diff_amount(diff, difference, true).text);
		if (change->before != 0)
			fprintf(picture->out, " (%+.1f%%)", 100 * difference / fabs(change->before));
		return;
	}
	struct cairn_cost cost = picture->flame.paths.total[node];
	cairn_text_truncate(&picture->raw, 0);
	cairn_add_cost_words(&picture->raw, selection, cost);
	write_text(picture, cairn_text_get(&picture->raw), SIZE_MAX);
	if (node != CAIRN_ROOT)
		fprintf(picture->out, ", %.2f%%", cairn_share(selection, cost.weight));
}

static void write_label(struct picture *picture, const char *name, double x, unsigned y, double width)
{
	double room = (width - 2 * LABEL_PADDING) / COLUMN_WIDTH;
	if (room < MIN_LABEL_COLUMNS)
		return;
	if (cairn_text_width(make_safe(picture, name)) > (size_t)room) {
		cairn_text_truncate(&picture->raw, 0);
		cairn_short_name(&picture->raw, name);
		name = cairn_text_get(&picture->raw);
		// The end of a qualified name says more than its namespaces do.
		for (const char *rest; strlen(name) > (size_t)room && (rest = cairn_skip_qualifier(name));)
			name = rest;
	}
	fprintf(picture->out, "<text x=\"%.1f\" y=\"%u.5\">", x + LABEL_PADDING, y + 12);
	write_text(picture, name, (size_t)room);
	fputs("</text>", picture->out);
}

static void write_frame(struct picture *picture, const struct cairn_flame_frame *frame)
{
	const struct cairn_display *display = picture->selection->display;
	uint32_t function = frame->node == CAIRN_ROOT ? CAIRN_NONE : picture->flame.paths.nodes[frame->node].key;
	const char *name = function == CAIRN_NONE ? "all" : cairn_display_name(display, function);
	const struct cairn_flame_change *change = picture->comparison ? &picture->flame.changes[frame->node] : NULL;
	double x = MARGIN + frame->left * GRAPH_WIDTH, width = frame->width * GRAPH_WIDTH;
	unsigned y = HEADER_HEIGHT + (picture->flame.levels - 1 - frame->depth) * ROW_HEIGHT;

	fputs("<g><title>", picture->out);
	write_text(picture, name, SIZE_MAX);
	fputc('\n', picture->out);
	write_cost(picture, frame->node);
	fprintf(picture->out, "</title><rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"", x, y,
		width - fmin(1, width / 4), ROW_HEIGHT - 1);
	write_colour(picture->out,
		     change ? colour_of_change(change) : colour_of_code(cairn_code_kind(display, function), name));
	fputs(change && change->after == 0 && change->before != 0 ? "\" class=\"gone\"/>" : "\"/>", picture->out);
	write_label(picture, name, x, y, width);
	fputs("</g>\n", picture->out);
}

static void write_header(struct picture *picture, size_t height)
{
	const struct cairn_profile *profile = picture->selection->profile;
	const char *command = cairn_profiled_command(profile);
	fprintf(picture->out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\">\n%s"
		"<rect class=\"paper\" width=\"100%%\" height=\"100%%\" rx=\"8\" fill=\"#fff\"/>\n"
		"<text class=\"title\" x=\"%d\" y=\"30\">",
		WIDTH, height, WIDTH, height, style, MARGIN);
	write_text(picture,
		   picture->comparison ? "Before and after"
		   : command           ? command
				       : "Flame graph",
		   TITLE_COLUMNS);
	fprintf(picture->out, "</text>\n<text class=\"note\" x=\"%d\" y=\"50\">", MARGIN);
	write_text(picture, cairn_profile_text(profile, profile->events.items[picture->selection->event].name),
		   TITLE_COLUMNS);
	fputs(": ", picture->out);
	write_cost(picture, CAIRN_ROOT);
	fputs("</text>\n", picture->out);
}

static struct cairn_error *collect_notes(struct picture *picture)
{
	cairn_texts *notes = &picture->notes;
	if (picture->comparison) {
		CAIRN_TRY(cairn_vec_push(
			notes, "Red is slower, blue is faster and pale is within noise. Widths are those after; "
			       "a dashed frame has vanished and keeps its former width."));
		CAIRN_TRY(cairn_vec_append(notes, picture->comparison->findings.items,
					   picture->comparison->findings.count));
	} else {
		CAIRN_TRY(cairn_quality_init(&picture->quality, picture->selection));
	}
	const cairn_texts *doubts = picture->comparison ? picture->comparison->remarks : &picture->quality.warnings;
	CAIRN_TRY(cairn_vec_append(notes, doubts->items, doubts->count));
	if (picture->flame.has_deeper)
		CAIRN_TRY(cairn_vec_push(notes, "The deepest stacks are cut off: --collapse-recursion shortens them."));
	if (picture->flame.has_narrower)
		CAIRN_TRY(cairn_vec_push(notes,
					 "Frames narrower than a pixel are not drawn; their callers include them."));
	return NULL;
}

static struct cairn_error *write_picture(FILE *out, const struct cairn_selection *selection,
					 const struct cairn_comparison *comparison)
{
	CAIRN_SCOPED(picture) picture = { .out = out, .selection = selection, .comparison = comparison };
	CAIRN_TRY(cairn_flame_init(&picture.flame, selection, comparison, MIN_FRAME_WIDTH / GRAPH_WIDTH, MAX_LEVELS));
	CAIRN_TRY(collect_notes(&picture));

	size_t y = HEADER_HEIGHT + (size_t)picture.flame.levels * ROW_HEIGHT;
	write_header(&picture, y + picture.notes.count * ROW_HEIGHT + MARGIN);
	CAIRN_VEC_EACH(frame, &picture.flame.frames)
		write_frame(&picture, frame);
	CAIRN_VEC_EACH(note, &picture.notes) {
		y += ROW_HEIGHT;
		fprintf(out, "<text class=\"note\" x=\"%d\" y=\"%zu\">", MARGIN, y + 2);
		write_text(&picture, *note, NOTE_COLUMNS);
		fputs("</text>\n", out);
	}
	fputs("</svg>\n", out);
	CAIRN_TRY(cairn_text_error(&picture.raw));
	return cairn_text_error(&picture.safe);
}

struct cairn_error *cairn_write_diff_svg(FILE *out, const struct cairn_diff *diff, const cairn_texts *remarks)
{
	CAIRN_SCOPED(cairn_comparison) comparison = { 0 };
	CAIRN_TRY(cairn_comparison_init(&comparison, diff, remarks));
	return write_picture(out, &comparison.selection, &comparison);
}

static struct cairn_error *write_svg(const struct cairn_export *export)
{
	return write_picture(export->out, export->selection, NULL);
}

const struct cairn_exporter cairn_svg_exporter = {
	.name = "svg",
	.extensions = { ".svg" },
	.write = write_svg,
};
