/* From counters to events. A system-wide event has a counter on each CPU, and together they are one event. */
#include <inttypes.h>

#include "formats/hwpmc/names.h"
#include "formats/hwpmc/state.h"

/* No counter is wider than this, so a greater rate is none. */
#define MAX_RATE (UINT64_C(1) << 48)

/* What a counter's id says. */
struct identity {
	uint32_t cpu; // CAIRN_NONE if it follows processes
	bool only_counts;
};

static struct identity identify(const struct cairn_hwpmc_log *log, uint32_t id)
{
	unsigned shift = log->layout == CAIRN_HWPMC_V3 ? 24 : 20;
	uint32_t mode = id >> 16 & 0xf;
	// The mode moved up while the version was 9.
	if (log->layout == CAIRN_HWPMC_V9 && !mode)
		mode = id >> 12 & 0xf;
	return (struct identity){ id >> shift == UINT32_MAX >> shift ? CAIRN_NONE : id >> shift, mode & 1 };
}

/* The NAME of @option if it is "EVENT=NAME", where EVENT is @own or its number. Else NULL. */
static const char *name_given(const char *option, const char *own)
{
	if (cairn_starts_with(own, CAIRN_HWPMC_EVENT_PREFIX) && !cairn_starts_with(option, CAIRN_HWPMC_EVENT_PREFIX))
		own += strlen(CAIRN_HWPMC_EVENT_PREFIX);
	return cairn_starts_with(option, own) && option[strlen(own)] == '=' ? option + strlen(own) + 1 : NULL;
}

static struct cairn_error *add_event(struct cairn_hwpmc_state *state, struct cairn_hwpmc_kind *kind)
{
	const char *own = state->event_names.texts.items[kind->name], *name = own;
	for (size_t i = 0; i < state->options->event_name_count; i++)
		name = name_given(state->options->event_names[i], own) ?: name;
	if (name == own && cairn_starts_with(own, CAIRN_HWPMC_EVENT_PREFIX))
		CAIRN_TRY(cairn_profile_set_fact(state->profile, "event names",
						 "not in a hwpmc log; give them with --event-name NUMBER=NAME"));

	uint32_t flags = CAIRN_EVENT_HAS_COUNTS | (state->has_times ? CAIRN_EVENT_HAS_TIMES : 0) |
			 (kind->rate ? 0 : CAIRN_EVENT_UNWEIGHTED);
	size_t before = state->profile->events.count;
	uint16_t id;
	CAIRN_TRY(cairn_profile_event(state->profile, name, kind->rate ? "count" : "samples", flags, &id));
	struct cairn_event *event = &state->profile->events.items[id];
	event->period = id == before || event->period == kind->rate ? kind->rate : 0;
	kind->profile_event = id;
	return NULL;
}

/* A second kind with the same name becomes "NAME#2". */
static struct cairn_error *name_kind(struct cairn_hwpmc_state *state, struct cairn_text *name, uint32_t *id)
{
	CAIRN_TRY(cairn_text_error(name));
	CAIRN_TRY(cairn_strings_intern(&state->event_names, name->bytes.items, name->bytes.count, id));
	uint32_t earlier = cairn_map_get(&state->name_uses, *id);
	CAIRN_TRY(cairn_map_put(&state->name_uses, *id, earlier == CAIRN_NONE ? 1 : earlier + 1));
	if (earlier == CAIRN_NONE)
		return NULL;
	cairn_text_printf(name, "#%" PRIu32, earlier + 1);
	CAIRN_TRY(cairn_text_error(name));
	return cairn_strings_intern(&state->event_names, name->bytes.items, name->bytes.count, id);
}

static struct cairn_error *intern_kind(struct cairn_hwpmc_state *state, struct cairn_hwpmc_kind kind, uint32_t *id)
{
	kind.profile_event = kind.name = CAIRN_NONE;
	return cairn_table_intern_by(&state->kinds, &kind, offsetof(struct cairn_hwpmc_kind, profile_event), id);
}

