#include "views/annotate.h"

#include <inttypes.h>

#include "views/json.h"
#include "views/title.h"

#define SHARE_WIDTH 8
#define LINE_WIDTH 6
#define ADDRESS_WIDTH 8
#define MNEMONIC_WIDTH 7

/* Shares are of the function's total, which is what a reader wants divided among its lines. */
static void add_share(struct cairn_page *page, const struct cairn_annotation *annotation, struct cairn_cost cost)
{
	double percent = cairn_percent(cost.weight, cairn_magnitude(annotation->cost.total.weight));
	if (cairn_cost_is_zero(cost))
		cairn_page_spaces(page, SHARE_WIDTH);
	else
		cairn_page_printf(page, cairn_ink_of_share(percent), "%*.2f%%", SHARE_WIDTH - 1, percent);
}

/* Start a row with @cost, which may be NULL, and return the ink for the rest. */
static enum cairn_ink add_cost(struct cairn_page *page, const struct cairn_annotation *annotation,
			       const struct cairn_tally *cost)
{
	if (!cost || cairn_tally_is_zero(cost)) {
		cairn_page_spaces(page, (size_t)2 * SHARE_WIDTH + 2);
		return CAIRN_INK_PLAIN;
	}
	add_share(page, annotation, cost->self);
	add_share(page, annotation, cost->total);
	cairn_page_spaces(page, 2);
	return CAIRN_INK_BOLD;
}

static void print_titles(struct cairn_page *page, int width, const char *position, const char *rest)
{
	cairn_page_end_line(page);
	cairn_page_printf(page, CAIRN_INK_BOLD, "%*s%*s  %*s  %s", SHARE_WIDTH, "Self%", SHARE_WIDTH, "Total%", width,
			  position, rest);
}

static void print_gap(struct cairn_page *page, int width)
{
	add_cost(page, NULL, NULL);
	cairn_page_printf(page, CAIRN_INK_DIM, "%*s", width, "...");
	cairn_page_end_line(page);
}

static void print_title(struct cairn_page *page, const struct cairn_annotation *annotation)
{
	cairn_print_function_title(page, annotation->selection, annotation->function, annotation->cost.self,
				   annotation->cost.total);
	if (annotation->line_count || annotation->instructions.count) {
		cairn_page_add(page, CAIRN_INK_DIM, "  The percentages below are of this total.");
		cairn_page_end_line(page);
	}
}

static void print_line(struct cairn_page *page, const struct cairn_annotation *annotation,
		       const struct cairn_source_file *source, uint32_t line, const struct cairn_tally *cost)
{
	enum cairn_ink ink = add_cost(page, annotation, cost);
	cairn_page_printf(page, cost ? CAIRN_INK_PLAIN : CAIRN_INK_DIM, "%*u", LINE_WIDTH, line);
	cairn_page_spaces(page, 2);
	cairn_page_add(page, ink, cairn_source_file_line(source, line) ?: "");
	cairn_page_end_line(page);
}

static uint32_t distance(uint32_t a, uint32_t b)
{
	return a > b ? a - b : b - a;
}

/* Whether @line, which has no cost, is shown. @next is the first with cost after it, or the end of them. */
static bool is_context(const struct cairn_annotated_file *file, const struct cairn_line_cost *next, uint32_t line,
		       uint32_t context)
{
	// What stands above the declaration is another function.
	if (line < file->declaration && file->lines.items[0].line >= file->declaration)
		return false;
	return (file->declaration && line >= file->declaration && line - file->declaration <= context) ||
	       (next <= cairn_vec_last(&file->lines) && distance(next->line, line) <= context) ||
	       (next > file->lines.items && distance(next[-1].line, line) <= context);
}

static void print_file(struct cairn_page *page, const struct cairn_annotation *annotation,
		       const struct cairn_annotated_file *file, uint32_t context)
{
	print_titles(page, LINE_WIDTH, "Line", file->source.path);
	if (file->source.state != CAIRN_SOURCE_FOUND)
		cairn_page_printf(page, CAIRN_INK_YELLOW, " (%s%s)", cairn_source_state_name(file->source.state),
				  file->source.starts.count ? ": lines may have moved" : "");
	cairn_page_end_line(page);
	const struct cairn_line_cost *next = file->lines.items, *end = next + file->lines.count;
	for (uint32_t line = 1, last = 0; line <= file->source.starts.count; line++) {
		bool has_cost = next < end && next->line == line;
		if (!has_cost && !is_context(file, next, line, context))
			continue;
		if (last && line - last == 2 && context)
			print_line(page, annotation, &file->source, line - 1, NULL);
		else if (last && line - last > 1)
			print_gap(page, LINE_WIDTH);
		print_line(page, annotation, &file->source, line, has_cost ? &next++->cost : NULL);
		last = line;
		// Debug information does not say where a function ends, but in most languages this does.
		if (next == end && *cairn_source_file_line(&file->source, line) == '}')
			break;
	}
	for (; next < end; next++)
		print_line(page, annotation, &file->source, next->line, &next->cost);
}

