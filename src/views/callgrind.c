/*
 * The Callgrind format, for KCachegrind and callgrind_annotate. Both take a function's inclusive cost to be the sum of
 * the calls to it, so a recursive call carries no cost and an invented root calls the outermost functions.
 */
#include <inttypes.h>

#include "analysis/calls.h"
#include "analysis/code.h"
#include "base/bounds.h"
#include "views/export.h"
#include "views/labels.h"

#define ROOT_NAME "[root]"
#define UNKNOWN_NAME "???"

/* A site as it is written. Those that differ only in their column are one line. */
struct row {
	uint32_t function;
	uint32_t file; // a string; 0 for the function's own
	uint64_t address;
	uint32_t line;
	uint32_t callee; // CAIRN_NONE for self cost
	uint32_t column;
	int64_t weight;
	uint64_t calls;
};

struct function {
	uint32_t file; // a string
	bool is_named; // in the output so far
};

struct writer {
	FILE *out;
	const struct cairn_selection *selection;
	const struct cairn_display *display;
	const struct cairn_profile *profile;
	cairn_sites sites;
	CAIRN_VEC(struct row) rows;
	uint32_t root; // follows the display's functions
	struct function *functions;
	cairn_ids events; // of each column
	uint32_t *columns; // of each event
	int64_t *weights; // of each column, for the line being written
	bool *named_files, *named_objects; // by string
	bool has_estimates;
	struct cairn_strings identities;
	cairn_ids namesakes; // of each identity
	struct cairn_text text, identity;
};

static void writer_clear(struct writer *writer)
{
	cairn_vec_clear(&writer->sites);
	cairn_vec_clear(&writer->rows);
	cairn_vec_clear(&writer->events);
	free(writer->functions);
	free(writer->columns);
	free(writer->weights);
	free(writer->named_files);
	free(writer->named_objects);
	cairn_strings_clear(&writer->identities);
	cairn_vec_clear(&writer->namesakes);
	cairn_text_clear(&writer->text);
	cairn_text_clear(&writer->identity);
}

/* Lasts until the next call. */
static const char *safe(struct writer *writer, const char *raw)
{
	// Readers skip the blanks before a name, and take one that is then empty for a reference.
	raw += strspn(raw, " ");
	cairn_text_truncate(&writer->text, 0);
	cairn_text_add_safe(&writer->text, *raw ? raw : UNKNOWN_NAME);
	return cairn_text_get(&writer->text);
}

/* The main event comes first, since readers sort by that column. */
static struct cairn_error *choose_columns(struct writer *writer, uint32_t main_event)
{
	size_t count = writer->profile->events.count;
	CAIRN_AUTO_FREE bool *sampled = NULL;
	CAIRN_TRY_ALLOC(sampled, count);
	CAIRN_TRY_ALLOC(writer->columns, count);
	CAIRN_TRY_ALLOC(writer->weights, count);
	CAIRN_EACH_SELECTED(sample, writer->selection) {
		if (sample->weight < 0)
			return cairn_error_new(CAIRN_ERROR_DATA,
					       "the profile has negative weights, which the Callgrind "
					       "format cannot hold: export it as pprof");
		sampled[sample->event] = true;
	}
	if (main_event >= count)
		return cairn_error_new(CAIRN_ERROR_DATA, "the profile has no events, so there is nothing to write");
	if (sampled[main_event] || !writer->selection->rows)
		CAIRN_TRY(cairn_vec_push(&writer->events, main_event));
	for (uint32_t event = 0; event < count; event++) {
		if (sampled[event] && event != main_event) {
			writer->columns[event] = (uint32_t)writer->events.count;
			CAIRN_TRY(cairn_vec_push(&writer->events, event));
		}
	}
	return NULL;
}

/* A function's file is the one that declares it, unless all its code is in others. */
static struct cairn_error *choose_files(struct writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	CAIRN_TRY_ALLOC(writer->functions, writer->root + 1);
	CAIRN_VEC_EACH(site, &writer->sites) {
		if (site->frame == CAIRN_NONE)
			continue;
		const struct cairn_frame *frame = &profile->frames.items[site->frame];
		uint32_t declared = profile->functions.items[frame->function].file;
		struct function *function = &writer->functions[site->function];
		if (frame->file && frame->line && (!function->file || frame->file == declared))
			function->file = frame->file;
	}
	for (uint32_t id = 0; id < writer->display->no_frames; id++)
		if (!writer->functions[id].file)
			writer->functions[id].file =
				profile->functions.items[writer->display->functions.items[id].function].file;
	return NULL;
}

static int compare_lines(const struct row *a, const struct row *b)
{
	int order = CAIRN_COMPARE(cairn_pair(a->function, a->file), cairn_pair(b->function, b->file));
	order = order ? order : CAIRN_COMPARE(a->address, b->address);
	// Adding one puts self cost before the calls.
	return order ? order : CAIRN_COMPARE(cairn_pair(a->line, a->callee + 1), cairn_pair(b->line, b->callee + 1));
}

static int compare_rows(const void *left, const void *right)
{
	return compare_lines(left, right);
}

