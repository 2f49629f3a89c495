/* The second half of names.c. Link-time optimisation inlines from here into there. */
#include "names.h"

static __attribute__((noinline)) unsigned twin(unsigned value)
{
	return sink = value * 5 + 1;
}

unsigned from_other_file(unsigned value)
{
	return scramble(value + 7);
}

__attribute__((noinline)) unsigned other_twin(unsigned value)
{
	return twin(value) + 2;
}