struct cairn_error *cairn_write_source(struct cairn_page *page, const struct cairn_annotation *annotation,
				       uint32_t context)
{
	print_title(page, annotation);
	CAIRN_VEC_EACH(file, &annotation->files)
		if (file->lines.count)
			print_file(page, annotation, file, context);
	if (annotation->line_count && !cairn_tally_is_zero(&annotation->unplaced)) {
		cairn_page_end_line(page);
		add_cost(page, annotation, &annotation->unplaced);
		cairn_page_printf(page, CAIRN_INK_DIM, "%*s  (code without a line: --asm shows it)", LINE_WIDTH, "?");
		cairn_page_end_line(page);
	}
	return cairn_page_error(page);
}

/* Say what sets @instruction apart from the one printed before it, which may be NULL. */
static void print_origin(struct cairn_page *page, const struct cairn_annotation *annotation,
			 const struct cairn_instruction *instruction, const struct cairn_instruction *before)
{
	bool is_new_copy = before ? instruction->host != before->host : instruction->host != NULL;
	if (is_new_copy) {
		add_cost(page, NULL, NULL);
		cairn_page_printf(page, CAIRN_INK_BOLD, "%s%s:", instruction->host ? "inlined into " : "out of line",
				  instruction->host ?: "");
		cairn_page_end_line(page);
	}
	if (before && !is_new_copy && instruction->file == before->file && instruction->line == before->line)
		return;
	if (instruction->file == CAIRN_NONE && (!before || before->file == CAIRN_NONE))
		return;
	add_cost(page, NULL, NULL);
	if (instruction->file == CAIRN_NONE) {
		cairn_page_add(page, CAIRN_INK_DIM, "(no line)");
	} else {
		const struct cairn_source_file *source = &annotation->files.items[instruction->file].source;
		const char *text = cairn_source_file_line(source, instruction->line) ?: "";
		cairn_page_printf(page, CAIRN_INK_DIM, "%s:%u", cairn_base_name(source->path), instruction->line);
		cairn_page_spaces(page, 2);
		cairn_page_add(page, CAIRN_INK_CYAN, text + strspn(text, " "));
	}
	cairn_page_end_line(page);
}

static const char *brief_after(struct cairn_page *page, const struct cairn_text *before, const char *name)
{
	size_t room = cairn_page_room(page), taken = cairn_page_measure(page, cairn_text_get(before));
	return cairn_page_brief(page, name, room - CAIRN_MIN(room, taken));
}

void cairn_instruction_words_init(struct cairn_instruction_words *words, struct cairn_page *page,
				  const struct cairn_instruction *instruction)
{
	const char *text = instruction->text ?: "?";
	int mnemonic = (int)strcspn(text, " ");
	cairn_text_printf(&words->code, "%-*.*s%s", text[mnemonic] ? MNEMONIC_WIDTH : 0, mnemonic, text,
			  text + mnemonic);
	if (instruction->target)
		cairn_text_printf(&words->code, " <%s>", brief_after(page, &words->code, instruction->target));
	if (instruction->inlined)
		cairn_text_printf(&words->origin, "  ; from %s", brief_after(page, &words->code, instruction->inlined));
	page->line.failed |= words->code.failed || words->origin.failed;
}

void cairn_instruction_words_clear(struct cairn_instruction_words *words)
{
	cairn_text_clear(&words->code);
	cairn_text_clear(&words->origin);
}

static void print_instruction(struct cairn_page *page, const struct cairn_annotation *annotation,
			      const struct cairn_instruction *instruction, int width)
{
	enum cairn_ink ink = add_cost(page, annotation, &instruction->cost);
	cairn_page_printf(page, CAIRN_INK_DIM, "%*" PRIx64, width, instruction->address);
	cairn_page_spaces(page, 2);
	CAIRN_SCOPED(cairn_instruction_words) words = { 0 };
	cairn_instruction_words_init(&words, page, instruction);
	cairn_page_add(page, ink, cairn_text_get(&words.code));
	cairn_page_add(page, CAIRN_INK_DIM, cairn_text_get(&words.origin));
	cairn_page_end_line(page);
}

