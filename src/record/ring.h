/* The kernel's ring buffers: one for each CPU, which all events and threads share. */
#pragma once

#include <linux/perf_event.h>

#include "base/vec.h"

struct cairn_ring {
	int cpu;
	int fd; // of an event that counts nothing and only owns the ring, so that the ring outlives any one thread
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	size_t size; // of `data`; a power of two
};

typedef CAIRN_VEC(struct cairn_ring) cairn_rings;

/** Map a ring for each of @cpus, as near to @wanted bytes as the limits on locked memory allow, down to @least. */
CAIRN_MUST_USE struct cairn_error *cairn_rings_open(cairn_rings *rings, const cairn_ids *cpus, size_t wanted,
						    size_t least);

void cairn_rings_close(cairn_rings *rings);

/** Copy @size bytes from @position, which counts every byte that the kernel ever wrote. */
static inline void cairn_ring_copy(const struct cairn_ring *ring, uint64_t position, void *to, size_t size)
{
	size_t offset = position & (ring->size - 1), first = CAIRN_MIN(size, ring->size - offset);
	memcpy(to, ring->data + offset, first);
	memcpy((uint8_t *)to + first, ring->data, size - first);
}

static inline uint64_t cairn_ring_word(const struct cairn_ring *ring, uint64_t position)
{
	uint64_t word;
	cairn_ring_copy(ring, position, &word, sizeof(word));
	return word;
}