static struct cairn_error *find_kind(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *record,
				     uint32_t cpu, uint32_t *id)
{
	struct cairn_hwpmc_kind kind = {
		.rate = record->value < MAX_RATE ? record->value : 0,
		.event = record->event,
		.is_table_event = record->flags & CAIRN_HWPMC_TABLE_EVENT,
	};
	// An id that comes again was released in between, so the new counter takes the old one's place.
	uint32_t old = cairn_map_get(&state->counter_index, record->counter);
	if (old != CAIRN_NONE) {
		*id = state->counters.items[old].kind;
		if (memcmp(&kind, &state->kinds.items[*id], offsetof(struct cairn_hwpmc_kind, twin)) == 0)
			return NULL;
	}
	CAIRN_TRY(intern_kind(state, kind, id));
	uint64_t key = cairn_pair(*id, cpu);
	kind.twin = cairn_map_get(&state->twins, key) + 1;
	CAIRN_TRY(cairn_map_put(&state->twins, key, kind.twin));
	return intern_kind(state, kind, id);
}

static struct cairn_error *add_counter(struct cairn_hwpmc_state *state, uint32_t id, struct cairn_hwpmc_counter counter)
{
	CAIRN_TRY(cairn_vec_push(&state->counters, counter));
	return cairn_map_put(&state->counter_index, id, (uint32_t)state->counters.count - 1);
}

struct cairn_error *cairn_hwpmc_allocate(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *record)
{
	struct identity identity = identify(state->log, record->counter);
	struct cairn_hwpmc_counter counter = { .has_user_chains = record->flags & CAIRN_HWPMC_USER_CHAINS };
	CAIRN_TRY(find_kind(state, record, identity.cpu, &counter.kind));
	CAIRN_TRY(add_counter(state, record->counter, counter));

	struct cairn_hwpmc_kind *kind = &state->kinds.items[counter.kind];
	if (kind->name == CAIRN_NONE) {
		CAIRN_SCOPED(cairn_text) name = { 0 };
		cairn_hwpmc_event_name(state->log, record, &name);
		if (identity.only_counts && !kind->rate && state->log->layout != CAIRN_HWPMC_V3)
			cairn_text_printf(&name, "/counted"); // leaves the plain name to a counter that samples
		CAIRN_TRY(name_kind(state, &name, &kind->name));
	}
	if (identity.only_counts)
		return NULL;
	uint32_t row;
	if (identity.cpu != CAIRN_NONE)
		CAIRN_TRY(cairn_table_intern(&state->profile->counted_cpus, &identity.cpu, &row));
	return kind->profile_event == CAIRN_NONE ? add_event(state, kind) : NULL;
}

/* Without its allocation, only the class and row in the id tie a counter to those of other CPUs. */
static struct cairn_error *add_unallocated(struct cairn_hwpmc_state *state, uint32_t id)
{
	struct cairn_hwpmc_counter counter = { 0 };
	CAIRN_TRY(intern_kind(state, (struct cairn_hwpmc_kind){ .event = id & 0xffff, .twin = CAIRN_NONE },
			      &counter.kind));
	struct cairn_hwpmc_kind *kind = &state->kinds.items[counter.kind];
	if (kind->name == CAIRN_NONE) {
		CAIRN_SCOPED(cairn_text) name = { 0 };
		cairn_text_printf(&name, "counter-0x%" PRIx32, kind->event);
		CAIRN_TRY(name_kind(state, &name, &kind->name));
		CAIRN_TRY(cairn_profile_warn(state->profile,
					     "the log has samples of a counter that it never allocates, shown as the "
					     "event %s: use the log from its start",
					     cairn_text_get(&name)));
	}
	return add_counter(state, id, counter);
}

struct cairn_error *cairn_hwpmc_counter(struct cairn_hwpmc_state *state, uint32_t id,
					const struct cairn_hwpmc_counter **counter)
{
	uint32_t index = cairn_map_get(&state->counter_index, id);
	if (index == CAIRN_NONE) {
		index = (uint32_t)state->counters.count;
		CAIRN_TRY(add_unallocated(state, id));
	}
	*counter = &state->counters.items[index];
	struct cairn_hwpmc_kind *kind = &state->kinds.items[(*counter)->kind];
	return kind->profile_event == CAIRN_NONE ? add_event(state, kind) : NULL;
}

struct cairn_error *cairn_hwpmc_check_event_names(struct cairn_hwpmc_state *state)
{
	for (size_t i = 0; i < state->options->event_name_count; i++) {
		const char *option = state->options->event_names[i];
		bool used = false;
		CAIRN_VEC_EACH(name, &state->event_names.texts)
			used |= name_given(option, *name) != NULL;
		if (!used)
			CAIRN_TRY(cairn_profile_warn(
				state->profile, "--event-name %s fits no event of the log: `cairn info` lists them",
				option));
	}
	return NULL;
}