struct cairn_error *cairn_write_assembly(struct cairn_page *page, const struct cairn_annotation *annotation,
					 uint32_t context)
{
	print_title(page, annotation);
	const struct cairn_instruction *all = annotation->instructions.items, *before = NULL;
	size_t count = annotation->instructions.count;
	if (!count)
		return cairn_page_error(page);
	int width = CAIRN_MAX(ADDRESS_WIDTH, snprintf(NULL, 0, "%" PRIx64, all[count - 1].address));
	print_titles(page, width, "Address", "Instruction");
	cairn_page_end_line(page);
	// `hot` is the first instruction with cost that is not more than the context behind.
	for (size_t i = 0, hot = 0; i < count; i++) {
		while (hot < count && (cairn_tally_is_zero(&all[hot].cost) || (hot < i && i - hot > context)))
			hot++;
		if (hot == count || (hot > i && hot - i > context))
			continue;
		if (before && (before != &all[i - 1] || all[i].follows_gap))
			print_gap(page, width);
		print_origin(page, annotation, &all[i], before);
		print_instruction(page, annotation, &all[i], width);
		before = &all[i];
	}
	return cairn_page_error(page);
}

static void write_position(struct cairn_json *json, const struct cairn_source_file *source, uint32_t line)
{
	cairn_json_string(json, "file", source ? source->path : NULL);
	cairn_json_optional(json, "line", source, line);
}

static void write_line(struct cairn_json *json, const struct cairn_annotation *annotation,
		       const struct cairn_source_file *source, const struct cairn_line_cost *line)
{
	cairn_json_open(json, NULL, '{');
	write_position(json, source, line->line);
	cairn_json_costs(json, annotation->selection, &line->cost.self, line->cost.total);
	cairn_json_string(json, "text", source ? cairn_source_file_line(source, line->line) : NULL);
	cairn_json_close(json, '}');
}

static void write_source(struct cairn_json *json, const struct cairn_annotation *annotation)
{
	cairn_json_open(json, "files", '[');
	CAIRN_VEC_EACH(file, &annotation->files) {
		cairn_json_open(json, NULL, '{');
		cairn_json_string(json, "path", file->source.path);
		cairn_json_string(json, "state", cairn_source_state_name(file->source.state));
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
	cairn_json_open(json, "lines", '[');
	CAIRN_VEC_EACH(file, &annotation->files)
		CAIRN_VEC_EACH(line, &file->lines)
			write_line(json, annotation, &file->source, line);
	if (!cairn_tally_is_zero(&annotation->unplaced))
		write_line(json, annotation, NULL, &(struct cairn_line_cost){ .cost = annotation->unplaced });
	cairn_json_close(json, ']');
}

static void write_instructions(struct cairn_json *json, const struct cairn_annotation *annotation)
{
	cairn_json_open(json, "instructions", '[');
	CAIRN_VEC_EACH(instruction, &annotation->instructions) {
		// A string, because many readers of JSON keep only 53 bits of a number.
		struct cairn_number address;
		snprintf(address.text, sizeof(address.text), "0x%" PRIx64, instruction->address);
		cairn_json_open(json, NULL, '{');
		cairn_json_string(json, "address", address.text);
		cairn_json_string(json, "text", instruction->text);
		cairn_json_string(json, "target", instruction->target);
		write_position(json,
			       instruction->file == CAIRN_NONE ? NULL
							       : &annotation->files.items[instruction->file].source,
			       instruction->line);
		cairn_json_string(json, "inlined_into", instruction->host);
		cairn_json_string(json, "inlined_from", instruction->inlined);
		cairn_json_costs(json, annotation->selection, &instruction->cost.self, instruction->cost.total);
		cairn_json_close(json, '}');
	}
	cairn_json_close(json, ']');
}

struct cairn_error *cairn_write_annotation_json(FILE *out, const struct cairn_annotation *annotation,
						bool with_instructions)
{
	struct cairn_json json = { .out = out };
	cairn_json_open_view(&json, annotation->selection);
	cairn_json_function_title(&json, annotation->selection, annotation->function, annotation->cost.self,
				  annotation->cost.total);
	write_source(&json, annotation);
	if (with_instructions)
		write_instructions(&json, annotation);
	return cairn_json_finish(&json);
}
