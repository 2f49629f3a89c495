/* Sleeps for argv[1] milliseconds in db() and for argv[2] in net(). */
#include <stdlib.h>
#include <unistd.h>

__attribute__((noinline)) static int db(int milliseconds)
{
	return usleep(milliseconds * 1000) + 1;
}

__attribute__((noinline)) static int net(int milliseconds)
{
	return usleep(milliseconds * 1000) + 2;
}

int main(int argc, char **argv)
{
	return argc != 3 || db(strtol(argv[1], NULL, 10)) + net(strtol(argv[2], NULL, 10)) != 3;
}
