/* three_jobs A B C: three functions that each do five times that many units of work. */
#include <stdlib.h>
#include <time.h>

#define STEPS 200000

static volatile unsigned long sink;

/* A unit is a fixed number of steps, or with -DTIMED a millisecond of CPU time. */
static long progress(long steps)
{
#ifdef TIMED
	(void)steps;
	return (long)clock() * 1000 / CLOCKS_PER_SEC;
#else
	return steps / STEPS;
#endif
}

#define JOB(name, multiplier) \
	__attribute__((noinline)) static void name(long units) \
	{ \
		unsigned long value = sink; \
		for (long steps = 0, end = progress(0) + units; progress(steps) < end; steps += STEPS) \
			for (long i = 0; i < STEPS; i++) \
				value = (value ^ value >> 7) * (multiplier); \
		sink = value; \
	}

JOB(parse, 1000003)
JOB(hash, 1000033)
JOB(render, 1000037)

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	// In turns, so that a passing disturbance meets all three.
	for (int round = 0; round < 5; round++) {
		parse(strtol(argv[1], NULL, 10));
		hash(strtol(argv[2], NULL, 10));
		render(strtol(argv[3], NULL, 10));
	}
	return 0;
}
