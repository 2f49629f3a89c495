#include "record/queue.h"

#define BLOCK_SIZE ((size_t)512 << 10)
/* 256 MB: over 8 seconds of one CPU's samples with full copies of 32 KB, and far more with the usual stacks. */
#define MAX_BLOCKS 512
#define MAX_SPARE_BLOCKS 32

struct cairn_queue_block {
	_Atomic(struct cairn_queue_block *) next; // set only once the size is final
	_Atomic size_t size;
	uint64_t latest; // the greatest time among the records read so far
	_Alignas(uint64_t) uint8_t data[BLOCK_SIZE];
};

static struct cairn_queue_block *new_block(struct cairn_queue *queue)
{
	if (!queue->spare)
		queue->spare = atomic_exchange(&queue->recycled, NULL);
	struct cairn_queue_block *block = queue->spare;
	if (block) {
		queue->spare = block->next;
		queue->spare_count--;
	} else if (!(block = malloc(sizeof(*block)))) {
		return NULL;
	}
	block->next = NULL;
	block->size = 0;
	block->latest = 0;
	queue->blocks_in_use++;
	return block;
}

struct cairn_error *cairn_queue_init(struct cairn_queue *queue)
{
	queue->oldest = queue->reading = queue->writing = new_block(queue);
	return queue->oldest ? NULL : cairn_error_no_memory();
}

static void free_blocks(struct cairn_queue_block *block)
{
	for (struct cairn_queue_block *next; block; block = next) {
		next = block->next;
		free(block);
	}
}

void cairn_queue_clear(struct cairn_queue *queue)
{
	free_blocks(queue->oldest);
	free_blocks(queue->spare);
	free_blocks(queue->recycled);
	*queue = (struct cairn_queue){ 0 };
}

void *cairn_queue_reserve(struct cairn_queue *queue, size_t size)
{
	if (size > BLOCK_SIZE - queue->writing->size) {
		struct cairn_queue_block *block = queue->blocks_in_use < MAX_BLOCKS ? new_block(queue) : NULL;
		if (!block)
			return NULL;
		queue->writing->next = block;
		queue->writing = block;
	}
	return queue->writing->data + queue->writing->size;
}

void cairn_queue_commit(struct cairn_queue *queue, const struct perf_event_header *record)
{
	atomic_store_explicit(&queue->writing->size, queue->writing->size + record->size, memory_order_release);
}

size_t cairn_queue_backlog(const struct cairn_queue *queue)
{
	return queue->blocks_in_use * BLOCK_SIZE;
}

const struct perf_event_header *cairn_queue_next(struct cairn_queue *queue)
{
	for (;;) {
		struct cairn_queue_block *block = queue->reading, *next = block->next;
		if (queue->offset < block->size) {
			const struct perf_event_header *record = (const void *)(block->data + queue->offset);
			queue->offset += record->size;
			if (record->type != CAIRN_RECORD_FILE)
				block->latest = CAIRN_MAX(block->latest, cairn_record_origin(record).time);
			return record;
		}
		if (!next)
			return NULL;
		queue->reading = next;
		queue->offset = 0;
	}
}

static void recycle(struct cairn_queue *queue, struct cairn_queue_block *block)
{
	queue->blocks_in_use--;
	if (queue->spare_count >= MAX_SPARE_BLOCKS) {
		free(block);
		return;
	}
	queue->spare_count++;
	struct cairn_queue_block *top = queue->recycled;
	do
		block->next = top;
	while (!atomic_compare_exchange_weak(&queue->recycled, &top, block));
}

void cairn_queue_release(struct cairn_queue *queue, uint64_t time)
{
	while (queue->oldest != queue->reading && queue->oldest->latest <= time) {
		struct cairn_queue_block *block = queue->oldest;
		queue->oldest = block->next;
		recycle(queue, block);
	}
}
