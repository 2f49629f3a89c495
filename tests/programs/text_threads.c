/* Two threads, one with spaces in its name, that spin in inlined code. */
#include <pthread.h>
#include <sys/prctl.h>

static volatile long sink;

static inline __attribute__((always_inline)) void spin(void)
{
	for (long i = 0; i < 30000000; i++)
		sink += i;
}

__attribute__((noinline)) static void work(void)
{
	spin();
	sink++;
}

static void *worker(void *unused)
{
	prctl(PR_SET_NAME, "my worker 2");
	work();
	return unused;
}

int main(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, worker, NULL))
		return 1;
	work();
	return pthread_join(thread, NULL);
}
