/* What the two halves of the program for the tests of names share. */
#pragma once

extern volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned scramble(unsigned value)
{
	sink = value;
	return value * 2654435761U >> 3;
}

unsigned from_other_file(unsigned value);
unsigned other_twin(unsigned value);
