#include "fleet/overview.h"

#include "fleet/decode.h"
#include "fleet/rowbinary.h"
#include "profile/merge.h"

#define GROUP "event, unit, scale, event_flags, period, frequency, is_main, fact_keys, fact_values, warnings"

/* Sums have no times. */
#define KEPT_EVENT_FLAGS (CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_UNWEIGHTED)

static struct cairn_error *read_event(struct cairn_cursor *row, struct cairn_profile *part)
{
	struct cairn_event event;
	CAIRN_TRY(fleet_take_event(row, part, &event));
	event.flags = cairn_cursor_u32(row) & KEPT_EVENT_FLAGS;
	event.period = cairn_cursor_u64(row);
	event.frequency = cairn_cursor_u64(row);
	part->main_event = cairn_cursor_u8(row) ? 0 : CAIRN_NONE;
	return cairn_vec_push(&part->events, event);
}

static struct cairn_error *read_quality(struct cairn_cursor *row, struct cairn_profile *part)
{
	uint64_t count, value_count;
	struct cairn_cursor keys = fleet_take_strings(row, &count), values = fleet_take_strings(row, &value_count);
	if (count != value_count)
		return fleet_bad_reply("facts");
	for (uint32_t key, value; count; count--) {
		CAIRN_TRY(fleet_take_string(&keys, part, &key));
		CAIRN_TRY(fleet_take_string(&values, part, &value));
		CAIRN_TRY(cairn_profile_set_fact(part, cairn_profile_text(part, key), cairn_profile_text(part, value)));
	}
	struct cairn_cursor warnings = fleet_take_strings(row, &count);
	for (uint32_t warning; count; count--) {
		CAIRN_TRY(fleet_take_string(&warnings, part, &warning));
		CAIRN_TRY(cairn_profile_warn(part, "%s", cairn_profile_text(part, warning)));
	}
	struct cairn_cursor counters = fleet_take_numbers(row, 8, &count);
	for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
		cairn_profile_count(part, i, cairn_cursor_u64(&counters));
	return NULL;
}

static struct cairn_error *read_totals(struct fleet_overview *overview, struct cairn_cursor *row, double *size)
{
	uint32_t first_time = cairn_cursor_u32(row), last_time = cairn_cursor_u32(row);
	overview->first_time = overview->rows ? CAIRN_MIN(overview->first_time, first_time) : first_time;
	overview->last_time = CAIRN_MAX(overview->last_time, last_time);
	overview->rows += cairn_cursor_u64(row);
	overview->count += cairn_cursor_u64(row);
	overview->weight += cairn_cursor_u64(row);
	uint64_t bits = cairn_cursor_u64(row);
	double group_size;
	memcpy(&group_size, &bits, sizeof(group_size));
	*size += group_size;
	if (row->overrun)
		return fleet_bad_reply("totals");
	// The server's sums of integers wrap around silently.
	if (*size >= 0x1p63)
		return cairn_error_new(CAIRN_ERROR_DATA,
				       "the samples' weights or counts add up to more than 2^63: pull a shorter time");
	return NULL;
}

/* Each group becomes a profile without samples, so that they add up by the rules for local files. */
static struct cairn_error *read_group(struct fleet_overview *overview, struct cairn_cursor *row,
				      struct cairn_profile *profile, double *size)
{
	CAIRN_AUTO(cairn_profile) part = NULL;
	CAIRN_TRY(cairn_profile_new(&part));
	CAIRN_TRY(read_event(row, part));
	CAIRN_TRY(read_quality(row, part));
	CAIRN_TRY(read_totals(overview, row, size));
	const char *host = cairn_profile_fact(part, CAIRN_FACT_HOST);
	uint32_t id;
	if (host)
		CAIRN_TRY(cairn_strings_intern(&overview->hosts, host, strlen(host), &id));
	return cairn_profile_merge(profile, part, &(struct cairn_merge_options){ 0 });
}

struct cairn_error *fleet_overview_fetch(struct fleet_overview *overview, struct fleet_server *server, const char *rows,
					 const cairn_words *ids, struct cairn_profile *profile)
{
	CAIRN_SCOPED(cairn_text) sql = { 0 }, reply = { 0 };
	cairn_text_printf(&sql,
			  "SELECT " GROUP ", sumForEach(counters), min(time), max(time), count(), sum(total_count), "
			  "sum(total_weight), sum(toFloat64(greatest(total_count, total_magnitude))) FROM sums %s "
			  "GROUP BY " GROUP " ORDER BY is_main DESC, min(time), min(part), event, fact_values "
			  "FORMAT RowBinary",
			  rows);
	CAIRN_TRY(cairn_text_error(&sql));
	CAIRN_TRY(fleet_send(server, &(struct fleet_request){ cairn_text_get(&sql), .ids = ids }, &reply));
	double size = 0;
	for (struct cairn_cursor groups = fleet_rows(&reply); cairn_cursor_left(&groups);)
		CAIRN_TRY(read_group(overview, &groups, profile, &size));
	profile->start_unix_ns = overview->first_time * CAIRN_NS_PER_SECOND;
	return NULL;
}

void fleet_overview_clear(struct fleet_overview *overview)
{
	cairn_strings_clear(&overview->hosts);
}
