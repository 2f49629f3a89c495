#include "support/samples.h"

#include "support/check.h"

const char *sample_text(const struct cairn_profile *profile, size_t index, struct cairn_text *text)
{
	assert_true(index < profile->samples.count);
	const struct cairn_sample *sample = &profile->samples.items[index];
	const struct cairn_thread *thread = &profile->threads.items[sample->thread];
	cairn_text_truncate(text, 0);
	cairn_text_printf(text, "%s/%s ", cairn_profile_text(profile, profile->processes.items[thread->process].name),
			  cairn_profile_text(profile, thread->name));
	CAIRN_AUTO_VEC cairn_ids locations = { 0 };
	assert_ok(cairn_stacks_keys(&profile->stacks, sample->stack, &locations));
	for (size_t i = locations.count; i--;) {
		const struct cairn_frame *frame =
			&profile->frames.items[profile->locations.items[locations.items[i]].frame];
		cairn_text_printf(text, "%s%s",
				  cairn_profile_text(profile, profile->functions.items[frame->function].name),
				  i ? ";" : "");
	}
	return cairn_text_get(text);
}

void assert_samples(const struct cairn_profile *profile, const char *const *expected, size_t count)
{
	CAIRN_SCOPED(cairn_text) text = { 0 };
	assert_int_equal(profile->samples.count, count);
	for (size_t i = 0; i < count; i++)
		assert_string_equal(sample_text(profile, i, &text), expected[i]);
}
