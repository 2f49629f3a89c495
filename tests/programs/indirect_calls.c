/* One indirect call with four targets. The later a target is called, the more pages it faults in. */
#include <stddef.h>
#include <sys/mman.h>

#define PAGE 65536

#define TARGET(name, pages) \
	static void name(void) \
	{ \
		char *memory = \
			mmap(NULL, (size_t)(pages)*PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
		for (size_t page = 0; memory != MAP_FAILED && page < (pages); page++) \
			memory[page * PAGE] = 1; \
		munmap(memory, (size_t)(pages)*PAGE); \
	}

TARGET(first, 4)
TARGET(second, 10)
TARGET(third, 17)
TARGET(fourth, 25)

int main(void)
{
	void (*const targets[])(void) = { first, second, third, fourth };
	for (size_t i = 0; i < sizeof(targets) / sizeof(*targets); i++)
		targets[i]();
	return 0;
}
