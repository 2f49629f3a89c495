/* Goes briefly through every awkward kind of frame, for checking the unwinder at each instruction. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OUT_OF_LINE __attribute__((noinline))

static volatile int sink;
static volatile size_t size = 40;

OUT_OF_LINE static void touch(char *bytes)
{
	memset(bytes, sink, size);
	sink += bytes[sink & 7];
}

OUT_OF_LINE static void realigned(void)
{
	char aligned[64] __attribute__((aligned(64)));
	touch(aligned);
	touch(alloca(size));
	sink++;
}

static int compare(const void *a, const void *b)
{
	realigned();
	return *(const int *)a - *(const int *)b;
}

OUT_OF_LINE static void recurse(int depth)
{
	int numbers[] = { 3, 1, 2 };
	if (depth)
		recurse(depth - 1);
	else
		qsort(numbers, 3, sizeof(*numbers), compare);
	sink += numbers[0];
}

static void handler(int number)
{
	recurse(number & 1);
	sink++;
}

static void *thread_main(void *argument)
{
	recurse(2);
	return argument;
}

OUT_OF_LINE __attribute__((noreturn)) static void leave(void)
{
	recurse(1);
	exit(0);
}

int main(void)
{
	struct timespec now;
	pthread_t thread;
	clock_gettime(CLOCK_MONOTONIC, &now);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
	leave();
}
