#include "fleet/sums.h"

#include "analysis/filter.h"
#include "fleet/rowbinary.h"

/* Sorted, so that the entries of a row are neighbours, and its contexts compress well. */
struct entry {
	uint32_t time, event; // the row; the time is where the window starts, or the recording if that is later
	uint64_t context, stack;
	uint64_t count; // from here on not part of the key
	int64_t weight;
};

struct row {
	uint32_t time, event;
	const struct entry *entries, *end;
	uint64_t counters[CAIRN_COUNTER_COUNT];
};

struct summing {
	const struct cairn_profile *profile;
	const struct fleet_identity *identity;
	const fleet_labels *labels;
	uint32_t window, main_event;
	uint64_t push;
	CAIRN_TABLE(struct entry) entries;
	CAIRN_VEC(struct row) rows;
};

static void summing_clear(struct summing *summing)
{
	cairn_table_clear(&summing->entries);
	cairn_vec_clear(&summing->rows);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	if (a->time != b->time || a->event != b->event)
		return CAIRN_COMPARE(cairn_pair(a->time, a->event), cairn_pair(b->time, b->event));
	return a->context != b->context ? CAIRN_COMPARE(a->context, b->context) : CAIRN_COMPARE(a->stack, b->stack);
}

static uint32_t first_time(const struct summing *summing)
{
	return (uint32_t)(summing->identity->start_ns / CAIRN_NS_PER_SECOND);
}

static struct cairn_error *sum_samples(struct summing *summing, struct fleet_dictionaries *dictionaries)
{
	const struct cairn_profile *profile = summing->profile;
	CAIRN_SCOPED(fleet_encoder) encoder = { profile, dictionaries };
	uint64_t start = cairn_start_time(profile);
	CAIRN_VEC_EACH(sample, &profile->samples) {
		uint32_t second = (summing->identity->start_ns + fleet_sample_offset(profile, start, sample)) /
				  CAIRN_NS_PER_SECOND;
		struct entry key = { CAIRN_MAX(second - second % summing->window, first_time(summing)), sample->event };
		uint32_t id;
		CAIRN_TRY(fleet_encode(&encoder, sample, &key.stack, &key.context));
		CAIRN_TRY(cairn_table_intern_by(&summing->entries, &key, offsetof(struct entry, count), &id));
		summing->entries.items[id].count += sample->count;
		summing->entries.items[id].weight += sample->weight;
	}
	cairn_vec_sort(&summing->entries, compare_entries);
	return NULL;
}

/* Every event has a row in the first window, so that one without samples is stored too. */
static struct cairn_error *make_rows(struct summing *summing)
{
	for (uint32_t event = 0; event < summing->profile->events.count; event++)
		CAIRN_TRY(cairn_vec_push(&summing->rows, (struct row){ first_time(summing), event }));
	CAIRN_VEC_EACH(entry, &summing->entries) {
		const struct row *last = cairn_vec_last(&summing->rows);
		bool is_first = entry->time == first_time(summing);
		if (!is_first && (last->time != entry->time || last->event != entry->event))
			CAIRN_TRY(cairn_vec_push(&summing->rows, (struct row){ entry->time, entry->event }));
		struct row *row = is_first ? &summing->rows.items[entry->event] : cairn_vec_last(&summing->rows);
		row->entries = row->entries ? row->entries : entry;
		row->end = entry + 1;
	}
	return NULL;
}

/* How much of a counter belongs to the rows before @next, which hold @samples. */
static uint64_t counted_before(const struct summing *summing, enum cairn_counter counter, const struct row *next,
			       uint64_t samples)
{
	uint64_t total = summing->profile->counters[counter], all_samples = summing->profile->total_count;
	int64_t elapsed = next->time * CAIRN_NS_PER_SECOND - summing->identity->start_ns;
	if (counter == CAIRN_COUNTER_ELAPSED_NS)
		return CAIRN_MIN(total, (uint64_t)CAIRN_MAX(elapsed, 0));
	if (counter == CAIRN_COUNTER_CUT_SHORT || !all_samples)
		return 0;
	return CAIRN_MIN(total, (uint64_t)((double)total * ((double)samples / (double)all_samples)));
}

/* A recording has one set of counters. Shares of them keep losses and CPU time in proportion in any time range. */
static void share_counters(struct summing *summing)
{
	uint64_t given[CAIRN_COUNTER_COUNT] = { 0 }, samples = 0;
	CAIRN_VEC_EACH(row, &summing->rows) {
		for (const struct entry *entry = row->entries; entry != row->end; entry++)
			samples += entry->count;
		for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++) {
			uint64_t due = row == cairn_vec_last(&summing->rows)
					       ? summing->profile->counters[i]
					       : counted_before(summing, i, row + 1, samples);
			row->counters[i] = due - given[i];
			given[i] = due;
		}
	}
}

