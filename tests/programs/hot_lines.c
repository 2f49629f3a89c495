/* A program whose hot lines and calls are known. The tests find lines by the words in their comments. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline, noclone))

static volatile unsigned long sink;
static long rounds = 1, milliseconds = 100;

static inline __attribute__((always_inline)) void stir(long count)
{
	for (long i = 0; i < count; i++) // STIR
		sink += i;
}

NOINLINE void uneven(long count)
{
	// clang-format off
	for (long i = 0; i < 3 * count; i++) sink += i; // HEAVY
	for (long i = 0; i < count; i++) sink += i; // LIGHT
	// clang-format on
	stir(count); // INLINED
}

NOINLINE void descend(int depth)
{
	if (depth)
		descend(depth - 1); // RECURSIVE
	else
		uneven(10000000); // BOTTOM
	sink++;
}

static inline __attribute__((always_inline)) void work(void)
{
	struct timespec start, now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		stir(50000);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1e6 < milliseconds);
}

NOINLINE void ping(void)
{
	work();
}

NOINLINE void pong(void)
{
	work();
	sink++;
}

static void (*volatile indirect)(void) = pong;

NOINLINE void *alternate(void *unused)
{
	for (long i = 0; i < rounds; i++) {
		ping(); // PING
		indirect(); // PONG
	}
	return unused;
}

/* Without arguments, run everything once. Otherwise only alternate: ROUNDS MILLISECONDS THREADS. */
int main(int argc, char **argv)
{
	pthread_t second;
	if (argc == 4) {
		rounds = strtol(argv[1], NULL, 10);
		milliseconds = strtol(argv[2], NULL, 10);
	} else {
		descend(5); // DESCEND
		uneven(20000000); // DIRECT
	}
	int has_second =
		argc == 4 && strtol(argv[3], NULL, 10) > 1 && pthread_create(&second, NULL, alternate, NULL) == 0;
	alternate(NULL);
	return has_second ? pthread_join(second, NULL) : 0;
}
