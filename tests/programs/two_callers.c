/* Spends its time in one loop, inlined into work(), which is reached from two callers. */
#include <time.h>

#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static volatile unsigned sink;

static inline __attribute__((always_inline)) void add_up(void)
{
	for (unsigned i = 0; i < 500000; i++)
		sink += i;
}

FRAME void work(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
		add_up();
}

FRAME void first(void)
{
	work();
}

FRAME void second(void)
{
	work();
}

int main(void)
{
	first();
	second();
	return 0;
}
