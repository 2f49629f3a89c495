/* workloads MODE [NUMBER]: programs whose use of time is known, for the tests of the recorder. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#pragma GCC optimize("no-optimize-sibling-calls")
#define FRAME __attribute__((noipa))
#define MS 1000000L

static volatile unsigned sink;

static long now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static inline __attribute__((always_inline)) void nap(long ns)
{
	nanosleep(&(struct timespec){ ns / (1000 * MS), ns % (1000 * MS) }, NULL);
}

FRAME void burn(long ns)
{
	for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ns; now(CLOCK_THREAD_CPUTIME_ID) < end;) {
		// clang-format off
		for (int i = 0; i < 300000; i++) sink += i; // line: burn
		// clang-format on
	}
}

#define BURNER(name) \
	FRAME void name(long ns) \
	{ \
		burn(ns); \
	}
BURNER(half)
BURNER(three_tenths)
BURNER(fifth)
BURNER(compute)
BURNER(in_thread)

static void split(long ms)
{
	for (int round = 0; round < 2; round++) {
		half(ms * MS / 4);
		three_tenths(ms * MS * 3 / 20);
		fifth(ms * MS / 10);
	}
}

static void say_ready(void)
{
	close(open("ready", O_WRONLY | O_CREAT, 0644));
}

static pthread_barrier_t barrier;

static void *work_after_barrier(void *ns)
{
	pthread_barrier_wait(&barrier);
	in_thread((long)ns);
	return NULL;
}

/* 200 threads that all start at once. */
static void crowd(long ms)
{
	const long count = 200;
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_barrier_init(&barrier, NULL, count);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work_after_barrier, (void *)(ms * MS));
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *work_when_told(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	sigset_t go;
	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigwait(&go, &(int){ 0 });
	kill(getpid(), SIGUSR1); // for the next one
	in_thread(5 * MS);
	return unused;
}

/* Keeps starting threads, up to a limit. After SIGUSR1 each works for 5 ms. */
static void grow(long limit)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	pthread_t *threads = calloc(limit, sizeof(*threads));
	for (long i = 0; i < limit; i++) {
		pthread_create(&threads[i], NULL, work_when_told, NULL);
		if (i == limit / 2)
			say_ready();
		nap(i < limit / 2 ? 0 : MS / 2);
	}
	for (long i = 0; i < limit; i++)
		pthread_join(threads[i], NULL);
}

static void forever(long unused)
{
	say_ready();
	for (;;)
		compute(MS + unused);
}

static void in_kernel(long ms)
{
	static char buffer[1 << 20];
	int zero = open("/dev/zero", O_RDONLY);
	for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * MS; now(CLOCK_THREAD_CPUTIME_ID) < end;)
		sink += read(zero, buffer, sizeof(buffer));
	compute(ms * MS);
}

FRAME void touch_pages(long count)
{
	long size = getpagesize();
	char *pages = mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(pages, count * size, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		pages[i * size] = 1;
	compute(50 * MS);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static long holder_life;

FRAME void sleep_long(long ns)
{
	nap(ns);
}

FRAME void wait_for_mutex(long unused)
{
	sink += pthread_mutex_lock(&mutex) + unused;
}

FRAME void take_naps(long count)
{
	while (count--)
		nap(MS / 10);
}

FRAME void *hold_mutex(void *born)
{
	pthread_setname_np(pthread_self(), "holder");
	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(&barrier);
	nap(300 * MS);
	pthread_mutex_unlock(&mutex);
	holder_life = now(CLOCK_MONOTONIC) - (long)born;
	return NULL;
}

static void timed(const char *name, void (*function)(long), long argument)
{
	long start = now(CLOCK_MONOTONIC);
	function(argument);
	printf("%s %ld\n", name, now(CLOCK_MONOTONIC) - start);
}

/* Prints how long each part really took. */
static void waits(long unused)
{
	long start = now(CLOCK_MONOTONIC);
	timed("compute", compute, 200 * MS);
	timed("sleep_long", sleep_long, 500 * MS);
	pthread_t holder;
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&holder, NULL, hold_mutex, (void *)now(CLOCK_MONOTONIC));
	pthread_barrier_wait(&barrier);
	timed("wait_for_mutex", wait_for_mutex, unused);
	pthread_join(holder, NULL);
	timed("take_naps", take_naps, 200);
	printf("holder %ld\nmain %ld\n", holder_life, now(CLOCK_MONOTONIC) - start);
}

FRAME void *never_runs(void *unused)
{
	pthread_setname_np(pthread_self(), "sleeper");
	pthread_barrier_wait(&barrier);
	pause();
	return unused;
}

FRAME void wait_for_signal(const sigset_t *signals)
{
	sigwait(signals, &(int){ 0 });
}

/* One thread never runs. The other waits for SIGUSR1, and then for ever. */
static void hang(long unused)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&(pthread_t){ 0 }, NULL, never_runs, NULL);
	pthread_barrier_wait(&barrier);
	say_ready();
	wait_for_signal(&signals);
	sleep_long(1000000 * MS + unused);
}

static void not_dumpable(long ms)
{
	prctl(PR_SET_DUMPABLE, 0);
	sleep_long(ms * MS);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long);
	} modes[] = {
		{ "split", split },     { "crowd", crowd },      { "grow", grow },
		{ "forever", forever }, { "kernel", in_kernel }, { "faults", touch_pages },
		{ "waits", waits },     { "hang", hang },        { "not-dumpable", not_dumpable },
	};
	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name) == 0) {
			modes[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
			return 0;
		}
	}
	return 64;
}
