/*
 * Stays in one phase until the file of that phase's name appears, and then goes on to the next:
 * computing in first_phase(), computing in second_phase(), and sleeping in third_phase().
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define GIVE_UP_SECONDS 120

static volatile unsigned sink;
static time_t start;

static int lasts(const char *file)
{
	return access(file, F_OK) != 0 && time(NULL) - start < GIVE_UP_SECONDS;
}

FRAME void first_phase(void)
{
	while (lasts("first"))
		for (unsigned i = 0; i < 1000000; i++)
			sink += i;
}

FRAME void second_phase(void)
{
	while (lasts("second"))
		for (unsigned i = 0; i < 1000000; i++)
			sink ^= i;
}

FRAME void third_phase(void)
{
	while (lasts("third"))
		usleep(50000);
}

int main(void)
{
	start = time(NULL);
	first_phase();
	second_phase();
	third_phase();
	puts("all phases done");
	return 3;
}