static struct cairn_error *make_rows(struct writer *writer, const struct cairn_search *search)
{
	CAIRN_AUTO_FREE uint64_t *addresses = NULL;
	CAIRN_TRY(cairn_instruction_addresses(writer->profile, search, &addresses));
	// An inlined call has no instruction of its own, so it is put at the first that was sampled in it.
	CAIRN_AUTO_VEC cairn_words lowest = { 0 };
	CAIRN_TRY(cairn_vec_resize(&lowest, writer->profile->frames.count, 0xff));
	CAIRN_VEC_EACH(site, &writer->sites)
		if (site->is_inlined)
			lowest.items[site->frame] = CAIRN_MIN(lowest.items[site->frame], addresses[site->location]);

	CAIRN_VEC_EACH(site, &writer->sites) {
		struct row row = {
			.function = CAIRN_MIN(site->function, writer->root),
			.callee = site->callee,
			.column = writer->columns[site->event],
			.weight = site->cost.weight,
			.calls = site->calls,
		};
		if (site->frame != CAIRN_NONE) {
			const struct cairn_frame *frame = &writer->profile->frames.items[site->frame];
			row.address = site->is_inlined ? lowest.items[site->frame] : addresses[site->location];
			row.line = frame->file ? frame->line : 0;
			row.file = row.line && frame->file != writer->functions[row.function].file ? frame->file : 0;
		}
		CAIRN_TRY(cairn_vec_push(&writer->rows, row));
	}
	cairn_vec_sort(&writer->rows, compare_rows);
	return NULL;
}

/* Write the weights and zero them. Readers take columns after @count for zeros. */
static void write_weights(struct writer *writer, size_t count)
{
	for (size_t column = 0; column < count; column++) {
		fprintf(writer->out, " %" PRId64, writer->weights[column]);
		writer->weights[column] = 0;
	}
	fputc('\n', writer->out);
}

static struct cairn_error *write_header(struct writer *writer)
{
	const struct cairn_profile *profile = writer->profile;
	fputs("# callgrind format\nversion: 1\ncreator: cairn " CAIRN_VERSION "\n", writer->out);
	if (cairn_profile_fact(profile, CAIRN_FACT_COMMAND))
		fprintf(writer->out, "cmd: %s\n", safe(writer, cairn_profile_fact(profile, CAIRN_FACT_COMMAND)));
	fprintf(writer->out, "desc: Calls: %s\npositions: instr line\n",
		writer->has_estimates ? "estimated from unbroken runs of samples; short calls are undercounted"
				      : "not known, and written as 1");
	CAIRN_SCOPED(cairn_strings) labels = { 0 };
	CAIRN_VEC_EACH(id, &writer->events) {
		const struct cairn_event *event = &profile->events.items[*id];
		const char *name = cairn_profile_text(profile, event->name), *label;
		CAIRN_TRY(cairn_unique_label(&labels, name, &cairn_identifier_rules, &label));
		fprintf(writer->out, "event: %s : %s (", label, safe(writer, name));
		if (event->scale)
			fprintf(writer->out, "%s ", cairn_format_exact(1, event->scale).text);
		fprintf(writer->out, "%s)\n",
			event->unit ? safe(writer, cairn_profile_text(profile, event->unit)) : "count");
	}
	fputs("events:", writer->out);
	CAIRN_VEC_EACH(label, &labels.texts)
		fprintf(writer->out, " %s", *label);
	CAIRN_EACH_SELECTED(sample, writer->selection)
		writer->weights[writer->columns[sample->event]] += sample->weight;
	fputs("\nsummary:", writer->out);
	write_weights(writer, writer->events.count);
	return NULL;
}

/* A name is spelled out once, and from then on given by number. */
static void write_string(struct writer *writer, const char *key, bool *named, uint32_t string)
{
	fprintf(writer->out, "%s=(%u)%s%s\n", key, string + 1, named[string] ? "" : " ",
		named[string] ? "" : safe(writer, cairn_profile_text(writer->profile, string)));
	named[string] = true;
}

static uint32_t object_of(const struct writer *writer, uint32_t function)
{
	uint32_t image = function == writer->root ? CAIRN_NONE : writer->display->functions.items[function].image;
	return image == CAIRN_NONE ? 0 : writer->profile->images.items[image].path;
}

/* Readers know a function by its name and the last part of its file, so the second of a kind gets a number. */
static struct cairn_error *write_function(struct writer *writer, const char *key, uint32_t id)
{
	struct function *function = &writer->functions[id];
	fprintf(writer->out, "%s=(%u)", key, id + 1);
	if (!function->is_named) {
		function->is_named = true;
		const char *name =
			safe(writer, id == writer->root ? ROOT_NAME : cairn_display_name(writer->display, id));
		const char *file = cairn_base_name(cairn_profile_text(writer->profile, function->file));
		size_t known = writer->identities.texts.count;
		uint32_t identity;
		cairn_text_truncate(&writer->identity, 0);
		cairn_text_printf(&writer->identity, "%s:%s", file, name);
		CAIRN_TRY(cairn_strings_intern(&writer->identities, cairn_text_get(&writer->identity),
					       CAIRN_MIN(writer->identity.bytes.count, CAIRN_MAX_NAME), &identity));
		CAIRN_TRY(cairn_vec_resize(&writer->namesakes, writer->identities.texts.count, 0));
		fprintf(writer->out, " %s", name);
		if (identity < known)
			fprintf(writer->out, " [%u]", ++writer->namesakes.items[identity] + 1);
	}
	fputc('\n', writer->out);
	return NULL;
}

