/* Inlined calls, aliases, twins and library calls, for the tests of names. Runs for argv[1] million rounds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "names.h"

volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned stir(unsigned value)
{
	sink = scramble(value);
	return scramble(value + sink);
}

/* Inlined into work(), and also called through a pointer. */
static inline __attribute__((always_inline)) unsigned both_ways(unsigned value)
{
	sink += value;
	return value ^ 0x55;
}

static unsigned (*volatile pointer)(unsigned) = both_ways;

static __attribute__((noinline)) unsigned twin(unsigned value)
{
	return sink = value * 3;
}

__attribute__((noinline)) unsigned work(unsigned value)
{
	value = stir(value);
	value = both_ways(value);
	return from_other_file(value) + pointer(value) + twin(value) + other_twin(value);
}

/* perf prefers "work": it is not weak, has the fewest underscores, and is then the longest. */
unsigned weak_alias_of_work(unsigned value) __attribute__((weak, alias("work")));
unsigned __internal_work(unsigned value) __attribute__((alias("work")));
unsigned wk(unsigned value) __attribute__((alias("work")));

int main(int argc, char **argv)
{
	unsigned value = 1;
	for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) * 1000000 : 0; rounds > 0; rounds--) {
		value = work(value);
		if (rounds % 16 == 0)
			value += strtoul(argv[1], NULL, 10);
	}
	return puts(value ? "done" : "zero") < 0;
}
