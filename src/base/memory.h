/* Large tables on huge pages, which make page faults and TLB misses 512 times rarer. */
#pragma once

#include "base/util.h"

#define CAIRN_HUGE_PAGE_SIZE ((size_t)2 << 20)

/** Ask for huge pages under an allocation, if it is large and the system has them. Accepts NULL. */
void cairn_prefer_huge_pages(void *memory, size_t size);

/** calloc() followed by cairn_prefer_huge_pages(). */
void *cairn_allocate(size_t count, size_t size) __attribute__((malloc, alloc_size(1, 2)));
