#include "record/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

#include "record/access.h"

/* The reader is woken when this part of a ring is full. */
#define WAKE_FRACTION 8

/* Returns 0 or an errno. */
static int open_ring(struct cairn_ring *ring, int cpu, size_t size)
{
	struct perf_event_attr owner = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(owner),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.watermark = 1,
		.wakeup_watermark = (uint32_t)(size / WAKE_FRACTION),
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	int fd = cairn_event_open(&owner, 0, cpu);
	if (fd < 0)
		return errno;
	void *memory = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED) {
		int reason = errno;
		close(fd);
		return reason;
	}
	*ring = (struct cairn_ring){ cpu, fd, memory, (uint8_t *)memory + getpagesize(), size };
	return 0;
}

static struct cairn_error *over_lock_limit(size_t cpu_count, size_t size)
{
	struct rlimit limit = { 0 };
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return cairn_error_new(CAIRN_ERROR_PERMISSION,
			       "the mlock limit leaves no room for %zu buffers of %zu KB: raise `ulimit -l` (now %llu "
			       "KB) or kernel.perf_event_mlock_kb (now %ld for each CPU, shared by all of this user's "
			       "profilers), or use a smaller --stack-size",
			       cpu_count, size >> 10, (unsigned long long)limit.rlim_cur >> 10,
			       cairn_proc_number("/proc/sys/kernel/perf_event_mlock_kb", 0));
}

struct cairn_error *cairn_rings_open(cairn_rings *rings, const cairn_ids *cpus, size_t wanted, size_t least)
{
	size_t size = getpagesize();
	while (size < wanted || size < least)
		size *= 2;
	for (;; size /= 2) {
		CAIRN_TRY(cairn_vec_reserve(rings, cpus->count));
		int reason = 0;
		while (!reason && rings->count < cpus->count) {
			reason = open_ring(&rings->items[rings->count], (int)cpus->items[rings->count], size);
			rings->count += !reason;
		}
		if (!reason)
			return NULL;
		cairn_rings_close(rings);
		if ((reason == EPERM || reason == ENOMEM) && size / 2 >= CAIRN_MAX(least, (size_t)getpagesize()))
			continue;
		errno = reason;
		return reason == EPERM ? over_lock_limit(cpus->count, size)
				       : cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot map a buffer for samples");
	}
}

void cairn_rings_close(cairn_rings *rings)
{
	CAIRN_VEC_EACH(ring, rings) {
		munmap(ring->control, getpagesize() + ring->size);
		close(ring->fd);
	}
	cairn_vec_clear(rings);
}
