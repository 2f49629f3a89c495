#include "formats/hwpmc/runs.h"

#include <errno.h>

#define WINDOW_SIZE (CAIRN_HWPMC_MAX_RECORD + 1)

/* The part of a run that is in memory. */
struct window {
	uint64_t timestamp; // of the current record
	uint64_t offset, end; // in the file: of the current record, and of the run's end
	size_t length; // of the current record; 0 when no whole one is left
	uint8_t *bytes;
	size_t position, filled;
};

static void window_clear(struct window *window)
{
	free(window->bytes);
}

/* Read from the current record on. */
static struct cairn_error *fill(struct cairn_hwpmc_runs *runs, struct window *window)
{
	size_t wanted = CAIRN_MIN(window->end - window->offset, WINDOW_SIZE);
	if (!window->bytes && wanted && !(window->bytes = malloc(wanted)))
		return cairn_error_no_memory();
	for (window->position = window->filled = 0; window->filled < wanted;) {
		ssize_t got = pread(runs->fd, window->bytes + window->filled, wanted - window->filled,
				    (off_t)(window->offset + window->filled));
		if (got < 0 && errno != EINTR)
			return cairn_error_at(window->offset, "%s", strerror(errno));
		if (!got)
			break;
		window->filled += CAIRN_MAX(got, 0);
	}
	bool is_tick_due = runs->done / WINDOW_SIZE != (runs->done + wanted) / WINDOW_SIZE;
	runs->done += wanted;
	if (!runs->watcher->tick || !is_tick_due || runs->stopped)
		return NULL;
	return runs->watcher->tick(runs->watcher->context, CAIRN_MIN(runs->done / 2, runs->size), runs->size,
				   &runs->stopped);
}

/* Set `length` if the current record is whole in memory. */
static inline struct cairn_error *measure(const struct cairn_hwpmc_log *log, struct window *window)
{
	size_t held = window->filled - window->position, length;
	window->length = 0;
	if (held < sizeof(uint32_t))
		return NULL;
	const uint8_t *record = window->bytes + window->position;
	CAIRN_TRY(cairn_hwpmc_length(log, record, window->offset, &length));
	if (held < length)
		return NULL;
	window->length = length;
	window->timestamp = cairn_cursor_u64(&(struct cairn_cursor){ record, length, 8, log->big_endian });
	return NULL;
}

/* Step to the next record, or in a new window to the first. */
static inline struct cairn_error *advance(struct cairn_hwpmc_runs *runs, struct window *window)
{
	window->position += window->length;
	window->offset += window->length;
	CAIRN_TRY(measure(runs->log, window));
	if (CAIRN_LIKELY(window->length) || window->offset >= window->end)
		return NULL;
	CAIRN_TRY(fill(runs, window));
	CAIRN_TRY(measure(runs->log, window));
	runs->cut_short |= !window->length;
	return NULL;
}

static int compare_runs(const void *left, const void *right)
{
	const struct cairn_hwpmc_run *a = left, *b = right;
	int order = CAIRN_COMPARE(a->timestamp, b->timestamp);
	return order ? order : CAIRN_COMPARE(a->offset, b->offset);
}

struct cairn_error *cairn_hwpmc_runs_init(struct cairn_hwpmc_runs *runs, const struct cairn_hwpmc_log *log,
					  struct cairn_source *source, const struct cairn_watcher *watcher)
{
	*runs = (struct cairn_hwpmc_runs){ .log = log, .watcher = watcher };
	CAIRN_TRY(cairn_source_seekable(source, &runs->fd, &runs->size));
	CAIRN_SCOPED(window) window = { .offset = log->first_record, .end = runs->size };
	for (uint64_t previous = 0; !runs->stopped; previous = window.timestamp) {
		CAIRN_TRY(advance(runs, &window));
		if (!window.length)
			break;
		if (!runs->runs.count || window.timestamp < previous)
			CAIRN_TRY(cairn_vec_push(&runs->runs,
						 (struct cairn_hwpmc_run){ window.timestamp, window.offset }));
		cairn_vec_last(&runs->runs)->end = window.offset + window.length;
		runs->out_of_step |= window.timestamp < log->first_timestamp;
	}
	if (runs->out_of_step) {
		runs->runs.items[0].end = cairn_vec_last(&runs->runs)->end;
		runs->runs.count = 1;
	}
	cairn_vec_sort(&runs->runs, compare_runs);
	return NULL;
}

/* The open windows, as a binary heap with the earliest first. */
struct heap {
	struct window *items;
	size_t count, capacity;
};

static void heap_clear(struct heap *heap)
{
	CAIRN_VEC_EACH(window, heap)
		window_clear(window);
	cairn_vec_clear(heap);
}

static bool is_before(const struct window *a, const struct window *b)
{
	return a->timestamp != b->timestamp ? a->timestamp < b->timestamp : a->offset < b->offset;
}

/* Put the first window back in its place, or drop it if it has no more records. */
static void settle_first(struct heap *heap)
{
	struct window moved = heap->items[0];
	if (!moved.length) {
		window_clear(&moved);
		if (!--heap->count)
			return;
		moved = heap->items[heap->count];
	}
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && is_before(&heap->items[child + 1], &heap->items[child]);
		if (!is_before(&heap->items[child], &moved))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = moved;
}

static struct cairn_error *open_run(struct cairn_hwpmc_runs *runs, const struct cairn_hwpmc_run *run, struct heap *heap)
{
	CAIRN_TRY(cairn_vec_reserve(heap, heap->count + 1));
	CAIRN_SCOPED(window) window = { .offset = run->offset, .end = run->end };
	CAIRN_TRY(advance(runs, &window));
	if (!window.length)
		return NULL;
	size_t at = heap->count++;
	for (; at && is_before(&window, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = window;
	window.bytes = NULL;
	return NULL;
}

struct cairn_error *cairn_hwpmc_runs_merge(struct cairn_hwpmc_runs *runs, const struct cairn_hwpmc_visitor *visitor)
{
	CAIRN_SCOPED(heap) heap = { 0 };
	for (size_t next = 0; (heap.count || next < runs->runs.count) && !runs->stopped;) {
		struct window *first = heap.items;
		if (!heap.count || (next < runs->runs.count && runs->runs.items[next].timestamp <= first->timestamp)) {
			CAIRN_TRY(open_run(runs, &runs->runs.items[next++], &heap));
			continue;
		}
		struct cairn_hwpmc_record record;
		CAIRN_TRY(cairn_hwpmc_decode(runs->log, first->bytes + first->position, first->length, first->offset,
					     &record));
		CAIRN_TRY(visitor->visit(visitor->context, &record));
		CAIRN_TRY(advance(runs, first));
		settle_first(&heap);
	}
	return NULL;
}

void cairn_hwpmc_runs_clear(struct cairn_hwpmc_runs *runs)
{
	cairn_vec_clear(&runs->runs);
}
