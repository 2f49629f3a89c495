/* Guessing what a mistyped name was meant to be. */
#pragma once

#include <stddef.h>

/** Offers names one by one to find those that a user may have meant. Start with only `typed` set. */
struct cairn_guess {
	const char *typed;
	const char *best; // NULL while none is close
	size_t distance;
};

void cairn_guess_offer(struct cairn_guess *guess, const char *name);
