/* A hwpmc log on a pipe, read as `cairn top` reads it: records come late, and the profile is reset on the way. */
#include "support/check.h"

#include "base/file.h"
#include "formats/load.h"

#define HEADER(type, words, time) (0xee000000 | (type) << 16 | (4 + (words)) * 4), 0, TIME(time)
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define TIME(time) 0, (time)
#define PATH(letter) ('/' << 24 | (letter) << 16)
#else
#define TIME(time) (time), 0
#define PATH(letter) ('/' | (letter) << 8)
#endif

/* Records of version 10 with 64-bit addresses, all for process 7. */
#define INITIALIZE HEADER(3, 8, 1), 0x0a000000, 0x92, 1000, 0, 0, 0, 0, 0
#define ALLOCATE HEADER(5, 6, 2), 1, 106, 0x280, 0, 1000, 0
#define MAP_IN(time, letter) HEADER(14, 5, time), 7, 0, 0x200000, 0, PATH(letter)
#define EXEC(time, letter) HEADER(9, 7, time), 7, 0, 0, 0, 0, 0, PATH(letter)
#define SAMPLE(time) HEADER(16, 6, time), 7, 107, 1, 1, 0x200010, 0

static const uint32_t first_part[] = { INITIALIZE, ALLOCATE, MAP_IN(10, 'a'), SAMPLE(20), MAP_IN(30, 'b'), SAMPLE(40) };
static const uint32_t second_part[] = { EXEC(50, 'c'), SAMPLE(60), SAMPLE(25), SAMPLE(45) };

struct feed {
	struct cairn_profile *profile;
	int pipe[2];
	char seen[8]; // the letter of each sample's image
	unsigned ticks;
};

static void take_samples(struct feed *feed)
{
	const struct cairn_profile *profile = feed->profile;
	CAIRN_VEC_EACH(sample, &profile->samples) {
		uint32_t image = profile->locations.items[profile->stacks.nodes.items[sample->stack].key].image;
		assert_int_not_equal(image, CAIRN_NONE);
		assert_int_equal(sample->weight, 1000);
		assert_in_range(strlen(feed->seen), 0, sizeof(feed->seen) - 2);
		feed->seen[strlen(feed->seen)] = cairn_profile_text(profile, profile->images.items[image].path)[1];
	}
}

/* The second part is written only once the samples of the first have been shown. */
static struct cairn_error *tick(void *context, uint64_t done, uint64_t total, bool *stop)
{
	(void)done, (void)total;
	struct feed *feed = context;
	*stop = ++feed->ticks > 20;
	if (!feed->profile->samples.count)
		return NULL;
	take_samples(feed);
	if (feed->pipe[1] >= 0) {
		assert_true(cairn_write_all(feed->pipe[1], second_part, sizeof(second_part)));
		close(feed->pipe[1]);
		feed->pipe[1] = -1;
	}
	return cairn_profile_reset(feed->profile);
}

TEST(late_samples_meet_the_mappings_of_their_time)
{
	struct feed feed = { 0 };
	assert_ok(cairn_profile_new(&feed.profile));
	assert_int_equal(pipe(feed.pipe), 0);
	assert_true(cairn_write_all(feed.pipe[1], first_part, sizeof(first_part)));
	assert_int_equal(dup2(feed.pipe[0], STDIN_FILENO), STDIN_FILENO);
	assert_ok(cairn_load_into(feed.profile, "-",
				  &(struct cairn_load_options){ .watcher = { tick, &feed }, .live = true }));
	take_samples(&feed);
	assert_string_equal(feed.seen, "abcab");
	assert_true(cairn_format_is_live(feed.profile));
	cairn_profile_free(feed.profile);
	close(feed.pipe[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(late_samples_meet_the_mappings_of_their_time) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
