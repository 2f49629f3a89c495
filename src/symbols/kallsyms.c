#include "symbols/kallsyms.h"

#include "base/bounds.h"
#include "symbols/reading.h"

#define PAGE_MASK UINT64_C(4095)
/* No function is this long, so a wider gap after a symbol is the end of a region of code. */
#define LONGEST_FUNCTION (UINT64_C(1) << 20)

static struct cairn_span text_from(const struct cairn_kallsyms *symbols, size_t offset)
{
	return (struct cairn_span){ (const char *)symbols->text.items + offset, symbols->text.count - offset };
}

/* The name in the "[module]" that may follow a symbol. */
static struct cairn_span module_in(struct cairn_span rest)
{
	struct cairn_span word = cairn_take_word(&rest);
	if (word.length > 2 && word.length < CAIRN_MAX_NAME && word.text[0] == '[')
		return (struct cairn_span){ word.text + 1, word.length - 2 };
	return (struct cairn_span){ "", 0 };
}

static struct cairn_error *note_module(struct cairn_kallsyms *symbols, struct cairn_span module, uint64_t address)
{
	uint32_t id;
	CAIRN_TRY(cairn_strings_intern(&symbols->modules, module.text, module.length, &id));
	CAIRN_TRY(cairn_vec_resize(&symbols->module_starts, symbols->modules.texts.count, 0xff));
	symbols->module_starts.items[id] = CAIRN_MIN(symbols->module_starts.items[id], address);
	return NULL;
}

static struct cairn_error *parse_line(struct cairn_kallsyms *symbols, struct cairn_span line)
{
	uint64_t address;
	if (!cairn_take_hex(&line, &address))
		return NULL;
	struct cairn_span type = cairn_take_word(&line);
	if (type.length != 1 || !line.length || line.text[0] == '$' || !address) {
		symbols->hidden |= !address;
		return NULL;
	}
	uint32_t offset = (const uint8_t *)line.text - symbols->text.items;
	bool is_code = (type.text[0] | ' ') == 't' || (type.text[0] | ' ') == 'w';
	if (cairn_span_is(line, "_etext") || cairn_span_is(line, "_einittext"))
		is_code = false;
	if (is_code && line.text[line.length - 1] == ']') {
		cairn_take_word(&line);
		CAIRN_TRY(note_module(symbols, module_in(line), address));
	}
	// Other symbols only end the function before them.
	return cairn_ranges_add(&symbols->ranges, address, address, is_code ? offset : CAIRN_NONE);
}

/* End each function at the next symbol. Of several names for one address, perf shows the last. */
static void bound_functions(cairn_ranges *ranges)
{
	size_t kept = 0;
	for (size_t i = 0; i < ranges->count;) {
		struct cairn_range function = ranges->items[i];
		for (; i < ranges->count && ranges->items[i].start == function.start; i++) {
			if (ranges->items[i].value != CAIRN_NONE)
				function.value = ranges->items[i].value;
		}
		bool has_next = i < ranges->count && ranges->items[i].start - function.start < LONGEST_FUNCTION;
		function.end = has_next ? ranges->items[i].start : (function.start + 2 * PAGE_MASK + 1) & ~PAGE_MASK;
		if (function.value != CAIRN_NONE)
			ranges->items[kept++] = function;
	}
	ranges->count = kept;
}

struct cairn_error *cairn_kallsyms_parse(struct cairn_kallsyms *symbols)
{
	if (!symbols->text.count)
		return NULL;
	for (struct cairn_span text = text_from(symbols, 0), line; cairn_take_line(&text, &line);)
		CAIRN_TRY(parse_line(symbols, line));
	CAIRN_TRY(cairn_ranges_sort(&symbols->ranges));
	bound_functions(&symbols->ranges);
	symbols->hidden &= !symbols->ranges.count;
	return NULL;
}

bool cairn_kallsyms_find(const struct cairn_kallsyms *symbols, uint64_t address, struct cairn_symbol *symbol,
			 struct cairn_span *module)
{
	const struct cairn_range *range = cairn_ranges_find(&symbols->ranges, address);
	if (!range)
		return false;
	struct cairn_span text = text_from(symbols, range->value), line = { "", 0 };
	cairn_take_line(&text, &line);
	*symbol = (struct cairn_symbol){ range->start, range->end, cairn_take_word(&line) };
	*module = module_in(line);
	return symbol->name.length != 0;
}

bool cairn_kallsyms_address(const struct cairn_kallsyms *symbols, const char *name, uint64_t *address)
{
	for (struct cairn_span text = text_from(symbols, 0), line; cairn_take_line(&text, &line);) {
		if (cairn_take_hex(&line, address) && cairn_take_word(&line).length && cairn_span_is(line, name))
			return true;
	}
	return false;
}

bool cairn_kallsyms_module_base(const struct cairn_kallsyms *symbols, const char *module, uint64_t *base)
{
	uint32_t id = cairn_strings_find(&symbols->modules, module);
	if (id != CAIRN_NONE)
		*base = symbols->module_starts.items[id] & ~PAGE_MASK;
	return id != CAIRN_NONE;
}

void cairn_kallsyms_clear(struct cairn_kallsyms *symbols)
{
	cairn_vec_clear(&symbols->text);
	cairn_vec_clear(&symbols->ranges);
	cairn_vec_clear(&symbols->module_starts);
	cairn_strings_clear(&symbols->modules);
	symbols->hidden = false;
}