static struct cairn_error *write_call(struct writer *writer, const struct row *row, uint64_t calls)
{
	uint32_t callee = row->callee;
	uint32_t id = writer->display->functions.items[callee].function;
	struct cairn_function function =
		id == CAIRN_NONE ? (struct cairn_function){ 0 } : writer->profile->functions.items[id];
	write_string(writer, "cob", writer->named_objects, object_of(writer, callee));
	// Where it can be, this is left out: callgrind_annotate takes its own directory off every other path.
	if (writer->functions[callee].file != (row->file ?: writer->functions[row->function].file))
		write_string(writer, "cfi", writer->named_files, writer->functions[callee].file);
	CAIRN_TRY(write_function(writer, "cfn", callee));
	// After "calls=0", callgrind_annotate would take the next line for self cost.
	fprintf(writer->out, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n", writer->has_estimates ? CAIRN_MAX(calls, 1) : 1,
		function.start, function.file == writer->functions[callee].file ? function.line : 0);
	return NULL;
}

/* Start the function and file of @row, where they are not those of the row @before it, which may be NULL. */
static struct cairn_error *write_context(struct writer *writer, const struct row *row, const struct row *before)
{
	bool is_new = !before || before->function != row->function;
	if (!is_new && before->file == row->file)
		return NULL;
	if (is_new) {
		fputc('\n', writer->out);
		write_string(writer, "ob", writer->named_objects, object_of(writer, row->function));
		write_string(writer, "fl", writer->named_files, writer->functions[row->function].file);
		CAIRN_TRY(write_function(writer, "fn", row->function));
	}
	if (row->file)
		write_string(writer, "fi", writer->named_files, row->file);
	// callgrind_annotate stumbles over a file with calls and no line of its own.
	if (row->callee != CAIRN_NONE)
		fprintf(writer->out, "0x%" PRIx64 " %u 0\n", row->address, row->line);
	return NULL;
}

static struct cairn_error *write_rows(struct writer *writer)
{
	const struct row *rows = writer->rows.items;
	CAIRN_AUTO_FREE uint64_t *calls = NULL;
	CAIRN_TRY_ALLOC(calls, writer->events.count);
	for (size_t first = 0, next = 0; first < writer->rows.count; first = next) {
		// Every event saw the same calls, so the one that told most of them apart is nearest the truth.
		uint64_t most = 0;
		size_t columns = 0;
		for (; next < writer->rows.count && compare_lines(&rows[first], &rows[next]) == 0; next++) {
			writer->weights[rows[next].column] += rows[next].weight;
			calls[rows[next].column] += rows[next].calls;
			most = CAIRN_MAX(most, calls[rows[next].column]);
			columns = CAIRN_MAX(columns, rows[next].column + 1);
		}
		memset(calls, 0, columns * sizeof(*calls));
		CAIRN_TRY(write_context(writer, &rows[first], first ? &rows[first - 1] : NULL));
		if (rows[first].callee != CAIRN_NONE)
			CAIRN_TRY(write_call(writer, &rows[first], most));
		fprintf(writer->out, "0x%" PRIx64 " %u", rows[first].address, rows[first].line);
		write_weights(writer, columns);
	}
	return NULL;
}

static struct cairn_error *write_callgrind(const struct cairn_export *export)
{
	const struct cairn_selection *selection = export->selection;
	CAIRN_SCOPED(writer) writer = {
		.out = export->out,
		.selection = selection,
		.display = selection->display,
		.profile = selection->profile,
		.root = (uint32_t)selection->display->functions.count,
		.has_estimates = cairn_can_estimate_calls(selection),
	};
	CAIRN_TRY_ALLOC(writer.named_files, writer.profile->strings.texts.count);
	CAIRN_TRY_ALLOC(writer.named_objects, writer.profile->strings.texts.count);
	CAIRN_TRY(choose_columns(&writer, export->main_event));
	CAIRN_TRY(cairn_find_sites(selection, &writer.sites));
	CAIRN_TRY(choose_files(&writer));
	CAIRN_TRY(make_rows(&writer, export->search));
	CAIRN_TRY(write_header(&writer));
	CAIRN_TRY(write_rows(&writer));
	return writer.identity.failed ? cairn_error_no_memory() : cairn_text_error(&writer.text);
}

const struct cairn_exporter cairn_callgrind_exporter = {
	.name = "callgrind",
	.extensions = { ".callgrind", "callgrind.out" },
	.detail = CAIRN_DETAIL_ADDRESS,
	.all_events = true,
	.write = write_callgrind,
};
