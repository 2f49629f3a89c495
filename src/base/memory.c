#include "base/memory.h"

#include <sys/mman.h>

void cairn_prefer_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
	if (!memory || size < CAIRN_HUGE_PAGE_SIZE)
		return;
	// Whole pages, so that the advice does not split the mapping, which realloc() could then no longer move.
	size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
	madvise((char *)memory - before, size + before, MADV_HUGEPAGE);
#else
	(void)memory;
	(void)size;
#endif
}

void *cairn_allocate(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);
	cairn_prefer_huge_pages(memory, count * size);
	return memory;
}
