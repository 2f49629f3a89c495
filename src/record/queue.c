#include "record/queue.h"

#include <sys/mman.h>

#define BLOCK_SIZE ((size_t)512 << 10)
#define MIN_WARM_BLOCKS 16
#define MAX_WARM_BLOCKS 32

enum block_state {
	COLD, // free, with no memory behind it
	WARM, // free and resident
	TAKEN,
};

struct cairn_queue_block {
	_Atomic int state;
	_Atomic(struct cairn_queue_block *) next; // set only once the size is final
	_Atomic size_t size;
	uint64_t latest; // the greatest time among the records read so far
};

static uint8_t *data_of(const struct cairn_queue *queue, const struct cairn_queue_block *block)
{
	return queue->memory + (block - queue->blocks) * BLOCK_SIZE;
}

static struct cairn_queue_block *take(struct cairn_queue *queue, enum block_state wanted)
{
	for (size_t i = 0; i < queue->block_count; i++) {
		int state = queue->blocks[i].state;
		if (state == (int)wanted && atomic_compare_exchange_strong(&queue->blocks[i].state, &state, TAKEN))
			return &queue->blocks[i];
	}
	return NULL;
}

static struct cairn_queue_block *new_block(struct cairn_queue *queue)
{
	struct cairn_queue_block *block = take(queue, WARM);
	if (block)
		queue->warm_count--;
	else if (!(block = take(queue, COLD)))
		return NULL;
	block->next = NULL;
	block->size = 0;
	block->latest = 0;
	queue->used_count++;
	return block;
}

/* The address space is set aside once, since mapping more would wait for any thread that is changing it. */
struct cairn_error *cairn_queue_init(struct cairn_queue *queue, size_t megabytes)
{
	size_t size = megabytes << 20;
	CAIRN_TRY_ALLOC(queue->blocks, size / BLOCK_SIZE);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		return cairn_error_no_memory();
	queue->memory = memory;
	queue->block_count = size / BLOCK_SIZE;
	queue->oldest = queue->reading = queue->writing = new_block(queue);
	return NULL;
}

void cairn_queue_clear(struct cairn_queue *queue)
{
	if (queue->memory)
		munmap(queue->memory, queue->block_count * BLOCK_SIZE);
	free(queue->blocks);
	*queue = (struct cairn_queue){ 0 };
}

void *cairn_queue_reserve(struct cairn_queue *queue, size_t size)
{
	if (size > BLOCK_SIZE - queue->writing->size) {
		struct cairn_queue_block *block = new_block(queue);
		if (!block)
			return NULL;
		queue->writing->next = block;
		queue->writing = block;
	}
	return data_of(queue, queue->writing) + queue->writing->size;
}

void cairn_queue_commit(struct cairn_queue *queue, const struct perf_event_header *record)
{
	atomic_store_explicit(&queue->writing->size, queue->writing->size + record->size, memory_order_release);
}

size_t cairn_queue_backlog(const struct cairn_queue *queue)
{
	return queue->used_count * BLOCK_SIZE;
}

bool cairn_queue_runs_cold(const struct cairn_queue *queue)
{
	return queue->warm_count < MIN_WARM_BLOCKS && queue->used_count + queue->warm_count < queue->block_count;
}

static void keep_warm(struct cairn_queue *queue, struct cairn_queue_block *block)
{
	queue->warm_count++;
	block->state = WARM;
}

void cairn_queue_warm(struct cairn_queue *queue)
{
	struct cairn_queue_block *block = take(queue, COLD);
	if (!block)
		return;
	if (madvise(data_of(queue, block), BLOCK_SIZE, MADV_POPULATE_WRITE) < 0) // before Linux 5.14
		memset(data_of(queue, block), 0, BLOCK_SIZE);
	keep_warm(queue, block);
}

const struct perf_event_header *cairn_queue_next(struct cairn_queue *queue)
{
	while (queue->reading) {
		struct cairn_queue_block *block = queue->reading, *next = block->next;
		if (queue->offset < block->size) {
			const struct perf_event_header *record = (const void *)(data_of(queue, block) + queue->offset);
			queue->offset += record->size;
			if (record->type != CAIRN_RECORD_FILE)
				block->latest = CAIRN_MAX(block->latest, cairn_record_origin(record).time);
			return record;
		}
		if (!next)
			break;
		queue->reading = next;
		queue->offset = 0;
	}
	return NULL;
}

void cairn_queue_release(struct cairn_queue *queue, uint64_t time)
{
	while (queue->oldest != queue->reading && queue->oldest->latest <= time) {
		struct cairn_queue_block *block = queue->oldest;
		queue->oldest = block->next;
		if (queue->warm_count < MAX_WARM_BLOCKS) {
			keep_warm(queue, block);
		} else {
			madvise(data_of(queue, block), BLOCK_SIZE, MADV_DONTNEED);
			block->state = COLD;
		}
		queue->used_count--;
	}
}
