#include "cli/sampling.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "views/grid.h"
#include "views/json.h"

struct settings {
	struct cli_view_settings view; // only --json
};

#if CAIRN_CAN_RECORD
#include "record/access.h"

struct listing {
	const char *wanted; // or NULL
	bool has_hardware;
	struct cairn_json *json; // or NULL for the grid
	struct cairn_grid *grid;
	size_t shown, held_back, forbidden;
};

/* Opening and closing a tracepoint takes tens of milliseconds, so only generic events are tried. */
static struct cairn_error *is_usable(struct listing *listing, const struct cairn_listed_event *event, bool *usable)
{
	*usable = event->kind == CAIRN_EVENT_TRACEPOINT || (event->kind == CAIRN_EVENT_MODEL && listing->has_hardware);
	if (event->kind >= CAIRN_EVENT_MODEL)
		return NULL;
	CAIRN_AUTO_VEC cairn_event_specs specs = { 0 };
	CAIRN_TRY(cairn_events_parse(event->name, &specs));
	CAIRN_AUTO(cairn_error) refusal = cairn_access_settle(specs.items);
	listing->forbidden += refusal && refusal->kind == CAIRN_ERROR_PERMISSION;
	*usable = !refusal;
	return NULL;
}

static struct cairn_error *visit(void *context, const struct cairn_listed_event *event)
{
	static const char *const kinds[] = {
		[CAIRN_EVENT_SOFTWARE] = "software",     [CAIRN_EVENT_HARDWARE] = "hardware",
		[CAIRN_EVENT_CACHE] = "cache",           [CAIRN_EVENT_MODEL] = "model",
		[CAIRN_EVENT_TRACEPOINT] = "tracepoint",
	};
	struct listing *listing = context;
	const char *wanted = listing->wanted, *kind = kinds[event->kind];
	if (wanted && strcmp(kind, wanted) != 0 && !strcasestr(event->name, wanted) &&
	    !strcasestr(event->description, wanted))
		return NULL;
	bool usable;
	CAIRN_TRY(is_usable(listing, event, &usable));
	if (!usable)
		return NULL;
	if (listing->json) {
		cairn_json_open(listing->json, NULL, '{');
		cairn_json_string(listing->json, "name", event->name);
		cairn_json_string(listing->json, "kind", kind);
		cairn_json_string(listing->json, "description", *event->description ? event->description : NULL);
		cairn_json_close(listing->json, '}');
	} else if (!wanted && event->kind >= CAIRN_EVENT_MODEL) {
		listing->held_back++;
	} else {
		cairn_grid_add(listing->grid, CAIRN_INK_PLAIN, event->name);
		cairn_grid_add(listing->grid, CAIRN_INK_DIM, kind);
		cairn_grid_add(listing->grid, CAIRN_INK_PLAIN, event->description);
		listing->shown++;
	}
	return NULL;
}

static struct cairn_error *write_json(struct listing listing)
{
	struct cairn_json json = { .out = stdout };
	listing.json = &json;
	cairn_json_open(&json, NULL, '{');
	cairn_json_open(&json, "events", '[');
	CAIRN_TRY(cairn_events_each(&(struct cairn_event_visitor){ visit, &listing }));
	cairn_json_close(&json, ']');
	return cairn_json_finish(&json);
}

static struct cairn_error *write_text(struct listing listing)
{
	static const struct cairn_column columns[] = { { "Event" }, { "Kind" }, { "What it counts" } };
	CAIRN_SCOPED(cairn_page) page = { stdout, cli_style(stdout) };
	CAIRN_SCOPED(cairn_grid) grid = { &page, columns, CAIRN_COUNT(columns) };
	listing.grid = &grid;
	CAIRN_TRY(cairn_events_each(&(struct cairn_event_visitor){ visit, &listing }));
	CAIRN_TRY(cairn_grid_print(&grid));
	if (listing.wanted && !listing.shown)
		cli_note("no event that can be used here matches '%s'", listing.wanted);
	if (listing.held_back)
		cli_note("there are %s more: see %s`cairn list tracepoint`, or search with `cairn list TEXT`",
			 cairn_format_count(listing.held_back).text,
			 listing.has_hardware ? "`cairn list model` and " : "");
	if (listing.forbidden)
		cli_note("events that happen only in the kernel are left out, because this user may not measure there");
	if (!listing.has_hardware && !(listing.wanted && listing.shown))
		cli_note("this machine offers no hardware counters, as is usual for a virtual one");
	return cairn_page_error(&page);
}

static struct cairn_error *run(struct cli_call *call)
{
	const struct settings *settings = call->settings;
	if (call->operand_count > 1)
		return cairn_error_new(CAIRN_ERROR_USAGE, "list searches for one text: put it in quotes");
	CAIRN_TRY(cairn_access_check(NULL));
	struct listing listing = { call->operands[0], cairn_has_hardware_counters() };
	return settings->view.json ? write_json(listing) : write_text(listing);
}

#endif

const struct cli_command cli_list = {
	.name = "list",
	.operands = "[TEXT]",
	.summary = "the events that this user can measure on this machine",
	.description = "TEXT is a kind (software, hardware, cache, model or tracepoint), or part of a name or description. "
		       "After any name, :u or :k limits it to user or kernel mode, and :p asks for precise addresses.",
	.examples = {
		{ "cairn list", "the generic events" },
		{ "cairn list tlb", "all that have to do with the TLB" },
	},
	.groups = { CLI_JSON_GROUP(struct settings) },
	.settings_size = sizeof(struct settings),
	.run = CLI_IF_CAN_RECORD(run),
};
