/* From a sample record to a sample: its chain, and the labels of its IBS data. */
#include "formats/hwpmc/ibs.h"
#include "formats/hwpmc/state.h"
#include "profile/labels.h"

static void follow_reset(struct cairn_hwpmc_state *state)
{
	if (CAIRN_LIKELY(state->epoch == state->profile->epoch))
		return;
	state->epoch = state->profile->epoch;
	state->images_seen = 0;
	state->warned_of_depth = false;
	cairn_map_clear(&state->ibs_attributes);
}

static struct cairn_error *add_label(struct cairn_profile *profile, const char *key, int64_t number, const char *unit,
				     uint32_t *list)
{
	struct cairn_label label = { .number = number, .text = CAIRN_NONE, .next = *list };
	CAIRN_TRY(cairn_profile_string(profile, key, &label.key));
	CAIRN_TRY(cairn_profile_string(profile, unit, &label.unit));
	return cairn_table_intern(&profile->labels, &label, list);
}

/* Add the labels of @ibs to *@attributes, which is just a mode. Data addresses would make every set unique. */
static struct cairn_error *label_ibs(struct cairn_hwpmc_state *state, const struct cairn_ibs *ibs, uint32_t *attributes)
{
	struct cairn_profile *profile = state->profile;
	struct cairn_attributes row = { .mode = *attributes, .labels = CAIRN_NONE };
	uint64_t key = cairn_pair(ibs->flags << 8 | ibs->kind << 3 | ibs->is_mmio << 2 | row.mode,
				  (uint32_t)ibs->latency << 16 | ibs->retire_latency);
	*attributes = cairn_map_get(&state->ibs_attributes, key);
	if (*attributes != CAIRN_NONE)
		return NULL;
	for (unsigned i = 0; ibs->known[i].name; i++)
		if (ibs->flags >> i & 1)
			CAIRN_TRY(add_label(profile, ibs->known[i].name, 1, NULL, &row.labels));
	if (ibs->kind == CAIRN_IBS_OP) {
		CAIRN_TRY(add_label(profile, CAIRN_LABEL_MMIO, ibs->is_mmio, NULL, &row.labels));
		CAIRN_TRY(add_label(profile, CAIRN_LABEL_OP_LATENCY, ibs->retire_latency, "cycles", &row.labels));
	}
	CAIRN_TRY(add_label(profile, CAIRN_LABEL_LOAD_LATENCY, ibs->latency, "cycles", &row.labels));
	CAIRN_TRY(cairn_table_intern(&profile->attributes, &row, attributes));
	return cairn_map_put(&state->ibs_attributes, key, *attributes);
}

static size_t count_words(const struct cairn_hwpmc_log *log, size_t bytes)
{
	return log->width == 8 ? bytes / 8 : bytes / 4;
}

static struct cairn_error *read_chain(struct cairn_hwpmc_state *state, struct cairn_cursor *words)
{
	size_t count = count_words(state->log, cairn_cursor_left(words));
	// One more for the marker before user frames, or for the instruction of an IBS sample without a chain.
	CAIRN_TRY(cairn_vec_reserve(&state->chain, count + 1));
	uint64_t *chain = state->chain.items;
	bool is_native = state->log->width == 8 && !words->big_endian && !CAIRN_HOST_IS_BIG_ENDIAN;
	if (is_native && count)
		memcpy(chain, words->data + words->offset, count * sizeof(*chain));
	for (size_t i = 0; !is_native && i < count; i++)
		chain[i] = cairn_hwpmc_address(state->log, words);
	for (size_t i = 0; i < count; i++) {
		if (CAIRN_UNLIKELY(chain[i] >= CAIRN_CHAIN_FIRST_MARKER)) // junk must not pass for a marker
			chain[i] = CAIRN_CHAIN_FIRST_MARKER - 1;
	}
	state->chain.count = count;
	return NULL;
}

static bool has_top_bit(uint64_t address)
{
	return address >> 63;
}

/* User frames follow kernel frames with nothing between. On 32-bit machines only the mappings tell them apart. */
static void mark_user_frames(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_counter *counter)
{
	uint64_t *chain = state->chain.items;
	size_t count = state->chain.count, at = 1;
	if (count && has_top_bit(chain[0]))
		while (at < count && has_top_bit(chain[at]))
			at++;
	else if (counter->has_user_chains)
		while (at < count &&
		       cairn_ingest_is_mapped(state->ingest, state->time, CAIRN_KERNEL_PID, chain[at] - 1))
			at++;
	else
		return;
	if (at >= count || !chain[at])
		return;
	memmove(chain + at + 1, chain + at, (count - at) * sizeof(*chain));
	chain[at] = CAIRN_CHAIN_USER;
	state->chain.count++;
}

