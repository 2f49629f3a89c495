#include "views/stacks.h"

#include <inttypes.h>

#include "analysis/code.h"
#include "analysis/remarks.h"
#include "analysis/runtime.h"

struct lister {
	const struct cairn_display *display;
	struct cairn_runtime runtime;
	struct cairn_text sample; // the lines of the current one
	/* What follows the address is made once for each of the display's frames, or for leaves each location. */
	struct cairn_text tails;
	struct tail {
		size_t start, length;
	} * known;
};

static void lister_clear(struct lister *lister)
{
	cairn_runtime_clear(&lister->runtime);
	cairn_text_clear(&lister->sample);
	cairn_text_clear(&lister->tails);
	free(lister->known);
}

/* printf would take most of the time of a listing. */
static void add_line(struct lister *lister, uint64_t address, const struct tail *tail)
{
	char digits[sizeof("0x") + 2 * sizeof(address)], *end = digits + sizeof(digits), *at = end;
	do
		*--at = "0123456789abcdef"[address % 16];
	while (address /= 16);
	*--at = 'x';
	*--at = '0';
	cairn_text_add(&lister->sample, at, (size_t)(end - at));
	if (!lister->tails.failed)
		cairn_text_add(&lister->sample, cairn_text_get(&lister->tails) + tail->start, tail->length);
}

static const struct tail *describe_frame(struct lister *lister, uint32_t id)
{
	const struct cairn_display *display = lister->display;
	struct cairn_text *text = &lister->tails;
	struct tail *tail = &lister->known[id];
	if (tail->length)
		return tail;
	const struct cairn_shown_function *function = &display->functions.items[display->frames.items[id].function];
	const struct cairn_frame *frame = &display->profile->frames.items[display->frames.items[id].frame];
	tail->start = text->bytes.count;
	cairn_text_add(text, " ", 1);
	cairn_text_add_safe(text, function->flags == CAIRN_FUNCTION_UNNAMED ? "<unknown>" : function->name);
	cairn_text_add(text, " ", 1);
	cairn_text_add_safe(text, frame->file ? cairn_profile_text(display->profile, frame->file) : "??");
	cairn_text_printf(text, ":%u\n", frame->line);
	tail->length = text->bytes.count - tail->start;
	return tail;
}

static uint64_t repeats(const struct cairn_profile *profile, const struct cairn_sample *sample)
{
	return profile->events.items[sample->event].flags & CAIRN_EVENT_HAS_COUNTS ? sample->count : 1;
}

static struct cairn_error *flush_sample(struct lister *lister, FILE *out, const struct cairn_sample *sample)
{
	CAIRN_TRY(cairn_text_error(&lister->tails));
	CAIRN_TRY(cairn_text_error(&lister->sample));
	for (uint64_t left = repeats(lister->display->profile, sample); left && !ferror(out); left--)
		fwrite(cairn_text_get(&lister->sample), 1, lister->sample.bytes.count, out);
	cairn_text_truncate(&lister->sample, 0);
	return NULL;
}

static void add_stack(struct lister *lister, const struct cairn_sample *sample)
{
	const struct cairn_display *display = lister->display;
	const struct cairn_stack_node *nodes = display->profile->stacks.nodes.items;
	uint32_t inner = CAIRN_NONE;
	for (uint32_t node = sample->stack; node != CAIRN_ROOT; node = nodes[node].parent) {
		uint64_t address = cairn_runtime_address(&lister->runtime, sample, nodes[node].key);
		const uint32_t *frames = &display->first_frame[nodes[node].key];
		for (uint32_t frame = frames[1]; frame-- > frames[0];) {
			uint32_t function = display->frames.items[frame].function;
			if (!display->shape.collapse_recursion || function != inner)
				add_line(lister, address, describe_frame(lister, frame));
			inner = function;
		}
	}
	uint32_t root = cairn_display_split(display, sample);
	if (root != CAIRN_NONE || inner == CAIRN_NONE) {
		cairn_text_printf(&lister->sample, "0x0 ");
		cairn_text_add_safe(&lister->sample,
				    cairn_display_name(display, root == CAIRN_NONE ? display->no_frames : root));
		cairn_text_printf(&lister->sample, " ??:0\n");
	}
	cairn_text_add(&lister->sample, "--\n", strlen("--\n"));
}

struct cairn_error *cairn_write_stacks(FILE *out, const struct cairn_selection *selection)
{
	CAIRN_SCOPED(lister) lister = { selection->display };
	CAIRN_TRY(cairn_runtime_init(&lister.runtime, selection->profile));
	CAIRN_TRY_ALLOC(lister.known, selection->display->frames.count);
	CAIRN_EACH_SELECTED(sample, selection) {
		add_stack(&lister, sample);
		CAIRN_TRY(flush_sample(&lister, out, sample));
	}
	return NULL;
}

/* The innermost location of @sample with a shown frame, or CAIRN_NONE. */
static uint32_t leaf_of(const struct cairn_display *display, const struct cairn_sample *sample)
{
	const struct cairn_stack_node *nodes = display->profile->stacks.nodes.items;
	uint32_t node = sample->stack;
	while (node != CAIRN_ROOT && display->first_frame[nodes[node].key] == display->first_frame[nodes[node].key + 1])
		node = nodes[node].parent;
	return nodes[node].key;
}

/* NULL without a symbol. That is left mangled, because readers split the line at spaces. */
static const struct tail *describe_leaf(struct lister *lister, uint32_t location)
{
	const struct cairn_profile *profile = lister->display->profile;
	struct tail *tail = &lister->known[location];
	if (tail->length)
		return tail;
	const struct cairn_function *function =
		&profile->functions.items[cairn_location_host(profile, &profile->locations.items[location])];
	if (function->flags)
		return NULL;
	tail->start = lister->tails.bytes.count;
	cairn_text_add(&lister->tails, " ", 1);
	cairn_text_add_safe(&lister->tails, cairn_profile_text(profile, function->symbol));
	cairn_text_printf(&lister->tails, " 0x%" PRIx64 " 0x%" PRIx64 "\n", function->start, function->end);
	tail->length = lister->tails.bytes.count - tail->start;
	return tail;
}

struct cairn_error *cairn_write_leaves(FILE *out, const struct cairn_selection *selection, struct cairn_strings *notes)
{
	CAIRN_SCOPED(lister) lister = { selection->display };
	CAIRN_TRY(cairn_runtime_init(&lister.runtime, selection->profile));
	CAIRN_TRY_ALLOC(lister.known, selection->profile->locations.count);
	uint64_t left_out = 0;
	CAIRN_EACH_SELECTED(sample, selection) {
		uint32_t leaf = leaf_of(selection->display, sample);
		const struct tail *tail = leaf == CAIRN_NONE ? NULL : describe_leaf(&lister, leaf);
		if (!tail) {
			left_out += repeats(selection->profile, sample);
			continue;
		}
		add_line(&lister, cairn_runtime_address(&lister.runtime, sample, leaf), tail);
		CAIRN_TRY(flush_sample(&lister, out, sample));
	}
	if (!left_out)
		return NULL;
	return cairn_remark(notes, "%s sample%s without a symbol left out: `cairn stacks` lists every sample",
			    cairn_format_count(left_out).text, left_out == 1 ? "" : "s");
}
