#include "analysis/guess.h"

#include <string.h>

#include "base/util.h"

#define MAX_GUESSED_LENGTH 64

/* How many insertions, deletions, changes and swaps of neighbours turn @a into @b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t steps[MAX_GUESSED_LENGTH + 1][MAX_GUESSED_LENGTH + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			size_t best = i + j;
			if (i && j) {
				best = CAIRN_MIN(steps[i - 1][j], steps[i][j - 1]) + 1U;
				best = CAIRN_MIN(best, (size_t)steps[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = CAIRN_MIN(best, steps[i - 2][j - 2] + 1U);
			steps[i][j] = (uint8_t)best;
		}
	}
	return steps[a_length][b_length];
}

void cairn_guess_offer(struct cairn_guess *guess, const char *name)
{
	size_t typed_length = strlen(guess->typed), length = strlen(name), allowed = 1 + typed_length / 5;
	if (typed_length > MAX_GUESSED_LENGTH || length > MAX_GUESSED_LENGTH)
		return;
	size_t distance = SIZE_MAX;
	if (length <= typed_length + allowed)
		distance = edit_distance(guess->typed, typed_length, name, length);
	if (distance > allowed && typed_length > 2 && strstr(name, guess->typed))
		distance = allowed;
	if (distance <= allowed && (!guess->best || distance < guess->distance)) {
		guess->best = name;
		guess->distance = distance;
	}
}