/* The interrupt comes a little after the instruction that IBS describes, which is where the sample belongs. */
static void use_precise_leaf(struct cairn_hwpmc_state *state, uint64_t instruction, struct cairn_raw_sample *sample)
{
	bool in_kernel = state->log->width == 8 ? has_top_bit(instruction) : sample->starts_in_kernel;
	if (!cairn_ingest_is_mapped(state->ingest, state->time, in_kernel ? CAIRN_KERNEL_PID : sample->task.pid,
				    instruction))
		return;
	// The callers at the interrupt are not those of an instruction on the other side of a system call.
	bool crossed = state->chain.count && in_kernel != sample->starts_in_kernel;
	if (crossed || !state->chain.count)
		state->chain.count = 1;
	state->chain.items[0] = instruction;
	sample->starts_in_kernel = in_kernel;
	sample->truncated |= crossed;
}

/* Nothing marks a cut chain, but it is as long as the kernel's default limit, unless that is seen to be raised. */
static struct cairn_error *check_depth(struct cairn_hwpmc_state *state, size_t words, bool *truncated)
{
	size_t usual = state->log->layout == CAIRN_HWPMC_V3 ? 32 : 128, highest = 4 * usual;
	state->deepest = CAIRN_MAX(state->deepest, words);
	*truncated = words == state->deepest && (words == usual || words == highest);
	if (!*truncated || state->warned_of_depth)
		return NULL;
	state->warned_of_depth = true;
	return cairn_profile_warn(
		state->profile,
		"chains of %zu frames are taken to be cut at the kernel's limit and hang under " CAIRN_TRUNCATED
		": raise kern.hwpmc.callchaindepth in loader.conf",
		words);
}

struct cairn_error *cairn_hwpmc_sample(struct cairn_hwpmc_state *state, const struct cairn_hwpmc_record *record)
{
	follow_reset(state);
	const struct cairn_hwpmc_counter *counter;
	CAIRN_TRY(cairn_hwpmc_counter(state, record->counter, &counter));
	const struct cairn_hwpmc_kind *kind = &state->kinds.items[counter->kind];
	struct cairn_raw_sample sample = {
		.time = state->time,
		.weight = kind->rate ? (int64_t)kind->rate : 1,
		.count = 1,
		.task = { record->pid, state->log->layout == CAIRN_HWPMC_V3 ? CAIRN_NO_PID : record->tid },
		.cpu = record->flags >> 16,
		.event = (uint16_t)kind->profile_event,
		.starts_in_kernel = !(record->flags & CAIRN_HWPMC_USER_MODE),
	};
	CAIRN_TRY(check_depth(state, count_words(state->log, record->words.size), &sample.truncated));

	struct cairn_cursor words = { record->words.data, record->words.size, 0, record->words.big_endian };
	struct cairn_ibs ibs;
	// With call chains turned off the kernel announces the IBS data but leaves it out.
	if (!cairn_ibs_take(state->log, record->flags, &words, &ibs))
		CAIRN_TRY(cairn_profile_warn(state->profile,
					     "some IBS samples are incomplete and count as " CAIRN_UNKNOWN
					     ": record with call chains"));
	CAIRN_TRY(read_chain(state, &words));
	if (ibs.instruction)
		use_precise_leaf(state, ibs.instruction, &sample);
	if (sample.starts_in_kernel)
		mark_user_frames(state, counter);
	sample.attributes = sample.starts_in_kernel ? CAIRN_MODE_KERNEL : CAIRN_MODE_USER;
	if (ibs.kind != CAIRN_IBS_NONE)
		CAIRN_TRY(label_ibs(state, &ibs, &sample.attributes));
	sample.chain = state->chain.items;
	sample.chain_length = state->chain.count;
	CAIRN_TRY(cairn_ingest_sample(state->ingest, &sample));

	while (state->images_seen < state->profile->images.count)
		CAIRN_TRY(cairn_hwpmc_explain_image(state, (uint32_t)state->images_seen++));
	return NULL;
}