static void put_origin(const struct summing *summing, const struct row *row, struct cairn_text *out)
{
	fleet_put_string(out, summing->identity->source);
	fleet_put_number(out, summing->push, 8);
	fleet_put_number(out, row - summing->rows.items, 4);
	fleet_put_number(out, summing->rows.count, 4);
	fleet_put_number(out, first_time(summing), 4);
	fleet_put_number(out, cairn_vec_last(&summing->rows)->time, 4);
	fleet_put_number(out, row->time, 4);
	fleet_put_number(out, summing->window, 4);
	fleet_put_string(out, cairn_profile_fact(summing->profile, CAIRN_FACT_HOST));
	fleet_put_length(out, summing->labels->count);
	CAIRN_VEC_EACH(label, summing->labels)
		fleet_put_span(out, label->key);
	fleet_put_length(out, summing->labels->count);
	CAIRN_VEC_EACH(label, summing->labels)
		fleet_put_span(out, label->value);
}

static void put_event(const struct summing *summing, const struct row *row, struct cairn_text *out)
{
	const struct cairn_event *event = &summing->profile->events.items[row->event];
	fleet_put_string(out, cairn_profile_text(summing->profile, event->name));
	fleet_put_string(out, cairn_profile_text(summing->profile, event->unit));
	fleet_put_number(out, event->scale, 1);
	fleet_put_number(out, event->flags, 4);
	fleet_put_number(out, event->period, 8);
	fleet_put_number(out, event->frequency, 8);
	fleet_put_number(out, row->event == summing->main_event, 1);
}

static void put_quality(const struct cairn_profile *profile, const struct row *row, struct cairn_text *out)
{
	fleet_put_length(out, profile->facts.count);
	CAIRN_VEC_EACH(fact, &profile->facts)
		fleet_put_string(out, cairn_profile_text(profile, fact->key));
	fleet_put_length(out, profile->facts.count);
	CAIRN_VEC_EACH(fact, &profile->facts)
		fleet_put_string(out, cairn_profile_text(profile, fact->value));
	fleet_put_length(out, profile->warnings.count);
	CAIRN_VEC_EACH(warning, &profile->warnings)
		fleet_put_string(out, cairn_profile_text(profile, *warning));
	fleet_put_length(out, CAIRN_COUNTER_COUNT);
	for (size_t i = 0; i < CAIRN_COUNTER_COUNT; i++)
		fleet_put_number(out, row->counters[i], 8);
}

static void put_entries(const struct row *row, struct cairn_text *out)
{
	uint64_t length = 0, count = 0, magnitude = 0;
	int64_t weight = 0;
	for (const struct entry *entry = row->entries; entry != row->end; entry++) {
		length++;
		count += entry->count;
		weight += entry->weight;
		magnitude += cairn_magnitude(entry->weight);
	}
	fleet_put_number(out, count, 8);
	fleet_put_number(out, weight, 8);
	fleet_put_number(out, magnitude, 8);
	static const size_t fields[] = { offsetof(struct entry, stack), offsetof(struct entry, context),
					 offsetof(struct entry, count), offsetof(struct entry, weight) };
	for (size_t i = 0; i < CAIRN_COUNT(fields); i++) {
		fleet_put_length(out, length);
		for (const struct entry *entry = row->entries; entry != row->end; entry++)
			fleet_put_number(out, *(const uint64_t *)((const char *)entry + fields[i]), 8);
	}
}

struct cairn_error *fleet_add_sums(const struct fleet_recording *recording, const fleet_labels *labels, uint32_t window,
				   struct fleet_dictionaries *dictionaries, struct cairn_text *rows)
{
	CAIRN_SCOPED(summing) summing = { recording->profile, &recording->identity, labels, window,
					  cairn_profile_main_event(recording->profile) };
	if (getentropy(&summing.push, sizeof(summing.push)) < 0)
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot get a random number");
	CAIRN_TRY(sum_samples(&summing, dictionaries));
	CAIRN_TRY(make_rows(&summing));
	share_counters(&summing);
	CAIRN_VEC_EACH(row, &summing.rows) {
		put_origin(&summing, row, rows);
		put_event(&summing, row, rows);
		put_quality(summing.profile, row, rows);
		put_entries(row, rows);
	}
	return cairn_text_error(rows);
}
